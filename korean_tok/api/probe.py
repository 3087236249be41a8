"""`probe`: train the same small language model under each tokenizer."""

from collections.abc import Mapping
from typing import Any

from korean_tok.api.argument_types import SystemsArgument
from korean_tok.api.job_options import OutputOptions, ProbeTextOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.corpus import open_corpora
from korean_tok.evaluation.probes import experiment, saving
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.evaluation.probes.split import split_texts
from korean_tok.evaluation.system_loading import list_system_names, load_systems
from korean_tok.report.probe_result import Probe
from korean_tok.support import guard, output_kinds
from korean_tok.support.files import Paths
from korean_tok.support.options import as_list, parse_options
from korean_tok.tokenizer.base import protect_files


@accepts(ProbeTextOptions, OutputOptions, ProbeOptions)
def probe(
    tokenizers: SystemsArgument,
    train: Paths,
    text: Paths | None = None,
    *,
    overwrite: bool = False,
    **options: Any,
) -> Probe:
    """Find which tokenizer makes the better language model.

    The same small model is trained under each, and scored in bits per byte on other text. Lower
    is better.

    Args:
        tokenizers: Tokenizers, or names that `load` takes. Each is tested against the first. The
            keys of a dict name them. An analyser or a function has no vocabulary, and is refused.

    Returns:
        A `Probe`, which shows as a table in a notebook. `to_dict()` has every figure, and
        `to_text()` and `to_html()` render them.

    Example:
        >>> import korean_tok as kt
        >>> from pathlib import Path
        >>> _ = Path("train.txt").write_text("아버지가 학교에서 책을 읽었다", "utf-8")
        >>> _ = Path("test.txt").write_text("학교에서 읽었다", "utf-8")
        >>> tokenizers = kt.train("train.txt", vocab_size=[270, 290])
        >>> result = kt.probe(tokenizers, train="train.txt", text="test.txt")
        >>> [(row["name"], row["bits_per_byte"] > 0) for row in result.to_dict()["systems"]]
        [('polyglot-270', True), ('polyglot-290', True)]
    """
    settings = parse_options(ProbeOptions, options)
    test_paths = as_list(text)
    model_folders = []
    if settings.save_model:
        model_folders = saving.choose_model_folders(
            list_system_names(tokenizers), settings.save_model
        )

    outputs = [(path, output_kinds.MODEL) for path in model_folders]
    with guard.lock_outputs(*outputs, overwrite=overwrite):
        for given in as_list(
            tokenizers.values() if isinstance(tokenizers, Mapping) else tokenizers
        ):
            protect_files(given)
        systems = load_systems(tokenizers, settings.mecab, settings.read_options)
        experiment.check_systems(systems, settings)

        test_corpus, train_corpus = open_corpora([test_paths, train], settings.read_options)
        test_texts = test_corpus.read_by_file("Reading the test text") if test_paths else None
        texts = split_texts(train_corpus.read_by_file("Reading"), test_texts, settings.text_limit)
        return Probe(experiment.run_probe(systems, texts, settings, model_folders))
