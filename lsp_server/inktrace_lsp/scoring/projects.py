"""One engine for each project, renewed when its settings change."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.settings import SETTINGS_FILE, Settings, load_settings
from inktrace_lsp.jobs import Job

_KEPT = 8
"""Engines hold models, and each loose file's folder is a project of its own."""
_UNTRUSTED = f"built-in models score in an untrusted workspace, not those that {SETTINGS_FILE} names"


@dataclass(frozen=True)
class Project:
    engine: Engine
    epoch: int
    problems: tuple[str, ...]


class Projects:
    def __init__(self) -> None:
        self._recent: dict[Path | None, Project] = {}
        self._last_good: dict[Path | None, Settings] = {}
        # Loaded while the server is still starting, for the first project that can use it.
        self._spares = [Engine(Settings(Path()))]
        with suppress(InktraceError):  # the first job reports it
            self._spares[0].scorer("code")

    def of(self, job: Job) -> Project:
        root = job.place.root
        project = self._recent.pop(root, None)
        if project is None or project.epoch < job.epoch:
            settings, problems = self._settings(root, job.trusted)
            engine = project.engine if project and project.engine.settings == settings else self._engine(settings)
            project = Project(engine, job.epoch, problems)
        self._recent[root] = project
        if len(self._recent) > _KEPT:
            del self._recent[next(iter(self._recent))]
        return project

    def _engine(self, settings: Settings) -> Engine:
        if not self._spares or settings.models or settings.calibration:
            return Engine(settings)
        engine = self._spares.pop()
        engine.settings = settings
        return engine

    def _settings(self, root: Path | None, trusted: bool) -> tuple[Settings, tuple[str, ...]]:
        problems = []
        try:
            settings = load_settings(root) if root else Settings(Path())
            settings.excludes(SETTINGS_FILE)  # a bad pattern shows only when it is first matched
            self._last_good[root] = settings
        except InktraceError as error:
            kept = "the last good settings stay" if root in self._last_good else "the defaults apply"
            problems.append(f"{error} (until it is fixed, {kept})")
            settings = self._last_good.get(root) or Settings(root or Path())
        if not trusted and set(settings.models.values()) - {"builtin"}:
            problems.append(_UNTRUSTED)
            settings = replace(settings, models={})
        # Opening a file must not fetch gigabytes because a cloned project says so.
        return replace(settings, downloads=False), tuple(problems)
