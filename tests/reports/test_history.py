import csv
import io
import os

import pytest

from inktrace import history
from inktrace.history import Totals


@pytest.fixture
def past(repo, flagged, terse):
    """Commit ids, oldest first."""
    ids = [
        repo.commit({"a.py": terse(1)}, "Start", "2019-03-05T12:00:00Z"),
        repo.commit({"version.py": "N = 2\n"}, "=Bump", "2019-03-06T12:00:00Z"),
        repo.commit({"guide.md": flagged["guide.md"]}, "Write a guide", "2025-06-01T12:00:00Z"),
    ]
    repo.git("switch", "-q", "-c", "topic")
    repo.commit({"stock.py": flagged["inventory.py"]}, "Add stock\n\nAssisted-by: Claude", "2025-07-01T12:00:00Z")
    repo.git("switch", "-q", "main")
    dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2025-08-01T12:00:00Z")
    repo.git(
        "merge", "-q", "--no-ff", "-m", "Merge pull request #7 from someone/topic\n\nTrack stock", "topic", env=dates
    )
    return [*ids, repo.git("rev-parse", "HEAD")]


def test_each_change_is_judged_flagged_and_declared(past, run):
    report = run("history", "--json").json
    assert [change["commit"] for change in report["changes"]] == past[::-1]
    assert [(c["date"], c["subject"], c["judged"], c["flagged"], c["declared"]) for c in report["changes"]] == [
        ("2025-08-01", "#7 Track stock", True, True, True),
        ("2025-06-01", "Write a guide", True, True, False),
        ("2019-03-06", "=Bump", False, False, False),
        ("2019-03-05", "Start", True, False, False),
    ]
    assert [report["baseline"][key] for key in ("changes", "judged", "flagged")] == [2, 1, 0]
    assert [(month["month"], month["flagged"]) for month in report["months"]] == [
        ("2019-03", 0),
        ("2025-06", 1),
        ("2025-08", 1),
    ]


def test_a_change_gets_what_scan_gives_it(past, run):
    for change in run("history", "--json").json["changes"][:-1]:
        commit = change["commit"]
        assert run("scan", "--diff", f"{commit}^..{commit}", "--format", "json").json["outcome"] == change["outcome"]


def test_the_terminal_shows_a_chart_and_the_baseline(past, run):
    out = run("history").out
    rows = {line.split()[0]: line.split() for line in out.splitlines() if line[:4].isdigit()}
    assert rows["2025"][1:7] == ["2", "2", "2", "100.0%", "█", "█"]
    assert "Before 2021: 0 of 1 judged change flagged" in out
    assert "Start" not in out
    assert "Start" in run("history", "--all").out
    assert "there is no baseline" in run("history", "--since", "2025").out


@pytest.mark.parametrize("form", ["text", "json", "jsonl", "csv", "html"])
def test_no_format_names_a_person(past, run, form):
    out = run("history", "--all", "--format", form).out
    assert "Track stock" in out
    assert "test@example.com" not in out
    assert "someone" not in out


def test_csv_has_a_row_for_each_change(past, run):
    rows = list(csv.DictReader(io.StringIO(run("history", "--format", "csv").out)))
    assert [(row["commit"], row["flagged"]) for row in rows[:2]] == [(past[3], "true"), (past[2], "true")]
    assert rows[2]["subject"] == "'=Bump"


def test_choosing_changes(past, repo, run):
    def subjects(*words):
        return [change["subject"] for change in run("history", "--json", *words).json["changes"]]

    assert subjects("--since", "2025-07") == ["#7 Track stock"]
    assert subjects(f"{past[0]}..{past[2]}") == ["Write a guide", "=Bump"]
    assert subjects("--each-commit", "--since", "2025") == ["Add stock", "Write a guide"]
    assert len(subjects("--per-month", "1")) == 3
    os.chdir("..")
    assert len(subjects(repo.root)) == 4


def test_a_second_run_comes_from_the_cache_until_the_attributes_change(past, repo, run, monkeypatch):
    first = run("history", "--json", "--jobs", "2")
    with monkeypatch.context() as patch:
        patch.setattr(history, "scan_change", None)
        assert run("history", "--json") == first
    repo.write({".gitattributes": "stock.py linguist-generated\n"})
    assert run("history", "--json").json["changes"][0]["judged"] is False


def test_a_fault_in_one_change_is_counted_and_not_cached(past, run, monkeypatch):
    scan_change = history.scan_change
    with monkeypatch.context() as patch:
        patch.setattr(history, "scan_change", lambda engine, c: 1 / 0 if c.head == past[0] else scan_change(engine, c))
        assert "1 change (could not be read)" in run("history").out
    assert "could not be read" not in run("history").out


def test_the_cut_of_a_shallow_clone_is_no_change(past, repo, run):
    repo.git("clone", "-q", "--depth", "3", repo.root.as_uri(), "../shallow")
    report = run("history", "../shallow", "--json").json
    assert [change["commit"] for change in report["changes"]] == past[:1:-1]
    assert "shallow" in report["notes"][0]


def test_nothing_to_replay_is_explained(repo, run):
    assert "'HEAD' is not a commit" in run("history").err
    repo.commit({"a": ""}, date="2020-01-01T00:00:00Z")
    assert "no changes" in run("history", "--since", "2022").err
    assert "must be a year, month or day" in run("history", "--since", "June").err
    os.chdir("..")
    done = run("history")
    assert (done.status, done.err) == (2, "inktrace: not in a git repository\n")


def test_the_interval_is_wilsons():
    assert Totals(judged=100, flagged=10).interval() == pytest.approx((0.0552, 0.1744), abs=1e-4)
