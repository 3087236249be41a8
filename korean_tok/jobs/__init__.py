"""Runs a function over a corpus's work units, locally or on Ray, and keeps each result on disk."""
