"""A project's settings: the table `[tool.eqverify]` of the nearest `pyproject.toml`."""

from __future__ import annotations

import re
import tomllib
from dataclasses import field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from ..errors import InputError
from ..record import record
from ..results import Role
from .extract.shelf import DISK, Files

ROLES: tuple[Role, ...] = get_args(Role)
NOTATIONS = ("dl", "ml")

_LISTS = ("declare", "assume", "define", "macros", "notation", "ignore", "exclude")
_EATEN = re.compile(r"[\b\f\r]|\t[a-z]|\n(?:abla|eq|ot|otin|eg|ewcommand)(?![A-Za-z])|(?<=[\w)}])\n[eu] ")
"""A line break before a lone e or u may be meant, unless it would join two operands."""


@record
class Settings:
    file: Path | None = None
    declare: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()
    notation: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    """Codes of findings, and labels of formulas."""
    exclude: tuple[str, ...] = ()
    roles: dict[str, Role] = field(default_factory=dict)
    """By a formula's label."""
    text: str = ""

    def excludes(self, path: Path) -> bool:
        """Whether the patterns, which are those of a `.gitignore` in the project's folder, match the path."""
        if self.file is None or not self.exclude or not path.resolve().is_relative_to(self.file.parent):
            return False
        from pathspec import GitIgnoreSpec  # slow to import, and few projects exclude anything

        # Unlike git, a pattern may start with ./, and `drafts/*.md` reaches into the folders inside.
        patterns = [re.sub(r"^(!?)\./", r"\1/", pattern) for pattern in self.exclude]
        patterns = [re.sub(r"(?<=/)\*(?!\*)|^\*(?=/)", "**/*", pattern) for pattern in patterns]
        try:
            return GitIgnoreSpec.from_lines(patterns).match_file(path.resolve().relative_to(self.file.parent))
        except (ValueError, re.error) as error:
            raise self.error("exclude", f"exclude holds a bad pattern: {error}") from None

    def error(self, near: str, message: str) -> InputError:
        """A fault in the settings, placed on the first line of the table that holds `near`."""
        table = max(self.text.find("tool.eqverify"), 0)
        line = self.text.count("\n", 0, max(self.text.find(near, table), table)) + 1
        return InputError(f"[tool.eqverify]: {message}", "bad-settings", file=str(self.file), line=line)


def settings_for(folder: Path, files: Files = DISK) -> Settings:
    """The settings of the documents in a folder. The search for them ends at the root of a repository."""
    for parent in (folder.resolve(), *folder.resolve().parents):
        file = parent / "pyproject.toml"
        if files.has(file) and (settings := _load(file, files.read(file))):
            return settings
        if (parent / ".git").exists():
            break
    return Settings()


def _load(file: Path, text: str) -> Settings | None:
    if "eqverify" not in text:
        return None
    try:
        tools = tomllib.loads(text).get("tool")
    except RecursionError:
        raise InputError("this is not valid TOML: it is nested too deeply", "bad-settings", file=str(file)) from None
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        escape = "\\" in str(error) or "hex value" in str(error)
        cause = f"this is not valid TOML: {error}" + "; LaTeX belongs in 'single quotes'" * escape
        raise InputError(cause, "bad-settings", file=str(file), line=int(line[1]) if line else None) from None
    if not isinstance(tools, dict) or "eqverify" not in tools:
        return None
    table, blank = tools["eqverify"], Settings(file, text=text)
    if not isinstance(table, dict):
        raise blank.error("eqverify", "this must be a table")
    for key in table:
        if key not in (known := (*_LISTS, "roles")):
            close = get_close_matches(key, known, 1)
            cure = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
            raise blank.error(key, f"unknown key {key}; {cure}")
    lists = {key: _strings(blank, key, table.get(key, [])) for key in _LISTS}
    if any(name not in NOTATIONS for name in lists["notation"]):
        raise blank.error("notation", f"notation must be {' or '.join(NOTATIONS)}")
    roles = table.get("roles", {})
    if not isinstance(roles, dict) or any(role not in ROLES for role in roles.values()):
        raise blank.error("roles", f"roles must give each label one of {', '.join(ROLES)}")
    return Settings(file, roles=roles, text=text, **lists)


def _strings(settings: Settings, key: str, value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise settings.error(key, f"{key} must be a string or a list of strings")
    # What stands in the file as it is was typed so, and came from no escape.
    if any(_EATEN.search(item) and item not in settings.text for item in items):
        escapes = r"\t, \f, \b, \r and \n are escapes"
        cause = f"{key} holds a control character: in double quotes {escapes}; use single quotes"
        raise settings.error(key, cause)
    return tuple(items)
