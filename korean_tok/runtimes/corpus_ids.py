"""`encode-corpus`: a corpus as the ids that a model is trained on.

Workers read and encode the work units, and the driver writes their ids in order.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import zstandard

from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus.columns import Column, to_texts
from korean_tok.corpus.corpus import Corpus, make_no_text_error
from korean_tok.corpus.counts_file import get_name
from korean_tok.jobs import planning
from korean_tok.jobs.runner import Assignment, Totals, run_cached
from korean_tok.jobs.shard_store import open_store
from korean_tok.runtimes import id_files
from korean_tok.runtimes.encode_options import EncodeOptions
from korean_tok.support import output_kinds, progress
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.scratch import scratch_folder
from korean_tok.tokenizer import auto_tokenizer, folder, long_text
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import index_by_raw

UNIT_BYTES = 2_000_000
_CHARACTERS_PER_BATCH = 50_000

# Loading a tokenizer is slow, so each process keeps the last that it used, under its hash.
_loaded: dict[str, Tokenizer] = {}


@dataclass(frozen=True)
class _Encoder:
    """A tokenizer as its files, in which form it can go to a worker on any machine."""

    compressed_files: dict[str, bytes]
    sha256: str
    analyser: Analyser
    opening_ids: list[int]  # put before each text
    eos_id: int  # put after each text
    dtype: str

    @property
    def cache_key(self) -> str:
        """Must change whenever a text's ids would, so that stale shards are not reused."""
        return f"{self.sha256} {self.opening_ids} {self.eos_id}"

    def load_tokenizer(self) -> Tokenizer:
        if self.sha256 not in _loaded:
            _loaded.clear()
            contents = {
                name: zstandard.decompress(compressed)
                for name, compressed in self.compressed_files.items()
            }
            with scratch_folder() as scratch:
                path = scratch / "tokenizer"
                folder.write(path, contents, {}, needs_mecab=False)
                _loaded[self.sha256] = auto_tokenizer.load_folder(path, "tokenizer", self.analyser)
        return _loaded[self.sha256]


def encode_unit(columns: Iterable[Column], encoder: _Encoder) -> tuple[list[bytes], Totals]:
    """Encode a work unit, in a worker. The shard has each text's length, and then all the ids."""
    tokenizer = encoder.load_tokenizer()
    lengths: list[int] = []
    batches = [np.zeros(0, encoder.dtype)]
    for texts in batched(to_texts(columns), _CHARACTERS_PER_BATCH):
        encoded = long_text.encode_texts(tokenizer, texts, split_special_tokens=True)
        parts: list[Sequence[int]] = []
        for text_ids in encoded:
            parts += [encoder.opening_ids, text_ids, [encoder.eos_id]]
            lengths.append(len(encoder.opening_ids) + len(text_ids) + 1)
        batches.append(np.fromiter(chain.from_iterable(parts), encoder.dtype))

    ids = np.concatenate(batches)
    unknown = int(np.isin(ids, tokenizer.ids_of_kind("unknown")).sum())
    totals = {"texts": len(lengths), "tokens": len(ids), "unknown": unknown}
    return [np.array(lengths, "<i4").tobytes(), ids.tobytes()], totals


def _find_eos_id(tokenizer: Tokenizer, eos_token: str | None) -> int:
    if eos_token is None:
        eos_id = tokenizer.role_ids().get("eos")
    else:
        eos_id = index_by_raw(tokenizer.tokens).get(eos_token)
    if eos_id is None:
        missing = f"token {eos_token}" if eos_token else "EOS token"
        specials = ", ".join(list(tokenizer.matched_whole())[:6]) or "none"
        raise InputError(
            f"{tokenizer.name} has no {missing} to end each text with. Name one with --eos. "
            f"Its special tokens are: {specials}."
        )
    return eos_id


def _make_encoder(tokenizer: Tokenizer, options: EncodeOptions) -> _Encoder:
    eos_id = _find_eos_id(tokenizer, options.eos)
    opening_ids, _ = tokenizer.frame()
    if options.add_special_tokens and not opening_ids:
        raise InputError(f"{tokenizer.name} adds no BOS. Leave out --add-special-tokens.")
    if opening_ids and not options.add_special_tokens:
        bos = tokenizer.tokens[opening_ids[0]].shown
        progress.log.info("No text opens with %s. --add-special-tokens puts it there.", bos)
        opening_ids = []

    contents = tokenizer.companions | tokenizer.files()
    sha256 = hashlib.sha256(b"".join(contents[name] for name in sorted(contents))).hexdigest()
    _loaded.clear()
    _loaded[sha256] = tokenizer  # a small corpus is encoded in this process
    return _Encoder(
        compressed_files={name: zstandard.compress(data, 1) for name, data in contents.items()},
        sha256=sha256,
        analyser=options.mecab.build_analyser(),
        opening_ids=opening_ids,
        eos_id=eos_id,
        dtype=id_files.choose_id_type(max(tokenizer.tokens) + 1),
    )


def write_ids(
    tokenizer: Tokenizer, corpus: Corpus, output: Path, options: EncodeOptions
) -> dict[str, Any]:
    """Write a corpus's ids into the folder `output`, and return that folder's record."""
    corpus.leave_out_counts()
    if corpus.counts:
        raise InputError(f"{get_name(corpus.counts[0])} is counts. Give the text to encode.")
    if not corpus.has_text:
        raise InputError("there is no corpus. Give the text to encode.")

    encoder = _make_encoder(tokenizer, options)
    record: dict[str, Any] = {
        "to": options.to,
        "tokenizer": Path(tokenizer.name).name,
        "sha256": encoder.sha256,
        "opening": encoder.opening_ids,
        "eos": encoder.eos_id,
        "texts": 0,
        "tokens": 0,
        "unknown": 0,
    }
    with (
        open_store(options.work.work_dir) as store,
        options.work.start_workers() as executor,
        progress.track_stage("Encoding", corpus.stored_bytes, in_bytes=True) as advance,
        folder.write_atomically(output, output_kinds.IDS, record) as new_folder,
    ):
        units = planning.split_corpus(
            corpus.sort_files(), executor, advance, UNIT_BYTES, 4 * UNIT_BYTES
        )
        assignments = (Assignment(unit, (encoder,), encoder.cache_key) for unit in units)
        shards = run_cached(encode_unit, assignments, executor, store, corpus.reading, advance)

        def read_shards() -> Iterator[id_files.IdBatch]:
            for key, totals in shards:
                for name, number in totals.items():
                    record[name] += number
                if totals["texts"]:
                    lengths, ids = store.read_parts(key, range(2))
                    yield np.frombuffer(lengths, "<i4"), np.frombuffer(ids, encoder.dtype)

        id_files.WRITERS[options.to](read_shards(), new_folder)
        corpus.reading.log_summary()
        if record["texts"] == 0:
            raise make_no_text_error()

    if record["unknown"]:
        progress.log.warning(
            "%s of the ids are the unknown token: %s loses that text.",
            f"{record['unknown']:,}",
            tokenizer.name,
        )
    return record
