"""`econ`: the k=2 rule over a paper's 250-word windows."""

from collections.abc import Sequence
from dataclasses import replace

from inktrace.detectors.detector import Detector, english_of_length, sentences
from inktrace.detectors.rates import VerdictTable
from inktrace.detectors.scorer import Scorer
from inktrace.detectors.windows import LEAST_WORDS, body_of, cut_windows
from inktrace.findings import NOT_MEASURED, Finding, Outcome, PaperReport
from inktrace.units import Unit

ECON = Detector("econ", lambda unit: english_of_length(unit.text, LEAST_WORDS), sentences)


def judge_paper(
    path: str, paragraphs: Sequence[Unit], scorer: Scorer, table: VerdictTable, rate: float, gate: bool = True
) -> PaperReport:
    """Flags a paper whose second-highest window reaches the threshold for its number of windows."""
    findings = [
        finding for finding in scorer.findings(cut_windows(body_of(paragraphs, gate))) if finding.score is not None
    ]
    report = PaperReport(
        Outcome.TOO_SHORT,
        "fewer than two windows of English prose",
        path=path,
        findings=tuple(_marked(finding, False, None) for finding in findings),
        words_found=sum(len(unit.text.split()) for unit in paragraphs),
        words_scored=sum(len(finding.unit.text.split()) for finding in findings),
        model=scorer.model.name,
    )
    if len(findings) < 2:
        return report
    second = sorted(findings, key=lambda finding: finding.score or 0)[-2].result
    if second.evidence is None or not table.supports(rate, len(findings)):
        return replace(report, outcome=Outcome.NOT_FLAGGED, reason=NOT_MEASURED, lr_k2=second.value)
    cut = table.cut(rate, len(findings))
    return replace(
        report,
        outcome=Outcome.FLAGGED if second.evidence >= cut else Outcome.NOT_FLAGGED,
        reason=None,
        rate=rate,
        lr_k2=second.value,
        lr_threshold=scorer.value_with_evidence("window", cut),
        chance=table.chance(second.evidence, len(findings)),
        findings=tuple(_marked(finding, (finding.result.evidence or 0) >= cut, rate) for finding in findings),
    )


def _marked(finding: Finding, flagged: bool, rate: float | None) -> Finding:
    """A window is held to its paper's threshold: at one in a hundred, most long papers would show a flag."""
    outcome = Outcome.FLAGGED if flagged else Outcome.NOT_FLAGGED
    spans = finding.result.spans if flagged else ()
    return replace(finding, result=replace(finding.result, outcome=outcome, rate=rate, spans=spans))
