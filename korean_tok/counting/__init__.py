"""Texts to counts. `plan.py` decides how a corpus is counted, and `counter.py` has the steps."""
