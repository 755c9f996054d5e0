"""What a sentence's words say that its symbols are, as givens: "A is symmetric", "σ the logistic function"."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from ..steps import Kind

Formulas = Callable[[int], str]
"""The LaTeX of each formula, by its number."""

SLOT = r"\ue000\d+\ue001"
"""A formula, as a word of a sentence."""
NUMBERED = re.compile(r"\ue000(\d+)\ue001")
_SLOTS = rf"{SLOT}(?:(?:,| and|, and) {SLOT}){{0,8}}"
_BREAK = (
    r"(?:of|for|with|in|on|at|to|from|by|that|which|whose|where|such|if|when|then|so|but|as|or|than|is|are"
    rf"|and {SLOT}(?!-))"
)
_PREDICATE = re.compile(rf"({_SLOTS}) (?:is|are|be|denotes?)((?:,? (?!{_BREAK}\b)(?:{SLOT}(?:-\w+)?|[\w-]+)){{1,8}})")
_APPOSITION = re.compile(
    rf"((?:(?:symmetric|positive|(?:semi-?)?definite|orthogonal|diagonal|invertible|square|random|real|independent|{SLOT})"
    rf"[ -]){{0,5}}(?:matrix|matrices|vectors?|variables?|scalars?|integers?|constants?)) ({_SLOTS})",
    re.IGNORECASE,
)
_NAMED_AFTER = re.compile(rf"(?:\band|,|\bwith) ({SLOT}) (the(?: [\w-]+){{1,3}})")
"""As in "let r be the reward and σ the logistic function"."""
_NAMED_BEFORE = re.compile(rf"((?:(?:{SLOT}-)?[\w-]+ ){{1,2}}function) ({SLOT})")
_OBJECT = re.compile(r"\b(?:of|in|on|to|by|with|from|between|at|over) $")
_LETTER = r"(?:\\[a-zA-Z]+\s*(?:\{\s*\\?[a-zA-Z]+\s*\}| [a-zA-Z])?|[^\W\d_])"
_NAME = re.compile(rf"\s*({_LETTER}(?:\s*,\s*{_LETTER}){{0,8}})\s*(?:[,.]?\s*$|\\in\b)")
_SIZE = re.compile(r"\s*\(?(\w+)\s*\\times\s*(\w+)\)?\s*")

_SYMMETRIC = r"\b(?:covariance|kernel|gram|hessian|precision) matri"
_NEGATION = re.compile(r"\b(?:not|no|never|non)\b")
_KINDS = (
    (r"\brandom (?:variable|vector|matri)", "random"),
    (r"\bmatri(?:x|ces)$", "a matrix"),
    (r"(?<!row )\bvectors?$", "a vector"),
    (r"\bscalars?$|\breal numbers?$", "a scalar"),
    (r"\bintegers?$", "an integer"),
)
_PROPERTIES = (
    (r"(?<!skew.)(?<!anti.)\bsymmetric(?! about| around)|" + _SYMMETRIC, "symmetric"),
    (r"\bpositive[ -]definite", "positive definite"),
    (r"\bpositive[ -]semi-? ?definite|\bpsd\b", "positive semidefinite"),
    (r"\bortho(?:gonal|normal) matri", "orthogonal"),
    (r"\bdiagonal(?:$| matri)", "diagonal"),
    (r"\bpositive(?:$| (?:real|number|constant|scalar|integer))", "positive"),
    (r"\bindependent(?:$| and| random)|\bi\.?i\.?d\b", "independent"),
)
_FUNCTIONS = {
    r"(?:logistic|(?:logistic )?sigmoid)(?: (?:activation|function)\b|(?! \w))": r"\frac{1}{1 + e^{-t}}",
    r"(?:relu|rectifier)\b": r"\max(0, t)",
    r"softplus\b": r"\log(1 + e^t)",
    r"hyperbolic tangent\b": r"\tanh t",
}
_OF_NORMAL = re.compile(rf"({_SLOTS}) (?:is|are|be|denotes?) ([\w .,-]{{0,120}})")
_NORMAL = re.compile(r"\b(?:standard|unit) (?:normal|gaussian)")
_LAW_FUNCTIONS = re.compile(
    r"(?P<cumulative>cumulative \w+|(?<!probability )distribution function|c\.?d\.?f)"
    r"|density|probability distribution|p\.?d\.?f"
)
_NORMAL_CDF = r"\frac{1}{2} \left(1 + \operatorname{erf}\left(\frac{t}{\sqrt{2}}\right)\right)"
_NORMAL_PDF = r"\frac{1}{\sqrt{2 \pi}} \exp\left(-\frac{t^2}{2}\right)"
_CALLED = re.compile(rf"\s*({_LETTER})\s*(?:\((?:\\cdot|[a-z ]+)\))?\s*(?:[,.]?\s*$|:|\\colon)")
_QUALITY = re.compile(
    rf"(?:({SLOT}) ?-? ?)?\b((?<!-)(?:strongly |strictly )?(?:convex|concave)|smooth|lipschitz)\b(?! (?:set|hull|comb))"
)
_DERIVATIVE = re.compile(
    rf"({SLOT}) (?:is|be|denotes?) the (jacobian|hessian|gradient)(?: matrix| vector)? of (?:\w+ ){{0,2}}?({SLOT})"
    rf"(?: (?:with respect to|w\.r\.t\.?) ({SLOT}))?",
    re.IGNORECASE,
)
_BLOCKS = re.compile(
    rf"({_SLOTS}) (?:are|be|denote) (?:\w+ ){{0,2}}(?:blocks|submatrices) of ((?:[\w-]+ ){{0,4}}matrix)"
)
_BLOCK = re.compile(r"((?:\\[a-zA-Z]+\s*)?\{?\\?[a-zA-Z]+\}?)_\{(\\?\w+|\*),? ?(\\?\w+|\*)\}")
_UNRELATED = re.compile(rf"({SLOT}) (?:is|are|be) independent of (?:\w+ ){{0,3}}({SLOT})")
_RANDOM = re.compile(rf"\s*({_LETTER})\s*\\sim")


def described(text: str, latex: Formulas) -> Iterator[tuple[str, Kind]]:
    """Each given that a sentence's words state, with its kind."""
    for subjects, words in _descriptions(text):
        yield from _givens(subjects, words, latex)
        yield from _of_functions(subjects, words, latex)

    def spelt(slot: str | None) -> str:
        return latex(int(slot[1:-1])).strip(" ,.") if slot else ""

    for found in _OF_NORMAL.finditer(text):
        names = [_CALLED.match(latex(int(number))) for number in NUMBERED.findall(found[1])]
        yield from _of_normal(names, found[2].lower())
    for found in _DERIVATIVE.finditer(text):
        yield from _derivative(found[2].lower(), *map(spelt, found.group(1, 3, 4)))
    for found in _BLOCKS.finditer(text):
        blocks = [one for slot in NUMBERED.findall(found[1]) for one in _BLOCK.findall(latex(int(slot)))]
        yield from _blocks(blocks, symmetric=bool(re.search(f"symmetric|{_SYMMETRIC}", found[2].lower())))
    for found in _UNRELATED.finditer(text):
        random, other = _RANDOM.match(spelt(found[1])), _NAME.match(spelt(found[2]))
        if random and other:
            yield rf"{random[1]} \perp {other[1]}", "condition"


def _of_functions(subjects: str, words: str, latex: Formulas) -> Iterator[tuple[str, Kind]]:
    words = words.lower()
    for number in NUMBERED.findall(subjects) if not _NEGATION.search(words) else ():
        if not (name := _CALLED.match(latex(int(number)))):
            continue
        for pattern, body in _FUNCTIONS.items():
            if re.match(rf"(?:the |an? )?(?:standard |usual )?{pattern}", words):
                yield f"{name[1]}(t) = {body}", "function"
        for constant, quality in _QUALITY.findall(words) if not re.search(r"\b(?:set|hull|domain|cone)", words) else ():
            if constant:
                yield rf"{name[1]} \text{{ is }} {latex(int(constant[1:-1]))}\text{{-{quality}}}", "condition"
            elif quality in ("convex", "concave") and name[1].islower():
                yield rf"{name[1]} \text{{ is {quality}}}", "condition"


def _of_normal(names: list[re.Match[str] | None], words: str) -> Iterator[tuple[str, Kind]]:
    """As in "φ and Φ are the density and the distribution function of the standard normal"."""
    kinds = list(_LAW_FUNCTIONS.finditer(words))
    if _NORMAL.search(words) and len(kinds) == len(names) and not re.search("inverse|quantile|multivariate|log", words):
        for name, kind in zip(names, kinds, strict=True):
            if name:
                yield f"{name[1]}(t) = {_NORMAL_CDF if kind['cumulative'] else _NORMAL_PDF}", "function"


def _derivative(word: str, name: str, function: str, variable: str) -> Iterator[tuple[str, Kind]]:
    if not _NAME.fullmatch(name):
        return
    yield rf"{name} \text{{ is a {'vector' if word == 'gradient' else 'matrix'}}}", "declaration"
    if word == "hessian":
        yield rf"{name} \text{{ is symmetric}}", "condition"
    if variable and word == "jacobian":
        yield rf"{name} = \frac{{\partial {function}}}{{\partial {variable}}}", "abbreviation"
    elif variable:
        yield rf"{name} = \nabla{'^2' * (word == 'hessian')}_{{{variable}}} {function}", "abbreviation"


def _blocks(blocks: list[tuple[str, str, str]], *, symmetric: bool) -> Iterator[tuple[str, Kind]]:
    """In a symmetric matrix, the block in row b and column a is the transpose of that in row a and column b."""
    for letter, row, column in blocks:
        name = f"{letter}_{{{row} {column}}}"
        yield rf"{name} \text{{ is a matrix}}", "declaration"
        if symmetric and (row <= column or (letter, column, row) not in blocks):
            yield rf"{letter}_{{{column} {row}}} = {name}^\top", "condition"


def _descriptions(text: str) -> Iterator[tuple[str, str]]:
    """Formulas, with the words that describe them."""
    for found in _PREDICATE.finditer(text):
        # In "the square of x is positive", x is not the subject.
        if not _OBJECT.search(text[max(found.start() - 12, 0) : found.start()]):
            yield found[1], found[2].strip()
    for found in _APPOSITION.finditer(text):
        yield found[2], found[1]
    for found in _NAMED_AFTER.finditer(text):
        yield found[1], found[2]
    for found in _NAMED_BEFORE.finditer(text):
        yield found[2], found[1]


def _givens(subjects: str, words: str, latex: Formulas) -> Iterator[tuple[str, Kind]]:
    matches = [_NAME.match(latex(int(number))) for number in NUMBERED.findall(subjects)]
    names = ", ".join(match[1] for match in matches if match)
    words = words.lower()
    if not names or _NEGATION.search(words):
        return
    sizes = [size for number in NUMBERED.findall(words) if (size := _SIZE.fullmatch(latex(int(number))))]
    for pattern, kind in _KINDS:
        if not re.search(pattern, words):
            continue
        if sizes and kind in ("a matrix", "a vector"):
            yield rf"{names} \in \mathbb{{R}}^{{{sizes[0][1]} \times {sizes[0][2]}}}", "declaration"
        else:
            yield rf"{names} \text{{ is {kind}}}", "declaration"
    for pattern, quality in _PROPERTIES:
        if re.search(pattern, words):
            yield rf"{names} \text{{ is {quality}}}", "condition"
