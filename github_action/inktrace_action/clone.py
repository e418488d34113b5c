"""Fetches a change as git objects, no deeper than it takes to find where it branched off."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.git.repository import Repository
from inktrace_action.runner import Runner, basic_credentials

# The last is git's own number for "all of it".
_DEPTHS = (100, 1000, 10_000, 2**31 - 1)
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Source:
    url: str
    has_branches: bool = True
    """Whether its branches are the project's. Those of a checkout may be the fork's."""
    env: dict[str, str] = field(default_factory=dict, repr=False)


def sources(runner: Runner, token: str) -> list[Source]:
    """The server. A checkout stands in when that fails, and goes first where it is a clone of a local repository."""
    found = []
    if runner.env.get("GITHUB_SERVER_URL"):
        # The environment keeps the token off the disk and out of the process list.
        index = int(runner.env.get("GIT_CONFIG_COUNT") or 0)
        header = {
            "GIT_CONFIG_COUNT": str(index + 1),
            f"GIT_CONFIG_KEY_{index}": f"http.{runner.server_url}/.extraHeader",
            f"GIT_CONFIG_VALUE_{index}": f"Authorization: Basic {basic_credentials(token)}",
        }
        found.append(Source(runner.repository_url, env=header if token else {}))
    workspace = Path(runner.env.get("GITHUB_WORKSPACE") or Path.cwd()).resolve()
    if not (workspace / ".git").exists():
        return found
    origin = str(workspace)
    with suppress(InktraceError):
        origin = Repository(workspace).run("remote", "get-url", "origin").decode().strip()
    local = [Source(origin)] if origin.startswith("file://") or Path(origin).is_absolute() else []
    return [*local, *found, Source(str(workspace), has_branches=False)]


@dataclass(frozen=True)
class Clone:
    repository: Repository
    sources: Sequence[Source]

    def create(self, commit: str) -> None:
        self.repository.root.mkdir(parents=True)
        hashing = "sha256" if len(commit) == 64 else "sha1"
        self.repository.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashing}")

    def branch(self, name: str) -> str | None:
        """The branch's tip, or None where it cannot be fetched."""
        with suppress(InktraceError):
            self._fetch([f"+refs/heads/{name}:refs/inktrace/base"], 1, [s for s in self.sources if s.has_branches])
            return self.repository.resolve("refs/inktrace/base")
        return None

    def commit(self, commit: str) -> str:
        self._fetch([_refspec(commit)], 1, self.sources)
        return commit

    def connect(self, base: str, head: str, commits: int | None) -> None:
        """Deepens both until every commit of the change is here. GitHub counts `commits` in it."""
        for depth in _DEPTHS:
            self._fetch([_refspec(base), _refspec(head)], depth, self.sources)
            shallow = self.repository.root / "shallow"
            cut_off = set(shallow.read_text().split()) if shallow.exists() else set()
            own = self.repository.run("rev-list", head, f"^{base}", "--").decode().split()
            connected = cut_off.isdisjoint(own) and self.repository.merge_base(base, head)
            # Too shallow a base makes some of its own commits look like the change's.
            if not cut_off or (connected and (len(own) <= (commits or len(own)) or depth > _DEPTHS[0])):
                return
        raise InktraceError("the history that joins the change to its base could not be fetched")

    def _fetch(self, refspecs: Sequence[str], depth: int, sources: Sequence[Source]) -> None:
        options = "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", f"--depth={depth}"
        failures = []
        for source in sources:
            try:
                env = source.env | {"GIT_TERMINAL_PROMPT": "0"}
                self.repository.run("fetch", *options, "--end-of-options", source.url, *refspecs, env=env)
            except InktraceError as error:
                failures.append(error)
            else:
                return
        raise failures[0] if failures else InktraceError("GITHUB_SERVER_URL is not set, and there is no checkout")


def _refspec(commit: str) -> str:
    if not _COMMIT_ID.fullmatch(commit):
        raise InktraceError(f"{commit!r} is not a commit id")
    return f"+{commit}:refs/inktrace/{commit}"
