"""Finds the files that a scan reads."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from inktrace.errors import ReadError
from inktrace.git.repository import Repository, find_root, join_paths, split_paths
from inktrace.readers.boilerplate import foreign_path
from inktrace.readers.formats import file_type, format_of
from inktrace.settings import Settings
from inktrace.units import Document

_ATTRIBUTES = {"linguist-generated": "generated", "linguist-vendored": "vendored"}


@dataclass(frozen=True)
class Target:
    """A file on disk."""

    path: str
    project_path: str
    named: bool = False
    """The user named it, rather than a folder above it."""

    def read(self) -> Document:
        path = Path(self.path)
        try:
            if path.exists() and not path.is_file():
                raise ReadError("not a regular file")
            return Document(self.path, path.read_bytes(), project_path=self.project_path, load=self._load)
        except OSError as error:
            raise ReadError((error.strerror or "cannot be read").lower()) from None

    def _load(self, relative: str) -> bytes:
        folder = Path(self.path).parent.resolve()
        root = folder.joinpath(*[".."] * self.project_path.count("/")).resolve()
        path = (folder / relative).resolve()
        if not path.is_relative_to(root):
            raise ReadError("outside the project")
        return Target(path.as_posix(), "").read().data


@dataclass
class Listing:
    targets: list[Target] = field(default_factory=list)
    not_read: Counter[str] = field(default_factory=Counter)


def find_files(paths: Iterable[str | os.PathLike[str]], settings: Settings) -> Listing:
    """Named files, and the files of named folders that are the project's own. Each is listed once."""
    listing = Listing()
    found: dict[str, Target] = {}
    for path in map(Path, paths):
        if path.is_dir():
            targets = list(_walk(path, settings, listing.not_read))
        else:
            targets = [Target(path.as_posix(), project_path(path, settings.root), named=True)]
        for target in targets:
            found.setdefault(os.path.realpath(target.path), target)
    listing.targets = list(found.values())
    return listing


def project_path(path: Path, root: Path) -> str:
    absolute = path.parent.resolve() / path.name
    return absolute.relative_to(root).as_posix() if absolute.is_relative_to(root) else path.name


def foreign_reasons(repository: Repository, paths: Sequence[str], cached: bool = False) -> dict[str, str]:
    """Why each of these paths is not the authors' work, for those that are not. `.gitattributes` has the last word."""
    reasons = {path: reason for path in paths if (reason := foreign_path(path))}
    if paths:
        source = ["--cached"] if cached else []
        fields = split_paths(
            repository.run("check-attr", *source, "-z", "--stdin", *_ATTRIBUTES, stdin=join_paths(paths))
        )
        for path, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            if value in ("set", "true"):
                reasons[path] = _ATTRIBUTES[attribute]
            elif value in ("unset", "false") and reasons.get(path) == _ATTRIBUTES[attribute]:
                del reasons[path]
    return reasons


def _walk(folder: Path, settings: Settings, not_read: Counter[str]) -> Iterator[Target]:
    with _work_tree(folder) as (repository, names):
        foreign = foreign_reasons(repository, [name for name in names if format_of(name)])
    resolved = folder.resolve()
    prefix = resolved.relative_to(settings.root) if resolved.is_relative_to(settings.root) else Path()
    for name in names:
        path, in_project = folder / name, (prefix / name).as_posix()
        if name.endswith("/"):  # a repository inside this folder
            if not foreign_path(name) and not settings.excludes(f"{in_project}/"):
                yield from _walk(path, settings, not_read)
        elif not format_of(name) or name in foreign or settings.excludes(in_project) or path.is_symlink():
            not_read[file_type(name)] += 1
        elif path.is_file():
            yield Target(path.as_posix(), in_project)


@contextmanager
def _work_tree(folder: Path) -> Iterator[tuple[Repository, list[str]]]:
    """The folder as git sees it, and the files there that git does not ignore."""
    if find_root(folder.resolve()) and (names := _not_ignored(Repository(folder))):
        yield Repository(folder), names
        return
    # Outside a repository, and in an ignored folder that the user named, an empty one applies the folder's own rules.
    with tempfile.TemporaryDirectory() as git_folder:
        Repository(folder, (f"--git-dir={git_folder}",)).run("init", "--quiet", "--template=")
        repository = Repository(folder, (f"--git-dir={git_folder}", "--work-tree=."))
        yield repository, _not_ignored(repository)


def _not_ignored(repository: Repository) -> list[str]:
    return sorted(set(split_paths(repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard"))))
