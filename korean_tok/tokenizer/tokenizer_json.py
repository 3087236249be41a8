"""Build and read the parts of a `tokenizer.json`, as plain data.

A *document* is the whole parsed file. It has a model, a list of added tokens, and four *stages*:
the normalizer, the pre-tokenizer, the post-processor and the decoder. A stage is one *step*, or a
`Sequence` of steps. Keys are written in the order in which they are given here.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Document = dict[str, Any]
Stage = dict[str, Any]
Step = dict[str, Any]


def make_added_token(index: int, content: str, *, special: bool = True) -> dict[str, Any]:
    """Return an entry of `added_tokens` that matches its text exactly, wherever it stands."""
    return {
        "id": index,
        "content": content,
        "single_word": False,
        "lstrip": False,
        "rstrip": False,
        "normalized": False,
        "special": special,
    }


def make_document(model: Mapping[str, Any], added: Sequence[Any], **stages: Any) -> Document:
    """Return a whole `tokenizer.json`. Stages that are not given are null."""
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": list(added),
        "normalizer": None,
        "pre_tokenizer": None,
        "post_processor": None,
        "decoder": None,
        **stages,
        "model": dict(model),
    }


def needs_tokenizers_1(document: Document) -> bool:
    """Whether it has the format that `tokenizers` 1.x writes, which 0.2x cannot read."""
    return str(document.get("version", "1.0")) > "1.0"


def make_bpe_model(
    vocab: Mapping[str, int], merges: Sequence[Sequence[str]], **options: Any
) -> dict[str, Any]:
    """Return a BPE model. Each of its options is off unless it is given."""
    return {
        "type": "BPE",
        "dropout": None,
        "unk_token": None,
        "continuing_subword_prefix": None,
        "end_of_word_suffix": None,
        "fuse_unk": False,
        "byte_fallback": False,
        "ignore_merges": False,
        **options,
        "vocab": vocab,
        "merges": merges,
    }


def make_split_stage(pattern: str) -> Stage:
    """Return a pre-tokenizer that makes each match of `pattern` a chunk, and drops nothing."""
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def make_strip_space_step() -> Step:
    """Return a decoder that removes the space which was put in front of the text."""
    return {"type": "Strip", "content": " ", "start": 1, "stop": 0}


def make_template_stage(
    opening: str | None, closing: str | None, ids: Mapping[str, int]
) -> Stage | None:
    """Return the post-processor that puts special tokens around a text, or None if it has none.

    A pair of texts becomes `opening A closing B closing`, as in BERT. With no closing token it
    becomes `opening A opening B`, as in Llama.

    Args:
        opening: The token before a text, such as BOS.
        closing: The token after a text, such as EOS.
        ids: A mapping that has the ids of both.
    """
    if not opening and not closing:
        return None

    def make_special(content: str, segment: int) -> dict[str, Any]:
        return {"SpecialToken": {"id": content, "type_id": segment}}

    first_text: list[dict[str, Any]] = [{"Sequence": {"id": "A", "type_id": 0}}]
    second_text: list[dict[str, Any]] = [{"Sequence": {"id": "B", "type_id": 1}}]
    if opening:
        first_text.insert(0, make_special(opening, 0))
    if closing:
        first_text.append(make_special(closing, 0))
        second_text.append(make_special(closing, 1))
    elif opening:
        second_text.insert(0, make_special(opening, 1))
    return {
        "type": "TemplateProcessing",
        "single": first_text,
        "pair": first_text + second_text,
        "special_tokens": {
            content: {"id": content, "ids": [index], "tokens": [content]}
            for content, index in ids.items()
            if content in (opening, closing)
        },
    }


def flatten_steps(stage: Stage | None) -> Iterator[Step]:
    """Yield the steps of a stage in order, going inside each `Sequence`."""
    if not stage:
        return
    if stage.get("type") != "Sequence":
        yield stage
        return
    # The key of the list depends on the stage: `normalizers`, `pretokenizers`, `decoders`.
    inner_stages = next(value for value in stage.values() if isinstance(value, list))
    for inner_stage in inner_stages:
        yield from flatten_steps(inner_stage)


def get_step_pattern(step: Mapping[str, Any]) -> str:
    """Return the string or regular expression that a step looks for, or "" if it has none."""
    if "pattern" not in step:
        return ""
    pattern = next(iter(step["pattern"].values()))  # its one key is `String` or `Regex`
    if isinstance(pattern, dict):  # format 2.0 nests a regular expression one level deeper
        pattern = pattern["pattern"]
    return str(pattern)


def get_vocab(document: Document) -> dict[str, int]:
    """Return the ids of the model's tokens, by their raw text. Added tokens may be missing."""
    vocab: dict[str, int] | list[tuple[str, float]] = document["model"]["vocab"]
    if isinstance(vocab, list):  # a Unigram model lists its tokens, with scores, in id order
        return {raw: index for index, (raw, _) in enumerate(vocab)}
    return vocab
