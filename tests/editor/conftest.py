import asyncio
import os
from pathlib import Path

import pytest
import pytest_asyncio
import pytest_lsp
from lsprotocol import types

SECONDS = 30


class Editor:
    """A pytest-lsp client with an editor's verbs. Each change waits for the server's answer to it."""

    def __init__(self, client):
        self.client = client
        self.versions, self.statuses, self.published = {}, {}, []
        self.heard = asyncio.Event()
        self.lens_refreshes = 0
        features = client.protocol.fm.features
        features["inktrace/status"] = self._status
        features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._diagnostics
        features[types.WORKSPACE_CODE_LENS_REFRESH] = self._refresh
        features[types.CLIENT_REGISTER_CAPABILITY] = lambda _: None

    def _status(self, status):
        self.statuses[status.uri] = status
        self.heard.set()

    def _diagnostics(self, params):
        self.client.diagnostics[params.uri] = list(params.diagnostics)
        self.published.append(params)
        self.heard.set()

    def _refresh(self, _):
        self.lens_refreshes += 1

    @property
    def messages(self):
        return [message.message for message in self.client.messages]

    def marks(self, uri):
        return self.client.diagnostics[uri]

    async def until(self, condition):
        async with asyncio.timeout(SECONDS):
            while not condition():
                self.heard.clear()
                await asyncio.wait([waiter := asyncio.ensure_future(self.heard.wait())], timeout=0.05)
                waiter.cancel()

    async def answer(self, uri):
        """Waits for the next scores of a file. Call it without yielding after whatever causes them."""
        self.statuses.pop(uri, None)
        await self.until(lambda: uri in self.statuses)
        return self.client.diagnostics.get(uri)

    def send_open(self, uri, text, language="python"):
        self.versions[uri] = 1
        item = types.TextDocumentItem(uri, language, 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    async def open(self, uri, text, language="python"):
        self.send_open(uri, text, language)
        return await self.answer(uri)

    def send_change(self, uri, text):
        self.versions[uri] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def change(self, uri, text):
        self.send_change(uri, text)
        return await self.answer(uri)

    async def save(self, uri):
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri)))
        return await self.answer(uri)

    def configure(self, settings, folder=None):
        self.client.set_configuration({"inktrace": {"debounce": 0} | settings}, scope_uri=folder)
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))

    async def hover(self, uri, line):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(line, 0))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    async def lenses(self, uri):
        params = types.CodeLensParams(types.TextDocumentIdentifier(uri))
        return [
            (lens.range.start.line, lens.command.title)
            for lens in await self.client.text_document_code_lens_async(params)
        ]

    async def actions(self, uri, line):
        here = types.Range(types.Position(line, 0), types.Position(line, 0))
        context = types.CodeActionContext([mark for mark in self.marks(uri) if mark.range.start.line == line])
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), here, context)
        return list(await self.client.text_document_code_action_async(params))

    async def run(self, command, *arguments):
        await self.client.workspace_execute_command_async(types.ExecuteCommandParams(command, list(arguments)))


@pytest_asyncio.fixture
async def start(repo):
    """Starts a server, by default with the test's repository as its workspace."""
    clients = []

    async def started(settings=None, folders=None, encoding=None, arguments=(), env=None, adjust=None, options=None):
        config = pytest_lsp.ClientServerConfig(["inktrace-lsp", *arguments], server_env=os.environ | (env or {}))
        editor = Editor(await config.start())
        clients.append(editor.client)
        capabilities = pytest_lsp.client_capabilities("visual-studio-code")
        capabilities.experimental = {"inktraceStatus": True}
        capabilities.general.position_encodings = [encoding] if encoding else None
        if adjust:
            adjust(capabilities)
        editor.client.set_configuration({"inktrace": {"debounce": 0} | (settings or {})})
        uris = [
            folder.as_uri() if isinstance(folder, Path) else folder
            for folder in ([repo.root] if folders is None else folders)
        ]
        workspace = [types.WorkspaceFolder(uri, "folder") for uri in uris] or None
        params = types.InitializeParams(capabilities, workspace_folders=workspace, initialization_options=options)
        editor.capabilities = (await editor.client.initialize_session(params)).capabilities
        return editor

    yield started
    for client in clients:
        await asyncio.wait_for(client.shutdown_session(), SECONDS)
        await client.stop()


@pytest.fixture
def uri(repo):
    return lambda name: (repo.root / name).as_uri()


@pytest.fixture
def code(examples):
    """Three functions that are flagged."""
    return (examples / "inventory.py").read_text(encoding="utf-8")


@pytest.fixture
def prose(examples):
    """Three paragraphs that are flagged."""
    return (examples / "guide.md").read_text(encoding="utf-8")


@pytest.fixture
def terse():
    """A function that is scored and not flagged."""
    return """def gcd2(a, b):
    x, y, u, v = 0, 1, 1, 0
    while a:
        q, r = b // a, b % a
        m, n = x - u * q, y - v * q
        b, a, x, y, u, v = a, r, u, v, m, n
    return b, x, y
"""
