"""`adapt`: giving a model another vocabulary. The result is checked before it takes its place.

Writing the model needs no torch, so the modules that do are imported only where they are used.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from korean_tok.adaptation import config_ids, model_writer, verify
from korean_tok.adaptation.adapt_options import TUNE_METHOD, TUNE_RATES, TUNE_SIZE, AdaptOptions
from korean_tok.adaptation.adapted_model import AdaptedModel
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.companions import add_model_companions, update_processor_template
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.known_limits import check_known_limits
from korean_tok.analysis.analysers import build_default_analyser
from korean_tok.corpus import sampling
from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.modeling.streams import Stream
from korean_tok.support import output_kinds
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.support.files import dump_json, write_file
from korean_tok.support.progress import log
from korean_tok.tokenizer import auto_tokenizer, folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.llama_style import convert_for_transformers

_WARNING_LOSS_RISE = 0.05  # from the original to the tuned model


class AdaptCorpora(NamedTuple):
    test: Corpus  # of --text
    tune: Corpus


def _check_options(options: AdaptOptions, corpora: AdaptCorpora, id_map: IdMap) -> None:
    """Refuse options that would have no effect."""
    has_tune_options = options.tune_method or options.tune_rate or options.tune_size is not None
    if has_tune_options and not corpora.tune.is_given:
        raise InputError(
            "--tune-method, --tune-size and --tune-rate are for --tune. Give that its corpus."
        )
    has_reading_options = options.read_options != ReadOptions(offline=options.read_options.offline)
    if has_reading_options and not corpora.test.is_given and not corpora.tune.is_given:
        raise InputError("the reading options are for --text and --tune. Leave them out.")
    if corpora.tune.is_given and not id_map.pieces:
        raise InputError("--tune trains the new rows, and there are none. Leave it out.")
    if options.embedding_init == "pieces" and not id_map.pieces:
        raise InputError("--embedding-init starts the new rows, and there are none. Leave it out.")


def _check_runnable(model: Checkpoint, tokenizers: Sequence[Tokenizer]) -> None:
    """Refuse a model that cannot be run here on text from each of these tokenizers."""
    require("torch", "torch")
    require("transformers", "transformers")
    from korean_tok.adaptation import language_model

    language_model.check_causal(model)
    for tokenizer in tokenizers:
        if "eos" not in tokenizer.role_ids():
            raise InputError(
                f"--text and --tune end each text with EOS, and {tokenizer.name} has none. Give it "
                "one with --eos when you make it."
            )


def _read_texts(corpora: AdaptCorpora, options: AdaptOptions) -> tuple[list[str], list[str]]:
    """Return the texts to score, and a sample to tune on that holds none of them."""
    test_texts: list[str] = []
    tune_texts: list[str] = []
    if corpora.test.is_given:
        test_texts = list(corpora.test.read_texts("Reading"))
    if corpora.tune.is_given:
        test_set = set(test_texts)
        unseen = (text for text in corpora.tune.read_texts("Reading") if text not in test_set)
        size = TUNE_SIZE if options.tune_size is None else options.tune_size
        tune_texts = sampling.sample_to_size(unseen, size)

    if corpora.test.is_given and not test_texts:
        raise InputError("--text holds no text. Check the files, and --field.")
    if corpora.tune.is_given and not tune_texts:
        raise InputError(
            "--tune holds no text that fits --tune-size and is not also in --text. Give other text."
        )
    return test_texts, tune_texts


def _tune(
    adapted: AdaptedModel, texts: list[str], options: AdaptOptions
) -> tuple[dict[str, Any], Path]:
    """Tune the written model. Returns the settings for its record, and the run's resume file."""
    from korean_tok.adaptation.tuning.loop import TuningJob, tune_new_rows

    method = options.tune_method or TUNE_METHOD
    rate = options.tune_rate or TUNE_RATES[method]
    stream = Stream.encode(adapted.new, texts)
    resume_file = tune_new_rows(TuningJob(adapted, stream, method, rate))
    return {"bytes": stream.total_bytes, "rate": rate, "method": method}, resume_file


def _score_untuned(adapted: AdaptedModel, texts: list[str]) -> dict[str, Any]:
    """Return the figures of the original and of the written model, which is so far the last."""
    from korean_tok.adaptation.scoring import Scorer

    scorer = Scorer(adapted.old, texts)
    before = scorer.score(adapted.original.folder, adapted.old)
    untuned = scorer.score(adapted.folder, adapted.new)
    return {"before": before, "untuned": untuned, "after": untuned}


def _score_tuned(
    adapted: AdaptedModel, texts: list[str], earlier: dict[str, Any]
) -> dict[str, Any]:
    """Return the tuned model's figures, and warn if they are poor beside the `earlier` ones."""
    from korean_tok.adaptation.scoring import Scorer

    tuned = Scorer(adapted.old, texts).score(adapted.folder, adapted.new)
    bits = tuned["bits_per_byte"]
    original_bits = earlier["before"]["bits_per_byte"]
    if bits and bits > earlier["untuned"]["bits_per_byte"]:
        log.warning("Tuning made the model worse on --text. Give more text, or lower --tune-rate.")
    elif bits and original_bits and bits > (1 + _WARNING_LOSS_RISE) * original_bits:
        log.warning(
            "The tuned model's loss on --text is still %.0f%% above the original's, so it will "
            "write worse Korean. Tune on more text, or train the model next.",
            100 * (bits / original_bits - 1),
        )
    return tuned


def adapt(
    model: Checkpoint,
    tokenizer: Tokenizer,
    output: Path,
    corpora: AdaptCorpora,
    options: AdaptOptions,
) -> dict[str, Any]:
    """Write `model` with `tokenizer` into the folder `output`, and return that folder's record."""
    old = auto_tokenizer.load_folder(model.folder, model.name, build_default_analyser())
    # `new` is the form of the tokenizer that transformers will run.
    new = convert_for_transformers(
        tokenizer, "adapt", "Train one that has, such as --method compact"
    )
    companions = add_model_companions(old, tokenizer)
    new.companions = companions

    # Plan the new model, and check that it can be made.
    id_map = IdMap.build(old, new, model.row_count)
    old_vocab_size = max(old.tokens) + 1
    row_count = model_writer.choose_row_count(model.row_count, old_vocab_size, max(new.tokens) + 1)
    configs = config_ids.update_configs(model, id_map, old, new, row_count)
    check_known_limits(model, configs[folder.MODEL_CONFIG], id_map, new)
    _check_options(options, corpora, id_map)
    if corpora.test.is_given:
        _check_runnable(model, [old, new])
    elif corpora.tune.is_given:
        _check_runnable(model, [new])
    test_texts, tune_texts = _read_texts(corpora, options)

    record: dict[str, Any] = {
        "method": "adapt",
        "model": Path(model.name).name,
        "tokenizer": tokenizer.record or None,
        "vocab_size": new.vocab_size,
        "rows": {"total": row_count, "kept": len(id_map.kept), "new": len(id_map.pieces)},
        "embedding_init": options.embedding_init,
    }
    resume_file = None
    # The folder takes the place of `output` only at the end, with the record as it is by then.
    with folder.write_atomically(output, output_kinds.MODEL, record) as path:
        plan = model_writer.WeightsPlan(id_map, row_count, options.embedding_init)
        after = model_writer.write_weights(model, plan, path)
        record["parameters"] = {"before": model.parameter_count, "after": after}
        for name, content in (companions | tokenizer.files() | new.files()).items():
            write_file(path / name, content)
        for name, config in configs.items():
            (path / name).write_bytes(dump_json(config))
        model_writer.copy_other_files(model, path)
        update_processor_template(path, old, new)

        adapted = AdaptedModel(path, model, old, new, id_map)
        # The checks can come before tuning, since that changes only the new rows.
        if options.check:
            record["checks"] = verify.run_checks(adapted)
        else:
            record["checks"] = verify.skip_checks("--no-check was given")

        if test_texts:
            record["text"] = _score_untuned(adapted, test_texts)
        if tune_texts:
            record["tuned"], resume_file = _tune(adapted, tune_texts, options)
        if test_texts and tune_texts:
            record["text"]["after"] = _score_tuned(adapted, test_texts, record["text"])
    if resume_file:  # only now is the tuned model safe
        resume_file.unlink(missing_ok=True)
    return record
