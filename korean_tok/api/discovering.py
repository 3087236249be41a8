"""Words that the dictionary lacks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from korean_tok.corpus.corpus import CorpusLike, open_corpus
from korean_tok.support import files, guard
from korean_tok.support.options import accepts, parse_options
from korean_tok.vocabulary import discovery
from korean_tok.vocabulary.discover_options import DiscoverOptions
from korean_tok.vocabulary.new_words import NewWord


@accepts(DiscoverOptions)
def discover(
    corpus: CorpusLike | None = None,
    output: files.PathLike | None = None,
    *,
    texts: Iterable[str] | None = None,
    **options: Any,
) -> list[NewWord]:
    """New nouns, the likeliest first, each with `word`, `tag`, `frequency`, `cut` and `example`.

    `output` writes them as a file that `user_dict` takes.
    """
    with guard.lock_outputs(output):
        chosen = parse_options(DiscoverOptions, options)
        found = discovery.discover(open_corpus(corpus, chosen.reading, texts), chosen)
        if output:
            files.write_file(Path(output), discovery.format_as_user_words(found))
    return found
