"""Finds the files that a scan reads."""

import os
import stat
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from inktrace.errors import ReadError
from inktrace.git.repository import Repository, find_root, join_paths, split_paths
from inktrace.readers import limits
from inktrace.readers.boilerplate import foreign_path
from inktrace.readers.formats import file_type, format_of
from inktrace.readers.papers import group_papers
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
    folder: str | None = None
    """The folder that the user named."""

    def read(self) -> Document:
        """The files that it may include are those of its repository; outside git, of the named folder or its own."""
        return Document(self.path, _read_file(self.path), project_path=self.project_path, load=self._load)

    def _load(self, relative: str) -> bytes:
        folder = Path(self.path).parent.resolve()
        root = find_root(folder) or Path(self.folder or folder).resolve()
        return _read_inside(root, folder / relative)


@dataclass
class Listing:
    targets: list[Target] = field(default_factory=list)
    not_read: Counter[str] = field(default_factory=Counter)


def find_files(paths: Iterable[str | os.PathLike[str]], settings: Settings) -> Listing:
    """Named files, and the files of named folders that are the project's own. Each text is listed once."""
    return _find(paths, settings, papers_only=False)


def find_papers(paths: Iterable[str | os.PathLike[str]], settings: Settings) -> Listing:
    """Named files, and one file for each paper in named folders."""
    return _find(paths, settings, papers_only=True)


def _find(paths: Iterable[str | os.PathLike[str]], settings: Settings, papers_only: bool) -> Listing:
    listing = Listing()
    found: dict[str, Target] = {}
    for path in map(Path, paths):
        real = os.path.realpath(path)
        if path.is_dir():
            start = len(_prefix(path))
            in_folder = {target.path[start:]: target for target in _walk(path, settings, listing.not_read)}
            for name in _once_each(in_folder, Path(real), settings, papers_only, listing.not_read):
                found.setdefault(os.path.normpath(f"{real}/{name}"), in_folder[name])
        else:
            found.setdefault(real, Target(path.as_posix(), project_path(path, settings.root), named=True))
    listing.targets = list(found.values())
    return listing


def _once_each(
    targets: dict[str, Target], folder: Path, settings: Settings, papers_only: bool, not_read: Counter[str]
) -> Iterator[str]:
    """Leaves out figures, and the parts and copies of each paper, which are read through its root."""
    papers = group_papers(targets, lambda name: _read_inside(folder, folder / name))
    roots = {paper.root for paper in papers}
    parts = {part for paper in papers for part in paper.parts}
    copies = {copy for paper in papers for copy in paper.copies}
    copies |= {f"{name[:-4]}.md" for name in targets if name.lower().endswith((".rmd", ".qmd"))}
    for name, target in targets.items():
        if name in parts and name not in roots:
            continue
        if name in roots or (name not in copies and settings.names_paper(target.project_path)):
            yield name
        elif name in copies or name.lower().endswith(".pdf"):
            not_read[f"{file_type(name)} ({'copy of another file' if name in copies else 'figure or slides'})"] += 1
        elif papers_only:
            not_read[file_type(name)] += 1
        else:
            yield name


def _read_inside(root: Path, path: Path) -> bytes:
    if "\0" in str(path) or not Path(os.path.realpath(path)).is_relative_to(root):
        raise ReadError("outside the project")
    return _read_file(str(path))


def _read_file(path: str) -> bytes:
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib costs more than reading a small file)
        if not stat.S_ISREG(status.st_mode):
            raise ReadError("not a regular file")
        limits.check_size(status.st_size, limits.largest(format_of(path)))
        with open(path, "rb") as file:  # noqa: PTH123
            return file.read()
    except OSError as error:
        raise ReadError((error.strerror or "cannot be read").lower()) from None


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
    shown = _prefix(folder)
    prefix = _prefix(resolved.relative_to(settings.root)) if resolved.is_relative_to(settings.root) else ""
    for name in names:
        path, in_project = shown + name, prefix + name
        if name.endswith("/"):  # a repository inside this folder
            if not foreign_path(name) and not settings.excludes(in_project):
                yield from _walk(Path(path), settings, not_read)
        elif not format_of(name) or name in foreign or settings.excludes(in_project) or os.path.islink(path):  # noqa: PTH114
            not_read[file_type(name)] += 1
        elif os.path.isfile(path):  # noqa: PTH113
            yield Target(path, in_project, folder=shown)


def _prefix(folder: Path) -> str:
    """What stands before the name of a file in this folder."""
    return (folder / "x").as_posix()[:-1]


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
