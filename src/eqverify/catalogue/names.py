"""The plain names by which a SymPy form refers to a formula's symbols: `y_hat` for ŷ, `x[i, j]` for xⱼ⁽ⁱ⁾."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from ..core.shapes import is_column, is_row, shape_of
from ..core.terms import Big, Call, Entry, Named, Over, Symbol, Term, Var
from ..core.tree import children, unknowns, walk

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


def names_of(symbol: Symbol) -> list[str]:
    if symbol.template:
        return [plain(re.sub(r"#\d", "", symbol.template))]
    bases = [plain(symbol.name), plain(symbol.entry)] + ([plain(symbol.name) + "_bold"] if symbol.shape else [])
    sub, sup = plain(symbol.sub), plain(symbol.sup)
    return ["_".join(filter(None, (base, *marks))) for base in bases if base for marks in ((sub, sup), (sup, sub))]


def visible(*terms: Term) -> Iterator[Term]:
    """The subterms that a reader sees: a defined name and its arguments, but not what it means."""
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        yield term
        shown = term.label if isinstance(term, Named) and head(term) is not None else term
        pending.extend(reversed(list(children(shown))))


def head(term: Term) -> Var | Call | None:
    """The symbol that a term shows as, with its indices and arguments."""
    shown = term.label if isinstance(term, Named) else term
    return shown if isinstance(shown, Var | Call) else None


def arguments_of(use: Var | Call) -> tuple[Term, ...]:
    return use.arguments if isinstance(use, Call) else ()


class Vocabulary:
    """The symbols of a formula. Those of the side in hand come first, and those inside definitions last."""

    def __init__(self, terms: Sequence[Term], meaning: Callable[[list[Term], Var | Call], Term]) -> None:
        self.terms = terms
        self.meaning = meaning
        """Given the uses of a defined name, what it means at other indices or arguments."""
        self.shown = list(dict.fromkeys(visible(*terms)))
        self.uses: dict[str, list[Term]] = {}
        hidden = (Var(symbol) for symbol in unknowns(*terms) if not symbol.family and symbol.arguments is None)
        for term in dict.fromkeys((*self.shown, *walk(*terms), *hidden)):
            if use := head(term):
                for name in dict.fromkeys(names_of(use.symbol)):
                    self.uses.setdefault(name, []).append(term)

    def known(self) -> list[str]:
        return sorted({names_of(use.symbol)[0] for use in map(head, self.shown) if use})

    def range_of(self, name: str) -> Over | None:
        """The range that the formula gives to a bound index of this name."""
        overs = (term.over for term in self.shown if isinstance(term, Big))
        return next((over for over in overs if name in names_of(over.symbol)), None)

    def find(self, name: str, indices: tuple[Term, ...], arguments: tuple[Term, ...] | None) -> Term | None:
        """`name[indices](arguments)`. Indices beyond those that pick a member of a family pick an entry."""
        fitting = []
        for term in self.uses.get(name, ()):
            use = head(term)
            assert use is not None
            count, extra = len(use.indices), len(indices) - len(use.indices)
            if extra in (0, _axes(term)) and len(arguments_of(use)) == len(arguments or ()):
                fitting.append((self._misfit(term, use, indices), len(fitting), term, use, count))
        if not fitting:
            bare = not indices and arguments is None
            return next((term for term in self.uses.get(name, ()) if bare and isinstance(term, Named)), None)
        *_, term, use, count = min(fitting)
        order = _upper_first(use)
        picked = tuple(indices[order.index(place)] for place in range(count))
        label = Var(use.symbol, picked) if isinstance(use, Var) else Call(use.symbol, arguments or (), picked)
        alike = [other for other in self.uses[name] if isinstance(other, Named)]
        member = term if label == use else self.meaning(alike, label) if isinstance(term, Named) else label
        return self.entry(member, indices[count:]) if indices[count:] else member

    def _misfit(self, term: Term, use: Var | Call, indices: tuple[Term, ...]) -> int:
        """x[j] may be a member of a family or an entry of a vector: prefer what the LaTeX shows, indexed alike."""
        own = tuple(use.indices[place] for place in _upper_first(use))
        if len(indices) == len(own):
            written = [own] if term in self.shown else []
        else:
            written = [own + part.indices for part in self.shown if isinstance(part, Entry) and part.array == term]
        return 0 if _letters(indices) in map(_letters, written) else 1 if written else 2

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


def _upper_first(use: Var | Call) -> list[int]:
    slots = use.symbol.slots
    return sorted(range(len(use.indices)), key=lambda place: not "".join(slots[place : place + 1]).startswith("^"))


def _letters(indices: tuple[Term, ...]) -> list[str]:
    return [index.symbol.name if isinstance(index, Var) else "" for index in indices]
