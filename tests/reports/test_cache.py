import os
import shutil
import subprocess
import sys
import time
import zlib
from pathlib import Path

import pytest

import inktrace
from inktrace.batch import scan_targets
from inktrace.detectors.rates import Rates
from inktrace.engine import Engine
from inktrace.files import find_files
from inktrace.folders import cache_folder
from inktrace.settings import CALIBRATION_FILE


def entries():
    return list(cache_folder().glob("results-*/*/*"))


@pytest.fixture
def project(repo, flagged, terse, split_paper):
    repo.write({"a.py": flagged["inventory.py"], "b.py": terse(), "guide.md": flagged["guide.md"], **split_paper})
    return repo


def test_a_second_run_scores_nothing_and_is_identical(project, scored):
    first = Engine().scan(".")
    assert sorted(scored) == ["a.py", "b.py", "guide.md", "main.tex"]
    assert Engine().scan(".") == first
    assert len(scored) == 4


def test_only_changed_content_is_scored_again(project, run, scored, terse):
    run("scan")
    scored.clear()
    before = Path("b.py").stat()
    project.write({"b.py": terse(1)})
    os.utime("b.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("a.py").rename("moved.py")
    files = run("scan", "--format", "json").files
    assert scored == ["b.py"]
    assert (files["b.py"]["units"][0]["name"], files["moved.py"]["outcome"]) == ("crc1", "flagged")


def test_an_included_file_is_part_of_the_key(project, run, split_paper):
    def outcome():
        return run("paper", "main.tex", "--json").json["outcome"]

    assert outcome() == "flagged"
    project.write({"parts/body.tex": "Short."})
    assert outcome() == "too_short"
    Path("parts/body.tex").unlink()
    assert "parts/body" in run("paper", "main.tex", "--json").json["notes"][0]
    project.write(split_paper)
    assert outcome() == "flagged"


def test_the_same_paper_in_two_folders_keeps_its_own_places(repo, run, split_paper):
    repo.write({f"{folder}/{name}": text for folder in "xy" for name, text in split_paper.items()})
    for _ in range(2):
        for folder, file in zip("xy", run("scan", "--format", "json").files.values(), strict=True):
            assert {unit["path"] for unit in file["units"]} == {f"{folder}/parts/body.tex"}


def test_settings_and_flags_are_part_of_the_key(project, run):
    def rates(*words):
        return [
            file["false_positive_rate"] for file in run("scan", "a.py", "b.py", "--format=json", *words).json["files"]
        ]

    assert rates() == [0.005, 0.005]
    assert rates("--target-fpr", "0.05") == [0.05, 0.05]
    assert rates("--detector", "editlens") == [None, None]
    project.write({".inktrace.yaml": "overrides:\n  - paths: [b.py]\n    target_fpr: 0.02\n"})
    assert rates() == [0.005, 0.02]
    project.write({".inktrace.yaml": "exclude: [a.py]\n"})
    assert rates() == [None, 0.005]


def test_a_calibration_is_part_of_the_key(project, run, scored):
    run("scan", "b.py")
    project.write({CALIBRATION_FILE: Rates().to_json()})
    run("scan", "b.py")
    assert scored == ["b.py", "b.py"]


def test_other_weights_and_other_readers_have_their_own_entries(project, tmp_path):
    package = shutil.copytree(Path(inktrace.__file__).parent, tmp_path / "copy" / "inktrace")

    def entries_after_a_scan():
        command = [sys.executable, "-m", "inktrace", "scan", "b.py", "--format", "json"]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(package.parent)}, check=True, capture_output=True)
        return len(entries())

    assert entries_after_a_scan() == 1
    for number, name in enumerate(["weights/code.npz", "weights/rates.json", "readers/functions.py"], 2):
        with (package / name).open("ab") as file:
            file.write(b"\n")
        assert entries_after_a_scan() == number


def test_an_interrupted_run_goes_on_where_it_stopped(project, scored):
    engine = Engine()
    files = scan_targets(engine, find_files(["."], engine.settings).targets)
    next(files), next(files)
    files.close()
    scored.clear()
    Engine().scan(".")
    assert scored == ["guide.md", "main.tex"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:40] + b"xx" + data[42:]]
)
def test_damaged_entries_are_rebuilt(project, run, scored, damage):
    first = run("scan", "--format", "json")
    for entry in entries():
        entry.write_bytes(damage(entry.read_bytes()))
    assert run("scan", "--format", "json") == first
    scored.clear()
    assert (run("scan", "--format", "json"), scored) == (first, [])


def test_a_cache_that_cannot_be_written_changes_nothing(project, run):
    first = run("scan", "--format", "json", "--no-cache")
    assert not cache_folder().exists()
    cache_folder().write_text("a file, not a folder")
    assert run("scan", "--format", "json") == first


def test_two_runs_share_the_cache(project, run, terse):
    project.write({f"f{number}.py": terse(number) for number in range(60)})
    command = ["inktrace", "scan", "--format", "json", "--jobs", "1"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") for _ in range(2)]
    outputs = {process.communicate()[0] for process in runs}
    assert outputs == {run("scan", "--format", "json").out} == {run("scan", "--format", "json", "--no-cache").out}


def test_entries_show_no_text(project):
    Engine().scan(".")
    assert entries()
    for entry in entries():
        stored = entry.read_bytes()
        assert b"inventory" not in stored
        for start in (0, 16):
            with pytest.raises(zlib.error):
                zlib.decompress(stored[start:])


def test_entries_that_go_unused_are_deleted(project, run, scored):
    run("scan")
    old = time.time() - 40 * 24 * 60 * 60
    for path in (*entries(), *cache_folder().glob("results-*/pruned")):
        os.utime(path, (old, old))
    scored.clear()
    run("scan", "b.py")
    assert (len(entries()), scored) == (1, [])
