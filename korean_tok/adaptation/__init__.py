"""Changing the vocabulary of a model that exists."""
