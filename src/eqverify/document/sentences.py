"""What the prose says about the formulas in it: "let A be symmetric", "solve", "a common mistake is"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from itertools import count

from ..core.jottings import jotted
from ..record import record, replace
from ..steps import Cue, Ground, Stance
from .descriptions import NUMBERED, SLOT, described
from .grounds import grounds_in


@record
class Slot:
    """A formula, as a word of its sentence."""

    latex: str
    display: bool


@record
class Cite:
    """A reference to labels, as a word of its sentence."""

    labels: tuple[str, ...]


@record
class Sentence:
    slots: tuple[int, ...]
    """The formulas in it, by their place among all the formulas of the passage."""
    stances: tuple[Stance, ...]
    cues: tuple[Cue, ...]
    cites: tuple[str, ...]
    """The labels and the numbers of equations that it refers to, or that a neighbour with no formula does."""
    declarations: tuple[str, ...]
    """What its words say that symbols are, as givens."""
    conditions: tuple[str, ...]
    definitions: tuple[str, ...]
    explains: bool
    """It accounts for the sentence before: "Here we used that..."."""
    turns: bool
    """It turns to another case, or follows a sentence with no formula that does: "Alternatively, consider..."."""
    grounds: tuple[Ground, ...]
    """What its words say that a step may rest on; and those of a sentence that leads up to it, or accounts for it."""


_CITED = re.compile(r"\ue003(\d+)\ue004")
_EQUATION_NUMBER = re.compile(r"[(（](\d+(?:[.-]\d+)*[a-z]?)[)）]|(?:\b[Ee]q(?:uation|n)?s?\.?|式) ?(\d+(?:[.-]\d+)*)")
_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\b[Ee]q)(?<!\bi\.i\.d)(?<!\bw\.r\.t)(?<!\bcf)[.!?]\s|[。！？\ue002]"
    r"|\n[ \t]*\n|\n[ \t]*(?:[-*+]|\d+\.)\s|\\item\b"
)
_MARKUP = re.compile(r"\]\([^()\s]{0,300}\)|\\(?:emph|text(?:bf|it))\b|[*_\[\]{}`]")
_REMARK = re.compile(r"\\(?:text\w*|mbox)\s*\{([^{}]* [^{}]*)\}")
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
_EXISTING = re.compile(r"\bthere (?:exists?|is|are)\b", re.IGNORECASE)
"""What follows "there is a c such that" is asserted."""
_LOOSENING = re.compile(
    r"\b(?:up to (?:an? )?(?:\w+ )?(?:constants?|factors?)|ignoring|dropping|neglecting|omitting|to first order"
    rf"|for (?:very |sufficiently )?(?:large|small) {SLOT}|idempotent"
    r"|with (?:equal|identical)|is (?:an? )?(?:\w+ )?projection)|忽略|省略",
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
_CUES: dict[Cue, re.Pattern[str]] = {
    "follows": re.compile(
        r"\b(?:so|thus|hence|therefore|then|giv(?:es|ing)|yield\w*|becomes?|impl(?:y|ies)|follows that|we have"
        r"|(?:we|to|one) (?:\w+ )?(?:gets?|obtains?|finds?|arrives? at)|lead(?:s|ing) to|leaves|reduces to|rearrang\w+"
        r"|rewrit\w+|(?:divid|multiply|substitut|solv|simplify|plugg|insert|putt|combin|subtract|differentiat)ing"
        r"|taking (?:the )?(?:log|exp|deriv|mean)\w*|equivalent\w*|that is|in other words)\b"
        r"|可得|得到|于是|所以|因此|代入|化简|整理|即",
        re.IGNORECASE,
    ),
    "stationary": re.compile(
        r"\b(?:set|equat)\w*\b.{0,80}?\bto (?:be )?(?:zero|0)\b|first.order condition"
        r"|\b(?:derivative|gradient)s? (?:\w+ )?vanish|令.{0,30}(?:为|等于) ?(?:0|零|zero)",
        re.IGNORECASE,
    ),
    "changes": re.compile(
        r"\b(?:let|now(?= X|$| $)|define[sd]?|redefine\w*|denote[sd]?|writ(?:e|ing)|instead|consider|choose|similarly"
        r"|modif\w+|alternative\w*|for (?:example|instance)|analogous\w*|likewise|variant|where)\b|定义|类似|同理|例如",
        re.IGNORECASE,
    ),
}
_TURNING = re.compile(
    r"\b(?:now|alternatively|instead|next|in contrast)\b[\w ,']{0,30}?\bconsider\b|\bconsider (?:now|instead)\b"
    r"|\b(?:suppose|assume) instead\b|\bif,? instead\b",
    re.IGNORECASE,
)
_ASSERTING = re.compile(r"\b(?:(?:show|prove|verify|check) that|identity)\W*$", re.IGNORECASE)


def sentences(passage: Sequence[str | Slot | Cite]) -> list[Sentence]:
    """The sentences of a passage that hold a formula."""
    slots = [part for part in passage if isinstance(part, Slot)]
    references = [part.labels for part in passage if isinstance(part, Cite)]
    found: list[Sentence] = []
    waiting: tuple[str, ...] = ()
    before = ""
    prelude: tuple[Ground, ...] = ()
    for text in _END.split(_running_text(passage)):
        text = " ".join(_MARKUP.sub("", text).replace("~", " ").split())
        cites = tuple(label for number in _CITED.findall(text) for label in references[int(number)])
        cites += tuple(one or other for one, other in _EQUATION_NUMBER.findall(text))
        text = _CITED.sub("(ref)", text)
        if marks := tuple(map(int, NUMBERED.findall(text))):
            alone = _renumbered(text), before, tuple(slots[number] for number in marks)
            sentence = jotted(("sentence", *alone), partial(_sentence, *alone))
            if found and not before and sentence.explains and not any(slot.display for slot in alone[2]):
                found[-1] = replace(found[-1], grounds=(*found[-1].grounds, *sentence.grounds))
            grounds = sentence.grounds if before else (*sentence.grounds, *prelude)
            found.append(replace(sentence, slots=marks, cites=(*waiting, *cites), grounds=grounds))
            prelude = () if any(slot.display for slot in alone[2]) else sentence.grounds
        elif found and not before and _EXPLAINING.search(text):
            last = found[-1]
            found[-1] = replace(last, cites=(*last.cites, *cites), grounds=(*last.grounds, *grounds_in(text)))
        if text:
            waiting, before = ((), "") if marks else (cites, text)
    return found


def _renumbered(text: str) -> str:
    numbers = count()
    return NUMBERED.sub(lambda _: f"\ue000{next(numbers)}\ue001", text)


def _sentence(text: str, before: str, slots: tuple[Slot, ...]) -> Sentence:
    """`before` is the sentence before it, if that has no formula. It knows only its own formulas, counted from 0."""
    marks = list(NUMBERED.finditer(text))
    denied = bool(_DENIAL.search(text))
    leads = [text[max(mark.start() - 200, 0) : mark.start()] for mark in marks]
    said = list(dict.fromkeys(described(text, lambda number: slots[number].latex)))
    return Sentence(
        tuple(int(mark[1]) for mark in marks),
        tuple("denied" if denied else _stance(lead) for lead in leads),
        tuple(_cue(lead or before[-200:], slots) for lead in leads),
        (),
        tuple(given for given, kind in said if kind == "declaration"),
        tuple(given for given, kind in said if kind == "condition"),
        tuple(given for given, kind in said if kind in ("function", "abbreviation")),
        bool(_EXPLAINING.search(text)),
        any(map(_TURNING.search, (text, before))),
        (*grounds_in(NUMBERED.sub(lambda mark: _spoken(slots[int(mark[1])]), text)), *grounds_in(before)),
    )


def _spoken(slot: Slot) -> str:
    """Of a display, only the remarks in it are words of the sentence."""
    return " ".join(_REMARK.findall(slot.latex)) if slot.display else f"${slot.latex[:100]}$"


def _cue(lead: str, slots: Sequence[Slot]) -> Cue:
    """What the words since the last display say of the formula that they lead to."""
    start = max((mark.end() for mark in NUMBERED.finditer(lead) if slots[int(mark[1])].display), default=0)
    words = NUMBERED.sub(lambda mark: "zero" if slots[int(mark[1])].latex.strip() == "0" else "X", lead[start:])
    cues: list[tuple[int, Cue]] = [
        (found.end(), cue) for cue, pattern in _CUES.items() for found in pattern.finditer(words)
    ]
    last = max(cues, default=(0, ""))[1]
    return "stationary" if last == "follows" and any(cue == "stationary" for _, cue in cues) else last


def _running_text(passage: Sequence[str | Slot | Cite]) -> str:
    """The passage with a numbered mark for each formula. The blank lines round a display do not end its sentence."""
    pieces: list[str] = []
    number, cited, after_display = 0, 0, False
    for part in passage:
        if isinstance(part, Cite):
            pieces.append(f"\ue003{cited}\ue004")
            cited += 1
            continue
        if isinstance(part, str):
            part = re.sub("[\ue000-\ue004]", "", part)
            pieces.append(" " + part.lstrip() if after_display and not part.lstrip()[:1].isupper() else part)
            after_display = after_display and not part.strip()
            continue
        if part.display and pieces:
            pieces[-1] = pieces[-1].rstrip() + " "
        pieces.append(f"\ue000{number}\ue001" + "\ue002" * bool(_STOP.search(part.latex[-200:])))
        number, after_display = number + 1, part.display
    return "".join(pieces)


def _stance(lead: str) -> Stance:
    if _ASSERTING.search(lead):
        return "asserted"
    if any(not NUMBERED.search(lead, cue.end()) for cue in _LOOSENING.finditer(lead)):
        return "posed"
    exists = _EXISTING.search(lead)
    cues = [cue for cue in _POSING.finditer(lead) if not (exists and cue[0] == "such that")]
    return "posed" if cues and not _CONCLUDING.search(lead, cues[-1].end()) else "plain"
