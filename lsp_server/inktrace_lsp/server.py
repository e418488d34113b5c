"""The protocol's messages, each handed to the session."""

import logging
from typing import Any, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, PyglsError
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from inktrace.errors import InktraceError
from inktrace_lsp.actions import EXCLUDE_COMMAND, code_actions
from inktrace_lsp.diagnostics import lenses, mark_range
from inktrace_lsp.editor import Editor
from inktrace_lsp.hover import hover_text
from inktrace_lsp.open_file import Buffer, OpenFile
from inktrace_lsp.session import Session
from inktrace_lsp.worker import Worker

TOGGLE_COMMAND = "inktrace.toggleLens"
_NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook(notebook="jupyter-notebook")], save=True
)


class _Protocol(LanguageServerProtocol):
    announced: dict[str, Any]
    """The editor's capabilities, as it sent them."""

    def _register_builtin_features(self) -> None:
        """The session keeps the texts. pygls would keep copies, and split their lines at form feeds."""
        super()._register_builtin_features()  # type: ignore[no-untyped-call]
        for method in [method for method in self.fm.builtin_features if "Document/did" in method]:
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Answers a malformed request, which pygls would leave the editor waiting for."""
        if data.get("method") == types.INITIALIZE and isinstance(params := data.get("params"), dict):
            # Turning them all into objects is a quarter of the start. pygls itself needs two.
            self.announced = given = params.get("capabilities") or {}
            params["capabilities"] = {key: given[key] for key in ("general", "notebookDocument") if key in given}
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise


class _Server(LanguageServer):
    def report_server_error(self, error: Exception, source: type[PyglsError | JsonRpcException]) -> None:
        """To the log: a pop-up about a malformed message gives the user nothing to do."""
        logging.error("%s", error)


def make_server(worker: Worker, trusted: bool) -> LanguageServer:
    server = _Server("inktrace", "", types.TextDocumentSyncKind.Full, _NOTEBOOKS, _Protocol)
    session = Session(Editor(server), worker, trusted)
    for register in (_settings, _documents, _notebooks, _requests, _commands):
        register(server, session)
    return server


def _settings(server: LanguageServer, session: Session) -> None:
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        session.editor.capabilities = cast(_Protocol, server.protocol).announced
        session.set_initial_options(params.initialization_options)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        session.start()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    async def configuration_changed(params: types.DidChangeConfigurationParams) -> None:
        await session.configure(params.settings)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    async def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        await session.configure()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(_: types.DidChangeWatchedFilesParams) -> None:
        session.check_disk()


def _documents(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        session.open(params.text_document.uri, [params.text_document])

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        session.edit(params.text_document, params.content_changes)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        session.save(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        session.close(params.text_document.uri)


def _notebooks(server: LanguageServer, session: Session) -> None:
    @server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenNotebookDocumentParams) -> None:
        session.open(params.notebook_document.uri, params.cell_text_documents, is_notebook=True)

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeNotebookDocumentParams) -> None:
        file, cells = session.files.get(params.notebook_document.uri), params.change.cells
        if file and cells:
            if cells.structure:
                session.remove_buffers(file, [cell.uri for cell in cells.structure.did_close or ()])
                session.add_buffers(file, cells.structure.did_open or ())
                session.scheduler.schedule(file)
            for content in cells.text_content or ():
                session.edit(content.document, content.changes)

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveNotebookDocumentParams) -> None:
        session.save(params.notebook_document.uri)

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseNotebookDocumentParams) -> None:
        session.close(params.notebook_document.uri)


def _requests(server: LanguageServer, session: Session) -> None:
    async def scored(uri: str) -> tuple[OpenFile, Buffer] | None:
        found = session.find(uri)
        return found if found and await session.scheduler.is_current(found[0]) else None

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        if not (found := await scored(params.text_document.uri)):
            return None
        file, buffer = found
        for number, mark in enumerate(file.analysis.marks):
            if mark.uri == buffer.uri and params.position.line in (mark.line, mark.start_line) and file.job:
                place = mark_range(mark._replace(line=params.position.line), buffer.lines)
                spans = mark.spans or await session.scheduler.explain(file.job, number)
                markdown = session.editor.reads_markdown
                kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
                return types.Hover(types.MarkupContent(kind, hover_text(mark, spans, file.verdict, markdown)), place)
        return None

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        await session.configured()  # an editor may ask right after it has switched them on
        found = session.find(params.text_document.uri)
        return lenses(*found) if found and found[0].options.code_lens and await scored(found[1].uri) else []

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        # Editors ask for `source` actions on each save, and hold the save until they have the answer.
        only = params.context.only
        if only and not {types.CodeActionKind.QuickFix, ""}.intersection(only):
            return []
        found = await scored(params.text_document.uri)
        return code_actions(*found, params) if found else []


def _commands(server: LanguageServer, session: Session) -> None:
    @server.command(TOGGLE_COMMAND)
    def toggle_lens() -> None:
        session.toggle_lenses()

    @server.command(EXCLUDE_COMMAND)
    def exclude_file(uri: str) -> None:
        from inktrace_lsp.settings_file import exclude

        place = session.files[uri].place if uri in session.files else None
        try:
            if not (place and place.path and place.root):
                raise InktraceError("only an open file that has been saved can be excluded")
            exclude(place.path, place.root)
        except InktraceError as error:
            session.editor.warn(str(error))
        session.check_disk()
