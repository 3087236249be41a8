"""Words that the dictionary lacks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from korean_tok.counting.inputs import Corpus, Inputs
from korean_tok.support import files, guard
from korean_tok.support.options import accepts, parse_options
from korean_tok.vocabulary import discovery
from korean_tok.vocabulary.discover_options import DiscoverOptions
from korean_tok.vocabulary.new_words import NewWord


@accepts(DiscoverOptions)
def discover(
    corpus: Corpus | None = None,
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
        found = discovery.discover(Inputs.find(corpus, texts, chosen.reading), chosen)
        if output:
            files.write_file(Path(output), "".join(discovery.as_user_words(found)))
    return found
