"""The published checkpoints themselves. Each test skips, with the reason, where its model cannot be had.

A test runs code or a pickle only if its id is in INKTRACE_TEST_TRUST; the skip message gives the id.
"""

import importlib
import os

import pytest

from inktrace.models.published.failures import UnavailableError
from inktrace.models.published.opening import locate
from inktrace.models.published.trust import NotTrustedError

SMALLEST_EDITLENS = "reneeice/editlens-qwen3-0.6b-repro"


@pytest.fixture
def real(engine_with):
    def load(detector, choice="published"):
        engine = engine_with(os.environ.get("INKTRACE_TEST_TRUST", "").split(), **{detector: choice})
        try:
            engine.scorer(detector)
        except UnavailableError as error:
            pytest.skip(str(error))
        except NotTrustedError as error:
            pytest.skip(f"INKTRACE_TEST_TRUST does not hold {error.trust_id}")
        return engine, locate(detector, choice, engine.settings)[0].folder

    return load


@pytest.fixture
def texts(prose):
    return [prose(words, words) for words in (130, 132, 250)]


def test_hc3(real, card_logits, texts):
    engine, folder = real("hc3")
    expected = card_logits(folder, texts, 256).softmax(1)[:, 1].tolist()
    assert [score.value for score in engine.score("hc3", texts)] == pytest.approx(expected, abs=1e-4)


def test_editlens(real, card_logits, texts):
    engine, folder = real("editlens", SMALLEST_EDITLENS)
    shares = card_logits(folder, [text.lower() for text in texts], 1024).softmax(1).tolist()
    expected = [(row[1] + 2 * row[2] + 3 * row[3]) / 3 for row in shares]
    assert [score.value for score in engine.score("editlens", texts)] == pytest.approx(expected, abs=1e-4)


def test_econ(real, card_logits):
    engine, folder = real("econ")
    point = engine.scorer("econ").model.points[0.001]
    assert (point.lr, point.nn) == pytest.approx((0.335, 7.48), abs=0.005)
    window = " ".join(["We find that the price of the bond falls when the bank is not able to lend."] * 14)
    [[human, ai]] = card_logits(folder, [window], 384).tolist()
    [score] = engine.score("econ", [window])
    assert score.nn_margin == pytest.approx(ai - human, abs=1e-4) and 0 < score.value < 1


def test_code(real, functions, monkeypatch):
    engine, folder = real("code")
    [score] = engine.score("code", functions[:1], "python")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    result = importlib.import_module("model").predict(functions[0])
    expected = result["ai_probability"] / 100 if isinstance(result, dict) else float(result)
    assert score.value == pytest.approx(expected, abs=1e-4)


def test_a_pretrained_classifier_from_the_hub(real, card_logits, texts):
    """Not a detector, but trained weights and a real tokenizer, by the path that hc3 takes."""
    engine, folder = real("hc3", "distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    expected = card_logits(folder, texts, 256).softmax(1)[:, 1].tolist()
    assert [score.value for score in engine.score("hc3", texts)] == pytest.approx(expected, abs=1e-4)
