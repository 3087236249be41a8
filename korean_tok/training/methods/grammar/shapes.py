"""What a token of `grammar` may look like.

Other methods leave this to their split pattern. But llama.cpp runs `grammar` with no cuts except at
numbers, so here it is a rule on the tokens themselves. No token that passes it is cut by
`patterns.GRAMMAR`, which is why every runtime gives the same ids.
"""

import regex

from korean_tok.training.methods.scored_bpe import respects_characters

MAX_DIGITS = 3
# A word of more syllables is nearly always a compound that only one source uses.
_MAX_SYLLABLES = 7

_SYMBOL = r"[^\s\p{L}\p{N}]"
_CLOSING_MARKS = r"""[.,?!~()\]'"’”」』》…:]*"""  # as in 했다."
_OPENING = r"""[ ()\]'"`*%’”」』》]?"""  # a space, or the mark before a particle, as in )는
_KOREAN = r"[가-힣ㄱ-ㅣ]+"
# Unicode makes ㆍ a letter. But it parts the items of a list, so it joins nothing.
_OTHER_LETTER = r"[\p{L}--[가-힣ㄱ-ㅣㆍ]]"
_OTHER_WORD = rf"{_OTHER_LETTER}(?:{_OTHER_LETTER}|\p{{M}})*"  # with any accents

_SHAPE = regex.compile(
    "|".join(
        [
            f"{_OPENING}{_KOREAN}(?: {_KOREAN})*{_CLOSING_MARKS} ?",  # ␣수␣있다. and 년␣
            rf"(?:[ \t]| ?{_SYMBOL})?{_OTHER_WORD}",  # ␣return and .append
            rf" ?{_SYMBOL}+[\r\n]*",  # ); with its line end
            r"[.,?!)]+ ",  # ,␣
            r"[ \t]*[\r\n]*",  # indentation and empty lines
            r".",  # any character alone
        ]
    ),
    regex.VERSION1,  # for the difference of two sets
)
_TOO_LONG = regex.compile(f"[가-힣]{{{_MAX_SYLLABLES + 1}}}")


def has_allowed_shape(token: bytes, max_words: int, max_digits: int) -> bool:
    if token.isdigit():
        return len(token) <= max_digits
    if not respects_characters(token):
        return False
    text = token.decode(errors="ignore")  # which leaves nothing of part of a character
    if len(text.split()) > max_words or _TOO_LONG.search(text):
        return False
    return _SHAPE.fullmatch(text) is not None
