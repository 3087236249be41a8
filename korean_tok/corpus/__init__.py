"""Files to texts. `corpus.py` is the way in, and `formats/` has a reader for each format."""
