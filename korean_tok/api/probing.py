"""The same small language model under each tokenizer."""

from typing import Any

from korean_tok.corpus.corpus import open_corpora
from korean_tok.evaluation.probes import experiment, saving
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.evaluation.probes.split import split_texts
from korean_tok.evaluation.systems import Comparables, list_system_names, load_systems
from korean_tok.report.probe_result import Probe
from korean_tok.support.files import Paths
from korean_tok.support.options import accepts, as_list, parse_options
from korean_tok.tokenizer import folder


@accepts(ProbeOptions)
def probe(
    tokenizers: Comparables, train: Paths, text: Paths | None = None, **options: Any
) -> Probe:
    """Train one model on `train` under each tokenizer, and give its bits per byte on `text`.

    With no `text`, some of `train` is held out. A mapping names the tokenizers.
    """
    chosen, text = parse_options(ProbeOptions, options), as_list(text)
    root, reading = chosen.save_model, chosen.reading
    models = saving.choose_model_folders(list_system_names(tokenizers), root) if root else []
    with folder.lock_folders(*models):
        systems = load_systems(tokenizers, chosen.mecab, reading)
        experiment.check_systems(systems, chosen)
        test_corpus, train_corpus = open_corpora([text, train], reading)
        test = test_corpus.read_by_file("Reading the test text") if text else None
        texts = split_texts(train_corpus.read_by_file("Reading"), test, chosen.text_limit)
        return Probe(experiment.run_probe(systems, texts, chosen, models))
