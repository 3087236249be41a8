"""The public functions, one to a module. Each parses its options and calls the layers below.

A function takes its declared options as `**options`. `keywords.accepts` gives it a signature and a
docstring that list them, and checks each call. Editors cannot run that, so they read the same
signatures from `signatures.pyi`, which `scripts/write_signatures.py` generates.

The examples in the docstrings run as tests, each in an empty folder.
"""
