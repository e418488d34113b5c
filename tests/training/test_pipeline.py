"""`train` and `evaluate` from end to end, on a synthetic world whose two labels use different words."""

import gzip
import json
import random
from itertools import count

import pytest

from inktrace.detectors.code import CODE
from inktrace.detectors.rates import Rates
from inktrace.training.histories import history_rows
from inktrace.training.manifest import HOLDOUT_FOLD, Source, fold_of
from inktrace.training.mining import mine

WORDS = {
    "human": ["apple", "barn", "cart", "ditch", "elm", "fence", "goat", "hay", "ink", "jug", "kiln", "lamb"],
    "ai": ["atom", "beam", "core", "dial", "echo", "flux", "grid", "halo", "ion", "jet", "kilo", "lens"],
}
TRAILER = "\n\nCo-authored-by: Claude <noreply@anthropic.com>"
DATES = {"human": "2019-01-01T12:00:00Z", "ai": "2026-01-01T12:00:00Z"}


def prose(chance, label, words):
    return (
        " ".join(f"{chance.choice(['the', 'of', 'with'])} {chance.choice(WORDS[label])}" for _ in range(words // 2))
        + "."
    )


def code(chance, label, functions):
    def line():
        return "    {} = {}({}, {})\n".format(*chance.choices(WORDS[label], k=4))

    return "".join(f"def f{n}():\n{''.join(line() for _ in range(7))}\n" for n in range(functions))


def write_rows(path, rows):
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))


@pytest.fixture
def world(tmp_path, make_repo):
    chance = random.Random(0)
    manifest = "repo\tcommit\n"
    for fold in [*range(HOLDOUT_FOLD + 1)] * 2:
        name = next(f"owner{n}/r" for n in count() if fold_of(f"owner{n}") == fold and f"owner{n}/" not in manifest)
        repo = make_repo(tmp_path / "clones" / name.replace("/", "+"))
        for label, date in DATES.items():
            files = {f"{label}.py": code(chance, label, 60), f"{label}.md": prose(chance, label, 60)}
            head = repo.commit(files, prose(chance, label, 60) + TRAILER * (label == "ai"), date)
        manifest += f"{name}\t{head}\n"
    (tmp_path / "repos.tsv").write_text(manifest)
    (tmp_path / "sites.tsv").write_text("repo\tcommit\n")
    labels = list(enumerate(["human"] * 600 + ["ai"] * 100))
    data = tmp_path / "data"
    write_rows(
        data / "prose/a.jsonl.gz", [{"text": prose(chance, k, 130), "label": k, "group": str(n)} for n, k in labels]
    )
    write_rows(
        data / "papers/b.jsonl.gz", [{"text": prose(chance, k, 500), "label": k, "id": str(n)} for n, k in labels]
    )
    benchmark = {"language": "Python", "generator": None, "group": None}
    write_rows(
        data / "code/c.jsonl.gz", [{"text": code(chance, k, 1), "label": k} | benchmark for _, k in labels[::10]]
    )
    return [
        "--data",
        data,
        *(f"--{name}={tmp_path / name}.tsv" for name in ("repos", "sites")),
        "--clones",
        tmp_path / "clones",
    ]


def test_one_command_trains_and_another_reports_every_detector(world, tmp_path, inktrace):
    out = tmp_path / "weights"
    trained = inktrace("train", *world, "--work", tmp_path / "work", "--out", out)
    assert trained.returncode == 0, trained.stderr
    rates = Rates.parse((out / "rates.json").read_bytes(), "rates.json")
    assert list(rates.detectors["code"].tails) == ["function/python"]
    assert rates.detectors["code"].tails["function/python"].samples == 600  # ten repositories: not the hold-out's two

    def evaluate(work):
        done = inktrace(
            "evaluate", *world, "--work", work, "--weights", out, "--format", "json", "--plot", tmp_path / "p.png"
        )
        assert done.returncode == 0, done.stderr
        return {table["title"]: table["rows"] for table in json.loads(done.stdout)}

    tables = evaluate(tmp_path / "work")
    assert {"editlens", "hc3", "econ: papers flagged"} <= tables.keys()
    assert [row[0] for row in tables["Functions"]] == [
        "development",
        *(f"test {n}" for n in "1234"),
        "test folds",
        "hold-out",
    ]
    assert all(row[4]["value"] > 0.99 for row in tables["Functions"])
    assert (tmp_path / "p.png").stat().st_size
    assert evaluate(tmp_path / "fresh")["Functions"] == tables["Functions"][-1:]


def test_text_that_two_owners_share_is_dropped(tmp_path, make_repo):
    chance = random.Random(0)
    shared, sources = code(chance, "human", 1), []
    for owner in ("one", "two"):
        files = {"copied.py": shared, "own.py": code(chance, "human", 1), "vendor/lib.py": code(chance, "human", 1)}
        sources.append(Source(f"{owner}/r", make_repo(tmp_path / f"{owner}+r").commit(files, date=DATES["human"])))
        mine(sources[-1], tmp_path, tmp_path / "corpus", None)
    rows = history_rows(CODE, sources, tmp_path / "corpus")
    assert sorted((row.label, row.path) for row in rows) == [("human", "own.py")] * 2 + [("tree", "own.py")] * 2
