"""`probe`: train the same small language model under each tokenizer, and compare bits per byte.

`split` picks the texts, `experiment` trains the models and `results` works out the figures. The
model is either the n-gram of `ngram` or the transformer of `network`. Only `network` and
`transformer_run` import torch.
"""
