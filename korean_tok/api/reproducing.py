"""The main job: polyglot-ko's recipe and MeCab's vocabulary, against the released tokenizers."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from korean_tok import files
from korean_tok.api import comparing
from korean_tok.api import material as gathering
from korean_tok.api.counting import Corpus, shard_folder
from korean_tok.api.loading import DATA, loaded
from korean_tok.api.options import CountOptions, Paths, check_keywords, listed
from korean_tok.api.segmenting import setup_for
from korean_tok.api.training import layout_for, learnt
from korean_tok.errors import UnavailableError
from korean_tok.evaluation import comparison
from korean_tok.evaluation.systems import System
from korean_tok.progress import log
from korean_tok.report import findings
from korean_tok.report.comparison import Comparison
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.with_mecab import WithMecab
from korean_tok.training.methods import METHODS, sizes_for
from korean_tok.training.plan import DEFAULT_SIZE, Tuning

if TYPE_CHECKING:
    from typing_extensions import Unpack

TABLE = DATA / "morphemes.parquet"
_Result = TypeVar("_Result")


class HeldOut:
    """The lines with the lowest hashes: one in fifty, up to a cap. No copy of one is trained on."""

    SHARE, CAP, LONGEST = 0.02, 3000, 10_000

    def __init__(self) -> None:
        self.lines: Counter[str] = Counter()
        self._highest_first: list[tuple[float, str]] = []

    def __call__(self, texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            rank = int.from_bytes(hashlib.sha256(text.encode()).digest()[:6], "big") / (1 << 48)
            if rank >= self.SHARE or len(text) > self.LONGEST:
                yield text
                continue
            if text not in self.lines:
                heapq.heappush(self._highest_first, (-rank, text))
            self.lines[text] += 1
            if len(self.lines) > self.CAP:
                _, returned = heapq.heappop(self._highest_first)
                yield from [returned] * self.lines.pop(returned)


def _optional(fetch: Callable[[], _Result]) -> _Result | None:
    try:
        return fetch()
    except UnavailableError as error:
        log.warning("%s", error)
        return None


def reproduce(
    corpus: Corpus | None = None,
    output: files.PathLike = "out",
    *,
    text: Paths | None = None,
    gold: Paths | None = None,
    vocab_size: int = DEFAULT_SIZE,
    offline: bool = False,
    **options: "Unpack[CountOptions]",
) -> Comparison:
    """Train `polyglot` and `mecab-vocab` into `output`, and compare them with the references.

    With no corpus, the morpheme table that ships with the package is the corpus.
    """
    check_keywords("reproduce", options, CountOptions)
    methods, output = (findings.POLYGLOT, findings.MECAB_VOCAB), Path(output)
    files.check_writable(output, folder=True)
    for method in methods:
        folder.check_replaceable(output / method)
    sizes = sizes_for(findings.POLYGLOT, [vocab_size])
    if not listed(corpus):
        log.info("No corpus was given, so the morpheme table in the package is the corpus.")
    parts = gathering.parts_of(corpus if listed(corpus) else TABLE, None, None, options)
    layout = layout_for({"special_tokens": options.get("special_tokens")}, parts)
    texts = comparing.text_files(text, None, options) if listed(text) else None
    golds = comparing.gold_sets(gold, options, offline)
    setup = setup_for(options)
    with ThreadPoolExecutor() as pool:  # together, so that no network costs one time-out
        references = [
            pool.submit(loaded, name, setup, offline)
            for name in (findings.LLAMA, findings.RELEASED)
        ]
        if not golds:
            golds = (
                _optional(pool.submit(comparing.gold_sets, "kaist", options, offline).result) or []
            )
        released = [tokenizer for job in references if (tokenizer := _optional(job.result))]

    held_out = HeldOut()
    # A line held out of the text could still be in the counts beside it.
    keep = iter if texts or parts[0].found.earlier else held_out
    with shard_folder(options) as shards:
        units = METHODS[findings.POLYGLOT].units
        counts = gathering.counted(parts, options, shards, job="reproduce", units=units, keep=keep)
        material, account = gathering.material_of(parts, counts, options, layout.named)
        polyglot, vocab = (
            learnt(m, sizes, material, account, layout, Tuning())[0] for m in methods
        )
    for tokenizer in (polyglot, vocab):
        tokenizer.save(output / tokenizer.name)

    if held_out.lines:
        log.info("Comparing on %d lines held out of the corpus.", len(held_out.lines))
        texts = iter([("held out", sorted(held_out.lines))])
    systems = [
        System(t.name, t) for t in (polyglot, WithMecab(polyglot, material.setup), vocab, *released)
    ]
    results = comparison.compare(systems, texts or comparing.sample_text(), golds, material.setup)
    results.data["findings"] = findings.findings(results.data)
    compared = Comparison(results)
    files.write_file(output / "comparison.json", files.dump_json(results.data))
    files.write_file(output / "comparison.html", compared.to_html())
    return compared
