"""Byte-level BPE: the method `bpe`, and the steps that the other BPE methods share.

A method decides which chunks of text to learn from, and may change how pairs are scored.
`train_on_chunks` does the rest: it runs the merge learner, and builds the `tokenizer.json`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from korean_tok.support import progress
from korean_tok.support.arrays import IntArray
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer import bytelevel, tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.stock import compile_document
from korean_tok.training import splitting, token_rules
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import MergeLearner, Sequences
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.text_rows import TextRows
from korean_tok.training.training_data import TrainingData

# The 256 tokens to start from, in GPT-2's order, and each byte's index among them.
BYTE_TOKENS = [bytes([byte]) for byte in bytelevel.BYTE_ORDER]
_BYTE_IDS = np.argsort(bytelevel.BYTE_ORDER).astype(np.uint8)

Merge = tuple[bytes, bytes]  # the two tokens that are joined
TokenRule = Callable[[bytes], bool]  # whether a token may be made


def train_bpe(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    """Train plain BPE on whole words. With `--morphemes` it is the same as `polyglot`."""
    pattern = build_pattern(options)
    rows = data.words.count_morphemes() if options.morphemes else data.words.drop_marks()
    chunks = splitting.pre_tokenize(rows, pattern).sum_duplicates()
    return train_on_chunks(chunks, pattern, options, layout, sizes)


def to_byte_sequences(chunks: TextRows) -> Sequences:
    """Return the chunks as byte tokens, to be scored by their counts alone."""
    return Sequences(_BYTE_IDS[chunks.data], chunks.offsets, chunks.counts)


def _allow_any(token: bytes) -> bool:
    return True


def train_on_chunks(
    chunks: TextRows,
    pattern: str,
    options: MethodOptions,
    layout: Layout,
    sizes: Sequence[int],
    *,
    to_sequences: Callable[[TextRows], Sequences] = to_byte_sequences,
    rule: TokenRule = _allow_any,
) -> list[Tokenizer]:
    """Learn merges inside the chunks, and return a byte-level tokenizer of each size.

    `pattern` is the split pattern that the tokenizers will encode with. `to_sequences` turns the
    chunks into the learner's input, and `rule` is the method's own limit on what a token may be.
    """
    # The user may require some tokens, with --require. They join the chunks with a count of 0, so
    # they change no pair's score, and the last merges are kept for building them.
    required = load_required_tokens(options, pattern, layout)
    has_required = len(required) > 0
    required_rows = range(len(chunks), len(chunks) + len(required))
    if has_required:
        chunks = TextRows.concatenate([chunks, required])
    sequences = to_sequences(chunks)

    excluder = token_rules.TokenExcluder(options)
    is_allowed = add_user_limits(rule, options, excluder)

    tokenizers = {}
    merges: list[Merge] = []
    for size in sorted(sizes, reverse=True):
        merge_count = layout.count_free_slots(size, len(BYTE_TOKENS))
        # A smaller size can take the first merges of the largest. But the merges of required
        # tokens come last, so with those each size is learnt afresh.
        if not merges or has_required:
            merges = learn_merges(
                sequences,
                BYTE_TOKENS,
                merge_count,
                rule=is_allowed,
                min_count=options.min_count or 0,
                required=required_rows,
            )
        if has_required:
            excluder.check(left + right for left, right in merges)
        if len(merges) < merge_count:
            raise make_size_error(size, size - merge_count + len(merges), options)
        tokenizers[size] = build_tokenizer(merges[:merge_count], pattern, layout, options.nfc)
    return [tokenizers[size] for size in sizes]


def add_user_limits(
    rule: TokenRule, options: MethodOptions, excluder: token_rules.TokenExcluder
) -> TokenRule:
    """Return a method's rule, with `--max-token-length` and the exclusions added to it."""
    max_length = options.max_token_length or np.inf

    def is_allowed(token: bytes) -> bool:
        return len(token) <= max_length and rule(token) and not excluder.excludes(token)

    return is_allowed


def make_size_error(asked: int, possible: int, options: MethodOptions) -> VocabSizeError:
    advice = "lower --min-count" if options.min_count else "add more text"
    return VocabSizeError(asked, possible, advice)


def learn_merges(
    sequences: Sequences,
    tokens: Sequence[bytes],
    merge_count: int,
    *,
    rule: TokenRule = _allow_any,
    min_count: float = 0,
    required: Sequence[int] = (),
) -> list[Merge]:
    """Run BPE, and return the merges in order. They are fewer if the pairs run out.

    Args:
        sequences: The text, as ids of `tokens`.
        tokens: The bytes of each initial token.
        merge_count: How many merges are wanted.
        rule: Whether a token may be made. A required token, and the steps to it, are exempt.
        min_count: A pair that occurs fewer times is not merged.
        required: The numbers of sequences that must each end up as one token.
    """
    learner = MergeLearner(sequences, len(tokens), merge_count, min_count=min_count)
    return list(run_learner(learner, tokens, merge_count, rule, required))


def run_learner(
    learner: MergeLearner,
    tokens: Sequence[bytes],
    merge_count: int,
    rule: TokenRule,
    required: Sequence[int] = (),
) -> dict[Merge, float]:
    """Do the work of `learn_merges` on a given learner. Each merge comes with its score."""
    tokens = list(tokens)
    required_rows = np.array(required, np.int64)
    merges: dict[Merge, float] = {}

    def is_allowed(left: int, right: int) -> bool:
        return rule(tokens[left] + tokens[right])

    # Required tokens come last, where they disturb the others least. So enough merges are held
    # back to finish them. That number never grows, so it is counted again only when it matters.
    held_back = _count_missing_merges(learner, required_rows)
    with progress.track_stage("Learning", merge_count) as advance:
        while len(merges) < merge_count:
            merges_left = merge_count - len(merges)
            if merges_left <= held_back:
                held_back = _count_missing_merges(learner, required_rows)

            pair = None
            if merges_left > held_back:
                pair = learner.merge_best(is_allowed)
            if pair is None:
                unfinished = required_rows[learner.count_tokens(required_rows) > 1]
                if len(unfinished) == 0:
                    break
                pair = learner.merge_first_pair(unfinished[0])

            left = tokens[pair.left]
            right = tokens[pair.right]
            merges[left, right] = pair.score
            tokens.append(left + right)
            advance(1)
    if _count_missing_merges(learner, required_rows):
        raise token_rules.make_no_room_error()
    return merges


def _count_missing_merges(learner: MergeLearner, sequences: IntArray) -> int:
    """Return the most merges that it can still take to make each sequence one token."""
    return int((learner.count_tokens(sequences) - 1).sum())


def build_tokenizer(merges: Sequence[Merge], pattern: str, layout: Layout, nfc: bool) -> Tokenizer:
    # The file writes each byte as one printable character, so that ␣바다 reads Ġë°Ķëĭ¤.
    tokens = BYTE_TOKENS + [left + right for left, right in merges]
    vocab = layout.build_vocab([bytelevel.encode_bytes(token) for token in tokens])
    merge_list = [
        [bytelevel.encode_bytes(left), bytelevel.encode_bytes(right)] for left, right in merges
    ]
    return layout.build_tokenizer(
        tokenizer_json.make_bpe_model(vocab, merge_list),
        normalizer={"type": "NFC"} if nfc else None,
        **bytelevel.make_bpe_stages(pattern),
    )


def build_pattern(options: MethodOptions, after_letters: str = "") -> str:
    """Return the split pattern that the options ask for, once `tokenizers` has accepted it."""
    pattern = splitting.resolve_pattern(options.pattern or "gpt2", options.digits, after_letters)
    empty_model = tokenizer_json.make_bpe_model({}, [])
    document = tokenizer_json.make_document(empty_model, [], **bytelevel.make_bpe_stages(pattern))
    compile_document(document, "--pattern")
    return pattern


def list_required_texts(options: MethodOptions, patterns: list[str], layout: Layout) -> list[str]:
    """Return the tokens that must be learnt. A special or an added token need not be."""
    not_fixed = tuple(token for token in options.require if token not in layout.fixed)
    return token_rules.list_required_texts(replace(options, require=not_fixed), patterns)


def load_required_tokens(options: MethodOptions, pattern: str, layout: Layout) -> TextRows:
    """Return the tokens that must be learnt, as rows with a count of 0."""
    texts = list_required_texts(options, [pattern], layout)
    return TextRows.from_texts(texts, [0] * len(texts))


def check_options(
    options: MethodOptions, layout: Layout, sizes: Sequence[int], after_letters: str = ""
) -> None:
    """Refuse a bad pattern, a required token that cannot be made, or a size that is too small."""
    pattern = build_pattern(options, after_letters)
    load_required_tokens(options, pattern, layout)
    layout.check_size(min(sizes), len(BYTE_TOKENS))
