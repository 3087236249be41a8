"""Counts to tokenizers. `trainer` is the way in."""
