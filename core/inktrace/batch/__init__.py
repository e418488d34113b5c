"""Scans many files: on every core or on a cluster, in bounded memory, and never the same content twice."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec

from inktrace.batch.cache import Cache, Keys, digest
from inktrace.batch.jobs import CRASHED, Job, Plan, fault, is_heavy, run_jobs
from inktrace.engine import Engine
from inktrace.errors import InktraceError, ReadError
from inktrace.files import Target
from inktrace.findings import FileReport, Finding, Outcome
from inktrace.readers.documents import read_units
from inktrace.readers.formats import INCLUDING, format_of
from inktrace.units import Document


@dataclass(frozen=True)
class _Entry:
    report: FileReport | None = None
    included: dict[str, bytes] = field(default_factory=dict)
    """The digest of each file that the document asked for. In the cache, they lead to the entry with the report."""
    failed: bool = False


_decode = msgspec.msgpack.Decoder(_Entry).decode


@dataclass
class _Includes:
    """Stands in for `Document.load`, and keeps what it read."""

    load: Callable[[str], bytes] | None
    files: dict[str, bytes | str] = field(default_factory=dict)
    """The content, or why there is none."""

    def content(self, name: str) -> bytes | str:
        if name not in self.files:
            try:
                self.files[name] = self.load(name) if self.load else "was not sent to the worker"
            except ReadError as error:
                self.files[name] = str(error)
        return self.files[name]

    def __call__(self, name: str) -> bytes:
        content = self.content(name)
        if isinstance(content, str):
            raise ReadError(content)
        return content


def scan_targets(
    engine: Engine, targets: Sequence[Target], plan: Plan | None = None, texts: bool = True
) -> Generator[FileReport]:
    """A report for each target, in order. Without `texts`, only flagged units need keep theirs."""
    plan = plan or Plan()
    # A published model's scores cost so much that one entry should serve every format of report.
    scan = _Scan(engine, plan, texts or is_heavy(engine.settings))
    yield from run_jobs(engine, partial(_work, texts=scan.texts), map(scan.job, targets), len(targets), plan)
    if scan.cache:
        scan.cache.prune()


class _Scan:
    def __init__(self, engine: Engine, plan: Plan, texts: bool) -> None:
        self.plan, self.texts = plan, texts
        self.cache = Cache() if plan.cache else None
        self._keys = Keys(engine, f"scan, texts={texts}") if plan.cache else None

    def job(self, target: Target) -> Job[FileReport] | FileReport:
        # A name that is not UTF-8 cannot be written as JSON.
        path = target.path.encode(errors="backslashreplace").decode()
        try:
            document = target.read()
        except ReadError as error:
            return FileReport(Outcome.ERROR, str(error), path=path)
        document = document if path == document.path else replace(document, path=path)
        form = document.format or format_of(path)
        key = self._keys.of(document, form) if self._keys else b""
        if known := self._known(key, document):
            return known
        if self.plan.scheduler:
            document = _with_includes(document, form)
        return Job(document, len(document.data), partial(self._finish, key, path))

    def _known(self, key: bytes, document: Document) -> FileReport | None:
        entry = self._entry(key)
        if entry and entry.included:
            includes = _Includes(document.load)
            now = {name: digest(includes.content(name)) for name in entry.included}
            entry = self._entry(_key_with(key, document.path, now))
        if not entry or not (report := entry.report):
            return None
        if report.path == document.path:
            return report
        return replace(report, path=document.path, paper=report.paper and replace(report.paper, path=document.path))

    def _entry(self, key: bytes) -> _Entry | None:
        stored = self.cache.get(key) if self.cache else None
        return _decode(stored) if stored else None

    def _finish(self, key: bytes, path: str, result: bytes | None) -> FileReport:
        entry = _decode(result) if result else _Entry(failed=True)
        if self.cache and result and not entry.failed:
            if entry.included:
                self.cache.put(key, msgspec.msgpack.encode(_Entry(None, entry.included)))
                key = _key_with(key, path, entry.included)
            self.cache.put(key, result)
        return entry.report or FileReport(Outcome.ERROR, CRASHED, path=path)


def _key_with(key: bytes, path: str, included: dict[str, bytes]) -> bytes:
    return digest(key, path, *included, *included.values())


def _with_includes(document: Document, form: str | None) -> Document:
    """The document with the files that it includes, for a worker that cannot see this disk."""
    includes = _Includes(document.load)
    if form in INCLUDING:
        with suppress(ReadError):
            read_units(replace(document, load=includes), form)
    return replace(document, load=_Includes(None, includes.files))


def _work(engine: Engine, document: Document, texts: bool) -> bytes:
    includes = _Includes(document.load)
    try:
        report = engine.scan_document(replace(document, load=document.load and includes))
        if not texts:
            paper = report.paper and replace(report.paper, findings=_without_text(report.paper.findings))
            report = replace(report, units=_without_text(report.units), paper=paper)
        return msgspec.msgpack.encode(_Entry(report, {name: digest(data) for name, data in includes.files.items()}))
    except InktraceError:
        raise
    except Exception as error:  # one file that trips a parser must not end a scan of thousands
        failure = FileReport(Outcome.ERROR, fault(error), path=document.path)
        return msgspec.msgpack.encode(_Entry(failure, failed=True))


def _without_text(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(
        finding if finding.flagged else Finding(finding.detector, replace(finding.unit, text=""), finding.result)
        for finding in findings
    )
