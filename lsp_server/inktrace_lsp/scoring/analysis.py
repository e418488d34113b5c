"""Scores a job's buffers and turns the findings into marks."""

from dataclasses import replace

from inktrace.engine import Engine
from inktrace.errors import InktraceError, ReadError
from inktrace.files import Target
from inktrace.findings import FileReport, Finding, Outcome, PaperReport, Span, Verdict
from inktrace.readers.documents import NotAuthoredError, read_units
from inktrace.readers.formats import file_type
from inktrace.reports.wording import count, finding_sentence, noun
from inktrace.units import Document, Unit
from inktrace_lsp.jobs import Analysis, Explain, Job, Mark, Paper, Part, Window, failed
from inktrace_lsp.scoring.projects import Projects
from inktrace_lsp.scoring.scope import form_of, left_out


def analyse(job: Job, projects: Projects) -> Analysis:
    project = projects.of(job)
    try:
        report, is_paper = _judge(job, project.engine)
        forms = {part.uri: form_of(job, part) or "" for part in job.parts}
        marks = tuple(_mark(finding, uri, forms[uri]) for uri, finding in _shown(job, report))
        analysis = Analysis(_verdict(report), marks, is_paper, _paper(job, report.paper) if report.paper else None)
    except ReadError as error:
        analysis = Analysis(
            Verdict(Outcome.SKIPPED if isinstance(error, NotAuthoredError) else Outcome.ERROR, str(error))
        )
    except InktraceError as error:
        analysis = failed(str(error))
    return analysis._replace(problems=(*project.problems, *analysis.problems))


def explain(question: Explain, projects: Projects) -> tuple[Span, ...]:
    job = question.job._replace(judge_paper=False)
    engine = projects.of(job).engine
    _, finding = _shown(job, _judge(job, engine)[0])[question.number]
    return engine.explain(finding)


def _judge(job: Job, engine: Engine) -> tuple[FileReport, bool]:
    """The file's report, and whether it is a paper."""
    name, path, root = job.place
    if path and root:
        name = path.relative_to(root).as_posix()
        reason = "excluded by the settings" if engine.settings.excludes(name) else left_out(path, root, job.stamp)
        if reason:
            raise NotAuthoredError(reason)
    if job.is_notebook:
        return engine.judge(name, [unit for part in job.parts for unit in _cell_units(job, part)]), False
    form = form_of(job, job.parts[0])
    if form is None:
        raise NotAuthoredError(f"no reader for {file_type(name)}")
    document = _document(job, name, form)
    units = read_units(document, form)
    is_paper = engine.is_paper(document, form)
    own = [unit for unit in units if unit.path is None]
    return engine.judge(name, own, paper=units if is_paper and job.judge_paper else None), is_paper


def _document(job: Job, name: str, form: str) -> Document:
    """The buffer's text, with the files that it includes read from disk."""
    content, root = job.parts[0].text.encode(errors="replace"), job.place.root
    if root is None or job.place.path is None:
        return Document(name, content, form)

    def read(other: str) -> bytes:
        return content if other == name else Target((root / other).as_posix(), other).read().data

    return replace(Document.in_project(name, read), format=form)


def _cell_units(job: Job, cell: Part) -> list[Unit]:
    form = form_of(job, cell)
    try:
        units = read_units(Document(cell.uri, cell.text.encode(errors="replace")), form) if form else []
    except ReadError:  # a half-typed cell leaves the others scored
        return []
    return [replace(unit, path=cell.uri) for unit in units]


def _shown(job: Job, report: FileReport) -> list[tuple[str, Finding]]:
    """The scored units, each with its buffer. Windows show only through their paper's verdict."""
    return [
        (finding.unit.path or job.parts[0].uri, finding)
        for finding in report.units
        if finding.score is not None and finding.unit.kind != "window"
    ]


def _mark(finding: Finding, uri: str, form: str) -> Mark:
    unit, score = finding.unit, finding.result
    return Mark(
        uri,
        form,
        finding.detector,
        noun(finding),
        (unit.name_line or unit.start_line) - 1,
        unit.start_line - 1,
        (unit.start_column or 1) - 1,
        unit.end_line - 1,
        score.value or 0,
        score.flagged,
        finding_sentence(finding),
        score.rate,
        score.evidence,
        score.model or "",
        score.spans,
    )


def _verdict(report: Verdict) -> Verdict:
    return Verdict(report.outcome, report.reason, report.rate)


def _paper(job: Job, report: PaperReport) -> Paper:
    if report.lr_k2 is None:
        return Paper(_verdict(report), "", ())
    highest = sorted(report.findings, key=lambda finding: (not finding.flagged, -(finding.score or 0)))[:2]
    windows = tuple(
        Window(_uri(job, finding.unit), finding.start_line - 1, finding.name, finding.score or 0) for finding in highest
    )
    detail = f"the second-highest of {count(report.windows, 'window')} scores {report.lr_k2:.2f}, as last saved"
    return Paper(_verdict(report), detail, windows)


def _uri(job: Job, unit: Unit) -> str:
    root = job.place.root
    return (root / unit.path).resolve().as_uri() if root and unit.path else job.parts[0].uri
