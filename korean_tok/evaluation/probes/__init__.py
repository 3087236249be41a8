"""The same small language model under each tokenizer, scored in bits per byte."""
