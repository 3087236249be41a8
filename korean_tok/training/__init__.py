"""Counts to tokenizers. `trainer.py` is the way in."""
