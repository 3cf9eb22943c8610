"""The Senders view: what has been taught, and every change to it."""
