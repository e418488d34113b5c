"""Each failure is one line and exit status 2, and never a switch to the built-in model."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest


@pytest.fixture(autouse=True)
def notes(repo, prose, functions):
    repo.write({"notes.md": prose(60), "paper.txt": prose(600), "a.py": functions[0]})


def assert_fails(result, message):
    status, out, error = result
    assert (status, out, error.count("\n")) == (2, "", 1), error
    assert error.startswith("inktrace: ") and message in error, error


def scan_with(command, detector, model):
    return command("scan", "notes.md", "--detector", detector, "--model", f"{detector}={model}")


def run_python(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def test_a_missing_extra(bert):
    program = "import sys; sys.modules['transformers'] = None; from inktrace.cli.main import main; sys.exit(main(%r))"
    arguments = ["scan", "notes.md", "--model", f"editlens={bert}"]
    assert_fails(run_python(program % arguments), "need the torch extra (transformers is not installed)")


def test_the_default_imports_none_of_the_extra():
    program = """
import sys
from inktrace.cli.main import main
import inktrace.training.recipes.run
assert main(["scan", "."]) == main(["paper", "paper.txt"]) == main(["models"]) == 0
sys.exit(", ".join({"torch", "transformers", "sklearn", "huggingface_hub", "joblib"} & set(sys.modules)) or 0)
"""
    status, _, error = run_python(program)
    assert status == 0, error


@pytest.mark.parametrize(
    ("status", "message"), [(429, "rate limit reached"), (404, "does not exist"), (503, "answered HTTP 503")]
)
def test_the_hub_refuses(inktrace, hub, status, message):
    hub.status = status
    done = inktrace("scan", "notes.md", "--model", "editlens=published")
    assert_fails((done.returncode, done.stdout, done.stderr), message)
    assert "reneeice/editlens-qwen3-4b-repro" in done.stderr


def test_no_network(inktrace, hub, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        done = inktrace("scan", "notes.md", "--model", "editlens=published")
    assert_fails((done.returncode, done.stdout, done.stderr), "no network connection")


def test_a_wrong_label_count(command, qwen, copy_of, bert):
    assert_fails(scan_with(command, "hc3", qwen), "has 4 labels; hc3 needs 2")
    assert_fails(scan_with(command, "editlens", copy_of(bert, id2label={"0": "score"})), "has 1 label")
    three = copy_of(bert, id2label={"0": "a", "1": "b", "2": "c"})
    assert_fails(scan_with(command, "editlens", three), "no trained weights for classifier.bias")


def test_a_backbone_without_a_head_is_not_given_a_random_one(command, build):
    assert_fails(scan_with(command, "hc3", build("Bert", "Model")), "no trained weights for classifier")


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_corrupt_or_missing_file(command, bert, copy_of, name):
    folder = copy_of(bert)
    (folder / name).write_bytes((bert / name).read_bytes()[:200])
    assert_fails(scan_with(command, "hc3", folder), str(folder))
    (folder / name).unlink()
    assert_fails(scan_with(command, "hc3", folder), f"{folder} has no ")


@pytest.mark.parametrize("name", ["lr_v3.joblib", "thresholds.json"])
def test_a_corrupt_econ_file(command, econ, name):
    (econ.folder / name).write_bytes(b'{"0.001": {"lr_k2_min": 0.3}}')
    assert_fails(command("paper", "paper.txt", "--nn", econ.folder, "--trust", econ.trust_id), name)


def test_weights_that_give_no_number(command, bert, copy_of):
    from safetensors.torch import load_file, save_file

    folder, weights = copy_of(bert), load_file(bert / "model.safetensors")
    save_file(weights | {"classifier.bias": weights["classifier.bias"] / 0}, folder / "model.safetensors")
    assert_fails(scan_with(command, "hc3", folder), "not a number")


def test_too_little_memory(command, bert, copy_of):
    assert_fails(scan_with(command, "hc3", copy_of(bert, vocab_size=10**12)), "too little memory for")


def test_memory_that_runs_out_while_scoring(command, bert, monkeypatch):
    import torch

    from inktrace.models.published.networks import Transformer

    monkeypatch.setattr(Transformer, "logits", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    assert_fails(scan_with(command, "hc3", bert), "cannot score: too little memory")


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("def predict(code): return 'AI'", 'predict() returned "AI"'),
        ("input('Continue?')", "EOFError"),
        ("import os; os._exit(9)", "stopped with status 9"),
    ],
)
def test_a_faulty_model_py(command, own_predict, program, message):
    (own_predict / "model.py").write_text(program)
    arguments = "scan", "a.py", "--model", f"code={own_predict}"
    trust_id = command(*arguments)[2].split("--allow ")[1].split()[0]
    assert_fails(command(*arguments, "--trust", trust_id), message)


def test_a_choice_that_is_nothing(command, bert, monkeypatch):
    assert_fails(scan_with(command, "hc3", "./absent"), "is not builtin, published, a hub id (owner/name) or a folder")
    assert_fails(command("paper", "paper.txt", "--nn", "absent"), "--nn: absent is not a folder")
    assert_fails(command("paper", "paper.txt", "--nn", "."), "has no config.json")
    monkeypatch.setenv("INKTRACE_DEVICE", "tpu")
    assert_fails(scan_with(command, "hc3", bert), "INKTRACE_DEVICE is 'tpu'")


def test_the_choice_of_device_and_precision(monkeypatch):
    """Only the choice is tested here: nothing runs on a GPU."""
    import torch

    from inktrace.models.published import devices

    monkeypatch.delenv("INKTRACE_DEVICE")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (10e9, 16e9))
    monkeypatch.setattr(devices.psutil, "virtual_memory", lambda: SimpleNamespace(available=20e9))
    assert devices.place("4B", 4 * 10**9, torch.bfloat16) == ("cuda", torch.bfloat16)
    assert devices.place("small", 10**8, torch.float32) == ("cuda", torch.float32)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: False)
    assert devices.place("4B", 4 * 10**9, torch.bfloat16) == ("cpu", torch.float32)
