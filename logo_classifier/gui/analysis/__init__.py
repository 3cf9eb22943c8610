"""The Analysis view: how the open model does, and what it is sensitive to."""
