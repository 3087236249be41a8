"""The options that choose a probe's task, and those of search and classification."""

from dataclasses import dataclass

from korean_tok.support.options import GENERAL_HEADING, option


@dataclass(frozen=True)
class TaskOptions:
    HEADING = "Search and classification"

    task: str = option(
        "lm",
        None,
        "What to judge the systems by: a language model, BM25 search, or a linear classifier.",
        choices=("lm", "search", "classify"),
        heading=GENERAL_HEADING,
    )
    data: tuple[str, ...] = option(
        (),
        "FILE",
        "For search: a KorQuAD-shaped file, a BEIR folder, or records with a query and a passage. "
        "For classify: records with a text and a label. May repeat.",
    )
    test_data: tuple[str, ...] = option(
        (),
        "FILE",
        "For classify: the records to test on. By default, a fifth of --data is held out.",
    )
    query_field: str | None = option(
        None, "PATH", "The field or column of the query, if it has no usual name such as question."
    )
    passage_field: str | None = option(
        None, "PATH", "The field or column of the passage, if it has no usual name such as context."
    )
    negative_field: str | None = option(
        None, "PATH", "For search: a field of passages that are not relevant, to add to the others."
    )
    label_field: str | None = option(
        None,
        "PATH",
        "For classify: the field or column of the label, if it has no usual name; --field names "
        "the text. For search: that of the passage's relevance, where 0 is not relevant.",
    )
    content_morphemes: bool = option(
        False,
        None,
        "Add a row for each analyser, with only its content morphemes: no particles, endings, "
        "affixes or punctuation.",
    )
    prefix_space: bool = option(
        False,
        None,
        "Add a row for each tokenizer, with a space put before each text, so that a text's first "
        "word is cut like any other.",
    )
