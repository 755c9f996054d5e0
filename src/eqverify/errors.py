"""The one exception that bad input raises."""

from __future__ import annotations


class InputError(ValueError):
    """Input that cannot be used: the cause, and as much of the place as is known.

    `source` is the LaTeX that was being read, and `start` and `end` are offsets into it. `file` and `line` say
    where that text is stored.
    """

    def __init__(
        self,
        message: str,
        code: str = "unreadable",
        source: str | None = None,
        start: int | None = None,
        end: int | None = None,
        file: str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(message, code, source, start, end, file, line)
        self.message = message
        self.code = code
        self.source = source
        self.start = start
        self.end = end
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.message}" if place else self.message
