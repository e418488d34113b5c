"""What LaTeX's commands and environments mean for the prose, and how to step over their arguments."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


HEADINGS = _names("part chapter section subsection subsubsection addchap addsec bmhead")
RUN_IN_HEADINGS = _names("paragraph subparagraph")
INCLUDES = _names("input include subfile subfileinclude InputIfFileExists")
IMPORTS = _names("import subimport inputfrom subinputfrom includefrom subincludefrom")
DEFINITIONS = _names("newcommand renewcommand providecommand DeclareRobustCommand def gdef edef xdef")
FOOTNOTES = _names("footnote footnotetext endnote thanks")
REFERENCES = _names("ref pageref eqref autoref cref Cref vref nameref subref")
BREAKS = _names("par item maketitle newpage clearpage appendix bigskip medskip smallskip")
QUOTATIONS = _names("quote quotation verse displayquote quoting aquote epigraph")
DISPLAYS = _names(
    "equation align alignat flalign gather multline eqnarray displaymath math dmath IEEEeqnarray subequations split"
)
VERBATIM = _names(
    "verbatim Verbatim lstlisting minted comment alltt filecontents Sinput Soutput Schunk knitrout Shaded CCSXML"
)
LEFT_OUT = _names(
    """figure table sidewaysfigure sidewaystable wrapfigure wraptable SCfigure teaserfigure subfigure tabular tabularx
    tabulary tabu longtable longtblr tblr talltblr deluxetable threeparttable ThreePartTable tablenotes figurenotes
    tikzpicture picture pspicture pgfpicture algorithm algorithmic listing thebibliography CSLReferences references
    keyword keywords IEEEkeywords array"""
)
ENVIRONMENT_ARGUMENTS = dict.fromkeys(
    ("minipage", "multicols", "spacing", "addmargin", "adjustbox", "otherlanguage"), 1
)
ENVIRONMENT_ARGUMENTS |= {"adjustwidth": 2, "list": 2, "restatable": 2}
DROPPED_ARGUMENTS = (
    dict.fromkeys(
        _names(
            """label index vspace hspace includegraphics includepdf bibliography bibliographystyle addbibresource nocite
            documentclass usepackage RequirePackage pagestyle thispagestyle pagenumbering title author date affil
            affiliation address institute email keywords JEL caption color textcolor colorbox href hypertarget hyperlink
            todo marginpar phantom hphantom vphantom setstretch linespread graphicspath hypersetup geometry captionsetup
            lstset tikzset newcounter stepcounter refstepcounter newlength theoremstyle includeonly lstinputlisting
            verbatiminput raisebox scalebox parbox hyphenation enlargethispage selectlanguage fontfamily deleted sout
            pdfbookmark markright newtheoremstyle usetikzlibrary bibitem epsfig special"""
        ),
        1,
    )
    | dict.fromkeys(
        _names(
            """setlength addtolength setcounter addtocounter numberwithin counterwithin fontsize rule resizebox markboth
            newtheorem DeclareMathOperator captionof inputminted epigraph addtocontents newcolumntype icmlauthor
            icmlaffiliation icmlcorrespondingauthor"""
        ),
        2,
    )
    | dict.fromkeys(_names("addcontentsline definecolor newenvironment renewenvironment NewDocumentCommand"), 3)
)
"""How many braced arguments hold no prose. Any after those are read."""

COMMENT = r"%[^\n]*"
_BRACES = re.compile(rf"\\.|{COMMENT}|[{{}}]", re.DOTALL)
_SPACE = re.compile(rf"[ \t]*(?:(?:{COMMENT})?\n[ \t]*)?")
_OPTION = re.compile(r"\[(?:[^\[\]{}]|\{[^{}]{0,300}\}){0,300}\]")
_CITATION_KEY = re.compile(r"(?:\w+:)?([A-Za-z][a-z]+)\D*(\d{4})")


def closing_braces(text: str) -> dict[int, int]:
    """Where each group ends. Found in one pass, so that a brace that is never closed costs nothing."""
    ends, opened = {}, []
    for found in _BRACES.finditer(text):
        if found[0] == "{":
            opened.append(found.start())
        elif found[0] == "}" and opened:
            ends[opened.pop()] = found.start()
    return ends


def after_space(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position


def after_options(text: str, position: int) -> int:
    while found := _OPTION.match(text, after_space(text, position)):
        position = found.end()
    return position


def citation(command: str, keys: str) -> str:
    """About what the PDF prints. The bibliography is not read, so the key stands in for author and year."""
    cited = [found for key in keys.split(",") if (found := _CITATION_KEY.match(key.strip()))]
    if command.lower() in ("citep", "parencite", "autocite", "footcite", "citeyearpar"):
        return f"({'; '.join(f'{found[1].title()}, {found[2]}' for found in cited)})" if cited else "[1]"
    return ", ".join(f"{found[1].title()} ({found[2]})" for found in cited) or "[1]"


@lru_cache(maxsize=4096)
def symbol(source: str) -> str:
    """The character that a command such as `\\beta` or `\\"o` prints; empty for one that prints none."""
    convert, known = _converter()
    if found := re.fullmatch(r"\\([a-zA-Z@]+|.)", source):
        printed = getattr(known.get_macro_spec(found[1]), "simplify_repl", "")
        return printed.strip() if isinstance(printed, str) and "%" not in printed else ""
    return str(convert(source))


@cache
def _converter() -> tuple[Callable[[str], str], Any]:
    from pylatexenc.latex2text import LatexNodes2Text

    converter = LatexNodes2Text()
    return converter.latex_to_text, converter.latex_context
