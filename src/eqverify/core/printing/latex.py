"""The printer: one case for each kind of term."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ...record import record
from .. import terms as t
from ..chance import Density, Pdf
from ..functions import FUNCTIONS
from ..shapes import is_column, is_matrix, is_row, shape_of
from ..sizes import tidy_size, whole
from ..terms import ONE, Over, Symbol, Term
from ..tree import bound_symbols, children, free_symbols, substitute, walk
from .chance import show_chance
from .pieces import Level, Piece, bracketed, enclose, index_list, numeral, opened, script
from .symbols import spell, unused_letter, visible

_RELATIONS = {"=": "=", "!=": r"\neq", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "approx": r"\approx"}
_EXTREMA = {"max": r"\max", "min": r"\min", "argmax": r"\operatorname*{argmax}", "argmin": r"\operatorname*{argmin}"}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_WORD = re.compile(r"(\\(text|mathrm|mathit)\{)?[A-Za-z]{2}")
_BARE = frozenset({"log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "det"})
"""Written without parentheses before a single symbol."""
_POWERED = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth"})
"""Their powers are written on the name."""


def to_latex(term: Term) -> str:
    """The term in LaTeX. A defined name shows as its label, and a bound symbol that would clash is renamed."""
    return _Printer(term, {}).show(term).text


def _label(term: Term) -> Term:
    while isinstance(term, t.Named | t.Recur):
        term = term.label if isinstance(term, t.Named) else term.member
    return term


def _is_name(term: Term) -> bool:
    term = _label(term)
    return _is_name(term.array) if isinstance(term, t.Entry) else isinstance(term, t.Var | t.Call | Density | Pdf)


@record
class _Printer:
    whole: Term
    letters: Mapping[Symbol, str]
    """The letter of each symbol that is bound here."""

    def text(self, term: Term, level: Level = Level.QUANTIFIED) -> str:
        return self.show(term).at(level).text

    def texts(self, terms: Sequence[Term], level: Level = Level.QUANTIFIED) -> list[str]:
        return [self.text(term, level) for term in terms]

    def indices(self, terms: Sequence[Term]) -> list[str]:
        return [text if "\\" in text else text.replace(" ", "") for text in self.texts(terms)]

    def show(self, term: Term) -> Piece:
        match term:
            case t.Num(value, places):
                return numeral(value, places)
            case t.Const("e" | "i" as name):
                taken = [*(symbol.name for symbol in visible(self.whole)), *self.letters.values()]
                return Piece(rf"\mathrm{{{name}}}" if name in taken else name)
            case t.Const(name):
                return Piece(r"\pi" if name == "pi" else r"\infty")
            case t.Var(symbol, indices):
                return spell(symbol, self.letters.get(symbol, symbol.name), self.indices(indices))
            case t.Call(symbol, arguments, indices):
                return spell(symbol, symbol.name, self.indices(indices), self.texts(arguments))
            case t.Named() | t.Recur():
                return self.show(_label(term))
            case t.Add(terms):
                return self.sum(terms)
            case t.Neg(operand):
                return Piece("-" + self.text(operand, Level.PRODUCT), Level.SUM)
            case t.Mul(factors):
                return self.product(factors)
            case t.Div(top, bottom) if is_matrix(bottom):
                return self.infix(r"\oslash", (top, bottom))
            case t.Div(top, bottom):
                return Piece(rf"\frac{{{self.text(top)}}}{{{self.text(bottom)}}}", Level.FACTOR)
            case t.Pow(base, exponent):
                return self.power(base, exponent)
            case t.Apply(function, arguments):
                return self.applied(function, arguments)
            case t.Delta(left, right):
                return Piece(r"\delta" + script("_", index_list(self.indices((left, right)))))
            case t.Indicator(condition):
                return Piece(r"\mathbb{1}" + enclose(self.text(condition), "[", "]"), Level.FACTOR)
            case t.Cases(branches, otherwise):
                rows = [rf"{self.text(value)} & \text{{if }} {self.text(test)}" for value, test in branches]
                rows += [rf"{self.text(otherwise)} & \text{{otherwise}}"] if otherwise else []
                return opened(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}")
        return self.array(term) or self.binder(term) or show_chance(self, term) or self.condition(term)

    # Arithmetic

    def sum(self, terms: Sequence[Term]) -> Piece:
        if len(terms) < 2:
            return self.show(terms[0]) if terms else Piece("0")
        text = ""
        for term in terms:
            if isinstance(term, t.Num) and term.value < 0:
                term = t.Neg(replace(term, value=-term.value))
            if not text:
                text = self.text(term, Level.SUM if isinstance(term, t.Neg) else Level.INFIX)
            elif isinstance(term, t.Neg):
                text += " - " + self.text(term.operand, Level.INFIX)
            else:
                text += " + " + self.text(term, Level.INFIX)
        return Piece(text, Level.SUM)

    def product(self, factors: Sequence[Term]) -> Piece:
        if len(factors) < 2:
            return self.show(factors[0]) if factors else Piece("1")
        arrays = [place for place, factor in enumerate(factors) if shape_of(factor)]
        if len(arrays) > 1:
            cuts = [0, *arrays[1:], len(factors)]
            runs = [tuple(factors[start:end]) for start, end in pairwise(cuts)]
            return self.infix(r"\odot", [t.Mul(run) if len(run) > 1 else run[0] for run in runs])
        # An inner product beside another array would read as part of one matrix product.
        crowded = sum(isinstance(factor, t.MatMul) or bool(shape_of(factor)) for factor in factors) > 1
        loose = [isinstance(factor, t.MatMul) and bool(shape_of(factor) or not crowded) for factor in factors]
        levels = [Level.PRODUCT if free else Level.FACTOR for free in loose]
        return self.juxtaposed(factors, [self.show(f).at(level) for f, level in zip(factors, levels, strict=True)])

    def juxtaposed(self, factors: Sequence[Term], pieces: Sequence[Piece]) -> Piece:
        text = ""
        for place, piece in enumerate(pieces[:-1]):
            text += piece.safe + self.gap(factors[place], piece.safe, pieces[place + 1], pieces[place + 2 :])
        last = pieces[-1]
        return Piece(text + last.text, Level.PRODUCT, last.closed and text + last.closed)

    def gap(self, factor: Term, before: str, following: Piece, rest: Sequence[Piece]) -> str:
        after = following.safe if rest else following.text
        if after[0].isdigit() or (isinstance(factor, t.Num) and before[-1].isdigit() and after.startswith(r"\frac")):
            return r" \cdot "
        if before in ("0", "1") or any(_WORD.match(text) for text in (before, after)):
            return r" \cdot "
        if after.startswith(("(", r"\left(")) and self.could_be_called(factor):
            return r" \cdot "
        return r" \, " if before.endswith("|") and after.startswith(("|", r"\|")) else " "

    def could_be_called(self, factor: Term) -> bool:
        """A letter before a parenthesis reads as a function, unless it stands alone as a number somewhere else."""
        if not isinstance(factor, t.Var) or shape_of(factor) or factor.symbol.domain != "real":
            return False
        if factor.indices or factor.symbol in self.letters:
            return False
        for parent in walk(self.whole):
            parts = list(children(parent))
            if isinstance(parent, t.Mul):
                pairs = zip(parts, [*parts[1:], ONE], strict=True)
                parts = [part for part, after in pairs if isinstance(after, t.Num) or _is_name(after)]
            if factor in parts:
                return False
        return True

    def infix(self, operator: str, operands: Sequence[Term]) -> Piece:
        pieces = [
            self.show(operand).at(Level.FACTOR if isinstance(operand, t.MatMul) else Level.PRODUCT)
            for operand in operands
        ]
        return Piece(f" {operator} ".join([*(piece.safe for piece in pieces[:-1]), pieces[-1].text]), Level.INFIX)

    def raised(self, base: Term, exponent: str) -> Piece:
        return Piece(self.text(base, Level.ATOM) + script("^", exponent), Level.FACTOR)

    def power(self, base: Term, exponent: Term) -> Piece:
        if is_matrix(base):
            return self.raised(base, r"\odot " + self.text(exponent, Level.FACTOR))
        if isinstance(base, t.Apply) and base.function in _POWERED and exponent in (t.TWO, t.number(3), t.number(4)):
            return self.call(FUNCTIONS[base.function].latex + script("^", self.text(exponent)), base)
        if isinstance(exponent, t.Div) and all(isinstance(part, t.Num | t.Var) for part in children(exponent)):
            return self.raised(base, "/".join(self.texts(list(children(exponent)), Level.ATOM)))
        return self.raised(base, self.text(exponent))

    def call(self, name: str, term: t.Apply) -> Piece:
        arguments = term.arguments[:1] if term.function == "logb" else term.arguments
        inside = ", ".join(self.sized(argument).text for argument in arguments)
        only = _label(arguments[0])
        if term.function in _BARE and (_is_name(only) or (isinstance(only, t.Num) and inside.isdigit())):
            return Piece(f"{name} {inside}", Level.FACTOR, name + enclose(inside))
        return Piece(name + enclose(inside), Level.FACTOR if term.function == "log" or "^" in name else Level.ATOM)

    def applied(self, function: str, arguments: tuple[Term, ...]) -> Piece:
        first, last = arguments[0], arguments[-1]
        match function:
            # Bars round a matrix are its determinant; round a vector, or round other bars, they are a norm.
            case "abs" if shape_of(first) or (isinstance(first, t.Apply) and first.function == "abs"):
                return self.call(r"\operatorname{abs}", t.Apply(function, arguments))
            case "abs" | "floor" | "ceil":
                return Piece(enclose(self.text(first), *_FENCES[function]))
            case "norm" | "pnorm" | "spectral":
                kind = {"norm": "F" if is_matrix(first) else "", "spectral": "2"}.get(function)
                bars = enclose(self.sized(first).text, r"\|", r"\|")
                return Piece(bars + script("_", self.text(last) if kind is None else kind))
            case "sqrt":
                return Piece(rf"\sqrt{{{self.text(first)}}}", Level.FACTOR)
            case "root":
                return Piece(rf"\sqrt[{{{self.text(last)}}}]{{{self.text(first)}}}", Level.FACTOR)
            case "logb":
                return self.call(r"\log" + script("_", self.text(last)), t.Apply(function, arguments))
            case "mod":
                return Piece(rf"{self.text(first, Level.ATOM)} \bmod {self.text(last, Level.ATOM)}", Level.INFIX)
            case "kron":
                return Piece(r" \otimes ".join(self.sized(a).at(Level.FACTOR).safe for a in arguments), Level.INFIX)
            case "polygamma":
                return Piece(r"\psi" + (f"^{{({self.text(first)})}}" * (whole(first) != 0)) + enclose(self.text(last)))
            case "factorial":
                return Piece(self.text(first, Level.ATOM) + "!", Level.FACTOR)
            case "binom":
                return Piece(rf"\binom{{{self.text(first)}}}{{{self.text(last)}}}")
            case "pinv":
                return self.raised(first, "+")
        return self.call(FUNCTIONS[function].latex, t.Apply(function, arguments))

    # Arrays

    def array(self, term: Term) -> Piece | None:
        match term:
            case t.Entry(array, indices):
                return self.entry(array, self.indices(indices))
            case t.MatMul(factors):
                lonely = all(isinstance(f.operand if isinstance(f, t.Transpose) else f, t.Filled) for f in factors)
                show = self.sized if lonely and not shape_of(term) else self.show
                return self.juxtaposed(factors, [show(factor).at(Level.FACTOR) for factor in factors])
            case t.Transpose(t.Inverse(operand)):
                return self.raised(operand, r"-\top")
            case t.Transpose(operand):
                return self.raised(operand, r"\top")
            case t.Inverse(operand):
                return self.raised(operand, "-1")
            case t.MatPow(base, exponent):
                return self.raised(base, self.text(exponent))
            case t.Filled(kind):
                if not shape_of(term):
                    return Piece("0" if kind == "zeros" else "1")
                if kind == "ones" and not is_column(term):
                    return Piece(r"\mathbf{1}^\top", Level.FACTOR) if is_row(term) else self.sized(term)
                return Piece({"identity": r"\mathbf{I}", "zeros": r"\mathbf{0}", "ones": r"\mathbf{1}"}[kind])
            case t.Matrix(rows):
                return _matrix([self.texts(row) for row in rows])
            case t.Stack(over, body, direction):
                assert over.low is not None and over.high is not None
                places = (over.low, tidy_size(t.Add((over.low, ONE))), over.high)
                first, second, last = self.texts([substitute(body, {over.symbol: place}) for place in places])
                down = [[first], [second], [r"\vdots"], [last]]
                return _matrix(down if direction == "down" else [[first, second, r"\cdots", last]])
        return None

    def sized(self, term: Term) -> Piece:
        """An identity or a constant array with its size, for places where no neighbour implies it."""
        if not isinstance(term, t.Filled) or not shape_of(term):
            return self.show(term)
        sizes = term.shape[:1] if term.kind == "identity" or is_column(term) else term.shape
        base = {"identity": "I", "zeros": "0", "ones": "1"}[term.kind]
        return Piece(rf"\mathbf{{{base}}}" + script("_", r" \times ".join(self.texts(sizes, Level.FACTOR))))

    def entry(self, array: Term, indices: Sequence[str]) -> Piece:
        match _label(array):
            case t.Var(symbol, ()) if "#" in symbol.entry:
                return spell(replace(symbol, template=symbol.entry), symbol.name, indices)
            case t.Call(symbol) as call if symbol.entry in ("", symbol.name) and not symbol.template:
                return Piece(self.text(call) + script("_", index_list(indices)))
            case t.Var(symbol, members) | t.Call(symbol, _, members) as name if symbol.entry and not symbol.template:
                slots = [*symbol.slots, *["_"] * len(members)][: len(members)]
                if "_" not in slots and self.letters.get(symbol, symbol.name) == symbol.name:
                    arguments = self.texts(name.arguments) if isinstance(name, t.Call) else []
                    return spell(symbol, symbol.entry, self.indices(members), arguments, entry=indices)
        return Piece(enclose(self.text(array)) + script("_", index_list(indices)))

    # Binders

    def binding(self, symbol: Symbol, *scope: Term | None) -> tuple[_Printer, str]:
        """The printer for a binder's scope, and how the bound symbol is written there."""
        others = [other for part in scope if part for other in visible(part) if other != symbol]
        taken = {self.letters.get(other, other.name) for other in others if other.sub == symbol.sub}
        taken |= {other.entry for other in others if not symbol.sub}
        taken |= {letter for other, letter in self.letters.items() if other != symbol and other.sub == symbol.sub}
        if symbol.domain == "integer":  # an index is never reused within its own sum, or beside its free namesake
            taken |= {one.name for one in free_symbols(self.whole) if one.domain == "integer" and not one.sub}
            taken |= {self.letters[symbol]} if symbol in self.letters else set()
        letter = symbol.name
        if letter in taken:
            inner_letters = {other.name for other in bound_symbols(*filter(None, scope))}
            letter = unused_letter(symbol, taken | inner_letters | {other.name for other in visible(self.whole)})
        inner = _Printer(self.whole, {**self.letters, symbol: letter})
        return inner, inner.text(t.Var(symbol))

    def operand(self, body: Term) -> str:
        piece = self.show(body)
        return piece.text if piece.level >= Level.PRODUCT else bracketed(piece.text)

    def binder(self, term: Term) -> Piece | None:
        match term:
            case t.Big(operator, over, body):
                return self.big(operator, over, body)
            case t.Optimum(operator, symbol, body, where):
                inner, name = self.binding(symbol, body, where)
                below = f"{name} : {inner.text(where)}" if where else name
                return opened(f"{_EXTREMA[operator]}_{{{below}}} {inner.operand(body)}")
            case t.Integral(symbol, low, high, body):
                inner, name = self.binding(symbol, body)
                limits = f"_{{{self.text(low)}}}^{{{self.text(high)}}}"
                integrand = inner.show(body).at(Level.PRODUCT)
                return opened(rf"\int{limits} {integrand.safe} \, \mathrm{{d}}{name}")
            case t.Limit(symbol, target, body, side):
                inner, name = self.binding(symbol, body)
                sign = {"both": "", "above": "^+", "below": "^-"}[side]
                goal = self.text(target, Level.ATOM if sign else Level.SUM) + sign
                return opened(rf"\lim_{{{name} \to {goal}}} {inner.operand(body)}")
            case t.Derivative():
                return self.derivative(term)
            case t.At():
                return self.primed(term) or self.evaluated(term)
            case t.Lambda(parameters, body):
                names = ", ".join(self.text(t.Var(parameter)) for parameter in parameters)
                return Piece(rf"{enclose(names)} \mapsto {self.text(body)}", Level.RELATION)
        return None

    def big(self, operator: str, over: Over, body: Term) -> Piece:
        inner, name = self.binding(over.symbol, body, over.where, over.low, over.high)
        low = self.indices([over.low])[0] if over.low else r"-\infty"
        high = self.indices([over.high])[0] if over.high else r"\infty"
        extremum = operator in _EXTREMA
        below = rf"{low} \le {name} \le {high}" if extremum else f"{name}={low}"
        if over.where:
            below = rf"\substack{{{below} \\ {inner.text(over.where)}}}"
        head = f"{_EXTREMA[operator]}_{{{below}}}" if extremum else rf"\{operator}_{{{below}}}^{{{high}}}"
        return opened(f"{head} {inner.operand(body)}")

    def derivative(self, term: t.Derivative) -> Piece:
        body, variables = term.body, [term.variable]
        while isinstance(body, t.Derivative) and body.style == term.style:
            if term.style == "nabla" and (body.variable != term.variable or len(variables) == 2):
                break
            variables.append(body.variable)
            body = body.body
        order = script("^", str(len(variables))) if len(variables) > 1 else ""
        piece = self.show(body)
        # A derivative's reach over a product is a matter of taste, so a product gets brackets.
        operand = piece.text if piece.level >= Level.FACTOR else bracketed(piece.text)
        if term.style == "nabla":
            return opened(rf"\nabla_{{{self.text(term.variable)}}}{order} {operand}")
        mark = r"\partial " if term.style == "partial" else "d"
        if len(variables) > 1 and len(set(variables)) == 1 and self.show(term.variable).level == Level.ATOM:
            below = mark + self.text(term.variable) + order
        else:
            below = r" \, ".join(mark + name for name in self.texts(variables))
        above = mark.strip() + order
        if _is_name(body) and piece.closed is None:
            return Piece(rf"\frac{{{above + ' ' if order else mark}{piece.text}}}{{{below}}}", Level.FACTOR)
        return opened(rf"\frac{{{above}}}{{{below}}} {operand}")

    def primed(self, term: t.At) -> Piece | None:
        """g′(a), for a function of one argument differentiated by that argument."""
        body, primes, point = term.body, 0, t.Var(term.symbol)
        while isinstance(body, t.Derivative) and body.variable == point:
            body, primes = body.body, primes + 1
        match _label(body):
            case t.Call(symbol, (argument,), indices) if primes and argument == point and not symbol.template:
                if not shape_of(point):
                    return spell(symbol, symbol.name, self.indices(indices), [self.text(term.value)], primes=primes)
        return None

    def evaluated(self, term: t.At) -> Piece:
        name: Term = t.Var(term.symbol)
        value = term.value
        if isinstance(value, t.Lambda):
            at = tuple(t.Var(parameter) for parameter in value.parameters)
            members = len(term.symbol.family)
            name = t.Call(term.symbol, at[members:], at[:members]) if at[members:] else t.Var(term.symbol, at)
            value = value.body
        if self.text(name) == self.text(value):  # a derivative by a defined name is taken where it has its value
            return self.show(term.body)
        return opened(rf"\left. {self.operand(term.body)} \right|_{{{self.text(name)} = {self.text(value)}}}")

    # Conditions

    def condition(self, term: Term) -> Piece:
        match term:
            case t.Rel(operator, left, right):
                return _relation(self.text(left, Level.SUM), _RELATIONS[operator], self.text(right, Level.SUM))
            case t.OneOf(element, values) | t.Not(t.OneOf(element, values)):
                members = enclose(", ".join(self.texts(values)), r"\{", r"\}")
                return _relation(self.text(element), r"\notin" if isinstance(term, t.Not) else r"\in", members)
            case t.Definite(matrix, strict):
                return _relation(self.text(matrix), r"\succ" if strict else r"\succeq", "0")
            case t.And(()) | t.Or(()):
                return Piece(r"\text{true}" if isinstance(term, t.And) else r"\text{false}")
            case t.And((t.Rel("<" | "<=" as operator, low, middle), t.Rel("<" | "<=", again) as upper)) if (
                middle == again
            ):
                return _relation(self.text(low), _RELATIONS[operator], self.text(upper))
            case t.And(conditions) | t.Or(conditions):
                joint = r" \land " if isinstance(term, t.And) else r" \lor "
                return Piece(joint.join(self.texts(conditions, Level.RELATION)), Level.CONNECTIVE)
            case t.Not(condition):
                return Piece(r"\neg " + enclose(self.text(condition)), Level.RELATION)
            case t.Implies(left, right) | t.Iff(left, right):
                arrow = r" \implies " if isinstance(term, t.Implies) else r" \iff "
                return Piece(arrow.join(self.texts((left, right), Level.CONNECTIVE)), Level.IMPLICATION)
        assert isinstance(term, t.ForAll), term
        printer, ranges = self, []
        while isinstance(term, t.ForAll):
            over = term.over
            inner, name = printer.binding(over.symbol, term.body, over.where)
            ranges.append(printer.range(over, name))
            ranges += [inner.text(over.where)] if over.where else []
            printer, term = inner, term.body
        return Piece(printer.text(term) + r" \quad \text{for all } " + r", \; ".join(ranges), Level.QUANTIFIED)

    def range(self, over: Over, name: str) -> str:
        if over.low and over.high:
            low, high = self.texts((over.low, over.high))
            integers = over.symbol.domain in ("integer", "size")
            return rf"{name} \in \{{{low}, \dots, {high}\}}" if integers else rf"{low} \le {name} \le {high}"
        if over.low:
            return rf"{name} \ge {self.text(over.low)}"
        return rf"{name} \le {self.text(over.high)}" if over.high else name


def _relation(left: str, operator: str, right: str) -> Piece:
    return Piece(f"{left} {operator} {right}", Level.RELATION)


def _matrix(rows: Sequence[Sequence[str]]) -> Piece:
    return Piece(r"\begin{pmatrix} " + r" \\ ".join(" & ".join(row) for row in rows) + r" \end{pmatrix}")
