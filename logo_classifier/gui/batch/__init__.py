"""The Batch view: sorting, reviewing, splitting and grouping folders of scans."""
