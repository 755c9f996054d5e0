"""The manual's examples, run as written. In their output, `...` stands for anything."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```", page.read_text("utf-8"), re.MULTILINE)


def pages_with(language):
    return [page for page in PAGES if any(block[0] == language for block in blocks(page))]


@pytest.mark.parametrize("page", pages_with("console"), ids=lambda page: page.name)
def test_commands(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "COLUMNS": ""}
    for language, title, body in blocks(page):
        if name := re.fullmatch(r'title="(.+)"', title):
            (tmp_path / name[1]).write_text(body, "utf-8")
        for command, shown in re.findall(
            r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body * (language == "console"), re.M
        ):
            done = subprocess.run(
                command, shell=True, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
            )
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(shown, done.stdout, flags), (
                f"{command}\n{done.stdout}{done.stderr}"
            )


@pytest.mark.parametrize("page", pages_with("pycon"), ids=lambda page: page.name)
def test_python(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"`[^`\n]*`", "", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []
