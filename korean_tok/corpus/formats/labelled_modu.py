"""Read the JSON of the Modu corpus that is labelled with morphemes.

Its sentences are at `document[].sentence[]`, and each looks like this:

    {"form": "책을 샀다",
     "word": [{"id": 1, "form": "책을", "begin": 0, "end": 2}, ...],
     "morpheme": [{"form": "책", "label": "NNG", "word_id": 1, "position": 1}, ...]}

The case of the keys varies by release, and some releases have `MP` for `morpheme`.

ETRI's analyser answers in a like shape, at `return_object.sentence[]`. Each sentence has its
`text`, and under `morp` its morphemes, such as `{"lemma": "책", "type": "NNG"}`.
"""

from typing import Any

from korean_tok.corpus.formats.json_records import read_json_records
from korean_tok.corpus.formats.labelled_word import Sentences, Word
from korean_tok.corpus.formats.marked_up import Lines
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

# What a sentence raises if it lacks a key, or has a value of the wrong type.
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


def _lowercase_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lowercase_keys(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(_lowercase_keys, value))
    return value


def _group_morphemes(sentence: dict[str, Any]) -> dict[int, list[dict[str, Any]]]:
    """Return each word's morphemes in order, under the word's id."""
    groups: dict[int, list[dict[str, Any]]] = {int(word["id"]): [] for word in sentence["word"]}
    for morpheme in sentence.get("morpheme") or sentence.get("mp") or ():
        groups[int(morpheme["word_id"])].append(morpheme)
    for morphemes in groups.values():
        morphemes.sort(key=lambda morpheme: int(morpheme["position"]))
    return groups


def _parse_etri_sentence(sentence: dict[str, Any]) -> list[Word]:
    """Return the whole sentence as one word, to be aligned later."""
    forms = [hangul.compose(morpheme["lemma"]) for morpheme in sentence["morp"]]
    tags = [str(morpheme["type"]).strip() for morpheme in sentence["morp"]]
    text = hangul.compose(sentence["text"]).strip()
    return [Word(text, forms, tags)] if text else []


def _parse_sentence(sentence: dict[str, Any]) -> list[Word] | None:
    """Return a sentence's words, or None unless each has morphemes and they spell its text."""
    if "morp" in sentence:
        return _parse_etri_sentence(sentence) or None
    text = hangul.compose(sentence["form"])
    morphemes_by_word = _group_morphemes(sentence)
    entries = sorted(sentence["word"], key=lambda entry: int(entry["begin"]))
    begins = [int(entry["begin"]) for entry in entries]
    begins.append(len(text))

    words = []
    for index, entry in enumerate(entries):
        end = int(entry["end"])
        surface = text[begins[index] : end]
        after = text[end : begins[index + 1]]
        if surface != hangul.compose(entry["form"]) or after.strip():
            return None
        morphemes = morphemes_by_word[int(entry["id"])]
        forms = [morpheme["form"] for morpheme in morphemes]
        if not "".join(forms):
            return None
        tags = [str(morpheme.get("label") or "").strip() for morpheme in morphemes]
        words.append(Word(entry["form"], forms, tags, after))
    return words or None


def _make_shape_error(record: Any, place: str) -> InputError:
    return InputError(
        f"{place}: expected Modu's document[].sentence[], but saw {str(record)[:60]}. Other JSON "
        "is not read for morphemes, so save it as rows: 갔다<TAB>가/VV+았/EP+다/EF"
    )


def _list_sentences(record: Any, place: str) -> list[Any]:
    """Return the sentences of a record, which holds documents, or is one, or is a sentence."""
    sentences: list[Any] = []
    try:
        if "morp" in record:
            return [record]
        for document in record.get("document", [record.get("return_object", record)]):
            sentences.extend(document.get("sentence", ()))
    except (AttributeError, TypeError) as error:
        raise _make_shape_error(record, place) from error
    if any(isinstance(sentence, str) for sentence in sentences):  # "sentence" is a plain text
        raise _make_shape_error(record, place)
    return sentences


def read_modu_sentences(lines: Lines, name: str) -> Sentences:
    blocks = (f"{line}\n" for _, line in lines)
    shape_error = None  # it shows the first record, and is raised if none has a sentence
    has_sentences = False
    for place, record in read_json_records(blocks, name, Reading()):
        if shape_error is None:
            shape_error = _make_shape_error(record, place)
        for sentence in _list_sentences(_lowercase_keys(record), place):
            has_sentences = True
            try:
                words = _parse_sentence(sentence)
                for word in words or ():  # an escape may give half of a surrogate pair
                    "".join([word.surface, *word.morphemes, *word.tags]).encode()
            except _MALFORMED:
                words = None
            yield words
    if shape_error and not has_sentences:
        raise shape_error
