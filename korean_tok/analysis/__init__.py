"""Morphological analysis: from a text to its morphemes and their part-of-speech tags.

Start at `analyser.py`, which has the one interface. Behind it are MeCab (`mecab/`), Kiwi
(`kiwi.py`), KoNLPy's four analysers (`konlpy/`), a user's function (`function.py`) and files of
labelled sentences (`treebank.py`).
"""
