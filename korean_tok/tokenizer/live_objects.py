"""Take a tokenizer that another library has already loaded, as a Python user has it at hand.

Such an object can be called, or has a method that returns pieces. But those pieces are written in
the library's own alphabet, as `Ġë°Ķëĭ¤` is, and are not the text. So the object is made to write
out the file that defines it, and that is loaded. It then has the same figures as its folder.
"""

import base64
import json
import tempfile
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

# Each library, with the attributes that tell its tokenizers from its other objects.
_ATTRIBUTES_BY_LIBRARY = {
    "transformers": ("tokenize", "save_pretrained"),
    "tokenizers": ("to_str",),
    "tiktoken": ("_mergeable_ranks",),
    "sentencepiece": ("serialized_model_proto",),
}
_ENCODING_METHODS = ("tokenize", "encode", "__call__")  # how the names of such methods start


@runtime_checkable
class LiveTokenizer(Protocol):
    """A tokenizer of transformers, tokenizers, tiktoken or SentencePiece."""

    def encode(self, *arguments: Any, **keywords: Any) -> Any: ...

    def decode(self, *arguments: Any, **keywords: Any) -> Any: ...


def _find_library(source: object) -> str | None:
    """Name the library that an object is a tokenizer of, without importing any."""
    for ancestor in type(source).__mro__:
        package = str(ancestor.__module__).partition(".")[0]
        attributes = _ATTRIBUTES_BY_LIBRARY.get(package)
        if attributes and all(hasattr(source, attribute) for attribute in attributes):
            return package
    return None


def find_owner(source: object) -> Any | None:
    """Return the tokenizer object that `source` is, or is an encoding method of; or else None."""
    method_name = str(getattr(source, "__name__", "")).lower()
    if hasattr(source, "__self__") and method_name.startswith(_ENCODING_METHODS):
        source = source.__self__
    if isinstance(source, Tokenizer) or _find_library(source):
        return source
    return None


def _load_tiktoken(encoding: Any, folder: Path) -> Tokenizer:
    """These attributes are the ones that tiktoken's manual uses to copy an encoding."""
    path = folder / "ranks.tiktoken"
    ranks = encoding._mergeable_ranks.items()
    path.write_bytes(
        b"".join(b"%b %d\n" % (base64.b64encode(token), rank) for token, rank in ranks)
    )
    settings = {"pat_str": encoding._pat_str, "special_tokens": encoding._special_tokens}
    tiktoken_file.get_settings_path(path).write_text(json.dumps(settings), "utf-8")
    return tiktoken_file.load_tiktoken_file(path, encoding.name)


def _load_transformers(source: Any, folder: Path, analyser: Analyser) -> Tokenizer | None:
    """Return None if its files do not give its ids, as when its class has rules of its own."""
    name = str(source.name_or_path or type(source).__name__)
    tokenizer: Tokenizer
    if hasattr(source, "backend_tokenizer"):
        tokenizer = StockTokenizer(json.loads(source.backend_tokenizer.to_str()), name)
    else:
        try:
            source.save_pretrained(folder)
            tokenizer = auto_tokenizer.load_folder(folder, name, analyser)
        except (InputError, NotImplementedError):
            return None
    for line in read_sample_lines():
        if tokenizer.encode(line) != list(source.encode(line, add_special_tokens=False)):
            return None
    return tokenizer


def convert(source: Any, analyser: Analyser) -> Tokenizer | None:
    """Return our tokenizer for an object that `find_owner` gave, or None if only it can run itself.

    In that case it has a `tokenize` method, which returns its pieces.
    """
    if isinstance(source, Tokenizer):
        return source
    library = _find_library(source)
    name = type(source).__name__
    if library == "tokenizers":
        return StockTokenizer(json.loads(source.to_str()), name)
    if library == "sentencepiece":
        return SentencePieceTokenizer(source.serialized_model_proto(), name)
    with tempfile.TemporaryDirectory() as folder:
        if library == "tiktoken":
            return _load_tiktoken(source, Path(folder))
        return _load_transformers(source, Path(folder), analyser)
