"""Run any `tokenizer.json` in the `tokenizers` library, whether its version is 0.2x or 1.x."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike, dump_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import bytelevel, folder, tokenizer_json
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.tokenizer.step_descriptions import BYTE_SPELLING, describe_stage
from korean_tok.tokenizer.token import BYTE_PIECE, Kind, Merge, Token, make_byte_token
from korean_tok.tokenizer.tokenizer_json import Document, Stage, flatten_steps, get_step_pattern

Backend: TypeAlias = Any  # the library's own tokenizer, whose class differs between 0.2x and 1.x

# The stages that a text passes before the model, in order. Only format 2.0 has the last.
_INPUT_STAGES = ("normalizer", "pre_tokenizer", "piece_normalizer")
# A step's settings come within this many characters of JSON. A table of rules may follow them.
_STEP_SETTINGS_CHARS = 200


def compile_document(document: Document, name: str) -> Backend:
    """Load a document into the library, with any padding and truncation turned off."""
    import tokenizers

    try:
        content = json.dumps(document | {"padding": None, "truncation": None})
        backend = tokenizers.Tokenizer.from_str(content)
        return backend.compile() if hasattr(backend, "compile") else backend  # 1.x compiles
    except Exception as error:  # the library raises the base class
        if tokenizer_json.needs_tokenizers_1(document) and tokenizers.__version__ < "1":
            raise InputError(
                f"{name} has format {document['version']}, which needs tokenizers 1.0 or later, "
                f"and this is {tokenizers.__version__}. Run: pip install --upgrade tokenizers"
            ) from error
        raise InputError(
            f"{name} is not a tokenizer that tokenizers {tokenizers.__version__} can load "
            f"({error}). Check the file, or the --pattern that made it."
        ) from error


def _encode_text(backend: Backend, text: str, add_special_tokens: bool = False) -> list[int]:
    return list(backend.encode(text, add_special_tokens=add_special_tokens).ids)


def _encode_texts(backend: Backend, texts: Sequence[str], **options: bool) -> list[list[int]]:
    # The fast method of 0.2x leaves out the offsets.
    encode_batch = getattr(backend, "encode_batch_fast", backend.encode_batch)
    encodings = encode_batch(list(texts), add_special_tokens=False, **options)
    return [encoding.ids for encoding in encodings]


def _find_family(model: dict[str, Any]) -> Family:
    if model.get("type"):
        return Family(model["type"])
    # An older file does not name its model's type, so the model's keys must tell.
    if "merges" in model:
        return Family.BPE
    if isinstance(model["vocab"], list):
        return Family.UNIGRAM
    if "continuing_subword_prefix" in model:
        return Family.WORDPIECE
    return Family.LOOKUP


def _remove_prefix_space(stage: Stage | None) -> Stage | None:
    """Return the stage changed so that it puts nothing before its input, and strips nothing."""
    if not isinstance(stage, dict):
        return stage
    kept_steps = []
    for original_step in flatten_steps(stage):
        step = dict(original_step)
        if step["type"] in ("Prepend", "Strip", "WhitespaceSplit"):
            continue
        if step["type"] == "Metaspace":  # this setting has had three names
            step.pop("add_prefix_space", None)
            setting = "prepend" if "prepend" in step else "prepend_scheme"
            step[setting] = "never"
        elif "add_prefix_space" in step:
            step["add_prefix_space"] = False
        kept_steps.append(step)
    if stage["type"] != "Sequence":
        return kept_steps[0] if kept_steps else None
    return {key: kept_steps if isinstance(value, list) else value for key, value in stage.items()}


def _is_pattern_split(step: Stage) -> bool:
    """Whether a step makes a chunk of each match of a regular expression."""
    if step["type"] != "Split" or "Regex" not in step["pattern"]:
        return False
    behavior = step.get("behavior", "Isolated")
    return behavior == "Isolated" or (behavior == "Removed" and bool(step.get("invert")))


class StockTokenizer(Tokenizer):
    """A `Tokenizer` that a `tokenizer.json` defines, so that other libraries can run it too.

    `help(korean_tok.Tokenizer)` describes how to use it. What this class adds is mostly for
    korean-tok's own use.

    Attributes:
        document: The parsed `tokenizer.json`.
        model: Its `model` part.
        source_model: The bytes of the SentencePiece model that lay beside it, if one did.
    """

    source_model: bytes | None = None

    def __init__(self, document: Document, name: str) -> None:
        super().__init__()
        self.name = name
        self.document = document
        self._backend = compile_document(document, name)
        self.model: dict[str, Any] = document["model"]
        self.family = _find_family(self.model)
        steps = self._list_steps(*_INPUT_STAGES, "decoder")
        has_byte_level_step = any(step.get("type") == "ByteLevel" for step in steps)
        self.byte_level = has_byte_level_step or bool(self.model.get("byte_level"))
        self.algorithm = self.family.value
        if self.byte_level:
            self.algorithm = f"byte-level {self.algorithm}"

    def files(self) -> dict[str, bytes]:
        return {folder.TOKENIZER_JSON: dump_json(self.document)}

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        super().save(path, overwrite=overwrite)
        if tokenizer_json.needs_tokenizers_1(self.document):
            log.warning(
                "%s has the format of tokenizers 1.x, so tokenizers 0.2x cannot load it, and nor "
                "can a transformers that uses 0.2x. For those, start from the path of the "
                "original tokenizer, and not from an object or a file that 1.x made.",
                path,
            )

    def with_model(self, **changes: Any) -> "StockTokenizer":
        """Return a new tokenizer in whose `model` these keys are changed."""
        return StockTokenizer(self.document | {"model": self.model | changes}, self.name)

    # The vocabulary.

    @cached_property
    def vocab(self) -> dict[str, int]:
        """The ids of the model's tokens, by their raw text. Added tokens may be missing."""
        return tokenizer_json.get_vocab(self.document)

    def _uses_space_mark(self) -> bool:
        """Whether `▁` in a token stands for a space."""
        return any(
            "▁" in json.dumps(step, ensure_ascii=False)[:_STEP_SETTINGS_CHARS]
            for step in self._list_steps(*_INPUT_STAGES, "decoder")
        )

    def _read_model_tokens(self) -> dict[int, Token]:
        uses_space_mark = self._uses_space_mark()
        has_byte_fallback = self.model.get("byte_fallback")
        subword_prefix = self.model.get("continuing_subword_prefix") or ""
        word_suffix = self.model.get("end_of_word_suffix") or ""
        tokens = {}
        for raw, index in self.vocab.items():
            has_prefix = raw.startswith(subword_prefix) and raw != subword_prefix
            prefix = subword_prefix if has_prefix else ""
            text = raw.removeprefix(prefix).removesuffix(word_suffix)
            if self.byte_level:
                tokens[index] = Token(raw, bytelevel.decode_chars(text))
            elif has_byte_fallback and BYTE_PIECE.fullmatch(raw):
                tokens[index] = make_byte_token(raw)
            else:
                if uses_space_mark:
                    text = text.replace("▁", " ")
                tokens[index] = Token(raw, text.encode(), "text", prefix)
        return tokens

    def _read_tokens(self) -> dict[int, Token]:
        tokens = self._read_model_tokens()
        for entry in self.document.get("added_tokens", ()):
            text = entry["content"]
            if not text:
                continue
            index = self._backend.token_to_id(text)
            if index is None:  # 1.x cannot look up an added token that it normalises
                index = entry["id"]
            kind: Kind = "special" if entry.get("special") else "added"
            tokens[index] = Token(text, text.encode(), kind)

        if "unk_id" in self.model:  # a Unigram model gives the id, and the others the text
            unknown_id = self.model["unk_id"]
        else:
            unknown_id = self.vocab.get(self.model.get("unk_token") or "")
        if unknown_id is not None and not self.byte_level:
            tokens[unknown_id] = tokens[unknown_id]._replace(kind="unknown")
        return tokens

    def merge_list(self) -> list[list[str]]:
        """Return the merges in order, each as the raw text of its two parts."""
        merges = self.model.get("merges", ())
        # An older file writes a merge as one string, with a space between the parts.
        return [merge.split(" ") if isinstance(merge, str) else list(merge) for merge in merges]

    def list_merge_ids(self) -> list[Merge]:
        vocab = self.vocab
        prefix_length = len(self.model.get("continuing_subword_prefix") or "")
        return [
            Merge(vocab[left], vocab[right], vocab[left + right[prefix_length:]])
            for left, right in self.merge_list()
        ]

    # Encoding and decoding.

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        return _encode_text(self._backend, text, add_special_tokens)

    def encode_many(self, texts: Sequence[str]) -> list[list[int]]:
        return _encode_texts(self._backend, texts)

    def _decode(self, ids: list[int]) -> str:
        return str(self._backend.decode(ids, skip_special_tokens=False))

    @cached_property
    def _backend_ignoring_specials(self) -> Backend:
        backend = compile_document(self.document, self.name)
        backend.encode_special_tokens = True
        return backend

    def _encode_many_ignoring_specials(self, texts: Sequence[str]) -> list[list[int]]:
        if not hasattr(self._backend, "encode_special_tokens"):  # 1.x takes it with each call
            return _encode_texts(self._backend, texts, encode_special_tokens=True)
        # 0.2x needs a second backend, so load that only if a special token may turn up. A
        # normalizer could make one out of other characters.
        if self._special_pattern.search("\n".join(texts)) or self.document.get("normalizer"):
            return _encode_texts(self._backend_ignoring_specials, texts)
        return self.encode_many(texts)

    @cached_property
    def _backend_without_prefix(self) -> Backend:
        document = dict(self.document)
        for stage_name in _INPUT_STAGES:
            if stage_name in document:
                document[stage_name] = _remove_prefix_space(document[stage_name])
        if document == self.document:
            return self._backend
        return compile_document(document, self.name)

    def continuing(self, text: str) -> list[int]:
        return _encode_text(self._backend_without_prefix, text)

    def continuing_many(self, texts: Sequence[str]) -> list[list[int]]:
        return _encode_texts(self._backend_without_prefix, texts)

    @cached_property
    def _inside_word_model(self) -> tuple[Backend, list[int]]:
        """A WordPiece model of only the `##` tokens, and each one's id in the full vocabulary."""
        full_ids = {
            token.surface.decode(): index
            for index, token in self.tokens.items()
            if token.prefix or token.kind == "unknown"
        }
        vocab = {text: index for index, text in enumerate(full_ids)}
        model = self.model | {"vocab": vocab, "continuing_subword_prefix": ""}
        normalizer = self.document.get("normalizer")
        document = tokenizer_json.make_document(model, [], normalizer=normalizer)
        return compile_document(document, self.name), list(full_ids.values())

    def encode_inside_word(self, text: str) -> list[int]:
        if self.family is not Family.WORDPIECE:
            return self.continuing(text)
        backend, full_ids = self._inside_word_model
        return [full_ids[index] for index in _encode_text(backend, text)]

    @cached_property
    def _model_only(self) -> "StockTokenizer":
        """The same model with no stages and no added tokens."""
        model = self.model | {"byte_level": False}
        return StockTokenizer(tokenizer_json.make_document(model, []), self.name)

    def merged(self, runs: Sequence[bytes]) -> list[list[int]]:
        """Return the ids that a byte-level model makes of each run of bytes, with no splitting.

        A run need not be whole characters.
        """
        return self._model_only.encode_many([bytelevel.encode_bytes(run) for run in runs])

    # The stages.

    def _list_steps(self, *stage_names: str) -> list[Stage]:
        all_steps: list[Stage] = []
        for stage_name in stage_names:
            all_steps += flatten_steps(self.document.get(stage_name))
        return all_steps

    def stages(self) -> tuple[list[str], list[str]]:
        normalizer = describe_stage(self.document.get("normalizer"))
        pre_tokenizer = describe_stage(self.document.get("pre_tokenizer"))
        piece_normalizer = describe_stage(self.document.get("piece_normalizer"))
        before_model = pre_tokenizer + piece_normalizer
        if self.model.get("byte_level"):  # format 2.0 has a setting for this, in place of a step
            before_model.append(BYTE_SPELLING)
        return normalizer, before_model

    def split_patterns(self, *, strict: bool = True) -> list[str] | None:
        """Return the regular expressions by which the pre-tokenizer splits, in order.

        If it does anything else too, the result is None. Without `strict`, that is ignored.
        """
        patterns = []
        for step in self._list_steps("pre_tokenizer"):
            if step["type"] == "ByteLevel":
                if strict and step.get("add_prefix_space"):
                    return None
                if step.get("use_regex", True):
                    patterns.append(GPT2)
            elif _is_pattern_split(step):
                patterns.append(get_step_pattern(step))
            elif strict:
                return None
        return patterns

    def spaces_only(self) -> bool:
        """Whether all that it does to a text is to write spaces as `▁`, and perhaps add one."""
        steps = self._list_steps(*_INPUT_STAGES)
        if not steps:
            return False
        return all(
            step["type"] in ("Prepend", "Metaspace") or get_step_pattern(step) in (" ", "▁")
            for step in steps
        )
