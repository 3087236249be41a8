"""`adapt`: a model with another vocabulary. All is checked before anything is written."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from korean_tok.adaptation import config_ids, model_writer
from korean_tok.adaptation.adapt_options import TUNE_RATE, TUNE_SIZE, AdaptOptions
from korean_tok.adaptation.checkpoint import Checkpoint, Role, is_head
from korean_tok.adaptation.fixed_tokens import default_companions
from korean_tok.adaptation.id_map import IdMap
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus import sampling
from korean_tok.corpus.corpus import open_corpora
from korean_tok.evaluation.probes.streams import Stream
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.support.files import dump_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import auto_tokenizer, folder
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.llama_style import for_transformers


def _texts(options: AdaptOptions) -> tuple[list[str], list[str]]:
    """The text to score, and the sample to tune on, which holds none of that."""
    if not options.text and not options.tune:
        return [], []
    test_corpus, tune_corpus = open_corpora([options.text, options.tune], options.reading)
    test = list(test_corpus.read_texts("Reading")) if options.text else []
    held = set(test)
    tune_texts = tune_corpus.read_texts("Reading") if options.tune else ()
    unseen = (text for text in tune_texts if text not in held)
    tune = sampling.sample_to_size(unseen, options.tune_size or TUNE_SIZE)
    if options.text and not test:
        raise InputError("--text holds no text. Check the files, and --field.")
    if options.tune and not tune:
        raise InputError(
            "--tune holds no text that fits --tune-size and is not also in --text. Give other text."
        )
    return test, tune


def _check_for_torch(
    model: Checkpoint, tokenizers: Sequence[Tokenizer], ids: IdMap, options: AdaptOptions
) -> None:
    if not options.tune and (options.tune_size is not None or options.tune_rate):
        raise InputError("--tune-size and --tune-rate are for --tune. Give that its corpus.")
    if not options.text and not options.tune:
        if options.reading != type(options.reading)(offline=options.reading.offline):
            raise InputError("the reading options are for --text and --tune. Leave them out.")
        return
    if options.tune and not ids.pieces:
        raise InputError("--tune trains the new rows, and there are none. Leave it out.")
    require("torch", "torch")
    from korean_tok.adaptation import language_model

    language_model.check_causal(model.folder, model.name)
    for tokenizer in tokenizers:
        if "eos" not in tokenizer.role_ids():
            raise InputError(
                f"--text and --tune end each text with EOS, and {tokenizer.name} has none. Give it "
                "one with --eos when you make it."
            )


def _scored(path: Path, tokenizer: Tokenizer, texts: Sequence[str]) -> dict[str, Any]:
    from korean_tok.adaptation import language_model

    stream = Stream.of(tokenizer, texts)
    found: dict[str, Any] = {"tokens": len(stream.ids) - len(texts), "bits_per_byte": None}
    if lost := [t for n, t in enumerate(texts) if tokenizer.decode(stream.text(n)) != t]:
        log.warning(
            "%s loses text, as in %r, so it gets no bits per byte.", tokenizer.name, lost[0][:60]
        )
    else:
        found["bits_per_byte"] = language_model.bits_per_byte(language_model.opened(path), stream)
    return found


def _tune(path: Path, stream: Stream, new: Sequence[int], rate: float) -> None:
    from korean_tok.adaptation import language_model

    rows = language_model.tuned_rows(language_model.opened(path), stream, new, rate)
    written = Checkpoint.open(str(path))
    for tensor, role in written.roles.items():
        if role is Role.TIED and role not in rows:  # equal copies, which transformers keeps apart
            role = Role.OUTPUT if is_head(tensor.name) else Role.INPUT
        tensor.patch(written.rows, new, rows[role if role in rows else Role.TIED])


def adapt(model: Checkpoint, new: Tokenizer, output: Path, options: AdaptOptions) -> dict[str, Any]:
    """Returns the folder's record."""
    old = auto_tokenizer.of_folder(model.folder, model.name, AnalyserOptions().analyser())
    stock = for_transformers(new, "adapt", "Train one that has, such as --method compact")
    stock.companions = default_companions(new) | new.companions
    ids, old_size = IdMap.between(old, stock, model.rows), max(old.tokens) + 1
    rows = model_writer.rows_for(model.rows, old_size, max(stock.tokens) + 1)
    configs = config_ids.renumbered(model, ids, old, stock, rows)
    _check_for_torch(model, [old, stock] if options.text else [stock], ids, options)
    if old.settings().chat_template and not stock.settings().chat_template:
        log.warning("%s has a chat template, and %s has none, so it is lost.", model.name, new.name)
    test, tune = _texts(options)
    record: dict[str, Any] = {
        "method": "adapt",
        "model": Path(model.name).name,
        "tokenizer": new.record or None,
        "vocab_size": stock.vocab_size,
        "rows": {"total": rows, "kept": len(ids.kept), "new": len(ids.pieces)},
    }
    with folder.write_atomically(output, record) as path:
        before, after = model_writer.write_weights(model, ids, old_size, rows, path)
        record["parameters"] = {"before": before, "after": after}
        model_writer.carry_files(model, path)
        beside = {
            name: stock.companions[name] for name in folder.COMPANIONS if name in stock.companions
        }
        written = beside | new.files() | stock.files()
        for name, content in (written | {n: dump_json(c) for n, c in configs.items()}).items():
            (path / name).write_bytes(content)
        if tune:
            stream, rate = Stream.of(stock, tune), options.tune_rate or TUNE_RATE
            _tune(path, stream, list(ids.pieces), rate)
            record["tuned"] = {"bytes": int(stream.sizes.sum()), "rate": rate}
        if test:
            record["text"] = {
                "before": _scored(model.folder, old, test),
                "after": _scored(path, stock, test),
            }
    return record
