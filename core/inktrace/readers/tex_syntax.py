"""What LaTeX's commands and environments mean for the prose, and what they print."""

import re
from functools import cache, lru_cache
from typing import Any

from inktrace.readers.tex_source import COMMENT


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


HEADINGS = _names("part chapter section subsection subsubsection paragraph subparagraph addchap addsec bmhead")
TITLES = _names("title author date")
QUOTES = _names("enquote textquote blockquote say")
NO_PROSE_FILES = (".bbl", ".sty", ".cls", ".def", ".cfg", ".tikz", ".pgf", ".pdf_tex", ".pstex_t")
INCLUDES = _names("input include subfile subfileinclude InputIfFileExists")
IMPORTS = _names("import subimport inputfrom subinputfrom includefrom subincludefrom")
DEFINITIONS = _names("newcommand renewcommand providecommand DeclareRobustCommand def gdef edef xdef")
FOOTNOTES = _names("footnote footnotetext endnote thanks")
REFERENCES = _names("ref pageref eqref autoref cref Cref vref nameref subref")
BREAKS = _names("par item maketitle newpage clearpage appendix bigskip medskip smallskip")
QUOTATIONS = _names("quote quotation verse displayquote quoting aquote epigraph")
VERBATIM = _names(
    "verbatim Verbatim lstlisting minted comment alltt filecontents Sinput Soutput Schunk knitrout Shaded CCSXML"
)
LEFT_OUT = _names(
    """figure table sidewaysfigure sidewaystable wrapfigure wraptable SCfigure teaserfigure subfigure tabular tabularx
    tabulary tabu longtable longtblr tblr talltblr deluxetable threeparttable ThreePartTable tablenotes figurenotes
    tikzpicture picture pspicture pgfpicture algorithm algorithmic listing thebibliography CSLReferences references
    keyword keywords IEEEkeywords array equation align alignat flalign gather multline eqnarray displaymath math dmath
    IEEEeqnarray split"""
)
ENVIRONMENT_ARGUMENTS = dict.fromkeys(
    ("minipage", "multicols", "spacing", "addmargin", "adjustbox", "otherlanguage"), 1
)
ENVIRONMENT_ARGUMENTS |= {"adjustwidth": 2, "list": 2, "restatable": 2}
DROPPED_ARGUMENTS = (
    dict.fromkeys(
        _names(
            """label index vspace hspace includegraphics includepdf bibliography bibliographystyle addbibresource nocite
            documentclass usepackage RequirePackage pagestyle thispagestyle pagenumbering affil
            affiliation address institute email keywords JEL caption color textcolor colorbox hypertarget hyperlink
            todo marginpar phantom hphantom vphantom setstretch linespread graphicspath hypersetup geometry captionsetup
            lstset tikzset newcounter stepcounter refstepcounter newlength theoremstyle includeonly lstinputlisting
            verbatiminput raisebox scalebox parbox hyphenation enlargethispage selectlanguage fontfamily deleted sout
            pdfbookmark markright newtheoremstyle usetikzlibrary bibitem Sexpr epsfig special"""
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

_TYPOGRAPHY = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "~": " "}
_MATHS_MARKUP = re.compile(rf"\\([a-zA-Z]+|.)|{COMMENT}|[\s_^{{}}~&$]", re.DOTALL)
_CITATION_KEY = re.compile(r"(?:\w{1,20}:)?([A-Za-z][a-z]++)\D{0,60}(\d{4})")
_IN_BRACKETS = _names("citep parencite autocite footcite citeyearpar")


def typeset(text: str) -> str:
    for typed, printed in _TYPOGRAPHY.items():
        text = text.replace(typed, printed)
    return text


def is_citation(command: str) -> bool:
    return "cite" in command.lower()


def cited(command: str, keys: str) -> str:
    """About what the PDF prints. The bibliography is not read, so the key stands in for author and year."""
    if command in REFERENCES:
        return "1"
    works = [found for key in keys.split(",") if (found := _CITATION_KEY.match(key.strip()))]
    if works and command.lower() in _IN_BRACKETS:
        return f"({'; '.join(f'{found[1].title()}, {found[2]}' for found in works)})"
    return ", ".join(f"{found[1].title()} ({found[2]})" for found in works) or "[1]"


@lru_cache(maxsize=4096)
def printed_maths(formula: str) -> str:
    """Inline maths as one word, about as a PDF's text layer has it."""
    return _MATHS_MARKUP.sub(lambda found: symbol(found[1]) if found[1] else "", formula) or "x" * bool(formula)


@lru_cache(maxsize=4096)
def symbol(command: str) -> str:
    """What a command such as `beta` or `ldots` prints; empty for one that prints nothing by itself."""
    printed = getattr(_converter().latex_context.get_macro_spec(command), "simplify_repl", "")
    return printed.strip() if isinstance(printed, str) and (printed == "%" or "%" not in printed) else ""


@lru_cache(maxsize=1024)
def accented(source: str) -> str:
    return str(_converter().latex_to_text(source))


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
