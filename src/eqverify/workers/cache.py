"""Tasks' results, kept between runs as one file of JSON each.

Trouble with the folder costs time and nothing else: a result that is not exactly as it was written is a miss.
"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from ..digests import digest

MOST_BYTES = 128 * 2**20
_SHELVES = 64
"""Each holds its share of the bytes, so that making room means listing a few files and not all."""
_BLOCK = 4096
_LIBRARIES = ("flint", "sympy", "mpmath", "latex2sympy2_extended", "antlr4")


@cache
def _records() -> dict[str, Any]:
    """The only classes that a file can ask for. They are inert. A worker need not import them to start."""
    from .. import results, steps

    kinds = (*vars(results).values(), steps.Answer, steps.Finding, steps.Doubt, steps.Mend)
    return {_name(kind): kind for kind in kinds if isinstance(kind, type) and is_dataclass(kind)}


def _name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


@cache
def _engine() -> str:
    """What tells this engine from any other, a checkout with one line edited included."""
    folders = os.walk(Path(__file__).parent.parent)
    files = sorted(
        os.path.join(folder, name) for folder, _, names in folders for name in names if name.endswith((".py", ".toml"))
    )
    files += [spec.origin for name in _LIBRARIES if (spec := PathFinder.find_spec(name)) and spec.origin]
    return digest(sys.version, [(file, (found := os.stat(file)).st_size, found.st_mtime_ns) for file in files])


def _plain(value: Any) -> Any:
    """Raises `TypeError` for what would not come back the same."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if type(value) is tuple:
        return [_plain(item) for item in value]
    if type(value) is dict:
        return {"dict": [[_plain(key), _plain(item)] for key, item in value.items()]}
    if _name(type(value)) not in _records():
        raise TypeError(f"a {type(value).__name__} cannot be kept")
    return {_name(type(value)): [_plain(getattr(value, field.name)) for field in fields(value)]}


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_restored, value))
    if not isinstance(value, dict):
        return value
    [(name, items)] = value.items()
    return dict(_restored(items)) if name == "dict" else _records()[name](*_restored(items))


class Cache:
    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        self._folder, self._most_bytes = folder, most_bytes
        self._grown: set[Path] = set()

    def _file(self, key: str) -> Path:
        name = digest(_engine(), key)
        return self._folder / "results" / f"{int(name[:2], 16) % _SHELVES:02}" / name

    def get(self, key: str) -> Any:
        """The result that was kept under this key, or None."""
        try:
            file = self._file(key)
            seal, _, text = file.read_text("ascii").partition("\n")
            value = _restored(json.loads(text)) if seal == digest(file.name, text) else None
        except (OSError, ValueError, LookupError, TypeError):
            return None
        with suppress(OSError):
            os.utime(file)  # what was used last is dropped last
        return value

    def put(self, key: str, value: object) -> None:
        text = json.dumps(_plain(value), separators=(",", ":"))
        with suppress(OSError):
            file = self._file(key)
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._grown.add(file.parent)
            # Half of these bytes, or a mixture with those that another run writes, break the seal.
            file.write_text(f"{digest(file.name, text)}\n{text}", "ascii")

    def trim(self) -> None:
        """Drop the results that were used longest ago, until the size is within its bound."""
        while self._grown:
            with suppress(OSError), os.scandir(self._grown.pop()) as shelf:
                room = self._most_bytes // _SHELVES
                for file in sorted(shelf, key=lambda file: -file.stat().st_mtime_ns):
                    room -= -(-file.stat().st_size // _BLOCK) * _BLOCK
                    if room < 0:
                        os.unlink(file)


def usual_cache() -> Cache | None:
    """The one that the environment names, else the user's own; None if the environment turns it off."""
    if os.environ.get("EQVERIFY_NO_CACHE", "0") not in ("", "0"):
        return None
    if folder := os.environ.get("EQVERIFY_CACHE_DIR"):
        return Cache(Path(folder))
    from platformdirs import user_cache_path  # slow to import

    return Cache(user_cache_path("eqverify", appauthor=False))
