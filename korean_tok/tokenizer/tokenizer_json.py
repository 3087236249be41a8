"""The parts of a `tokenizer.json`, as plain data."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Document = dict[str, Any]


def added_token(index: int, content: str, *, special: bool = True) -> dict[str, Any]:
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {"id": index, "content": content, **flags, "special": special}


def document(model: Mapping[str, Any], added: Sequence[Any], **stages: Any) -> dict[str, Any]:
    """A whole `tokenizer.json`. Stages that are not given are null."""
    empty = dict.fromkeys(("normalizer", "pre_tokenizer", "post_processor", "decoder"))
    head = {"version": "1.0", "truncation": None, "padding": None, "added_tokens": list(added)}
    return head | empty | stages | {"model": dict(model)}


def bpe_model(
    vocab: Mapping[str, int], merges: Sequence[Sequence[str]], **more: Any
) -> dict[str, Any]:
    unset = dict.fromkeys(
        ("dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix")
    )
    off = dict.fromkeys(("fuse_unk", "byte_fallback", "ignore_merges"), False)
    return {"type": "BPE", **unset, **off, **more, "vocab": vocab, "merges": merges}


def split_stage(pattern: str) -> dict[str, Any]:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def steps(stage: Any) -> Iterator[dict[str, Any]]:
    """A pipeline stage's steps, with sequences flattened."""
    if stage and stage.get("type") == "Sequence":
        for step in next(value for value in stage.values() if isinstance(value, list)):
            yield from steps(step)
    elif stage:
        yield stage


def target_of(step: Mapping[str, Any]) -> str:
    """The string or regular expression that a step looks for. Format 2.0 nests the second."""
    target = next(iter(step.get("pattern", {"": ""}).values()))
    return str(target["pattern"] if isinstance(target, dict) else target)


def vocab_of(document: Document) -> dict[str, int]:
    """The model's own tokens, as the file spells them."""
    vocab = document["model"]["vocab"]
    return {raw: i for i, (raw, _) in enumerate(vocab)} if isinstance(vocab, list) else vocab


def template_stage(opening: str | None, closing: str | None, ids: Mapping[str, int]) -> Any:
    """The post-processor that puts these tokens around a text, when a library is asked to."""
    if not opening and not closing:
        return None

    def token(content: str | None, segment: int) -> list[Any]:
        return [{"SpecialToken": {"id": content, "type_id": segment}}] if content else []

    def text(name: str, segment: int) -> list[Any]:
        return [{"Sequence": {"id": name, "type_id": segment}}, *token(closing, segment)]

    single = token(opening, 0) + text("A", 0)
    return {
        "type": "TemplateProcessing",
        "single": single,
        "pair": single + token(None if closing else opening, 1) + text("B", 1),
        "special_tokens": {
            content: {"id": content, "ids": [index], "tokens": [content]}
            for content, index in ids.items()
            if content in (opening, closing)
        },
    }
