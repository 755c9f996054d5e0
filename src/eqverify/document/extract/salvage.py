"""Making the most of formulas that cannot be read as they stand: joining, mending, parting or dropping them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

from ...errors import InputError
from ...latex import vocabulary as v
from ...latex.characters import as_latex
from ...latex.limits import MAX_BYTES
from ...latex.tokens import tokenize
from .pieces import Formula, Piece, Prose
from .scanning import blanked
from .strays import without_stray
from .trees import Flaw, flaw_of, macros_of

_OPERATORS = frozenset({*v.SUMS, *v.PRODUCTS})
_SIGNS = _OPERATORS | {*v.RELATIONS}
_UNSEEN = frozenset({" ", *v.SPACES, *v.INVISIBLE, *v.SIZES, r"\left", r"\right"})
_LAYOUT = re.compile(
    r"\\(?P<side>begin|end)\s*\{(?P<name>[a-zA-Z]+)\*?\}|(?P<row>\\\\\*?(?:\[[-\d. ]+[a-z]{2}\])?)|\\[a-zA-Z]+|\\.|[{}]"
)
_COLUMNS = re.compile(r"(?:\[[tbc]\])?(?:\s*\{[^{}]*\})?")
_MARKS = re.compile(r"\\(?:label|tag\*?|[vh]?phantom|[vh]space\*?)\s*\{[^{}]*\}")
_BETWEEN = re.compile(r"(?:\$|\\\))(?:[ \t~]|\\[ ,;]|\\allowbreak|\\linebreak|%.*)*+\n?[ \t]*(?:\$|\\\()")
_ITEM = re.compile(r"(?:\d{1,2}|[a-zA-Z]|[ivx]+)\.?\)")
_THE_END = r"(?:[\s&.,]|\\[\\,; ]|\\no(?:number|tag)|\\(?:end|label)\{[^{}]*\})*+\Z"
_LOOSE_END = re.compile(f"={_THE_END}")
_QUESTION = re.compile(rf"\?{_THE_END}")
_TAIL = re.compile(r"[^=()\[\]]{0,40}[)\]]\s*=")
"""The end of a side that began in words, as in `$P($heads$) = …$`. What follows it can still be read."""
_NEARBY = 12
"""How many pieces away the partner of a bracket may stand."""


def salvaged(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
    """The pieces with a formula that is split over several `$…$` joined, a display's unreadable rows set apart from
    the others, and each fragment, which neither can be read nor claims anything, turned into prose."""
    pieces = _joined(pieces)
    found: list[Piece] = []
    for at, piece in enumerate(pieces):
        if not isinstance(piece, Formula) or (error := _error(piece)) is None or error.code == "limit":
            found.append(piece)
        elif _is_question(piece):
            found.append(Prose(piece.source, piece.start, "…?"))
        elif piece.display:
            mended = _mended(piece)
            found += [mended] if mended is not piece else map(_mended, _by_rows(piece))
        elif (tail := _TAIL.match(piece.latex)) and _error(rest := piece.part(tail.end(), len(piece.latex))) is None:
            found.append(rest)
        elif _is_fragment(piece, error, pieces[max(at - _NEARBY, 0) : at + _NEARBY]):
            found.append(Prose(piece.source, piece.start, "…"))
        else:
            found.append(_mended(piece))
    return tuple(found)


def _mended(formula: Formula) -> Formula:
    """Without a spare bracket, or without the last `=` of a display that goes on in the next; else as it is."""
    error = _error(formula)
    if error and error.code == "unclosed-bracket":
        return without_stray(formula) or formula
    if error and formula.display and (loose := _LOOSE_END.search(formula.latex, error.start or 0)):
        shorter = replace(formula, latex=formula.latex[: loose.start()] + " " + formula.latex[loose.start() + 1 :])
        return formula if loose.start() != error.start or _error(shorter) else shorter
    return formula


def _is_question(formula: Formula) -> bool:
    """Whether it is one statement at most, and then a question mark."""
    return formula.latex.count("=") < 2 and _QUESTION.search(formula.latex) is not None


def _error(formula: Formula) -> Flaw | None:
    return flaw_of(formula.latex, macros_of(formula.macros, formula.latex))


def _outline(formula: Formula) -> list[str]:
    """The tokens that show, with macros expanded. A braced group stands as its opening brace."""
    latex = _MARKS.sub("", formula.latex)
    with suppress(InputError):
        latex = formula.macros.expand(latex)
    found, level = [], 0
    for token in tokenize(re.sub(r"\{\s*\}", "", latex)):
        if level <= 0 and token.text not in _UNSEEN:
            found.append(token.text if token.text.isascii() else as_latex(token.text[-1]) or token.text)
        level += (token.text == "{") - (token.text == "}")
    return found


def _excess(tokens: Sequence[str]) -> int:
    """How many more brackets open than close."""
    return sum((token in v.OPENERS) - (token in v.CLOSERS) for token in tokens)


def _joined(pieces: Sequence[Piece]) -> list[Piece]:
    found: list[Piece] = []
    last = -1
    for piece in pieces:
        if isinstance(piece, Formula):
            before = found[last] if last >= 0 else None
            if isinstance(before, Formula) and (whole := _whole(before, piece)):
                found[last:] = [whole]
                continue
            last = len(found)
        elif not isinstance(piece, Prose):
            last = -1
        found.append(piece)
    return found


def _whole(first: Formula, second: Formula) -> Formula | None:
    """The one formula that these are the halves of, if they are."""
    if first.display or second.display or first.stretches or second.stretches or first.source is not second.source:
        return None
    gap = _BETWEEN.fullmatch(first.source.text, first.end, second.start)
    if gap is None or second.end - first.start > MAX_BYTES // 50:
        return None
    before, after = _outline(first), _outline(second)
    if not before or not after:
        return None
    # `$a = b$ $-c = d$` may be two statements.
    goes_on = after[0] in _SIGNS and (after[0] != "-" or not any(token in v.RELATIONS for token in after))
    if goes_on or before[-1] in _SIGNS or _excess(before) > 0:
        return replace(first, latex=first.latex + blanked(gap[0]) + second.latex)
    return None


def _is_fragment(formula: Formula, error: Flaw, nearby: Sequence[Piece]) -> bool:
    tokens = _outline(formula)
    if error.code == "unclosed-bracket":
        if _ITEM.fullmatch("".join(tokens)):
            return True
        around = [_outline(piece) for piece in nearby if isinstance(piece, Formula) and piece is not formula]
        around += [re.findall(r"[()\[\]]", piece.text) for piece in nearby if isinstance(piece, Prose)]
        partnered = any(_excess(other) * _excess(tokens) < 0 for other in around)
        return partnered or all(token in v.OPENERS or token in v.CLOSERS or token in v.BARS for token in tokens)
    # An unknown command may stand for anything.
    return error.code != "unknown-command" and not any(token in v.RELATIONS for token in _inner(tokens))


def _inner(tokens: list[str]) -> list[str]:
    """From the first operand to the last."""
    operands = [at for at, token in enumerate(tokens) if token not in _SIGNS]
    return tokens[operands[0] : operands[-1]] if operands else []


def _by_rows(formula: Formula) -> list[Formula]:
    """The display in parts that can be read and parts that cannot. It is never cut inside a side."""
    bare, breaks = _rows(formula.latex)
    whole = replace(formula, latex=bare)
    cuts = [0, *_sides(whole, breaks), len(bare)]
    parts = []
    for _, run in groupby(pairwise(cuts), key=lambda span: _error(whole.part(*span)) is None):
        spans = list(run)
        parts.append(whole.part(spans[0][0], spans[-1][1]))
    return parts if len(parts) > 1 else [formula]


def _rows(latex: str) -> tuple[str, list[int]]:
    """The text without the environments that only align it, and the offset at which each later row starts."""
    bare, breaks, level = latex, [], 0
    aligning: list[bool] = []
    for sign in _LAYOUT.finditer(latex):
        end = sign.end()
        if sign["side"] == "begin":
            aligning.append(level == 0 and sign["name"] in v.ALIGNMENTS)
            if aligning[-1] and sign["name"] in v.WITH_COLUMNS and (columns := _COLUMNS.match(latex, end)):
                end = columns.end()
        if sign["side"] and aligning and (aligning[-1] if sign["side"] == "begin" else aligning.pop()):
            bare = bare[: sign.start()] + blanked(bare[sign.start() : end]) + bare[end:]
        elif sign["row"] and level == 0:
            breaks.append(end)
        else:
            level += sign["side"] == "begin" or sign[0] in ("{", r"\left")
            level -= sign["side"] == "end" or sign[0] in ("}", r"\right")
    return bare, breaks


def _sides(formula: Formula, breaks: list[int]) -> Iterator[int]:
    """The breaks after which a new side or a new statement surely starts."""
    rows = [_outline(formula.part(*span)) for span in pairwise([0, *breaks, len(formula.latex)])]
    before: list[str] = []
    for at, (above, row) in zip(breaks, pairwise(rows), strict=True):
        before = [token for token in above if token not in ("&", "\\\\")] or before
        tokens = [token for token in row if token != "&"]
        stated = any(token in v.RELATIONS and _excess(tokens[:place]) <= 0 for place, token in enumerate(tokens))
        if not stated or not before or before[-1] in _SIGNS or tokens[0] in _OPERATORS or tokens[0] in v.TEXT_BOXES:
            continue
        # An unknown command that starts an indented row may be an operator.
        if row[0] != "&" or tokens[0] in v.KNOWN_COMMANDS or not tokens[0].startswith("\\"):
            yield at
