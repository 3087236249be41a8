"""KoNLPy's four analysers, which need the `konlpy` extra and Java.

`tagger.py` is the analyser. It talks, through `process.py`, to `server.py` in a process of its own.
"""
