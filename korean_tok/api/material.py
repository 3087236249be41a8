"""A corpus, or a mix of several, to what a trainer learns from."""

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from korean_tok import progress
from korean_tok.api.counting import Corpus, Found, TextFilter, gather, locate
from korean_tok.api.options import CountOptions
from korean_tok.api.segmenting import setup_for
from korean_tok.counting.budget import Budget
from korean_tok.counting.counts import Counts, name_of, recipe_of, user_words_of
from korean_tok.errors import InputError
from korean_tok.files import PathLike
from korean_tok.training.material import Material, prepare


@dataclasses.dataclass(frozen=True)
class Part:
    name: str
    found: Found
    share: float | None = None  # of the bytes


def parts_of(
    corpus: Corpus | None,
    texts: Iterable[str] | None,
    mix: Mapping[PathLike, float] | None,
    options: CountOptions,
) -> list[Part]:
    """Each source in `mix` with its share; the rest of the corpus takes what is left."""
    rest = locate(corpus, texts, options)
    if not mix:
        return [Part("the corpus", rest)]
    if not all(0 < share < float("inf") for share in mix.values()):
        raise InputError("each --mix share must be above 0, as in --mix code=0.2.")
    parts = [
        Part(os.fspath(path), locate(path, None, options), share) for path, share in mix.items()
    ]
    mixed = {os.path.realpath(f.name) for part in parts for f in part.found.files}
    mixed |= {os.path.realpath(name_of(c)) for part in parts for c in part.found.earlier}
    rest.files[:] = [file for file in rest.files if os.path.realpath(file.name) not in mixed]
    rest.earlier[:] = [c for c in rest.earlier if os.path.realpath(name_of(c)) not in mixed]
    total = sum(mix.values())
    if not rest.has_text and not rest.earlier:
        return [dataclasses.replace(part, share=(part.share or 0) / total) for part in parts]
    if total > 1 - 1e-9:
        raise InputError(
            f"the --mix shares add to {total:g}, which leaves nothing for the rest of the corpus. "
            "Make them add to less than 1."
        )
    return [Part("the rest", rest, 1 - total), *parts]


def special_tokens_of(parts: Sequence[Part]) -> tuple[str, ...] | None:
    """Those that the first counts file was made with."""
    earlier = (counts for part in parts for counts in part.found.earlier)
    return next((recipe_of(counts).special_tokens for counts in earlier), None)


def counted(
    parts: Sequence[Part],
    options: CountOptions,
    shards: Path,
    *,
    job: str,
    units: Sequence[str],
    analyse: bool = True,
    keep: TextFilter = iter,
) -> list[Counts]:
    """Counts for each part. `units` are those that `job` can learn from, the cheapest first."""
    for counts in (counts for part in parts for counts in part.found.earlier):
        if recipe_of(counts).unit not in units:
            raise InputError(
                f"{name_of(counts)} has the unit {recipe_of(counts).unit}, which {job} cannot "
                f"use. Count its text again: korean-tok count TEXT --unit {units[0]} -o FILE"
            )
    every = []
    for part in parts:
        own = options.copy()
        if part.found.earlier:  # other special tokens are cut out of counts when they are loaded
            own["special_tokens"] = None
        unit = None if part.found.earlier else units[0]
        every.append(gather(part.found, own, shards, unit=unit, analyse=analyse, keep=keep))
    for counts, part in zip(every, parts, strict=True):
        if not counts.bytes:
            raise InputError(f"{part.name} holds no text to learn from. Check the files.")
        if analyse:
            first, own_recipe = recipe_of(every[0]), recipe_of(counts)
            free = {name: getattr(first, name) for name in ("unit", "analysis", "special_tokens")}
            first.check_same(dataclasses.replace(own_recipe, **free), parts[0].name, part.name)
    return every


def material_of(
    parts: Sequence[Part],
    every: Sequence[Counts],
    options: CountOptions,
    boundaries: Sequence[str],
    *,
    nfc: bool = False,
    phrases: bool = False,
) -> tuple[Material, dict[str, Any]]:
    """The material, and the account of it that a tokenizer's record keeps."""
    total, recipe = sum(counts.bytes for counts in every), recipe_of(every[0])
    scales = [
        p.share * total / c.bytes if p.share else 1 for p, c in zip(parts, every, strict=True)
    ]
    setup = dataclasses.replace(setup_for(options), user_words=user_words_of(every[0]))
    if recipe.analyser == "mecab":
        setup = dataclasses.replace(setup, binding="mecab-python3")
    budget = Budget.of(options.get("max_memory"), options.get("workers"))
    with progress.stage("Preparing"):
        material = prepare(
            list(zip(every, scales, strict=True)),
            setup,
            boundaries=boundaries,
            memory=budget.learning,
            workers=budget.workers,
            nfc=nfc,
            phrases=phrases,
        )
    account = dataclasses.asdict(recipe) | {"texts": sum(c.texts for c in every), "bytes": total}
    account["dropped_share"] = material.dropped_share
    if parts[0].share:
        reached = [size / (sum(material.source_bytes) or 1) for size in material.source_bytes]
        account["mix"] = [
            {"source": Path(part.name).name, "bytes": counts.bytes, "share": share}
            for part, counts, share in zip(parts, every, reached, strict=True)
        ]
        said = (
            f"{p.name} {r:.1%} (weight {s:.3g})"
            for p, r, s in zip(parts, reached, scales, strict=True)
        )
        progress.log.info("Shares of the bytes reached: %s.", ", ".join(said))
    return material, account
