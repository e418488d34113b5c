"""The Markdown and SARIF reports."""

import json
from dataclasses import replace

import jsonschema
import pytest

from inktrace import Engine
from inktrace.reports import markdown, sarif
from inktrace_action.results import COMMENT_BYTES


@pytest.fixture
def report(repo, flagged_code, flagged_prose, flagged_pdf):
    repo.write(
        {"a b.py": flagged_code, "guide.md": flagged_prose, "paper.pdf": flagged_pdf, "bad.py": b"\0", "x.zig": ""}
    )
    return Engine().scan(["."])


def test_markdown_links_each_flag_to_its_lines_and_folds_the_rest(report):
    text = markdown.render(report, markdown.Context("http://127.0.0.1/o/r", "abc", "inktrace scan"))
    shown = text[text.index("Where to read closely") : text.index("<details>")]
    assert shown.count("reads as AI-written") == markdown.SHOWN
    assert text.count("reads as AI-written (score") == sum(finding.flagged for _, finding in report.findings())
    for expected in ("/blob/abc/a%20b.py#L", "/blob/abc/guide.md?plain=1#L", "paper.pdf, page 1", "`bad.py`: binary"):
        assert expected in text
    assert "1 file not read: `.zig` 1" in text


def test_a_huge_report_is_cut_to_githubs_limits(report, monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 100)
    files = tuple(
        replace(file, path=f"{number}{'語' * 40}{file.path}") for number in range(300) for file in report.files
    )
    huge = replace(report, files=files)
    text = markdown.render(huge, markdown.Context("http://127.0.0.1/o/r", "abc", "inktrace scan"), COMMENT_BYTES)
    assert len(text.encode()) <= COMMENT_BYTES
    assert (text.count("<details>") == text.count("</details>"), "To reproduce" in text) == (True, True)
    assert len(json.loads(sarif.render(huge))["runs"][0]["results"]) == sarif.MAX_RESULTS


def test_sarif_is_valid_and_its_fingerprints_survive_a_shift(repo, report, flagged_code, sarif_schema):
    def fingerprints(log):
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in log["runs"][0]["results"]]

    log = json.loads(sarif.render(report))
    jsonschema.validate(log, sarif_schema)
    assert len(set(fingerprints(log))) == sum(finding.flagged for _, finding in report.findings())
    assert "bad.py" in json.dumps(log["runs"][0]["invocations"])
    repo.write({"a b.py": "\n\n" + flagged_code})
    assert fingerprints(json.loads(sarif.render(Engine().scan(["."])))) == fingerprints(log)
