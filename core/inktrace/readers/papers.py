"""Finds the papers among a project's files, whether those are on disk, in git or in an editor."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from inktrace.readers.formats import PAPER_FORMATS, format_of


@dataclass(frozen=True, slots=True)
class Paper:
    root: str
    """The file to read."""
    parts: tuple[str, ...] = ()
    """The files that it includes."""
    copies: tuple[str, ...] = ()
    """The same paper in other formats, such as the PDF made from it."""


def group_papers(paths: Iterable[str], read: Callable[[str], bytes]) -> list[Paper]:
    return [Paper(path) for path in paths if format_of(path) in PAPER_FORMATS]


def papers_holding(wanted: Iterable[str], paths: Iterable[str], read: Callable[[str], bytes]) -> list[Paper]:
    return group_papers(wanted, read)
