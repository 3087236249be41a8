"""Load, run and save tokenizers of every format that korean-tok knows.

Start with `base`, which has the `Tokenizer` interface. `formats/` has a subclass for each format,
and `loader` turns a folder, a file, a hub id or a name into one of them.
"""
