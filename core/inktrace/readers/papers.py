"""Finds the papers among a project's files, whether those are on disk, in git or in an editor."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from inktrace.errors import ReadError
from inktrace.readers import limits
from inktrace.readers.formats import INCLUDING, PAPER_SOURCES, format_of
from inktrace.units import Document

Read = Callable[[str], bytes]

_CLASS = re.compile(rb"^[^%\n]*?\\document(?:class|style)\s*(?:\[[^\]]{0,2000}\]\s*)?\{\s*([^{}]*)", re.MULTILINE)
_BEGIN = re.compile(rb"^[^%\n]*?\\begin\s*\{document\}", re.MULTILINE)
_OTHER_CLASS = re.compile(rb"beamer|standalone|poster|^(?:slides|seminar|letter|scrlttr2|exam|res|resume)$|cv$")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?\s*---\s*\n(.*?)\n(?:---|\.\.\.)", re.DOTALL)
_BIBLIOGRAPHY = re.compile(rb"^[ \t]*(?:bibliography|references) *:", re.MULTILINE)
_SLIDES = re.compile(rb"^[ \t]*(?:(?:format|output): *)?\S*(?:revealjs|beamer|ioslides|slidy|xaringan|pptx)", re.M)
_TITLE = re.compile(rb"\\(?:make)?title\b|\\begin\{abstract|^title:", re.MULTILINE)
_LEAST_WORDS = 25
_WORD = re.compile(r"[a-z]{4,}")
_PHRASE_WORDS = 4
_LEAST_PHRASES = 100
_SHARED_PHRASES = 0.5
"""Of four papers, each PDF shared at least 85% of its phrases with its own source, and at most 1% with another."""


@dataclass(frozen=True, slots=True)
class Paper:
    root: str
    """The file to read."""
    parts: tuple[str, ...] = ()
    """The files that it includes."""
    copies: tuple[str, ...] = ()
    """The same paper in other formats, such as the PDF made from it."""


def is_root(data: bytes, form: str) -> bool:
    """Whether a file is a paper by itself, as far as shows without parsing it."""
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if form in INCLUDING else data
    if form == "latex":
        if found := b"\\document" in data and _CLASS.search(data):
            return not _OTHER_CLASS.search(found[1].strip())
        return b"{document}" in data and bool(_BEGIN.search(data))
    if form == "quarto":
        front = _FRONT_MATTER.match(data)
        return bool(front and _BIBLIOGRAPHY.search(front[1]) and not _SLIDES.search(front[1]))
    return form in PAPER_SOURCES


def group_papers(paths: Iterable[str], read: Read) -> list[Paper]:
    """One entry for each paper. Paths are the project's, with `/`; a file that cannot be read counts as a paper."""
    roots = [path for path in dict.fromkeys(paths) if _holds_paper(path, read)]
    parts = {root: _parts(root, read) for root in roots if format_of(root) in INCLUDING}
    included: set[str] = set()
    papers: dict[str, Paper] = {}
    # Larger documents first: a subfile is no paper, and of two that include each other, one is.
    for root in sorted(roots, key=lambda root: (PAPER_SOURCES.index(format_of(root)), -len(parts.get(root, ())), root)):
        if root not in included:
            papers[root] = Paper(root, parts.get(root, ()))
            included.update(papers[root].parts)
    for find in (_namesakes, _printed_copies):
        for copy, root in list(find(list(papers.values()), read)):
            papers[root] = replace(papers[root], copies=(*papers[root].copies, copy, *papers.pop(copy).copies))
    return sorted(papers.values(), key=lambda paper: paper.root)


def papers_holding(wanted: Iterable[str], paths: Iterable[str], read: Read) -> list[Paper]:
    """The papers that any wanted path is the root, a part or a copy of. Reads only files that could be in them."""
    wanted = {path for path in wanted if format_of(path) in PAPER_SOURCES or format_of(path) == "markdown"}
    stems = set(map(_stem, wanted))
    forms = set(map(format_of, wanted))
    includers = INCLUDING if forms - {"markdown"} else {"quarto"}
    candidates = [path for path in paths if wanted and (format_of(path) in includers or _stem(path) in stems)]
    papers = group_papers([*candidates, *wanted], read)
    return [paper for paper in papers if not wanted.isdisjoint((paper.root, *paper.parts, *paper.copies))]


def _holds_paper(path: str, read: Read) -> bool:
    form = format_of(path)
    if form is None or form not in PAPER_SOURCES:
        return False
    try:
        if form == "pdf":
            from inktrace.readers.pdf_lines import is_document

            return is_document(read(path))
        if form == "word":
            return True
        data = read(path)
        limits.check_size(len(data), limits.TEXT_BYTES)
        if not is_root(data, form):
            return form == "latex" and data.startswith((b"\xff\xfe", b"\xfe\xff"))
        # A table or a figure is often wrapped in a document of its own.
        return bool(_TITLE.search(data)) or len(_source_text(Document.in_project(path, read)).split()) >= _LEAST_WORDS
    except ReadError:
        return True  # so that the report names the cause


def _parts(root: str, read: Read) -> tuple[str, ...]:
    found = []

    def recorded(path: str) -> bytes:
        data = read(path)
        found.append(path)
        return data

    with suppress(ReadError):
        document = Document.in_project(root, recorded)
        if re.search(rb"input|include|import|subfile|child", document.data):
            _source_text(document)
    return tuple(found[1:])


def _source_text(document: Document) -> str:
    if format_of(document.path) == "latex":
        from inktrace.readers.latex import read_latex as reader
    else:
        from inktrace.readers.quarto import read_quarto as reader
    return " ".join(unit.text for unit in reader(document))


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].lower()


def _namesakes(papers: Sequence[Paper], read: Read) -> Iterator[tuple[str, str]]:
    """Files side by side that differ only in their format. Sources come first in `papers`."""
    first: dict[tuple[str, str], str] = {}
    for paper in papers:
        root = first.setdefault((posixpath.dirname(paper.root), _stem(paper.root)), paper.root)
        if format_of(root) != format_of(paper.root):
            yield paper.root, root


def _printed_copies(papers: Sequence[Paper], read: Read) -> Iterator[tuple[str, str]]:
    """PDFs with a source's words, in or below its folder or under its name. Two submissions may share a name."""
    near: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for paper in papers:
        if format_of(paper.root) in INCLUDING:
            near["folder", posixpath.dirname(paper.root)].append(paper.root)
            near["name", _stem(paper.root)].append(paper.root)
    indexes: dict[tuple[str, str], dict[int, str]] = {}
    for pdf in (paper.root for paper in papers if format_of(paper.root) == "pdf"):
        folders = pdf.split("/")[:-1]
        keys = [("folder", "/".join(folders[:depth])) for depth in range(len(folders), -1, -1)] + [("name", _stem(pdf))]
        keys = [key for key in keys if key in near]
        phrases = _pdf_phrases(pdf, read) if keys else set()
        for key in keys if len(phrases) >= _LEAST_PHRASES else ():
            if key not in indexes:
                indexes[key] = {phrase: root for root in near[key] for phrase in _source_phrases(root, read)}
            shared = Counter(indexes[key][phrase] for phrase in phrases if phrase in indexes[key]).most_common(1)
            if shared and shared[0][1] >= _SHARED_PHRASES * len(phrases):
                yield pdf, shared[0][0]
                break


def _pdf_phrases(path: str, read: Read) -> set[int]:
    from inktrace.readers.pdf_lines import opening_text

    with suppress(ReadError):
        return _phrases(opening_text(read(path)))
    return set()


def _source_phrases(path: str, read: Read) -> set[int]:
    with suppress(ReadError):
        return _phrases(_source_text(Document.in_project(path, read)))
    return set()


def _phrases(text: str) -> set[int]:
    words = _WORD.findall(text.lower())
    return set(map(hash, zip(*(words[start:] for start in range(_PHRASE_WORDS)), strict=False)))
