"""The project's own files. They come from the base commit, because a pull request controls its copies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inktrace.git.repository import Repository
from inktrace.settings import CALIBRATION_FILE, SETTINGS_FILE, Settings, parse_settings

_TEMPLATE = re.compile(r"(?:\.github/|docs/)?pull_request_template(?:/[^/]+)?(?:\.md|\.txt)?", re.IGNORECASE)


@dataclass(frozen=True)
class BaseFiles:
    settings_file: bytes | None
    calibration: bytes | None
    templates: Sequence[str]

    def settings(self, root: Path) -> Settings:
        return parse_settings(root, self.settings_file, self.calibration)


def read_base(repository: Repository, base: str) -> BaseFiles:
    tree = repository.tree(base)
    with repository.blobs() as blobs:
        settings, calibration = (blobs.read(tree[n]) if n in tree else None for n in (SETTINGS_FILE, CALIBRATION_FILE))
        templates = [blobs.read(blob) for path, blob in tree.items() if _TEMPLATE.fullmatch(path)]
    return BaseFiles(settings, calibration, [template.decode("utf-8-sig", "replace") for template in templates])


def use_base_attributes(repository: Repository, base: str) -> None:
    """A bare repository reads `.gitattributes` from its index or, in some versions of git, from HEAD."""
    repository.run("read-tree", base)
    repository.run("update-ref", "--no-deref", "HEAD", base)
