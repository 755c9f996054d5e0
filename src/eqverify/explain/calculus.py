"""The order in which a teacher works out derivatives: unfold, go inside sums, then peel one layer on each line."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from ..core import terms as t
from ..core.chance import Pdf
from ..core.printing import to_latex
from ..core.shapes import is_matrix, shape_of
from ..core.terms import ONE, Term
from ..core.tree import bare, children, free_symbols, map_children, substitute, walk
from .algebra import Product, add, broadcast, div, mul, split, summands, tidy
from .arrays import Unsupported, apart
from .ink import cost, shown, shows
from .keys import key
from .laws import opened_logarithm
from .layers import ALL, Layers
from .lines import Line, definition, equation, together
from .polish import polished, unsigned
from .ranges import Ranges, upward
from .rules import is_formal, logistic_argument
from .setting import Setting
from .simplify import simplified, simplify

_LINEAR = "the derivative of a linear function is its coefficient"
_MOST_PASSES = 40
_LONGEST = 3000
"""The cost of a line beyond which nobody would read on."""
_LONGEST_QUOTED = 60
"""The cost of a result that still fits in the margin."""


def is_open(term: Term) -> bool:
    """Whether this is a derivative that can be worked out."""
    return isinstance(term, t.Derivative) and not is_formal(term)


def has_open(term: Term) -> bool:
    return any(map(is_open, walk(term)))


def swapped(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace visible parts, and leave the rest exactly as it is written."""
    if term in values:
        return broadcast(values[term], shape_of(term))
    if isinstance(term, t.Named | t.Recur):
        return term
    return map_children(term, lambda part: swapped(part, values))


def differentiate(term: Term, setting: Setting) -> list[Line]:
    """The lines that follow `term`, up to the first that has no derivative left to work out."""
    work = _Work(term, setting)
    work.run()
    if work.passes == 1 and not work.stuck:  # a first lesson in the chain rule, which must not be a single jump
        work = _Work(term, setting, patient=True)
        work.run()
    return work.lines


def term_by_term(term: Term) -> Term:
    """The term with each derivative of a sum as a sum of derivatives, and with constant factors outside."""

    def spread(part: Term, _: Ranges) -> Term:
        if not isinstance(part, t.Derivative) or shape_of(part.body):
            return part
        moves = Layers.of(part).rules.moves
        pieces = []
        for product in map(split, filter(moves, summands(tidy(part.body)))):
            inside = Product(powers=tuple(item for item in product.powers if moves(item[0]))).term()
            pieces.append(mul(div(product.term(), inside), replace(part, body=inside)))
        return add(*pieces)

    return upward(tidy(term), spread)


@dataclass
class _Work:
    term: Term
    setting: Setting
    lines: list[Line] = field(default_factory=list)
    stuck: set[Term] = field(default_factory=set)
    begun: bool = False
    patient: bool = False
    passes: int = 0
    """How many lines have used a rule other than linearity."""

    def write(self, rule: str, term: Term, node: Term | None = None) -> None:
        if term != self.term:
            self.lines.append(Line(rule, term, node=node or (self.lines[-1].node if self.lines else None)))
        self.term = term

    def run(self) -> None:
        while names := [part for part in shown(self.term) if isinstance(part, t.Named) and has_open(part)]:
            self.write(definition(names), swapped(self.term, {name: name.value for name in names}))
        self.inner_derivatives()
        self.unfold()
        self.open_logarithms()
        for _ in range(_MOST_PASSES):
            standing = self.standing()
            if not standing or cost(self.term) > _LONGEST:
                break
            formulas = [part for part in standing if not isinstance(part.body, t.Named)]
            if formulas:
                self.peel(formulas)
            else:
                self.through_names(standing)
        self.evaluate()

    def standing(self) -> list[t.Derivative]:
        found = [part for part in shown(self.term) if isinstance(part, t.Derivative) and is_open(part)]
        return [part for part in found if part not in self.stuck and not shows(part.body, is_open)]

    def inner_derivatives(self) -> None:
        """For a second derivative, finish the first one before starting on it."""
        for part in list(shown(self.term)):
            if isinstance(part, t.Derivative) and shows(part.body, is_open) and part in shown(self.term):
                lines = differentiate(part.body, self.setting)
                lines += simplify(lines[-1].term, self.setting) if lines else []
                before = self.term
                for line in lines:
                    self.write(line.rule, swapped(before, {part: replace(part, body=line.term)}))

    def unfold(self) -> None:
        """Write out the definition of what is being differentiated."""
        values: dict[Term, Term] = {}
        names: list[Term] = []
        for part in self.standing():
            body = part.body
            while isinstance(body, t.Named) and not (
                logistic_argument(body) and isinstance(body.label, t.Call) and names
            ):
                names += [body] if body is part.body else []
                body = body.value
            values[part] = replace(part, body=_with_own_indices(body, self.term))
        if names:
            self.write(definition(names), swapped(self.term, values), names[0])

    def open_logarithms(self) -> None:
        for part in self.standing():
            inside = [one.arguments[0] for one in shown(part) if isinstance(one, t.Apply) and one.function == "log"]
            laws = [
                one for one in shown(t.And(tuple(inside))) if isinstance(one, t.Named) and isinstance(one.label, Pdf)
            ]
            if laws:
                self.write(definition(laws), swapped(self.term, {law: tidy(law.value) for law in laws}))
        values: dict[Term, Term] = {}
        for part in self.standing():
            body = upward(tidy(part.body), lambda piece, _: opened_logarithm(piece) or piece)
            if body != tidy(part.body):
                values[part] = replace(part, body=body)
        self.write("laws of logarithms", swapped(self.term, values))

    def attempt(self, part: t.Derivative, how: Callable[[Layers], Term], rules: list[str]) -> dict[Term, Term]:
        layers = Layers.of(part, patient=self.patient and not self.passes)
        laws = [given for given in walk(*self.setting.givens) if isinstance(given, t.Distributed)]
        try:
            # If the law depends on the variable, the derivative of a mean is not the mean of the derivative.
            if any(map(layers.rules.moves, laws)) and any(isinstance(piece, t.Expect) for piece in walk(part)):
                raise Unsupported
            result = how(layers)
        except Unsupported:
            self.stuck.add(part)
            return {}
        if key(result) == key(part):
            self.stuck.add(part)
        result = broadcast(result, shape_of(part))
        short = cost(part) + cost(result) < 30 and not shows(result, is_open) and part != self.term
        jacobians = shows(result, lambda piece: is_open(piece) and is_matrix(piece)) and not is_matrix(part)
        linear = "" if shows(result, is_open) else _LINEAR
        rules.append(
            together(layers.rules.used) or (equation(part, result) if short else "chain rule" if jacobians else linear)
        )
        return {part: result}

    def peel(self, parts: list[t.Derivative]) -> None:
        """Take one layer off each derivative that needs the same rule as the first."""
        spreading = [part for part in parts if not self.begun and _spreads(part)]
        self.begun = True
        passes: dict[str, tuple[dict[Term, Term], list[str]]] = {}
        for part in spreading or parts:
            rules: list[str] = []
            if found := self.attempt(part, lambda layers: layers.peeled(0 if spreading else 1), rules):
                kind = (
                    ""
                    if spreading or Layers.of(part).is_plain(part.body)
                    else rules[0].removeprefix("chain rule, with ")
                )
                values, cited = passes.setdefault(kind, ({}, []))
                values |= found
                cited += rules
        if passes:
            values, cited = passes[next(filter(None, passes), "")]
            self.passes += not spreading
            rule = "" if spreading else together(sorted(cited, key=len, reverse=len(passes) > 1 or "" not in passes))
            self.write(rule or "linearity", upward(tidy(swapped(self.term, values)), _gathered))

    def through_names(self, parts: list[t.Derivative]) -> None:
        """Differentiate the outermost names, each in one go and in its shortest form."""
        within = {_name(inner) for part in parts for inner in walk(*children(part.body)) if isinstance(inner, t.Named)}
        values: dict[Term, Term] = {}
        rules: list[str] = []
        outermost = [part for part in parts if _name(part.body) not in within] or parts
        for part in outermost:
            if _name(part.body) == _name(outermost[0].body):
                values |= self.attempt(part, self.lemma, rules)
        if values:
            self.passes += 1
            self.write(rules[0], tidy(swapped(self.term, values)), outermost[0].body)

    def lemma(self, layers: Layers) -> Term:
        name = layers.question.body
        if logistic_argument(name):
            return layers.change(name, 1, name)
        result = simplified(layers.change(tidy(bare(name)), ALL, name), self.setting)
        if cost(result) < _LONGEST_QUOTED:
            formula = equation(layers.question, polished(unsigned(result, self.setting), self.setting))
            layers.rules.used[:] = [f"by its definition, {formula}"]
        else:
            layers.rules.used[:] = [f"differentiate the {definition([name])}"]
        return result

    def evaluate(self) -> None:
        """Put in the points at which derivatives were asked for."""
        while _ready(self.term):
            for line in simplify(tidy(self.term), self.setting):
                self.write(line.rule, line.term)
            points = _ready(self.term)
            values: dict[Term, Term] = {at: put_in(at) for at in points}
            told = [at for at in points if not at.symbol.family and to_latex(t.Var(at.symbol)) != to_latex(at.value)]
            rule = together(equation(t.Var(at.symbol), at.value) for at in told)
            self.write(f"at {rule}" if rule else "simplify", swapped(self.term, values))
            self.write("simplify", tidy(self.term))


def _with_own_indices(body: Term, question: Term) -> Term:
    """The body with no sum over an index that the question has free, so that the new letter stays from line to line."""
    free = {symbol.name for symbol in free_symbols(question)}

    def renamed(term: Term) -> Term:
        if isinstance(term, t.Big) and term.over.symbol.name in free:
            term = apart(term, question, body, t.Var(term.over.symbol))
        return term if isinstance(term, t.Named | t.Recur) else map_children(term, renamed)

    return renamed(body)


def _gathered(term: Term, _: Ranges) -> Term:
    """a ∂p + b ∂p as (a + b) ∂p, so that ∂p is worked out once."""
    if not isinstance(term, t.Add):
        return term
    products = [split(part) for part in term.terms]
    last = [
        product.array() if product.chain else product.powers[-1][0] if product.powers else ONE for product in products
    ]
    if len(set(last)) > 1 or not is_open(last[0]):
        return term
    rests = [product.scalar() if product.chain else div(product.term(), last[0]) for product in products]
    return mul(add(*rests), last[0])


def put_in(at: t.At) -> Term:
    return _put_in(at, at.body)


def _put_in(at: t.At, term: Term) -> Term:
    """Substitute. A derivative by a defined name is taken at that name's own value, so the other names still apply."""
    value = at.value.body if isinstance(at.value, t.Lambda) else at.value
    own = isinstance(value, t.Named) and isinstance(value.label, t.Var) and value.label.symbol.name == at.symbol.name
    if not own or at.symbol not in free_symbols(term) or (isinstance(term, t.Var) and term.symbol == at.symbol):
        return substitute(term, {at.symbol: at.value})
    if isinstance(term, t.Named):
        return t.Named(substitute(term.label, {at.symbol: at.value}), _put_in(at, term.value))
    return map_children(apart(term, at.value) if isinstance(term, t.Big) else term, lambda part: _put_in(at, part))


def _ready(term: Term) -> list[t.At]:
    """The points that can be put in, since no derivative by their symbol is left."""
    return [part for part in shown(term) if isinstance(part, t.At) and _is_ready(part)]


def _is_ready(at: t.At) -> bool:
    blocking = (t.Derivative, t.Recur, t.At)
    return not any(isinstance(part, blocking) and at.symbol in free_symbols(part) for part in walk(at.body))


def _name(term: Term) -> object:
    assert isinstance(term, t.Named)
    return term.label.symbol if isinstance(term.label, t.Var | t.Call) else term.label


def _spreads(part: t.Derivative) -> bool:
    """Whether moving the derivative inside sums is a step worth its own line."""
    layers = Layers.of(part)
    body = tidy(part.body)
    if not layers.is_linear(body) or layers.is_plain(body):
        return False
    pending = [body]
    hard = 0
    while pending:
        piece = pending.pop()
        if not layers.is_plain(piece):
            if layers.is_linear(piece):
                hard += isinstance(piece, t.Big)
                pending += children(piece)
            else:
                hard += 1
    return hard > 1
