import sys
from pathlib import Path

import pytest

from inktrace import Engine
from inktrace.errors import ReadError
from inktrace.readers import limits
from inktrace.readers.documents import read_units
from inktrace.units import Document


def paper(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\nNotes to self.\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("Up 5\\% now % but not this\nand on.", "Up 5% now and on."),
        ("A\n% a whole line\nparagraph.", "A paragraph."),
        (r"``Good'' --- pp.~1--2, \emph{na\"ive} caf\'{e} \& co.", "“Good” — pp. 1–2, naïve café & co."),
        (r"If $\beta_{1} > 0$ and \(x\), pay \$3.", "If β1>0 and x, pay $3."),
        ("So\n\\begin{align*}a &= b\\\\ c\\end{align*}\nand \\[x\\] or $$y$$ holds.", "So and or holds."),
        (r"\citet{card1994} agree \citep[see][p.~3]{doe2001a,roe1999}.", "Card (1994) agree (Doe, 2001; Roe, 1999)."),
        (r"See Table~\ref{tab:main}\label{here} and \cite{xyz}.", "See Table 1 and [1]."),
        ("A \\begin{figure}[t]\\caption{No.}\n\n% \\end{figure}\nNo.\\end{figure} float.", "A float."),
        (r"A \begin{tabular}{l}\begin{tabular}{l}x\end{tabular} y\end{tabular} table.", "A table."),
        ("Run \\begin{verbatim}\n50% $ {\n\n\\end{verbatim} or \\verb|a%b| now.", "Run or a%b now."),
        (r"Kept \iffalse old \ifx a b\fi draft \else new \fi text.", "Kept new text."),
        (r"At \url{a.org/x%20y} or \href{a.org/%7E}{our site}.", "At a.org/x%20y or our site."),
        (r"\textcolor{red}{Red} \todo[inline]{fix}\enquote{words}.", "Red “words”."),
        ("One\\\\[2mm]two.", "One two."),
        ("Half is \\Sexpr{x}so.\n<<fit>>=\nx <- 1\n\ny$z\n@", "Half is so."),
    ],
)
def test_markup_reads_as_it_prints(prose, source, words):
    assert prose("a.tex", paper(source)) == [words]


def test_the_authors_macros(prose):
    preamble = r"""\newcommand{\ours}{\textsc{Fast}Net\xspace} \newcommand\hide[1]{} \def\loop{\loop x}
        \newcommand{\new}[2]{\textcolor{#1}{#2}} \def\be{\begin{equation}} \def\ee{\end{equation}}"""
    body = r"\ours{} is \hide{slow}\new{blue}{quick} \be e=m \ee at \loop."
    assert prose("a.tex", paper(body, preamble)) == ["FastNet is quick at x."]


@pytest.mark.parametrize("mistake", ["$", "{", "}", r"\begin{table}", r"\iffalse", r"\footnote{", r"\end{itemize}"])
def test_a_mistake_costs_at_most_its_paragraph(prose, mistake):
    assert prose("a.tex", paper(f"First {mistake} one.\n\nSecond one."))[-1] == "Second one."


def test_places_sections_footnotes_and_quotations(read):
    body = "\\section*{The \\emph{Data}} Wages\\footnote{A\nnote.}\n$$x\n$$ rose.\n\\begin{quote}Not mine.\\end{quote}"
    units = read("a.tex", paper(body))
    assert [(u.text, u.start_line, u.start_column, u.end_line, u.end_column, u.skipped) for u in units] == [
        ("Wages\n\n\nrose.", 4, 28, 7, 9, None),
        ("A\nnote.", 4, 43, 5, 6, None),
        ("Not mine.", 8, 14, 8, 23, "quotation"),
    ]
    assert units[0].section == "The Data"


def test_a_template_that_says_do_not_modify_is_read(prose):
    assert prose("a.tex", "%% LyX made this. Do not edit.\n" + paper("My words.")) == ["My words."]


def test_every_kind_of_include_points_at_its_own_file_and_line(write, read):
    body = (
        "Start.\n\\input{parts/a}\n\\include{b}\n\\subfile{sub/c.tex}\n\\import{\\place/}{d}\n%\\input{b2}\n\\input e"
    )
    write(
        {
            "p/main.tex": paper(body + "\nUp \\input{n} points.", r"\def\place{deep}"),
            "p/parts/a.tex": "\n\nFrom a.\n",
            "p/b.tex": "% inktrace: ignore\nFrom b.",
            "p/b2.tex": "Commented out.",
            "p/sub/c.tex": "\\documentclass[../main]{subfiles}\nSetup\n\\begin{document}\nFrom c.\n\\end{document}",
            "p/deep/d.tex": "From d.\n\n\\subimport{er/}{f}",
            "p/deep/er/f.tex": "\\input{g}",
            "p/deep/er/g.tex": "From g.",
            "p/e.tex": "From e.",
            "p/n.tex": "3.5\n",
        }
    )
    assert [(unit.text, unit.path, unit.start_line, unit.ignored) for unit in read("p/main.tex")] == [
        ("Start.", None, 4, False),
        ("From a.", "p/parts/a.tex", 3, False),
        ("From b.", "p/b.tex", 2, True),
        ("From c.", "p/sub/c.tex", 4, False),
        ("From d.", "p/deep/d.tex", 1, False),
        ("From g.", "p/deep/er/g.tex", 1, False),
        ("From e.", "p/e.tex", 1, False),
        ("Up 3.5 points.", None, 11, False),
    ]


def test_a_cycle_reads_each_file_once(write, prose):
    write({"a.tex": "In a.\n\n\\input{b}", "b.tex": "In b.\n\n\\input{./a}\\input{main}"})
    assert prose("main.tex", paper("In main.\n\n\\input{a}\\input{a}")) == ["In main.", "In a.", "In b."]


def test_missing_and_outside_targets_are_reported_and_not_read(write, prose, tmp_path):
    secret = (tmp_path / "secret").as_posix()
    write({"secret.tex": "Secret.", "p/.env": "Secret."})
    body = f"Mine.\n\n\\input{{gone}}\\input{{../secret}}\\input{{{secret}}}\\input{{.env}}"
    assert prose("p/main.tex", paper(body)) == ["Mine."]
    gone, above, absolute, _ = Engine().score_paper("p/main.tex").notes
    assert gone.startswith("not read: gone.tex: ")
    assert above == "not read: ../secret.tex: outside the project"
    assert absolute.endswith("outside the project")


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege")
def test_a_link_does_not_lead_out_of_the_project(write, prose):
    write({"secret.tex": "Secret.", "p/main.tex": paper("\\input{link}")})
    Path("p/link.tex").symlink_to("../secret.tex")
    assert prose("p/main.tex") == []


def test_a_repository_is_one_project(write, make_repo, prose, tmp_path):
    make_repo(tmp_path).write({"text/intro.tex": "Shared.", "p/main.tex": paper("\\input{../text/intro}")})
    assert prose("p/main.tex") == ["Shared."]


def test_a_paper_is_read_from_any_store():
    files = {"p/main.tex": paper("\\input{../a}\\input{../../b}").encode(), "a.tex": b"Stored."}
    document = Document.in_project("p/main.tex", files.__getitem__)
    stored, outside = read_units(document, "latex")
    assert (stored.text, document.project_path_of(stored)) == ("Stored.", "a.tex")
    assert outside.skipped.endswith("outside the project")


def test_an_undecodable_part_is_an_error_that_names_it(write, read):
    write({"a.tex": "café".encode("latin-1")})
    with pytest.raises(ReadError, match=r"a\.tex: line 1 is not UTF-8"):
        read("main.tex", paper("\\input{a}"))


def test_includes_past_the_limit_are_refused(write, read):
    write({f"{n}.tex": f"\\input{{{n + 1}}}" for n in range(limits.NESTING + 2)})
    with pytest.raises(ReadError, match=f"more than {limits.NESTING} deep"):
        read("0.tex")
