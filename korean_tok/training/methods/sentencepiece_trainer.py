"""Unigram and BPE through the sentencepiece library, with byte fallback and no normalisation."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from korean_tok.support import progress
from korean_tok.support.errors import InputError, VocabSizeError
from korean_tok.support.scratch import scratch_folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as model
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.methods.unigram_seeds import seed_rows
from korean_tok.training.pieces import Pieces
from korean_tok.training.training_data import TrainingData

# Rows are tab-separated lines, so these are left to the byte pieces. U+2585 is reserved.
_RUNS = r"[^\t\n\r\0▁▅]{1,1000}"
_BASE = 257  # <unk> and the bytes
_GRID = 256  # rounded scores make the model and its tokenizer.json break ties alike
_SEEDS = 10  # for each token wanted


def _rows(data: TrainingData, tuning: MethodOptions) -> Pieces:
    units = data.words.morphemes() if tuning.morphemes else data.words.unmarked()
    # No piece joins letters to digits or marks, so cutting there only makes the rows fewer.
    units = splitting.pre_tokenize(
        splitting.pre_tokenize(units, GPT2), _RUNS, drop_gaps=True
    ).distinct()
    order = np.asarray(pc.sort_indices(units.column()), np.int64)
    return units.take(order[units.counts[order] >= (tuning.min_count or 0)])


def _run(rows: Pieces, kind: str, size: int, tuning: MethodOptions, **more: Any) -> Any:
    import sentencepiece

    output = io.BytesIO()
    counts = np.ceil(rows.counts).astype(np.int64).tolist()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=map("{}\t{}".format, rows.texts(), counts),
        input_format="tsv",
        model_writer=output,
        model_type=kind,
        vocab_size=size,
        hard_vocab_limit=False,
        byte_fallback=True,
        character_coverage=0.9998,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        add_dummy_prefix=False,  # rows carry their own space; with it, 에서 is never learnt
        allow_whitespace_only_pieces=True,
        shrinking_factor=0.5,  # fewer rounds of pruning than the default .75
        split_digits=tuning.digits == 1,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
        **more,
    )
    return model.parse_model(output.getvalue())


def _train(rows: Pieces, kind: str, size: int, tuning: MethodOptions, workers: int) -> Any:
    if kind == "bpe":
        return _run(rows, kind, size, tuning, num_threads=workers)
    with scratch_folder() as scratch:
        seeds = scratch / "seeds.tsv"
        seeds.write_bytes(seed_rows(rows, _SEEDS * size).encode())
        more = {"seed_sentencepieces_file": str(seeds), "seed_sentencepiece_size": _SEEDS * size}
        return _run(rows, kind, size, tuning, num_threads=workers, **more)


def _assemble(proto: Any, layout: Layout) -> Tokenizer:
    learnt = [type(piece).FromString(piece.SerializeToString()) for piece in proto.pieces]
    layout.vocab([piece.piece for piece in learnt])
    fixed = layout.numbered(len(learnt))
    remaining = iter(learnt)
    del proto.pieces[:]
    for index in range(len(learnt) + len(fixed)):
        if index in fixed:
            proto.pieces.add(piece=fixed[index], score=0, type=model.USER_DEFINED)
        else:
            proto.pieces.append(next(remaining))
            proto.pieces[-1].score = round(proto.pieces[-1].score * _GRID) / _GRID
    spec = proto.trainer_spec
    spec.vocab_size, spec.unk_id = len(proto.pieces), len(layout.head)
    # These are of this run, not of the model. Before 0.2.3, the second is an unknown field.
    for local in {"num_threads", "seed_sentencepieces_file"} & set(spec.DESCRIPTOR.fields_by_name):
        spec.ClearField(local)
    spec.DiscardUnknownFields()
    specials = [token for token in fixed.values() if token not in layout.added]
    document = model.stock_document(proto, specials) | {
        "post_processor": layout.post_processor(fixed)
    }
    twin = StockTokenizer(document, "tokenizer")
    tokenizer = model.SentencePieceTokenizer(proto.SerializeToString(), "tokenizer", twin)
    tokenizer.companions = layout.companions()
    return tokenizer


def check(tuning: MethodOptions, layout: Layout, sizes: Sequence[int]) -> None:
    if tuning.digits not in (None, 1):
        raise InputError("SentencePiece can only keep digits whole or single. Pass --digits 1.")
    layout.room(min(sizes), _BASE)


def _sized(
    kind: str, data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    rows, made = _rows(data, tuning), []
    if not len(rows):
        raise InputError("no word is left to learn from. Add more text, or lower --min-count.")
    for size in sizes:
        wanted = layout.room(size, _BASE) + _BASE
        try:
            with progress.stage("Learning"):
                proto = _train(rows, kind, wanted, tuning, data.workers)
        except (RuntimeError, ValueError) as error:
            if needed := re.search(r"required_chars\. \d+ vs (\d+)", str(error)):
                layout.room(size, int(needed[1]))
            raise InputError(f"SentencePiece cannot train on this corpus: {error}") from error
        if len(proto.pieces) < wanted:
            raise VocabSizeError(size, size - wanted + len(proto.pieces))
        made.append(_assemble(proto, layout))
    return made


def unigram(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    return _sized("unigram", data, tuning, layout, sizes)


def bpe(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    return _sized("bpe", data, tuning, layout, sizes)
