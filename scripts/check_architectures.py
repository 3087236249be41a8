"""Extend and prune a tiny random model of each architecture that transformers knows.

    python scripts/check_architectures.py [MODEL_TYPE ...]

Each result is judged here, apart from adapt's own checks: both models read the same sentences
through AutoTokenizer, and must give the same logits. A refused model is then adapted with
--no-check and judged too, which shows whether the refusal was needed.
"""

import logging
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import torch
import transformers
from transformers.models.auto import modeling_auto

import korean_tok as kt
from korean_tok.support.shipped import read_english_lines, read_sample_lines

MAPPINGS = [
    modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
    modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
]
ENGLISH = read_english_lines()
SENTENCES = ENGLISH[:2]
MAX_PARAMETERS = 30_000_000
# The settings that make a model small, under the names that the architectures give them.
SMALL = {
    32: "hidden_size d_model n_embd emb_dim dim embed_dim embedding_size word_embed_proj_dim "
    "attention_hidden_size out_hidden_size",
    48: "intermediate_size d_ff ffn_dim encoder_ffn_dim decoder_ffn_dim moe_intermediate_size "
    "shared_expert_intermediate_size hidden_dim ffn_hidden_size dff d_inner",
    16: "head_dim d_kv d_head global_head_dim hidden_size_per_layer_input rotary_dim",
    2: "num_attention_heads num_key_value_heads n_head n_heads num_heads encoder_attention_heads "
    "decoder_attention_heads num_hidden_layers n_layer n_layers num_layers encoder_layers "
    "decoder_layers num_decoder_layers depth num_experts_per_tok",
    4: "num_experts num_local_experts n_routed_experts",
    1: "n_group topk_group",
    0: "num_kv_shared_layers",
}


def shrink_settings(settings, tokenizer):
    sizes = {key: size for size, keys in SMALL.items() for key in keys.split()}
    sizes |= dict.fromkeys(("vocab_size", "vocab_size_per_layer_input"), tokenizer.vocab_size)
    small = {}
    for key, value in settings.items():
        if key in sizes and type(value) is int:
            value = sizes[key]
        elif key == "per_layer_config":
            continue
        elif isinstance(value, dict) and key.endswith(("config", "encoder", "decoder")):
            value = shrink_settings(value, tokenizer)
        elif isinstance(value, list) and len(value) == settings.get("num_hidden_layers"):
            value = [value[0], value[-1]]
        elif key.endswith(("token_id", "token_index")) or key == "pad_index":
            role_id = tokenizer.role_ids().get(key.partition("_")[0])
            value = role_id or tokenizer.matched_whole()["<other>"]
        small[key] = value
    return small


def compute_logits(folder, model_class):
    """Return the logits of the sentences by token, and the tokens that the config's ids name."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = model_class.from_pretrained(folder).eval()
    batch = tokenizer(SENTENCES, padding=True, return_tensors="pt", return_token_type_ids=False)
    if model.config.is_encoder_decoder:
        batch["decoder_input_ids"] = batch["input_ids"]
    torch.manual_seed(0)
    with torch.no_grad():
        logits = model(**batch).logits
    named = {
        key: tokenizer.convert_ids_to_tokens(value)
        for config in (model.config, model.config.get_text_config())
        for key, value in vars(config).items()
        if key.endswith(("token_id", "token_index")) and isinstance(value, int)
    }
    return {token: logits[..., index] for token, index in tokenizer.get_vocab().items()}, named


def make_model(model_type, class_name, tokenizer, folder):
    """Write a tiny model. Return its class and its results, or raise if it does not run."""
    model_class = getattr(transformers, class_name)
    config = transformers.AutoConfig.for_model(model_type)
    config = config.from_dict(shrink_settings(config.to_dict(), tokenizer))
    with torch.device("meta"):
        assert model_class(config).num_parameters() < MAX_PARAMETERS
    model = model_class(config)
    for parameter in model.parameters():  # many start at zero, which would hide a wrong row
        parameter.data += 0.02 * torch.randn_like(parameter)
    tokenizer.save(folder)
    (folder / "korean_tok.json").unlink()
    model.save_pretrained(folder)
    results = compute_logits(folder, model_class)
    assert is_right(folder, model_class, results), "it differs from itself when it is loaded again"
    return model_class, results


def is_right(folder, model_class, original):
    old_logits, old_named = original
    try:
        new_logits, new_named = compute_logits(folder, model_class)
    except Exception:
        return False
    korean = read_sample_lines()
    their_ids = transformers.AutoTokenizer.from_pretrained(folder)(korean, add_special_tokens=False)
    shared = sorted(old_logits.keys() & new_logits.keys())
    old, new = (torch.stack([logits[t] for t in shared], -1) for logits in (old_logits, new_logits))
    return (
        their_ids["input_ids"] == kt.load(folder / "tokenizer.json").encode_batch(korean)
        and old_named.items() <= new_named.items()
        and old.shape == new.shape
        and torch.allclose(old.log_softmax(-1), new.log_softmax(-1), atol=1e-4)
    )


def judge(work, tokenizer, model_class, original):
    output = work / "adapted"
    try:
        record = kt.adapt(work / "model", tokenizer, output)
    except kt.InputError as error:
        if "failed the check" not in str(error):
            return "refused by a rule", error
        kt.adapt(work / "model", tokenizer, output, check=False)
        was_needed = not is_right(output, model_class, original)
        return "refused by a check" if was_needed else "refused by a check, though it runs", error
    if not is_right(output, model_class, original):
        return "WRONG", record["checks"]
    not_run = [check["detail"] for check in record["checks"] if not check["passed"]]
    return "right, with a check not run" if not_run else "right", not_run


def main(only):
    # The special tokens come last, as Qwen's do, so that pruning moves them.
    base = kt.train(texts=ENGLISH, method="bpe", pattern="qwen2", vocab_size=600)
    roles = {"bos": "<s>", "eos": "</s>", "pad": "<pad>"}
    base = kt.extend(base, texts=["가나"], add=3, special_tokens=["<other>"], **roles)
    changed = {
        "extended": kt.extend(base, texts=read_sample_lines(), add=150),
        "pruned": kt.prune(base, texts=SENTENCES),
    }
    class_names = {}
    for mapping in MAPPINGS:
        class_names = dict(mapping) | class_names

    counts = defaultdict(Counter)
    for model_type in only or sorted(class_names):
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch)
            try:
                made = make_model(model_type, class_names[model_type], base, work / "model")
            except Exception as error:
                print(f"{model_type}: no tiny model could be made: {error!r:.100}", flush=True)
                continue
            for change, tokenizer in changed.items():
                verdict, detail = judge(work, tokenizer, *made)
                counts[change][verdict] += 1
                print(f"{model_type}, {change}: {verdict} {detail or ''}", flush=True)
    for change, verdicts in counts.items():
        print(change, verdicts.total(), dict(verdicts))
    if any(verdicts["WRONG"] for verdicts in counts.values()):
        sys.exit("Some adapted models are wrong.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.getLogger("korean_tok").setLevel(logging.ERROR)
    transformers.utils.logging.set_verbosity(logging.CRITICAL)
    transformers.utils.logging.disable_progress_bar()
    main(sys.argv[1:])
