"""`probe --task search` and `--task classify`: what a system's tokens are worth in a task.

`terms` turns texts into terms under each system. `search` and `classify` each run one task on those
terms, with the data that `search_data` or `classify_data` has read. `rows` has what their results
share.
"""
