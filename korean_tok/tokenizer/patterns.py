"""The pre-tokenizer split patterns of well-known models.

A split pattern cuts text into chunks, and no token crosses the edge of a chunk. Other runtimes
recognise these patterns by their exact text, so not one character of them may change.
"""

GPT2 = (
    r"'s|'t|'re|'ve|'m|'ll|'d"  # an English contraction
    r"| ?\p{L}+"  # letters, with the space before them
    r"| ?\p{N}+"  # digits, likewise
    r"| ?[^\s\p{L}\p{N}]+"  # punctuation and symbols, likewise
    r"|\s+(?!\S)"  # whitespace, less its last character if a word follows
    r"|\s+"  # any whitespace that is left
)

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_SPACE_OR_SYMBOL = r"[^\r\n\p{L}\p{N}]?"  # at most one may open a word

LLAMA3 = "|".join(
    [
        _CONTRACTION,
        _SPACE_OR_SYMBOL + r"\p{L}+",
        r"\p{N}{1,3}",  # at most three digits
        r" ?[^\s\p{L}\p{N}]+[\r\n]*",  # punctuation, with the line breaks after it
        r"\s*[\r\n]+",  # line breaks
        r"\s+(?!\S)",
        r"\s+",
    ]
)
QWEN2 = LLAMA3.replace(r"\p{N}{1,3}", r"\p{N}")  # each digit is a chunk of its own

# OpenAI's o200k cuts where lower case turns to upper. Letters with no case, like Hangul, are both.
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
O200K = "|".join(
    [
        f"{_SPACE_OR_SYMBOL}{_UPPER}*{_LOWER}+{_CONTRACTION}?",
        f"{_SPACE_OR_SYMBOL}{_UPPER}+{_LOWER}*{_CONTRACTION}?",
        r"\p{N}{1,3}",
        r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
        r"\s*[\r\n]+",
        r"\s+(?!\S)",
        r"\s+",
    ]
)

# The `grammar` method's pattern. llama.cpp runs that method under the name `superbpe`, which cuts
# only at numbers. The other cuts here are for speed: they change no id, as no token spans them.
_DIGIT_GROUP = (
    r"(?<![0-9])[0-9]{1,2}(?=(?:[0-9]{3})*+(?![0-9]))"  # the 1 of 1234567, and then
    r"|[0-9]{3}"  # its 234 and 567
)
_ALL_BUT_DIGITS = (
    r"(?=[^0-9])"  # a chunk is never empty, though each of its four parts may be:
    r"[\t -/:-@\[-`{-~]*"  # blanks and ASCII punctuation,
    r"[A-Za-z]*"  # ASCII letters,
    r"(?:[^\t\r\n -~][^0-9\r\n]*)?"  # from any other character on, all up to a digit or a line end,
    r"[\r\n]*"  # and line ends
)
GRAMMAR = f"{_DIGIT_GROUP}|{_ALL_BUT_DIGITS}"

PRESETS = {"gpt2": GPT2, "llama3": LLAMA3, "qwen2": QWEN2}  # the names that --pattern takes
