"""The wheel and a git install, each in an empty environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

# Python imports this at start-up, in worker processes too.
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("inktrace used the network")

sys.addaudithook(refuse)
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_scans_offline_without_training_libraries(source, project_clone, examples, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment)
    scripts = environment / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, project_clone], check=True)
    requirement = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{project_clone.as_uri()}"
    subprocess.run([*pip, "--python", environment, "install", "--no-compile", requirement], check=True)
    installed = subprocess.check_output([*pip[:-1], "--python", environment, "freeze"], text=True).lower()
    assert "tree" in installed
    assert "torch" not in installed
    assert "scikit" not in installed

    shutil.copytree(examples, tmp_path / "work")
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    offline = os.environ | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output(
        [scripts / "inktrace", "scan", "--format", "json"], cwd=tmp_path / "work", env=offline
    )
    outcomes = {file["path"]: file["outcome"] for file in json.loads(output)["files"]}
    assert [outcomes[name] for name in ("inventory.py", "guide.md", "paper.tex")] == ["flagged"] * 3
