"""Short labels that the terminal and the HTML page share."""

from inktrace.findings import Finding, Outcome, PaperReport, Verdict
from inktrace.reports.wording import count

K2_RULE = "A paper is flagged when its second-highest window reaches the threshold of each scorer shown."


def label(verdict: Verdict) -> str:
    return verdict.outcome.replace("_", " ")


def change_label(outcome: Outcome, judged: bool) -> str:
    return label(Verdict(outcome)) if judged or outcome is Outcome.ERROR else "not judged"


def expected(flags: float) -> str:
    return f"{flags:,.0f}" if flags >= 10 else f"{flags:.2g}"


def place(finding: Finding, file_name: str) -> str:
    unit = finding.unit
    if unit.page:
        return f"page {unit.page}"
    return f"cell {unit.cell}, line {unit.start_line}" if unit.cell else f"{file_name}:{unit.start_line}"


def against(value: float | None, threshold: float | None) -> str:
    """For example `0.912 / 0.335`, with as many digits as it takes to tell the two apart."""
    if value is None or threshold is None:
        return "" if value is None else f"{value:.3f}"
    digits = next((digits for digits in range(3, 7) if round(value, digits) != round(threshold, digits)), 3)
    return f"{value:.{digits}f} / {threshold:.{digits}f}"


def k2_sentence(paper: PaperReport) -> str:
    read = f"{count(paper.windows, 'window')}, {paper.words_scored:,} of {count(paper.words_found, 'word')} scored"
    scorers = (("LR", paper.lr_k2, paper.lr_threshold), ("NN", paper.nn_k2, paper.nn_threshold))
    values = [f"{name} {against(value, threshold)}" for name, value, threshold in scorers if value is not None]
    heading = "second-highest window" + " / threshold" * (paper.lr_threshold is not None)
    return f"{read}; {heading}: {', '.join(values)}" if values else read
