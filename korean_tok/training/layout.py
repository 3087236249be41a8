"""The tokens that are not learnt: their ids, their roles, and the files that say so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from korean_tok.counting.recipe import POLYGLOT_SPECIALS
from korean_tok.support.errors import InputError
from korean_tok.support.files import dump_json
from korean_tok.tokenizer import bytelevel, folder, tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.settings import PLAIN_CONFIG
from korean_tok.tokenizer.token import BYTE_PIECE
from korean_tok.training.train_options import CHATML_TOKENS, TEMPLATES, TokenOptions


@dataclass(frozen=True)
class Layout:
    """The tokens around the learnt ones, and their roles."""

    specials: tuple[str, ...] = POLYGLOT_SPECIALS
    added: tuple[str, ...] = ()  # matched whole, but not special
    reserved: int = 0
    pad_to_multiple: int = 1
    roles: dict[str, str] = field(default_factory=dict)  # such as eos
    chat_template: str | None = None

    def __post_init__(self) -> None:
        for token in self.fixed:
            # Byte-level decoders read every token as spelt bytes, and ids are found by spelling.
            if (
                len(token) < 2
                or BYTE_PIECE.fullmatch(token)
                or bytelevel.unspell(token) != token.encode()
            ):
                raise InputError(
                    f"{token!r} cannot be a special or added token: it would be taken for bytes. "
                    "Use two or more characters, as in <|name|>."
                )
        if len(set(self.fixed)) < len(self.fixed):
            twice = next(token for token in self.fixed if self.fixed.count(token) > 1)
            raise InputError(f"{twice} is both a special and an added token. Give it once.")

    @classmethod
    def of(
        cls, options: TokenOptions, specials: tuple[str, ...], *, has_bos: bool = False
    ) -> "Layout":
        roles = {"bos": options.bos, "eos": options.eos, "pad": options.pad}
        if options.chat_template == TEMPLATES["chatml-bos"] and not (options.bos or has_bos):
            raise InputError("--chat-template chatml-bos needs a BOS token. Name one with --bos.")
        return cls(
            specials,
            options.added_tokens,
            options.reserved,
            options.pad_to_multiple,
            {role: token for role, token in roles.items() if token is not None},
            options.chat_template,
        )

    @property
    def _polyglot(self) -> bool:
        return self.specials == POLYGLOT_SPECIALS

    @property
    def head(self) -> tuple[str, ...]:
        return self.specials[:4] if self._polyglot else self.specials

    @property
    def named(self) -> tuple[str, ...]:
        """Tokens that a corpus may hold, and that are boundaries in it."""
        implied = [
            *self.roles.values(),
            *(CHATML_TOKENS if self.chat_template in TEMPLATES.values() else ()),
        ]
        extra = [t for t in dict.fromkeys(implied) if t not in (*self.specials, *self.added)]
        return *self.specials, *extra, *self.added

    @property
    def tail(self) -> tuple[str, ...]:
        reserved = [f"<|reserved_{number}|>" for number in range(self.reserved)]
        return *self.named[len(self.specials) :], *reserved, *self.specials[len(self.head) :]

    @property
    def fixed(self) -> tuple[str, ...]:
        return self.head + self.tail

    def room(self, size: int, base: int) -> int:
        """How many tokens are left to learn, beside the fixed ones and `base` others."""
        if size < base + len(self.fixed):
            raise InputError(
                f"--vocab-size {size} is too small: the fixed tokens alone take "
                f"{base + len(self.fixed)}. Ask for at least that."
            )
        return size - base - len(self.fixed)

    def ending(self, learnt: int) -> tuple[str, ...]:
        """What follows `learnt` tokens: the tail, then padding."""
        size = learnt + len(self.fixed)
        unused = range(size, size + -size % self.pad_to_multiple)
        return *self.tail, *(f"<|unused{index}|>" for index in unused)

    def numbered(self, learnt: int) -> dict[int, str]:
        """The fixed tokens by id."""
        return dict(enumerate(self.head)) | dict(
            enumerate(self.ending(learnt), len(self.head) + learnt)
        )

    def _added_tokens(self, learnt: int) -> list[dict[str, Any]]:
        return [
            tokenizer_json.added_token(index, token, special=token not in self.added)
            for index, token in self.numbered(learnt).items()
        ]

    def vocab(self, learnt: Sequence[str]) -> dict[str, int]:
        """A model's vocabulary. As in polyglot-ko, the tail is left to the added tokens."""
        for token in set(learnt) & set(self.fixed):
            raise InputError(f"{token} is also an ordinary token. Choose another special token.")
        return {token: index for index, token in enumerate([*self.head, *learnt])}

    def post_processor(self, ids: dict[int, str]) -> Any:
        """Adds BOS when special tokens are asked for; EOS is left to the caller."""
        opening = self.roles.get("cls") or self.roles.get("bos")
        by_text = {token: index for index, token in ids.items()}
        return (
            tokenizer_json.template_stage(opening, self.roles.get("sep"), by_text)
            if opening
            else None
        )

    def companions(self, **more: Any) -> dict[str, bytes]:
        """The `tokenizer_config.json` that transformers 4 and 5 both load."""
        roles = (
            {"eos": "<|endoftext|>", "pad": "<|endoftext|>"}
            if "<|endoftext|>" in self.specials
            else {}
        )
        config = {
            **PLAIN_CONFIG,
            **{f"{role}_token": token for role, token in (roles | self.roles).items()},
            **({"chat_template": self.chat_template} if self.chat_template else {}),
        }
        return {folder.CONFIG: dump_json(config | more)}

    def around(self, model: Mapping[str, Any], **stages: Any) -> StockTokenizer:
        """The tokenizer of a model whose vocabulary came from `vocab`."""
        learnt = len(model["vocab"]) - len(self.head)
        stages["post_processor"] = self.post_processor(self.numbered(learnt))
        document = tokenizer_json.document(model, self._added_tokens(learnt), **stages)
        tokenizer = StockTokenizer(document, "tokenizer")
        tokenizer.companions = self.companions()
        return tokenizer
