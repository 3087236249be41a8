"""`probe --task lm`: train the same small language model under each tokenizer.

`split` picks the texts, `experiment` trains the models and `results` works out the figures. The
model is either the n-gram of `ngram` or the transformer of `network`. `control` makes the plain BPE
that each tokenizer is set against. Only `network` and `transformer_run` import torch.
"""
