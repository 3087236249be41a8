"""Measures tokenizers and analysers. `comparison.py` is the place to start reading.

Each scorer counts a few things in every sentence, such as its tokens or its right cuts. A figure
is a formula of those counts, summed over sentences. Because the counts add up, text can be scored
as it streams by, and the same counts give each figure its bootstrap interval.
"""
