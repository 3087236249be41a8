"""A module for each tokenizer format, which reads it, runs it and writes it.

- `stock`: a `tokenizer.json`. *Stock* means that other libraries run it without korean-tok.
- `sentencepiece_model`: a SentencePiece `.model` file.
- `llama_style`: converts between a SentencePiece BPE and its `tokenizer.json`.
- `tiktoken_file` and `transformers_classes`: formats that are converted to a `tokenizer.json`.
- `unit_lookup` and `with_mecab`: our own formats, for what no stock format can express.
"""
