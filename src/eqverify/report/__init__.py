"""Results, written out. Each format is a module with `write(report, stream)`; none imports the engine."""

from __future__ import annotations

from importlib import import_module
from typing import TextIO

from .model import Report

__all__ = ["Report", "write"]

_MODULES = {
    "text": "terminal",
    "json": "as_json",
    "markdown": "markdown",
    "html": "page",
    "junit": "junit",
    "sarif": "sarif",
    "latex": "slides",
}


def write(report: Report, stream: TextIO, form: str) -> None:
    import_module(f"{__name__}.{_MODULES[form]}").write(report, stream)
