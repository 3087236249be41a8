"""The tokens that are not learnt, and the rules for those that must or must not be."""

import json

import pytest
from support import learnt_texts, write

import korean_tok as kt
from korean_tok.training import token_rules
from korean_tok.training.layout import Layout
from korean_tok.training.methods.catalogue import Exclusions, VocabularyOptions
from korean_tok.training.train_options import CHATML


def test_fixed_tokens_surround_the_learnt_ones():
    layout = Layout(
        specials=("<pad>",),
        added=("<think>",),
        reserved=1,
        pad_to_multiple=10,
        roles={"bos": "<s>", "pad": "<pad>"},
        chat_template=CHATML,
    )
    assert layout.count_free_slots(9, 1) == 2
    assert layout.build_vocab(["가", "나", "다"]) == {"<pad>": 0, "가": 1, "나": 2, "다": 3}
    assert layout.number_fixed_tokens(3) == {
        0: "<pad>",
        4: "<s>",
        5: "<|im_start|>",
        6: "<|im_end|>",
        7: "<think>",
        8: "<|reserved_0|>",
        9: "<|unused9|>",
    }


def test_a_size_must_hold_the_fixed_tokens():
    assert Layout().count_free_slots(263, 256) == 0
    with pytest.raises(kt.InputError, match="alone take 263"):
        Layout().count_free_slots(262, 256)


@pytest.mark.parametrize("token", ["x", "<0x41>", "Ġa"])
def test_a_fixed_token_cannot_look_like_bytes(token):
    with pytest.raises(kt.InputError, match="taken for bytes"):
        Layout(added=(token,))


def test_a_token_has_one_place():
    with pytest.raises(kt.InputError, match="<b> is both a special and an added token"):
        Layout(specials=("<a>", "<b>"), added=("<b>",))
    with pytest.raises(kt.InputError, match="<a> is also an ordinary token"):
        Layout(specials=("<a>",)).build_vocab(["<a>"])


@pytest.mark.parametrize("method", ["polyglot", "jamo-bpe"])
def test_roles_reach_the_config_and_added_tokens_are_not_special(counts, method):
    tokenizer = kt.train(counts, method, 900, pad="<pad>", added_tokens=["<think>"])
    config = json.loads(tokenizer.companions["tokenizer_config.json"])
    assert config["eos_token"] == "<|endoftext|>"
    assert config["pad_token"] == "<pad>"
    kinds = {token.raw: token.kind for token in tokenizer.tokens.values()}
    assert kinds["<pad>"] == "special"
    assert kinds["<think>"] == "added"


def test_a_template_that_opens_with_bos_needs_one(counts):
    with pytest.raises(kt.InputError, match="needs a BOS token"):
        kt.train(counts, vocab_size=300, chat_template="chatml-bos")
    tokenizer = kt.train(counts, vocab_size=300, chat_template="chatml-bos", bos="<s>")
    assert tokenizer.tokenize("a", add_special_tokens=True).tokens == ["<s>", "a"]
    assert "bos_token" in json.loads(tokenizer.companions["tokenizer_config.json"])["chat_template"]


def test_a_set_gives_only_the_tokens_that_can_be_made():
    options = VocabularyOptions(require=("학교", ""), require_set=("whitespace",), exclude=("\r",))
    texts = token_rules.list_required_texts(options, [r"\s+|\S+"])
    spaces = [" " * length for length in range(2, 33)]
    tabs = ["\t" * length for length in range(2, 9)]
    # The pattern cuts ".\n" and ":\n", and "\r\n" is excluded.
    assert texts == ["학교", *spaces, *tabs, "\n\n", "\n\n\n", "\n\n\n\n", " \n"]


def test_what_is_excluded():
    excluder = token_rules.TokenExcluder(Exclusions(exclude=("a",), exclude_kind=("personal",)))
    assert excluder.excludes(b"ab")
    assert excluder.excludes(b"01057382946")
    assert not excluder.excludes(b"a")  # a single byte
    assert not excluder.excludes("학교".encode())


@pytest.mark.parametrize("method", ["polyglot", "compact", "fitted", "mecab-vocab", "word"])
def test_excluded_tokens_are_not_learnt_and_the_size_is_exact(school_counts, tmp_path, method):
    def find_unwanted(tokenizer):
        texts = [text for text in learnt_texts(tokenizer) if len(text.encode()) > 1]
        return [text for text in texts if " 공부" in text or "학교" in text or text.endswith("다")]

    if method != "mecab-vocab":  # which takes seconds to read the dictionary
        assert find_unwanted(kt.train(school_counts, method, 400))
    words = write(tmp_path / "out.txt", "␣공부\n\n학교 \n")
    tokenizer = kt.train(school_counts, method, 400, exclude="다$", exclude_file=words)
    assert find_unwanted(tokenizer) == []
    assert tokenizer.vocab_size == 400
    assert tokenizer.record["options"]["exclude_file"]["lines"] == 2
    assert "학교" not in json.dumps(tokenizer.record, ensure_ascii=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": "("}, "--exclude cannot be"),
        ({"exclude": "x*"}, "matches every token"),
        ({"exclude": "학교", "require": "학교"}, "both required and excluded"),
        ({"exclude": "^qx$", "require": "qxz"}, "a required token is made from it"),
        ({"exclude": "a", "method": "unigram"}, "does not apply"),
        ({"require": "C++"}, "--added-token"),
    ],
)
def test_bad_rules_are_refused(counts, options, message):
    with pytest.raises(kt.InputError, match=message):
        kt.train(counts, vocab_size=400, **options)
