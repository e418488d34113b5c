"""Adds a path to `exclude` in `.inktrace.yaml`, and leaves the rest of that file, comments included, as it was."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import yaml

from inktrace.errors import InktraceError
from inktrace.settings import SETTINGS_FILE, parse_settings
from inktrace.units import Document

_SPECIAL = re.compile(r"[\\*?\[\]]| $")


def exclude(path: Path, root: Path) -> None:
    name, target = path.relative_to(root).as_posix(), root / SETTINGS_FILE
    pattern = "/" + _SPECIAL.sub(r"\\\g<0>", name)
    by_hand = f"add {pattern} to `exclude` in {SETTINGS_FILE} yourself"
    if target.is_symlink():
        raise InktraceError(f"{SETTINGS_FILE} is a link to another file; {by_hand}")
    try:
        old = target.read_bytes() if target.exists() else b""
        before = parse_settings(root, old)
        if before.excludes(name):
            return
        text = _with_pattern(Document(SETTINGS_FILE, old).text(), json.dumps(pattern, ensure_ascii=False))
        new = (text.replace("\n", "\r\n") if b"\r\n" in old else text).encode()
        if not _parses_to(root, new, replace(before, exclude=[*before.exclude, pattern])):
            raise InktraceError(f"{SETTINGS_FILE} is laid out in a way that cannot be edited safely; {by_hand}")
        _write(target, new)
    except OSError as error:
        raise InktraceError(f"cannot change {target}: {error.strerror}") from None


def _with_pattern(text: str, quoted: str) -> str:
    text += "\n" if text and not text.endswith("\n") else ""
    top = yaml.compose(text, yaml.SafeLoader)
    entries = top.value if isinstance(top, yaml.MappingNode) else []
    patterns = next((value for key, value in entries if key.value == "exclude"), None)
    if patterns is None:
        return f"{text}exclude:\n  - {quoted}\n"
    if patterns.flow_style:
        at = patterns.value[-1].end_mark.index if patterns.value else patterns.end_mark.index - 1
        return text[:at] + (", " if patterns.value else "") + quoted + text[at:]
    at = text.index("\n", patterns.value[-1].end_mark.index - 1) + 1
    return f"{text[:at]}{' ' * patterns.start_mark.column}- {quoted}\n{text[at:]}"


def _parses_to(root: Path, content: bytes, wanted: object) -> bool:
    try:
        return parse_settings(root, content) == wanted
    except InktraceError:
        return False


def _write(target: Path, content: bytes) -> None:
    """A full disk must not leave half a file."""
    draft = target.with_name(f"{target.name}.new")
    with draft.open("xb") as stream:
        try:
            stream.write(content)
            stream.close()
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
