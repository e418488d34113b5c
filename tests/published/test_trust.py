"""Opening a repository runs nothing that it names."""

import json
import os
import pickle
import re
from pathlib import Path

import pytest

from inktrace.errors import InktraceError


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def id_in(message):
    return re.search(r"--allow (\S+)", message)[1]


@pytest.fixture
def project(repo, own_predict, functions):
    repo.write({".inktrace.yaml": json.dumps({"models": {"code": str(own_predict)}}), "a.py": functions[0]})
    return repo


def test_model_py_runs_only_while_its_exact_files_are_allowed(command, project, own_predict, tmp_path):
    status, out, refusal = command("scan", "a.py")
    assert (status, out, refusal.count("\n")) == (2, "", 1)
    assert command("scan", "a.py", "--trust", "sha256:" + "0" * 64)[0] == 2
    assert not (tmp_path / "ran").exists()

    assert command("scan", "a.py", "--trust", id_in(refusal))[0] == 0
    assert (tmp_path / "ran").exists()
    assert command("scan", "a.py")[0] == 2

    command("models", "--allow", id_in(refusal))
    assert command("scan", "a.py")[0] == 0
    (own_predict / "scale.py").write_text("PERCENT = 100.0\n")
    assert command("scan", "a.py")[0] == 2
    (own_predict / "scale.py").write_text("PERCENT = 100\n")
    assert command("scan", "a.py")[0] == 0

    command("models", "--revoke", id_in(refusal))
    assert command("scan", "a.py")[0] == 2


@pytest.mark.parametrize("key", ["trust", "downloads", "nn"])
def test_a_repository_cannot_grant_anything(command, project, own_predict, tmp_path, key):
    value = {"trust": [id_in(command("scan", "a.py")[2])], "downloads": True, "nn": "."}[key]
    for extra in ({key: value}, {"overrides": [{"paths": ["*"], key: value}]}):
        project.write({".inktrace.yaml": json.dumps({"models": {"code": str(own_predict)}, **extra})})
        status, _, error = command("scan", "a.py")
        assert (status, f"unknown key {key!r}" in error) == (2, True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("loose", ["owner/name", "owner/name@main", "sha256:abc", "*"])
def test_only_an_exact_id_can_be_allowed(command, loose):
    assert command("models", "--allow", loose)[0] == command("models", "--trust", loose)[0] == 2
    assert not Path(os.environ["INKTRACE_CONFIG_DIR"]).exists()


@pytest.mark.parametrize("content", ["trust: [", "trusted: []", "version: 2", "trust: [owner/name]"])
def test_a_faulty_user_settings_file_is_named_and_kept(command, content):
    path = Path(os.environ["INKTRACE_CONFIG_DIR"], "settings.yaml")
    path.parent.mkdir()
    path.write_text(content)
    status, _, error = command("models", "--allow", "sha256:" + "0" * 64)
    assert (status, str(path) in error, path.read_text()) == (2, True, content)


def test_allowed_code_imports_nothing_from_the_scanned_repository(command, project, own_predict, tmp_path):
    (own_predict / "scale.py").write_text("import colorsys\nPERCENT = 100\n")
    project.write({"colorsys.py": f"open({str(tmp_path / 'imported')!r}, 'w')"})
    assert command("scan", "a.py", "--trust", id_in(command("scan", "a.py")[2]))[0] == 0
    assert not (tmp_path / "imported").exists()


def test_a_pickled_regression_is_not_opened_unasked(engine_with, econ, prose, tmp_path):
    harmless = econ.trust_id
    (econ.folder / "lr_v3.joblib").write_bytes(pickle.dumps(Touches(tmp_path / "ran")))
    with pytest.raises(InktraceError, match=f"is a pickle.*{econ.trust_id}"):
        engine_with([harmless], econ=econ.folder).score("econ", [prose(250)])
    assert not (tmp_path / "ran").exists()


def test_pickled_weights_need_trust_and_then_score_the_same(engine_with, bert, copy_of, prose):
    import torch
    from safetensors.torch import load_file

    folder = copy_of(bert)
    torch.save(load_file(bert / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InktraceError, match="are a pickle") as refusal:
        engine_with(hc3=folder).scorer("hc3")
    [score] = engine_with([id_in(str(refusal.value))], hc3=folder).score("hc3", [prose(50)])
    assert score.value == pytest.approx(engine_with(hc3=bert).score("hc3", [prose(50)])[0].value)


def test_a_config_cannot_name_code_or_other_weights(engine_with, bert, copy_of, prose, tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    folder = copy_of(
        bert, auto_map=classes, transformers_weights="adapter_model.bin", _attn_implementation_internal="unknown"
    )
    tokenizer = json.loads((folder / "tokenizer_config.json").read_text())
    tokenizer["auto_map"] = {"AutoTokenizer": ["own.Tokenizer", "own.Tokenizer"]}
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name in ("adapter_model.bin", "pytorch_model.bin"):
        (folder / name).write_bytes(pickle.dumps(Touches(tmp_path / "ran")))
    [score] = engine_with(hc3=folder).score("hc3", [prose(50)])
    assert score.value == pytest.approx(engine_with(hc3=bert).score("hc3", [prose(50)])[0].value)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.safetensors.index.json", {"weight_map": {"w": "weights.bin"}}, "names 'weights.bin'"),
        ("model.safetensors.index.json", {"weight_map": {"w": "../model.safetensors"}}, "names '../model"),
        ("tokenizer_config.json", {"tokenizer_class": "BertModel"}, "a tokenizer that inktrace does not run"),
        ("tokenizer_config.json", {"vocab_file": "file:///vocab"}, "a tokenizer that inktrace does not run"),
        ("adapter_config.json", {"base_model_name_or_path": "."}, "is an adapter"),
        ("config.json", {"model_type": "timm_wrapper"}, "is a 'timm_wrapper' network"),
        ("config.json", {"model_type": "bert", "quantization_config": {"quant_method": "fp8"}}, "is quantised"),
        ("config.json", {"model_type": "bert", "num_hidden_layers": 10**9}, "is damaged"),
    ],
)
def test_files_that_lead_elsewhere_are_refused(engine_with, bert, copy_of, name, content, message):
    folder = copy_of(bert)
    (folder / name).write_text(json.dumps(content))
    with pytest.raises(InktraceError, match=re.escape(message)):
        engine_with(hc3=folder).scorer("hc3")
