"""Scores a job's buffers and turns the findings into marks."""

from dataclasses import replace

from inktrace.engine import Engine
from inktrace.errors import InktraceError, ReadError
from inktrace.findings import FileReport, Finding, Outcome, Span, Verdict
from inktrace.git.repository import find_root
from inktrace.languages import LANGUAGES
from inktrace.readers.documents import NotAuthoredError, read_cell, read_units
from inktrace.readers.formats import INCLUDING, file_type
from inktrace.readers.functions import PARSER, parse
from inktrace.reports.wording import finding_sentence, noun
from inktrace.units import Document, Unit
from inktrace_lsp.jobs import Analysis, Explain, Job, Mark, Part, failed
from inktrace_lsp.scoring.papers import including_file, paper_verdict, project_reader
from inktrace_lsp.scoring.projects import Projects
from inktrace_lsp.scoring.reparsing import reparser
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
    PARSER.set(parse if job.is_notebook else reparser(job.place, job.epoch))
    name, path, root = job.place
    if path and root:
        name = path.relative_to(root).as_posix()
        reason = "excluded by the settings" if engine.settings.excludes(name) else left_out(path, root, job.epoch)
        if reason:
            raise NotAuthoredError(reason)
    # A buffer that is in no repository is all new.
    if only_changes := bool(job.since and path and root and find_root(root)):
        from inktrace_lsp.scoring import changes
    if job.is_notebook:
        units = [unit for part in job.parts for unit in _cell_units(job, part)]
        return engine.judge(name, changes.changed_cells(job, name, units) if only_changes else units), False

    form = form_of(job, job.parts[0])
    if form is None:
        raise NotAuthoredError(f"no reader for {file_type(name)}")
    document = Document(name, job.parts[0].text.encode(errors="replace"), form)
    if form in LANGUAGES:
        functions = changes.changed_code(job, document, form) if only_changes else read_units(document, form)
        return engine.judge(name, functions), False

    # A part is read through the file that includes it, whose macros decide what its words are.
    whole = _whole(job, engine, document, form)
    paragraphs = engine.read(whole, form)
    own = [replace(unit, path=None) if unit.path else unit for unit in paragraphs if (unit.path or whole.path) == name]
    if only_changes:
        own = changes.changed_paragraphs(job, document, own)
    if not engine.is_paper(whole, form):
        return engine.judge(name, own), False
    return engine.judge(whole.path, own, name, paragraphs if job.judge_paper else None), True


def _whole(job: Job, engine: Engine, document: Document, form: str) -> Document:
    """The buffer, or the paper's main file that includes it. Every other file is read from disk."""
    _, path, root = job.place
    if not (path and root and form in INCLUDING):
        return document
    main = None if engine.is_paper(document, form) else including_file(path, root, job.epoch)
    return Document.in_project(main or document.path, project_reader(root, {document.path: document.data}))


def _cell_units(job: Job, cell: Part) -> list[Unit]:
    form = form_of(job, cell)
    try:
        units = read_cell(Document(cell.uri, cell.text.encode(errors="replace")).text(), form) if form else []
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
