"""One `Tokenizer` interface, one adapter a format, and loading by name."""
