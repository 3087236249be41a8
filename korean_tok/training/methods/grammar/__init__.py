"""The method `grammar`: a BPE whose tokens span words only where they are grammar.

stages.py           the idea, and the three stages of learning: start here
scoring.py          what a merge gains in the first two stages
constructions.py    which runs of words are grammar, such as 수 있다 and 에 대한
leftover_spaces.py  the third stage
shapes.py           what a token may look like
"""

from korean_tok.training.methods.grammar.stages import check_options, train_grammar

__all__ = ["check_options", "train_grammar"]
