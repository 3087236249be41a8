"""Measuring what a model writes, which its loss on well-formed text cannot show."""

import codecs
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from korean_tok.adaptation import language_model
from korean_tok.adaptation.transformers_model import Model, silence_transformers
from korean_tok.modeling.streams import Stream
from korean_tok.support import hangul, progress
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import continues_character, ends_inside_character

_SAMPLE_COUNT = 100
_SAMPLE_TOKENS = 24
_TEMPERATURE = 0.7
_PROMPT_WORDS = 4
_PROMPT_CHARACTERS = 24  # at most
_SAMPLE_CONTEXT = 256  # tokens, of a prompt and its sample together
_BATCH_SAMPLES = 25
_KEPT_EXAMPLES = 5
_BREAK_TOKENS = 2048  # how much of the text the chance of a break is measured on
_BREAK_CONTEXT = 256
_MAX_CHARACTER_BYTES = 4


def choose_prompts(texts: Sequence[str]) -> list[str]:
    """Return the first words of texts from all over the corpus: the Korean ones, if it has any."""
    openings = [
        " ".join(text.split()[:_PROMPT_WORDS])[:_PROMPT_CHARACTERS].strip() for text in texts
    ]
    korean = [opening for opening in openings if hangul.is_syllable(opening[-1:] or " ")]
    prompts = korean or [opening for opening in openings if opening]
    return prompts[:: max(len(prompts) // _SAMPLE_COUNT, 1)][:_SAMPLE_COUNT]


@torch.no_grad()
def measure_break_chance(
    model: Model, tokenizer: Tokenizer, old_stream: Stream, old_to_new: Mapping[int, int]
) -> float | None:
    """Return the mean chance that the model leaves a begun character unfinished.

    The text is in the old tokenization, since only that stops inside characters often. The result
    is None if it never does, or if the new vocabulary cannot spell the text that way.
    """
    old_ids = old_stream.ids[:_BREAK_TOKENS].tolist()
    if not all(index in old_to_new for index in old_ids):
        return None
    ids = [old_to_new[index] for index in old_ids]
    continuations = [
        index for index, token in tokenizer.tokens.items() if continues_character(token.surface)
    ]
    context = language_model.limit_context(model, _BREAK_CONTEXT)
    chances = []
    text = b""
    for start in range(0, len(ids), context):
        window = ids[start : start + context]
        inside = []
        for position, index in enumerate(window):
            text = text[-_MAX_CHARACTER_BYTES:] + tokenizer.tokens[index].surface
            if ends_inside_character(text):
                inside.append(position)
        if inside:
            logits = model(input_ids=torch.tensor([window], device=model.device)).logits[0, inside]
            chances.append(1 - logits.float().softmax(-1)[:, continuations].sum(-1))
    return float(torch.cat(chances).mean()) if chances else None


def _sample_batch(model: Model, prompts: list[list[int]], end_id: int | None) -> list[list[int]]:
    length = max(map(len, prompts))
    ids = [[0] * (length - len(prompt)) + prompt for prompt in prompts]
    mask = [[0] * (length - len(prompt)) + [1] * len(prompt) for prompt in prompts]
    with silence_transformers() as transformers:
        # The model's own settings, such as top_k, would hide rare faults, and differ among models.
        model.generation_config = transformers.GenerationConfig(
            do_sample=True,
            temperature=_TEMPERATURE,
            top_k=0,
            max_new_tokens=_SAMPLE_TOKENS,
            eos_token_id=end_id,
            pad_token_id=end_id,
        )
        written = model.generate(
            input_ids=torch.tensor(ids, device=model.device),
            attention_mask=torch.tensor(mask, device=model.device),
        )
    rows = written[:, length:].tolist()
    return [row[: row.index(end_id)] if end_id in row else row for row in rows]


def sample_ids(model: Model, prompts: list[list[int]], end_id: int | None) -> list[list[int]]:
    """Return what the model writes after each prompt, up to any `end_id`. The draws are seeded."""
    samples = []
    with torch.random.fork_rng(), progress.track_stage("Sampling", len(prompts)) as advance:
        torch.manual_seed(0)
        for start in range(0, len(prompts), _BATCH_SAMPLES):
            batch = prompts[start : start + _BATCH_SAMPLES]
            samples += _sample_batch(model, batch, end_id)
            advance(len(batch))
    return samples


def measure_samples(model: Model, tokenizer: Tokenizer, prompts: Sequence[str]) -> dict[str, Any]:
    """Have the model go on from each prompt, and return figures on what it writes."""
    opening_ids, _ = tokenizer.frame()
    room = language_model.limit_context(model, _SAMPLE_CONTEXT) - _SAMPLE_TOKENS
    prompt_ids = [(opening_ids + ids)[-max(room, 1) :] for ids in tokenizer.encode_many(prompts)]
    samples = sample_ids(model, prompt_ids, tokenizer.role_ids()["eos"])

    texts = []
    byte_count = 0
    for ids in samples:
        # A row of padding has no token. A character that the length limit cut short is no fault.
        tokens = [tokenizer.tokens[index] for index in ids if index in tokenizer.tokens]
        content = b"".join(token.surface for token in tokens)
        texts.append(codecs.getincrementaldecoder("utf-8")("replace").decode(content))
        byte_count += len(content)
    return {
        "samples": len(samples),
        "broken_samples": sum("\ufffd" in text for text in texts),
        "bytes_per_generated_token": byte_count / max(sum(map(len, samples)), 1),
        "examples": [
            {"prompt": prompt, "text": text}
            for prompt, text in zip(prompts[:_KEPT_EXAMPLES], texts, strict=False)
        ],
    }
