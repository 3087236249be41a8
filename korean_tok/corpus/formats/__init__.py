"""A reader for each file format. Each yields records or texts."""
