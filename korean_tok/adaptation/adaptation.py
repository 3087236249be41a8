"""`adapt`: giving a model another vocabulary. All is checked before anything is written.

Only `--text` and `--tune` run the model, so the modules that need torch are imported only for them.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from korean_tok.adaptation import config_ids, model_writer
from korean_tok.adaptation.adapt_options import TUNE_RATE, TUNE_SIZE, AdaptOptions
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.companions import collect_companions
from korean_tok.adaptation.id_map import IdMap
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


class AdaptCorpora(NamedTuple):
    test: Corpus  # of --text
    tune: Corpus


def _check_options(options: AdaptOptions, corpora: AdaptCorpora, id_map: IdMap) -> None:
    """Refuse options that would have no effect."""
    if not corpora.tune.is_given and (options.tune_size is not None or options.tune_rate):
        raise InputError("--tune-size and --tune-rate are for --tune. Give that its corpus.")
    has_reading_options = options.read_options != ReadOptions(offline=options.read_options.offline)
    if has_reading_options and not corpora.test.is_given and not corpora.tune.is_given:
        raise InputError("the reading options are for --text and --tune. Leave them out.")
    if corpora.tune.is_given and not id_map.pieces:
        raise InputError("--tune trains the new rows, and there are none. Leave it out.")


def _check_runnable(model: Checkpoint, tokenizers: Sequence[Tokenizer]) -> None:
    """Refuse a model that cannot be run here on text from each of these tokenizers."""
    require("torch", "torch")
    from korean_tok.adaptation import language_model

    language_model.check_causal(model.folder, model.name)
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
        tune_texts = sampling.sample_to_size(unseen, options.tune_size or TUNE_SIZE)

    if corpora.test.is_given and not test_texts:
        raise InputError("--text holds no text. Check the files, and --field.")
    if corpora.tune.is_given and not tune_texts:
        raise InputError(
            "--tune holds no text that fits --tune-size and is not also in --text. Give other text."
        )
    return test_texts, tune_texts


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
    companions = collect_companions(tokenizer)
    new.companions = companions | tokenizer.companions

    # Plan the new model, and check that it can be made.
    id_map = IdMap.build(old, new, model.row_count)
    old_vocab_size = max(old.tokens) + 1
    row_count = model_writer.choose_row_count(model.row_count, old_vocab_size, max(new.tokens) + 1)
    configs = config_ids.update_configs(model, id_map, old, new, row_count)
    _check_options(options, corpora, id_map)
    if corpora.test.is_given:
        _check_runnable(model, [old, new])
    elif corpora.tune.is_given:
        _check_runnable(model, [new])
    if old.settings().chat_template and not new.settings().chat_template:
        log.warning(
            "%s has a chat template, and %s has none, so it is lost.", model.name, tokenizer.name
        )
    test_texts, tune_texts = _read_texts(corpora, options)

    record: dict[str, Any] = {
        "method": "adapt",
        "model": Path(model.name).name,
        "tokenizer": tokenizer.record or None,
        "vocab_size": new.vocab_size,
        "rows": {"total": row_count, "kept": len(id_map.kept), "new": len(id_map.pieces)},
    }
    # The folder takes the place of `output` only at the end, with the record as it is by then.
    with folder.write_atomically(output, output_kinds.MODEL, record) as path:
        before, after = model_writer.write_weights(model, id_map, old_vocab_size, row_count, path)
        record["parameters"] = {"before": before, "after": after}
        for name, content in (companions | tokenizer.files() | new.files()).items():
            write_file(path / name, content)
        for name, config in configs.items():
            (path / name).write_bytes(dump_json(config))
        model_writer.copy_other_files(model, path)

        if tune_texts:
            from korean_tok.adaptation.tune import tune_new_rows

            stream = Stream.encode(new, tune_texts)
            rate = options.tune_rate or TUNE_RATE
            tune_new_rows(path, stream, list(id_map.pieces), rate)
            record["tuned"] = {"bytes": stream.total_bytes, "rate": rate}
        if test_texts:
            from korean_tok.adaptation.language_model import score_texts

            record["text"] = {
                "before": score_texts(model.folder, old, test_texts),
                "after": score_texts(path, new, test_texts),
            }
    return record
