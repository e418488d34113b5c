"""The paper that a buffer is, or is a part of."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from inktrace.files import Target
from inktrace.findings import PaperReport, Verdict
from inktrace.readers.formats import INCLUDING, format_of
from inktrace.readers.papers import papers_holding
from inktrace.reports.wording import count
from inktrace.units import Unit
from inktrace_lsp.jobs import Job, Paper, Window


def project_reader(root: Path, buffers: dict[str, bytes]) -> Callable[[str], bytes]:
    """Reads a project's files, with `buffers` in place of what is on disk."""
    return lambda name: buffers[name] if name in buffers else Target((root / name).as_posix(), name).read().data


@lru_cache(maxsize=256)
def including_file(path: Path, root: Path, epoch: int) -> str | None:
    """The main file of the paper that includes this one, looked for in its folder and those above it."""
    name = path.relative_to(root).as_posix()
    folders = [folder for folder in path.parents if folder.is_relative_to(root)]
    near = [other for folder in folders for other in sorted(folder.glob("*")) if format_of(other.name) in INCLUDING]
    papers = papers_holding([name], [other.relative_to(root).as_posix() for other in near], project_reader(root, {}))
    return next((paper.root for paper in papers if name in paper.parts), None)


def paper_verdict(job: Job, report: PaperReport) -> Paper:
    verdict = Verdict(report.outcome, report.reason, report.rate)
    if report.lr_k2 is None:
        return Paper(verdict, "", ())
    highest = sorted(report.findings, key=lambda finding: (not finding.flagged, -(finding.score or 0)))[:2]
    windows = tuple(
        Window(_uri(job, report, finding.unit), finding.start_line - 1, finding.name, finding.score or 0)
        for finding in highest
    )
    detail = f"the second-highest of {count(report.windows, 'window')} scores {report.lr_k2:.2f}, as last saved"
    return Paper(verdict, detail, windows)


def _uri(job: Job, report: PaperReport, window: Unit) -> str:
    _, path, root = job.place
    holder = root / (window.path or report.path) if root and path else None
    return holder.as_uri() if holder and holder != path else job.parts[0].uri
