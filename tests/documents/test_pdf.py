import json

import pymupdf
import pytest

from inktrace import Engine
from inktrace.errors import ReadError
from inktrace.readers import limits


@pytest.mark.parametrize("order", ["left first", "right first", "row by row"])
def test_two_columns_read_left_then_right(prose, make_pdf, typeset, paragraphs, order):
    lines = typeset(paragraphs[:3], width=220)
    half = len(lines) // 2
    left, right = lines[:half], [(x + 245, y - 12 * half, *rest) for x, y, *rest in lines[half:]]
    drawn = {"left first": left + right, "right first": right + left}.get(order) or sorted(
        left + right, key=lambda line: line[1]
    )
    assert prose("a.pdf", make_pdf([drawn])) == paragraphs[:3]


def test_a_paragraph_runs_over_the_footnote_the_page_number_and_the_running_head(read, make_pdf, typeset, paragraphs):
    lines = typeset(paragraphs[:1])
    note = "This footnote belongs to the page and to no sentence above it."
    pages = [
        [(72, 50, f"Journal of Tests 12 (2019), page {number}"), *body, (300, 750, str(number))]
        for number, body in enumerate([[*lines[:2], (72, 700, f"1 {note}", 8)], lines[2:]], 1)
    ]
    body, footnote = (unit for unit in read("a.pdf", make_pdf(pages)) if not unit.skipped)
    assert body.text.split() == paragraphs[0].split()
    assert (body.page, body.page_at(1), body.page_at(2)) == (1, 1, 2)
    assert (footnote.text, footnote.page) == (note, 1)


def test_a_footnote_mark_is_no_part_of_its_word(prose, make_pdf):
    width = pymupdf.get_text_length("Wages rose in every county.", fontsize=10)
    page = [(72, 100, "Wages rose in every county."), (72 + width, 96, "12", 6), (82 + width, 100, "Prices did not.")]
    assert prose("a.pdf", make_pdf([page])) == ["Wages rose in every county. Prices did not."]


@pytest.mark.parametrize("where", ["margin", "same line"])
def test_line_numbers_are_dropped(prose, make_pdf, typeset, paragraphs, where):
    lines = typeset(paragraphs[:2])
    if where == "margin":
        page = [part for n, line in enumerate(lines, 41) for part in ((45, line[1], str(n), 7), line)]
    else:
        page = [(x, y, f"{n} {text}") for n, (x, y, text, _) in enumerate(lines, 41)]
    assert " ".join(prose("a.pdf", make_pdf([page]))) == " ".join(paragraphs[:2])


def test_a_hyphen_stays_only_where_the_word_has_one(prose, make_pdf):
    lines = [
        "The long-run effect on employment is what we study, with unemploy-",
        "ment left aside for now, because we hold that the honest answer is long-",
        "run growth in the state and in the county, and that it raises employ-",
        "ment there.",
    ]
    [text] = prose("a.pdf", make_pdf([[(72, 100 + 12 * n, line) for n, line in enumerate(lines)]]))
    assert "with unemployment left" in text and "is long-run growth" in text and "raises employment there" in text


def test_ligatures_become_letters(prose):
    pdf = pymupdf.open()
    page = pdf.new_page()
    writer = pymupdf.TextWriter(page.rect)
    writer.append((72, 100), "The ﬁrst ﬂaw is in the deﬁnition.", font=pymupdf.Font("tiro"))
    writer.write_text(page)
    assert prose("a.pdf", pdf.tobytes()) == ["The first flaw is in the definition."]


def test_tables_captions_and_their_notes_are_set_aside(prose, make_pdf, typeset, paragraphs):
    table = [(72 + 120 * column, 280 + 12 * row, cell) for row in range(4) for column, cell in enumerate(
        ["Hours worked", "0.12", "(0.03)", "Yes"]
    )]  # fmt: skip
    caption = (72, 255, "Table 1: Effects of the mandate on all of the outcomes that we study")
    notes = typeset([paragraphs[2]], y=335, size=8)
    page = [*typeset(paragraphs[:1]), caption, *table, *notes, *typeset(paragraphs[1:2], y=450)]
    assert prose("a.pdf", make_pdf([page])) == paragraphs[:2]


@pytest.mark.parametrize("heading", [[(72, 70, "Appendix A. Data", 12, "hebo")], []])
def test_the_appendix_after_the_references_is_read(read, make_pdf, typeset, paragraphs, heading):
    entries = [
        f"Author{n}, A. B. ({1990 + n}). Wages and the hours of work. Journal of Tests 4, 1-20." for n in range(6)
    ]
    pages = [
        [*typeset(paragraphs[:1]), (72, 300, "References", 12, "hebo"), *typeset(entries, y=330)],
        [*heading, *typeset(paragraphs[2:3])],
    ]
    units = read("a.pdf", make_pdf(pages))
    assert [(unit.page, unit.skipped) for unit in units] == [(1, None), (1, "references"), (2, None)]
    assert units[2].text.split() == paragraphs[2].split()


def test_a_page_drawn_sideways_is_read(prose, make_pdf, typeset, paragraphs):
    turned = pymupdf.open()
    page = turned.new_page(width=792, height=612)
    page.show_pdf_page(page.rect, pymupdf.open(stream=make_pdf([typeset(paragraphs[:2])])), rotate=90)
    assert prose("a.pdf", turned.tobytes()) == paragraphs[:2]


def scanned(data, pages):
    picture = pymupdf.open(stream=data)[0].get_pixmap(dpi=30)
    pdf = pymupdf.open()
    for _ in range(pages):
        page = pdf.new_page(width=612, height=792)
        page.insert_image(page.rect, pixmap=picture)
        page.insert_text((72, 780), "Downloaded by the library on Monday")
    return pdf


def test_unreadable_pdfs_are_errors_that_name_the_cause(write, inktrace, make_pdf, typeset, paragraphs):
    pages = [typeset(paragraphs[:4])]
    good = make_pdf(pages)
    files = {
        "scanned.pdf": scanned(good, 1).tobytes(),
        "encrypted.pdf": make_pdf(pages, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret"),
        "incomplete.pdf": good[: len(good) // 2],
        "not a PDF.pdf": b"<html>Please sign in</html>",
        "empty.pdf": b"",
        "LFS.pdf": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    }
    write(files)
    done = inktrace("paper", "--json", ".")
    rows = {row["path"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 2 and rows.keys() == files.keys()
    for name, row in rows.items():
        assert row["outcome"] == "error" and name.removesuffix(".pdf") in row["reason"]


def test_a_pdf_that_only_forbids_editing_is_read(prose, make_pdf, typeset, paragraphs):
    data = make_pdf([typeset(paragraphs[:1])], encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="secret")
    assert prose("a.pdf", data) == paragraphs[:1]


def test_a_pdf_padded_with_zeros_is_read(prose, make_pdf, typeset, paragraphs):
    assert prose("a.pdf", make_pdf([typeset(paragraphs[:1])]) + bytes(200_000)) == paragraphs[:1]


def test_scanned_pages_inside_a_paper_are_reported(write, make_pdf, typeset, paragraphs):
    data = make_pdf([typeset(paragraphs, y=100 + 20 * page) for page in range(4)])
    pdf = pymupdf.open(stream=data)
    pdf.insert_pdf(scanned(data, 3))
    write({"a.pdf": pdf.tobytes()})
    assert Engine().score_paper("a.pdf").notes == ("not read: pages 5 to 7 are pictures without a text layer",)


def test_too_many_pages_are_refused(read, make_pdf):
    with pytest.raises(ReadError, match=f"the limit is {limits.PAGES}"):
        read("a.pdf", make_pdf([[]] * (limits.PAGES + 1)))


def test_real_papers_read_as_whole_paragraphs(read, shared_data):
    for path in sorted((shared_data / "papers" / "files").glob("human_*.pdf")):
        body = [unit.text for unit in read(path) if not unit.skipped and len(unit.text.split()) > 40]
        words = " ".join(body).split()
        assert len(words) > 4000, path.name
        assert sum(text[0].islower() for text in body) < 0.05 * len(body), path.name
        assert sum(word.isalpha() and len(word) > 20 for word in words) < 4, path.name


@pytest.mark.parametrize(
    ("pdf", "source"),
    [
        ("human_econ_sceptic_priors.pdf", "human_econ_sceptic_priors_tex/sceptic.tex"),
        ("human_cs_good_enough.pdf", "human_cs_good_enough_tex/good-enough-practices-for-scientific-computing.tex"),
        ("ai_cs_style_adapter.pdf", "ai_cs_style_adapter_tex/template.tex"),
        ("ai_cs_rl_learning_rate.pdf", "ai_cs_rl_learning_rate_tex/template.tex"),
    ],
)
def test_the_pdf_and_the_source_of_a_paper_agree(shared_data, pdf, source):
    printed, typed = (Engine().score_paper(shared_data / "papers" / "files" / name) for name in (pdf, source))
    assert printed.outcome == typed.outcome
    assert printed.words_scored == pytest.approx(typed.words_scored, rel=0.12)
