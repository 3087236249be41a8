"""A reader for each file format.

Some readers yield texts: `marked_up`, `labelled` and `workbooks`. The others yield records, which
are JSON values or rows of a table, and `fields` then takes the texts out of those.
"""
