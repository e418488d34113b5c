"""`.inktrace.yaml` in the editor: checks it as it is typed, and adds to `exclude`."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import yaml

from inktrace.errors import InktraceError
from inktrace.findings import Outcome, Verdict
from inktrace.settings import SETTINGS_FILE, parse_settings
from inktrace.units import Document
from inktrace_lsp.jobs import Analysis, skipped

_SPECIAL = re.compile(r"[\\*?\[\]]| $")


def check(text: str) -> Analysis:
    try:
        parse_settings(Path(), text.encode(errors="replace"))
    except InktraceError as error:
        cause = str(error).removeprefix(SETTINGS_FILE).lstrip(":, ")
        return Analysis(Verdict(Outcome.ERROR, cause), error_line=_line_of(cause, text))
    return skipped("valid settings")


def _line_of(cause: str, text: str) -> int:
    """The line that an error names, or else the last one on the way to the key that it names."""
    if numbered := re.match(r"line (\d+)", cause):
        return int(numbered.group(1)) - 1
    unknown = re.match(r"unknown key '(.+?)';", cause)
    position = 0
    for key in [unknown.group(1)] if unknown else re.findall(r"[a-z]\w*", cause.partition(" ")[0]):
        found = re.compile(rf"^[^#\n]*\b{re.escape(key)}\W?:", re.MULTILINE).search(text, position)
        position = found.start() if found else position
    return text.count("\n", 0, position)


def exclude(path: Path, root: Path) -> None:
    """Leaves the rest of the settings file, comments included, as it was."""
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
