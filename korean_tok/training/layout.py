"""Where the tokens that are not learnt go in a vocabulary, and the files that name their roles.

Those *fixed tokens* are the special tokens, the added tokens and the reserved slots. The ids run:

    head | learnt tokens | tail | padding

The head is the special tokens. The tail is the tokens that a role or the chat template implies,
then the added tokens, then the reserved slots. polyglot-ko's seven special tokens, the default,
are placed as in that model: four are the head, and three close the tail.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from korean_tok.counting.recipe import POLYGLOT_SPECIALS
from korean_tok.support.errors import InputError
from korean_tok.support.files import dump_json
from korean_tok.tokenizer import bytelevel, folder, tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.settings import END_OF_TEXT, PLAIN_CONFIG
from korean_tok.tokenizer.token import BYTE_PIECE
from korean_tok.training.chat_templates import (
    BOS_PREFIX,
    CHATML_TOKENS,
    CHATML_TOOLS,
    TEMPLATES,
    TOOL_TOKENS,
)
from korean_tok.training.train_options import TokenOptions

_POLYGLOT_HEAD_LENGTH = 4


@dataclass(frozen=True)
class Layout:
    """The fixed tokens of a vocabulary, and their roles.

    Attributes:
        specials: The special tokens.
        added: Tokens that are matched whole, but are not special, such as <think>.
        reserved: How many special slots to keep for later use. They count toward the size.
        pad_to_multiple: Unused tokens are added beyond the size, up to a multiple of this.
        roles: The token for each role, such as `eos`.
        chat_template: The Jinja template to store, if any.
    """

    specials: tuple[str, ...] = POLYGLOT_SPECIALS
    added: tuple[str, ...] = ()
    reserved: int = 0
    pad_to_multiple: int = 1
    roles: dict[str, str] = field(default_factory=dict)
    chat_template: str | None = None

    def __post_init__(self) -> None:
        fixed = self.fixed
        for token in fixed:
            if _looks_like_bytes(token):
                raise InputError(
                    f"{token!r} cannot be a special or added token: it would be taken for bytes. "
                    "Use two or more characters, as in <|name|>."
                )
        for token, count in Counter(fixed).items():
            if count > 1:
                raise InputError(f"{token} is both a special and an added token. Give it once.")

    @classmethod
    def from_options(
        cls, options: TokenOptions, specials: tuple[str, ...], *, has_bos: bool = False
    ) -> "Layout":
        """Make the layout that the options ask for. `has_bos` is for a base with its own BOS."""
        needs_bos = options.chat_template == TEMPLATES["chatml-bos"]
        if needs_bos and not options.bos and not has_bos:
            raise InputError("--chat-template chatml-bos needs a BOS token. Name one with --bos.")

        template = options.chat_template
        added = options.added_tokens
        if template == CHATML_TOOLS:
            added += tuple(token for token in TOOL_TOKENS if token not in (*specials, *added))
            if options.bos or has_bos:
                template = BOS_PREFIX + template

        roles = {"bos": options.bos, "eos": options.eos, "pad": options.pad}
        return cls(
            specials=specials,
            added=added,
            reserved=options.reserved,
            pad_to_multiple=options.pad_to_multiple,
            roles={role: token for role, token in roles.items() if token is not None},
            chat_template=template,
        )

    @property
    def named(self) -> tuple[str, ...]:
        """The fixed tokens but for the reserved slots: those that a corpus may hold."""
        implied = list(self.roles.values())
        if self.chat_template and self.chat_template.removeprefix(BOS_PREFIX) in TEMPLATES.values():
            implied += CHATML_TOKENS
        listed = (*self.specials, *self.added)
        unlisted = [token for token in dict.fromkeys(implied) if token not in listed]
        return *self.specials, *unlisted, *self.added

    @property
    def head(self) -> tuple[str, ...]:
        if self.specials == POLYGLOT_SPECIALS:
            return self.specials[:_POLYGLOT_HEAD_LENGTH]
        return self.specials

    @property
    def tail(self) -> tuple[str, ...]:
        implied_and_added = self.named[len(self.specials) :]
        reserved = [f"<|reserved_{number}|>" for number in range(self.reserved)]
        last_specials = self.specials[len(self.head) :]
        return *implied_and_added, *reserved, *last_specials

    @property
    def fixed(self) -> tuple[str, ...]:
        return self.head + self.tail

    def check_size(self, size: int, base: int) -> None:
        """Refuse a size too small for the fixed tokens and `base` others, such as the 256 bytes."""
        taken = base + len(self.fixed)
        if size < taken:
            raise InputError(
                f"--vocab-size {size} is too small: the fixed tokens alone take "
                f"{taken}. Ask for at least that."
            )

    def count_free_slots(self, size: int, base: int) -> int:
        """Return how many of `size` slots are left to learn, after `check_size`."""
        self.check_size(size, base)
        return size - base - len(self.fixed)

    def pad_tail(self, learnt_count: int) -> tuple[str, ...]:
        """Return all that follows the learnt tokens: the tail, and then the padding."""
        size = learnt_count + len(self.fixed)
        padding_count = -size % self.pad_to_multiple
        padding = [f"<|unused{index}|>" for index in range(size, size + padding_count)]
        return *self.tail, *padding

    def number_fixed_tokens(self, learnt_count: int) -> dict[int, str]:
        """Return the fixed tokens and the padding, by id."""
        tokens = dict(enumerate(self.head))
        tokens.update(enumerate(self.pad_tail(learnt_count), len(self.head) + learnt_count))
        return tokens

    def check_no_clash(self, learnt: Iterable[str]) -> None:
        """Refuse a fixed token that has the same text as a learnt one."""
        clashes = set(learnt) & set(self.fixed)
        if clashes:
            raise InputError(
                f"{min(clashes)} is also an ordinary token. Choose another special token."
            )

    def build_vocab(self, learnt: Sequence[str]) -> dict[str, int]:
        """Return a model's vocabulary. As in polyglot-ko, the tail is only in the added tokens."""
        self.check_no_clash(learnt)
        return {token: index for index, token in enumerate([*self.head, *learnt])}

    def build_post_processor(self, fixed_tokens: Mapping[int, str]) -> dict[str, Any] | None:
        """Return the stage that adds BOS, or [CLS] and [SEP], when special tokens are asked for.

        EOS is left to the caller.
        """
        opening = self.roles.get("cls") or self.roles.get("bos")
        if not opening:
            return None
        ids = {token: index for index, token in fixed_tokens.items()}
        stage: dict[str, Any] | None = tokenizer_json.make_template_stage(
            opening, self.roles.get("sep"), ids
        )
        return stage

    def build_config_files(self, **settings: object) -> dict[str, bytes]:
        """Return the `tokenizer_config.json` that transformers 4 and 5 both load, by file name."""
        roles = {}
        if END_OF_TEXT in self.specials:
            roles = {"eos": END_OF_TEXT, "pad": END_OF_TEXT}
        roles |= self.roles

        config: dict[str, object] = dict(PLAIN_CONFIG)
        for role, token in roles.items():
            config[f"{role}_token"] = token
        if self.chat_template:
            config["chat_template"] = self.chat_template
        return {folder.TOKENIZER_CONFIG: dump_json(config | settings)}

    def build_tokenizer(self, model: Mapping[str, Any], **stages: Any) -> StockTokenizer:
        """Return a whole tokenizer, from a model whose vocabulary came from `build_vocab`.

        `model` and `stages` are parts of a `tokenizer.json`, such as its `pre_tokenizer`.
        """
        fixed_tokens = self.number_fixed_tokens(len(model["vocab"]) - len(self.head))
        added_tokens = [
            tokenizer_json.make_added_token(index, token, special=token not in self.added)
            for index, token in fixed_tokens.items()
        ]
        stages["post_processor"] = self.build_post_processor(fixed_tokens)
        document = tokenizer_json.make_document(model, added_tokens, **stages)
        tokenizer = StockTokenizer(document, "tokenizer")
        tokenizer.companions = self.build_config_files()
        return tokenizer


def _looks_like_bytes(token: str) -> bool:
    """Whether a fixed token could be confused with one that stands for bytes.

    Ids are found by a token's text, so it must not be one character, nor look like <0x41>. And a
    byte-level decoder reads every token as written bytes, so it must not look like Ġa.
    """
    if len(token) < 2 or BYTE_PIECE.fullmatch(token):
        return True
    return bytelevel.decode_chars(token) != token.encode()
