"""One engine for each project, renewed when its settings change."""

from dataclasses import dataclass, replace
from pathlib import Path

from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.settings import SETTINGS_FILE, Settings, load_settings
from inktrace_lsp.jobs import Job, Stamp

_KEPT = 8
"""Engines hold models, and each loose file's folder is a project of its own."""
_SETTINGS_FILES = 2
"""A job's stamp opens with the settings and the calibration."""


@dataclass(frozen=True)
class Project:
    engine: Engine
    stamp: Stamp
    problems: tuple[str, ...]


class Projects:
    def __init__(self) -> None:
        self._recent: dict[Path | None, Project] = {}
        self._last_good: dict[Path | None, Settings] = {}

    def of(self, job: Job) -> Project:
        root, stamp = job.place.root, job.stamp[:_SETTINGS_FILES]
        project = self._recent.pop(root, None)
        if project is None or project.stamp != stamp:
            settings, problems = self._settings(root, job.trusted)
            unchanged = project and project.engine.settings == settings
            project = Project(project.engine if project and unchanged else Engine(settings), stamp, problems)
        self._recent[root] = project
        if len(self._recent) > _KEPT:
            del self._recent[next(iter(self._recent))]
        return project

    def _settings(self, root: Path | None, trusted: bool) -> tuple[Settings, tuple[str, ...]]:
        problems = []
        try:
            settings = self._last_good[root] = load_settings(root) if root else Settings()
        except InktraceError as error:
            kept = "the last good settings stay" if root in self._last_good else "the defaults apply"
            problems.append(f"{error} (until it is fixed, {kept})")
            settings = self._last_good.get(root) or Settings(root or Path())
        if not trusted and set(settings.models.values()) - {"builtin"}:
            problems.append(
                f"the models in {SETTINGS_FILE} are not loaded in an untrusted workspace; built-in ones score"
            )
            settings = replace(settings, models={})
        return settings, tuple(problems)
