"""Replays a repository's past changes. It keeps no author's name, so nothing here can rank people."""

import math
import re
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from itertools import groupby

import msgspec

from inktrace.batch.cache import Cache, Keys, digest
from inktrace.batch.jobs import CRASHED, Job, Plan, fault, is_heavy, run_jobs
from inktrace.changes import scan_change
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.findings import NOT_MEASURED, Outcome
from inktrace.git.changes import commit_change
from inktrace.git.disclosure import State
from inktrace.git.repository import Commit, Repository, split_paths

BASELINE_BEFORE = 2021
"""Copilot appeared in this year, so a flag on an earlier change counts as a false positive."""

_CHANGE_BYTES = 30_000
"""About as much work as one change is."""
_PULL_REQUEST = re.compile(r"Merge pull request (#\d+) from \S+\s*(.*)")
_LATEST = 253_402_214_400  # the year 9999: a commit's date may be any number


@dataclass(frozen=True, slots=True)
class Judgement:
    outcome: Outcome
    reason: str | None = None
    rate: float | None = None
    judged: bool = False
    """The change wrote enough for a verdict."""
    scored: int = 0
    flagged_parts: int = 0
    disclosure: State = State.UNANSWERED
    declared: bool = False
    models: tuple[str, ...] = ()
    complete: bool = False
    """Every file could be read, so the result will not change."""

    @property
    def flagged(self) -> bool:
        return self.outcome is Outcome.FLAGGED

    @property
    def why_not_judged(self) -> str:
        if self.outcome is Outcome.ERROR:
            return "could not be read"
        return NOT_MEASURED if self.reason == NOT_MEASURED and self.scored > 1 else "too little new text for a verdict"


@dataclass(frozen=True, slots=True)
class PastChange:
    commit: str
    day: date
    subject: str
    result: Judgement


@dataclass
class Totals:
    changes: int = 0
    judged: int = 0
    flagged: int = 0
    declared: int = 0
    declared_judged: int = 0
    declared_flagged: int = 0
    expected: float = 0
    """The flags that as many human changes would get."""

    def add(self, result: Judgement) -> None:
        self.changes += 1
        self.judged += result.judged
        self.flagged += result.flagged
        self.declared += result.declared
        self.declared_judged += result.declared and result.judged
        self.declared_flagged += result.declared and result.flagged
        self.expected += result.rate or 0

    @property
    def flagged_share(self) -> float:
        return self.flagged / max(self.judged, 1)

    @property
    def declared_share(self) -> float:
        return self.declared / max(self.changes, 1)

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for `flagged_share`."""
        z, n, p = 1.96, self.judged, self.flagged_share
        middle, spread = n * p + z * z / 2, z * math.sqrt(n * p * (1 - p) + z * z / 4)
        return max(0.0, (middle - spread) / (n + z * z)), (middle + spread) / (n + z * z)


@dataclass
class History:
    changes: list[PastChange] = field(default_factory=list)
    """Newest first."""
    months: dict[tuple[int, int], Totals] = field(default_factory=dict)
    years: dict[int, Totals] = field(default_factory=dict)
    baseline: Totals = field(default_factory=Totals)
    since: Totals = field(default_factory=Totals)
    notes: list[str] = field(default_factory=list)

    def add(self, change: PastChange) -> PastChange:
        year, month = change.day.year, change.day.month
        self.changes.append(change)
        self.months.setdefault((year, month), Totals()).add(change.result)
        self.years.setdefault(year, Totals()).add(change.result)
        (self.baseline if year < BASELINE_BEFORE else self.since).add(change.result)
        return change

    @property
    def models(self) -> list[str]:
        return sorted({model for change in self.changes for model in change.result.models})

    @property
    def not_judged(self) -> Counter[str]:
        return Counter(change.result.why_not_judged for change in self.changes if not change.result.judged)


def past_changes(repository: Repository, revisions: str, each_commit: bool = False) -> tuple[list[Commit], bool]:
    """What landed on a branch, newest first, and whether a shallow clone cuts it short."""
    base, dots, head = revisions.rpartition("..")
    ends = [(name, repository.resolve(name)) for name in [head or "HEAD", *[base.rstrip(".")] * bool(dots)]]
    if unknown := [name for name, commit in ends if not commit]:
        raise InktraceError(f"{unknown[0]!r} is not a commit in this repository")
    selection = [f"{sign}{commit}" for sign, (_, commit) in zip(("", "^"), ends, strict=False)]
    commits = repository.commits("--no-merges" if each_commit else "--first-parent", *selection)
    shallow = repository.run("rev-parse", "--is-shallow-repository").strip() == b"true"
    # The oldest commit of a shallow clone seems to add every file there is.
    kept = [commit for commit in commits if commit.parents or not shallow]
    return kept, len(kept) < len(commits)


def day_of(commit: Commit) -> date:
    """When the change landed, which is no earlier than when it was written."""
    return datetime.fromtimestamp(min(max(commit.committed, commit.authored, 0), _LATEST), UTC).date()


def sample(commits: Sequence[Commit], per_month: int) -> list[Commit]:
    """Commit ids are random, so the lowest are a fair sample, and the same one on every run."""

    def month(commit: Commit) -> str:
        return day_of(commit).isoformat()[:7]

    ordered = sorted(commits, key=lambda commit: (month(commit), commit.id))
    chosen = {commit.id for _, group in groupby(ordered, month) for commit in list(group)[:per_month]}
    return [commit for commit in commits if commit.id in chosen]


def replay(engine: Engine, repository: Repository, commits: Sequence[Commit], plan: Plan) -> Generator[PastChange]:
    """What today's models and settings say of each change."""
    cache = Cache() if plan.cache else None
    run = Keys(engine, "history").of_settings(*_attributes(repository)) if cache else b""

    def finish(commit: Commit, key: bytes | None, stored: bytes | None) -> PastChange:
        result = _decode(stored) if stored else Judgement(Outcome.ERROR, CRASHED)
        if cache and key and stored and result.complete:
            cache.put(key, stored)
        return PastChange(commit.id, day_of(commit), _subject(commit), result)

    def job(commit: Commit) -> Job[PastChange] | PastChange:
        key = digest(run, commit.id)
        if stored := cache and cache.get(key):
            return finish(commit, None, stored)
        return Job(commit, _CHANGE_BYTES, partial(finish, commit, key))

    yield from run_jobs(engine, partial(_judge, repository=repository), map(job, commits), len(commits), plan)
    if cache:
        cache.prune()


_decode = msgspec.msgpack.Decoder(Judgement).decode


def _judge(engine: Engine, commit: Commit, repository: Repository) -> bytes:
    try:
        report = scan_change(engine, commit_change(repository, commit))
    except InktraceError:
        raise
    except Exception as error:  # one change that trips a parser must not end a replay of thousands
        return msgspec.msgpack.encode(Judgement(Outcome.ERROR, fault(error)))
    scored = [finding for _, finding in report.findings() if finding.score is not None]
    result = Judgement(
        report.outcome,
        report.reason and report.reason.encode(errors="backslashreplace").decode(),
        report.rate,
        # A published model gives verdicts at its card's threshold, where no rate has been measured.
        judged=report.rate is not None or (is_heavy(engine.settings) and len(scored) > 1),
        scored=len(scored),
        flagged_parts=sum(finding.flagged for finding in scored),
        disclosure=report.disclosure.state if report.disclosure else State.UNANSWERED,
        declared=bool(report.disclosure and report.disclosure.declares_ai),
        models=tuple(sorted({finding.result.model for finding in scored if finding.result.model})),
        complete=not any(file.outcome is Outcome.ERROR for file in report.files),
    )
    return msgspec.msgpack.encode(result)


def _attributes(repository: Repository) -> Iterable[bytes]:
    """Today's `.gitattributes` files decide what is generated or vendored in every past change."""
    listing = repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.gitattributes")
    yield listing
    for path in (*(repository.root / name for name in split_paths(listing)), *repository.git_paths("info/attributes")):
        with suppress(OSError):
            yield path.read_bytes()


def _subject(commit: Commit) -> str:
    """A merged pull request goes by its number and title, not by its author's fork."""
    merged = _PULL_REQUEST.match(commit.message)
    return (" ".join(merged.groups()) if merged else commit.message.partition("\n")[0]).strip()[:200]
