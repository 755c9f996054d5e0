"""What has been learnt about the names of one statement. It outlives the pass that learnt it.

A fact is only ever added. Every question that finds nothing is remembered, so a pass that later learns the answer
knows that it went on in ignorance, and that it is `outdated`.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, NamedTuple, TypeVar

from ...core.terms import Slot, Term
from ...latex import syntax as s
from ...notation.chance import Arguments, Variable
from ...notation.names import Key, Mention, Name, Spot
from ...notation.records import Head

_K = TypeVar("_K", bound=Hashable)
_V = TypeVar("_V")


class Questions:
    """Which pass is asking, and whether one of its questions has been answered too late."""

    def __init__(self) -> None:
        self.turn = 0
        self.outdated = False

    def begin(self) -> None:
        self.turn, self.outdated = self.turn + 1, False


class Table(Generic[_K, _V]):
    """A value for each subject. The first that is learnt stays."""

    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self._asked: dict[object, int] = {}
        self._values: dict[_K, _V] = {}

    def get(self, subject: _K) -> _V | None:
        value = self._values.get(subject)
        if value is None:
            self._asked[subject] = self._questions.turn
        return value

    def learn(self, subject: _K, value: _V) -> _V:
        """The value that holds from now on."""
        if subject not in self._values:
            self._values[subject] = value
            self._questions.outdated |= self._asked.get(subject) == self._questions.turn
        return self._values[subject]


class Marks(Generic[_K]):
    """The subjects of which one thing is known."""

    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self._asked: dict[object, int] = {}
        self._subjects: set[_K] = set()

    def __contains__(self, subject: _K | None) -> bool:
        if subject in self._subjects:
            return True
        self._asked[subject] = self._questions.turn
        return False

    def add(self, subject: _K) -> None:
        if subject not in self._subjects:
            self._subjects.add(subject)
            self._questions.outdated |= self._asked.get(subject) == self._questions.turn


class Lists(Generic[_K, _V]):
    """The values of each subject, in the order in which they were learnt."""

    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self._asked: dict[object, int] = {}
        self._values: dict[_K, dict[_V, None]] = {}

    def of(self, subject: _K) -> list[_V]:
        self._asked[subject] = self._questions.turn
        return list(self._values.get(subject, ()))

    def add(self, subject: _K, value: _V) -> None:
        if value not in self._values.setdefault(subject, {}):
            self._values[subject][value] = None
            self._questions.outdated |= self._asked.get(subject) == self._questions.turn


class Signature(NamedTuple):
    """One use of a distribution."""

    name: s.Node
    mention: Mention
    arguments: Arguments


class Flag:
    """One thing that is known of the whole statement."""

    def __init__(self, questions: Questions) -> None:
        self._marks = Marks[None](questions)

    def __bool__(self) -> bool:
        return None in self._marks

    def set(self) -> None:
        self._marks.add(None)


class Facts:
    def __init__(self) -> None:
        self.questions = asked = Questions()

        # Where names stand
        self.mentioned: Marks[Name] = Marks(asked)
        self.stands_alone: Marks[Key] = Marks(asked)
        """It is used as a value, and not only before brackets."""
        self.free_symbol: Marks[Key] = Marks(asked)
        """It is used, and is neither bound, defined nor an entry of an array."""
        self.variable: Marks[Name] = Marks(asked)
        """An e, i or π that is a variable, and not the constant."""
        self.in_givens: Marks[Name] = Marks(asked)
        """A given speaks of it. If it looks like notation, the given does more than bound it."""
        self.parameter: Marks[Key] = Marks(asked)
        """Of a definition that is used."""
        self.free_index: Marks[Name] = Marks(asked)

        # Numbers
        self.scalar: Marks[Name] = Marks(asked)
        """A given compares it with numbers, as in 0 < β < 1."""
        self.integer: Marks[Key] = Marks(asked)
        self.natural: Marks[Key] = Marks(asked)
        self.index: Marks[Key] = Marks(asked)
        self.size: Marks[Key] = Marks(asked)
        """An upper limit or a dimension."""
        self.dimension: Marks[Key] = Marks(asked)
        self.written_as_size: Marks[Spot] = Marks(asked)
        """So that a given such as n = 3 fixes it."""
        self.stray_size: Marks[Key] = Marks(asked)
        """An unexplained n that was taken for the size of an array."""
        self.continuous: Marks[Key] = Marks(asked)
        """The variable of a derivative, an integral, a limit or an extremum."""
        self.complex: Marks[Key] = Marks(asked)
        self.has_complex = Flag(asked)
        """A given says that something is complex, so bars and stars conjugate."""
        self.t_is_number = Flag(asked)
        """Some T is no transpose."""
        self.t_is_exponent = Flag(asked)
        """A given speaks of T, which stands only in superscripts."""
        self.small_t_is_number = Flag(asked)
        self.i_is_one = Flag(asked)
        """I is the number 1, as in A A⁻¹ = I with every letter a number."""

        # Arrays
        self.array: Marks[Key] = Marks(asked)
        self.matrix: Marks[Key] = Marks(asked)
        """A small letter that is a matrix."""
        self.has_plain_arrays = Flag(asked)
        self.declares_plain_arrays = Flag(asked)
        self.has_cross_product = Flag(asked)
        """A column stands before ×, so the capital after it is no matrix."""
        self.orders_matrices = Flag(asked)
        self.filled_length: Table[str, s.Node] = Table(asked)
        """What a given says of the length of **1** or **0**."""
        self.has_primed_array = Flag(asked)
        self.i_is_identity = Flag(asked)
        self.has_entries: Marks[Name] = Marks(asked)
        """Its subscripts may pick an entry, after a transpose or an inverse."""
        self.entry_slot: Table[Name, Slot] = Table(asked)
        """Where a vector's entries carry their index, if that is not below."""

        # Families and ranges
        self.family: Marks[Key] = Marks(asked)
        self.has_members: Marks[Key] = Marks(asked)
        """It stands somewhere with indices in these places, and not only with numbers."""
        self.general_member: Marks[tuple[str, tuple[Slot, ...]]] = Marks(asked)
        """A letter with a bracketed index that is no number, as W⁽ˡ⁾ has."""
        self.plainly_numbered: Marks[Key] = Marks(asked)
        """Its bracketed superscript is somewhere a lone index, and so never a power."""
        self.label: Marks[Spot] = Marks(asked)
        """Its subscript is part of its name."""
        self.summed_in_word: Marks[Name] = Marks(asked)
        """Its subscript is a word, and a letter of that is bound where it stands."""
        self.counts_from_zero: Marks[tuple[Key, int]] = Marks(asked)
        """A sequence, and one of its axes."""
        self.index_set: Marks[Spot] = Marks(asked)
        self.shifted_range: Marks[Hashable] = Marks(asked)
        """The letters of sums with no limits that pick a neighbour, as t − 1 does."""
        self.unknown_range: Marks[Hashable] = Marks(asked)
        """A bound letter that nothing gives a range."""
        self.real_extremum: Marks[Hashable] = Marks(asked)
        """The place of a max whose variable indexes nothing."""

        # Functions
        self.function: Marks[Key] = Marks(asked)
        self.implicit_function: Marks[Name] = Marks(asked)
        """It is a function of x, and is written without it."""
        self.surely_called: Marks[Key] = Marks(asked)
        self.lone_argument: Marks[Key] = Marks(asked)
        """Somewhere its brackets hold one letter or number, which a product would not bracket; or it is an f⁻¹."""
        self.usual_call: Table[Spot, Head] = Table(asked)
        """The arguments that it has where none are written."""
        self.arity: Table[Key, int] = Table(asked)
        self.overloaded: Marks[Key] = Marks(asked)
        self.particular: Marks[Key] = Marks(asked)
        """It means one function that is not known, which a counterexample may not choose."""
        self.summed_over: Marks[Key] = Marks(asked)
        """A sum runs over its argument, as over that of a mass function."""
        self.starred: Lists[None, Name] = Lists(asked)
        self.smooth: Marks[Key] = Marks(asked)
        self.axes_of_argument: Table[Key, int] = Table(asked)
        """Of a function of one array."""
        self.array_input: Marks[tuple[Key, int, int]] = Marks(asked)
        """A function, its number of arguments, and the place of one that is a vector."""

        # Derivatives
        self.differentiates = Flag(asked)
        self.depends_on: Table[tuple[Name, int], s.Node] = Table(asked)
        """The first, second... variable by which an unexplained name is differentiated."""
        self.intermediate: Marks[Name] = Marks(asked)
        """Something depends on it."""
        self.differentiated_by: Marks[Name] = Marks(asked)
        """Without its font. A derivative is taken by it, or by an entry of it."""
        self.seen_through: Marks[Spot] = Marks(asked)
        """Derivatives take a given such as y = x² as its definition."""

        # Chance
        self.random: Marks[Key] = Marks(asked)
        self.outside_means: Marks[Name] = Marks(asked)
        self.law_parameter: Marks[str] = Marks(asked)
        self.lawful: Marks[Key] = Marks(asked)
        """A given names its law."""
        self.subscripts_of_means: Lists[None, s.Node] = Lists(asked)
        self.may_count_bits = Flag(asked)
        self.in_question: Table[str, s.Node] = Table(asked)
        """Of each formula, the first side that shows what a constant is free of."""

        # Distributions, by their names
        self.distribution: Marks[Name] = Marks(asked)
        """Something is drawn from it, whatever its letter."""
        self.plain_function: Marks[Name] = Marks(asked)
        """A p that is taken at something which is no variable."""
        self.conditioned: Marks[Name] = Marks(asked)
        """It has a bar, or several variables."""
        self.joint: Marks[Name] = Marks(asked)
        """It is more than the law of one variable."""
        self.stems: Lists[Name, str] = Lists(asked)
        self.told_apart: Marks[Name] = Marks(asked)
        """One of its densities has two variables with one stem, such as s and s′."""
        self.vague_distribution: Marks[Name] = Marks(asked)
        self.distributions: Lists[None, Name] = Lists(asked)
        self.signatures: Lists[Name, Signature] = Lists(asked)
        self.spellings: Lists[tuple[Name, str], Variable] = Lists(asked)
        self.indexed_variables: Lists[Name | None, str] = Lists(asked)
        self.whole_variables: Lists[Name | None, str] = Lists(asked)

        # Variables, by their stems
        self.chance_variable: Marks[str] = Marks(asked)
        self.continuous_variable: Marks[str] = Marks(asked)
        self.identical: Marks[str] = Marks(asked)
        """Its members have one law."""
        self.vague_variable: Marks[str] = Marks(asked)
        """A given that was not understood speaks of it."""
        self.numbered_members: Lists[str, int] = Lists(asked)
        """The 1 and 2 of p(C₁) and p(C₂), and −1 if two members stand in one density."""
        self.numbered: Marks[str] = Marks(asked)
        """Those numbers are its values."""
        self.listed: Marks[str] = Marks(asked)
        """Its values are listed, as the 1 and 0 of an event are."""
        self.event: Marks[str] = Marks(asked)
        self.impossible_events: Lists[None, s.Node] = Lists(asked)
        self.has_values: Marks[str] = Marks(asked)
        """A value is written for it, or something runs over its values."""
        self.literal_values: Lists[str, int] = Lists(asked)
        self.counted: Table[str, tuple[Term, Term]] = Table(asked)
        """The first and the last of the integers that it takes."""
        self.value_of: Table[Name, str] = Table(asked)
        """The y of which k is a value in p(y = k)."""
        self.uses_are_known = Flag(asked)
        """A pass has gone by in which a distribution's name stood alone, so all its calls have been met."""
        self.lists_values = Flag(asked)
        """A sum over i runs over the values xᵢ of one variable."""

        self.opaque: Marks[Key] = Marks(asked)
        """Something that no formula states may tie it to other names, so its values refute nothing."""
