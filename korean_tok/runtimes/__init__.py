"""Tokenizers in the formats of other runtimes. Each export checks its own result."""
