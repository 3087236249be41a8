"""`adapt --tune`: training only the new tokens' rows, in one pass over some text.

`new_rows` is what is trained, `objectives` has the loss of each `--tune-method`, and `loop` runs
the steps and resumes them.
"""
