"""What a given declares: memberships such as `x ∈ ℝⁿ`, signatures, and phrases such as "is symmetric"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import combinations

from ..latex import syntax as s
from ..memory import remembered
from .names import Mention, Name, is_dots, is_usual_index, items_of, literal_of, mention_of, product, unbracketed
from .records import Declaration, Property, Quality, head_of, listed

ENTRYWISE = Name("otimes")
_KINDS = {
    "scalar": "space",
    "real": "space",
    "number": "space",
    "vector": "vector",
    "matrix": "matrix",
    "square": "square",
    "function": "function",
    "integer": "integer",
    "random": "random",
    "constant": "constant",
    "dual unit": "dual",
    "broadcast": "broadcast",
    "name": "name",
    "opaque": "opaque",
    "entrywise": "entrywise",
    "elementwise": "entrywise",
}
_MATRIX_WORDS = (
    "skew symmetric",
    "antisymmetric",
    "symmetric",
    "positive definite",
    "positive semidefinite",
    "negative definite",
    "orthogonal",
    "diagonal",
    "invertible",
    "idempotent",
)
_WORDS = (*_MATRIX_WORDS, "positive", "negative", "nonnegative", "nonzero", "independent", "iid", "unit", *_KINDS)
_SYNONYMS = (
    (r"semi definite", "semidefinite"),
    (r"non ?singular", "invertible"),
    (r"non (negative|zero)", r"non\1"),
    (r"matrices", "matrix"),
    (r"orthonormal", "orthogonal"),
    (r"i\.i\.d\.?|independent and identically distributed", "iid"),
    (r"(element|entry) wise", "entrywise"),
    (r"\b(vector|scalar|function|integer|constant|name|number|variable|unit)s\b", r"\1"),
    (r"\b(is|are|be|an?|and|all|column|variable|smooth|differentiable|mutually|valued|dimensional)\b|[,.]", " "),
)
_QUALITY = re.compile(
    r"(?:#(?P<before>\d) )?(?P<word>(?:strongly |strictly )?(?:convex|concave)|smooth|lipschitz(?: continuous)?)"
    r"(?P<gradient> gradients?)?(?: with (?:constant|parameter|modulus) #(?P<after>\d))?"
)
_FILLERS = re.compile(r"\b(is|are|be|has|have|an?|and|functions?|(twice |continuously )*differentiable)\b|[,.]")
_ANY_WORD = re.compile("|".join(sorted(_WORDS, key=len, reverse=True)))


def phrase(parts: tuple[s.Node, ...], source: str) -> tuple[list[Declaration], list[s.Node]] | None:
    """The declarations and the conditions of a phrase; None if any of its words is unknown."""
    if len(parts) < 2 or isinstance(parts[0], s.Text) or not isinstance(parts[1], s.Text):
        return None
    subjects, rest = list(items_of(parts[0])), list(parts[1:])
    while len(rest) > 2 and rest[0] == s.Text("and"):
        subjects, rest = [*subjects, *items_of(rest[1])], rest[2:]
    text = " ".join(part.text for part in rest if isinstance(part, s.Text)).lower().replace("-", " ")
    formulas = [part for part in rest if not isinstance(part, s.Text)]
    if stated := _of_functions(subjects, rest) or _of_chance(parts, subjects, text, formulas):
        return _random(subjects, source) if isinstance(stated[0], s.Chain) or "random" in text else [], stated
    if subjects == [s.Mark("otimes")]:
        entrywise = re.search(r"(entry|element) ?wise", text)
        return ([Declaration(Mention(ENTRYWISE), "entrywise", source)], []) if entrywise else None
    named = [found for subject in listed(s.Listing(tuple(subjects), ())) if (found := _subject(subject))]
    if origin := re.fullmatch(r"(?:counts?|(?:is|are) (?:counted|indexed)) from ?(\d?)", text):
        first = int(origin[1]) if origin[1] else literal_of(formulas[0]) if formulas else None
        return None if first is None else ([Declaration(m, "origin", source, value=first) for m in named], [])
    if re.fullmatch(r"depends? on|(is an?|are) functions? of", text) and len(formulas) == 1:
        return [Declaration(mention, "depends", source, items_of(formulas[0])) for mention in named], []
    for pattern, plain in _SYNONYMS:
        text = re.sub(pattern, plain, text)
    text = " ".join(text.split())
    words = _ANY_WORD.findall(text)
    if not words or _ANY_WORD.sub("", text).strip() or len(formulas) > 1:
        return None
    kinds = [_KINDS[word] for word in words if word in _KINDS]
    if "square" in words and {"number", "integer"} & set(words):
        return None
    if _describes_functions(named, words):
        return [Declaration(mention, kind, source) for mention in named for kind in ("function", "opaque")], []
    if {"vector", "matrix", "square", "function"} & set(kinds) or set(words) & set(_MATRIX_WORDS):
        kinds = [kind for kind in kinds if kind != "space"]
    vectors = "orthogonal" in words and "matrix" not in words and not any(one.name.capital for one in named)
    kinds += ["square"] * bool(set(words) & set(_MATRIX_WORDS) and not vectors) + ["random"] * bool(
        {"independent", "iid"} & set(words)
    )
    declarations = [Declaration(mention, kind, source) for mention in named for kind in kinds]
    if formulas:
        sizes = sizes_in(formulas[0])
        if not {"vector", "matrix"} & set(kinds):
            return None
        declarations += [Declaration(mention, "space", source, sizes) for mention in named]
    span = {"start": parts[0].start, "end": parts[-1].end}
    return declarations, [Property(tuple(subjects), word, **span) for word in words if word not in _KINDS]


def _of_functions(subjects: Sequence[s.Node], rest: Sequence[s.Node]) -> list[s.Node]:
    """The qualities of a phrase such as "is convex and L-smooth in x"; none if it has other words too."""
    formulas = [part for part in rest if not isinstance(part, s.Text)]
    text = " ".join(part.text.lower() if isinstance(part, s.Text) else f"#{formulas.index(part)}" for part in rest)
    text = " ".join(text.replace("-", " ").split())
    by = re.search(r" (?:in|with respect to) #(\d)$", text)
    text = text[: by.start()] if by else text
    found = list(_QUALITY.finditer(text))
    if not found or _FILLERS.sub("", _QUALITY.sub("", text)).strip():
        return []
    stated: list[s.Node] = []
    for one in found:
        place = one["before"] or one["after"]
        word = "smooth" if one["gradient"] else one["word"].removeprefix("strongly ").removesuffix(" continuous")
        if (one["word"].startswith("strongly") or word in ("smooth", "lipschitz")) != bool(place):
            if word != "smooth" or one["gradient"]:
                return []
            continue
        constant, variable = (formulas[int(at)] if at else None for at in (place, by and by[1]))
        stated += [
            Quality(subject, word, constant, variable, start=subject.start, end=rest[-1].end) for subject in subjects
        ]
    return stated


def _of_chance(
    parts: Sequence[s.Node], subjects: Sequence[s.Node], text: str, formulas: Sequence[s.Node]
) -> list[s.Node]:
    start, end = parts[0].start, parts[-1].end
    if re.fullmatch(r"(is|are|forms?) an? markov (chain|process)|(is|are) markov(ian)?", text) and not formulas:
        chained = subjects[0].sides if isinstance(subjects[0], s.Chain) else subjects
        return [Property(tuple(chained), "markov", start=start, end=end)]
    if re.fullmatch(r"(is|are) (an? )?(discrete|continuous)( random)?( variables?)?", text) and not formulas:
        letters = [one.name.letter.lower() if one else "f" for one in map(mention_of, subjects)]
        if "random" in text or "discrete" in text or set(letters) <= set("xyz"):
            return [Property(tuple(subjects), "discrete" if "discrete" in text else "continuous", start=start, end=end)]
    if re.fullmatch(r"are (pairwise |mutually )?(disjoint|exclusive)( events)?", text) and not formulas:
        both = (s.Sum((s.Operator(""), s.Operator("cap")), pair) for pair in combinations(subjects, 2))
        return [s.Chain((one, s.Mark("emptyset")), (s.Operator("="),), start=start, end=end) for one in both]
    if re.fullmatch(r"(is|are) (conditionally )?independent( of)?( given| conditioned on)?", text):
        sides = [*subjects, *formulas]
        if formulas and len(sides) == 2 + text.endswith(("given", "on")) and ("of" in text) == (len(subjects) == 1):
            return [
                s.Chain(tuple(sides), (s.Operator("perp"), s.Operator("|"))[: len(sides) - 1], start=start, end=end)
            ]
    return []


def _random(subjects: Sequence[s.Node], source: str) -> list[Declaration]:
    return [Declaration(one, "random", source) for subject in subjects if (one := mention_of(subject))]


def _describes_functions(named: list[Mention], words: list[str]) -> bool:
    """A symmetric or a positive function is not a matrix or a number of that kind. What is said of it is not used."""
    letters = {one.name.letter if one.name.bare else "" for one in named}
    qualities = set(words) - {"function", "real", "scalar", "opaque", "name"}
    if "function" in words:
        return bool(qualities - {"vector", "matrix", "entrywise", "elementwise", "random"})
    if (qualities - {"constant"}) & _KINDS.keys() or {"real", "scalar"} & set(words) or not letters or not qualities:
        return False
    return letters <= {"f"} or (letters <= {"f", "g", "h", "k"} and qualities <= set(_MATRIX_WORDS))


def _subject(node: s.Node) -> Mention | None:
    if isinstance(node, s.Product) and all(isinstance(factor, s.Letter) for factor in node.factors):
        return mention_of(s.Word("".join(getattr(factor, "name", "") for factor in node.factors)))
    head = head_of(node)
    return head.mention.plain if head else None


def sizes_in(node: s.Node) -> tuple[s.Node, ...]:
    """`m × n` as two sizes."""
    node = unbracketed(node)
    if not isinstance(node, s.Product):
        return (node,)
    groups = [[node.factors[0]]]
    for sign, factor in zip(node.operators, node.factors[1:], strict=True):
        if sign.name in ("times", "*"):
            groups.append([])
        groups[-1].append(factor)
    return tuple(product(group) for group in groups)


def space(node: s.Node) -> tuple[s.Node, tuple[s.Node, ...]] | None:
    """A set of numbers or arrays: the set that each entry is in, and the sizes."""
    base, sub, sup = (node.base, node.sub, node.sup) if isinstance(node, s.Scripts) else (node, None, None)
    if isinstance(base, s.Scripts) and not sub and (inner := space(base)) and sup and not inner[1]:
        return inner[0], sizes_in(sup)
    if sub == s.Number("0") and sup == s.Mark("+"):
        sup = s.Chain((s.Blank(), sub), (s.Operator(">="),))
    if isinstance(sup, (s.Mark, s.Chain)):
        sub, sup = sup, None
    sizes = sizes_in(sup) if sup else ()
    match base:
        case s.Letter("R" | "N" | "Z" | "Q" as letter, "bb" | "bf" | "rm" | "cal" | "") if base.font or sup:
            if base.font == "bb" or letter == "R":
                return s.Scripts(s.Letter(letter, "bb"), sub), sizes
        case s.Word("Re"):
            return s.Scripts(s.Letter("R", "bb"), sub), sizes
        case s.Letter("S", "bb" | "bf") if len(sizes) == 1:
            return s.Scripts(s.Letter("S", "bb"), sub), sizes * 2
        case s.Brackets("{", body, "}") if not sub and not any(isinstance(i, s.Chain) for i in items_of(body)):
            return base, sizes
        case s.Brackets("(" | "[" | "]", s.Listing((_, _)), ")" | "]" | "[") if not sub:
            return base, sizes
        case s.Brackets("[", body, "]") if not sub and not isinstance(body, s.Listing):
            return base, sizes
    return None


def is_whole(entries: s.Node) -> bool:
    """Whether a set's members are integers by its form."""
    match entries:
        case s.Scripts(s.Letter("N" | "Z")):
            return True
        case s.Brackets("{", body):
            return any(map(is_dots, items_of(body)))
        case s.Brackets("[", body):
            return not isinstance(body, s.Listing)
    return False


def declarations(node: s.Node, source: str) -> list[Declaration]:
    """What a condition says of the kinds and shapes of its names."""
    match node:
        case s.Chain((left, right), (s.Operator("in"),)) if found := space(right):
            entries, sizes = found
            named = [head for item in listed(left) if (head := head_of(item)) and not head.mention.power]
            # That the entries of x are 0 or 1 does not say whether x is a number or an array.
            shaped = bool(sizes) or isinstance(entries, s.Scripts)
            result = [
                Declaration(head.mention, "space" if head.arguments is None else "function", source, sizes)
                for head in named
                if shaped or not head.mention.name.bold
            ]
            return result + [Declaration(head.mention, "integer", source) for head in named if is_whole(entries)]
        case s.Chain((left, right), (s.Operator("="),)) if any(map(is_dots, items_of(right))):
            return [Declaration(one, "integer", source) for item in listed(left) if (one := mention_of(item))]
        case s.Chain((left, domain, value), (s.Operator(":"), s.Operator("to" | "mapsto"))):
            factors = sizes_in(domain) if isinstance(domain, s.Product) else (domain,)
            inputs = tuple(found[1] if (found := space(factor)) else None for factor in factors)
            sizes = found[1] if (found := space(value)) else ()
            heads = filter(None, map(head_of, listed(left)))
            return [Declaration(head.mention, "function", source, sizes, inputs) for head in heads]
        case s.Chain((left, right), (s.Operator("succ" | "succeq" | "prec" | "preceq"),)):
            return [Declaration(one, "square", source) for item in listed(left) if (one := mention_of(item))]
        case s.Chain((left, _), (s.Operator("sim"),)) | s.Chain((left, _, _), (s.Operator("|"), s.Operator("sim"))):
            return [Declaration(one, "random", source) for item in listed(left) if (one := mention_of(item))]
        case s.Chain((left, right), (s.Operator("=" | ":=" | "equiv"),)):
            name, call = mention_of(left), head_of(right)
            if name and _names_entries(name, right):
                return [Declaration(name, "matrix", source)]
            if name and call and call.arguments and call.mention == name:
                return [Declaration(name, "depends", source, call.arguments)]
    return []


def _names_entries(array: Mention, node: s.Node) -> bool:
    """A = (aᵢⱼ)."""
    entry = mention_of(node.body) if isinstance(node, s.Brackets) and node.left in "([" else None
    if entry is None or entry.power or not array.simple or entry.name.letter.lower() != array.name.letter.lower():
        return False
    return len(entry.below) == 2 and all(map(is_usual_index, entry.below))


@remembered
def only_declares(node: s.Node) -> bool:
    """Whether nothing is left to assume once a condition's declarations are taken."""
    match node:
        case s.Chain((left, right), (s.Operator("in"),)) if found := space(right):
            plain = found[0] in [s.Scripts(s.Letter(letter, "bb")) for letter in "RZ"]
            return plain and all(mention_of(item) for item in listed(left))
        case s.Chain((_, _, value), (s.Operator(":"), s.Operator("to" | "mapsto"))):
            found = space(value)
            return found is None or found[0] == s.Scripts(s.Letter("R", "bb"))
    return any(declaration.kind in ("depends", "matrix") for declaration in declarations(node, ""))
