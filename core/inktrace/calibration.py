"""Measures rates on work that the user knows to be human."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from inktrace.changes import scan_change
from inktrace.detectors.detector import stratum
from inktrace.detectors.measuring import UnitSet, measure_table, measure_tail
from inktrace.detectors.rates import Rates, UnitRates, VerdictTable, samples_needed
from inktrace.detectors.verdict import Tally, family, members
from inktrace.engine import Engine
from inktrace.errors import ReadError
from inktrace.files import foreign_reasons
from inktrace.findings import FileReport, Finding
from inktrace.git.agents import authoring_agent, declared_agent
from inktrace.git.changes import commit_change
from inktrace.git.repository import Commit, Repository
from inktrace.models.model import Floats
from inktrace.readers.formats import format_of
from inktrace.readers.papers import group_papers
from inktrace.units import Document

_CHECK_FOLDS = 5

Group = Sequence[Finding]
"""The scored units that share one verdict: a file's, a paper's or a commit's."""


@dataclass(frozen=True)
class Measurement:
    detector: str
    name: str
    samples: int
    needed: int
    before: float | None
    """The share flagged by the thresholds that applied without a calibration. None where there were none."""
    after: float | None
    """None where there were too few samples to calibrate."""


@dataclass(frozen=True)
class Calibration:
    rates: Rates
    """Empty where nothing had enough samples."""
    measurements: list[Measurement]


def undeclared_commits(repository: Repository, before: float) -> list[Commit]:
    """The commits before a time, newest first, and before the first that declares an agent."""
    commits = [commit for commit in repository.commits("--no-merges", "HEAD") if commit.committed < before]
    declared = [c.committed for c in commits if authoring_agent(c.author) or declared_agent(c.message)]
    return [commit for commit in commits if commit.committed < min(declared, default=before)]


def tree_reports(engine: Engine, repository: Repository, commit: Commit) -> Iterator[FileReport]:
    """Every file of a commit, as a scan of its checkout would report it."""
    tree = {path: blob for path, blob in repository.tree(commit.id).items() if format_of(path)}
    foreign = foreign_reasons(repository, list(tree))
    with repository.blobs() as blobs:

        def read(path: str) -> bytes:
            if path not in tree:
                raise ReadError("no such file")
            return blobs.read(tree[path])

        repeated = {path for paper in group_papers(tree, read) for path in (*paper.parts, *paper.copies)}
        for path in sorted(tree.keys() - foreign.keys() - repeated):
            with suppress(ReadError):
                yield engine.scan_document(Document.in_project(path, read))


def file_groups(files: Iterable[FileReport]) -> Iterator[Group]:
    for file in files:
        scored = [finding for finding in file.units if finding.score is not None]
        yield [finding for finding in scored if finding.detector == "econ"]
        yield [finding for finding in scored if finding.detector != "econ"]


def commit_group(engine: Engine, repository: Repository, commit: Commit) -> Group:
    report = scan_change(engine, commit_change(repository, commit))
    return [finding for file, finding in report.findings() if finding.score is not None and not file.paper]


def calibrate(engine: Engine, groups: Sequence[Group], rate: float, earlier: Rates) -> Calibration:
    """`engine` is the uncalibrated one that scored `groups`. What `earlier` holds is kept unless measured anew."""
    detectors = dict(earlier.detectors)
    measurements = []
    changed = set()
    for (detector, name), samples in sorted(_by_stratum(groups).items()):
        margins = np.array([finding.result.margin for finding, _ in samples])
        enough = len(samples) >= samples_needed(rate)
        after = _held_out_rate(margins, np.array([group for _, group in samples]), rate) if enough else None
        before = _flagged_share(engine, [finding for finding, _ in samples])
        measurements.append(Measurement(detector, name, len(samples), samples_needed(rate), before, after))
        if enough:
            model = engine.scorer(detector).model.name
            old = detectors.get(detector)
            kept = (
                {key: tail for key, tail in old.tails.items() if tail.supports(rate)}
                if old and old.model == model
                else {}
            )
            detectors[detector] = UnitRates(model, kept | {name: measure_tail(margins, rate=rate)}, rate)
            changed.add(detector)
    if not changed:
        return Calibration(Rates(), measurements)
    verdicts = {name: table for name, table in earlier.verdicts.items() if changed.isdisjoint(members(name))}
    calibrated = Engine(replace(engine.settings, calibration=Rates(detectors, verdicts).to_json().encode()))
    for name, measurement, table in _verdict_tables(engine, calibrated, groups):
        if not changed.isdisjoint(members(name)):
            measurements.append(measurement)
            verdicts |= {name: table} if table else {}
    return Calibration(Rates(detectors, verdicts), measurements)


def _by_stratum(groups: Sequence[Group]) -> dict[tuple[str, str], list[tuple[Finding, int]]]:
    """Each distinct text once, with the number of its group."""
    strata: defaultdict[tuple[str, str], dict[str, tuple[Finding, int]]] = defaultdict(dict)
    for number, group in enumerate(groups):
        for finding in group:
            strata[finding.detector, stratum(finding.unit)].setdefault(finding.unit.text, (finding, number))
    return {key: list(samples.values()) for key, samples in strata.items()}


def _flagged_share(engine: Engine, findings: Sequence[Finding]) -> float | None:
    # A paper's windows were marked by its own threshold, so each unit is held to the unit cut again.
    cut = engine.scorer(findings[0].detector).cut(stratum(findings[0].unit))
    return None if cut is None else float(np.mean([(finding.result.margin or 0) >= cut for finding in findings]))


def _held_out_rate(margins: Floats, groups: NDArray[np.intp], rate: float) -> float:
    """A cut always gives its rate on the units that set it, so each file is checked at a cut set on the others."""
    place = np.unique(groups, return_inverse=True)[1]
    folds = (place if place.max() >= _CHECK_FOLDS - 1 else np.arange(len(margins))) % _CHECK_FOLDS
    flagged = sum(
        np.count_nonzero(margins[folds == fold] > np.quantile(margins[folds != fold], 1 - rate, method="higher"))
        for fold in range(_CHECK_FOLDS)
    )
    return float(flagged / len(margins))


def _verdict_tables(
    before: Engine, after: Engine, groups: Sequence[Group]
) -> Iterator[tuple[str, Measurement, VerdictTable | None]]:
    by_family: defaultdict[str, list[tuple[Group, Group]]] = defaultdict(list)
    for group in groups:
        again = [_judged_by(after, finding) for finding in group]
        measured = [finding for finding in again if finding.result.evidence is not None]
        if len(measured) > 1:
            by_family[family({finding.detector for finding in measured})].append((group, measured))
    for name, pairs in sorted(by_family.items()):
        rate = after.settings.paper_target_fpr if name == "econ" else after.settings.target_fpr
        table = measure_table([UnitSet.of([found.result.evidence or 0 for found in new]) for _, new in pairs], rate)
        tables = {**after.tables, **({name: table} if table else {})}
        old_share = np.mean([_is_flagged(old, before.tables, rate) for old, _ in pairs])
        new_share = np.mean([_is_flagged(new, tables, rate) for _, new in pairs])
        yield (
            name,
            Measurement(name, "verdicts", len(pairs), samples_needed(rate), float(old_share), float(new_share)),
            table,
        )


def _judged_by(engine: Engine, finding: Finding) -> Finding:
    score = engine.scorer(finding.detector).judge(stratum(finding.unit), finding.score or 0, finding.result.margin or 0)
    return replace(finding, result=score)


def _is_flagged(group: Group, tables: Mapping[str, VerdictTable], rate: float) -> bool:
    return Tally().add(group).verdict(tables, rate).flagged
