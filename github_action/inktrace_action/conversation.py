"""The one comment and the labels on a pull request."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from urllib.parse import quote

from inktrace_action.github import GitHub, GitHubError
from inktrace_action.payloads import Comment, IssueEvent, PullRequest, User

MARKER = "<!-- inktrace-report -->"
_WORKFLOW_BOT = "github-actions[bot]"


@dataclass(frozen=True)
class Conversation:
    github: GitHub
    repository: str
    pull: PullRequest
    named_author: str
    """The token's login, where the workflow gives it."""

    @cached_property
    def login(self) -> str:
        """A personal token can ask who it is. The workflow's own token and an app's cannot."""
        try:
            return self.named_author or self.github.get("/user", User).login or _WORKFLOW_BOT
        except GitHubError:
            return _WORKFLOW_BOT

    def is_outdated(self) -> bool:
        """Whether a newer push has arrived, whose run this one must not overwrite."""
        with suppress(GitHubError):
            now = self.github.get(f"/repos/{self.repository}/pulls/{self.pull.number}", PullRequest)
            return now.head.sha != self.pull.head.sha
        return False

    def put_comment(self, text: str, create: bool) -> Comment | None:
        """Updates the comment. Where there is none, makes one only if `create`."""
        body, attempt = f"{MARKER}\n{text}", 0
        while (comment := self._own_comment()) is None and create:
            try:
                return self.github.create(f"{self._issue}/comments", {"body": body}, Comment)
            except GitHubError as error:  # look again before another try: a 502 may have made the comment
                if not error.pause(attempt := attempt + 1):
                    raise
        if comment and comment.body != body:
            self.github.send("PATCH", f"/repos/{self.repository}/issues/comments/{comment.id}", {"body": body})
        return comment

    def put_labels(self, labels: Mapping[str, str], states: Collection[str]) -> None:
        """Where a person has set or removed one of the labels, their decision stands."""
        present = {label.name.lower() for label in self.pull.labels}
        wanted = {label.lower(): label for state, label in labels.items() if state in states}
        missing = [label for key, label in wanted.items() if key not in present]
        stale = {label for label in labels.values() if label.lower() in present.difference(wanted)}
        if not missing and not stale:
            return
        events = self.github.pages(f"{self._issue}/events", IssueEvent)
        last = {event.label.name.lower(): event for event in events if event.label}
        if added := [label for label in missing if label.lower() not in last or self._is_own(last[label.lower()])]:
            self.github.send("POST", f"{self._issue}/labels", {"labels": added})
        for label in sorted(stale):
            if label.lower() in last and self._is_own(last[label.lower()]):
                try:
                    self.github.send("DELETE", f"{self._issue}/labels/{quote(label, safe='')}")
                except GitHubError as error:
                    if error.status != HTTPStatus.NOT_FOUND:
                        raise

    @property
    def _issue(self) -> str:
        return f"/repos/{self.repository}/issues/{self.pull.number}"

    def _own_comment(self) -> Comment | None:
        """Anyone can paste the marker, so the author has to match too."""
        for comment in self.github.pages(f"{self._issue}/comments", Comment):
            if (comment.body or "").startswith(MARKER) and self.is_self(comment.user):
                return comment
        return None

    def is_self(self, user: User | None) -> bool:
        return user is not None and user.login.lower() == self.login.lower()

    def _is_own(self, event: IssueEvent) -> bool:
        """With a personal token, nothing tells the Action's doing from its owner's."""
        return event.actor is not None and event.actor.type == "Bot" and self.is_self(event.actor)
