"""The one engine behind every front end."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from inktrace.detectors.code import CODE
from inktrace.detectors.econ import ECON, judge_paper
from inktrace.detectors.editlens import EDITLENS
from inktrace.detectors.hc3 import HC3
from inktrace.detectors.rates import UNIT_BOUND, Rates, VerdictTable, stored_calibration
from inktrace.detectors.scorer import Scorer
from inktrace.detectors.verdict import Tally, members
from inktrace.errors import InktraceError, ReadError
from inktrace.files import Target, find_files, project_path
from inktrace.findings import FileReport, Finding, Outcome, PaperReport, Report, Score, Span
from inktrace.languages import LANGUAGES
from inktrace.models.builtin import WEIGHTS
from inktrace.models.loading import is_builtin, load_model
from inktrace.readers.documents import NotAuthoredError, is_paper, read_units
from inktrace.readers.formats import file_type, format_of
from inktrace.readers.paragraphs import merge_short
from inktrace.readers.statements import ai_statement, reading_notes
from inktrace.settings import CALIBRATION_FILE, Settings, load_settings
from inktrace.units import Document, Kind, Unit

_DETECTORS = {detector.name: detector for detector in (CODE, EDITLENS, ECON, HC3)}
_KIND_OF: dict[str, Kind] = {"code": "function", "editlens": "paragraph", "econ": "window", "hc3": "message"}
_DETECTOR_OF = {kind: name for name, kind in _KIND_OF.items()} | {
    "block": "code",
    "commit": "hc3",
    "description": "hc3",
}


class Engine:
    """Scores text with the models that the settings name. Each model is loaded when first needed."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or load_settings()
        self._scorers: dict[str, Scorer] = {}

    def scan(self, paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str]) -> Report:
        """Scores files and folders. A file that cannot be read is reported as `error`; the rest are still scored."""
        from inktrace.batch import scan_targets

        listing = find_files([paths] if isinstance(paths, str | os.PathLike) else paths, self.settings)
        return self.report(scan_targets(self, listing.targets), listing.not_read)

    def score(self, detector: str, texts: Sequence[str], language: str | None = None) -> list[Score]:
        """A score for each text, taken as one function, paragraph, window or message."""
        scorer = self.scorer(detector)
        if isinstance(texts, str):
            raise InktraceError("texts must be a list of strings, not one string")
        if detector == "code" and language not in LANGUAGES:
            raise InktraceError(f"code needs a language, one of: {', '.join(LANGUAGES)}")
        language = language if detector == "code" else None
        lined = (text.replace("\r\n", "\n").replace("\r", "\n") for text in texts)
        return scorer.scores([Unit(_KIND_OF[detector], "", text, language=language) for text in lined])

    def score_paper(self, path: str | os.PathLike[str], gate: bool = True) -> PaperReport:
        """The k=2 rule on one paper. Raises ReadError for a file that cannot be read."""
        document = Target(Path(path).as_posix(), project_path(Path(path), self.settings.root)).read()
        form = format_of(document.path)
        if form is None or form in LANGUAGES:
            raise ReadError(f"{file_type(document.path)} is not a format for papers")
        settings = self.settings.for_path(document.project_path or document.path)
        return self._judge_paper(document.path, self.read(document, form), settings, gate)

    def scan_document(self, document: Document) -> FileReport:
        """Scores one file, buffer or blob whole."""
        in_project = document.project_path or document.path
        form = document.format or format_of(document.path)
        if form is None:
            return FileReport(Outcome.SKIPPED, f"no reader for {file_type(document.path)}", path=document.path)
        if self.settings.excludes(in_project):
            return FileReport(Outcome.SKIPPED, "excluded by the settings", path=document.path)
        if self.settings.only and form != "notebook" and (form in LANGUAGES) != (self.settings.only == "code"):
            return FileReport(Outcome.SKIPPED, f"not for the {self.settings.only} detector", path=document.path)
        try:
            units = self.read(document, form)
        except ReadError as error:
            outcome = Outcome.SKIPPED if isinstance(error, NotAuthoredError) else Outcome.ERROR
            return FileReport(outcome, str(error), path=document.path)
        return self.judge(document.path, units, in_project, units if self.is_paper(document, form) else None)

    def is_paper(self, document: Document, form: str) -> bool:
        named = self.settings.only == "econ" or self.settings.names_paper(document.project_path or document.path)
        return form not in LANGUAGES and (named or is_paper(document, form))

    def judge(
        self, path: str, units: Sequence[Unit], in_project: str | None = None, paper: Sequence[Unit] | None = None
    ) -> FileReport:
        """Scores a file's units and gives its verdict. `paper` is all its paragraphs, where it is a paper."""
        settings = self.settings.for_path(in_project or path)
        findings = self._findings(units, settings)
        if paper is not None and settings.runs("econ"):
            result = self._judge_paper(path, paper, settings, settings.gate)
            everything = (*findings, *result.findings)
            return FileReport(result.outcome, result.reason, result.rate, path=path, units=everything, paper=result)
        verdict = Tally().add(findings).verdict(self.tables, settings.target_fpr)
        return FileReport(verdict.outcome, verdict.reason, verdict.rate, path=path, units=tuple(findings))

    def report(self, files: Iterable[FileReport], not_read: Mapping[str, int] | None = None) -> Report:
        """One verdict for all the files together."""
        files = tuple(files)
        tally = Tally()
        for file in files:
            tally.add_file(file)
        return self.summary(tally, not_read or {}, files)

    def summary(self, tally: Tally, not_read: Mapping[str, int], files: tuple[FileReport, ...] = ()) -> Report:
        """The report for files that were tallied as they streamed past."""
        verdict = tally.verdict(self.tables, self.settings.target_fpr)
        notes = tuple(
            f"{CALIBRATION_FILE} was made for another {name} model and is not applied; run `inktrace calibrate` again"
            for name in self._stale_calibrations
        )
        counts = dict(sorted(not_read.items(), key=lambda entry: (-entry[1], entry[0])))
        return Report(verdict.outcome, verdict.reason, verdict.rate, files=files, not_read=counts, notes=notes)

    def explain(self, finding: Finding) -> tuple[Span, ...]:
        """What weighed most in any finding. A flagged one already carries this."""
        return finding.result.spans or self.scorer(finding.detector).spans(finding.unit)

    def scorer(self, detector: str) -> Scorer:
        if detector not in _DETECTORS:
            raise InktraceError(f"unknown detector {detector!r}; the detectors are {', '.join(_DETECTORS)}")
        if detector not in self._scorers:
            rates = [source.detectors[detector] for source in self._rates if detector in source.detectors]
            self._scorers[detector] = Scorer(_DETECTORS[detector], load_model(detector, self.settings), rates)
        return self._scorers[detector]

    @cached_property
    def tables(self) -> Mapping[str, VerdictTable]:
        """For each family of sets, the table that was measured on the active models, the calibration's first."""
        builtin, calibration = self._rates
        published = {name for name in calibration.detectors if not is_builtin(name, self.settings)}
        tables = {}
        for family, table in builtin.verdicts.items():
            rate = self.settings.paper_target_fpr if family == "econ" else self.settings.target_fpr
            own = calibration.verdicts.get(family)
            if own and own.supports(rate, 2) and members(family).isdisjoint(self._stale_calibrations):
                tables[family] = own
            else:
                tables[family] = UNIT_BOUND if members(family) & published else table
        return tables

    @cached_property
    def _rates(self) -> tuple[Rates, Rates]:
        builtin = Rates.parse((WEIGHTS / "rates.json").read_bytes(), "rates.json")
        return builtin, stored_calibration(self.settings.calibration)

    @cached_property
    def _stale_calibrations(self) -> list[str]:
        calibrated = self._rates[1].detectors
        running = [name for name in _DETECTORS if name in calibrated and self.settings.runs(name)]
        return [name for name in running if calibrated[name].model != self.scorer(name).model.name]

    def read(self, document: Document, form: str) -> list[Unit]:
        """A document's units. An excluded file stays out when another includes it."""
        units = read_units(document, form)
        return [unit for unit in units if not (unit.path and self.settings.excludes(document.project_path_of(unit)))]

    def _findings(self, units: Sequence[Unit], settings: Settings) -> list[Finding]:
        paragraphs = merge_short(unit for unit in units if unit.kind == "paragraph")
        if settings.only == "hc3":
            paragraphs = [replace(unit, kind="message") for unit in paragraphs]
        batches: dict[str, list[Unit]] = {}
        for unit in (*(unit for unit in units if unit.kind != "paragraph"), *paragraphs):
            batches.setdefault(_DETECTOR_OF[unit.kind], []).append(unit)
        return [
            finding
            for name, batch in batches.items()
            if settings.runs(name)
            for finding in self.scorer(name).findings(batch)
        ]

    def _judge_paper(self, path: str, paragraphs: Sequence[Unit], settings: Settings, gate: bool) -> PaperReport:
        report = judge_paper(
            path, paragraphs, self.scorer("econ"), self.tables["econ"], settings.paper_target_fpr, gate
        )
        return replace(report, ai_statement=ai_statement(paragraphs), notes=reading_notes(paragraphs))
