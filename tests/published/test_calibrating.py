import json
import math

import pytest

from inktrace.findings import NOT_MEASURED


def logit(probability):
    return math.log(probability / (1 - probability))


def test_calibrating_replaces_the_cards_threshold_with_a_measured_one(command, repo, always_ai, qwen, prose):
    repo.write({f"known/{file}.md": "\n\n".join(prose(70, 10 * file + at) for at in range(10)) for file in range(40)})
    repo.write({".inktrace.yaml": json.dumps({"models": {"editlens": str(always_ai)}})})

    def scanned(*flags):
        status, out, _ = command("scan", "known", "--format", "json", "--fail", *flags)
        report = json.loads(out)
        return status, report, [unit for file in report["files"] for unit in file["units"]]

    status, report, units = scanned()
    assert (status, report["outcome"], report["reason"]) == (0, "flagged", NOT_MEASURED)
    assert {(unit["outcome"], unit["false_positive_rate"]) for unit in units} == {("flagged", None)}

    assert command("calibrate", "known")[0] == 0
    status, report, units = scanned()
    assert (status, report["outcome"], report["false_positive_rate"]) == (0, "not_flagged", 0.005)
    assert {unit["false_positive_rate"] for unit in units} == {0.01}
    assert 0 < sum(unit["outcome"] == "flagged" for unit in units) <= 0.02 * len(units)

    _, report, units = scanned("--model", f"editlens={qwen}")
    assert {unit["false_positive_rate"] for unit in units} == {None}
    assert "made for another editlens model" in report["notes"][0]


def test_calibrating_econ_moves_both_thresholds_together(command, repo, econ, prose):
    econ.set_thresholds({"0.001": (0.001, -7)})
    repo.write({f"known/{file}.txt": "\n\n".join(prose(250, 8 * file + at) for at in range(8)) for file in range(40)})
    flags = "--nn", econ.folder, "--trust", econ.trust_id
    assert json.loads(command("paper", "known/0.txt", "--json", *flags)[1])["flagged"]

    assert command("calibrate", "known", "--detector", "econ", *flags)[0] == 0
    paper = json.loads(command("paper", "known/0.txt", "--json", *flags)[1])
    assert (paper["flagged"], paper["false_positive_rate"]) == (False, 0.001)
    assert logit(paper["lr_threshold"]) - logit(0.001) == pytest.approx(paper["nn_threshold"] + 7)
    assert paper["nn_threshold"] > -7
