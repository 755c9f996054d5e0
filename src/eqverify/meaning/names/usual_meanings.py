"""Letters that custom gives a meaning, though nothing defines them: Φ(x), B(a, b), Cₙᵏ, a unit after a number."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from ...core import terms as t
from ...core.functions import apply
from ...core.shapes import is_matrix, shape_of
from ...core.terms import ONE, TWO, Term
from ...core.tree import free_symbols
from ...latex import syntax as s
from ...notation.letters import CONSTANT_CAPITALS, COUNT_LETTERS, SPECIAL_FUNCTIONS, SPECTRAL_FUNCTIONS
from ...notation.names import Mention, Name, is_index, is_usual_index, literal_of, mention_of, mentions
from ...notation.records import Head
from ..state import conventions
from ..state.context import Context
from .indices import read_index, read_whole
from .symbols import is_array

_UNITS = frozenset(
    {
        "m",
        "km",
        "cm",
        "mm",
        "nm",
        "s",
        "ms",
        "min",
        "h",
        "hr",
        "g",
        "kg",
        "mg",
        "k",
        "K",
        "M",
        "Hz",
        "kHz",
        "MHz",
        "GHz",
    }
    | {
        "B",
        "KB",
        "kB",
        "MB",
        "GB",
        "TB",
        "KiB",
        "MiB",
        "GiB",
        "bit",
        "bits",
        "byte",
        "bytes",
        "nat",
        "nats",
        "dB",
        "rad",
    }
)
_DELTA, _SMALL_DELTA = Name(r"\Delta"), Name(r"\delta")


def _normal_distribution(x: Term) -> Term:
    return t.Div(t.Add((ONE, apply("erf", t.Div(x, apply("sqrt", TWO))))), TWO)


def _normal_density(x: Term) -> Term:
    return t.Div(apply("exp", t.Neg(t.Div(t.Pow(x, TWO), TWO))), apply("sqrt", t.Mul((TWO, t.Const("pi")))))


def _beta(a: Term, b: Term) -> Term:
    return t.Div(t.Mul((apply("gamma", a), apply("gamma", b))), apply("gamma", t.Add((a, b))))


def _condition_number(matrix: Term) -> Term | None:
    if not is_matrix(matrix):
        return None
    square = len(set(shape_of(matrix))) == 1
    return t.Mul((apply("spectral", matrix), apply("spectral", t.Inverse(matrix) if square else apply("pinv", matrix))))


_FUNCTIONS: dict[tuple[str, int], tuple[str, Callable[..., Term | None]]] = {
    (r"\Phi", 1): ("the standard normal distribution function", _normal_distribution),
    (r"\phi", 1): ("the standard normal density", _normal_density),
    (r"\varphi", 1): ("the standard normal density", _normal_density),
    (r"\sigma", 1): ("the logistic function", lambda x: apply("sigmoid", x)),
    ("B", 2): ("the beta function", _beta),
    ("C", 2): ("a binomial coefficient", lambda n, k: apply("binom", n, k)),
    ("P", 2): ("a number of arrangements", lambda n, k: t.Mul((apply("binom", n, k), apply("factorial", k)))),
}


def _is_free(cx: Context, name: Name) -> bool:
    return name not in cx.scope.definitions and name not in cx.run.scope.declarations


def _follows(cx: Context, name: Name, meaning: str) -> bool:
    return cx.departs(conventions.USUAL_MEANING, name.shown(), meaning, at=name)


def usual_call(cx: Context, head: Head) -> Term | None:
    """The value of a call, under the convention that its letter is the function which it usually names."""
    name, arguments = head.mention.name, head.arguments or ()
    found = _FUNCTIONS.get((name.letter, len(arguments)))
    if name == Name(r"\kappa") and len(arguments) == 1 and is_spectral(head):
        found = "the condition number", _condition_number
    plain = replace(name, font="").bare and name.font in ("", "rm")
    if found is None or not plain or head.mention.indices or set(head.separators) - {","} or not _is_free(cx, name):
        return None
    if any(isinstance(one, s.Chain | s.Logic | s.Blank | s.Mark) for one in arguments):
        return None
    counts = name.letter in ("C", "P")
    if counts and not all(_is_count(one) for one in arguments):
        return None
    if not (cx.prose or _is_shown(cx, name)) or not _follows(cx, name, found[0]):
        return None
    values = [read_whole(cx, one, natural=True) if counts else cx.read(one) for one in arguments]
    return None if len(values) > 1 and any(map(shape_of, values)) else found[1](*values)


def _is_shown(cx: Context, name: Name) -> bool:
    """A text says in words what σ and φ are. A claim has no words: it must define σ, and φ is any feature map or
    activation unless Φ or π stands beside it."""
    if name.letter in (r"\phi", r"\varphi"):
        return any(Name(other) in cx.facts.mentioned for other in (r"\Phi", r"\pi"))
    return name.letter != r"\sigma"


def _is_count(node: s.Node) -> bool:
    return is_index(node) and all(part.name in COUNT_LETTERS for part in s.walk(node) if isinstance(part, s.Letter))


def usual_pair(cx: Context, mention: Mention) -> Term | None:
    """Cₙᵏ and δᵢʲ, under the convention that the upper script is no power."""
    if mention.power is None or len(mention.below) != 1 or mention.name not in (Name("C"), _SMALL_DELTA):
        return None
    counts = (mention.below[0], mention.power)
    if mention.members or not all(map(_is_count, counts)) or not _is_free(cx, mention.name):
        return None
    if mention.name != Name("C"):
        kronecker = all(map(is_usual_index, counts)) and _follows(cx, mention.name, "Kronecker's")
        return t.Delta(*(read_index(cx, one) for one in counts)) if kronecker else None
    if not _follows(cx, mention.name, "a binomial coefficient"):
        return None
    below, above = counts
    larger = above == s.Letter("n") != below or (literal_of(above) or 0) > (literal_of(below) or math.inf)
    return apply("binom", *(read_whole(cx, one, natural=True) for one in ((above, below) if larger else counts)))


def imaginary_j(cx: Context) -> Term | None:
    """As engineers write it."""
    return t.Const("i") if _follows(cx, Name("j", base=s.Letter("j")), "the imaginary unit") else None


def unit_impulse(cx: Context, mention: Mention, indices: tuple[Term, ...]) -> Term | None:
    """δₙ₋ₖ, under the convention of signal processing. A δₜ or a δⱼ is an error that is passed on."""
    if mention.key != (_SMALL_DELTA, ("_",)) or not _is_free(cx, mention.name):
        return None
    if any(symbol.name in ("t", "i", "j", "l") for symbol in free_symbols(indices[0])):
        return None
    return t.Delta(indices[0], t.ZERO) if _follows(cx, mention.name, "the unit impulse") else None


def is_spectral(head: Head) -> bool:
    """λᵢ(A), ρ(AᵀA) and their kin."""
    names = [one for argument in head.arguments or () for one in mentions(argument)]
    matrix = any(one.name.capital and len(one.below) < 2 and one.name.letter not in CONSTANT_CAPITALS for one in names)
    return head.mention.name.letter in SPECTRAL_FUNCTIONS and not head.mention.name.bold and matrix


def is_particular(cx: Context, head: Head) -> bool:
    """Whether a call surely means some particular function, which a counterexample may not choose freely.

    P(A), V(X) and I(X; Y) depend on events and laws, not on values."""
    name, arguments = head.mention.name, head.arguments or ()
    undotted = replace(name, accents=tuple(one for one in name.accents if "dot" not in one), primes=0)
    if name.sub.endswith(("min", "max", "min}", "max}")) or (
        undotted in cx.scope.definitions and not head.mention.indices
    ):
        return True  # λ_max(A); or y′(1), ẋ(t) and a(2), beside a definition of y, x(t) or aₙ
    twins = (name, *name.arrays(len(arguments)))
    if all(map(is_usual_index, arguments)) and any(is_array(cx, Mention(twin)) for twin in twins if twin.capital):
        return True  # A(i, j)
    if is_spectral(head):
        return True
    if name.letter in ("P", "V", "D", "I") and not name.bold:
        letters = [part for one in arguments for part in s.walk(one) if isinstance(part, s.Letter)]
        return any(one.name.isupper() and one.font not in ("bf", "bm") for one in letters)
    return name.letter == r"\sigma" or (name.letter in SPECIAL_FUNCTIONS and name.bare and not head.mention.indices)


def notice_unit(cx: Context, number: s.Node, after: s.Node) -> None:
    """In 1 km = 1000 m the upright words are no independent variables."""
    mention = mention_of(after) if isinstance(number, s.Number) else None
    if mention is None or mention.indices or mention.name.letter not in _UNITS or not _is_free(cx, mention.name):
        return
    if isinstance(mention.name.base, s.Word) or (getattr(mention.name.base, "font", ""), mention.name.hint) == (
        "rm",
        "",
    ):
        cx.facts.opaque.add(mention.key)


def notice_operator(cx: Context, factor: s.Node) -> None:
    """Before another factor, Δ² and Δₕ are differences or a Laplacian, and a word may name an operator."""
    mention = mention_of(factor)
    if mention and (mention.name == _DELTA or (mention.name.word and not cx.prose)) and _is_free(cx, mention.name):
        cx.run.unsure_shapes += 1
        cx.facts.opaque.add(mention.frozen().key)
        cx.facts.opaque.add(mention.key)
