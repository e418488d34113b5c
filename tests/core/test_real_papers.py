import json


def test_every_real_pdf_is_read_and_no_human_one_is_flagged(shared_data, inktrace):
    pdfs = sorted((shared_data / "papers" / "files").glob("*.pdf"))
    done = inktrace("paper", "--json", *pdfs)
    assert done.returncode == 0, done.stderr
    papers = dict(zip((pdf.name for pdf in pdfs), map(json.loads, done.stdout.splitlines()), strict=True))
    assert all(paper["windows"] >= 2 and 0 <= paper["lr_k2"] <= 1 for paper in papers.values())
    assert {paper["outcome"] for name, paper in papers.items() if name.startswith("human")} == {"not_flagged"}
    assert any(paper["flagged"] for paper in papers.values())
