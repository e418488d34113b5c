"""What the server asks of the editor and tells it, within what that editor supports."""

import asyncio
import logging
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from inktrace_lsp.options import SECTION

STATUS = "inktrace/status"
_SETTINGS_SECONDS = 2


class Editor:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self.capabilities: dict[str, object] = {}
        self._problems: dict[object, set[str]] = {}

    @property
    def encoding(self) -> str:
        return types.PositionEncodingKind(self._server.workspace.position_encoding).value

    @property
    def folders(self) -> list[str]:
        workspace = self._server.workspace
        return [folder.uri for folder in workspace.folders.values()] or list(filter(None, [workspace.root_uri]))

    def capability(self, path: str) -> object:
        value: object = self.capabilities
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    @property
    def reads_markdown(self) -> bool:
        formats = self.capability("textDocument.hover.contentFormat")
        return isinstance(formats, Sequence) and types.MarkupKind.Markdown in formats

    async def settings(self, folders: Sequence[str | None]) -> Sequence[object]:
        """The `inktrace` section for each folder. Empty where the editor cannot be asked or does not answer."""
        if not self.capability("workspace.configuration"):
            return []
        params = types.ConfigurationParams([types.ConfigurationItem(folder, SECTION) for folder in folders])
        try:
            return await asyncio.wait_for(self._server.workspace_configuration_async(params), _SETTINGS_SECONDS) or []
        except (JsonRpcException, TimeoutError) as error:
            logging.warning("the editor did not give its settings: %r", error)
            return []

    def listen_for_settings(self) -> None:
        if self.capability("workspace.didChangeConfiguration.dynamicRegistration"):
            wish = types.Registration(SECTION, types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"section": SECTION})
            self._server.client_register_capability(types.RegistrationParams([wish]))

    def publish(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None = None) -> None:
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))

    def show_status(self, status: dict[str, object]) -> None:
        if self.capability("experimental.inktraceStatus"):
            self._server.protocol.notify(STATUS, status)

    def refresh_lenses(self) -> None:
        if self.capability("workspace.codeLens.refreshSupport"):
            self._server.workspace_code_lens_refresh(None)

    def warn(self, problem: str) -> None:
        self._server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"inktrace: {problem}"))

    def warn_once(self, source: object, problems: Iterable[str]) -> None:
        """Shows the problems that no source has at present. One that goes away and comes back is shown again."""
        problems = set(problems)
        for problem in sorted(problems.difference(*self._problems.values())):
            self.warn(problem)
        self._problems[source] = problems
        if not problems:
            del self._problems[source]

    @contextmanager
    def progress(self, message: str) -> Iterator[None]:
        if not self.capability("window.workDoneProgress"):
            yield
            return
        bar, token = self._server.work_done_progress, str(uuid.uuid4())
        begin = types.WorkDoneProgressBegin("inktrace", message=message)
        created = bar.create(token, lambda _: bar.begin(token, begin))

        def end(_: object) -> None:
            if token in bar.tokens:
                bar.end(token, types.WorkDoneProgressEnd())

        try:
            yield
        finally:
            created.add_done_callback(end)
