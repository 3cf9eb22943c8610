"""Work on many pages at once: on all cores, or on many machines."""
