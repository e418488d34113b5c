"""`econ`: the k=2 rule over a paper's 250-word windows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from inktrace.detectors.detector import Detector, english_of_length, sentences
from inktrace.detectors.rates import VerdictTable
from inktrace.detectors.scorer import Scorer
from inktrace.detectors.windows import LEAST_WORDS, body_of, cut_windows
from inktrace.errors import InktraceError
from inktrace.findings import NOT_MEASURED, Finding, Outcome, PaperReport
from inktrace.models.model import OperatingPoint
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
    report = replace(
        report,
        outcome=Outcome.NOT_FLAGGED,
        reason=NOT_MEASURED,
        lr_k2=_second(finding.score for finding in findings),
        nn_k2=_second(finding.result.nn_margin for finding in findings),
    )
    evidence = _second(finding.result.evidence for finding in findings)
    if evidence is None or not table.supports(rate, len(findings)):
        return _judge_by_card(report, scorer.paired.points, rate) if scorer.paired else report
    cut = table.cut(rate, len(findings))
    threshold = scorer.value_with_evidence("window", cut)
    return replace(
        report,
        outcome=Outcome.FLAGGED if evidence >= cut else Outcome.NOT_FLAGGED,
        reason=None,
        rate=rate,
        lr_threshold=threshold,
        nn_threshold=scorer.paired.nn_threshold(threshold) if scorer.paired else None,
        chance=table.chance(evidence, len(findings)),
        findings=tuple(_marked(finding, (finding.result.evidence or 0) >= cut, rate) for finding in findings),
    )


def _second(values: Iterable[float | None]) -> float | None:
    known = sorted(value for value in values if value is not None)
    return known[-2] if len(known) > 1 else None


def _judge_by_card(report: PaperReport, points: Mapping[float, OperatingPoint], target: float) -> PaperReport:
    """The published rule: each scorer's own second-highest, at the loosest operating point within the target."""
    rate = max((rate for rate in points if rate <= target), default=None)
    if rate is None:
        raise InktraceError(f"{report.model} has no thresholds for a rate of {target:g}; its lowest is {min(points):g}")
    point = points[rate]
    flagged = point.reached_by(report.lr_k2, report.nn_k2)
    reached = (rate for rate, point in points.items() if point.reached_by(report.lr_k2, report.nn_k2))
    return replace(
        report,
        outcome=Outcome.FLAGGED if flagged else Outcome.NOT_FLAGGED,
        reason=None if point.measured else NOT_MEASURED,
        rate=rate if point.measured else None,
        lr_threshold=point.lr,
        nn_threshold=point.nn,
        chance=min(reached, default=1) if point.measured else None,
        findings=tuple(
            _marked(finding, point.reached_by(finding.score, finding.result.nn_margin), None)
            for finding in report.findings
        ),
    )


def _marked(finding: Finding, flagged: bool, rate: float | None) -> Finding:
    """A window is held to its paper's threshold: at one in a hundred, most long papers would show a flag."""
    outcome = Outcome.FLAGGED if flagged else Outcome.NOT_FLAGGED
    spans = finding.result.spans if flagged else ()
    return replace(finding, result=replace(finding.result, outcome=outcome, rate=rate, spans=spans))
