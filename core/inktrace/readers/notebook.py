"""The cells of a Jupyter notebook. Outputs and raw cells are not read."""

import json
import re
from typing import Any

from inktrace.errors import ReadError
from inktrace.languages import LANGUAGES
from inktrace.readers import limits
from inktrace.readers.formats import wrong_content

_KERNEL_LANGUAGES = {"c++": "cpp", "c#": "csharp", ".net-csharp": "csharp"}
_SAME_LANGUAGE_MAGIC = re.compile(r"\s*%%(?:time|timeit|capture|prun|px)\b")
_MAGIC_LINE = re.compile(r"^[ \t]*(?:[\w, ]+= *)?(?:%{1,2}[a-zA-Z]|!(?!=)).*", re.MULTILINE)


def read_cells(text: str) -> list[tuple[int, str, str | None]]:
    """Each cell's number, source and format. The format is None for a language without a reader."""
    if not text.lstrip().startswith("{"):
        raise wrong_content(text[:100].encode(), "notebook")
    try:
        notebook = json.loads(text)
        if "cells" not in notebook and "worksheets" in notebook:
            raise ReadError("notebook in format 3; open and save it in Jupyter")
        forms = {"markdown": "markdown", "code": _language(notebook.get("metadata") or {})}
        cells = [
            (number, re.sub(r"\r\n?", "\n", "".join(cell.get("source", ""))), forms[cell["cell_type"]])
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] in forms
        ]
    except json.JSONDecodeError as error:
        raise ReadError(f"damaged notebook: line {error.lineno} is not valid JSON") from None
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
        raise ReadError("damaged notebook: it has no valid list of cells") from None
    limits.check_size(sum(len(source) for _, source, _ in cells), limits.TEXT_BYTES, "text of the notebook")
    # JSON can spell half of a surrogate pair, which no later step could encode.
    return [(number, source.encode(errors="replace").decode(), form) for number, source, form in cells]


def without_magics(code: str) -> str:
    """IPython's own lines become blank, and so does a cell that a magic hands to another language."""
    if code.lstrip().startswith("%%") and not _SAME_LANGUAGE_MAGIC.match(code):
        return ""
    return _MAGIC_LINE.sub("", code)


def _language(metadata: dict[str, Any]) -> str | None:
    named = (metadata.get("language_info") or {}).get("name") or (metadata.get("kernelspec") or {}).get("language")
    name = re.sub(r"\d+$", "", named or "python").lower()
    name = _KERNEL_LANGUAGES.get(name, name)
    return name if name in LANGUAGES else None
