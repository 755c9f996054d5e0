"""The Language Server Protocol, on standard input and output."""

from __future__ import annotations

import asyncio
import re
from bisect import bisect_right
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec, TextDocument

from ..document.discovery import SUFFIXES
from ..document.extract.shelf import real
from ..options import Options
from ..record import record
from ..report.wording import visible
from ..workers import Pool
from .notes import Note, hover, notes_of
from .session import Session, View

_NAME = "eqverify"
_LANGUAGES = {"latex": ".tex", "tex": ".tex", "plaintex": ".tex", "markdown": ".md", "quarto": ".qmd", "rmd": ".rmd"}
_TEXTS = (*(suffix for suffix in SUFFIXES if suffix != ".ipynb"), ".sty", ".cls")
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "information": lsp.DiagnosticSeverity.Information,
}


@record
class _Text:
    """Converts offsets to positions. pygls also ends a line at a form feed and at U+2028, and the protocol does not."""

    text: str
    codec: PositionCodec

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def position(self, offset: int) -> lsp.Position:
        line = bisect_right(self._starts, offset) - 1
        return lsp.Position(line, self.codec.client_num_units(self.text[self._starts[line] : offset]))

    def range(self, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(start), self.position(end))

    def offset(self, position: lsp.Position) -> int:
        start = self._starts[min(position.line, len(self._starts) - 1)]
        widths = accumulate(map(self.codec.client_num_units, self.text[start:].partition("\n")[0]))
        return start + sum(width <= position.character for width in widths)


def _path(document: TextDocument) -> Path | None:
    """None for what is no document. One that was never saved stands in the working folder."""
    if (file := to_fs_path(document.uri)) is not None and document.uri.startswith("file:"):
        return real(file) if Path(file).suffix.lower() in _TEXTS else None
    suffix = _LANGUAGES.get(document.language_id or "") if document.uri.startswith("untitled:") else None
    return real(re.sub(r"\W", "-", document.uri) + suffix) if suffix else None


class _Server(LanguageServer):
    def __init__(self, options: Options, pool: Pool) -> None:
        super().__init__(_NAME, version(_NAME), text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self.options = options
        self.session = Session(options, pool, self._hand_over)
        self.view = View(0, {})
        self._edits = 0
        self._paths: dict[str, Path] = {}
        self._diagnostics: dict[str, list[lsp.Diagnostic]] = {}
        self._sent: dict[str, tuple[int | None, list[lsp.Diagnostic]]] = {}
        self._news = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop

    def edited(self) -> None:
        self._loop = asyncio.get_running_loop()
        documents = {uri: (path, one) for uri, one in self.workspace.text_documents.items() if (path := _path(one))}
        self._paths = {uri: path for uri, (path, _) in documents.items()}
        self._edits += 1
        self.session.check(self._edits, {path: re.sub("\r\n?", "\n", one.source) for path, one in documents.values()})

    @property
    def pulls(self) -> bool:
        wishes = self.client_capabilities.text_document
        return bool(wishes and wishes.diagnostic)

    @property
    def refreshes(self) -> bool:
        wishes = self.client_capabilities.workspace
        return bool(wishes and wishes.diagnostics and wishes.diagnostics.refresh_support)

    def _hand_over(self, view: View) -> None:
        with suppress(RuntimeError):  # the client has gone, and the loop with it
            self._loop.call_soon_threadsafe(self._show, view)

    def _show(self, view: View) -> None:
        if view.edit != self._edits:
            return
        self.view = view
        self._diagnostics = {uri: self._diagnostics_of(path) for uri, path in self._paths.items()}
        self._news.set()
        self._news = asyncio.Event()
        if not self.pulls:
            for uri in self._diagnostics:
                self._push(uri)
        elif self.refreshes and any(sent != self._diagnostics.get(uri, sent) for uri, (_, sent) in self._sent.items()):
            self.workspace_diagnostic_refresh(None)

    def _push(self, uri: str) -> None:
        state = self.workspace.get_text_document(uri).version, self._diagnostics[uri]
        earlier = self._sent.get(uri)
        # Until all is checked, only a change is news. Then each version of the text gets its answer.
        if state != earlier and (self.view.complete or state[1] != (earlier[1] if earlier else [])):
            self._sent[uri] = state
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, state[1], state[0]))

    def closed(self, uri: str) -> None:
        if self._sent.pop(uri, None) and not self.pulls:
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self.edited()

    async def pulled(self, uri: str) -> list[lsp.Diagnostic]:
        """Once all is checked; or sooner, if there is news and the client can be told to ask again."""
        earlier = self._sent.pop(uri, (None, []))[1]
        while self.view.edit != self._edits or not (
            self.view.complete or (self.refreshes and self._diagnostics.get(uri, []) != earlier)
        ):
            await self._news.wait()
        self._sent[uri] = None, self._diagnostics.get(uri, [])
        return self._sent[uri][1]

    async def hovered(self, uri: str, position: lsp.Position) -> lsp.Hover | None:
        while uri in self._paths:
            if self.view.edit == self._edits:
                path = self._paths[uri]
                text = self._text(path)
                if note := hover(self.view, path, text.offset(position), self.options):
                    content = lsp.MarkupContent(lsp.MarkupKind.PlainText, visible(note.message))
                    return lsp.Hover(content, text.range(note.start, note.end))
                if self.view.complete:
                    break
            await self._news.wait()
        return None

    def actions(self, uri: str, asked: lsp.Range) -> list[lsp.CodeAction]:
        """Those of the diagnostics at the cursor, or else on its line.

        There are none for a text that has changed since it was checked, since the places may be others now.
        """
        current = self._diagnostics.get(uri, []) if self.view.edit == self._edits else []
        near = [one for one in current if one.range.start <= asked.end and asked.start <= one.range.end]
        near = near or [one for one in current if one.range.start.line <= asked.start.line <= one.range.end.line]
        return [
            lsp.CodeAction(
                fix["title"],
                lsp.CodeActionKind.QuickFix,
                [diagnostic],
                is_preferred=fix["preferred"],
                edit=lsp.WorkspaceEdit({uri: [fix["edit"]]}),
            )
            for diagnostic in near
            for fix in diagnostic.data or ()
        ]

    def _text(self, path: Path) -> _Text:
        return _Text(self.view.texts[path], self.workspace.position_codec)

    def _diagnostics_of(self, path: Path) -> list[lsp.Diagnostic]:
        text = self._text(path)
        return [_diagnostic(note, text) for note in notes_of(self.view, path, self.options)]


def _diagnostic(note: Note, text: _Text) -> lsp.Diagnostic:
    lines = ((real(one.file).as_uri(), lsp.Position(one.line - 1, 0)) for one in note.premises)
    premises = [
        lsp.DiagnosticRelatedInformation(lsp.Location(uri, lsp.Range(at, at)), "a premise") for uri, at in lines
    ]
    fixes = [
        {"title": fix.title, "preferred": fix.is_repair, "edit": lsp.TextEdit(text.range(fix.start, fix.end), fix.text)}
        for fix in note.fixes
    ]
    return lsp.Diagnostic(
        # An insertion is shown on the character that follows it.
        text.range(note.start, min(max(note.end, note.start + 1), len(text.text))),
        visible(note.message),
        _SEVERITIES[note.severity],
        note.code,
        source=_NAME,
        related_information=premises or None,
        data=fixes or None,
    )


def serve(options: Options, pool: Pool) -> None:
    server = _Server(options, pool)

    def on_edit(_: Any) -> None:
        server.edited()

    # A save may be of settings or macros that are open in another program.
    for method in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_SAVE):
        server.feature(method)(lambda params: on_edit(params))
    server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)(on_edit)

    @server.feature(lsp.INITIALIZED)
    def watch_files(_: lsp.InitializedParams) -> None:
        wishes = server.client_capabilities.workspace
        if wishes and wishes.did_change_watched_files and wishes.did_change_watched_files.dynamic_registration:
            watchers = [lsp.FileSystemWatcher(f"**/*{suffix}") for suffix in _TEXTS]
            watchers.append(lsp.FileSystemWatcher("**/pyproject.toml"))
            wanted = lsp.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = lsp.Registration(_NAME, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, wanted)
            server.client_register_capability(lsp.RegistrationParams([registration]))

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def on_close(params: lsp.DidCloseTextDocumentParams) -> None:
        server.closed(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DIAGNOSTIC, lsp.DiagnosticOptions(True, False, _NAME))
    async def on_pull(params: lsp.DocumentDiagnosticParams) -> lsp.RelatedFullDocumentDiagnosticReport:
        return lsp.RelatedFullDocumentDiagnosticReport(await server.pulled(params.text_document.uri))

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def on_hover(params: lsp.HoverParams) -> lsp.Hover | None:
        return await server.hovered(params.text_document.uri, params.position)

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
    def on_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        return server.actions(params.text_document.uri, params.range)

    try:
        server.start_io()
    finally:
        server.session.close()
