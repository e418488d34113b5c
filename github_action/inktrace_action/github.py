"""GitHub's REST API, as far as the Action needs it."""

import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from http import HTTPStatus
from http.client import HTTPException
from typing import TypeVar

import msgspec

from inktrace.errors import InktraceError

ATTEMPTS = 3
_LONGEST_WAIT = 120
"""Seconds. A limit that lifts later than this is treated as a refusal."""
_TIMEOUT = 30
_NEXT_PAGE = re.compile(r'<([^>]+)>;\s*rel="next"')

T = TypeVar("T")


class GitHubError(InktraceError):
    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait
        """The seconds that GitHub asked for before another try."""

    @property
    def uncertain(self) -> bool:
        """The request may have taken effect all the same."""
        return self.status is None or self.status >= HTTPStatus.INTERNAL_SERVER_ERROR

    def pause(self, attempt: int) -> bool:
        """Waits for another try, if one is worth making after this one."""
        wait = float(attempt) if self.wait is None and self.uncertain else self.wait
        if wait is None or wait > _LONGEST_WAIT or attempt >= ATTEMPTS:
            return False
        time.sleep(max(wait, 0))
        return True


@dataclass(frozen=True)
class GitHub:
    url: str
    token: str = field(repr=False)

    def get(self, path: str, shape: type[T]) -> T:
        return _decoded(self._retried("GET", self.url + path, None)[0], shape)

    def pages(self, path: str, shape: type[T]) -> Iterator[T]:
        url = f"{self.url}{path}{'&' if '?' in path else '?'}per_page=100"
        while True:
            content, headers = self._retried("GET", url, None)
            yield from _decoded(content, list[shape])  # type: ignore[valid-type]
            following = _NEXT_PAGE.search(headers.get("Link", ""))
            if not following:
                return
            url = following.group(1)
            if not url.startswith(f"{self.url}/"):
                raise GitHubError("the next page is not on GITHUB_API_URL, and the token goes nowhere else", 200)

    def send(self, method: str, path: str, body: object = None) -> None:
        """A request that does no harm when it is repeated."""
        self._retried(method, self.url + path, body)

    def create(self, path: str, body: object, shape: type[T]) -> T:
        """Tried once: the caller has to look whether a failed request took effect."""
        return _decoded(self._request("POST", self.url + path, body)[0], shape)

    def _retried(self, method: str, url: str, body: object) -> tuple[bytes, Message]:
        attempt = 0
        while True:
            try:
                return self._request(method, url, body)
            except GitHubError as error:
                if not error.pause(attempt := attempt + 1):
                    raise

    def _request(self, method: str, url: str, body: object) -> tuple[bytes, Message]:
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "inktrace",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        request = urllib.request.Request(
            url, None if body is None else msgspec.json.encode(body), headers, method=method
        )
        if self.token:
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        what = f"{method} {url.removeprefix(self.url).partition('?')[0]}"
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT) as response:
                return response.read(), response.headers
        except urllib.error.HTTPError as error:
            with error:
                raise GitHubError(f"{what}: {error.code} {error.reason}", error.code, _asked_wait(error)) from None
        except (OSError, HTTPException) as error:
            raise GitHubError(f"{what}: {getattr(error, 'reason', error)}") from None


def _asked_wait(error: urllib.error.HTTPError) -> float | None:
    after, reset = error.headers.get("Retry-After", ""), error.headers.get("X-RateLimit-Reset", "")
    if after.isdecimal():
        return int(after)
    if error.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return int(reset) - time.time()
    return 60 if error.code == HTTPStatus.TOO_MANY_REQUESTS else None  # GitHub's advice where it names no time


def _decoded(content: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.DecodeError as error:
        raise GitHubError(f"unexpected reply from GitHub: {error}", HTTPStatus.OK) from None
