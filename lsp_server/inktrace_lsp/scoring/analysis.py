"""Scores a job's buffers and turns the findings into marks."""

from dataclasses import replace

from inktrace.engine import Engine
from inktrace.errors import InktraceError, ReadError
from inktrace.findings import FileReport, Finding, Outcome, Span, Verdict
from inktrace.readers.documents import NotAuthoredError, read_units
from inktrace.readers.formats import INCLUDING, file_type
from inktrace.reports.wording import finding_sentence, noun
from inktrace.units import Document, Unit
from inktrace_lsp.jobs import Analysis, Explain, Job, Mark, Part, failed
from inktrace_lsp.scoring import changes
from inktrace_lsp.scoring.papers import including_file, paper_verdict, project_reader
from inktrace_lsp.scoring.projects import Projects
from inktrace_lsp.scoring.scope import form_of, left_out


def analyse(job: Job, projects: Projects) -> Analysis:
    project = projects.of(job)
    try:
        report, is_paper = _judge(job, project.engine)
        forms = {part.uri: form_of(job, part) or "" for part in job.parts}
        marks = tuple(_mark(finding, uri, forms[uri]) for uri, finding in _shown(job, report))
        paper = paper_verdict(job, report.paper) if report.paper else None
        analysis = Analysis(Verdict(report.outcome, report.reason, report.rate), marks, is_paper, paper)
    except NotAuthoredError as error:
        analysis = Analysis(Verdict(Outcome.SKIPPED, str(error)))
    except ReadError as error:
        analysis = Analysis(Verdict(Outcome.ERROR, str(error)))
    except InktraceError as error:
        analysis = failed(str(error))
    return analysis._replace(problems=(*project.problems, *analysis.problems))


def explain(question: Explain, projects: Projects) -> tuple[Span, ...]:
    job = question.job._replace(judge_paper=False)
    engine = projects.of(job).engine
    _, finding = _shown(job, _judge(job, engine)[0])[question.number]
    return engine.explain(finding)


def _judge(job: Job, engine: Engine) -> tuple[FileReport, bool]:
    """The file's report, and whether it belongs to a paper."""
    name, path, root = job.place
    if path and root:
        name = path.relative_to(root).as_posix()
        reason = "excluded by the settings" if engine.settings.excludes(name) else left_out(path, root, job.epoch)
        if reason:
            raise NotAuthoredError(reason)
    if job.is_notebook:
        units = [unit for part in job.parts for unit in _cell_units(job, part)]
        return engine.judge(name, changes.changed_cells(job, name, units) if changes.applies(job) else units), False

    form = form_of(job, job.parts[0])
    if form is None:
        raise NotAuthoredError(f"no reader for {file_type(name)}")
    document = Document(name, job.parts[0].text.encode(errors="replace"), form)
    units = changes.changed_units(job, document, form) if changes.applies(job) else read_units(document, form)
    if changes.applies(job) and not units:
        raise NotAuthoredError(f"nothing new since {job.since}")
    own = [unit for unit in units if unit.path is None]
    paper = _paper_of(job, engine, document, form)
    if paper and job.judge_paper:
        return engine.judge(paper.path, own, name, read_units(paper, form)), True
    return engine.judge(name, own), paper is not None


def _paper_of(job: Job, engine: Engine, document: Document, form: str) -> Document | None:
    """The paper's main file. What it includes is read from disk, but for the buffer itself."""
    _, path, root = job.place
    is_paper = engine.is_paper(document, form)
    if not (path and root and form in INCLUDING):
        return document if is_paper else None
    main = document.path if is_paper else including_file(path, root, job.epoch)
    return Document.in_project(main, project_reader(root, {document.path: document.data})) if main else None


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
