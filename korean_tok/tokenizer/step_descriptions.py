"""Say in plain words what each step of a `tokenizer.json` does to the text."""

from korean_tok.tokenizer.patterns import PRESETS
from korean_tok.tokenizer.tokenizer_json import Stage, flatten_steps, get_step_pattern

BYTE_SPELLING = "spells each UTF-8 byte as one character"
# The steps whose settings do not change their description.
_DESCRIPTIONS = {
    "BertPreTokenizer": "cuts at whitespace, which it drops, and around punctuation",
    "Digits": "cuts around digits",
    "Lowercase": "lower-cases",
    "Metaspace": "writes each space as ▁",
    "NFC": "Unicode NFC",
    "NFD": "Unicode NFD, which takes syllables apart into jamo",
    "NFKC": "Unicode NFKC, which rewrites ㅋ and full-width forms",
    "NFKD": "Unicode NFKD, which takes syllables apart and rewrites ㅋ",
    "Precompiled": "SentencePiece's rules (usually NFKC, which rewrites ㅋ and full-width forms)",
    "PrefixSpace": "puts a space in front",
    "Punctuation": "cuts around punctuation",
    "Strip": "strips whitespace from the ends",
    "StripAccents": "strips accents",
    "Whitespace": "cuts at whitespace, which it drops, and around punctuation",
    "WhitespaceSplit": "cuts at whitespace, which it drops",
}
_BERT_NORMALIZER_EFFECTS = {
    "clean_text": "drops control characters",
    "handle_chinese_chars": "puts spaces around hanja",
    "lowercase": "lower-cases",
}
_PRESET_NAMES = {pattern: name for name, pattern in PRESETS.items()}


def _describe_byte_level(step: Stage) -> str:
    # As a pre-tokenizer it splits by default. As a normalizer it has only a type, and never splits.
    is_pre_tokenizer = len(step) > 1
    description = ""
    if step.get("add_prefix_space"):
        description += "puts a space in front, "
    if step.get("use_regex", is_pre_tokenizer):
        description += "cuts by GPT-2's pattern, then "
    return description + BYTE_SPELLING


def _describe_split(step: Stage) -> str:
    pattern = get_step_pattern(step)
    pattern_name = _PRESET_NAMES.get(pattern, pattern)
    if step.get("behavior") == "Removed" and not step.get("invert"):
        return f"cuts at and deletes {pattern_name}"
    return f"cuts by the pattern {pattern_name}"


def _describe_step(step: Stage) -> str:
    step_type: str = step["type"]
    if step_type == "ByteLevel":
        return _describe_byte_level(step)
    if step_type == "Split":
        return _describe_split(step)
    if step_type == "Replace":
        return f"replaces {get_step_pattern(step)!r} with {step['content']!r}"
    if step_type == "Prepend":
        return f"puts {step['prepend']!r} in front"
    if step_type == "BertNormalizer":
        effects = [effect for key, effect in _BERT_NORMALIZER_EFFECTS.items() if step.get(key)]
        return ", ".join(effects) or "nothing"
    return _DESCRIPTIONS.get(step_type, step_type)


def describe_stage(stage: Stage | None) -> list[str]:
    """Return a phrase for each step of a normalizer or a pre-tokenizer."""
    return [_describe_step(step) for step in flatten_steps(stage)]
