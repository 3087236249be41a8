"""`view`: serve a local page that shows how tokenizers cut what is typed into it."""

import webbrowser
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.job_options import USUAL_PORT, ViewOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpora
from korean_tok.corpus.read_options import OFFLINE, ReadOptions
from korean_tok.evaluation import references
from korean_tok.evaluation.system import System
from korean_tok.evaluation.system_loading import Comparables, load_systems
from korean_tok.support import shipped
from korean_tok.support.options import parse_options
from korean_tok.support.progress import log
from korean_tok.tokenizer.formats.unit_lookup import MorphemeTokenizer
from korean_tok.training import trainer
from korean_tok.training.mixing import Portion
from korean_tok.training.train_options import TrainOptions
from korean_tok.viewer.app import create_app
from korean_tok.viewer.server import Viewer, listen


@accepts(ViewOptions, OFFLINE, AnalyserOptions)
def view(tokenizers: Comparables | None = None, **options: Any) -> Viewer:
    """Serve a local page where you type Korean, and see how each tokenizer cuts it.

    This returns once the page is ready, and the server goes on in the background. Only this machine
    can reach it.

    Args:
        tokenizers: The systems to show, a row for each. Each is anything that `load` takes; an
            analyser's name, such as "kiwi"; or a function from a text to its pieces. The keys of a
            dict name them, and so does the label in "label=system". By default they are the
            systems of `reproduce`, which take some seconds to train.

    Returns:
        The running server, which a notebook displays as the page. Its `url` is the page's address,
        and `close()` stops it. It also stops when Python exits, so a script calls `wait()`.

    Example:
        >>> import korean_tok as kt
        >>> tokenizer = kt.train(texts=["학교에 간다"], vocab_size=275)
        >>> with kt.view({"mine": tokenizer}, no_browser=True) as viewer:
        ...     viewer.url.startswith("http://127.0.0.1:")
        True
    """
    settings = parse_options(ViewOptions, options)
    mecab_options = parse_options(AnalyserOptions, options)
    read_options = parse_options(ReadOptions, options)
    mecab = mecab_options.build_analyser()

    # The port comes first, so that one which is taken is reported before any slow work.
    with listen(settings.port, USUAL_PORT) as listener:
        if tokenizers is None:
            systems = _prepare_main_systems(mecab, read_options)
        else:
            systems = load_systems(tokenizers, mecab_options, read_options)
        viewer = Viewer(
            create_app(systems, mecab, has_default_systems=tokenizers is None), listener
        )

    if not settings.no_browser and not webbrowser.open(viewer.url):
        log.info("No browser could be opened. Open the address in one.")
    return viewer


def _prepare_main_systems(mecab: Analyser, read_options: ReadOptions) -> list[System]:
    """Return the systems that `reproduce` compares by default, all with this MeCab."""
    released, _ = references.fetch_references(mecab, with_gold=False, offline=read_options.offline)
    log.info("No system was named, so those of reproduce are trained. That takes some seconds.")
    (table,) = open_corpora([shipped.MORPHEME_TABLE], read_options)
    polyglot, mecab_vocab = trainer.train(
        [Portion(table)], references.MAIN_METHODS, parse_options(TrainOptions, {})
    )
    assert isinstance(mecab_vocab, MorphemeTokenizer)
    mecab_vocab.analyser = mecab  # the table was counted with no user words
    return references.list_main_systems(polyglot, mecab_vocab, released)
