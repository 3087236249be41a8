"""The tables of `inspect`, from a made-up inspection."""

import pytest

from korean_tok.report.inspection_tables import build_inspection_tables, format_repeat_command


@pytest.fixture
def inspection():
    return {
        "name": "mine",
        "algorithm": "BPE",
        "vocab_size": 1000,
        "composition": {"bytes": 256, "merges": 744},
        "special_tokens": [{"id": 0, "token": "<s>"}],
        "normalizer": [],
        "pre_tokenizer": ["digits", "bytes"],
        "needs_mecab": False,
        "scripts": {"hangul": 750, "latin": 250},
        "syllables": {"whole": 1000, "in_parts": 10000, "lost": 172},
        "partial_character_tokens": 128,
        "unreachable_tokens": 10,
        "unreachable": [{"token": token} for token in "abcdefghij"],
        "lost_characters": ["\x00", "é", "ㅋ"],
        "characters_tried": 5000,
        "other_losses": ["runs of spaces"],
        "record": {"method": "bpe", "korean_tok": "1.0"},
        "morpheme_use": "none",
        "evidence": {
            "reason": "Because.",
            "multi_syllable_tokens": 200,
            "noun_particle_share": 0.1,
            "noun_particle_examples": ["나는"],
            "dictionary_share": 0.5,
            "not_in_dictionary_examples": [],
            "learnt_fragments": 7,
        },
        "usage": None,
        "suspects": [],
    }


def test_each_fact_is_on_its_row(inspection):
    overview, morpheme_use, suspects = build_inspection_tables(inspection)
    assert dict(overview.rows) == {
        "algorithm": "BPE",
        "size": "1,000 = 256 bytes + 744 merges",
        "special tokens": "0=<s>",
        "normalizer": "none",
        "pre-tokenizer": "digits; bytes",
        "MeCab to encode": "not needed",
        "scripts": "hangul 750 (75.0%), latin 250 (25.0%)",
        "syllables": "of 11,172, 1,000 stay whole, 10,000 are cut into parts and 172 are lost",
        "partial characters": "128 tokens are not valid UTF-8 alone",
        "unreachable": "10 tokens a b c d e f g h and 2 more",
        "loses": "3 of 5,000 characters tried: ㅋ(U+314B) U+0000 é(U+00E9); runs of spaces",
        "its own record": "method bpe, korean-tok 1.0",
    }
    assert (morpheme_use.title, morpheme_use.note) == ("Morpheme use: none", "Because.")
    assert [value for _, value in morpheme_use.rows] == ["200", "10.0% 나는", "50.0%", "none", "7"]
    assert suspects.title == "Suspects: none" and suspects.note.startswith("Pass --text")


def test_what_is_not_known_is_left_out(inspection):
    inspection |= {"record": None, "unreachable_tokens": None, "lost_characters": []}
    inspection["evidence"]["multi_syllable_tokens"] = 0
    overview, morpheme_use, _ = build_inspection_tables(inspection)
    assert overview.rows[-2:] == [
        ("unreachable", "not checked for this kind"),
        ("loses", "0 of 5,000 characters tried; runs of spaces"),
    ]
    assert len(morpheme_use.rows) == 1


def test_usage_and_the_worst_suspects_of_each_kind(inspection):
    inspection["usage"] = {
        "tokens": 9000,
        "from_texts": True,
        "rare_below": 5,
        "unused": [{"token": "a"}, {"token": "b"}],
        "rare": [{"token": "c"}],
    }
    kinds = ["rare"] * 4 + ["long"] * 13
    inspection["suspects"] = [
        {"id": index, "token": "t", "kind": kind, "reason": kind}
        for index, kind in enumerate(kinds)
    ]
    _, _, usage, suspects = build_inspection_tables(inspection)
    assert usage.rows == [("never used: 2", "a b"), ("used under 5 times: 1", "c")]
    assert suspects.title == "Suspects: 4 rare, 13 long"
    assert [reason for _, _, reason in suspects.rows] == ["rare"] * 3 + ["long"] * 12
    assert suspects.note.strip() == "--json lists them all."


def test_only_our_own_command_is_offered_to_be_repeated():
    record = {"command": ["korean-tok", "train", "my corpus", 8]}
    assert format_repeat_command({"record": record}) == (
        "\nTo repeat the run:\nkorean-tok train 'my corpus' 8 -o NEW_FOLDER\n"
    )
    for record in (None, {"command": "korean-tok"}, {"command": ["another-tool"]}):
        assert format_repeat_command({"record": record}) == ""
