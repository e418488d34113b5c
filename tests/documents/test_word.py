import io
import zipfile

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from inktrace.errors import ReadError
from inktrace.readers import limits


def test_headings_tables_captions_quotations_and_references(read, saved, paragraphs):
    document = docx.Document()
    document.add_heading("Introduction")
    document.add_paragraph(paragraphs[0])
    document.add_table(1, 1).cell(0, 0).text = paragraphs[1]
    document.add_paragraph("What the table shows", style="Caption")
    document.add_paragraph("Table 2. Typed without a style")
    document.add_paragraph("Not mine.", style="Quote")
    document.add_paragraph("References")
    document.add_paragraph("Doe, J. (2001). Wages. Journal of Tests 4, 1-20.")
    document.add_paragraph().add_run("Appendix").bold = True
    document.add_paragraph(paragraphs[2])
    document.sections[0].header.paragraphs[0].text = "Running head"
    assert [(unit.start_line, unit.section, unit.skipped or unit.text) for unit in read("a.docx", saved(document))] == [
        (2, "Introduction", paragraphs[0]),
        (5, "Introduction", "quotation"),
        (7, "References", "references"),
        (9, "Appendix", paragraphs[2]),
    ]


def test_tracked_changes_fields_and_footnotes(prose, saved):
    document = docx.Document()
    paragraph = f"""<w:p {nsdecls("w")}>
        <w:r><w:t xml:space="preserve">Wages </w:t></w:r>
        <w:del><w:r><w:delText>fell</w:delText></w:r></w:del><w:ins><w:r><w:t>rose</w:t></w:r></w:ins>
        <w:moveFrom><w:r><w:t>moved away</w:t></w:r></w:moveFrom>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
        <w:r><w:instrText>ADDIN ZOTERO</w:instrText><w:tab/></w:r>
        <w:hyperlink><w:r><w:t>here.</w:t></w:r></w:hyperlink><w:r><w:footnoteReference w:id="2"/></w:r></w:p>"""
    document.element.body.insert(0, parse_xml(paragraph))
    notes = f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnote>'
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, f"{notes}</w:footnotes>".encode())
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert prose("a.docx", saved(document)) == ["Wages rose here.", "A note."]


def test_unreadable_files_name_the_cause(read, saved):
    good = saved(docx.Document())
    for data, cause in [
        (b"\xd0\xcf\x11\xe0" + bytes(500), "encrypted"),
        (good[:900], "damaged"),
        (b"{\\rtf1", "not a"),
    ]:
        with pytest.raises(ReadError, match=cause):
            read("a.docx", data)


def test_a_file_that_unzips_past_the_limit_is_refused(read):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(limits.UNZIPPED_XML_BYTES + 1))
    with pytest.raises(ReadError, match=r"unzipped .* limit of 50 MB"):
        read("a.docx", data.getvalue())
