"""Experiments that reproduce the two papers."""
