"""`adapt` on models of a few numbers, which are written and read here with numpy alone."""

import json

import numpy as np
import pytest
import tokenizers
from support import write

import korean_tok as kt
from korean_tok.adaptation import model_writer, safetensors_file
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.vocab_tensors import TensorKind
from korean_tok.support import hub
from korean_tok.support.files import list_files

DTYPE_NAMES = {"float32": "F32", "float16": "F16", "int8": "I8"}
# The rows of </s>, 학, 교 and 끝. Their mean is (2, 2).
EMBEDDING = np.array([[0, 2], [1, 0], [5, 4], [2, 2]], np.float32)
TIED_MODEL = {"embed_tokens.weight": EMBEDDING, "layers.0.weight": np.eye(2, dtype=np.float32)}


def write_tensors(path, arrays):
    header = {}
    data = b""
    for name, array in arrays.items():
        header[name] = {
            "dtype": DTYPE_NAMES[array.dtype.name],
            "shape": array.shape,
            "data_offsets": [len(data), len(data) + array.nbytes],
        }
        data += array.tobytes()
    encoded = json.dumps(header).encode()
    write(path, len(encoded).to_bytes(8, "little") + encoded + data)


def read_tensors(path):
    content = path.read_bytes()
    data_start = 8 + int.from_bytes(content[:8], "little")
    assert data_start % 8 == 0
    header = json.loads(content[8:data_start])
    assert header.pop("__metadata__") == {"format": "pt"}
    dtypes = {name: dtype for dtype, name in DTYPE_NAMES.items()}
    arrays = {}
    for name, entry in header.items():
        start, stop = entry["data_offsets"]
        values = np.frombuffer(content[data_start:][start:stop], dtypes[entry["dtype"]])
        arrays[name] = values.reshape(entry["shape"])
    return arrays


def read_json(path):
    return json.loads(path.read_bytes())


@pytest.fixture
def make_model(make_bpe, tmp_path):
    """Write a model over the tokens </s>, 학, 교 and 끝. Keywords go into its config."""

    def make(arrays=TIED_MODEL, **config):
        folder = tmp_path / "model"
        make_bpe("</s> 학 교 끝", eos="</s>").save(folder)
        (folder / "korean_tok.json").unlink()
        write(folder / "config.json", json.dumps({"vocab_size": 4} | config))
        write_tensors(folder / "model.safetensors", arrays)
        return folder

    return make


@pytest.fixture
def new(make_bpe):
    """It moves the old tokens, drops 끝, and adds 학교 and a pad token."""
    return make_bpe("교 학 </s> 학교 <pad>", ["학 교"], eos="</s>", pad="<pad>")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_old_rows_move_with_their_tokens_and_new_rows_start_from_their_pieces(make_model, new, out):
    arrays = TIED_MODEL | {
        "lm_head.weight": (-EMBEDDING).astype(np.float16),
        "lm_head.bias": EMBEDDING[:, 0].copy(),
    }
    record = kt.adapt(make_model(arrays), new, out)
    assert record["rows"] == {"total": 5, "kept": 3, "new": 2}
    assert record["parameters"] == {"before": 8 + 4 + 8 + 4, "after": 10 + 4 + 10 + 5}

    adapted = read_tensors(out / "model.safetensors")
    assert list(adapted) == list(arrays)
    assert np.array_equal(adapted["layers.0.weight"], np.eye(2))
    assert adapted["lm_head.weight"].dtype == np.float16

    # The input row of 학교 is 0.269 of 학's (1, 0) and 0.731 of 교's (5, 4). <pad> gets the mean.
    expected = [[5, 4], [1, 0], [0, 2], [3.924, 2.924], [2, 2]]
    assert adapted["embed_tokens.weight"] == pytest.approx(np.array(expected), abs=1e-3)
    # On the way out the weights are 0.858 and 0.142, which give (1.567, 0.567). The rarity is
    # ln(10 / 200) = -3 and the crowding -4, so the scale is 0.82 + 0.054 + 0.092 = 0.966.
    expected[3] = [2 - 0.966 * 0.433, 2 - 0.966 * 1.433]
    assert -adapted["lm_head.weight"] == pytest.approx(np.array(expected), abs=2e-3)
    assert adapted["lm_head.bias"] == pytest.approx(np.array(expected)[:, 0], abs=2e-3)
    assert kt.load(out).encode("학교") == [3]


@pytest.mark.parametrize(
    ("extra", "kinds"),
    [
        ({}, [TensorKind.TIED]),
        ({"lm_head.weight": EMBEDDING}, [TensorKind.TIED, TensorKind.TIED]),
        ({"lm_head.weight": -EMBEDDING}, [TensorKind.INPUT, TensorKind.OUTPUT]),
        ({"final_logits_bias": EMBEDDING[:, :1].T.copy()}, [TensorKind.TIED, TensorKind.BIAS]),
        # This layer is twice the hidden size wide, which is the vocabulary's size only by chance.
        ({"layers.0.output.weight": -EMBEDDING}, [TensorKind.TIED]),
    ],
)
def test_the_kinds_of_tensors(make_model, extra, kinds):
    folder = make_model(TIED_MODEL | extra, hidden_size=2, type_vocab_size=2)
    assert list(Checkpoint.open(str(folder)).vocab_tensors.values()) == kinds


@pytest.mark.parametrize(
    ("old_rows", "old_size", "new_size", "rows"),
    [
        (100, 100, 117, 117),  # it was not padded
        (100, 101, 117, 117),
        (320, 290, 290, 320),  # the padding has room
        (320, 290, 310, 320),
        (320, 290, 321, 384),  # 320 is a multiple of 64
        (320, 290, 100, 128),
        (512, 290, 513, 640),  # the multiple is at most 128
    ],
)
def test_a_padded_matrix_stays_padded(old_rows, old_size, new_size, rows):
    assert model_writer.choose_row_count(old_rows, old_size, new_size) == rows


def test_old_padding_is_kept_and_new_padding_is_the_mean(make_model, make_bpe, out, monkeypatch):
    monkeypatch.setattr(model_writer, "_BLOCK_ROWS", 4)
    padded = np.concatenate([EMBEDDING, np.array([[70, 70], [80, 80]], np.float32)])
    folder = make_model({"wte.weight": padded}, vocab_size=6)
    for tokens, last_rows in [
        ("</s> 학 교 끝 <a>", [[2, 2], [80, 80]]),
        ("</s> 학 교 끝 <a> <b> <c>", [[2, 2]] * 4),
    ]:
        kt.adapt(folder, make_bpe(tokens), out)
        assert read_tensors(out / "model.safetensors")["wte.weight"][4:].tolist() == last_rows


def test_tensors_stay_in_their_shards(make_model, new, out, monkeypatch):
    monkeypatch.setattr(safetensors_file, "_BLOCK_BYTES", 6)
    folder = make_model()
    (folder / "model.safetensors").unlink()
    weight_map = {"embed_tokens.weight": "a.safetensors", "layers.0.weight": "b.safetensors"}
    for name, file in weight_map.items():
        write_tensors(folder / file, {name: TIED_MODEL[name]})
    write(folder / "model.safetensors.index.json", json.dumps({"weight_map": weight_map}))

    kt.adapt(folder, new, out)
    assert read_json(out / "model.safetensors.index.json") == {
        "metadata": {"total_parameters": 10 + 4, "total_size": 14 * 4},
        "weight_map": weight_map,
    }
    assert np.array_equal(read_tensors(out / "b.safetensors")["layers.0.weight"], np.eye(2))

    write(folder / "model.safetensors.index.json", '{"weight_map": {"a": "../a.safetensors"}}')
    with pytest.raises(kt.InputError, match="does not list files of its own folder"):
        kt.adapt(folder, new, out)


def test_rows_are_overwritten_in_place(make_model):
    path = make_model() / "model.safetensors"
    embedding = safetensors_file.read_header(path).tensors[0]
    embedding.overwrite_rows(4, [3, 1], np.array([[7.0, 8.0], [9.0, 10.0]]))
    assert embedding.read_matrix(4).tolist() == [[0, 2], [9, 10], [5, 4], [7, 8]]


def test_bfloat16_rounds_to_the_nearest_and_a_tie_to_the_even():
    # Just above 1, its values are 1/128 apart.
    values = 1 + np.array([0.49, 0.5, 0.51, 1.5, 2.5]) / 128
    stored = safetensors_file.convert_to_stored(values, "BF16")
    assert ((safetensors_file.convert_to_float32(stored) - 1) * 128).tolist() == [0, 0, 1, 2, 2]


def test_ids_in_the_configs_are_renumbered(make_model, new, out, caplog):
    # The ids move as 0 to 2, 1 to 1 and 2 to 0, and 3 is gone.
    folder = make_model(type_vocab_size=2, text_config={"vocab_size": 4, "eos_token_id": 0})
    generation = {
        "eos_token_id": [0, 3, 2],
        "forced_pad_token_id": None,
        "bos_token_id": 3,
        "image_token_index": -1,
        "suppress_tokens": [2, 3],
        "bad_words_ids": [[1, 2], [2, 3]],
        "forced_decoder_ids": [[2, 2]],
        "sequence_bias": [[[2], 1.5], [[3, 1], 2.5]],
        "lang_to_id": {"ko": 2, "en": 3},
        "use_task_id": False,
        "num_beams": 2,
    }
    write(folder / "generation_config.json", json.dumps(generation))
    kt.adapt(folder, new, out)

    assert read_json(out / "config.json") == {
        "pad_token_id": 4,
        "vocab_size": 5,
        "type_vocab_size": 2,
        "text_config": {"vocab_size": 5, "eos_token_id": 2},
    }
    assert read_json(out / "generation_config.json") == {
        "pad_token_id": 4,
        "eos_token_id": [2, 0],
        "forced_pad_token_id": None,
        "bos_token_id": None,
        "image_token_index": -1,
        "suppress_tokens": [0],
        "bad_words_ids": [[1, 0]],
        "forced_decoder_ids": [[2, 0]],
        "sequence_bias": [[[0], 1.5]],
        "lang_to_id": {"ko": 0},
        "use_task_id": False,
        "num_beams": 2,
    }
    assert "suppress_tokens loses what the tokenizer no longer has: 끝" in caplog.text
    assert "eos_token_id loses" not in caplog.text


@pytest.mark.parametrize(("before", "after"), [(0, 4), ([0, 1], [4, 0, 1]), (3, 4), (None, 4)])
def test_a_role_that_moves_to_another_token_moves_in_the_config(
    make_model, make_bpe, out, before, after
):
    tokenizer = make_bpe("</s> 학 교 에 <end>", eos="<end>")
    kt.adapt(make_model(eos_token_id=before), tokenizer, out)
    assert read_json(out / "config.json")["eos_token_id"] == after


MODULES = json.dumps([{"path": ""}, {"path": "1_Pooling"}, {"path": "2_Dense"}])
KEPT_FILES = {
    "1_Pooling/config.json": "{}",
    "2_Dense/config.json": "{}",
    "LICENSE.txt": "text",
    "README.md": "text",
    "chat_template.json": "{}",
    "modeling_mine.py": "text",
    "modules.json": MODULES,
}
LEFT_FILES = [".git/HEAD", "2_Dense/pytorch_model.bin", "onnx/config.json", "onnx/model.onnx"]
LEFT_FILES += ["consolidated.safetensors", "merges.txt", "tf_model.h5", "training_args.bin"]


@pytest.fixture
def whole_model(make_model):
    """A sentence-transformers model, with the clutter of a real repository."""
    folder = make_model()
    for name, content in (KEPT_FILES | dict.fromkeys(LEFT_FILES, "old")).items():
        write(folder / name, content)
    write_tensors(folder / "2_Dense/model.safetensors", {"linear.weight": EMBEDDING[:2]})
    return folder


def assert_whole(out):
    own_files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    expected = sorted([*KEPT_FILES, *own_files, "2_Dense/model.safetensors"])
    assert read_json(out / "korean_tok.json")["files"] == expected
    assert {name: (out / name).read_text() for name in KEPT_FILES} == KEPT_FILES


def test_every_file_comes_along_but_old_weights_and_the_old_tokenizer(
    whole_model, new, out, caplog
):
    caplog.set_level("INFO")
    new.companions["new_tokens.json"] = b"{}"
    kt.adapt(whole_model, new, out)
    assert_whole(out)
    left = "2_Dense/pytorch_model.bin, consolidated.safetensors, onnx/, tf_model.h5, training_args"
    assert left in caplog.text
    assert "new_tokens.json" in new.companions


def test_the_same_files_come_from_the_hub_and_no_old_weights_are_fetched(
    whole_model, new, out, tmp_path, monkeypatch
):
    names = list_files(whole_model)
    snapshot = tmp_path / "snapshot"

    def fetch(repos, main, beside, offline):
        for name in {*main, *beside} & set(names) - set(list_files(snapshot)):
            write(snapshot / name, (whole_model / name).read_bytes())
        return snapshot / main[0]

    monkeypatch.setattr(hub, "fetch", fetch)
    monkeypatch.setattr(hub, "list_files", lambda repo, commit: names)
    kt.adapt("me/model", new, out)
    assert_whole(out)
    assert set(LEFT_FILES) & set(list_files(snapshot)) == {"merges.txt"}


def test_a_module_that_cannot_come_along_is_refused(whole_model, new):
    write_tensors(whole_model / "2_Dense/model.safetensors", {"linear.weight": EMBEDDING})
    assert_refused(whole_model, new, "2_Dense/ depends on the vocabulary")
    (whole_model / "2_Dense/model.safetensors").unlink()
    assert_refused(whole_model, new, "2_Dense/ are in a pickle")


def test_a_new_tokenizer_takes_over_the_models_template_and_length_limit(make_model, new, out):
    folder = make_model()
    write(folder / "tokenizer_config.json", '{"model_max_length": 77, "eos_token": "</s>"}')
    write(folder / "chat_template.jinja", "{{ messages }}</s>")
    kt.adapt(folder, new, out)
    assert read_json(out / "tokenizer_config.json")["model_max_length"] == 77
    assert (out / "chat_template.jinja").read_text() == "{{ messages }}</s>"


def test_a_processors_template_follows_the_tokenizers(make_model, new, out):
    folder = make_model()
    write(folder / "chat_template.json", '{"chat_template": "old"}')
    new.companions["chat_template.jinja"] = b"new"
    kt.adapt(folder, new, out)
    assert read_json(out / "chat_template.json") == {"chat_template": "new"}


def test_a_template_that_writes_a_lost_token_is_left_out(make_model, make_bpe, out, caplog):
    folder = make_model()
    write(folder / "chat_template.json", '{"chat_template": "{{ messages }}</s>"}')
    write(folder / "chat_template.jinja", "{{ messages }}</s>")
    kt.adapt(folder, make_bpe("<end> 학", eos="<end>"), out)
    assert not list(out.glob("chat_template.*"))
    assert "lacks its special tokens </s>" in caplog.text


def assert_refused(folder, tokenizer, message, **options):
    with pytest.raises(kt.InputError, match=message):
        kt.adapt(folder, tokenizer, folder.parent / "out", **options)
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"quantization_config": {"quant_method": "awq"}}, r"quantised \(awq\)"),
        ({"decoder_vocab_size": 9}, "vocab_size 4, decoder_vocab_size 9"),
        ({"vocab_size": 291}, "no embedding has the 291 rows"),
        ({"model_type": "roberta", "pad_token_id": 0}, "positions from its pad token"),
        ({"model_type": "qwen2"}, "--pattern qwen2"),
    ],
)
def test_configs_that_are_refused(make_model, new, config, message):
    assert_refused(make_model(**config), new, message)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"a.0.qweight": np.zeros(2, np.int8)}, "qweight is quantised"),
        ({"lm_head.weight": EMBEDDING.astype(np.int8)}, r"quantised \(I8\)"),
        ({"draft.scores": EMBEDDING}, "unknown: draft.scores"),
        ({"lm_head.weight": EMBEDDING.T.copy()}, r"has the shape \[2, 4\]"),
    ],
)
def test_tensors_that_are_refused(make_model, new, extra, message):
    assert_refused(make_model(TIED_MODEL | extra, hidden_size=2), new, message)


def test_a_model_in_the_home_of_an_unknown_user_is_not_found(new, out):
    with pytest.raises(kt.InputError, match="no such model"):
        kt.adapt("~no-such-user/model", new, out)


def test_files_that_are_refused(make_model, new):
    folder = make_model()
    weights = folder / "model.safetensors"
    content = weights.read_bytes()
    write(weights, content[:-4])
    assert_refused(folder, new, "cut short")
    write(weights, content.replace(b"[2, 2]", b"[2, 3]"))
    assert_refused(folder, new, "layers.0.weight does not fill its shape")
    weights.rename(folder / "pytorch_model.bin")
    assert_refused(folder, new, "never opened")
    (folder / "config.json").unlink()
    assert_refused(folder, new, "has no config.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tune_size": "1MB"}, "are for --tune"),
        ({"tune_rate": 0.1}, "are for --tune"),
        ({"tune_method": "distill"}, "are for --tune"),
        ({"field": "text"}, "reading options are for"),
        ({"tune": __file__}, "there are none"),
        ({"embedding_init": "pieces"}, "there are none"),
    ],
)
def test_options_that_would_do_nothing_are_refused(make_model, make_bpe, options, message):
    assert_refused(make_model(), make_bpe("</s> 학"), message, **options)


@pytest.mark.slow
def test_it_never_imports_torch(make_model, new, cli, tmp_path):
    make_model()
    new.save("t")
    write(tmp_path / "blocked/torch.py", "raise SystemExit('torch was imported')")
    cli("adapt", "model", "t", "-o", "out", stdin=b"", PYTHONPATH=str(tmp_path / "blocked"))


def test_it_never_replaces_its_model(make_model, new, cli):
    make_model()
    new.save("t")
    cli("adapt", "model", "t", "-o", "out")
    assert "would be overwritten" in cli("adapt", "out", "t", "-o", "out", status=2).err
    assert "did not write" in cli("adapt", "out", "t", "-o", "model", status=2).err


def test_the_format_of_tokenizers_1_is_refused(make_model, tmp_path):
    """transformers could not load the result, and may not be installed to say so."""
    model = make_model()
    document = read_json(model / "tokenizer.json")
    if tokenizers.__version__ < "1":  # it has no way to write that format
        content = json.dumps(document | {"version": "2.0"})
    else:
        content = tokenizers.Tokenizer.from_str(json.dumps(document)).to_str()
    newer = write(tmp_path / "newer.json", content)
    with pytest.raises(kt.InputError, match="tokenizers 1"):
        kt.adapt(model, newer, tmp_path / "out")
    assert not (tmp_path / "out").exists()
