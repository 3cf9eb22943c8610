"""Hands-free capture: following sheets under a camera and saving each one once."""
