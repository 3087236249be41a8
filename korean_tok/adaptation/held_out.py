"""Telling the user what `prune` does to text that was not in its corpus.

A dropped token is cut into parts, which the model has seldom seen in that place. So a text that is
cut otherwise gets other outputs, even though nothing of it is lost.
"""

from collections.abc import Iterable
from typing import Any

from korean_tok.adaptation.id_map import IdMap
from korean_tok.corpus.corpus import Corpus, make_no_text_error
from korean_tok.support.batching import batched
from korean_tok.support.progress import log
from korean_tok.support.shipped import read_english_lines, read_sample_lines
from korean_tok.tokenizer import long_text
from korean_tok.tokenizer.base import Tokenizer

_BATCH_CHARACTERS = 200_000
_WARNING_SHARE = 0.02  # if more of a sample's tokens are dropped, the user is warned


def _measure(
    base: Tokenizer, pruned: Tokenizer, id_map: IdMap, texts: Iterable[str]
) -> dict[str, Any]:
    """Return how many tokens the texts took and now take, and how many of them are gone."""
    base_unknown = set(base.ids_of_kind("unknown"))
    pruned_unknown = set(pruned.ids_of_kind("unknown"))
    figures = dict.fromkeys(("texts", "texts_recut", "before", "after", "dropped", "unknown"), 0)
    for batch in batched(texts, _BATCH_CHARACTERS):
        all_old_ids = long_text.encode_texts(base, batch)
        all_new_ids = long_text.encode_texts(pruned, batch)
        for old_ids, new_ids in zip(all_old_ids, all_new_ids, strict=True):
            mapped_ids = [id_map.old_to_new.get(index) for index in old_ids]
            figures["texts"] += 1
            if mapped_ids != list(new_ids):
                figures["texts_recut"] += 1
            figures["before"] += len(old_ids)
            figures["after"] += len(new_ids)
            figures["dropped"] += mapped_ids.count(None)
            was_unknown = sum(index in base_unknown for index in old_ids)
            is_unknown = sum(index in pruned_unknown for index in new_ids)
            figures["unknown"] += max(is_unknown - was_unknown, 0)
    return figures


def _log_figures(title: str, figures: dict[str, Any], fix: str) -> None:
    if figures["texts_recut"] == 0:
        log.info("%s is cut exactly as before.", title)
        return
    dropped_share = figures["dropped"] / figures["before"]
    message = (
        f"{title} had {dropped_share:.1%} of its tokens dropped. {figures['texts_recut']:,} of its "
        f"{figures['texts']:,} texts are cut otherwise, and it takes "
        f"{figures['after'] / figures['before'] - 1:+.1%} tokens."
    )
    if figures["unknown"]:
        message += f" {figures['unknown']:,} more are the unknown token."
    if dropped_share > _WARNING_SHARE:
        log.warning("%s The model will read such text worse. %s.", message, fix)
    else:
        log.info("%s", message)


def report_held_out(base: Tokenizer, pruned: Tokenizer, held_out: Corpus) -> dict[str, Any]:
    """Log and return the figures for our two samples, and for the user's text if there is any."""
    id_map = IdMap.build(base, pruned)
    figures = {}
    for key, title, texts, script in (
        ("korean", "A sample of everyday Korean", read_sample_lines(), "hangul"),
        ("english", "A sample of everyday English", read_english_lines(), "latin"),
    ):
        figures[key] = _measure(base, pruned, id_map, texts)
        _log_figures(title, figures[key], f"To keep it, pass --keep-script {script}")

    if held_out.is_given:
        figures["given"] = _measure(base, pruned, id_map, held_out.read_texts("Trying"))
        if figures["given"]["before"] == 0:
            raise make_no_text_error()
        fix = "Add more of its kind to the corpus, or pass --keep-script"
        _log_figures("The text of --held-out", figures["given"], fix)
    return figures
