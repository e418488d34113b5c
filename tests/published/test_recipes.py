import gzip
import json

import numpy as np
import pytest

from inktrace.errors import InktraceError
from inktrace.training.datasets import data_fold
from inktrace.training.manifest import HOLDOUT_FOLD

TELL = "the large towns along the river "


@pytest.fixture(scope="module")
def samples(prose, functions):
    """A human and an AI text for each detector. The AI one gives itself away by its first words."""

    def make(detector, seed):
        if detector == "code":
            code = functions[0].replace("add_4", f"add_{seed}")
            return code, f"# {TELL * 2}\n{code}"
        human = prose(250 if detector == "econ" else 60, seed)
        return human, " ".join((TELL * 3 + human).split()[:250])

    return make


@pytest.fixture(scope="module")
def data(tmp_path_factory, samples):
    """The layout of the public data sets. The held-out fold's texts are unusable, so that reading one would show."""
    folder = tmp_path_factory.mktemp("data")
    files = {"prose/hc3": [], "code/puzzles": [], "papers/journal": []}
    for number in range(60):
        common = {"group": f"g{number}", "generator": None, "source_text": None, "language": "Python"}
        human, ai = samples("hc3", number) if data_fold("hc3", f"g{number}") != HOLDOUT_FOLD else (None, None)
        edited = {"text": human and TELL + human, "label": "edited", "source_text": human}
        files["prose/hc3"] += [common | {"text": human, "label": "human"}, common | {"text": ai, "label": "ai"}]
        files.setdefault("prose/edits", []).append(common | edited)
        for at, label in enumerate(("human", "ai")):
            files["code/puzzles"].append(common | {"text": samples("code", number)[at], "label": label})
            paper = "\n\n".join(samples("econ", number + offset)[at] for offset in (0, 100))
            files["papers/journal"].append({"id": f"{label}{number}", "text": paper, "label": label})
    for name, rows in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    return folder


@pytest.fixture(scope="module")
def backbones(build, codegen, t5):
    usual = {"initializer_range": 0.02}
    encoder = build("Bert", "Model", **usual)
    return {
        "hc3": ["--backbone", encoder],
        "editlens": ["--backbone", build("Qwen3", "ForCausalLM", **usual), "--embedder", encoder],
        "econ": ["--backbone", build("Roberta", "ForMaskedLM", **usual)],
        "code": ["--backbone", t5, "--language-model", codegen],
    }


@pytest.fixture
def train(command, data, backbones):
    def run(detector, out, *more):
        sizes = "--samples", 48, "--tokens", 24, "--epochs", 5, "--batch-size", 8, "--learning-rate", 0.01
        options = *backbones[detector], *sizes, "--checkpoint-steps", 7, *more
        return command("train", detector, "--recipe", "published", "--data", data, "--out", out, *options)

    return run


@pytest.fixture
def interrupt(monkeypatch):
    """Ctrl-C in the tenth step from now."""
    from inktrace.training.recipes import loop

    step, remaining = loop._step, [9]

    def counted(*arguments):
        remaining[0] -= 1
        if remaining[0] == -1:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(loop, "_step", counted)


@pytest.mark.parametrize("detector", ["hc3", "editlens", "econ", "code"])
def test_a_run_learns_resumes_exactly_and_loads_as_a_model(train, interrupt, engine_with, samples, tmp_path, detector):
    def scores(folder):
        texts = [text for seed in range(200, 204) for text in samples(detector, seed)]
        found = engine_with(**{detector: folder}).score(detector, texts, "python")
        return np.array([score.nn_margin or score.value for score in found]).reshape(-1, 2)

    assert train(detector, tmp_path / "stopped")[0] == 130
    with pytest.raises(InktraceError, match="has not finished"):
        scores(tmp_path / "stopped")
    status, _, error = train(detector, tmp_path / "stopped", "--epochs", 2)
    assert status == 2 and "unfinished run with other epochs" in error
    status, _, log = train(detector, tmp_path / "stopped")
    assert status == 0 and "resuming after step 7" in log, log
    assert not (tmp_path / "stopped" / "progress").exists()

    assert train(detector, tmp_path / "whole")[0] == 0
    whole = scores(tmp_path / "whole")
    np.testing.assert_allclose(scores(tmp_path / "stopped"), whole, atol=1e-6)
    assert whole[:, 0].max() < whole[:, 1].min()


def test_a_run_never_writes_over_other_files(train, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "config.json").write_text("mine")
    status, _, error = train("hc3", tmp_path / "out")
    assert (status, "is not empty" in error, (tmp_path / "out" / "config.json").read_text()) == (2, True, "mine")


def test_hc3_keeps_the_first_answers_to_each_distinct_question():
    from inktrace.training.recipes.hc3 import answer_pairs

    questions = [
        ("Why?", ["", " because ", "later"], ["Certainly"]),
        (" WHY? ", ["repeated"], ["question"]),
        ("", ["no"], ["question"]),
        ("How?", ["same"], ["same"]),
        ("Who?", ["unanswered"], []),
    ]
    keys = "question", "human_answers", "chatgpt_answers"
    pairs = answer_pairs(dict(zip(keys, entry, strict=True)) for entry in questions)
    assert [(one.text, one.label, one.group) for one in pairs] == [("because", 0, "why?"), ("Certainly", 1, "why?")]


def test_the_split_has_the_cards_sizes_and_keeps_a_question_whole():
    from inktrace.training.recipes.examples import Example, split

    parts = split((Example("", label, str(question)) for question in range(23_334) for label in (0, 1)), (0.8, 0.1), 42)
    assert [len(part) for part in parts] == [37_334, 4_666, 4_668]
    assert sum(len({example.group for example in part}) for part in parts) == 23_334


def test_edit_distances_fall_into_four_buckets():
    from inktrace.training.recipes.editlens import bucket_of

    assert [bucket_of(distance) for distance in (0, 0.03, 0.031, 0.1, 0.149, 0.151, 1)] == [0, 0, 1, 2, 2, 3, 3]


def test_thresholds_hold_their_rate_and_claim_it_only_on_enough_papers():
    from inktrace.training.recipes.econ import operating_point

    seconds = np.column_stack([np.arange(400) / 400, np.arange(400)])
    for rate, flagged, measured in ((0.01, 4, True), (0.005, 2, False), (0.001, 0, False)):
        point = operating_point(seconds, rate)
        assert (seconds >= [point["lr_k2_min"], point["nn_margin_k2_min"]]).all(axis=1).sum() == flagged
        assert point["measured"] is measured


def test_a_saved_regression_scores_as_the_fitted_one(prose, tmp_path):
    from inktrace.models.published.regression import Regression

    texts = [prose(40, seed) for seed in range(20)]
    fitted = Regression.fit(texts, ["bond" in text for text in texts])
    fitted.save(tmp_path / "regression.npz")
    loaded = Regression.from_arrays((tmp_path / "regression.npz").read_bytes())
    np.testing.assert_allclose(loaded.probabilities(texts), fitted.probabilities(texts))
