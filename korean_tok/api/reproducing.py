"""The main job: polyglot-ko's recipe and MeCab's vocabulary, against the released tokenizers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korean_tok.corpus.corpus import CorpusLike, open_corpora
from korean_tok.corpus.sampling import HoldOut
from korean_tok.counting.count_options import CountOptions
from korean_tok.evaluation import comparison, references
from korean_tok.evaluation.gold_files import read_gold_sets
from korean_tok.evaluation.systems import System
from korean_tok.report import findings
from korean_tok.report.comparison_result import Comparison
from korean_tok.support import files, guard, shipped
from korean_tok.support.options import accepts, as_list, option, parse_options
from korean_tok.support.progress import log
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.formats.unit_lookup import MorphemeTokenizer
from korean_tok.tokenizer.formats.with_mecab import WithMecab
from korean_tok.training import commands, trainer
from korean_tok.training.methods.catalogue import DEFAULT_SIZE
from korean_tok.training.mixing import Portion
from korean_tok.training.train_options import TrainOptions

_METHODS = (findings.POLYGLOT, findings.MECAB_VOCAB)
_JSON, _PAGE = "comparison.json", "comparison.html"


@dataclass(frozen=True, kw_only=True)
class _Flags:
    """Those that shape the tokenizers. Without --text, some lines are held out."""

    text: tuple[str, ...] = option((), "CORPUS", "")
    training: TrainOptions


@accepts(CountOptions)
def reproduce(
    corpus: CorpusLike | None = None,
    output: files.PathLike = "out",
    *,
    text: files.Paths | None = None,
    gold: files.Paths | None = None,
    vocab_size: int = DEFAULT_SIZE,
    offline: bool = False,
    **options: Any,
) -> Comparison:
    """Train `polyglot` and `mecab-vocab` into `output`, and compare them with the references.

    With no corpus, the morpheme table that ships with the package is the corpus.
    """
    output = Path(output)
    files.check_writable(output, folder=True)
    with (
        folder.lock_folders(*(output / method for method in _METHODS)),
        guard.lock_outputs(output / _JSON, output / _PAGE, is_own=(output / _METHODS[0]).exists),
    ):
        given = options | {"vocab_size": vocab_size, "offline": offline, "text": as_list(text)}
        return _reproduce(as_list(corpus), output, as_list(text), gold, given)


def _reproduce(
    corpus: list[Any],
    output: Path,
    text: list[Any],
    gold: files.Paths | None,
    given: dict[str, Any],
) -> Comparison:
    chosen = parse_options(TrainOptions, given)
    reading, offline = chosen.counting.reading, chosen.counting.reading.offline
    if not corpus:
        log.info("No corpus was given, so the morpheme table in the package is the corpus.")
    train_corpus, test_corpus = open_corpora([corpus or shipped.MORPHEME_TABLE, text], reading)
    texts = test_corpus.read_by_file("Scoring the text") if text else None
    golds = read_gold_sets(gold, offline=offline, encoding=reading.encoding)
    released, golds = references.fetch_references(
        golds, chosen.counting.mecab.analyser(), offline=offline
    )

    # A line held out of the text could still be in the counts beside it.
    held_out = None if texts or train_corpus.counts else HoldOut()
    polyglot, vocab = trainer.train([Portion(train_corpus)], _METHODS, chosen, held_out)
    for tokenizer in (polyglot, vocab):
        commands.record_command(tokenizer, "reproduce", _Flags, given, corpus)
        tokenizer.save(output / tokenizer.name)

    if held_out and held_out.texts:
        log.info("Comparing on %d lines held out of the corpus.", len(held_out.texts))
        texts = iter([("held out", sorted(held_out.texts))])
    assert isinstance(vocab, MorphemeTokenizer)
    mecab = vocab.analyser
    systems = [System(t.name, t) for t in (polyglot, WithMecab(polyglot, mecab), vocab, *released)]
    results = comparison.compare(systems, texts or comparison.load_sample_text(), golds, mecab)
    results.data["findings"] = findings.summarise_reproduction(results.data)
    compared = Comparison(results)
    files.write_file(output / _JSON, files.dump_json(results.data))
    files.write_file(output / _PAGE, compared.to_html())
    return compared
