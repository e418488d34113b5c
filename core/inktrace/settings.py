"""`.inktrace.yaml`."""

import difflib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from inktrace.errors import InktraceError
from inktrace.git.repository import find_root

SETTINGS_FILE = ".inktrace.yaml"
CALIBRATION_FILE = ".inktrace-calibration.json"
SCHEMA = Path(__file__).with_name("settings.schema.json")
DETECTORS = ("code", "editlens", "econ", "hc3")


@dataclass(frozen=True)
class Settings:
    root: Path = field(default_factory=Path.cwd)
    target_fpr: float = 0.005
    paper_target_fpr: float = 0.001
    detectors: Sequence[str] = DETECTORS
    exclude: Sequence[str] = ()
    papers: Sequence[str] = ()
    models: Mapping[str, str] = field(default_factory=dict)
    policy: str = "advise"
    disclosure: Mapping[str, Sequence[str]] = field(default_factory=dict)
    overrides: Sequence[Mapping[str, Any]] = ()
    calibration: bytes | None = None
    """The content of the calibration file."""
    only: str | None = None
    """`--detector`: this detector alone, given every text that it can take."""
    gate: bool = True
    """`--no-gate` turns it off: a paper's windows then hold all its text, not only what looks like prose."""
    nn: Path | None = None
    """`--nn`: the folder of the published econ model's network."""
    trust: Sequence[str] = ()
    """`--trust`: revisions and hashes whose code may run. Never read from a repository."""
    downloads: bool = True
    """Whether a published model that is not on this machine may be fetched. The editor turns it off."""

    def for_path(self, project_path: str) -> "Settings":
        settings = self
        for override in self.overrides:
            if _matches(override["paths"], project_path):
                settings = replace(settings, **{key: value for key, value in override.items() if key != "paths"})
        return settings

    def with_flags(self, **flags: Any) -> "Settings":
        """Flags win over the file, its per-path overrides included. A flag of None was not given."""
        given = {key: value for key, value in flags.items() if value is not None}
        overrides = [{key: value for key, value in entry.items() if key not in given} for entry in self.overrides]
        return replace(self, overrides=overrides, **given)

    def runs(self, detector: str) -> bool:
        return detector == self.only if self.only else detector in self.detectors

    def excludes(self, project_path: str) -> bool:
        return _matches(self.exclude, project_path)

    def names_paper(self, project_path: str) -> bool:
        return _matches(self.papers, project_path)


def load_settings(start: Path | None = None) -> Settings:
    """The settings at the root of the repository that holds the folder `start`; outside git, in that folder."""
    start = (start or Path.cwd()).resolve()
    root = find_root(start) or start
    return parse_settings(root, _read(root / SETTINGS_FILE), _read(root / CALIBRATION_FILE))


def parse_settings(root: Path, content: bytes | None, calibration: bytes | None = None) -> Settings:
    """Settings from the content of the two files, such as a base commit holds. None is a file that is absent."""
    values = _validated(content) if content else {}
    values.pop("version", None)
    return Settings(root, calibration=calibration, **values)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InktraceError(f"{path}: {error.strerror}") from None


def _validated(content: bytes) -> dict[str, Any]:
    # Most projects have no settings file, and their hook should not wait for these.
    import fastjsonschema
    import yaml

    try:
        values = yaml.safe_load(content)
        values = {} if values is None else values
        fastjsonschema.validate(json.loads(SCHEMA.read_bytes()), values)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InktraceError(f"{SETTINGS_FILE}, line {line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InktraceError(f"{SETTINGS_FILE}: {str(error).splitlines()[0]}") from None
    except fastjsonschema.JsonSchemaValueException as error:
        raise InktraceError(f"{SETTINGS_FILE}: {_explain(error)}") from None
    return dict(values)


def _explain(error: Any) -> str:
    if error.rule != "additionalProperties":
        return str(error.message).replace("data.", "", 1).replace("data ", "the file ", 1)
    known = list(error.definition["properties"])
    unknown = next(str(key) for key in error.value if key not in known)
    close = difflib.get_close_matches(unknown, known, n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
    return f"unknown key {unknown!r}; {advice}"


def _matches(patterns: Sequence[str], project_path: str) -> bool:
    return bool(patterns) and _matcher(tuple(patterns))(project_path)


@lru_cache(maxsize=256)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise InktraceError(f"{SETTINGS_FILE}: {error}") from None
