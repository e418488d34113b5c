import json
import random
import re

import pytest

from inktrace import Engine

FILE = ".inktrace-calibration.json"


@pytest.fixture(scope="module")
def house_style(examples):
    """Synthetic files in a style that the built-in cuts flag. They stand in for a team's own work; no person wrote them."""
    comments = re.findall(r"# (.+)", (examples / "inventory.py").read_text(encoding="utf-8"))
    chance = random.Random(0)

    def function(number):
        steps = "".join(
            f"    # {comment}\n    step_{chance.randrange(99)}(value)\n" for comment in chance.sample(comments, 4)
        )
        return f'def handle_{number}(value):\n    """Ensure the value is handled gracefully."""\n{steps}    return value\n\n'

    return {f"src/m{file}.py": "".join(function(file * 20 + n) for n in range(20)) for file in range(20)}


def flagged_share(paths):
    findings = [finding for _, finding in Engine().scan(paths).findings()]
    return sum(finding.flagged for finding in findings) / len(findings)


def test_a_folder_brings_the_rate_down_to_the_target(repo, house_style, inktrace):
    repo.write(house_style)
    assert flagged_share(["src"]) > 0.5
    done = inktrace("calibrate", "src")
    assert done.returncode == 0, done.stderr
    before, after = map(float, re.search(r"function/python +400 +([\d.]+)% +([\d.]+)%", done.stdout).groups())
    assert before > 50 > 3 > after
    assert flagged_share(["src"]) <= 0.01
    assert Engine().scan(["src"]).outcome == "not_flagged"
    assert (repo.root / FILE).stat().st_size < 2000


def test_history_stops_at_the_date_and_at_the_first_declared_agent(repo, house_style, inktrace):
    repo.commit(house_style, date="2019-03-01T12:00:00Z")
    more = {f"new/{name}": text.replace("handle_", "later_") for name, text in house_style.items()}
    repo.commit(more, "Add more\n\nCo-authored-by: Claude <noreply@anthropic.com>", date="2025-03-01T12:00:00Z")
    for date in ("2021-06", "2026"):
        done = inktrace("calibrate", "--before", date)
        assert done.returncode == 0, done.stderr
        assert (
            json.loads((repo.root / FILE).read_text())["detectors"]["code"]["tails"]["function/python"]["samples"]
            == 400
        )
    assert "no commit before 2018-01-01" in inktrace("calibrate", "--before", "2018").stderr


def test_too_little_data_says_how_much_is_needed_and_writes_nothing(repo, house_style, inktrace):
    repo.write(house_style)
    done = inktrace("calibrate", "src", "--target-fpr", "0.001")
    assert done.returncode == 2
    assert "needs 3,000 units of one kind, and the most found is 400" in done.stderr
    assert not (repo.root / FILE).exists()


@pytest.mark.parametrize(("detector", "stratum"), [("editlens", "paragraph"), ("hc3", "message"), ("econ", "window")])
def test_each_prose_detector_is_calibrated_and_the_others_are_kept(
    repo, house_style, examples, inktrace, detector, stratum
):
    sentences = re.findall(r"[A-Z][^.\\{}#]{60,}\.", (examples / "paper.tex").read_text(encoding="utf-8"))
    chance = random.Random(0)
    essays = {
        f"essays/{n}.txt": "\n\n".join(" ".join(chance.sample(sentences, 6)) for _ in range(8)) for n in range(15)
    }
    repo.write(house_style | essays)
    assert inktrace("calibrate", "src").returncode == 0
    done = inktrace("calibrate", "essays", "--detector", detector, "--target-fpr", "0.1")
    assert done.returncode == 0, done.stderr
    stored = json.loads((repo.root / FILE).read_text())["detectors"]
    assert {name: (entry["rate"], list(entry["tails"])) for name, entry in stored.items()} == {
        "code": (0.01, ["function/python"]),
        detector: (0.1, [stratum]),
    }


def test_enough_files_also_measure_the_verdict(repo, house_style, inktrace):
    repo.write(house_style | {".inktrace.yaml": "target_fpr: 0.1\n"})
    repo.write({f"{name}2.py": text.replace("value", "item") for name, text in house_style.items()})
    done = inktrace("calibrate", "src", "--target-fpr", "0.1")
    assert re.search(r"code +verdicts +40 ", done.stdout)
    assert list(json.loads((repo.root / FILE).read_text())["verdicts"]) == ["code"]
    assert sum(file.flagged for file in Engine().scan(["src"]).files) <= 4


def test_a_format_1_file_opens_and_one_for_other_weights_is_reported(repo, examples):
    tail = {"values": [50, 60], "evidence": [1, 2], "samples": 300}
    entry = {"model": Engine().scorer("code").model.name, "tails": {"function/python": tail}, "rate": 0.01}
    for model, flagged in ((entry["model"], False), ("builtin-code@00000000", True)):
        repo.write({FILE: json.dumps({"format": 1, "detectors": {"code": entry | {"model": model}}, "verdicts": {}})})
        report = Engine().scan([examples / "inventory.py"])
        assert report.flagged == flagged
        assert any("run `inktrace calibrate` again" in note for note in report.notes) == flagged


@pytest.mark.parametrize(
    "content",
    [
        "",
        "<<<<<<< HEAD",
        '{"format": 1}',
        '{"format": 1, "detectors": {"code": {"model": "m", "rate": 0, "tails": {}}}, "verdicts": {}}',
        '{"format": 1, "detectors": {}, "verdicts": {"code": {"bins": []}}}',
    ],
)
def test_a_damaged_file_is_an_error_and_is_left_alone(repo, examples, inktrace, content):
    repo.write({FILE: content})
    for command in ("scan", "calibrate"):
        done = inktrace(command, examples / "inventory.py")
        assert (done.returncode, f"{FILE} is damaged" in done.stderr) == (2, True)
    assert (repo.root / FILE).read_text() == content
