"""The command line's grammar."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import Any

_FORMATS = ("text", "json", "markdown", "html", "junit", "sarif")
LIBRARIES = ("numpy", "torch")
"""The formats that are code."""
_VALUED = ("given", "define", "uses", "for", "batch", "format", "output", "require", "jobs", "timeout", "catalogue")

_COMMANDS = {
    "all": ("check the whole catalogue", "verify all", "verify all --format html --output report.html"),
    "eq": ("check entries, and show their derivations", "verify eq ID", "verify eq ID1 ID2 --catalogue notes.toml"),
    "list": ("list the catalogue's entries", "verify list", "verify list --format json"),
    "diff": ("show what an edit did to the catalogue", "verify diff HEAD", "verify diff old.toml new.toml"),
    "check": (
        "check a claim written in LaTeX",
        r"verify check '\frac{d}{dx} \tanh x = 1 - \tanh^2 x'",
        r"verify check '\sqrt{x^2} = x' --given 'x \ge 0'",
        "verify check --batch claims.jsonl --format json",
    ),
    "derive": (
        "work out derivatives and optima, or solve an equation, step by step",
        r"verify derive '\nabla_{\mathbf{x}} \|\mathbf{A}\mathbf{x} - \mathbf{b}\|^2'",
        r"verify derive '\frac{df}{dx}' --define 'f = x \log x'",
        r"verify derive 'p = \frac{1}{1 + e^{-z}}' --for z",
    ),
    "doc": ("find wrong steps in .tex, .md and .ipynb files", "verify doc paper.tex", "verify doc notes/ --since main"),
    "lsp": ("serve an editor, on standard input and output", "verify lsp"),
}


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+(e-?\d)?|\d+\.", text) or not float(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")
    return float(text)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"eqverify {version('eqverify')}")
        parser.exit()


def _own_arguments(name: str, command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    match name:
        case "all":
            add("--watch", action="store_true", help="on each save, check again what the edit can have affected")
        case "eq":
            add("ids", nargs="+", metavar="ID", help="an id from `verify list`")
        case "diff":
            add("old", metavar="OLD", help="a folder, a file or a git revision")
            add("new", metavar="NEW", nargs="?", help="likewise (default: the current catalogue)")
        case "doc":
            add("paths", nargs="+", metavar="PATH", help="a document, or a folder of them")
            add("--all", dest="everything", action="store_true", help="list every formula, with its role and verdicts")
            add("--watch", action="store_true", help="check again on each save")
            add("--since", metavar="REV", help="also fail a step that held at this git revision and is false now")
        case "lsp":
            add("--stdio", action="store_true", help=argparse.SUPPRESS)  # some clients add it
        case "check":
            add("latex", metavar="CLAIM", nargs="?", help="an equation or inequality, or a chain of them")
            add("--batch", metavar="FILE", help='JSON Lines of {"id", "claim", "given", "define", "uses"}; - is stdin')
        case "derive":
            add("latex", metavar="EXPRESSION", help="LaTeX, or the id of an entry that states a derivative")
            add("--for", action="append", default=[], dest="unknowns", metavar="X", help="solve the equation for this")
    if name in ("check", "derive"):
        add("--given", action="append", default=[], metavar="G", help="a declaration or hypothesis, in LaTeX")
        add("--define", action="append", default=[], metavar="D", help="a definition, in LaTeX")
        add("--uses", action="append", default=[], metavar="ID", help="bring in a catalogue entry's definitions")


def _common_arguments(name: str, command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    formats = _FORMATS + ("latex",) * (name in ("derive", "eq", "check")) + LIBRARIES * (name == "derive")
    if name != "lsp":
        listed = f"{', '.join(formats)} (default: text)"
        add("--format", choices=formats, default="text", metavar="FORMAT", help=listed)
        add("--output", metavar="FILE", help="write the report to this file; - is stdout")
    if name not in ("doc", "lsp"):
        add("--catalogue", metavar="PATH", help="a file or folder (default: ./equations, else the built-in one)")
    add("--no-cache", action="store_true", help="neither use nor keep the results of earlier runs")
    if name not in ("list", "lsp"):
        strict = (
            "unreadable and undecided formulas change the exit code" if name == "doc" else "errata count as failures"
        )
        add("--strict", action="store_true", help=strict)
        add("--require", choices=["proved"], help="count a claim that is only tested as undecided")
    if name != "list":
        add("--literal", action="store_true", help="count a claim that holds only by a convention as undecided")
        add("--jobs", type=_count, metavar="N", help="worker processes (default: one for each core)")
        add("--timeout", type=_seconds, default=10.0, metavar="SECONDS", help="for each claim (default: 10)")


def _examples(lines: Sequence[str]) -> str:
    return "examples:\n" + "\n".join(f"  {line}" for line in lines)


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    parser = argparse.ArgumentParser(
        "verify",
        description="Prove, refute and derive the mathematics of machine learning, from its LaTeX.",
        epilog=_examples([_COMMANDS[name][1] for name in ("check", "derive", "doc", "all")])
        + "\n\nexit codes: 0 nothing wrong, 1 a false claim, 2 unreadable input, 3 undecided",
        **style,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(strict=False, literal=False, require=None, jobs=None, timeout=10.0, batch=None, watch=False)
    parser.set_defaults(everything=False, since=None, format="text", output=None)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (purpose, *examples) in _COMMANDS.items():
        description = f"{purpose[0].upper()}{purpose[1:]}."
        command = commands.add_parser(name, help=purpose, description=description, epilog=_examples(examples), **style)
        _own_arguments(name, command)
        _common_arguments(name, command)
    return parser, dict(commands.choices)


def _shielded(words: Sequence[str]) -> list[str]:
    """The same words, arranged so that LaTeX which starts with a minus sign is not taken for an option."""
    options: list[str] = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += rest
        elif word.startswith("--") and word[2:] in _VALUED:
            value = next(rest, None)
            options.append(word if value is None else f"{word}={value}")
        else:
            (options if re.match(r"-h$|--[a-z][a-z-]+(=|$)", word) else operands).append(word)
    return [*options, "--", *operands] if operands else options


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser, commands = _parsers()
    if not words:
        parser.exit(2, parser.format_help())
    request = parser.parse_args([words[0], *_shielded(words[1:])] if words[0] in ("check", "derive") else words)
    if request.command == "check" and (request.latex is None) == (request.batch is None):
        commands["check"].error("give either a CLAIM or --batch FILE")
    if request.output == "-":
        request.output = None
    if request.watch and request.format != "text" and not request.output:
        commands[request.command].error(f"--watch with --format {request.format} needs --output FILE")
    return request
