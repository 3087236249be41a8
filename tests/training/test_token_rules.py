"""The tokens that are not learnt, and the rules for those that must or must not be."""

import json

import jinja2
import pytest
from support import learnt_texts, write

import korean_tok as kt
from korean_tok.training import token_files, token_rules
from korean_tok.training.chat_templates import CHATML, TEMPLATES
from korean_tok.training.layout import Layout
from korean_tok.training.methods.catalogue import Exclusions, VocabularyOptions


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


@pytest.mark.parametrize(
    "content",
    [
        '"영화"',
        "영화,",
        "영화 # why",
        "# 뺄 낱말\n\n영화\tNNG\t0.5",
        "영화,12\n,\n",
        "영화/NNG",
        "영화 NNG",
        "영화,,,0,NNG,*,F,영화,*,*,*,*",
        "word,reason\n영화,광고",
        "이유;번호;단어\n광고;1;영화",
    ],
)
def test_an_exclude_file_is_read_as_a_user_dictionary_is(tmp_path, caplog, content):
    assert token_files.read_excluded_texts(write(tmp_path / "out", content)) == ("영화",)
    assert caplog.text == ""


@pytest.mark.parametrize(
    "line",
    [
        "1,000",
        "시,도",
        " 공부",
        "수 있",
        "##",
        "#태그",
        "갤럭시 SE",
        "무료 #대출 상담",
        ",",
        '"',
        "C#",
    ],
)
def test_a_text_to_exclude_may_hold_spaces_and_punctuation(tmp_path, line):
    assert token_files.read_excluded_texts(write(tmp_path / "out", line)) == (line,)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("", "holds no texts, so it excludes nothing"),
        ("학교\t공부", "only its first column is excluded, and not '공부' in line 1"),
        ("학교\n['공부', '영화']", "1 of its 2 texts are in no word of the corpus"),
        ("학교\n번호,이름\n1,공부", "line 2 is taken for a header"),
        ("학교", None),
    ],
)
def test_what_an_exclude_file_does_not_exclude_is_named(
    school_counts, tmp_path, caplog, content, warning
):
    kt.train(school_counts, vocab_size=300, exclude_file=write(tmp_path / "out", content))
    assert warning in caplog.text if warning else caplog.text == ""


def test_required_tokens_are_composed_and_an_empty_file_is_named(tmp_path, caplog):
    path = write(tmp_path / "in", " \u1107\u1161다")
    assert token_files.read_required_tokens(path) == (" 바다",)
    token_files.read_required_tokens(write(path, "\n"))
    assert "requires nothing" in caplog.text


def render_chat(template, turn, **variables):
    """Render as transformers does, but for its `generation` tag, which only marks text."""

    def raise_exception(message):
        raise jinja2.TemplateError(message)

    plain = template.replace("{% generation %}", "").replace("{% endgeneration %}", "")
    messages = [{"role": "assistant", "content": "네"} | turn]
    return jinja2.Template(plain).render(
        messages=messages, raise_exception=raise_exception, bos_token="", **variables
    )


@pytest.mark.parametrize("name", ["chatml", "chatml-bos"])
@pytest.mark.parametrize(
    ("turn", "variables", "message"),
    [
        ({}, {"tools": [{"name": "날씨"}]}, "no place for tools"),
        ({}, {"documents": [{"text": "글"}]}, "documents"),
        ({"content": "", "tool_calls": [{"name": "날씨"}]}, {}, "no place for tool_calls"),
        ({"reasoning_content": "생각"}, {}, "no place for reasoning_content"),
        ({"content": [{"type": "text", "text": "네"}]}, {}, "only a string"),
    ],
)
def test_chatml_refuses_what_it_would_drop(name, turn, variables, message):
    with pytest.raises(jinja2.TemplateError, match=message):
        render_chat(TEMPLATES[name], turn, **variables)


def test_chatml_takes_the_empty_columns_and_the_metadata_of_a_dataset():
    rendered = render_chat(CHATML, {"tool_calls": None, "weight": 1}, tools=[])
    assert rendered == "<|im_start|>assistant\n네<|im_end|>\n"


def test_a_run_on_one_shard_records_no_command(tmp_path):
    corpus = write(tmp_path / "a.txt", "학교에 간다\n")
    assert kt.train(corpus, vocab_size=270, shard="0/1").record["command"] is None
    assert kt.train(corpus, vocab_size=270).record["command"][:2] == ["korean-tok", "train"]
