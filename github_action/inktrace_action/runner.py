"""The runner's channels: the log, workflow commands, outputs and the job summary."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from inktrace.reports.wording import printable
from inktrace_action.inputs import token_of


def basic_credentials(token: str) -> str:
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


@dataclass(frozen=True)
class Runner:
    env: Mapping[str, str] = field(repr=False)

    @property
    def server_url(self) -> str:
        return (self.env.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")

    @property
    def repository(self) -> str:
        return self.env.get("GITHUB_REPOSITORY", "")

    @property
    def repository_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    def without_token(self, text: str) -> str:
        token = token_of(self.env)
        # Longer than any word of a message, which a stand-in such as `x` is not.
        return text.replace(token, "***").replace(basic_credentials(token), "***") if len(token) > 5 else text

    def log(self, line: str) -> None:
        """The runner takes `::` at the start of a line, and `##[` anywhere in it, for a command."""
        print(f"inktrace: {printable(self.without_token(line)).replace('##[', '## [')}", flush=True)

    def command(self, name: str, message: str, **properties: object) -> None:
        listed = ",".join(
            f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
        )
        print(f"::{name} {listed}::{_escaped(printable(self.without_token(message)))}", flush=True)

    def warn(self, message: str) -> None:
        self.command("warning", message, title="inktrace")

    def set_outputs(self, outputs: Mapping[str, str]) -> None:
        self._append("GITHUB_OUTPUT", "".join(f"{name}={printable(value)}\n" for name, value in outputs.items()))

    def add_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def _append(self, variable: str, text: str) -> None:
        if path := self.env.get(variable):
            with Path(path).open("a", encoding="utf-8", newline="\n") as file:
                file.write(self.without_token(text))


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
