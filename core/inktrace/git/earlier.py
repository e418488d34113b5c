"""Looks for a change's text in the project's past: files that it copied, and text that it restored.

This costs more than scoring does, so it is asked only about files with a flag.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from inktrace.findings import Finding
from inktrace.git.authorship import written_lines
from inktrace.git.changes import Change
from inktrace.git.edits import Edit, earlier_text, size_limit
from inktrace.git.repository import Blobs

_COMMITS = 300
_VERSIONS = 20
_FILES = 200


def without_earlier_text(
    change: Change, edits: Mapping[str, Edit], flagged: Mapping[str, Sequence[Finding]], blobs: Blobs
) -> dict[str, Edit]:
    """New edits for those flagged files whose text the project had before."""
    if not change.base or not flagged:
        return {}
    repository = change.repository
    added = {file.path: file.after for file in change.files if file.path in flagged and file.after and not file.before}
    existing = repository.holds(change.base, added.values()) if added else set()
    narrowed = {
        path: replace(edits[path], written=frozenset(), reworded=False)
        for path, blob in added.items()
        if blob in existing
    }
    paths = [path for path in flagged if path not in narrowed][:_FILES]
    versions = repository.earlier_versions(change.base, paths, _COMMITS) if paths else {}
    sizes = repository.sizes(blob for found in versions.values() for blob in found[:_VERSIONS]) if versions else {}
    for path, found in versions.items():
        for blob in found[:_VERSIONS]:
            edit = narrowed.get(path, edits[path])
            if blob in sizes and sizes[blob] <= size_limit(path):
                [new] = written_lines([(earlier_text(path, blobs.read(blob)), edit.text)])
                if _explains(edit, new, flagged[path]):
                    narrowed[path] = replace(edit, written=edit.written & new)
    return narrowed


def _explains(edit: Edit, new: set[int], flagged: Sequence[Finding]) -> bool:
    """Whether an earlier version holds most of a flagged unit. A few shared lines are chance."""
    spans = [range(finding.start_line, finding.end_line + 1) for finding in flagged]
    parts = [edit.written] if edit.packed else [edit.written.intersection(span) for span in spans]
    return any(2 * len(lines & new) < len(lines) for lines in parts)
