"""Morpheme-aware tokenizers for Korean.

The names in `__all__` are the public interface; every submodule is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.version import __version__

if TYPE_CHECKING:
    from korean_tok.api.adapting import adapt
    from korean_tok.api.comparing import compare
    from korean_tok.api.counting import count
    from korean_tok.api.discovering import discover
    from korean_tok.api.encoding import encode_corpus
    from korean_tok.api.extending import extend
    from korean_tok.api.inspecting import inspect
    from korean_tok.api.loading import load
    from korean_tok.api.probing import probe
    from korean_tok.api.pruning import prune
    from korean_tok.api.reproducing import reproduce
    from korean_tok.api.segmenting import segment
    from korean_tok.api.training import train
    from korean_tok.corpus.counts_file import Counts
    from korean_tok.report.comparison_result import Comparison
    from korean_tok.report.probe_result import Probe
    from korean_tok.tokenizer.base import Tokenizer

# Imported when first used, so that `import korean_tok` loads no heavy library.
_HOMES = {
    "Comparison": "report.comparison_result",
    "Counts": "corpus.counts_file",
    "Probe": "report.probe_result",
    "Tokenizer": "tokenizer.base",
    "compare": "api.comparing",
    "count": "api.counting",
    "encode_corpus": "api.encoding",
    "adapt": "api.adapting",
    "prune": "api.pruning",
    "discover": "api.discovering",
    "extend": "api.extending",
    "inspect": "api.inspecting",
    "load": "api.loading",
    "probe": "api.probing",
    "reproduce": "api.reproducing",
    "segment": "api.segmenting",
    "train": "api.training",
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
    "extend",
    "inspect",
    "load",
    "probe",
    "prune",
    "reproduce",
    "segment",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
