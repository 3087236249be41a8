"""Take a tokenizer that another library has already loaded, as a Python user has it at hand.

Most such objects can be called, or have a method that returns pieces. But those pieces are written
in the library's own alphabet, as `Ġë°Ķëĭ¤` is, and are not the text. So the object is made to write
out the file that defines it, and that is loaded. It then has the same figures as its folder.
"""

import contextvars
import functools
import json
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from korean_tok.analysis.analyser import Analyser
from korean_tok.support.errors import InputError
from korean_tok.support.shipped import read_sample_lines
from korean_tok.tokenizer import auto_tokenizer
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import tiktoken_file
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.settings import read_companions

# The attributes that tell a library's tokenizers from its other objects. One row must match.
_LIBRARY_ATTRIBUTES = (
    ("transformers", ("tokenize", "save_pretrained")),
    ("tokenizers", ("to_str",)),  # its Tokenizer
    ("tokenizers", ("encode_batch",)),  # the CompiledTokenizer of 1.x
    ("tiktoken", ("_mergeable_ranks",)),
    ("sentencepiece", ("serialized_model_proto",)),
)
_ENCODING_METHODS = ("tokenize", "encode", "__call__")  # how the names of such methods start
_AWKWARD_TEXT = "I'M  1234567원,\tx_y \n \n 끝."  # split patterns differ most on such text


@runtime_checkable
class LiveTokenizer(Protocol):
    """A tokenizer of transformers, tokenizers, tiktoken or SentencePiece that can encode."""

    def encode(self, *arguments: Any, **keywords: Any) -> Any: ...

    def decode(self, *arguments: Any, **keywords: Any) -> Any: ...


@runtime_checkable
class UncompiledTokenizer(Protocol):
    """The `Tokenizer` of tokenizers 1.x, which cannot encode until it is compiled.

    It is not a `LiveTokenizer`, so the check of an argument's type needs this class to let it in.
    """

    def to_str(self) -> str: ...

    def compile(self) -> Any: ...


def _find_library(source: object) -> str | None:
    """Name the library that an object is a tokenizer of, without importing any."""
    for ancestor in type(source).__mro__:
        package = str(ancestor.__module__).partition(".")[0]
        for library, attributes in _LIBRARY_ATTRIBUTES:
            if library == package and all(hasattr(source, name) for name in attributes):
                return library
    return None


def find_owner(source: object) -> Any | None:
    """Return the tokenizer object that `source` is, or is an encoding method of; or else None."""
    method_name = str(getattr(source, "__name__", "")).lower()
    if hasattr(source, "__self__") and method_name.startswith(_ENCODING_METHODS):
        source = source.__self__
    if isinstance(source, Tokenizer) or _find_library(source):
        return source
    return None


def _gives_same_ids(tokenizer: Tokenizer, encode: Callable[[str], Iterable[int]]) -> bool:
    texts = [*read_sample_lines(), _AWKWARD_TEXT]
    return all(tokenizer.encode(text) == list(encode(text)) for text in texts)


def _convert_tokenizers(source: Any, name: str) -> Tokenizer:
    """Convert an object of the `tokenizers` library."""
    if hasattr(source, "to_str"):
        content = source.to_str()
    else:
        # A CompiledTokenizer has no to_str. But the method that pickle calls returns a function
        # and a tuple of its arguments, and the one argument is the bytes of tokenizer.json.
        _, arguments = source.__reduce__()
        content = arguments[0]
    return StockTokenizer(json.loads(content), name)


def convert_tiktoken(encoding: Any, name: str) -> Tokenizer:
    """These attributes are the ones that tiktoken's manual uses to copy an encoding."""
    special_tokens = {index: text for text, index in encoding._special_tokens.items()}
    document = tiktoken_file.convert_ranks(
        encoding._mergeable_ranks, encoding._pat_str, special_tokens
    )
    tokenizer = StockTokenizer(document, name)
    if not _gives_same_ids(tokenizer, encoding.encode_ordinary):
        raise InputError(
            f"{name} has a split pattern that the tokenizers library reads differently, so its ids "
            "would be wrong here. Write the pattern with plain groups and quantifiers."
        )
    return tokenizer


def _convert_transformers(source: Any, analyser: Analyser) -> Tokenizer | None:
    """Return None if its files do not give its ids, as when its class has rules of its own."""
    name = str(source.name_or_path or type(source).__name__)
    tokenizer: Tokenizer
    with tempfile.TemporaryDirectory() as folder:
        try:
            source.save_pretrained(folder)
            if hasattr(source, "backend_tokenizer"):
                tokenizer = StockTokenizer(json.loads(source.backend_tokenizer.to_str()), name)
                tokenizer.companions = read_companions(Path(folder))  # its EOS, its chat template
            else:
                tokenizer = auto_tokenizer.load_folder(Path(folder), name, analyser)
        except (InputError, NotImplementedError):
            return None
    if _gives_same_ids(tokenizer, functools.partial(source.encode, add_special_tokens=False)):
        return tokenizer
    return None


def convert(source: Any, analyser: Analyser) -> Tokenizer | None:
    """Return our tokenizer for an object that `find_owner` gave, or None if only it can run itself.

    In that case it has a `tokenize` method, which returns its pieces.
    """
    if isinstance(source, Tokenizer):
        return source
    library = _find_library(source)
    name = type(source).__name__
    if library == "tokenizers":
        return _convert_tokenizers(source, name)
    if library == "sentencepiece":
        return SentencePieceTokenizer(source.serialized_model_proto(), name)
    if library == "tiktoken":
        return convert_tiktoken(source, source.name)
    # In a context of its own, the running job does not take the temporary files for its inputs.
    return contextvars.Context().run(_convert_transformers, source, analyser)


def make_unknown_object_error(source: object) -> InputError:
    return InputError(
        "expected a tokenizer of transformers, tokenizers, tiktoken or SentencePiece, but saw "
        f"{source!r:.60}. Give one of those, or its files."
    )
