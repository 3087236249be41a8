"""Put a tokenizer to use elsewhere: export it to another runtime, or encode a corpus with it.

Each export checks its own result, and refuses a tokenizer whose ids the runtime would change.
"""
