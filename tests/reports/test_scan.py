import csv
import io
import json
import os
import sys

import pytest

from inktrace.engine import Engine

FORMATS = ("text", "json", "jsonl", "csv", "sarif", "markdown", "html")


def test_json_has_the_documented_shape(repo, run, flagged, terse):
    repo.write({"a.py": flagged["inventory.py"], "b.py": terse(), "c.swift": "let a = 1"})
    done = run("scan", "--format", "json")
    assert (done.status, done.json["schema"], done.json["outcome"]) == (0, 1, "flagged")
    assert {path: file["outcome"] for path, file in done.files.items()} == {"a.py": "flagged", "b.py": "not_flagged"}
    unit = done.files["b.py"]["units"][0]
    assert (unit["detector"], unit["name"], unit["start_line"], unit["end_line"]) == ("code", "crc0", 1, 8)
    assert 0 <= unit["score"] <= 1
    assert unit["model"].startswith("builtin-code@")
    assert done.json["not_read"] == {".swift": 1}


def test_the_installed_command_fails_only_when_asked(repo, inktrace, flagged, terse):
    repo.write({"a.py": flagged["inventory.py"], "b.py": terse()})
    assert inktrace("scan", "a.py").returncode == 0
    assert inktrace("scan", "a.py", "--fail").returncode == 1
    assert inktrace("scan", "b.py", "--fail").returncode == 0


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_reports_a_broken_file_and_scores_the_rest(repo, run, flagged, form):
    repo.write({"a.py": flagged["inventory.py"], "binary.py": b"\0\1\2"})
    done = run("scan", "--format", form, "--fail")
    assert done.status == 1
    assert "load_inventory" in done.out
    assert "binary.py" in done.out
    assert "binary file" in done.out


@pytest.mark.parametrize("form", FORMATS)
def test_an_empty_folder_is_never_not_flagged(repo, run, form):
    done = run("scan", "--format", form)
    assert done.status == 0
    assert "nothing to score" in done.out + done.err
    if form == "json":
        assert (done.json["outcome"], done.json["files"]) == ("skipped", [])


def test_a_named_file_that_cannot_be_read_is_status_2(repo, run, terse):
    repo.write({"a.py": terse(), "binary.py": b"\0"})
    assert run("scan", ".").status == 0
    done = run("scan", "a.py", "missing.py")
    assert done.status == 2
    assert "missing.py: error: no such file" in done.out
    assert "Scored 2 functions" in done.out


def test_a_fault_in_one_file_does_not_end_the_scan_and_is_not_cached(repo, run, terse, monkeypatch):
    repo.write({"a.py": terse(1), "b.py": terse(2)})
    scan_document = Engine.scan_document
    with monkeypatch.context() as patch:
        patch.setattr(Engine, "scan_document", lambda self, d: 1 / 0 if d.path == "a.py" else scan_document(self, d))
        files = run("scan", "--format", "json").files
    assert "ZeroDivisionError" in files["a.py"]["reason"]
    assert files["b.py"]["outcome"] == "not_flagged"
    assert run("scan", "--format", "json").files["a.py"]["outcome"] == "not_flagged"


def test_a_folder_follows_gitignore_and_gitattributes(repo, run, terse):
    rules = {".gitignore": "out/\n", ".gitattributes": "made.py linguist-generated\nlib/** linguist-vendored\n"}
    repo.write(rules | dict.fromkeys(["own.py", "made.py", "lib/x.py", "out/y.py"], terse()))
    done = run("scan", "--format", "json")
    assert list(done.files) == ["own.py"]
    assert done.json["not_read"]["python"] == 2


def test_standard_input(repo, run, flagged):
    code, prose = flagged["inventory.py"].encode(), flagged["guide.md"].encode()

    def detectors(*words, stdin):
        return {unit["detector"] for unit in run("scan", "-", "--format=json", *words, stdin=stdin).files["-"]["units"]}

    assert detectors(stdin=prose) == {"hc3"}
    assert detectors("--detector", "editlens", stdin=prose) == {"editlens"}
    assert detectors("--language", "python", stdin=code) == {"code"}
    assert run("scan", "-", "--format", "json").json["outcome"] == "too_short"
    assert run("scan", "-", stdin=b"\0\1").status == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-", "--detector", "code"], "needs --language"),
        (["-", "a.py"], "cannot be scanned together"),
        (["-", "--staged"], "cannot be scanned together"),
        (["a.py", "--language", "go"], "is for standard input"),
        (["--staged", "--diff", "main"], "not allowed with"),
        (["--diff", "nowhere"], "'nowhere' is not a commit"),
        (["--diff", ""], "needs a revision"),
        (["--staged", "typo"], "typo: no such file"),
        (["--target-fpr", "5"], "must be from"),
        (["--jobs", "0"], "1 or more"),
        (["-o", "no/folder/report.json"], "cannot write"),
        (["a.py", "-o", "a.py"], "would replace a.py"),
        (["-o", "a.py", "."], "is not a report"),
        (["--nn", "nowhere"], "is not a folder"),
    ],
)
def test_a_wrong_command_line_is_explained(repo, run, terse, words, message):
    repo.commit({"a.py": terse()})
    done = run("scan", *words)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert (repo.root / "a.py").read_text() == terse()


def test_staged_scores_the_index_and_only_what_is_new(repo, run, flagged, terse):
    repo.commit({"old.py": flagged["inventory.py"]})
    repo.write({"src/new.py": terse(), "guide.md": flagged["guide.md"]})
    repo.git("add", "-A")
    repo.write({"src/new.py": ""})
    files = run("scan", "--staged", "--format", "json").files
    assert {path: file["outcome"] for path, file in files.items()} == {
        "guide.md": "flagged",
        "src/new.py": "not_flagged",
    }
    os.chdir("src")
    assert list(run("scan", "--staged", ".", "--format", "json").files) == ["src/new.py"]


def test_diff_reports_the_verdict_and_the_disclosure(repo, run, flagged, terse):
    base = repo.commit({"old.py": terse()})
    repo.commit({"a.py": flagged["inventory.py"]}, "Add stock\n\nAssisted-by: Claude")
    done = run("scan", "--diff", f"{base}..HEAD", "--format", "json", "--fail")
    assert (done.status, list(done.files), done.json["disclosure"]["state"]) == (1, ["a.py"], "declared_ai")
    for form in ("text", "markdown", "html"):
        assert "declared AI" in run("scan", "--diff", base, "--format", form).out


def test_json_lines_and_csv_hold_what_json_holds(repo, run, flagged, terse):
    repo.write({"a.py": flagged["inventory.py"], "b.py": terse(), "empty.py": ""})
    whole = run("scan", "--format", "json").json
    *files, summary = run("scan", "--format", "jsonl").lines
    assert files == [{"type": "file", **file} for file in whole["files"]]
    assert summary == {"type": "summary", **{key: value for key, value in whole.items() if key != "files"}}
    done = run("scan", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(done.out)))
    expected = [(file["path"], unit["name"], unit["score"]) for file in whole["files"] for unit in file["units"]]
    assert [(row["path"], row["name"], float(row["score"])) for row in rows[:-1]] == expected
    assert (rows[-1]["path"], rows[-1]["outcome"]) == ("empty.py", "skipped")
    assert "Verdict: flagged" in done.err


def test_csv_holds_no_formula(repo, run, flagged):
    repo.write({"=1+1.md": flagged["guide.md"].replace("In today", "@SUM(A1) today")})
    rows = list(csv.reader(io.StringIO(run("scan", "--format", "csv").out)))
    assert rows[1][0] == "'=1+1.md"
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]


def test_output_takes_its_format_from_its_name_and_is_not_scanned(repo, run, flagged):
    repo.write({"a.py": flagged["inventory.py"]})
    for _ in range(2):
        done = run("scan", "-o", "report.md")
        assert (done.out, "in 1 file." in done.err) == ("", True)
    assert (repo.root / "report.md").read_text("utf-8").startswith("### inktrace: flagged")


def test_a_failed_run_leaves_the_last_report(repo, run, terse):
    repo.write({"a.py": terse()})
    run("scan", "-o", "report.json")
    assert run("scan", "-o", "report.json", "--model", "code=./nowhere").status == 2
    assert json.loads((repo.root / "report.json").read_text())["outcome"] == "not_flagged"
    assert sorted(path.name for path in repo.root.iterdir()) == [".git", "a.py", "report.json"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("form", FORMATS)
def test_odd_names_stay_text(repo, run, flagged, form):
    repo.write({"\x1b[2J[bold]x\n.py": flagged["inventory.py"], os.fsdecode(b"caf\xe9.md"): flagged["guide.md"]})
    done = run("scan", "--format", form)
    assert done.status == 0
    assert "caf" in done.out
    assert "\x1b" not in done.out
