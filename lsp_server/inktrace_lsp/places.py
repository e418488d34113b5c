"""From a URI to a project, and the files on disk that decide how it is scored."""

import posixpath
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from pygls.uris import to_fs_path, urlparse

from inktrace.errors import InktraceError
from inktrace.git.repository import Repository, find_root
from inktrace.settings import CALIBRATION_FILE, SETTINGS_FILE
from inktrace_lsp.jobs import Place

Stamp = tuple[tuple[int, int] | None, ...]
"""The time and size of some files, which tells when one has changed."""

# Any other scheme is a view of something: an old version in a diff, a file in an archive, a review.
_OWN_SCHEMES = ("file", "untitled")


def path_of(uri: str) -> Path | None:
    """None for an unsaved buffer, and for a path that this system cannot have, such as a drive letter on Linux."""
    name = to_fs_path(uri) or ""
    return Path(name) if Path(name).is_absolute() and "\0" not in name else None


def folder_of(uri: str, folders: Iterable[str]) -> str | None:
    """The innermost workspace folder that holds a document. An unsaved buffer belongs to the first."""
    path = path_of(uri)
    if path is None:
        return next(iter(folders), None)
    holding = [folder for folder in folders if (top := path_of(folder)) and path.is_relative_to(top)]
    return max(holding, key=len, default=None)


def locate(uri: str, folder: str | None) -> Place | None:
    """None where the URI is not the user's own document."""
    scheme, _, name, *_ = urlparse(uri)
    if scheme not in _OWN_SCHEMES:
        return None
    path, top = path_of(uri), path_of(folder) if folder else None
    path, top = path and path.parent.resolve() / path.name, top and top.resolve()
    start = path.parent if path else top
    root = start and (find_root(start) or (top if top and start.is_relative_to(top) else start))
    return Place(posixpath.basename(name), path, root)


def watched(place: Place, since: str) -> list[Path]:
    """The settings file, then the others."""
    root = place.root
    if root is None:
        return []
    folders = [folder for folder in place.path.parents if folder.is_relative_to(root)] if place.path else []
    rules = [folder / name for folder in folders for name in (".gitignore", ".gitattributes")]
    moves = _git_files(root) if since else []
    return [root / SETTINGS_FILE, root / CALIBRATION_FILE, root / ".git" / "info" / "exclude", *rules, *moves]


def stamp(paths: Iterable[Path], seen: dict[Path, tuple[int, int] | None]) -> Stamp:
    """`seen` spares open files of one project from asking about the same paths."""
    return tuple(seen[path] if path in seen else seen.setdefault(path, _time_and_size(path)) for path in paths)


def _time_and_size(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=64)
def _git_files(root: Path) -> list[Path]:
    """Files that git touches on a commit, checkout, rebase or fetch. A linked work tree keeps them elsewhere."""
    try:
        return Repository(root).git_paths("logs/HEAD", "FETCH_HEAD", "reftable")
    except InktraceError:
        return []
