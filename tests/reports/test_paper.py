import csv
import io

import pytest

from inktrace.engine import Engine

STATEMENT = "During the preparation of this manuscript the authors used ChatGPT to improve readability."


@pytest.fixture
def submissions(repo, flagged, split_paper):
    stated = flagged["paper.tex"].replace(
        "\\end{document}", f"\\section*{{Use of AI}}\n\n{STATEMENT}\n\\end{{document}}"
    )
    short = "\\documentclass{article}\\title{Note}\\begin{document}Too short.\\input{lost}\\end{document}"
    repo.write({f"in/1/{name}": text for name, text in split_paper.items()})
    repo.write({"in/2/stated.tex": stated, "in/0/short.tex": short, "in/3/broken.pdf": b"no", "in/1/run.py": "x = 1"})
    return {
        "in/0/short.tex": "too_short",
        "in/1/main.tex": "flagged",
        "in/2/stated.tex": "flagged",
        "in/3/broken.pdf": "error",
    }


def test_json_is_one_object_for_each_submission(submissions, run):
    done = run("paper", "in", "--json")
    assert done.status == 0
    assert {paper["path"]: paper["outcome"] for paper in done.lines} == submissions
    assert all({"path", "outcome", "flagged", "lr_k2", "nn_k2", "windows"} <= set(paper) for paper in done.lines)
    assert "in/3/broken.pdf: " in done.err
    paper, direct = done.lines[1], Engine().score_paper("in/1/main.tex")
    assert (paper["flagged"], paper["lr_k2"], paper["windows"]) == (True, direct.lr_k2, direct.windows)


def test_the_table_is_sorted_by_evidence_and_says_what_chance_gives(submissions, run):
    out = run("paper", "in").out
    rows = [line.split()[-1] for line in out.split("\n\n")[0].splitlines()[1:]]
    assert sorted(rows[:2]) + rows[2:] == ["in/1/main.tex", "in/2/stated.tex", "in/0/short.tex", "in/3/broken.pdf"]
    assert "2 of 2 judged papers flagged; 0.002 expected by chance" in out
    assert STATEMENT in out
    assert "lost" in out
    assert "0.02 expected by chance" in run("paper", "in", "--target-fpr", "0.01").out


def test_csv_is_one_row_for_each_submission(submissions, run):
    done = run("paper", "in", "--format", "csv")
    rows = {row["path"]: row for row in csv.DictReader(io.StringIO(done.out))}
    assert {path: row["outcome"] for path, row in rows.items()} == submissions
    assert STATEMENT in rows["in/2/stated.tex"]["ai_statement"]
    assert 0 < int(rows["in/1/main.tex"]["words_scored"]) <= int(rows["in/1/main.tex"]["words_found"])
    assert "expected by chance" in done.err


def test_one_paper_shows_its_windows_in_the_included_file(submissions, run):
    out = run("paper", "in/1/main.tex").out
    assert "second-highest window / threshold" in out
    assert "body.tex:" in out


@pytest.mark.parametrize("form", ["sarif", "markdown", "html"])
def test_other_formats_name_the_papers(submissions, run, form):
    assert "stated.tex" in run("paper", "in", "--format", form).out


def test_exit_status(submissions, repo, run):
    repo.write({"none/a.py": ""})
    assert run("paper", "in", "--fail").status == 1
    assert run("paper", "in/0", "--fail").status == 0
    assert run("paper", "in/3").status == 2
    assert run("paper", "in/1/main.tex", "missing.pdf").status == 2
    assert run("paper", "in/1/run.py").status == 2
    done = run("paper", "none")
    assert (done.status, done.err) == (2, "inktrace: no papers in none\n")


def test_no_gate_scores_text_that_is_not_prose(repo, run, flagged):
    repo.write({"notes.txt": "\n\n".join(f"We find that the price of bond {n} is falling." for n in range(70))})
    assert run("paper", "notes.txt", "--json").json["windows"] == 0
    assert run("paper", "notes.txt", "--json", "--no-gate").json["windows"] >= 2


def test_real_papers_are_all_read_and_no_human_one_is_flagged(shared_data, run):
    files = sorted((shared_data / "papers" / "files").glob("*.pdf"))
    papers = run("paper", *files, "--json").lines
    assert len(papers) == len(files)
    assert {paper["outcome"] for paper in papers} <= {"flagged", "not_flagged"}
    assert not [paper["path"] for paper in papers if paper["flagged"] and "/human_" in paper["path"]]
