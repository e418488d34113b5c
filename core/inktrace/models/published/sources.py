"""Finds a model in a folder or in the hub's cache, and downloads one that is in neither."""

import re
import sys
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from logging import ERROR
from pathlib import Path
from typing import Any

from inktrace.errors import InktraceError
from inktrace.models.published.checkpoint import NETWORK_FILES, PICKLED_WEIGHTS, UNFINISHED_FILE, Checkpoint, is_remote
from inktrace.models.published.failures import UnavailableError, cause_of

_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?", re.ASCII)
_TIMEOUT_SECONDS = 30
# By name, since the hub's client has changed its HTTP library more than once.
_NETWORK_ERRORS = frozenset({"TransportError", "URLError", "IncompleteRead", "ConnectionError", "TimeoutError"})


@dataclass(frozen=True)
class Finder:
    root: Path
    """Relative folders start here."""
    downloads: bool = True
    refresh: bool = False
    """Ask the hub for the newest revision, even where an older one is cached."""

    def locate(self, choice: str, whole: bool = False) -> Checkpoint:
        """A folder or a hub id. `whole` fetches every file, for a checkpoint that brings its own code."""
        if is_remote(choice) or not choice.isprintable():
            raise InktraceError(f"{choice!r} is not a folder on this machine")
        try:
            folder = self.root / Path(choice).expanduser()
            if (folder / UNFINISHED_FILE).is_file():
                raise InktraceError(f"the training run in {folder} has not finished; repeat its command to resume it")
            if folder.is_dir():
                return Checkpoint(folder.resolve())
        except (OSError, RuntimeError) as error:
            raise InktraceError(f"cannot open {choice}: {cause_of(error)}") from None
        if not _HUB_ID.fullmatch(choice):
            raise InktraceError(f"{choice!r} is not builtin, published, a hub id (owner/name) or a folder")
        return self.on_hub(choice, whole)

    def on_hub(self, hub_id: str, whole: bool = False) -> Checkpoint:
        if whole:
            return self._snapshot(hub_id, None)
        patterns = [*NETWORK_FILES, "README.md", "lr_v3.joblib", "regression.npz"]
        found = self._snapshot(hub_id, patterns)
        return found if found.files("*.safetensors") else self._snapshot(hub_id, [*patterns, PICKLED_WEIGHTS])

    def _snapshot(self, hub_id: str, patterns: Sequence[str] | None) -> Checkpoint:
        from huggingface_hub import snapshot_download
        from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

        repository, _, revision = hub_id.partition("@")
        # Subfolders hold a training run's other checkpoints, or the same weights for other runtimes.
        files: dict[str, Any] = {"allow_patterns": patterns, "ignore_patterns": "*/*"} if patterns else {}
        folder = None
        if not self.refresh:
            with suppress(LocalEntryNotFoundError, HFValidationError):
                folder = snapshot_download(repository, revision=revision or None, local_files_only=True, **files)
        if folder is None:
            with self._downloading(hub_id):
                folder = _download(repository, revision or None, files)
        return Checkpoint(Path(folder), f"{repository}@{Path(folder).name}")

    def fetch(self, url: str, path: Path) -> None:
        """Downloads a small file, unless it is already there."""
        if path.is_file() and not self.refresh:
            return
        with self._downloading(url), urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            print(f"inktrace: downloading {url}", file=sys.stderr)
            content = response.read()
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            partial.write_bytes(content)
            partial.replace(path)

    @contextmanager
    def _downloading(self, source: str) -> Iterator[None]:
        if not self.downloads:
            raise UnavailableError(f"{source} is not on this machine; run `inktrace models --download` to fetch it")
        try:
            yield
        except Exception as error:  # the hub's client, its HTTP library and the disk each have their own types
            raise UnavailableError(f"cannot download {source}: {_download_problem(error)}") from error


def _download(repository: str, revision: str | None, files: Mapping[str, Any]) -> str:
    """Alone, snapshot_download hides why it failed, and drops the cached revision before it has the new one."""
    import huggingface_hub as hub
    from huggingface_hub.utils import filter_repo_objects  # type: ignore[attr-defined]

    with _hub_output(bars=False):
        info = hub.model_info(repository, revision=revision, timeout=_TIMEOUT_SECONDS)
        # This caches the list of files, by which a download that was cut short is known to be incomplete.
        hub.snapshot_download(repository, revision=info.sha, allow_patterns=[])
    print(f"inktrace: downloading {repository}", file=sys.stderr)
    with _hub_output(bars=sys.stderr.isatty()):
        for name in filter_repo_objects([file.rfilename for file in info.siblings or ()], **files):
            hub.hf_hub_download(repository, name, revision=info.sha)
    with _hub_output(bars=False):
        return str(hub.snapshot_download(repository, revision=revision, **files))


@contextmanager
def _hub_output(bars: bool) -> Iterator[None]:
    """None of the client's own warnings, which would repeat the error that follows them."""
    from huggingface_hub import logging
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

    verbosity, hide = logging.get_verbosity(), not bars and not are_progress_bars_disabled()
    logging.set_verbosity(ERROR)
    if hide:
        disable_progress_bars()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if hide:
            enable_progress_bars()


def _download_problem(error: BaseException) -> str:
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    cause: BaseException | None = error
    while cause:
        if isinstance(cause, HfHubHTTPError):
            return _refusal(cause.response.status_code)
        if isinstance(cause, urllib.error.HTTPError):
            return _refusal(cause.code)
        if isinstance(cause, OfflineModeIsEnabled):
            return "HF_HUB_OFFLINE is set"
        if _NETWORK_ERRORS.intersection(kind.__name__ for kind in type(cause).__mro__):
            return f"no network connection ({cause_of(cause)})"
        cause = cause.__cause__
    return cause_of(error)


def _refusal(status: int) -> str:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return "rate limit reached (HTTP 429); try again later"
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        return f"it does not exist, or access is refused (HTTP {status})"
    return f"the server answered HTTP {status}"
