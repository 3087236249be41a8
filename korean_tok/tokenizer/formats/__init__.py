"""A module for each format, which reads it, runs it and writes it."""
