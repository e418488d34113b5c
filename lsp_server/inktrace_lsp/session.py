"""The open files and the settings that apply to each."""

import asyncio
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lsprotocol import types

from inktrace_lsp.diagnostics import diagnostics, status
from inktrace_lsp.editor import Editor
from inktrace_lsp.lines import Lines
from inktrace_lsp.open_file import Buffer, OpenFile
from inktrace_lsp.options import SECTION, Options, parse_options
from inktrace_lsp.places import folder_of, locate, stamp, watched
from inktrace_lsp.scheduler import Scheduler
from inktrace_lsp.worker import Worker

_WATCH_SECONDS = 1


class Session:
    def __init__(self, editor: Editor, worker: Worker, trusted: bool) -> None:
        self.editor = editor
        self.scheduler = Scheduler(worker, editor, trusted, self._show)
        self.files: dict[str, OpenFile] = {}
        self._initial = Options()
        self._options: dict[str | None, Options] = {}
        self._lenses_toggled = False
        self._epochs = itertools.count()
        self._configuring = asyncio.Lock()

    def set_initial_options(self, given: object) -> None:
        self._initial, problems = parse_options(_section(given, given), Options(), Options())
        self.editor.warn_once("initial options", problems)

    def start(self) -> None:
        self._task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        """Nothing is scored before the settings are in, so no mark appears only to vanish."""
        self.editor.listen_for_settings()
        await self.configure()
        await asyncio.gather(self.scheduler.run(), self._watch())

    async def configure(self, pushed: object = None) -> None:
        async with self._configuring:
            folders: list[str | None] = [None, *self.editor.folders]
            answers = dict(zip(folders, await self.editor.settings(folders), strict=False))
            before, self._options, problems = self._options, {}, []
            for folder in folders:
                last = before.get(folder) or before.get(None) or self._initial
                given = _section(pushed, None) if answers.get(folder) is None else answers[folder]
                # Without an answer or a push, nothing is known to have changed.
                defaults = self._initial if folder in answers or given is not None else last
                self._options[folder], wrong = parse_options(given, defaults, last)
                problems += wrong
            self.editor.warn_once("options", problems)
            if before and self._options[None].code_lens != before[None].code_lens:
                self._lenses_toggled = False
            self._apply_options()

    async def configured(self) -> None:
        """Waits for settings that have been asked for."""
        async with self._configuring:
            pass

    def toggle_lenses(self) -> None:
        self._lenses_toggled = not self._lenses_toggled
        self._apply_options()

    def find(self, uri: str) -> tuple[OpenFile, Buffer] | None:
        """The file and buffer of a document or a cell."""
        files = [self.files[uri]] if uri in self.files else self.files.values()
        return next(((file, file.buffers[uri]) for file in files if uri in file.buffers), None)

    def open(self, uri: str, items: Iterable[types.TextDocumentItem], is_notebook: bool = False) -> None:
        if uri in self.files:
            self.close(uri)
        file = self.files[uri] = OpenFile(uri, {}, is_notebook)
        self.add_buffers(file, items)
        self._settle(file)
        self.rescore(file)

    def add_buffers(self, file: OpenFile, items: Iterable[types.TextDocumentItem]) -> None:
        for item in items:
            language_id = (
                item.language_id.value if isinstance(item.language_id, types.LanguageKind) else item.language_id
            )
            file.buffers[item.uri] = Buffer(item.uri, language_id, item.version, Lines(item.text, self.editor.encoding))

    def remove_buffers(self, file: OpenFile, uris: Iterable[str]) -> None:
        for uri in uris:
            file.buffers.pop(uri, None)
            self.editor.publish(uri, [])

    def edit(
        self, document: types.VersionedTextDocumentIdentifier, changes: Sequence[types.TextDocumentContentChangeEvent]
    ) -> None:
        if found := self.find(document.uri):
            file, buffer = found
            buffer.version = document.version
            for change in changes:
                file.replace_text(buffer, buffer.lines.changed(change))
            self.scheduler.schedule(file, file.options.debounce / 1000)

    def rescore(self, file: OpenFile, interrupt: bool = False) -> None:
        """In full: a paper is judged again, and a model that failed is tried again."""
        file.epoch, file.paper_due, file.halted = next(self._epochs), True, False
        file.problems.clear()
        self.scheduler.cancel(file, interrupt)
        self.scheduler.schedule(file)

    def save(self, uri: str) -> None:
        """Saving a part of a paper renews the verdict that its other open parts show."""
        if saved := self.files.get(uri):
            in_papers = [file for file in self.files.values() if file.paper and saved.paper and file is not saved]
            for file in (*in_papers, saved):
                self.rescore(file)
        self.check_disk()

    def close(self, uri: str) -> None:
        if file := self.files.pop(uri, None):
            self.scheduler.cancel(file)
            self.remove_buffers(file, list(file.buffers))

    def check_disk(self) -> None:
        seen: dict[Path, tuple[int, int] | None] = {}
        for file in self.files.values():
            if file.stamp != (now := stamp(file.watched, seen)):
                settings_changed, file.stamp = file.stamp[:1] != now[:1], now
                self.rescore(file, interrupt=settings_changed)

    async def _watch(self) -> None:
        # Editors' own watchers would miss changes: Neovim has none on Linux, and none sees above the workspace.
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            self.check_disk()

    def _settle(self, file: OpenFile) -> None:
        folder = folder_of(file.uri, self.editor.folders)
        options = self._options.get(folder, self._initial)
        file.options = replace(options, code_lens=options.code_lens != self._lenses_toggled)
        file.place = locate(file.uri, folder)
        file.watched = watched(file.place, options.changes_since) if file.place else []
        file.stamp = stamp(file.watched, {})

    def _apply_options(self) -> None:
        for file in self.files.values():
            before, inputs = file.options, _inputs(file)
            self._settle(file)
            if inputs != _inputs(file):
                self.rescore(file, interrupt=not file.options.enable)
            elif before.show_all_scores != file.options.show_all_scores and file.current.is_set():
                self._show(file)
        if self.files:
            self.editor.refresh_lenses()

    def _show(self, file: OpenFile) -> None:
        for buffer in file.buffers.values():
            self.editor.publish(buffer.uri, diagnostics(file, buffer), buffer.version)
        self.editor.show_status(status(file))
        self.editor.warn_once(file.uri, file.problems)
        if file.options.code_lens:
            self.editor.refresh_lenses()


def _section(settings: object, otherwise: object) -> object:
    return settings[SECTION] if isinstance(settings, dict) and SECTION in settings else otherwise


def _inputs(file: OpenFile) -> object:
    """All that a file's scores depend on, but for its text."""
    return file.options.enable, file.options.changes_since, file.place, file.stamp
