"""The options that a public function reads itself, and so no layer below declares.

The command's help reads this module, so it imports nothing heavy.
"""

from dataclasses import dataclass

from korean_tok.support.options import REQUIRED, option
from korean_tok.training.methods.catalogue import DEFAULT_SIZE


@dataclass(frozen=True)
class OutputOptions:
    overwrite: bool = option(
        False,
        None,
        "Replace whatever is at the output's place, but never an input. Otherwise only an earlier "
        "output of the same kind is replaced, and only if you have not changed it.",
    )


@dataclass(frozen=True)
class CompareOptions:
    text: tuple[str, ...] = option(
        (), "CORPUS", "Files, folders, globs or URLs of the text to compare on. May repeat."
    )
    gold: tuple[str, ...] = option(
        (),
        "FILE",
        "Gold morphemes to score the cuts against: a file, or the name kaist or klue. May repeat.",
    )


NOISE_RATE = 0.2


@dataclass(frozen=True)
class MeasureOptions:
    HEADING = "More to compare"

    vocabulary: bool = option(
        False, None, "Set the vocabularies side by side: how much Korean each holds, and shares."
    )
    parallel: tuple[str, ...] = option(
        (),
        "FILE",
        "Korean with its English, to show what Korean costs against it: a table or records with "
        "both, or two text files whose lines match. May repeat.",
    )
    korean_field: str | None = option(
        None, "PATH", "The field or column of --parallel that has the Korean, if it is not ko."
    )
    english_field: str | None = option(
        None, "PATH", "The field or column of --parallel that has the English, if it is not en."
    )
    noise: bool = option(
        False,
        None,
        "Show how each system stands up to spaces left out or added, to typos, and to NFD.",
    )
    noise_rate: float | None = option(
        None,
        "SHARE",
        f"The chance that --noise changes a word; by default, {NOISE_RATE}.",
        least=0.001,
        most=1,
    )
    noise_seed: int | None = option(None, "N", "The seed of --noise; by default, 0.", least=0)


@dataclass(frozen=True)
class ReproduceOptions(CompareOptions):
    vocab_size: int = option(
        DEFAULT_SIZE, "N", "The number of tokens in each of the two.", python_type=int | str
    )


@dataclass(frozen=True)
class ProbeTextOptions:
    HEADING = "The language model"

    train: tuple[str, ...] = option(
        (), "CORPUS", "Files, folders, globs or URLs of the text to train on. May repeat."
    )
    text: tuple[str, ...] = option(
        (), "CORPUS", "The text to test on; by default, some of --train is held out. May repeat."
    )


@dataclass(frozen=True)
class InspectOptions:
    text: tuple[str, ...] = option(
        (), "CORPUS", "Files of text or of counts, to count each token's uses in. May repeat."
    )


@dataclass(frozen=True)
class VocabOptions(InspectOptions):
    search: str = option(
        "", "TEXT", "List only the tokens that hold this text, or are shown or spelt with it."
    )


USUAL_PORT = 30003  # polyglot-ko's number of tokens, and so easy to remember


@dataclass(frozen=True)
class ViewOptions:
    port: int | None = option(
        None,
        "N",
        f"The port to listen on, or 0 for any free one. By default it is {USUAL_PORT}, or any free "
        "one if that is taken.",
        least=0,
        most=65535,
    )
    no_browser: bool = option(False, None, "Do not open the page in a browser.")


@dataclass(frozen=True)
class ExplainOptions:
    steps: int = option(5, "N", "For bpe and wordpiece: how many merges to show.", least=1)
    word: str | None = option(
        None, "WORD", "For unigram: the word whose splits to show; by default, the first."
    )


@dataclass(frozen=True)
class ExportOptions:
    format: str = option(
        REQUIRED,
        None,
        "The runtime's format: tiktoken, or gguf for llama.cpp. Each needs the extra of its name.",
        choices=("tiktoken", "gguf"),
    )
    converter: str | None = option(
        None,
        "FILE",
        "The path of llama.cpp's convert_hf_to_gguf.py. With it, a folder that holds a model and "
        "its tokenizer is exported whole, as a GGUF that llama.cpp can generate with.",
    )
