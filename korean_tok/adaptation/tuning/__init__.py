"""`adapt --tune`: training only the new tokens' rows, in one pass over some text.

`new_rows` is what is trained, and `loop` runs the steps and resumes them. `distillation` and
`next_token` have the loss of each `--tune-method`.
"""
