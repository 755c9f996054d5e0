"""The plain names by which a SymPy form refers to a formula's symbols: `y_hat` for ŷ, `x[i, j]` for xⱼ⁽ⁱ⁾."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from ..core.shapes import is_column, is_row, shape_of
from ..core.terms import TWO, Apply, At, Big, Call, Derivative, Entry, Named, Over, Pow, Recur, Symbol, Term, Var
from ..core.tree import children, free_symbols, unknowns, walk
from ..memory import remembered

_ACCENTS = {"hat": "hat", "widehat": "hat", "bar": "bar", "overline": "bar", "tilde": "tilde", "widetilde": "tilde"}
_ACCENTS |= {"dot": "dot", "ddot": "ddot", "check": "check"}
_FONT = re.compile(r"math\w+|text\w*|boldsymbol|bm|vec|operatorname|rm|bf|it|left|right")
_WORDS = {"'": "prime", "*": "star", "ast": "star", "lambda": "lamda", "varepsilon": "epsilon", "varphi": "phi"}


@lru_cache(maxsize=1024)
def plain(latex: str) -> str:
    """Fonts dropped, Greek spelt out, accents as suffixes."""
    words, accents = [], []
    for command, word in re.findall(r"\\([A-Za-z]+)|([^\W_]+|['*])", latex):
        if command in _ACCENTS:
            accents.append(_ACCENTS[command])
        elif not _FONT.fullmatch(command):
            words.append(_WORDS.get(command or word, command or word))
    return "_".join(words + accents)


@remembered
def names_of(symbol: Symbol) -> list[str]:
    """The full name first. A function may drop its subscript: `h` for h_θ."""
    if symbol.template:
        return [plain(re.sub(r"#\d", "", symbol.template))]
    bases = [plain(symbol.name), plain(symbol.entry)] + ([plain(symbol.name) + "_bold"] if symbol.shape else [])
    sub, sup = plain(symbol.sub), plain(symbol.sup)
    orders = [(sub, sup), (sup, sub)] + [(sup,)] * (symbol.arguments is not None or "(" in symbol.slots)
    return ["_".join(filter(None, (base, *marks))) for marks in orders for base in bases if base]


def visible(*terms: Term) -> Iterator[Term]:
    """The subterms that a reader sees: a defined name and its arguments, but not what it means."""
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        yield term
        shown = head(term) or (term.label if isinstance(term, Named) and is_shown(term) else term)
        pending.extend(reversed(children(shown)))


def is_shown(term: Named) -> bool:
    """Whether its label says all that tells it apart: a name, its square, or a derivative by a defined name."""
    return isinstance(term.label, Var | Call | Derivative | Pow)


def head(term: Term) -> Var | Call | None:
    """The symbol that a term shows as, with its indices and arguments."""
    shown = term.label if isinstance(term, Named) else term.member if isinstance(term, Recur) else term
    return shown if isinstance(shown, Var | Call) else None


class Vocabulary:
    """The symbols of a formula. Those of the side in hand come first, and those inside definitions last."""

    def __init__(self, terms: Sequence[Term], meaning: Callable[[list[Term], Term], Term]) -> None:
        self.terms = terms
        self.meaning = meaning
        """Given the uses of a defined name, what it means at other indices or arguments."""
        self.shown = list(dict.fromkeys(visible(*terms)))
        self.uses: dict[str, list[Term]] = {}
        hidden = (Var(symbol) for symbol in unknowns(*terms) if not symbol.family and symbol.arguments is None)
        # While a derivative by a defined name is taken, a fresh symbol stands in for it, and is spelt alike.
        self.stand_ins = {term.symbol for term in walk(*terms) if isinstance(term, At)}.difference(unknowns(*terms))
        for term in sorted(dict.fromkeys((*self.shown, *walk(*terms), *hidden)), key=self._is_passing):
            if isinstance(term, Named) and isinstance(term.label, Pow) and term.label.exponent == TWO:
                term = Named(term.label.base, Apply("sqrt", (term.value,)))  # σ, where σ² is defined
            if use := head(term):
                for name in dict.fromkeys(names_of(use.symbol)):
                    self.uses.setdefault(name, []).append(term)
        self.stems = {name.split("_")[0] for name in self.uses}

    def _is_passing(self, term: Term) -> bool:
        return not self.stand_ins.isdisjoint(free_symbols(term))

    def known(self) -> list[str]:
        return sorted({names_of(use.symbol)[0] for use in map(head, self.shown) if use})

    def range_of(self, name: str) -> Over | None:
        """The range that the formula gives to a bound index of this name."""
        overs = (term.over for term in self.shown if isinstance(term, Big))
        return next((over for over in overs if name in names_of(over.symbol)), None)

    def find(self, name: str, indices: tuple[Term, ...], arguments: tuple[Term, ...] | None) -> Term | None:
        """`name[indices](arguments)`. Indices beyond those that pick a member of a family pick an entry."""
        uses = self.uses.get(name, [])
        matrices = [term for term in self.uses.get(name.capitalize(), ()) if indices and _axes(term) == 2]  # w of W
        fitting = [(term, *found) for term in (*uses, *matrices) if (found := _written(term, indices, arguments))]
        if not fitting:
            bare = not indices and arguments is None
            return next((term for term in uses if bare and isinstance(term, Named)), None)
        term, label, rest = min(fitting, key=lambda one: self._misfit(*one))
        if label == head(term):
            member = term
        elif isinstance(term, Named | Recur):
            member = self.meaning([other for other in uses if isinstance(other, Named | Recur)], label)
        else:
            member = label
        return self.entry(member, rest) if rest else member

    def derivative(self, body: Term, variable: Term) -> Term:
        """One by a defined name holds that name as the variable, which only the LaTeX's reader can arrange."""
        if not isinstance(variable, Named):
            return Derivative(body, variable)
        uses: list[Term] = [
            term for term in self.shown if isinstance(term, Named) and isinstance(term.label, Derivative)
        ]
        return self.meaning(uses, Derivative(body, variable.label))

    def _misfit(self, term: Term, label: Var | Call, rest: tuple[Term, ...]) -> int:
        """x[j] may be a member of a family or an entry of a vector: prefer what the LaTeX shows, indexed alike."""
        use = head(term)
        assert use is not None
        if self._is_passing(term):
            return 3
        if rest:
            shown = [use.indices + one.indices for one in self.shown if isinstance(one, Entry) and one.array == term]
        else:
            shown = [use.indices] if term in self.shown else []
        return 0 if _letters(label.indices + rest) in map(_letters, shown) else 1 if shown else 2

    def entry(self, array: Term, indices: tuple[Term, ...]) -> Term | None:
        """Counted from wherever the LaTeX counts that array's entries."""
        if len(indices) != _axes(array):
            return None
        use = head(array)
        for part in (*self.shown, *walk(*self.terms)):
            other = head(part.array) if isinstance(part, Entry) and len(part.indices) == len(indices) else None
            if isinstance(part, Entry) and use and other and other.symbol == use.symbol:
                return Entry(array, indices, part.origins)
        return Entry(array, indices, (1,) * len(indices))


def _axes(term: Term) -> int:
    return 0 if not shape_of(term) else 1 if is_column(term) or is_row(term) else 2


def _written(
    term: Term, indices: tuple[Term, ...], arguments: tuple[Term, ...] | None
) -> tuple[Var | Call, tuple[Term, ...]] | None:
    """The symbol of `term` at these indices and arguments, and the indices left over for an entry; if they fit it."""
    use = head(term)
    assert use is not None
    slots, count, given = use.symbol.slots, len(use.indices), arguments or ()
    if isinstance(use, Var) and "(" in slots:  # a function of whole numbers, such as V(s), is held as a family
        indices, given = indices + given, ()
    own = use.arguments if isinstance(use, Call) else ()
    if len(given) == len(own) - slots[count:].count("_"):  # f(x) for f_θ(x)
        given = own[: len(own) - len(given)] + given
    if len(given) != len(own) or len(indices) - count not in (0, _axes(term)):
        return None
    upper_first = sorted(range(count), key=lambda place: not "".join(slots[place : place + 1]).startswith("^"))
    picked = tuple(indices[upper_first.index(place)] for place in range(count))
    if isinstance(use, Var):
        return Var(use.symbol, picked), indices[count:]
    fits = isinstance(term, Named) or list(map(shape_of, given)) == list(map(shape_of, own))
    return (Call(use.symbol, given, picked), indices[count:]) if fits else None


def _letters(indices: tuple[Term, ...]) -> list[str]:
    return [index.symbol.name if isinstance(index, Var) else "" for index in indices]
