"""Any `tokenizer.json`, run by `tokenizers` 0.2x or 1.x."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from korean_tok.support.errors import InputError
from korean_tok.support.files import dump_json
from korean_tok.tokenizer import bytelevel, folder, tokenizer_json
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.patterns import GPT2, PRESETS
from korean_tok.tokenizer.token import BYTE_PIECE, Kind, Token, byte_token
from korean_tok.tokenizer.tokenizer_json import steps, target_of

_PLAIN_WORDS = {
    "BertPreTokenizer": "cuts at whitespace, which it drops, and around punctuation",
    "Digits": "cuts around digits",
    "Lowercase": "lower-cases",
    "Metaspace": "writes each space as ▁",
    "NFC": "Unicode NFC",
    "NFD": "Unicode NFD, which takes syllables apart into jamo",
    "NFKC": "Unicode NFKC, which rewrites ㅋ and full-width forms",
    "NFKD": "Unicode NFKD, which takes syllables apart and rewrites ㅋ",
    "Precompiled": "SentencePiece's rules (usually NFKC, which rewrites ㅋ and full-width forms)",
    "Punctuation": "cuts around punctuation",
    "Strip": "strips whitespace from the ends",
    "StripAccents": "strips accents",
    "Whitespace": "cuts at whitespace, which it drops, and around punctuation",
    "WhitespaceSplit": "cuts at whitespace, which it drops",
}


def _describe(step: dict[str, Any]) -> str:
    kind, target = step["type"], target_of(step)
    if kind == "ByteLevel":
        splits = step.get("use_regex", len(step) > 1)  # as a normalizer, it has no settings
        cuts = "cuts by GPT-2's pattern, then " if splits else ""
        space = "puts a space in front, " if step.get("add_prefix_space") else ""
        return f"{space}{cuts}spells each UTF-8 byte as one character"
    if kind == "Split":
        preset = next((name for name, pattern in PRESETS.items() if pattern == target), None)
        removes = step.get("behavior") == "Removed" and not step.get("invert")
        return f"{'cuts at and deletes' if removes else 'cuts by the pattern'} {preset or target}"
    if kind == "Replace":
        return f"replaces {target!r} with {step['content']!r}"
    if kind == "Prepend":
        return f"puts {step['prepend']!r} in front"
    if kind == "BertNormalizer":
        effects = {
            "clean_text": "drops control characters",
            "handle_chinese_chars": "puts spaces around hanja",
            "lowercase": "lower-cases",
        }
        return ", ".join(words for key, words in effects.items() if step.get(key)) or "nothing"
    return _PLAIN_WORDS.get(kind, kind)


def _without_prefix(stage: Any) -> Any:
    """A stage that puts nothing before its input and strips nothing from it."""
    if not isinstance(stage, dict):
        return stage
    kept = []
    for step in map(dict, steps(stage)):
        if "add_prefix_space" in step and step["type"] != "Metaspace":
            step["add_prefix_space"] = False
        if step["type"] == "Metaspace":
            step.pop("add_prefix_space", None)
            step["prepend" if "prepend" in step else "prepend_scheme"] = "never"
        if step["type"] not in ("Prepend", "Strip", "WhitespaceSplit"):
            kept.append(step)
    if stage["type"] != "Sequence":
        return kept[0] if kept else None
    return {key: kept if isinstance(value, list) else value for key, value in stage.items()}


def compile_document(document: dict[str, Any], name: str) -> Any:
    import tokenizers

    try:
        loaded = tokenizers.Tokenizer.from_str(
            json.dumps(document | {"padding": None, "truncation": None})
        )
        return loaded.compile() if hasattr(loaded, "compile") else loaded
    except Exception as error:  # the library raises the base class
        if str(document.get("version", "1.0")) > "1.0" and tokenizers.__version__ < "1":
            raise InputError(
                f"{name} has format {document['version']}, which needs tokenizers 1.0 or later, "
                f"and this is {tokenizers.__version__}. Run: pip install --upgrade tokenizers"
            ) from error
        raise InputError(
            f"{name} is not a tokenizer that tokenizers {tokenizers.__version__} can load "
            f"({error}). Check the file, or the --pattern that made it."
        ) from error


class StockTokenizer(Tokenizer):
    source_model: bytes | None = None  # the SentencePiece model that lay beside it

    def __init__(self, document: dict[str, Any], name: str) -> None:
        super().__init__()
        self.name, self.document = name, document
        self._backend = compile_document(document, name)
        self.model: dict[str, Any] = document["model"]
        self.family = Family(self.model.get("type") or self._kind_by_shape())
        self.byte_level = bool(self.model.get("byte_level")) or any(
            step["type"] == "ByteLevel" for step in self._steps()
        )
        self.algorithm = "byte-level " * self.byte_level + self.family.value

    def _kind_by_shape(self) -> str:
        """Older files do not name their model's type."""
        if "merges" in self.model:
            return "BPE"
        if isinstance(self.model["vocab"], list):
            return "Unigram"
        return "WordPiece" if "continuing_subword_prefix" in self.model else "WordLevel"

    def _steps(self) -> list[dict[str, Any]]:
        names = ("normalizer", "pre_tokenizer", "piece_normalizer", "decoder")
        return [step for name in names for step in steps(self.document.get(name))]

    @cached_property
    def vocab(self) -> dict[str, int]:
        """The model's own tokens, as the file spells them."""
        return tokenizer_json.vocab_of(self.document)

    def _tokens(self) -> dict[int, Token]:
        marked = any("▁" in json.dumps(step, ensure_ascii=False)[:200] for step in self._steps())
        prefix = self.model.get("continuing_subword_prefix") or ""
        suffix = self.model.get("end_of_word_suffix") or ""
        tokens = {}
        for raw, index in self.vocab.items():
            mark = prefix if raw.startswith(prefix) and raw != prefix else ""
            text = raw[len(mark) :].removesuffix(suffix)
            if self.byte_level:
                tokens[index] = Token(raw, bytelevel.unspell(text))
            elif self.model.get("byte_fallback") and BYTE_PIECE.fullmatch(raw):
                tokens[index] = byte_token(raw)
            else:
                text = text.replace("▁", " ") if marked else text
                tokens[index] = Token(raw, text.encode(), "text", mark)
        for added in self.document.get("added_tokens", ()):
            kind: Kind = "special" if added.get("special") else "added"
            content = added["content"]
            index = self._backend.token_to_id(content)  # 1.x does not know one that it normalises
            if content:
                tokens[added["id"] if index is None else index] = Token(
                    content, content.encode(), kind
                )
        unknown = self.model.get("unk_id", self.vocab.get(self.model.get("unk_token") or ""))
        if unknown is not None and not self.byte_level:
            tokens[unknown] = tokens[unknown]._replace(kind="unknown")
        return tokens

    def _run(self, backend: Any, text: str, add_special_tokens: bool = False) -> list[int]:
        return list(backend.encode(text, add_special_tokens=add_special_tokens).ids)

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        return self._run(self._backend, text, add_special_tokens)

    def _run_many(self, backend: Any, texts: Sequence[str], **more: bool) -> list[list[int]]:
        batch = getattr(backend, "encode_batch_fast", backend.encode_batch)
        return [encoding.ids for encoding in batch(list(texts), add_special_tokens=False, **more)]

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        return self._run_many(self._backend, texts)

    @cached_property
    def _matching_no_specials(self) -> Any:
        backend = compile_document(self.document, self.name)
        backend.encode_special_tokens = True
        return backend

    def _encode_many_as_text(self, texts: Sequence[str]) -> list[list[int]]:
        if not hasattr(self._backend, "encode_special_tokens"):  # 1.x takes it with each call
            return self._run_many(self._backend, texts, encode_special_tokens=True)
        if not self._specials[0].search("\n".join(texts)) and not self.document.get("normalizer"):
            return self.encode_many(texts)
        return self._run_many(self._matching_no_specials, texts)

    def _decode(self, ids: list[int]) -> str:
        return str(self._backend.decode(ids, skip_special_tokens=False))

    @cached_property
    def _unprefixed(self) -> Any:
        names = {"normalizer", "pre_tokenizer", "piece_normalizer"} & set(self.document)
        document = self.document | {name: _without_prefix(self.document[name]) for name in names}
        return self._backend if document == self.document else compile_document(document, self.name)

    def continuing(self, text: str) -> list[int]:
        return self._run(self._unprefixed, text)

    def continuing_many(self, texts: Sequence[str]) -> list[list[int]]:
        return self._run_many(self._unprefixed, texts)

    @cached_property
    def _inner_pieces(self) -> tuple[Any, list[int]]:
        """A WordPiece model of only the ## tokens, and their ids in the whole one."""
        inner = {
            t.surface.decode(): i for i, t in self.tokens.items() if t.prefix or t.kind == "unknown"
        }
        vocab = {text: index for index, text in enumerate(inner)}
        model = self.model | {"vocab": vocab, "continuing_subword_prefix": ""}
        document = tokenizer_json.document(model, [], normalizer=self.document.get("normalizer"))
        return compile_document(document, self.name), list(inner.values())

    def encode_inside_word(self, text: str) -> list[int]:
        if self.family is not Family.WORDPIECE:
            return self.continuing(text)
        backend, ids = self._inner_pieces
        return [ids[index] for index in self._run(backend, text)]

    def with_model(self, **changes: Any) -> "StockTokenizer":
        return StockTokenizer(self.document | {"model": self.model | changes}, self.name)

    @cached_property
    def _bare(self) -> "StockTokenizer":
        return StockTokenizer(
            tokenizer_json.document(self.model | {"byte_level": False}, []), self.name
        )

    def merged(self, runs: Sequence[bytes]) -> list[list[int]]:
        """What a byte-level model's merges alone make of each run of bytes, whole or not."""
        return self._bare.encode_many(list(map(bytelevel.spell, runs)))

    def merge_list(self) -> list[list[str]]:
        merges = self.model.get("merges", ())
        return [merge.split(" ") if isinstance(merge, str) else list(merge) for merge in merges]

    def merges(self) -> dict[int, tuple[int, int]]:
        vocab, mark = self.vocab, len(self.model.get("continuing_subword_prefix") or "")
        return {
            vocab[left + right[mark:]]: (vocab[left], vocab[right])
            for left, right in reversed(self.merge_list())
        }

    def split_patterns(self, *, strict: bool = True) -> list[str] | None:
        """The patterns that cut its input in turn. If `strict`, None when it does anything else."""
        patterns = []
        for step in steps(self.document.get("pre_tokenizer")):
            if step["type"] == "ByteLevel" and not (strict and step.get("add_prefix_space")):
                patterns += [GPT2] * step.get("use_regex", True)
            elif (
                step["type"] == "Split"
                and "Regex" in step["pattern"]
                and (
                    step.get("behavior", "Isolated") == "Isolated"
                    or (step["behavior"] == "Removed" and step.get("invert"))
                )
            ):
                patterns.append(target_of(step))
            elif strict:
                return None
        return patterns

    def stages(self) -> tuple[list[str], list[str]]:
        first, second, third = (
            list(map(_describe, steps(self.document.get(name))))
            for name in ("normalizer", "pre_tokenizer", "piece_normalizer")
        )
        return first, second + third

    def spaces_only(self) -> bool:
        """Whether all that it does to a text is to write spaces as ▁, and perhaps add one."""
        names = ("normalizer", "pre_tokenizer", "piece_normalizer")
        found = [step for name in names for step in steps(self.document.get(name))]
        return bool(found) and all(
            step["type"] in ("Prepend", "Metaspace") or target_of(step) in (" ", "▁")
            for step in found
        )

    def files(self) -> dict[str, bytes]:
        return {folder.STOCK: dump_json(self.document)}
