"""The language server, through the protocol."""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig

COMMAND = [sys.executable, "-m", "eqverify", "lsp", "--timeout", "60"]
TRUE = "$$(a + b)^2 = a^2 + 2ab + b^2$$\n"
FALSE = TRUE.replace("+ 2ab", "- 2ab")
PULLING = lsp.ClientCapabilities(
    text_document=lsp.TextDocumentClientCapabilities(diagnostic=lsp.DiagnosticClientCapabilities())
)
pytestmark = pytest.mark.asyncio


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.texts, self.version = client, folder, {}, 0

    def uri(self, name):
        return (self.folder / name).as_uri()

    def named(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    def type(self, name, text):
        self.version += 1
        if name in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri(name))
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            item = lsp.TextDocumentItem(self.uri(name), "latex", self.version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    async def pushed(self):
        return await asyncio.wait_for(self.client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS), 120)

    async def pulled(self, name):
        return (await self.client.text_document_diagnostic_async(lsp.DocumentDiagnosticParams(self.named(name)))).items

    async def apply(self, name, diagnostic, title):
        asked = lsp.CodeActionParams(self.named(name), diagnostic.range, lsp.CodeActionContext([diagnostic]))
        [action] = [one for one in await self.client.text_document_code_action_async(asked) if title in one.title]
        [edit] = action.edit.changes[self.uri(name)]
        start, end = (self.offset(name, place) for place in (edit.range.start, edit.range.end))
        self.type(name, self.texts[name][:start] + edit.new_text + self.texts[name][end:])

    def offset(self, name, position):
        lines = self.texts[name].split("\n")
        before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(len(line) + 1 for line in lines[: position.line]) + len(before)

    def marked(self, name, diagnostic):
        return self.texts[name][self.offset(name, diagnostic.range.start) : self.offset(name, diagnostic.range.end)]


@asynccontextmanager
async def editing(folder, capabilities=PULLING):
    client = await ClientServerConfig(server_command=COMMAND).start()
    await client.initialize_session(lsp.InitializeParams(capabilities, root_uri=folder.as_uri()))
    try:
        yield Editor(client, folder)
    finally:
        await client.shutdown_session()
        await client.stop()


async def test_diagnostics_are_pushed_to_a_client_that_cannot_pull(tmp_path):
    async with editing(tmp_path, lsp.ClientCapabilities()) as editor:
        editor.type("notes.md", FALSE)
        [diagnostic] = (await editor.pushed()).diagnostics
        assert (diagnostic.code, editor.marked("notes.md", diagnostic)) == ("false-claim", "-")
        for stale in ("$$(a + b)^3 = a^3 - b^3$$", "$$(a + b", TRUE):
            editor.type("notes.md", stale)
        while (last := await editor.pushed()).version != editor.version:
            pass
        assert not last.diagnostics
        editor.client.text_document_did_close(lsp.DidCloseTextDocumentParams(editor.named("notes.md")))
        assert not (await editor.pushed()).diagnostics


async def test_the_repair_mends_the_text_whatever_stands_before_it(tmp_path):
    async with editing(tmp_path) as editor:
        text = "A page\f and a line\u2028 end.\r\n\r\n𝒩 and 😀: " + TRUE
        editor.type("notes.md", text.replace("+ 2ab", "- 2ab"))
        [diagnostic] = await editor.pulled("notes.md")
        assert (diagnostic.range.start.line, editor.marked("notes.md", diagnostic)) == (2, "-")
        await editor.apply("notes.md", diagnostic, "Repair")
        assert (editor.texts["notes.md"], list(await editor.pulled("notes.md"))) == (text, [])


async def test_ignoring_silences_that_formula_alone(tmp_path):
    first, second = "2 + 2 = 5", "3 + 3 = 7"
    texts = {
        "a.md": f"Words.\n\n$$\n{first}\n$$\n\nand ${second}$.\n",
        "b.md": f"> So ${first}$ and ${second}$.\n",
        "c.md": f"- An item:\n\n  ```math\n  {first}\n  ```\n\n${second}$\n",
        "d.tex": f"So ${first}$ and \\({second}\\).\n",
        "e.tex": f"So\n  \\begin{{equation}}\n{first}\n\\end{{equation}}\nand \\[ {second} \\]\n",
    }
    async with editing(tmp_path) as editor:
        for name, text in texts.items():
            editor.type(name, text)
            await editor.apply(name, (await editor.pulled(name))[0], "Ignore")
            [left] = await editor.pulled(name)
            assert editor.marked(name, left) == "7"
            await editor.apply(name, left, "Ignore")
            assert not await editor.pulled(name)


async def test_a_chapter_rests_on_the_unsaved_text_of_its_root(tmp_path):
    main = "\\documentclass{article}\n\\begin{document}\nLet $f(x) = x^2$.\n\\input{part}\n\\end{document}\n"
    part = "Then $f'(x) = 2x$.\n"
    (tmp_path / "main.tex").write_text(main)
    (tmp_path / "part.tex").write_text(part)
    async with editing(tmp_path) as editor:
        editor.type("part.tex", part)
        assert not await editor.pulled("part.tex")
        editor.type("main.tex", main.replace("x^2", "-x^2"))
        [diagnostic] = await editor.pulled("part.tex")
        [premise] = diagnostic.related_information
        assert (premise.location.uri, premise.location.range.start.line) == (editor.uri("main.tex"), 2)
        assert not await editor.pulled("main.tex")


async def test_a_hover_has_the_verdict_the_reading_and_the_kinds(tmp_path):
    async with editing(tmp_path) as editor:
        editor.type("notes.md", "Note that $(A x)^T = x^T A^T$.\n")
        on, off = [
            await editor.client.text_document_hover_async(
                lsp.HoverParams(editor.named("notes.md"), lsp.Position(0, at))
            )
            for at in (22, 2)
        ]
        assert all(
            words in on.contents.value for words in ("proved", "read as (Ax)ᵀ", "A is a matrix", "x is a vector")
        )
        assert off is None


NEOVIM = """
vim.cmd('edit notes.md')
local client = vim.lsp.start_client({ cmd = vim.fn.json_decode(vim.env.SERVER) })
vim.lsp.buf_attach_client(0, client)
vim.wait(120000, function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
vim.api.nvim_buf_set_text(0, found.lnum, found.col, found.end_lnum, found.end_col, { '+' })
local cleared = vim.wait(120000, function() return #vim.diagnostic.get(0) == 0 end)
io.stdout:write(vim.fn.json_encode({ found.code, cleared, vim.api.nvim_get_current_line() }))
vim.cmd('qall!')
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="nvim is not on the PATH")
async def test_in_neovim(tmp_path, monkeypatch):
    (tmp_path / "notes.md").write_text(FALSE)
    (tmp_path / "drive.lua").write_text(NEOVIM)
    monkeypatch.setenv("SERVER", json.dumps(COMMAND))
    command = ["nvim", "--headless", "--clean", "-n", "-c", "luafile drive.lua"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300, stdin=subprocess.DEVNULL)
    assert json.loads(done.stdout) == ["false-claim", True, TRUE.strip()]
