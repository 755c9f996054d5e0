"""The time from an edit to its diagnostic, with the language server running."""

import asyncio
import os
import time

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient


def keystroke_seconds(command, edits, cache, wanted, unit):
    """For the first edits that get a diagnostic on their lines, each with the `unit()` taken just before it.

    Before each, the server has checked the clean file."""
    return asyncio.run(_timed(command, edits, cache, wanted, unit))


async def _timed(command, edits, cache, wanted, unit):
    client, news, seconds = LanguageClient("benchmark", "1"), asyncio.Queue(), []
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: news.put_nowait(params))
    await client.start_io(*command, env=os.environ | {"EQVERIFY_NO_CACHE": "", "EQVERIFY_CACHE_DIR": cache})
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    client.initialized(lsp.InitializedParams())
    for number, edit in enumerate(edits):
        document = lsp.TextDocumentIdentifier(edit.side.file.as_uri())
        opened = lsp.TextDocumentItem(document.uri, "latex", 2 * number, edit.side.text)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(opened))
        await client.text_document_diagnostic_async(lsp.DocumentDiagnosticParams(document))
        await asyncio.sleep(0.5)  # an author reads before typing
        before = unit()
        changed = lsp.VersionedTextDocumentIdentifier(2 * number + 1, document.uri)
        start = time.perf_counter()
        client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(changed, [lsp.TextDocumentContentChangeWholeDocument(edit.text)])
        )
        while (published := await news.get()).version != changed.version:
            pass
        lines = range(edit.line - 1, edit.line + edit.new.count("\n"))
        if any(diagnostic.range.start.line in lines for diagnostic in published.diagnostics):
            seconds.append((time.perf_counter() - start, before))
        client.text_document_did_close(lsp.DidCloseTextDocumentParams(document))
        if len(seconds) == wanted:
            break
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return seconds
