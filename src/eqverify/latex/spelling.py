"""Canonical LaTeX for a node, so that notation which looks the same is spelt the same."""

from __future__ import annotations

import re
from collections.abc import Iterable

from . import syntax as s
from . import vocabulary as v

_FONTS = {"bf": "mathbf", "bm": "boldsymbol", "rm": "mathrm"}
_SIGNS = {
    name: spelling
    for table in (v.MARKS, v.PRODUCTS, v.SUMS, v.RELATIONS, v.CONNECTIVES, v.OPENERS, v.CLOSERS, v.BARS)
    for spelling, name in reversed(table.items())
} | {"": "", " ": r"\,", ":=": ":=", "=:": "=:", "forall": r"\forall"}
_MATRICES = {bracket: name for name, bracket in reversed(v.MATRICES.items())}
_ACCENTS = {name: command for command, name in reversed(v.ACCENTS.items())}


def _sign(name: str) -> str:
    return rf"\not{_sign(name[4:])}" if name.startswith("not ") else _SIGNS.get(name, name)


def _styled(text: str, font: s.Font) -> str:
    if font == "bsf":
        return rf"\boldsymbol{{\mathsf{{{text}}}}}"
    return rf"\{_FONTS.get(font, 'math' + font)}{{{text}}}" if font else text


def _text(words: str) -> str:
    return r"\text{" + re.sub(r"([_%&#${}])", r"\\\1", words) + "}"


def _between(members: Iterable[s.Node], signs: Iterable[s.Operator]) -> str:
    first, *rest = map(spell, members)
    for sign, member in zip(signs, rest, strict=True):
        text = r"\mid" if sign.name == "|" else _sign(sign.name)
        first += f"{text} {member}" if text in (",", ";", "") and sign.name else f" {text} {member}".replace("  ", " ")
    return first.strip()


def _script(node: s.Node) -> str:
    stacked = isinstance(node, s.Listing) and any(sign.name == "\\\\" for sign in node.separators)
    return rf"{{\substack{{{spell(node)}}}}}" if stacked else f"{{{spell(node)}}}"


def _clauses(clauses: Iterable[s.Clause], gap: str) -> str:
    breaks = {"": " ", "row": r" \\ ", ",": ", ", "space": f" {gap} "}
    return "".join(breaks[clause.after] + spell(clause) for clause in clauses).strip()


def spell(node: s.Node) -> str:
    match node:
        case s.Number(text, font) | s.Letter(text, font):
            return _styled(text, font)
        case s.Word(text, True):
            builtin = "\\" + text in v.FUNCTIONS and not text.startswith("argm")
            return "\\" + text if builtin else rf"\operatorname{{{text}}}"
        case s.Word(text):
            return _text(text)
        case s.Text(text):
            return _text(f" {text} ")
        case s.Mark(name) | s.Operator(name):
            return _sign(name)
        case s.Accent(name, body):
            return f"{_ACCENTS[name]}{{{spell(body)}}}"
        case s.Frac(top, bottom) | s.Binom(top, bottom):
            return rf"\{type(node).__name__.lower()}{{{spell(top)}}}{{{spell(bottom)}}}"
        case s.Root(body, index):
            return rf"\sqrt{f'[{spell(index)}]' if index else ''}{{{spell(body)}}}"
        case s.Brackets(left, body, right) if left in ("(", "["):
            return f"{left}{spell(body)}{right}"
        case s.Brackets(left, body, right):
            return rf"\left{_sign(left) or '.'} {spell(body)} \right{_sign(right)}"
        case s.Matrix(rows, bracket):
            name = _MATRICES.get(bracket, "matrix")
            cells = r" \\ ".join(" & ".join(map(spell, row)) for row in rows)
            return rf"\begin{{{name}}} {cells} \end{{{name}}}"
        case s.Cases(branches):
            return r"\begin{cases} " + r" \\ ".join(_clauses(row, "&") for row in branches) + r" \end{cases}"
        case s.Reference(command, entry, inner):
            return rf"\{command}{{{entry}}}" + (f"{{{spell(inner)}}}" if inner else "")
        case s.Scripts(base, sub, sup, primes):
            text = f"{{{spell(base)}}}" if isinstance(base, s.Scripts) else spell(base)
            return text + (f"_{_script(sub)}" if sub else "") + "'" * primes + (f"^{_script(sup)}" if sup else "")
        case s.Postfix(operand, name):
            return spell(operand) + name.replace("%", r"\%")
        case s.Sum(signs, terms):
            return (_sign(signs[0].name) + " " * (len(signs[0].name) > 1)) + _between(terms, signs[1:])
        case s.Product(members, signs) | s.Chain(members, signs) | s.Logic(members, signs) | s.Listing(members, signs):
            return _between(members, signs)
        case s.Not(operand):
            return rf"\neg {spell(operand)}"
        case s.Clause(parts, keyword):
            lead = [_text(f" {keyword} ")] if keyword not in ("", "label", "remark") else []
            return " ".join([*lead, *map(spell, parts)])
        case s.Formula(clauses):
            return _clauses(clauses, r"\quad")
    return ""
