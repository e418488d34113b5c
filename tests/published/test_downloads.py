import json
import re
import shutil
from dataclasses import replace

import pytest

from inktrace.engine import Engine
from inktrace.errors import InktraceError


@pytest.fixture
def listed(inktrace, repo):
    def run(*arguments):
        done = inktrace("models", "--json", *arguments)
        return done.returncode, {entry["detector"]: entry for entry in json.loads(done.stdout)["models"]}

    return run


def test_the_built_in_models_are_listed(command):
    status, out, _ = command("models")
    assert status == 0
    for detector in ("code", "editlens", "econ", "hc3"):
        assert re.search(
            rf"{detector} +builtin-{detector}@\w+\s+ready; [\d.]+ [kM]B; licence: MIT; source: built in", out
        )


def test_download_ahead_of_time_then_score_offline(inktrace, listed, hub, repo, qwen, copy_of, engine_with, prose):
    folder = hub.models["reneeice/editlens-qwen3-4b-repro"] = copy_of(qwen)
    (folder / "README.md").write_text("---\nlicense: apache-2.0\n---\n")
    size = sum(file.stat().st_size for file in folder.iterdir())
    (folder / "training_args.bin").write_bytes(b"not needed")
    repo.write({".inktrace.yaml": "models: {editlens: published}", "notes.md": prose(60)})
    assert listed()[1]["editlens"]["state"] == "not downloaded"
    assert not hub.requests

    status, models = listed("--download")
    entry = models["editlens"]
    assert (status, entry["state"], entry["bytes"], entry["licence"]) == (0, "ready", size, "apache-2.0")
    assert entry["model"] == "reneeice/editlens-qwen3-4b-repro@aaaaaaaaaaaa"

    hub.requests.clear()
    done = inktrace("scan", "notes.md", "--format", "json")
    [unit] = json.loads(done.stdout)["files"][0]["units"]
    assert (unit["model"], done.stderr, hub.requests) == (entry["model"], "", [])
    assert unit["score"] == pytest.approx(engine_with(editlens=qwen).score("editlens", [prose(60)])[0].value, abs=1e-4)


def test_a_download_that_was_cut_short_is_never_used(listed, hub, repo, bert):
    hub.models["owner/name"] = bert
    repo.write({".inktrace.yaml": "models: {hc3: owner/name}"})
    assert listed("--download")[0] == 0
    hub.commit, hub.withheld = "b" * 40, "tokenizer_config.json"
    assert listed("--download")[0] == 2
    _, models = listed("--model", f"editlens=owner/name@{hub.commit}")
    assert (models["hc3"]["model"], models["editlens"]["state"]) == ("owner/name@aaaaaaaaaaaa", "not downloaded")


def test_a_new_revision_needs_new_trust(inktrace, listed, hub, repo, own_predict, functions, tmp_path):
    hub.models["santh-cpu/ai_code_detect"] = own_predict
    repo.write({".inktrace.yaml": "models: {code: published}", "a.py": functions[0]})
    refused = inktrace("scan", "a.py")
    assert refused.returncode == 2 and f"--allow santh-cpu/ai_code_detect@{hub.commit}" in refused.stderr
    assert not (tmp_path / "ran").exists()
    assert inktrace("scan", "a.py", "--trust", f"santh-cpu/ai_code_detect@{hub.commit}").returncode == 0

    assert listed("--allow", f"santh-cpu/ai_code_detect@{hub.commit}")[1]["code"]["state"] == "ready"
    hub.commit = "b" * 40
    status, models = listed("--download")
    assert (status, models["code"]["state"]) == (2, "not allowed")
    assert models["code"]["trust_id"] == f"santh-cpu/ai_code_detect@{hub.commit}"


def test_the_econ_files_are_fetched_once_and_still_need_trust(engine_with, hub, econ, roberta, prose, monkeypatch):
    hub.models["pinned/files"] = econ.folder
    monkeypatch.setattr("inktrace.models.published.cards.ECON_FILES_URL", f"{hub.url}/pinned/files/resolve/commit")
    with pytest.raises(InktraceError, match="run `inktrace models --download`"):
        Engine(replace(engine_with(nn=roberta).settings, downloads=False)).scorer("econ")
    assert not hub.requests
    hub.status = 429
    with pytest.raises(InktraceError, match="rate limit"):
        engine_with(nn=roberta).scorer("econ")
    hub.status = 200
    with pytest.raises(InktraceError, match=econ.trust_id):
        engine_with(nn=roberta).scorer("econ")
    hub.requests.clear()
    [fetched] = engine_with([econ.trust_id], nn=roberta).score("econ", [prose(250)])
    [local] = engine_with([econ.trust_id], econ=econ.folder).score("econ", [prose(250)])
    assert (fetched.value, fetched.nn_margin, hub.requests) == (local.value, local.nn_margin, [])


def test_a_name_follows_the_weights_wherever_they_are(engine_with, bert, tmp_path):
    moved = shutil.copytree(bert, tmp_path / "elsewhere" / bert.name)
    name = engine_with(hc3=bert).scorer("hc3").model.name
    assert engine_with(hc3=moved).scorer("hc3").model.name == name
    with (moved / "model.safetensors").open("r+b") as file:
        file.seek(-1, 2)
        file.write(b"\1")
    assert engine_with(hc3=moved).scorer("hc3").model.name != name
