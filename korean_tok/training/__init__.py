"""Counts to tokenizers: the merge learner, one module an algorithm, one table of methods."""
