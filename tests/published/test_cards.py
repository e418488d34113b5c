"""Each back end gives the number that its card computes, alone and in a batch."""

import json
import re

import pytest

from inktrace.findings import NOT_MEASURED, Outcome
from inktrace.units import Document

CLOSE = 1e-4


@pytest.fixture
def texts(prose):
    """Some of nearly one length, which share a padded batch, and one longer than any model reads."""
    return [prose(words, seed) for seed, words in enumerate((45, 130, 46, 900, 47, 44, 131, 48))]


def assert_scores(make_engine, detector, texts, expected, language=None):
    together = make_engine().score(detector, texts, language)
    engine = make_engine()
    alone = [engine.score(detector, [text], language)[0] for text in texts]
    assert max(expected) - min(expected) > 100 * CLOSE
    assert [score.value for score in together] == pytest.approx(expected, abs=CLOSE)
    assert [score.value for score in alone] == pytest.approx(expected, abs=CLOSE)
    return together


def test_hc3_is_the_softmax_of_the_answer_as_written(engine_with, bert, card_logits, texts):
    texts = [*texts, f"- As ChatGPT, see https://example.com\n> {texts[2]}\n{texts[0]}"]
    logits = card_logits(bert, texts, 256)
    scores = assert_scores(lambda: engine_with(hc3=bert), "hc3", texts, logits.softmax(1)[:, 1].tolist())
    assert [score.flagged for score in scores] == logits.argmax(1).bool().tolist()


@pytest.mark.parametrize(
    ("buckets", "padding", "side"), [(4, None, "right"), (4, 1, "left"), (3, 2, "right"), (6, 0, "left")]
)
def test_editlens_is_the_expected_bucket_of_the_lower_cased_text(
    engine_with, build, card_logits, texts, buckets, padding, side
):
    folder = build("Qwen3", "ForSequenceClassification", side, num_labels=buckets, pad_token_id=padding)
    texts = [*texts, texts[0] + "</s>", texts[2] + "<s>"]  # these end in what may be the padding token
    shares = card_logits(folder, [text.lower() for text in texts], 1024).softmax(1).tolist()
    expected = [sum(share * bucket for bucket, share in enumerate(row)) / (buckets - 1) for row in shares]
    scores = assert_scores(lambda: engine_with(editlens=folder), "editlens", texts, expected)
    assert [score.flagged for score in scores] == [value > 0.5 for value in expected]
    assert {(score.rate, score.reason) for score in scores} == {(None, NOT_MEASURED)}


def test_an_editlens_encoder_reads_as_much_as_it_has_positions_for(engine_with, roberta, card_logits, texts):
    expected = card_logits(roberta, [text.lower() for text in texts], 512).softmax(1)[:, 1].tolist()
    assert_scores(lambda: engine_with(editlens=roberta), "editlens", texts, expected)


def test_texts_of_one_length_share_a_batch_and_others_do_not():
    from inktrace.models.published.networks import batches

    assert list(batches([50, 900, 52, 200, 48, 900], "cpu")) == [[1], [5], [3], [2, 0, 4]]
    assert list(batches([50, 900, 52], "cuda")) == [[1, 2, 0]]


def as_published(text):
    for fancy, plain in ('“"', '”"', "—-"):
        text = text.replace(fancy, plain)
    return re.sub(r"\d[\d,.]*\d|\d", "0", text.replace("ﬁ", "fi"))


@pytest.fixture
def paper(repo, prose, pipeline, roberta, card_logits):
    """Five windows and a tail that is dropped, with the card's two scores for each window."""
    windows = [prose(250, seed) for seed in range(5)]
    repo.write({"paper.txt": "\n\n".join([*windows, prose(100, 9)])})
    plain = [as_published(window) for window in windows]
    logits = card_logits(roberta, plain, 384)
    return windows, pipeline.predict_proba(plain)[:, 1].tolist(), (logits[:, 1] - logits[:, 0]).tolist()


@pytest.mark.parametrize("layout", ["pipeline", "dict", "tuple"])
def test_econ_gives_both_scores_of_each_window(engine_with, econ, pipeline, paper, layout):
    import joblib

    (_, words), (_, characters) = pipeline[0].transformer_list
    stored = {"pipeline": pipeline, "dict": {"char": characters, "clf": pipeline[1], "word": words, "version": 3}}
    joblib.dump(stored.get(layout, (words, characters, pipeline[1])), econ.folder / "lr_v3.joblib")
    windows, lr, nn = paper
    scores = assert_scores(lambda: engine_with([econ.trust_id], econ=econ.folder), "econ", windows, lr)
    assert [score.nn_margin for score in scores] == pytest.approx(nn, abs=CLOSE)


def test_a_paper_needs_both_second_highest_scores_at_the_chosen_rate(command, econ, paper):
    _, lr, nn = paper
    lr_k2, nn_k2 = sorted(lr)[-2], sorted(nn)[-2]
    under, over = (lr_k2 - 0.001, nn_k2 - 0.001), (lr_k2 + 0.001, nn_k2 + 0.001)
    econ.set_thresholds({"0.001": (over[0], under[1]), "0.005": (under[0], over[1]), "0.01": under})

    def judged(*flags):
        status, out, _ = command("paper", "paper.txt", "--json", "--nn", econ.folder, "--trust", econ.trust_id, *flags)
        assert status == 0
        return json.loads(out)

    default = judged()
    assert (default["lr_k2"], default["nn_k2"]) == pytest.approx((lr_k2, nn_k2), abs=CLOSE)
    assert (default["windows"], default["flagged"], default["false_positive_rate"]) == (5, False, 0.001)
    assert not judged("--target-fpr", "0.005")["flagged"]
    assert judged("--target-fpr", "0.009")["false_positive_rate"] == 0.005
    loosest = judged("--target-fpr", "0.01", "--no-gate")
    assert (loosest["flagged"], loosest["lr_threshold"], loosest["nn_threshold"]) == (True, *under)


def test_one_window_never_flags(engine_with, econ, repo, prose):
    econ.set_thresholds({"0.001": (0, -99)})
    repo.write({"short.txt": prose(360)})
    assert engine_with([econ.trust_id], econ=econ.folder).score_paper("short.txt").outcome is Outcome.TOO_SHORT


def test_thresholds_claim_no_rate_for_another_network(engine_with, econ, roberta, paper):
    econ.set_thresholds({"0.001": (0, -99)})
    own = engine_with([econ.trust_id], econ=econ.folder).score_paper("paper.txt")
    other = engine_with([econ.trust_id], nn=roberta, econ=econ.folder).score_paper("paper.txt")
    assert own.fails_check
    assert (other.flagged, other.reason, other.fails_check) == (True, NOT_MEASURED, False)


def test_a_clone_with_nested_thresholds_loads(engine_with, econ, roberta, paper, tmp_path):
    table = {"note": "v3", "rates": {"0.001": {"lr_k2_min": 0.335, "nn_margin_k2_min": 7.48}}}
    (tmp_path / "clone" / "models").mkdir(parents=True)
    (tmp_path / "clone" / "models" / "thresholds.json").write_text(json.dumps(table))
    (tmp_path / "clone" / "models" / "lr_v3.joblib").write_bytes((econ.folder / "lr_v3.joblib").read_bytes())
    report = engine_with([econ.trust_id], nn=roberta, econ="clone").score_paper("paper.txt")
    assert (report.lr_threshold, report.nn_threshold) == (0.335, 7.48)


def test_code_is_the_checkpoints_own_predict(engine_with, own_predict, functions, capfd):
    from inktrace.models.published.trust import NotTrustedError

    with pytest.raises(NotTrustedError) as refusal:
        engine_with(code=own_predict).scorer("code")
    trust = [refusal.value.trust_id]
    edge = [functions[0] + "    # " + "e" * (count - functions[0].count("e")) for count in (47, 48)]
    expected = [text.count("e") % 100 / 100 for text in functions + edge]
    scores = assert_scores(lambda: engine_with(trust, code=own_predict), "code", functions + edge, expected, "python")
    assert [score.flagged for score in scores[-2:]] == [False, True]
    assert capfd.readouterr().out == ""
    [rust] = engine_with(trust, code=own_predict).score("code", functions[:1], "rust")
    assert (rust.outcome, rust.reason) == (Outcome.SKIPPED, "the published model knows only python, java, cpp")


@pytest.mark.parametrize(
    ("result", "probability"),
    [
        (0.475, 0.475),
        ({"prediction": "Human Written", "ai_probability": 0.9}, 0.009),
        ({"prediction": "AI Generated", "ai_probability": 0.9}, None),
        ({"confidence": 0.9}, None),
        (93.0, None),
        (True, None),
        (float("nan"), None),
    ],
)
def test_a_result_that_could_be_misread_is_refused(result, probability):
    from inktrace.models.published.predictor import probability_in

    assert probability_in(result) == pytest.approx(probability)


def test_flags_at_the_cards_threshold_fail_no_check(engine_with, always_ai, prose):
    text = "\n\n".join(prose(60, seed) for seed in range(3))
    report = engine_with(editlens=always_ai).scan_document(Document("notes.md", text.encode()))
    assert (report.flagged, report.reason, report.fails_check) == (True, NOT_MEASURED, False)
    assert all(finding.result.model.startswith(f"{always_ai.name}@") for finding in report.units)
