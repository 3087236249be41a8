"""`discover`: find the words that MeCab's dictionary lacks."""

from collections.abc import Iterable
from typing import Any

from korean_tok.api.argument_types import CorpusArgument
from korean_tok.api.job_options import OutputOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpus
from korean_tok.support import files, guard, output_kinds
from korean_tok.support.options import parse_options
from korean_tok.vocabulary import discovery
from korean_tok.vocabulary.discover_options import DiscoverOptions
from korean_tok.vocabulary.new_words import NewWord


@accepts(OutputOptions, DiscoverOptions)
def discover(
    corpus: CorpusArgument | None = None,
    output: files.PathLike | None = None,
    *,
    texts: Iterable[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> list[NewWord]:
    """Find the nouns in a corpus that MeCab's dictionary lacks. They are guesses, so read them.

    Args:
        corpus: Files, folders, globs or URLs of text, or counts.
        output: A file to write the words to, in the form that `user_dict` takes.
        texts: Strings to search, beside or in place of `corpus`.

    Returns:
        The words, the likeliest first. Each has `word`, `tag`, `frequency`, `cut` (how MeCab cuts
        it now) and `example`.

    Example:
        >>> import korean_tok as kt
        >>> particles = ["는", "를", "가", "의", "에서", "로", "와", "도"]
        >>> texts = [f"우리 쿠버네티스{particle} 본다" for particle in particles]
        >>> kt.discover(texts=texts)[0].word
        '쿠버네티스'
    """
    with guard.lock_outputs((output, output_kinds.WORD_LIST), overwrite=overwrite):
        settings = parse_options(DiscoverOptions, options)
        words = discovery.discover(open_corpus(corpus, settings.read_options, texts), settings)
        if output:
            content = output_kinds.add_checksum(discovery.format_as_user_words(words))
            guard.write_output(output, output_kinds.WORD_LIST, content)
    return words
