"""`adapt --text`: the figures of the original, the untuned and the tuned model on one text.

The record and `--json` have them under `text`, as `before`, `untuned` and `after`. With no tuning,
the last two are the same.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from korean_tok.adaptation import generation, language_model
from korean_tok.adaptation.id_map import IdMap
from korean_tok.modeling.streams import Stream, find_lossy_texts
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import Tokenizer


class Scorer:
    """Scores models on some texts. `old` is the original's tokenizer."""

    def __init__(self, old: Tokenizer, texts: Sequence[str]) -> None:
        self._old = old
        self._texts = texts
        self._old_stream = Stream.encode(old, texts)
        self._prompts = generation.choose_prompts(texts)

    def score(self, folder: Path, tokenizer: Tokenizer) -> dict[str, Any]:
        """Return the figures of the model in `folder`, which has this tokenizer."""
        model = language_model.load_model(folder)
        stream = Stream.encode(tokenizer, self._texts)
        if lossy_texts := find_lossy_texts(tokenizer, self._texts, stream):
            log.warning(
                "%s loses text, as in %r, so it gets no bits per byte.",
                tokenizer.name,
                lossy_texts[0][:60],
            )
            bits_per_byte = None
        else:
            bits_per_byte = language_model.measure_bits_per_byte(model, stream)
        old_to_new = IdMap.build(self._old, tokenizer).old_to_new
        return {
            "tokens": len(stream.ids) - stream.text_count,
            "bits_per_byte": bits_per_byte,
            "break_chance": generation.measure_break_chance(
                model, tokenizer, self._old_stream, old_to_new
            ),
            **generation.measure_samples(model, tokenizer, self._prompts),
        }
