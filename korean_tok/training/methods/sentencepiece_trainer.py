"""`unigram` and `sentencepiece-bpe`, which the sentencepiece library trains from our counts.

Both have byte fallback and no normalisation. Each is written twice, as a `tokenizer.model` and as
a `tokenizer.json` that gives the same ids.
"""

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
from korean_tok.tokenizer.formats import sentencepiece_model
from korean_tok.tokenizer.formats.sentencepiece_model import ModelProto
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.methods.unigram_seeds import format_seeds
from korean_tok.training.text_rows import TextRows
from korean_tok.training.training_data import TrainingData

# The runs of text that the library can be given. Its rows are tab-separated lines, and it reserves
# ▁ and ▅, so those characters are left to byte fallback.
_SAFE_RUNS = r"[^\t\n\r\0▁▅]{1,1000}"
_BASE_PIECES = 257  # <unk> and the bytes
_SCORE_GRID = 256  # scores are rounded to 1/256, so that the two files break ties alike
_SEEDS_PER_PIECE = 10
# The library's complaint that the corpus's characters alone need more pieces than were asked for.
_TOO_FEW_FOR_CHARACTERS = re.compile(r"required_chars\. \d+ vs (\d+)")


def train_unigram(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    return _train_each_size("unigram", data, options, layout, sizes)


def train_bpe(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    return _train_each_size("bpe", data, options, layout, sizes)


def check_options(options: MethodOptions, layout: Layout, sizes: Sequence[int]) -> None:
    if options.digits not in (None, 1):
        raise InputError("SentencePiece can only keep digits whole or single. Pass --digits 1.")
    layout.check_size(min(sizes), _BASE_PIECES)


def _train_each_size(
    model_type: str,
    data: TrainingData,
    options: MethodOptions,
    layout: Layout,
    sizes: Sequence[int],
) -> list[Tokenizer]:
    rows = _prepare_rows(data, options)
    if len(rows) == 0:
        raise InputError("no word is left to learn from. Add more text, or lower --min-count.")
    tokenizers = []
    for size in sizes:
        piece_count = layout.count_free_slots(size, _BASE_PIECES) + _BASE_PIECES
        try:
            with progress.track_stage("Learning"):
                proto = _train_model(rows, model_type, piece_count, options, data.workers)
        except (RuntimeError, ValueError) as error:
            complaint = _TOO_FEW_FOR_CHARACTERS.search(str(error))
            if complaint:
                layout.check_size(size, int(complaint[1]))
            raise InputError(f"SentencePiece cannot train on this corpus: {error}") from error
        if len(proto.pieces) < piece_count:
            raise VocabSizeError(size, size - piece_count + len(proto.pieces))
        tokenizers.append(_build_tokenizer(proto, layout))
    return tokenizers


def _prepare_rows(data: TrainingData, options: MethodOptions) -> TextRows:
    """Return the distinct chunks that are common enough, sorted so that runs are repeatable."""
    rows = data.words.count_morphemes() if options.morphemes else data.words.drop_marks()
    # No piece joins letters to digits or marks, so cutting there only makes the rows fewer.
    rows = splitting.pre_tokenize(rows, GPT2)
    rows = splitting.pre_tokenize(rows, _SAFE_RUNS, drop_gaps=True).sum_duplicates()
    order = np.asarray(pc.sort_indices(rows.column()), np.int64)
    is_common = rows.counts[order] >= (options.min_count or 0)
    return rows.take(order[is_common])


def _train_model(
    rows: TextRows, model_type: str, piece_count: int, options: MethodOptions, workers: int
) -> ModelProto:
    settings = {
        "model_type": model_type,
        "vocab_size": piece_count,
        "split_digits": options.digits == 1,
        "num_threads": workers,
    }
    if model_type == "bpe":
        return _run_library(rows, **settings)
    seed_count = _SEEDS_PER_PIECE * piece_count
    with scratch_folder() as scratch:
        seed_file = scratch / "seeds.tsv"
        seed_file.write_bytes(format_seeds(rows, seed_count).encode())
        return _run_library(
            rows,
            seed_sentencepieces_file=str(seed_file),
            seed_sentencepiece_size=seed_count,
            **settings,
        )


def _run_library(rows: TextRows, **settings: Any) -> ModelProto:
    import sentencepiece

    counts = np.ceil(rows.counts).astype(np.int64).tolist()
    lines = (f"{text}\t{count}" for text, count in zip(rows.texts(), counts, strict=True))
    output = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines,
        input_format="tsv",
        model_writer=output,
        hard_vocab_limit=False,  # the caller reports a shortfall, with the size that is possible
        byte_fallback=True,
        character_coverage=0.9998,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        add_dummy_prefix=False,  # rows carry their own space; with it, 에서 is never learnt
        allow_whitespace_only_pieces=True,
        shrinking_factor=0.5,  # fewer rounds of pruning than the default .75
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
        **settings,
    )
    return sentencepiece_model.parse_model(output.getvalue())


def _build_tokenizer(proto: ModelProto, layout: Layout) -> Tokenizer:
    layout.check_no_clash([piece.piece for piece in proto.pieces])
    fixed_tokens = layout.number_fixed_tokens(len(proto.pieces))
    _insert_fixed_tokens(proto, fixed_tokens)

    spec = proto.trainer_spec
    spec.vocab_size = len(proto.pieces)
    spec.unk_id = len(layout.head)
    # These describe this run, not the model. Before 0.2.3, the second is an unknown field.
    for name in ("num_threads", "seed_sentencepieces_file"):
        if name in spec.DESCRIPTOR.fields_by_name:
            spec.ClearField(name)
    spec.DiscardUnknownFields()

    specials = [token for token in fixed_tokens.values() if token not in layout.added]
    document = sentencepiece_model.convert_to_document(proto, specials)
    document["post_processor"] = layout.build_post_processor(fixed_tokens)
    stock = StockTokenizer(document, "tokenizer")
    content = proto.SerializeToString()
    tokenizer = sentencepiece_model.SentencePieceTokenizer(content, "tokenizer", stock)
    tokenizer.companions = layout.build_config_files()
    return tokenizer


def _insert_fixed_tokens(proto: ModelProto, fixed_tokens: dict[int, str]) -> None:
    """Put the fixed tokens at their ids, and the learnt pieces between, with rounded scores."""
    # The pieces are copied, because emptying the list may empty them too.
    learnt = [type(piece).FromString(piece.SerializeToString()) for piece in proto.pieces]
    del proto.pieces[:]
    remaining = iter(learnt)
    for index in range(len(learnt) + len(fixed_tokens)):
        if index in fixed_tokens:
            token = fixed_tokens[index]
            proto.pieces.add(piece=token, score=0, type=sentencepiece_model.USER_DEFINED)
        else:
            piece = next(remaining)
            piece.score = round(piece.score * _SCORE_GRID) / _SCORE_GRID
            proto.pieces.append(piece)
