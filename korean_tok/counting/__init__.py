"""Texts to counts: one shard function, run by a local pool or by Ray."""
