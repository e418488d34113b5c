"""Each question that inktrace asks git. Only plumbing commands, whose output users' settings do not change."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from inktrace.errors import InktraceError, ReadError

# A repository's own configuration must not start a program, and a partial clone must not prompt.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
_REGULAR_FILE = "100"


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    author: str
    """`Name <email>`"""
    authored: int
    committed: int
    message: str

    @property
    def has_own_message(self) -> bool:
        """Git words the message of a merge or a revert, and quotes other people's in it."""
        return len(self.parents) < 2 and not re.match(r"(?i)(?:revert|reapply|merge)\b", self.message)


@dataclass(frozen=True, slots=True)
class ChangedFile:
    """Blob ids on both sides of a change; None where the file is absent, or is a link or a submodule."""

    path: str
    before: str | None
    after: str | None
    old_path: str


class Blobs:
    """Reads many objects through one git process."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._requests = cast(IO[bytes], process.stdin)
        self._replies = cast(IO[bytes], process.stdout)

    def read(self, blob: str) -> bytes:
        self._requests.write(blob.encode() + b"\n")
        self._requests.flush()
        header = self._replies.readline().split()
        if len(header) != 3 or header[1] != b"blob":
            raise ReadError("its content is not in this clone")
        return self._replies.read(int(header[2]) + 1)[:-1]


@dataclass(frozen=True)
class Repository:
    root: Path
    options: tuple[str, ...] = ()
    """Extra options to `git` itself."""

    def run(self, *arguments: str, stdin: bytes | None = None, env: dict[str, str] | None = None) -> bytes:
        command = [*_GIT, *self.options, *arguments]
        try:
            done = subprocess.run(
                command, cwd=self.root, input=stdin or b"", capture_output=True, env=env and os.environ | env
            )
        except OSError as error:
            raise InktraceError(f"cannot run git: {error.strerror}") from None
        if done.returncode:
            lines = done.stderr.decode(errors="replace").strip().split("\n")
            cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0])
            raise InktraceError(f"git {arguments[0]} failed: {cause}")
        return done.stdout

    def resolve(self, revision: str) -> str | None:
        """The commit id of a revision, or None where there is none."""
        try:
            return (
                self.run("rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
            )
        except InktraceError:
            return None

    def merge_base(self, first: str, second: str) -> str | None:
        """None where the two have no common history in this clone."""
        try:
            return self.run("merge-base", "--end-of-options", first, second).decode().strip()
        except InktraceError:
            return None

    def empty_tree(self) -> str:
        """What a first commit is compared with. Its id depends on the repository's hash function."""
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def git_paths(self, *names: str) -> list[Path]:
        """Where git keeps its own files, such as `MERGE_HEAD` or `hooks`, for this work tree."""
        listing = self.run("rev-parse", *(word for name in names for word in ("--git-path", name)))
        return [self.root / os.fsdecode(line) for line in listing.splitlines()]

    def commits(self, *selection: str) -> list[Commit]:
        """Commits as `git rev-list` selects them, newest first."""
        fields = "--format=%H%x00%P%x00%an <%ae>%x00%at%x00%ct%x00%B%x00"
        listing = self.run("rev-list", "--no-commit-header", "--encoding=UTF-8", fields, *selection, "--")
        values = iter(listing.decode(errors="replace").split("\0"))
        return [
            Commit(commit.strip(), tuple(parents.split()), author, int(authored or 0), int(committed or 0), message)
            for commit, parents, author, authored, committed, message in zip(*[values] * 6, strict=False)
        ]

    def changes_of(self, commits: Sequence[str]) -> dict[str, list[ChangedFile]]:
        """The files that each commit changed. A renamed file is listed as one deleted and one added."""
        ids = "".join(f"{commit}\n" for commit in commits).encode()
        listing = self.run("diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", stdin=ids)
        return dict(parse_raw(listing))

    def difference(self, base: str, head: str | None) -> list[ChangedFile]:
        """The files that differ between two commits; a `head` of None is the index. A rename is two entries."""
        command = ("diff-tree", "-r", base, head) if head else ("diff-index", "--cached", base)
        return [file for _, files in parse_raw(self.run(*command, "-z", "--no-renames", "--")) for file in files]

    def staged_lines(self, base: str, paths: Sequence[str]) -> bytes:
        """The lines that the index adds to these files."""
        plain = "--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv", "--output-indicator-new=>"
        patch = self.run("diff-index", "--cached", *plain, base, "--", *_literal(paths))
        return b"\n".join(line[1:] for line in patch.split(b"\n") if line.startswith(b">"))

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """The size of each blob that this clone holds."""
        listing = self.run("cat-file", "--batch-check", stdin="".join(f"{blob}\n" for blob in blobs).encode())
        return {row[0]: int(row[2]) for row in map(str.split, listing.decode().splitlines()) if len(row) == 3}

    def index(self) -> dict[str, str]:
        """The blob id of each regular file in the index."""
        entries = (entry.partition("\t") for entry in split_paths(self.run("ls-files", "--stage", "-z")))
        return {path: meta.split()[1] for meta, _, path in entries if meta.startswith(_REGULAR_FILE)}

    def tree(self, commit: str) -> dict[str, str]:
        """The blob id of each regular file in a commit."""
        entries = (entry.partition("\t") for entry in split_paths(self.run("ls-tree", "-r", "-z", commit)))
        return {path: meta.split()[2] for meta, _, path in entries if meta.startswith(_REGULAR_FILE)}

    def holds(self, commit: str, blobs: Iterable[str]) -> set[str]:
        """Those of the blobs that a commit has, under any name."""
        return set(blobs).intersection(self.run("ls-tree", "-r", "-z", commit).decode(errors="replace").split())

    def earlier_versions(self, commit: str, paths: Sequence[str], limit: int) -> dict[str, list[str]]:
        """The blobs that the last `limit` commits replaced or deleted at each path, newest first."""
        commits = self.run("rev-list", "--no-merges", f"--max-count={limit}", commit, "--")
        listing = self.run("diff-tree", "--stdin", "-r", "-z", "--no-renames", "--", *_literal(paths), stdin=commits)
        versions: dict[str, list[str]] = {}
        for _, files in parse_raw(listing):
            for file in files:
                if file.before and file.path in paths:
                    versions.setdefault(file.path, []).append(file.before)
        return versions

    @contextmanager
    def blobs(self) -> Iterator[Blobs]:
        command = [*_GIT, *self.options, "cat-file", "--batch"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=self.root, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
            yield Blobs(process)


def _literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def split_paths(listing: bytes) -> list[str]:
    return listing.decode(errors="surrogateescape").split("\0")[:-1]


def join_paths(paths: Iterable[str]) -> bytes:
    return "".join(f"{path}\0" for path in paths).encode(errors="surrogateescape")


def parse_raw(listing: bytes) -> list[tuple[str, list[ChangedFile]]]:
    """Reads git's `--raw -z` output: the files under each commit id, or under "" where it names none."""
    groups: list[tuple[str, list[ChangedFile]]] = []
    fields = iter(split_paths(listing))
    for field in fields:
        if not field.startswith(":"):
            groups.append((field, []))
            continue
        if not groups:
            groups.append(("", []))
        old_mode, new_mode, old_blob, new_blob, status = field[1:].split()
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        before = old_blob if old_mode.startswith(_REGULAR_FILE) else None
        after = new_blob if new_mode.startswith(_REGULAR_FILE) else None
        groups[-1][1].append(ChangedFile(path, before, after, old_path))
    return groups


def find_root(start: Path) -> Path | None:
    """The top folder of the work tree that holds `start`."""
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def open_repository(start: Path) -> Repository:
    root = find_root(start.resolve())
    if root is None:
        raise InktraceError("not in a git repository")
    return Repository(root)
