"""Changing the vocabulary of a model that already exists. Each command has a module to start from.

- `extension` adds Korean tokens to a tokenizer, through a module for each kind of base.
- `pruning` drops the tokens that a corpus does not need.
- `adaptation` writes the model to match. `checkpoint` opens it, `id_map` matches the two
  vocabularies, and `model_writer` and `config_ids` write it. None of that needs torch. Then
  `verify/` checks the result, `scoring` measures it, and `tuning/` trains its new rows.
"""
