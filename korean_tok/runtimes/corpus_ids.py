"""A corpus as the ids to train on. Workers read and encode it, and the driver writes them."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import zstandard

from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus.columns import Column
from korean_tok.counting.counts import name_of
from korean_tok.counting.inputs import Inputs
from korean_tok.jobs import planning
from korean_tok.jobs.executors import executor
from korean_tok.jobs.runner import Runner, Totals
from korean_tok.jobs.shard_store import ShardStore, workspace
from korean_tok.runtimes import id_files
from korean_tok.runtimes.encode_options import EncodeOptions
from korean_tok.support import progress
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.files import IDS_RECORD
from korean_tok.support.scratch import scratch_folder
from korean_tok.tokenizer import auto_tokenizer, folder
from korean_tok.tokenizer.base import Tokenizer

UNIT_BYTES = 2_000_000
_AT_ONCE = 50_000  # characters
_opened: dict[str, Tokenizer] = {}  # the one that this process last used, by its digest


@dataclass(frozen=True)
class _Encoder:
    """A tokenizer as its files, which can go to a worker on any machine."""

    files: dict[str, bytes]  # compressed
    digest: str
    analyser: Analyser
    opening: list[int]
    end: int
    kind: str

    def tokenizer(self) -> Tokenizer:
        if self.digest not in _opened:
            _opened.clear()
            with scratch_folder() as scratch:
                contents = {name: zstandard.decompress(one) for name, one in self.files.items()}
                folder.write(scratch / "t", contents, {}, needs_mecab=False)
                _opened[self.digest] = auto_tokenizer.of_folder(
                    scratch / "t", "tokenizer", self.analyser
                )
        return _opened[self.digest]


def encode_unit(found: Iterable[Column], encoder: _Encoder) -> tuple[list[bytes], Totals]:
    tokenizer, opening, end = encoder.tokenizer(), encoder.opening, encoder.end
    lengths: list[int] = []
    parts = [np.zeros(0, encoder.kind)]
    for texts in batched((text for column in found for text in column.to_pylist()), _AT_ONCE):
        encoded = tokenizer.encode_batch(texts, split_special_tokens=True)
        for ids in encoded:
            ids[:0] = opening
            ids.append(end)
        lengths += map(len, encoded)
        parts.append(np.fromiter(chain.from_iterable(encoded), encoder.kind))
    every = np.concatenate(parts)
    unknown = int(np.isin(every, tokenizer.ids_of_kind("unknown")).sum())
    totals = {"texts": len(lengths), "tokens": len(every), "unknown": unknown}
    return [np.array(lengths, "<i4").tobytes(), every.tobytes()], totals


def _end(tokenizer: Tokenizer, named: str | None) -> int:
    ids = {token.raw: index for index, token in tokenizer.tokens.items()}
    end = tokenizer.role_ids().get("eos") if named is None else ids.get(named)
    if end is None:
        specials = ", ".join(list(tokenizer.matched_whole())[:6]) or "none"
        raise InputError(
            f"{tokenizer.name} has no {f'token {named}' if named else 'EOS token'} to end each "
            f"text with. Name one with --eos. Its special tokens are: {specials}."
        )
    return end


def _encoder(tokenizer: Tokenizer, options: EncodeOptions) -> _Encoder:
    opening, end = tokenizer.frame()[0], _end(tokenizer, options.eos)
    if options.add_special_tokens and not opening:
        raise InputError(f"{tokenizer.name} adds no BOS. Leave out --add-special-tokens.")
    if opening and not options.add_special_tokens:
        shown = tokenizer.tokens[opening[0]].shown
        progress.log.info("No text opens with %s. --add-special-tokens puts it there.", shown)
    contents = tokenizer.companions | tokenizer.files()
    digest = hashlib.sha256(b"".join(contents[name] for name in sorted(contents))).hexdigest()
    _opened.clear()
    _opened[digest] = tokenizer
    return _Encoder(
        {name: zstandard.compress(content, 1) for name, content in contents.items()},
        digest,
        options.mecab.analyser(),
        opening * options.add_special_tokens,
        end,
        id_files.id_type(max(tokenizer.tokens) + 1),
    )


def write(
    tokenizer: Tokenizer, inputs: Inputs, output: Path, options: EncodeOptions
) -> dict[str, Any]:
    """Returns the folder's record."""
    if inputs.earlier or not inputs.has_text:
        given = (
            f"{name_of(inputs.earlier[0])} is counts" if inputs.earlier else "there is no corpus"
        )
        raise InputError(f"{given}. Give the text to encode.")
    encoder, work = _encoder(tokenizer, options), options.work
    record: dict[str, Any] = {
        "to": options.to,
        "tokenizer": Path(tokenizer.name).name,
        "sha256": encoder.digest,
    }
    record |= {
        "opening": encoder.opening,
        "eos": encoder.end,
        "texts": 0,
        "tokens": 0,
        "unknown": 0,
    }
    salt = f"{encoder.digest} {encoder.opening} {encoder.end}"
    with (
        workspace(work.work_dir) as shards,
        executor(work.executor, work.budget().workers, work.ray_address) as workers,
        progress.stage("Encoding", planning.stored_bytes(inputs), in_bytes=True) as advance,
        folder.write_atomically(output, record, IDS_RECORD) as new,
    ):
        store = ShardStore(shards)
        units = planning.units_of(inputs.in_order(), workers, advance, UNIT_BYTES, 4 * UNIT_BYTES)
        given_units = ((unit, salt, (encoder,)) for unit in units)

        def parts() -> Iterator[id_files.Part]:
            runner = Runner(workers, store, inputs.reading)
            for key, totals in runner.run(encode_unit, given_units, advance):
                record.update({name: record[name] + number for name, number in totals.items()})
                if totals["texts"]:
                    lengths, ids = store.get(key, range(2))
                    yield np.frombuffer(lengths, "<i4"), np.frombuffer(ids, encoder.kind)

        id_files.WRITERS[options.to](parts(), new)
        inputs.reading.report()
        if not record["texts"]:
            raise InputError("the corpus holds no text. Check the files, and --field.")
    if record["unknown"]:
        progress.log.warning(
            "%s of the ids are the unknown token: %s loses that text.",
            *(f"{record['unknown']:,}", tokenizer.name),
        )
    return record
