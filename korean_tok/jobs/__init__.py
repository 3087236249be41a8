"""Runs a function over the work units of a corpus, locally or on Ray, and caches each result."""
