import json

import docx
import pytest

from inktrace import Engine
from inktrace.errors import ReadError
from inktrace.files import find_files, find_papers
from inktrace.readers.papers import Paper, papers_holding
from inktrace.readers.statements import ai_statement
from inktrace.settings import load_settings


def latex(body, kind="article"):
    return f"\\documentclass[11pt]{{{kind}}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


@pytest.fixture
def project(write, make_pdf, typeset, paragraphs):
    text = "\n\n".join(paragraphs)
    printed = make_pdf([typeset(paragraphs)])
    other = make_pdf([typeset(" ".join(reversed(paragraph.split())) for paragraph in paragraphs)])
    files = {
        "knit/paper.Rmd": f"---\nbibliography: a.bib\n---\n\n{text}",
        "knit/paper.tex": latex(text),
        "knit/paper.md": text,
        "knit/paper.pdf": printed,
        "tex/main.tex": latex("\\input{sections/one}\\subfile{sections/two}\\input{tables/t1}"),
        "tex/sections/one.tex": text,
        "tex/sections/two.tex": latex(paragraphs[0], "subfiles"),
        "tex/tables/t1.tex": "\\begin{tabular}{l} 1 \\end{tabular}",
        "tex/tables/t2.tex": latex("\\begin{tabular}{l} 1 \\end{tabular}"),
        "tex/old.tex": paragraphs[1],
        "tex/talk.tex": latex(text, "beamer"),
        "tex/build/submitted.pdf": printed,
        "tex/figures/wide.pdf": make_pdf([[(20, 20, "Hours worked")]], size=(400, 300)),
        "tex/figures/tall.pdf": make_pdf([[(20, 20, "Hours worked")]]),
        "tex/figures/many.pdf": make_pdf([[(20, 20, "Hours worked")]] * 8, size=(504, 504)),
        "other/main.pdf": other,
        "notes.qmd": f"---\ntitle: Notes\n---\n\n{text}",
    }
    write(files)
    return files


def test_a_folder_gives_one_verdict_for_each_paper(project, inktrace):
    rows = [json.loads(line) for line in inktrace("paper", "--json", ".").stdout.splitlines()]
    assert sorted(row["path"] for row in rows) == ["knit/paper.Rmd", "other/main.pdf", "tex/main.tex"]


def test_a_scan_reads_each_text_once_and_counts_what_it_left(project):
    listing = find_files(["."], load_settings())
    assert {target.path for target in listing.targets} == {
        *("knit/paper.Rmd", "other/main.pdf", "tex/main.tex"),
        *("notes.qmd", "tex/old.tex", "tex/tables/t2.tex", "tex/talk.tex"),
    }
    assert listing.not_read["pdf (figure or slides)"] == 3
    assert listing.not_read["pdf (copy of another file)"] == 2


def test_only_papers_get_the_papers_rule(project):
    files = Engine().scan(["knit/paper.Rmd", "notes.qmd", "tex/old.tex", "tex/main.tex"]).files
    assert [file.paper is not None for file in files] == [True, False, False, True]


def test_a_named_file_is_always_read(project):
    named = ["knit/paper.tex", "knit/paper.pdf", "tex/figures/wide.pdf"]
    assert [target.path for target in find_papers(named, load_settings()).targets] == named


def test_a_changed_part_leads_to_its_paper(project):
    def read(path):
        if path not in project or path.startswith("other/") or "figures" in path:
            raise ReadError("not stored")
        return project[path] if isinstance(project[path], bytes) else project[path].encode()

    parts = ("tex/sections/one.tex", "tex/sections/two.tex", "tex/tables/t1.tex")
    assert papers_holding(["tex/sections/two.tex", "a.py"], project, read) == [Paper("tex/main.tex", parts)]
    assert papers_holding(["knit/paper.pdf"], project, read) == [
        Paper("knit/paper.Rmd", (), ("knit/paper.tex", "knit/paper.pdf"))
    ]
    assert papers_holding(["tex/old.tex"], project, read) == []


def test_documents_that_include_each_other_are_one_paper(write, paragraphs):
    write({"a.tex": latex(f"{paragraphs[0]}\\input{{b}}"), "b.tex": latex(f"{paragraphs[1]}\\input{{a}}")})
    assert [target.path for target in find_papers(["."], load_settings()).targets] == ["a.tex"]


STATEMENT = "The authors asked a chatbot for shorter sentences and take full responsibility for the result."


@pytest.mark.parametrize("form", ["tex", "qmd", "docx", "pdf"])
def test_the_statement_on_ai_use_is_quoted_and_not_scored(write, saved, make_pdf, typeset, paragraphs, form):
    heading, text = "Declaration of generative AI in the writing process", "\n\n".join(paragraphs)
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.add_heading(heading)
    document.add_paragraph(STATEMENT)
    contents = {
        "tex": latex(f"{text}\n\\section*{{{heading}}}\n{STATEMENT}"),
        "qmd": f"{text}\n\n# {heading}\n\n{STATEMENT}",
        "docx": saved(document),
        "pdf": make_pdf([typeset(paragraphs), [(72, 70, heading, 12, "hebo"), *typeset([STATEMENT])]]),
    }
    write({f"a.{form}": contents[form]})
    report = Engine().score_paper(f"a.{form}", gate=False)
    assert report.ai_statement == STATEMENT
    assert report.words_found == len(f"{text} {STATEMENT}".split()) > report.words_scored
    assert not any("chatbot" in finding.unit.text for finding in report.findings)


@pytest.mark.parametrize(
    "words",
    [
        "During the preparation of this work the authors used ChatGPT to improve the language.",
        "AI disclosure: Claude drafted the second section.",
        "We thank our colleagues. We used GPT-4 for proofreading.",
        "No generative AI was used in the writing of this paper.",
        "This paper was written with the help of a large language model.",
    ],
)
def test_a_statement_without_a_heading(read, words):
    source = (
        f"\\documentclass{{article}}\\title{{Hours\\thanks{{{words}}}}}\n\n\\begin{{document}}Text.\\end{{document}}"
    )
    assert ai_statement(read("a.tex", source)) == words


@pytest.mark.parametrize(
    "text",
    [
        "# The use of AI in hiring\n\nFirms screen applicants with software.",
        "We used GPT-4 to classify 10,000 job postings. This paper reports the results.",
        "Large language models can draft an essay or edit the text of a letter.",
        "Claude Shannon founded the field. We thank him for it.",
    ],
)
def test_writing_about_ai_is_no_statement(read, text):
    assert ai_statement(read("a.md", text)) is None
