"""Whole PDFs of the human papers that the data folder holds excerpts of. A rate must hold for both."""

import gzip
import json
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from inktrace.detectors.windows import body_of, cut_windows
from inktrace.errors import ReadError
from inktrace.readers.documents import read_units
from inktrace.training.datasets import data_fold, records
from inktrace.training.manifest import Source
from inktrace.training.mining import clone_of, mined_path
from inktrace.training.rows import Row
from inktrace.units import Document

SITE_PAPERS = "author_sites"
WHOLE_PDFS = "author_sites_whole"


def whole_paper_rows(sites: Sequence[Source], data: Path, clones: Path, corpus: Path) -> list[Row]:
    """Windows for measuring rates, never for training. Each shares its site's fold."""
    papers = [record for source, record in records(data / "papers") if source == SITE_PAPERS]
    rows = []
    for site in sites:
        wanted = {p["id"].partition(":")[2]: p["date_proof"] for p in papers if p["id"].startswith(f"{site.name}:")}
        path = mined_path(site, corpus)
        if wanted and not path.exists():
            corpus.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(json.dumps(dict(_windows(site, wanted, clones))).encode()))
        fold = data_fold(WHOLE_PDFS, site.name.partition("/")[0])
        for name, windows in json.loads(gzip.decompress(path.read_bytes())).items() if wanted else ():
            rows += [Row(text, "window", "tree", WHOLE_PDFS, f"{site.name}:{name}", fold) for text in windows]
    return rows


def _windows(site: Source, wanted: dict[str, str], clones: Path) -> Iterator[tuple[str, list[str]]]:
    repository = clone_of(site, clones)
    # A paper that is dated by its commit may have been revised since.
    old = [commit.id for commit in repository.commits("-1", "--before=2022-01-01T00:00:00Z", site.commit)]
    dated, current = (
        {posixpath.basename(path): blob for commit in commits for path, blob in repository.tree(commit).items()}
        for commits in (old, [site.commit])
    )
    with repository.blobs() as blobs:
        for name, proof in wanted.items():
            if blob := (dated if proof == "commit" else current).get(posixpath.basename(name)):
                with suppress(ReadError):
                    paragraphs = read_units(Document(name, blobs.read(blob)), "pdf")
                    yield name, [window.text for window in cut_windows(body_of(paragraphs))]
