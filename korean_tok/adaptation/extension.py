"""`extend`: adding Korean tokens to another model's tokenizer, the base.

The base's BPE training is continued on a Korean corpus. The new merges come after all the old
ones, and each new token holds Hangul, so text with no Korean keeps its ids. Each kind of base has a
module of its own, and they all learn through `continued_bpe`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from korean_tok.adaptation import token_savings
from korean_tok.adaptation.adapt_options import ExtendOptions
from korean_tok.adaptation.byte_level_extension import extend_byte_level
from korean_tok.adaptation.character_bpe_extension import extend_character_bpe
from korean_tok.adaptation.companions import collect_companions
from korean_tok.adaptation.continued_bpe import ExtensionPlan, list_split_patterns
from korean_tok.adaptation.fixed_tokens import add_fixed_tokens
from korean_tok.adaptation.id_map import encode_token_text, spell_token
from korean_tok.adaptation.sentencepiece_extension import extend_sentencepiece
from korean_tok.adaptation.wordpiece_extension import extend_wordpiece
from korean_tok.support import progress
from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.files import dump_json
from korean_tok.support.options import get_given_values
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.llama_style import convert_to_sentencepiece_bpe
from korean_tok.tokenizer.formats.sentencepiece_model import SentencePieceTokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import index_by_raw
from korean_tok.training import token_rules
from korean_tok.training.layout import Layout
from korean_tok.training.methods import scored_bpe
from korean_tok.training.methods.catalogue import METHODS
from korean_tok.training.mixing import Portion
from korean_tok.training.text_rows import TextRows
from korean_tok.training.training_data import DataRequest, load_training_data
from korean_tok.vocabulary.reachability import find_tokens_not_produced

_NEW_TOKENS_FILE = "new_tokens.json"
_NEW_TOKENS_FORMAT = 1

_Extensible = StockTokenizer | SentencePieceTokenizer


def _require_extensible(base: Tokenizer) -> _Extensible:
    """Return the base in a form whose training can be continued, or refuse it."""
    model = convert_to_sentencepiece_bpe(base)
    if model is not None:
        return model
    if isinstance(base, StockTokenizer):
        # Some BPEs mark the tokens that continue a word or end one, which ours cannot.
        has_marks = base.model.get("continuing_subword_prefix") or base.model.get(
            "end_of_word_suffix"
        )
        if base.family is Family.BPE and (base.byte_level or not has_marks):
            return base
        if base.family is Family.WORDPIECE and has_marks and not base.byte_level:
            return base
    with_mecab = ", run with MeCab" if base.needs_mecab else ""
    raise InputError(
        f"{base.name} cannot be extended: it is {base.algorithm}{with_mecab}. Give a WordPiece, or "
        "a BPE with no marks such as </w> on its tokens."
    )


def _describe_new_tokens(base: Tokenizer, extended: Tokenizer, new_ids: Sequence[int]) -> bytes:
    """Return `new_tokens.json`, which lists the old ids that spell each new token."""
    entries = []
    for index in new_ids:
        token = extended.tokens[index]
        old_ids = encode_token_text(base, spell_token(extended, token))
        entries.append({"id": index, "token": token.shown, "old_ids": old_ids})
    return dump_json({"format": _NEW_TOKENS_FORMAT, "tokens": entries})


def _add_learnt_tokens(base: _Extensible, words: TextRows, plan: ExtensionPlan) -> Tokenizer:
    """Learn the new tokens, and check that the extended tokenizer can produce each of them."""
    extended: Tokenizer
    if isinstance(base, SentencePieceTokenizer):
        extended = extend_sentencepiece(base, words, plan)
    elif base.family is Family.WORDPIECE:
        extended = extend_wordpiece(base, words, plan)
    elif base.byte_level:
        extended = extend_byte_level(base, words, plan)
    else:
        extended = extend_character_bpe(base, words, plan)

    old_texts = index_by_raw(base.tokens)
    new_ids = [index for index, token in extended.tokens.items() if token.raw not in old_texts]
    if len(new_ids) != plan.token_count:
        raise KoreanTokError(
            f"{base.name} already has some of the new tokens in another form. Nothing was written."
        )
    unreachable_ids = find_tokens_not_produced(extended, new_ids)
    if unreachable_ids:
        shown = extended.tokens[unreachable_ids[0]].shown
        raise KoreanTokError(
            f"{base.name} does not produce the new token {shown} from its text, as its own "
            "pipeline cuts or rewrites that. Nothing was written."
        )
    extended.companions = collect_companions(base)
    extended.companions[_NEW_TOKENS_FILE] = _describe_new_tokens(base, extended, new_ids)
    return extended


def _describe_options(options: ExtendOptions, scoring: scored_bpe.Scoring) -> dict[str, Any]:
    """Return the options for the record. The scoring is there even if it is the default."""
    others = {
        name: value
        for name, value in get_given_values(options.choices).items()
        if name not in ("alpha", "penalty")
    }
    if options.jamo:
        others["jamo"] = True
    always = {"add": options.add, "alpha": scoring.alpha, "lambda": scoring.penalty}
    return always | token_rules.redact_options(others)


def extend(base: Tokenizer, portions: Sequence[Portion], options: ExtendOptions) -> Tokenizer:
    """Return `base` with tokens learnt from the corpus, and then those that the options name."""
    base = _require_extensible(base)
    special_tokens = options.counting.special_tokens or ()
    layout = Layout.from_options(options.tokens, special_tokens, has_bos="bos" in base.role_ids())
    plan = ExtensionPlan(
        token_count=options.add,
        scoring=scored_bpe.COMPACT.with_options(options.choices),
        with_jamo=options.jamo,
        required_texts=token_rules.list_required_texts(options.choices, list_split_patterns(base)),
        excluder=token_rules.TokenExcluder(options.choices),
    )
    request = DataRequest(
        "extend",
        METHODS["compact"].needs,
        fixed_tokens=[*base.matched_whole(), *layout.named],
        vocab_size=options.add,
    )
    with load_training_data(portions, options.counting, request) as data:
        token_rules.warn_of_unmatched(options.choices, [data.words.column()], "word of the corpus")
        extended = _add_learnt_tokens(base, data.words, plan)
        extended = add_fixed_tokens(extended, layout)
        savings = token_savings.report_savings(base, extended, data.words, learnt_jamo=options.jamo)

    if "pad" not in extended.role_ids():
        progress.log.warning(
            "%s has no pad token, which training in batches needs. Add one with --pad '<pad>'.",
            base.name,
        )
    extended.name = f"{base.name}+{options.add}"
    extended.record = {
        "method": "extend",
        "vocab_size": extended.vocab_size,
        "base": {"name": Path(base.name).name, "vocab_size": base.vocab_size},
        "options": _describe_options(options, plan.scoring),
        "corpus": data.description,
        "tokens": savings,
    }
    return extended
