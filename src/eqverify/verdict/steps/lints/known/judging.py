"""Whether a piece of a text is so near a known formula, and no other, that its author must have meant that one."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, islice, takewhile

from .....latex import syntax as s
from .....memory import kept
from .....notation.outline import Part, joined_names
from .....record import record
from .....steps import Doubt, Step
from ...likeness import size
from .aligning import Aligner, Edit, Exhausted, State, rescaling
from .evidence import ENOUGH, NAMED, may_be_near, of_alignment, of_letters
from .forms import WORDS, related, trees_of
from .letters import settled
from .library import Form, library, named_by, signs_in, topics_in
from .trees import Tree, multiplied, unaveraged

_LONGEST_FORM = 80
_MOST_STEPS, _MOST_MISSES = 30_000, 20
_SMALLEST, _LARGEST, _MOST_SIDES = 4, 600, 12
_TELLING_SIDE = 7
"""A left side with fewer nodes is only a name, and with an edit it is another name."""
_OFTEN_LOST = ({"log"}, {"exp"}, {"root"})
_POWERS = {0.5: "a square root is lost", 2.0: "a square root is extra", -1.0: "it is upside down"}


@record(eq=False)
class _Piece:
    """An expression of the text, with another side of its chain or by itself."""

    tree: Tree
    left: Tree | None = None
    relation: str = ""
    rough: bool = False
    update: bool = False

    @kept
    def letters(self) -> frozenset[str]:
        return self.tree.letters | self.left.letters if self.left else self.tree.letters


@record(eq=False)
class _Match:
    form: Form
    piece: _Piece
    state: State
    evidence: float


def misquoted(step: Step, part: Part) -> Iterator[Doubt]:
    if not _SMALLEST <= size(part.node) <= _LARGEST or not part.sides:
        return
    node = joined_names(part.node, frozenset(word for word in WORDS if word in step.latex))
    words = " ".join(one.text for one in s.walk(node) if isinstance(one, s.Word) and not one.operator)
    search = _Search(list(_pieces(node)), (*step.topics, *topics_in(words)))
    misses = sorted(search.near_misses(), key=_rank)
    with suppress(Exhausted):
        yield from islice((_doubt(one) for one in misses[:_MOST_MISSES] if not search.is_explained(one)), 1)


def _rank(miss: _Match) -> float:
    """Of two accounts that fit about as well, a lost sign is the simpler."""
    return -miss.evidence - bool(miss.state.edit and miss.state.edit.kind == "sign")


def _doubt(match: _Match) -> Doubt:
    edit, form = match.state.edit, match.form
    assert edit
    return Doubt("known-formula", f"this is nearly {form.known.name}, ${form.latex}$, but {edit.words}", *edit.span)


def _pieces(node: s.Node) -> Iterator[_Piece]:
    chain = node if isinstance(node, s.Chain) else s.Chain((node,), ())
    sides, signs = trees_of(chain.sides[:_MOST_SIDES]), [sign.name for sign in chain.relations]
    for first, last in combinations(range(len(sides)), 2):
        between = set(signs[first:last]) - {"=", ":="} or {"="}
        if len(between) == 1 and (first == 0 or last == first + 1):
            (sign,), left, right = between, sides[first], sides[last]
            whole = related(left, sign, right)
            rough, update = sign in ("approx", "simeq"), sign == "gets" or not left.parts or left.head == "call"
            if whole.head == "<":
                yield _Piece(whole.parts[1], whole.parts[0], "<")
                yield _Piece(whole.parts[0], whole.parts[1], ">")
            elif whole.head != "other":
                yield _Piece(right, left, whole.head, rough, update)
                yield _Piece(left, right, whole.head, rough, update)
    inner = {one.key: one for side in reversed(sides) for one in side.nodes if len(one.nodes) > _SMALLEST}
    for one in inner.values():
        yield _Piece(one.parts[1], one.parts[0], "=", update=True) if one.head == "=" else _Piece(one)


@lru_cache(maxsize=1024)
def _telling_forms(signs: frozenset[str], length: int) -> tuple[Form, ...]:
    """Those that a formula with these functions and of this length could be known for without being named."""
    forms = (form for known in library() for form in known.forms if form.length <= length and form.may_tell)
    fitting = (one for one in forms if one.signs <= signs or (one.signs - signs in _OFTEN_LOST and one.signs & signs))
    least = ENOUGH - NAMED / 2
    return tuple(form for form in fitting if form.outline.evidence[1] + of_letters(form.outline.letters) >= least)


class _Search:
    def __init__(self, pieces: Sequence[_Piece], topics: Iterable[str]) -> None:
        self._pieces, self._steps = pieces, 0
        self._named = named_by(topics)
        self._letters = frozenset().union(*(piece.letters for piece in pieces))
        sides = (piece.tree for piece in pieces)
        signs = frozenset(["bound"] * any(piece.relation == "<" for piece in pieces)).union(*map(signs_in, sides))
        length = max((len(one.tree.nodes) + len(one.left.nodes if one.left else ()) for one in pieces), default=0)
        called = (form for known in self._named for form in known.forms if len(form.signs - signs) < 2)
        self._forms = dict.fromkeys((*called, *_telling_forms(signs, min(length * 3 // 2 + 3, _LONGEST_FORM) // 4 * 4)))

    def near_misses(self) -> Iterator[_Match]:
        for form in takewhile(lambda _: self._steps < _MOST_STEPS, self._forms):
            with suppress(Exhausted):
                yield from (one for one in self._matches(form, self._pieces, ENOUGH) if one.state.edit)

    def is_explained(self, miss: _Match) -> bool:
        """Whether the text is right as it stands, by another variant or by a formula that fits about as well."""
        tree, spare = miss.piece.tree, len(miss.state.spare)
        same = [one for one in self._pieces if one.tree.key == tree.key and (one.left or not miss.piece.left)]
        for form in miss.form.known.forms:
            if any(not one.state.edit and len(one.state.spare) <= spare for one in self._matches(form, same, 0)):
                return True
        around = [one for one in self._pieces if one.left is tree or any(tree.key == x.key for x in one.tree.nodes)]
        return any(
            not one.state.edit and (len(one.state.spare) <= spare or one.piece.tree.key != tree.key)
            for form in self._forms
            for one in self._matches(form, around, miss.evidence - NAMED / 2)
        )

    def _matches(self, form: Form, pieces: Sequence[_Piece], least: float) -> Iterator[_Match]:
        """Those with the `least` evidence or more."""
        known, ours = form.known, form.outline
        named = NAMED * (known in self._named)
        if named + ours.evidence[1] + of_letters(ours.letters & self._letters) < least:
            return
        relations = ("<", ">") if ours.relation in ("<", ">") else (ours.relation,)
        for piece in pieces:
            if piece.left is None:
                if ours.right_head != piece.tree.head or ours.relation in ("<", ">"):
                    continue
            elif (
                piece.relation not in relations
                or (piece.rough and ours.sign == "=")
                or len(piece.left.nodes) > 3 * ours.left_size + 6
                or ours.left_head not in ("name", "mul", piece.left.head)
            ):
                continue
            evidence = named + ours.evidence[piece.left is not None]
            near = may_be_near(ours.right_size, ours.operators, piece.tree)
            if not near or evidence + of_letters(ours.letters & piece.letters) < least:
                continue
            aligner, right = Aligner(known.wide, known.optional), form.statement[2]
            states = [*(_equations(aligner, form, piece) if piece.left else _expressions(aligner, right, piece.tree))]
            self._steps += aligner.steps
            for state in states:
                final = settled(state, known, update=piece.update or not piece.left)
                if final is None or (final.edit and final.edit.outer and (final.spare or not piece.left)):
                    continue
                if (total := evidence + of_alignment(final, paired=piece.left is not None)) >= least:
                    yield _Match(form, piece, final, total)


def _expressions(aligner: Aligner, ours: Tree, theirs: Tree) -> Iterator[State]:
    """Any multiple of a known expression may be right. In one that is not 1 or −1, a factor may have moved."""
    for state, ratio in aligner.align(ours, theirs, State(), top=True):
        edit = state.edit
        if edit and edit.kind == "power" and edit.outer and len(ours.factors) > 2 and not state.spare:
            state = state.edited(replace(edit, outer=False))
        if edit and edit.kind == "term":
            continue  # an exponent or a count may have been shifted on the way
        if not edit or edit.kind not in ("factor", "power") or math.isclose(abs(ratio), 1):
            yield state


def _equations(aligner: Aligner, form: Form, piece: _Piece) -> Iterator[State]:
    (left, _, right), loss = form.statement, form.known.loss
    assert left and piece.left
    same = piece.relation == form.outline.relation
    turned = None if same else Edit("turned", "the inequality is turned", piece.tree.span)
    theirs = unaveraged(piece.tree) if loss else piece.tree
    for state, outside in aligner.align(left, piece.left, State(edit=turned)):
        if outside != 1 or (
            state.edit and state.edit.kind not in ("power", "turned") and len(left.nodes) < _TELLING_SIDE
        ):
            continue
        for found, ratio in aligner.align(right, theirs, state, top=True):
            if _may_be_a_relative(found.edit) and len(left.nodes) < _TELLING_SIDE:
                continue
            ratio = math.copysign(1, ratio) if loss else ratio
            if math.isclose(ratio, 1):
                yield found
            elif found.intact and (edit := rescaling(ratio, theirs.span, outer=True)):
                yield found.edited(edit)
        whole = state.intact and 1 < len(theirs.factors) == len(right.factors)
        for power, words in _POWERS.items() if whole else ():
            if sorted(power * one for one in theirs.powers) == sorted(right.powers):
                edited = state.edited(Edit("power", words, theirs.span, outer=True))
                again = aligner.align(right, multiplied([(theirs, power)], theirs.span), edited)
                yield from (found for found, ratio in again if math.isclose(ratio, 1))


def _may_be_a_relative(edit: Edit | None) -> bool:
    """With one factor less, or another power of it, a formula is as likely that of a related quantity."""
    return edit is not None and edit.outer and (edit.kind == "power" or edit.lost is not None)
