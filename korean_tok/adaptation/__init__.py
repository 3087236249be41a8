"""Changing the vocabulary of a model that already exists.

`extension` adds Korean tokens to a tokenizer, and `pruning` drops the tokens that a corpus does not
need. `adaptation` then writes the model to match. Only `language_model` and `tune` import torch.
"""
