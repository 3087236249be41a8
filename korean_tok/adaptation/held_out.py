"""Telling the user what `prune` does to text that was not in its corpus.

A dropped token is cut into parts, which the model has seldom seen in that place. So a text that is
cut otherwise gets other outputs, even though nothing of it is lost.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from korean_tok.adaptation.id_map import IdMap
from korean_tok.corpus.corpus import Corpus
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log
from korean_tok.support.shipped import read_english_lines, read_sample_lines
from korean_tok.support.visible import make_printable
from korean_tok.tokenizer import long_text
from korean_tok.tokenizer.base import Tokenizer

_BATCH_CHARACTERS = 200_000
_MAX_SHOWN_TOKENS = 5
_WARNING_SHARE = 0.02  # if more of a sample's tokens are dropped, the user is warned


def _measure(
    base: Tokenizer, pruned: Tokenizer, id_map: IdMap, texts: Iterable[str]
) -> tuple[dict[str, Any], Counter[int]]:
    """Return how many tokens the texts took and now take, and how often each dropped id occurs."""
    dropped_ids: Counter[int] = Counter()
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
            dropped_ids.update(index for index in old_ids if index not in id_map.old_to_new)
            was_unknown = sum(index in base_unknown for index in old_ids)
            is_unknown = sum(index in pruned_unknown for index in new_ids)
            figures["unknown"] += max(is_unknown - was_unknown, 0)
    figures["dropped"] = dropped_ids.total()
    return figures, dropped_ids


def _list_lost_tokens(base: Tokenizer, pruned: Tokenizer, dropped_ids: Counter[int]) -> list[str]:
    """Return the commonest of the dropped tokens whose text now gives an unknown token."""
    unknown_ids = set(pruned.ids_of_kind("unknown"))
    texts = [(base.tokens[index].text or "").strip() for index, _ in dropped_ids.most_common()]
    texts = list(dict.fromkeys(texts))
    lost_texts = [
        make_printable(text)
        for text, ids in zip(texts, pruned.encode_many(texts), strict=True)
        if not unknown_ids.isdisjoint(ids)
    ]
    return lost_texts[:_MAX_SHOWN_TOKENS]


def _report(
    base: Tokenizer, pruned: Tokenizer, id_map: IdMap, texts: Iterable[str], title: str, fix: str
) -> dict[str, Any]:
    """Log and return the figures for some texts."""
    figures, dropped_ids = _measure(base, pruned, id_map, texts)
    if figures["texts"] == 0:
        raise InputError("--held-out holds no text. Check the files, and --field.")
    if figures["texts_recut"] == 0:
        log.info("%s is cut exactly as before.", title)
        return figures

    dropped_share = figures["dropped"] / figures["before"]
    message = (
        f"{title} had {dropped_share:.1%} of its tokens dropped. {figures['texts_recut']:,} of its "
        f"{figures['texts']:,} texts are cut otherwise, and it goes from {figures['before']:,} "
        f"tokens to {figures['after']:,}."
    )
    if figures["unknown"]:
        examples = ", ".join(_list_lost_tokens(base, pruned, dropped_ids))
        message += f" Unknown tokens rise by {figures['unknown']:,}, as for {examples}."
    if figures["unknown"] or dropped_share > _WARNING_SHARE:
        log.warning("%s The model will read such text worse. %s.", message, fix)
    else:
        log.info("%s", message)
    return figures


def report_held_out(base: Tokenizer, pruned: Tokenizer, held_out: Corpus) -> dict[str, Any]:
    """Log and return the figures for our two samples, and for the user's text if there is any."""
    id_map = IdMap.build(base, pruned)
    figures = {}
    for key, title, texts, script in (
        ("korean", "A sample of everyday Korean", read_sample_lines(), "hangul,hanja,latin"),
        ("english", "A sample of everyday English", read_english_lines(), "latin"),
    ):
        fix = f"To keep it, pass --keep-script {script}"
        figures[key] = _report(base, pruned, id_map, texts, title, fix)

    if held_out.is_given:
        given = held_out.read_texts("Trying")
        fix = "Add more of its kind to the corpus, or pass --keep-script"
        figures["given"] = _report(base, pruned, id_map, given, "The text of --held-out", fix)
    return figures
