"""What the prose says about the formulas in it: "let A be symmetric", "solve", "a common mistake is"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

Stance = Literal["plain", "asserted", "posed", "denied"]
"""`asserted`: "show that". `posed`: "solve", "if", "up to a constant". `denied`: "it is a mistake to think that"."""


@dataclass(frozen=True)
class Slot:
    """A formula, as a word of its sentence."""

    latex: str
    display: bool


@dataclass(frozen=True)
class Sentence:
    slots: tuple[int, ...]
    """The formulas in it, by their place among all the formulas of the passage."""
    stances: tuple[Stance, ...]
    declarations: tuple[str, ...]
    """What its words say that symbols are, as givens."""
    conditions: tuple[str, ...]
    explains: bool
    """It accounts for the sentence before: "Here we used that..."."""


_SLOT = r"\ue000\d+\ue001"
_NUMBERED = re.compile(r"\ue000(\d+)\ue001")
_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\b[Ee]q)(?<!\bi\.i\.d)(?<!\bw\.r\.t)(?<!\bcf)[.!?]\s|[。！？\ue002]"
    r"|\n[ \t]*\n|\n[ \t]*(?:[-*+]|\d+\.)\s|\\item\b"
)
_MARKUP = re.compile(r"\]\([^()\s]{0,300}\)|\\(?:emph|text(?:bf|it))\b|[*_\[\]{}`]")
_STOP = re.compile(r"\.(?:\s|\\\\|\\[,;! ]|\\end\{\w+\*?\}|\\(?:label|tag)\{[^{}]*\}|\\nonumber)*$")

_DENIAL = re.compile(
    r"\b(?:mistakes?|mistaken(?:ly)?|wrong(?:ly)?|incorrect(?:ly)?|erroneous(?:ly)?|fallacy|absurd|nonsense|tempting"
    r"|contradict\w+|impossible|(?:is|are) (?:\w+ )?false|true or false"
    r"|(?:not|n't) (?:\w+ )?(?:true|hold|the case|have|mean"
    r"|imply|follow|correct)|mod|modulo|boolean|floating.point|in (?:binary|base \w+)|integer division)\b|错误|矛盾",
    re.IGNORECASE,
)
_POSING = re.compile(
    r"\b(?:solves?|solving|solutions? (?:of|to)|assum(?:e|es|ing|ption)|suppos(?:e|ing)|subject to|such that|s\.t"
    r"|satisf(?:y|ies|ying)|provided|constraints?|requir(?:e|es|ing)|if|iff|unless|whether|when(?:ever)?|until"
    r"|find (?:all|every|each|an?|the))\b|假设|满足|如果|若",
    re.IGNORECASE,
)
_LOOSENING = re.compile(
    r"\b(?:up to (?:an? )?(?:\w+ )?(?:constants?|factors?)|ignoring|dropping|neglecting|omitting|to first order"
    rf"|for (?:very |sufficiently )?(?:large|small) {_SLOT}|idempotent|is (?:an? )?(?:\w+ )?projection)|忽略|省略",
    re.IGNORECASE,
)
"""The sentence warns that its next formula is not exact, or rests on a property that is not interpreted."""
_CONCLUDING = re.compile(
    r"\b(?:then|we|so|thus|hence|therefore|gives?|yields?|follows|becomes?|is|are|equals)\b|[则得有]|那么",
    re.IGNORECASE,
)
_EXPLAINING = re.compile(
    r"^\W*(?:here|where|since|because|as|recall|note)\b|\b(?:we (?:have )?used?|uses|follows from|holds because)\b"
    r"|^其中|^这里",
    re.IGNORECASE,
)
_ASSERTING = re.compile(r"\b(?:(?:show|prove|verify|check) that|identity)\W*$", re.IGNORECASE)

_SLOTS = rf"{_SLOT}(?:(?:,| and|, and) {_SLOT}){{0,8}}"
_BREAK = (
    r"(?:of|for|with|in|on|at|to|from|by|that|which|whose|where|such|if|when|then|so|but|as|or|than|is|are|and \ue000)"
)
_PREDICATE = re.compile(rf"({_SLOTS}) (?:is|are|be|denotes?)((?:,? (?!{_BREAK}\b)(?:[\w-]+|{_SLOT})){{1,8}})")
_APPOSITION = re.compile(
    rf"((?:(?:symmetric|positive|(?:semi-?)?definite|orthogonal|diagonal|invertible|square|random|real|independent|{_SLOT})"
    rf"[ -]){{0,5}}(?:matrix|matrices|vectors?|variables?|scalars?|integers?|constants?)) ({_SLOTS})",
    re.IGNORECASE,
)
_OBJECT = re.compile(r"\b(?:of|in|on|to|by|with|from|between|at|over) $")
_LETTER = r"(?:\\[a-zA-Z]+\s*(?:\{\s*\\?[a-zA-Z]+\s*\}| [a-zA-Z])?|[^\W\d_])"
_NAME = re.compile(rf"\s*({_LETTER}(?:\s*,\s*{_LETTER}){{0,8}})\s*(?:[,.]?\s*$|\\in\b)")
_SIZE = re.compile(r"\s*\(?(\w+)\s*\\times\s*(\w+)\)?\s*")

_KINDS = (
    (r"\brandom (?:variable|vector|matri)", "random"),
    (r"\bmatri(?:x|ces)$", "a matrix"),
    (r"(?<!row )\bvectors?$", "a vector"),
    (r"\bscalars?$|\breal numbers?$", "a scalar"),
    (r"\bintegers?$", "an integer"),
)
_PROPERTIES = (
    (r"(?<!skew.)(?<!anti.)\bsymmetric(?! about| around)|\bcovariance matri", "symmetric"),
    (r"\bpositive[ -]definite", "positive definite"),
    (r"\bpositive[ -]semi-? ?definite|\bpsd\b", "positive semidefinite"),
    (r"\bortho(?:gonal|normal) matri", "orthogonal"),
    (r"\bdiagonal(?:$| matri)", "diagonal"),
    (r"\bpositive(?:$| (?:real|number|constant|scalar|integer))", "positive"),
    (r"\bindependent(?:$| and| random)|\bi\.?i\.?d\b", "independent"),
)


def sentences(passage: Sequence[str | Slot]) -> Iterator[Sentence]:
    """The sentences of a passage that hold a formula."""
    slots = [part for part in passage if isinstance(part, Slot)]
    for text in _END.split(_running_text(passage)):
        text = " ".join(_MARKUP.sub("", text).replace("~", " ").split())
        marks = list(_NUMBERED.finditer(text))
        if marks:
            denied = bool(_DENIAL.search(text))
            stances = ["denied" if denied else _stance(text[max(m.start() - 200, 0) : m.start()]) for m in marks]
            said = [given for subjects, words in _descriptions(text) for given in _givens(subjects, words, slots)]
            yield Sentence(
                tuple(int(mark[1]) for mark in marks),
                tuple(stances),
                tuple(given for given, lasting in said if lasting),
                tuple(given for given, lasting in said if not lasting),
                bool(_EXPLAINING.search(text)),
            )


def _running_text(passage: Sequence[str | Slot]) -> str:
    """The passage with a numbered mark for each formula. The blank lines round a display do not end its sentence."""
    pieces: list[str] = []
    count, after_display = 0, False
    for part in passage:
        if isinstance(part, str):
            part = re.sub("[\ue000-\ue002]", "", part)
            pieces.append(" " + part.lstrip() if after_display and not part.lstrip()[:1].isupper() else part)
            after_display = after_display and not part.strip()
            continue
        if part.display and pieces:
            pieces[-1] = pieces[-1].rstrip() + " "
        pieces.append(f"\ue000{count}\ue001" + "\ue002" * bool(_STOP.search(part.latex[-200:])))
        count, after_display = count + 1, part.display
    return "".join(pieces)


def _stance(lead: str) -> Stance:
    if _ASSERTING.search(lead):
        return "asserted"
    if any(not _NUMBERED.search(lead, cue.end()) for cue in _LOOSENING.finditer(lead)):
        return "posed"
    cues = list(_POSING.finditer(lead))
    return "posed" if cues and not _CONCLUDING.search(lead, cues[-1].end()) else "plain"


def _descriptions(text: str) -> Iterator[tuple[str, str]]:
    """Formulas, with the words that describe them."""
    for found in _PREDICATE.finditer(text):
        # In "the square of x is positive", x is not the subject.
        if not _OBJECT.search(text[max(found.start() - 12, 0) : found.start()]):
            yield found[1], found[2].strip()
    for found in _APPOSITION.finditer(text):
        yield found[2], found[1]


def _givens(subjects: str, words: str, slots: Sequence[Slot]) -> Iterator[tuple[str, bool]]:
    """Each with whether it says what kind of thing the symbol is, and so lasts."""
    matches = [_NAME.match(slots[int(number)].latex) for number in _NUMBERED.findall(subjects)]
    names = ", ".join(match[1] for match in matches if match)
    words = words.lower()
    if not names or re.search(r"\b(?:not|no|never|non)\b", words):
        return
    sizes = [size for number in _NUMBERED.findall(words) if (size := _SIZE.fullmatch(slots[int(number)].latex))]
    for pattern, kind in _KINDS:
        if not re.search(pattern, words):
            continue
        if sizes and kind in ("a matrix", "a vector"):
            yield rf"{names} \in \mathbb{{R}}^{{{sizes[0][1]} \times {sizes[0][2]}}}", True
        else:
            yield rf"{names} \text{{ is {kind}}}", True
    for pattern, quality in _PROPERTIES:
        if re.search(pattern, words):
            yield rf"{names} \text{{ is {quality}}}", False
