"""Reading text files as people save them, and writing files so that a failure loses nothing."""

from __future__ import annotations

import codecs
import io
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError

MAX_FILE_BYTES = 50 * 1024 * 1024

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 gives itself away by the zero half of each ASCII character.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 8 > len(head):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _western(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are taken as Windows-1252, which extends Latin-1."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("eqverify-western", _western)


def _too_large(name: str) -> InputError:
    return InputError(f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB", "too-large", file=name)


def decoded_lines(stream: io.BufferedReader[Any], name: str) -> Iterator[str]:
    """The lines of a stream, read as they are needed, each ending in a plain newline but perhaps the last."""
    return _decoded(stream, name, io.TextIOWrapper.readline)


def _decoded(stream: io.BufferedReader[Any], name: str, take: Callable[[io.TextIOWrapper, int], str]) -> Iterator[str]:
    encoding = _encoding(stream.peek(256)[:256])
    errors = "eqverify-western" if encoding.startswith("utf-8") else "strict"
    text = io.TextIOWrapper(stream, encoding, errors)
    lines = length = 0
    try:
        while piece := take(text, MAX_FILE_BYTES + 1):
            lines, length = lines + piece.count("\n"), length + len(piece)
            if length > MAX_FILE_BYTES:
                raise _too_large(name)
            # No-break spaces look like spaces, but JSON and TOML refuse them between tokens.
            yield piece.replace("\u00a0", " ").replace("\u202f", " ")
    except UnicodeError:
        cause = f"the file starts as {encoding.upper()} but does not go on so; save it as UTF-8"
        raise InputError(cause, "bad-encoding", file=name, line=lines + 1) from None
    finally:
        if not stream.closed:
            text.detach()


def _block(text: io.TextIOWrapper, most: int) -> str:
    """Whole lines, a few thousand characters of them."""
    return text.read(2048) + text.readline(most)


@contextmanager
def _opened(path: str | Path) -> Iterator[io.BufferedReader[Any]]:
    try:
        with open(path, "rb") as stream:
            if os.fstat(stream.fileno()).st_size > MAX_FILE_BYTES:
                raise _too_large(str(path))
            yield stream
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"cannot read the file: {cause.lower()}", "unreadable-file", file=str(path)) from None


def read_lines(path: str | Path) -> Iterator[str]:
    with _opened(path) as stream:
        yield from decoded_lines(stream, str(path))


def read_text(path: str | Path) -> str:
    """A file's text, whatever its byte-order mark and line ends, from UTF-8, UTF-16, UTF-32 or Latin-1."""
    with _opened(path) as stream:
        text = "".join(_decoded(stream, str(path), _block))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError("the file holds a zero byte, so it is not text", "bad-encoding", file=str(path), line=line)
    return text


@contextmanager
def replacing(path: str | Path) -> Iterator[TextIO]:
    """Write beside `path`, and take its place only once everything is written."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp")
    try:
        mode = os.stat(path).st_mode if os.path.exists(path) else None
        if mode is not None and not stat.S_ISREG(mode):  # a device or a pipe must not be replaced
            with open(path, "w", encoding="utf-8", errors="backslashreplace") as stream:
                yield stream
            return
        try:
            with open(draft, "w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
                yield stream
            if mode is not None:
                draft.chmod(stat.S_IMODE(mode))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise InputError(f"cannot write the file: {cause}", "unwritable-file", file=str(path)) from None
