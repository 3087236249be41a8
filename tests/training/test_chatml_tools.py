"""The chat template `chatml-tools`, as transformers renders it."""

import jinja2
import pytest
from support import SAMPLE

import korean_tok as kt

pytestmark = pytest.mark.torch

TOOL = {"type": "function", "function": {"name": "날씨", "parameters": {"type": "object"}}}
CALLS = [
    {"type": "function", "function": {"name": "날씨", "arguments": {"도시": "서울"}}},
    {"type": "function", "function": {"name": "날씨", "arguments": '{"도시": "부산"}'}},
]
CHAT = [
    {"role": "system", "content": "친절하게."},
    {
        "role": "user",
        "content": [{"type": "text", "text": "날씨"}, {"type": "text", "text": "어때?"}],
    },
    {"role": "assistant", "content": None, "reasoning_content": "찾아보자.", "tool_calls": CALLS},
    {"role": "tool", "content": "맑음"},
    {"role": "tool", "content": {"기온": 3}},
    {"role": "assistant", "content": "맑고 춥다."},
]
FIRST_ANSWER = (
    "<think>\n찾아보자.\n</think>\n\n"
    '<tool_call>\n{"name": "날씨", "arguments": {"도시": "서울"}}\n</tool_call>\n'
    '<tool_call>\n{"name": "날씨", "arguments": {"도시": "부산"}}\n</tool_call><|im_end|>'
)
AFTER_SYSTEM = (
    "<|im_start|>user\n날씨\n어때?<|im_end|>\n"
    f"<|im_start|>assistant\n{FIRST_ANSWER}\n"
    "<|im_start|>user\n<tool_response>\n맑음\n</tool_response>\n"
    '<tool_response>\n{"기온": 3}\n</tool_response><|im_end|>\n'
    "<|im_start|>assistant\n맑고 춥다.<|im_end|>\n"
)


def open_in_transformers(folder, **options):
    from transformers import AutoTokenizer

    tokenizer = kt.train(
        texts=SAMPLE, method="grammar", vocab_size=900, chat_template="chatml-tools", **options
    )
    tokenizer.save(folder / "t")
    return AutoTokenizer.from_pretrained(folder / "t")


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    return open_in_transformers(tmp_path_factory.mktemp("tools"), bos="<|bos|>")


def test_a_chat_with_tools(stock):
    rendered = stock.apply_chat_template(CHAT, tools=[TOOL], tokenize=False)
    system, _, rest = rendered.partition("<|im_end|>\n")
    assert rest == AFTER_SYSTEM
    assert system.startswith("<|bos|><|im_start|>system\n친절하게.\n\n")
    assert '<tools>\n{"type": "function", "function": {"name": "날씨", ' in system


def test_the_mask_covers_the_assistant_alone(stock):
    chat = stock.apply_chat_template(
        CHAT, tools=[TOOL], return_dict=True, return_assistant_tokens_mask=True
    )
    pairs = zip(chat["input_ids"], chat["assistant_masks"], strict=True)
    answers = stock.decode([index for index, is_assistant in pairs if is_assistant])
    assert answers == FIRST_ANSWER + "맑고 춥다.<|im_end|>"


def test_a_turn_of_weight_0_is_not_trained_on(stock):
    turns = [CHAT[1], CHAT[-1] | {"weight": 0}]
    chat = stock.apply_chat_template(turns, return_dict=True, return_assistant_tokens_mask=True)
    assert "맑고 춥다." in stock.decode(chat["input_ids"])
    assert not any(chat["assistant_masks"])


@pytest.mark.parametrize("thinking", [True, False])
def test_the_prompt_is_the_start_of_the_text_to_train_on(stock, thinking):
    options = {"tokenize": False, "enable_thinking": thinking}
    prompt = stock.apply_chat_template(CHAT[:2], add_generation_prompt=True, **options)
    whole = stock.apply_chat_template([*CHAT[:2], CHAT[-1]], **options)
    assert whole == prompt + "맑고 춥다.<|im_end|>\n"
    assert ("<think>" in prompt) != thinking


def test_a_server_still_sees_the_tags_once_special_tokens_are_dropped(stock):
    for tag in ("<think>", "</think>", "<tool_call>", "</tool_call>", "<tool_response>"):
        (index,) = stock.encode(tag, add_special_tokens=False)
        assert stock.decode([index], skip_special_tokens=True) == tag


def test_with_no_bos_a_plain_chat_is_chatml(tmp_path):
    rendered = open_in_transformers(tmp_path).apply_chat_template(
        [{"role": "user", "content": "안녕"}], tokenize=False, add_generation_prompt=True
    )
    assert rendered == "<|im_start|>user\n안녕<|im_end|>\n<|im_start|>assistant\n"


@pytest.mark.parametrize(
    ("turn", "message"),
    [
        ({"content": [{"type": "image_url", "image_url": {"url": "a.png"}}]}, "not image_url"),
        ({"content": [{"type": "reasoning", "text": "생각"}]}, "not reasoning"),
        ({"role": "gpt", "content": "네"}, "no role gpt"),
        ({"value": "안녕"}, "needs content"),
        ({"content": 3}, "a string, a list of parts or null"),
        ({"content": "", "tool_calls": CALLS}, "no place for tool_calls"),
        ({"role": "assistant", "tool_calls": [{"arguments": {}}]}, "the name of its function"),
    ],
)
def test_what_would_be_dropped_is_refused(stock, turn, message):
    with pytest.raises(jinja2.TemplateError, match=message):
        stock.apply_chat_template([{"role": "user"} | turn], tokenize=False)
