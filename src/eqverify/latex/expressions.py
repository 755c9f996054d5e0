"""A line of grouped items to an expression, by precedence."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from . import syntax as s
from . import vocabulary as v
from .brackets import grouped
from .items import ENDINGS, GAPS, OPERANDS, Item, is_sign, neighbour, solid, split, trimmed
from .limits import MAX_DEPTH, Spanned, fault, too_deep
from .spans import Spans
from .spelling import spell
from .words import with_plain_thousands

_LEVELS = (("iff", "implies", "impliedby"), ("or",), ("and",))
_MARKS = ("sum", "product", "separator")
_SUCH_THAT = ("s.t.", "such that", "subject to", "where", "with", "for", "if")
_NEED_OPERAND = {command[1:] for command in v.FUNCTIONS | v.BIG_OPERATORS} | {"nabla", "minimize", "maximize"}


def operator(item: Item) -> s.Operator:
    return s.Operator(item.text, item.note if item.kind == "relation" else "", start=item.start, end=item.end)


def needs_operand(node: s.Node) -> bool:
    """Whether this is a prefix, such as a sum sign or `log`, after which a minus sign cannot be a subtraction."""
    match node:
        case s.Scripts(s.Letter("E", "bb")):
            return True
        case s.Scripts(base):
            return needs_operand(base)
        case s.Mark(name) | s.Word(name, True):
            return name in _NEED_OPERAND
        case s.Word(name):
            return name.lower() in ("exp", "log", "minimize", "maximize")
        case s.Frac(s.Mark("partial")):
            return True
        case s.Frac(s.Letter("d"), s.Product((s.Letter("d"), _))):
            return True
    return False


def _between_limits(term: s.Node) -> bool:
    """Whether it ends in an evaluation bar that has both limits, and nothing to show where it starts."""
    match term:
        case s.Scripts(s.Brackets("", body) as bar, s.Node(), s.Node()):
            return bar.start == body.start
    return False


def _is_lone(items: list[Item]) -> bool:
    """Most scripts and many arguments are one letter or number, which no rule changes."""
    return len(items) == 1 and items[0].kind in ("letter", "number")


class Expressions:
    def __init__(self, source: str, spans: Spans, rows: Callable[[Item], s.Cases]) -> None:
        self._source = source
        self._span = spans
        self._cases = rows
        self._depth = 0

    def quoted(self, place: Spanned) -> str:
        return self._source[place.start : place.end].strip()[:40]

    def inside(self, items: list[Item], place: Spanned) -> s.Node:
        """What stands in brackets, a script or an argument."""
        if _is_lone(items):
            return self._deeper(self._atom, items)
        items = trimmed([_inner(items, at) for at in range(len(items))])
        if not items:
            return s.Blank(start=place.end, end=place.end)
        runs, separators = split(items, lambda item: item.kind == "separator" and item.text != ".")
        if not separators:
            return self.logic(items)
        if not solid(runs[-1]) and separators[-1].text == ",":
            return self.inside(items[:-1], place)
        if len(items) == 1:
            return s.Mark(items[0].text, **self._span(items[0]))
        members: list[s.Node] = []
        signs: list[s.Operator] = []
        for at, run in enumerate(runs):
            before, after = separators[max(at - 1, 0) : at], separators[at : at + 1]
            beside = [sign.text for sign in before + after]
            if before and before[0].text == ":" and not solid(run) and isinstance(members[-1], s.Blank):
                members[-1] = s.Mark(":", **self._span(before[0]))
                continue
            if not solid(run) and ":" not in beside:
                raise fault(f"something is missing beside this {(after or before)[0].text}", (after or before)[0])
            members.append(self.logic(run) if solid(run) else s.Blank(**self._span(*before, *after)))
            signs += map(operator, before)
        return s.Listing(tuple(members), tuple(signs), **self._span(*members))

    def _argument(self, items: list[Item], place: Item) -> s.Node:
        if not solid(items):
            raise fault(f"a part of {self.quoted(place)} is empty", place)
        return self.inside(items if _is_lone(items) else with_plain_thousands(grouped(items)), place)

    def _script(self, items: list[Item], place: Item) -> s.Node | None:
        if _is_lone(items):
            return self.inside(items, place)
        if not solid(items):
            return None
        line = [replace(item, kind="separator", text="\\\\") if item.kind == "row" else item for item in trimmed(items)]
        line = [
            item for at, item in enumerate(line) if not (item.text == "," and line[at + 1 :][:1] and _ends(line, at))
        ]
        line = trimmed(grouped(line))
        # The 1 of x_{i1} is a second index, where that of a typed x1 is a subscript.
        apart = [at for at in range(1, len(line)) if is_sign(line[at - 1], "letter", *"ijklmnt")]
        apart = [at for at in apart if line[at].kind == "number"]
        line = [replace(item, joined=False) if at in apart else item for at, item in enumerate(line)]
        # `0^+`, `A^{*T}`, `x^{i*}` and `t \to 0+` use signs as marks.
        # In `y_{i \bullet \bullet}` every dot holds the place of an index.
        dots = [at for at, item in enumerate(line) if item.text in ("bullet", "cdot") and item.kind == "product"]
        held = dots if {0, len(line) - 1} & set(dots) else []
        line = [replace(item, kind="mark") if at in held else item for at, item in enumerate(line)]
        for at in (0, len(line) - 1) if line else ():
            item = replace(line[at], kind="product", text="cdot") if line[at].text == "." else line[at]
            last = at == len(line) - 1
            if (item.kind == "product" and item.text != "/") or (last and item.kind in ("sum", "relation")):
                line[at] = replace(item, kind="mark")
        return self.inside(line, place)

    def logic(self, items: list[Item], level: int = 0) -> s.Node:
        items = trimmed(items)
        if len(items) == 1 and items[0].kind in ("relation", "connective"):
            return s.Mark(items[0].text, **self._span(items[0]))
        if level == len(_LEVELS) or not any(item.kind == "connective" for item in items):
            return self._negation(items)
        runs, signs = split(items, lambda item: item.kind == "connective" and item.text in _LEVELS[level])
        if not signs:
            return self.logic(items, level + 1)
        operands = self._operands(runs, signs, lambda run: self.logic(run, level + 1), leading=level == 0)
        return s.Logic(operands, tuple(map(operator, signs)), **self._span(*operands))

    def _operands(
        self, runs: list[list[Item]], signs: list[Item], read: Callable[[list[Item]], s.Node], leading: bool
    ) -> tuple[s.Node, ...]:
        operands: list[s.Node] = []
        for at, run in enumerate(runs):
            if run := trimmed(run):
                operands.append(read(run))
            elif at == 0 and leading:
                operands.append(s.Blank(start=signs[0].start, end=signs[0].start))
            else:
                sign = signs[max(at - 1, 0)]
                raise fault(f"nothing {'follows' if at else 'comes before'} this {self.quoted(sign)}", sign)
        return tuple(operands)

    def _negation(self, items: list[Item]) -> s.Node:
        if items[0].kind != "not":
            return self._chain(items)
        if not (rest := trimmed(items[1:])):
            raise fault(f"nothing follows this {self.quoted(items[0])}", items[0])
        operand = self._deeper(self._negation, rest)
        return s.Not(operand, **self._span(items[0], operand))

    def _deeper(self, read: Callable[[list[Item]], s.Node], items: list[Item]) -> s.Node:
        if self._depth > MAX_DEPTH:
            raise too_deep(items[0])
        self._depth += 1
        try:
            return read(items)
        finally:
            self._depth -= 1

    def _chain(self, items: list[Item]) -> s.Node:
        runs, signs = split(items, lambda item: item.kind == "relation")
        if not signs:
            return self._side(items)
        for at, run in enumerate(runs[1:]):
            if run and run[0].kind == "scripts":
                signs[at] = replace(signs[at], note=self.quoted(run.pop(0)))
        sides = self._operands(runs, signs, self._side, leading=True)
        return s.Chain(sides, tuple(map(operator, signs)), **self._span(*sides))

    def _side(self, items: list[Item]) -> s.Node:
        runs, commas = split(items, lambda item: item.kind == "separator" and item.text == ",")
        if not commas:
            return self._sum(items)
        members = self._operands(runs, commas, self._sum, leading=False)
        return s.Listing(members, tuple(map(operator, commas)), **self._span(*members))

    def _sum(self, items: list[Item]) -> s.Node:
        dashes = items[0].kind == "sum" and all(is_sign(item, "sum", "-") for item in items)
        if dashes or (len(items) == 1 and items[0].kind in _MARKS):
            return s.Mark(items[0].text.replace(".", "cdot"), **self._span(*items))
        signs: list[s.Operator] = []
        terms: list[s.Node] = []
        at = 0
        while at < len(items):
            if items[at].kind == "sum":
                sign, at = self._subscripted(items, at) if terms else (items[at], at + 1)
                signs.append(operator(sign))
            else:
                signs.append(s.Operator("", start=items[at].start, end=items[at].start))
            term, at = self._product(items, at)
            if terms and _between_limits(term):
                raise fault(r"it is unclear how much this bar evaluates; put \left. where it starts", term)
            terms.append(term)
        if len(terms) == 1 and not signs[0].name:
            return terms[0]
        return s.Sum(tuple(signs), tuple(terms), **self._span(signs[0], *terms))

    def _product(self, items: list[Item], at: int) -> tuple[s.Node, int]:
        """The product that starts at `at`, and where it stops."""
        factors: list[s.Node] = []
        signs: list[s.Operator] = []
        pending: Item | None = None
        previous = items[at - 1] if at else None
        spaced = False
        while at < len(items):
            item = items[at]
            if item.kind in GAPS:
                spaced = spaced or bool(item.text)
                at += 1
                continue
            if item.kind == "sum" and factors and not pending and not needs_operand(factors[-1]):
                break
            if item.kind == "product" or (item.kind == "separator" and item.text == "."):
                # A product that is broken across rows often repeats its sign.
                if not factors or (pending and not (pending.text == item.text and items[at - 1].kind in GAPS)):
                    raise fault(f"nothing comes before this {self.quoted(item)}", item)
                item, at = self._subscripted(items, at)
                pending = previous = item
                continue
            if item.kind == "postfix" and item.text == "|" and factors and not pending:
                body = self._joined(factors, signs)
                factor, at = self._decorated(s.Brackets("", body, "|", **self._span(body, item)), items, at + 1)
                factors, signs = [factor], []
                continue
            if item.kind == "sum":
                factor, at = self._signed(items, at)
            else:
                factor, at = self._decorated(self._deeper(self._atom, [item]), items, at + 1)
            if pending and pending.text == "." and isinstance(factors[-1], s.Number) and item.kind == "number":
                raise fault(r"this point may be a decimal point or a product; close it up, or write \cdot", pending)
            if factors and not pending and item.kind == "number" and not item.font:
                match factors[-1]:
                    case s.Scripts(base, sub, sup) if not needs_operand(base) and _ends_in_digit(sub, sup, item.start):
                        raise fault("a script of several digits needs braces, as in x^{10}", item)
                    case s.Letter(name) if (
                        item.joined and len(name) == 1 and item.text.isdigit() and factor == s.Number(item.text)
                    ):
                        if not is_sign(neighbour(items, at - 1, 1), "group"):  # x1 is x₁, but y1[A] has an indicator
                            factors[-1] = s.Scripts(factors[-1], factor, **self._span(factors[-1], factor))
                            continue
            if factors and pending:
                signs.append(s.Operator(pending.text.replace(".", "cdot"), **self._span(pending)))
            elif factors:
                if isinstance(factors[-1], s.Number) and item.kind == "number" and not (item.font or factors[-1].font):
                    raise fault("two numbers stand side by side; an operator is missing between them", item)
                signs.append(s.Operator(" " * spaced, start=factors[-1].end, end=max(factors[-1].end, item.start)))
            factors.append(factor)
            pending, spaced = None, False
        if pending or not factors:
            assert previous is not None
            raise fault(f"nothing follows this {self.quoted(previous)}", previous)
        return self._joined(factors, signs), at

    def _subscripted(self, items: list[Item], at: int) -> tuple[Item, int]:
        r"""A sign, and what follows it. With a subscript it is another operation, named as it is spelt: `*_{G}`."""
        sign, script = items[at], items[min(at + 1, len(items) - 1)]
        if script.kind != "scripts" or not script.parts[0] or sign.text in ("+", "-", "."):
            return sign, at + 1
        return replace(sign, text=spell(self._scripted(s.Mark(sign.text), script)), end=script.end), at + 2

    def _joined(self, factors: list[s.Node], signs: list[s.Operator]) -> s.Node:
        return factors[0] if len(factors) == 1 else s.Product(tuple(factors), tuple(signs), **self._span(*factors))

    def _signed(self, items: list[Item], at: int) -> tuple[s.Node, int]:
        sign = items[at]
        if sign.text not in ("+", "-", "pm", "mp"):
            raise fault(f"nothing comes before this {self.quoted(sign)}", sign)
        if self._depth > MAX_DEPTH:
            raise too_deep(sign)
        self._depth += 1
        try:
            term, at = self._product(items, at + 1)
        finally:
            self._depth -= 1
        return s.Sum((operator(sign),), (term,), **self._span(sign, term)), at

    def _decorated(self, node: s.Node, items: list[Item], at: int) -> tuple[s.Node, int]:
        """With the scripts and postfix signs that follow it."""
        for _ in range(MAX_DEPTH + 1):
            after = at
            while after < len(items) and items[after].kind in ("space", "&"):
                after += 1
            if after == len(items) or items[after].kind not in ("scripts", "postfix") or items[after].text == "|":
                return node, at
            item, at = items[after], after + 1
            if item.kind == "scripts":
                node = self._scripted(node, item)
            elif isinstance(node, s.Postfix) and node.name == item.text == "!":
                node = s.Postfix(node.operand, "!!", **self._span(node, item))
            else:
                node = s.Postfix(node, item.text, **self._span(node, item))
        raise too_deep(node)

    def _scripted(self, base: s.Node, item: Item) -> s.Node:
        sub, sup = (self._script(_unnested(part, level), item) for level, part in enumerate(item.parts))
        match base:
            case s.Scripts(inner, below, above) if needs_operand(inner) and not (below and sub) and not (above and sup):
                base, sub, sup = inner, below or sub, above or sup
        return s.Scripts(base, sub, sup, len(item.note), **self._span(base, item))

    def _atom(self, line: list[Item]) -> s.Node:
        (item,) = line
        place = self._span(item)
        match item.kind:
            case "letter":
                return s.Letter(item.text, item.font, item.hint, **place)
            case "number":
                return s.Number(item.text, item.font if item.font not in ("rm", "sf", "tt") else "", **place)
            case "word" | "text" if item.text.strip():
                return s.Word(" ".join(item.text.split()), item.kind == "word", **place)
            case "mark":
                return s.Mark(item.text, **place)
            case "accent":
                return s.Accent(item.text, self._argument(item.parts[0], item), **place)
            case "frac" | "binom":
                top, bottom = (self._argument(part, item) for part in item.parts)
                return (s.Frac if item.kind == "frac" else s.Binom)(top, bottom, **place)
            case "root":
                body, index = item.parts
                return s.Root(self._argument(body, item), self._argument(index, item) if index else None, **place)
            case "reference":
                return s.Reference(item.text, item.note, *(self._argument(part, item) for part in item.parts), **place)
            case "group":
                return self._brackets(item)
            case "matrix":
                return self._matrix(item)
            case "cases":
                return self._cases(item)
            case "scripts":
                raise fault("this script has nothing to its left", item)
        raise fault(f"{self.quoted(item)} cannot stand here", item)

    def _brackets(self, item: Item) -> s.Node:
        inside = trimmed(item.parts[0])
        if item.text in ("[", "(") and (cells := _spaced_cells(inside, item.text)):
            return s.Matrix((tuple(self.inside(cell, item) for cell in cells),), item.text, **self._span(item))
        body = self.inside(inside, item)
        if isinstance(body, s.Matrix) and not body.bracket:
            return replace(body, bracket=item.text, **self._span(item))
        return s.Brackets(item.text, body, item.note, **self._span(item))

    def _matrix(self, item: Item) -> s.Matrix:
        rows = []
        for row in split(item.parts[0], lambda part: part.kind == "row")[0]:
            if solid(row):
                cells = [trimmed(cell) for cell in split(_unruled(row), lambda part: part.kind == "&")[0]]
                if cells[-1][1:] and is_sign(cells[-1][-1], "separator", ".") and cells[-1][-2].text != ".":
                    cells[-1].pop()  # the sentence's full stop
                rows.append(tuple(self.inside(with_plain_thousands(grouped(cell)), item) for cell in cells))
        if not rows:
            raise fault("this matrix is empty", item)
        match rows:
            case [(s.Listing(members, separators),)] if all(sign.name == "," for sign in separators):
                rows = [members]
        return s.Matrix(tuple(rows), item.text, **self._span(item))


def _ends_in_digit(sub: s.Node | None, sup: s.Node | None, end: int) -> bool:
    return any(isinstance(script, s.Number) and script.end == script.start + 1 == end for script in (sub, sup))


def _ends(line: list[Item], at: int) -> bool:
    return line[at + 1].text == "\\\\"


def _unruled(row: list[Item]) -> list[Item]:
    """Dashes on both sides of a row vector only show that it is one."""
    ends = solid(row)
    inside = [at for at, item in enumerate(row) if item.kind not in GAPS and not is_sign(item, "sum", "-")]
    ruled = inside and is_sign(ends[0], "sum", "-") and is_sign(ends[-1], "sum", "-")
    return row[inside[0] : inside[-1] + 1] if ruled and all(item.kind != "&" for item in row) else row


def _inner(items: list[Item], at: int) -> Item:
    """Inside brackets no clause can start, so its keywords are signs or words."""
    item = items[at]
    if item.kind == "keyword":
        return replace(item, kind="mark", text="forall" if item.text == "for all" else item.text)
    if item.kind == "text" and neighbour(items, at, -1) and neighbour(items, at, 1):
        word = item.text.strip().lower()
        if word in ("and", "or"):
            return replace(item, kind="connective", text=word)
        if word in _SUCH_THAT and not is_sign(neighbour(items, at, -1), "separator"):
            return replace(item, kind="separator", text=":")
    return item


def _spaced_cells(inside: list[Item], bracket: str) -> list[list[Item]] | None:
    r"""The cells of `[A \quad B]` or `(1 \; 2)`: operands with only space between them."""
    if any(item.kind in ("separator", "relation", "row", "&", "text") for item in inside):
        return None
    numbers = all(item.kind in ("number", "sum", "space", "quad") for item in inside)
    dotted = any(is_sign(item, "mark", "dots") for item in inside) and bracket == "["
    cells: list[list[Item]] = [[]]
    for at, item in enumerate(inside):
        before, after = inside[at - 1], inside[min(at + 1, len(inside) - 1)]
        wide = item.kind == "quad" or (item.kind == "space" and (numbers or dotted) and item.text)
        starts = after.kind in OPERANDS or (numbers and after.text == "-" and inside[at + 2 :][:1] != [])
        if wide and before.kind in ENDINGS and starts and (after.kind != "sum" or inside[at + 2].kind == "number"):
            cells.append([])
        else:
            cells[-1].append(item)
    return cells if len(cells) > 1 else None


def _unnested(script: list[Item], level: int) -> list[Item]:
    """In `x_{_i}` and `A^{^T}` the inner script only makes the type smaller."""
    match solid(script):
        case [Item(kind="scripts", parts=parts, note="")] if not parts[1 - level]:
            return parts[level]
    return script
