"""Morpheme-aware tokenizers for Korean.

    import korean_tok as kt

    tokenizer = kt.train("corpus/", method="compact", vocab_size=8000)
    print(kt.compare([tokenizer, "polyglot-ko"], gold="kaist"))

A command's function has the command's name, and its keywords are the flags: see `help(kt.train)`.
The names in `__all__` are the public interface. Every submodule is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.version import __version__

if TYPE_CHECKING:
    # A generated stub that spells out every keyword. Each function itself is in `api/`.
    from korean_tok.api.signatures import (
        adapt,
        compare,
        count,
        discover,
        encode_corpus,
        explain,
        export,
        extend,
        inspect,
        load,
        probe,
        prune,
        reproduce,
        segment,
        train,
        view,
        vocab,
    )
    from korean_tok.corpus.counts_file import Counts
    from korean_tok.report.comparison_result import Comparison
    from korean_tok.report.probe_result import Probe
    from korean_tok.tokenizer.base import Tokenizer

# Each name's module. It is imported on first use, so `import korean_tok` loads no heavy library.
_HOMES = {
    "Comparison": "report.comparison_result",
    "Counts": "corpus.counts_file",
    "Probe": "report.probe_result",
    "Tokenizer": "tokenizer.base",
    "adapt": "api.adapt",
    "compare": "api.compare",
    "count": "api.count",
    "discover": "api.discover",
    "encode_corpus": "api.encode_corpus",
    "explain": "api.explain",
    "export": "api.export",
    "extend": "api.extend",
    "inspect": "api.inspect",
    "load": "api.load",
    "probe": "api.probe",
    "prune": "api.prune",
    "reproduce": "api.reproduce",
    "segment": "api.segment",
    "train": "api.train",
    "view": "api.view",
    "vocab": "api.vocab",
}
__all__ = [
    "Comparison",
    "Counts",
    "InputError",
    "KoreanTokError",
    "Probe",
    "Tokenizer",
    "__version__",
    "adapt",
    "compare",
    "count",
    "discover",
    "encode_corpus",
    "explain",
    "export",
    "extend",
    "inspect",
    "load",
    "probe",
    "prune",
    "reproduce",
    "segment",
    "train",
    "view",
    "vocab",
]


def _import_public_name(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


if not TYPE_CHECKING:  # a type checker that saw this would accept any name, even a misspelt one
    __getattr__ = _import_public_name


def __dir__() -> list[str]:
    return list(__all__)
