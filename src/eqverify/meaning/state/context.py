"""The state of a reading.

What a name is may only become clear after its first use: `n` is a size because a later sum ends there. So a formula is
read in passes. A `Run` remembers what was learnt, and a pass that learnt nothing it had asked about is the last.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import field

from ...core.terms import Rule, Symbol, Term, Var
from ...core.tree import free_symbols
from ...errors import InputError
from ...latex import syntax as s
from ...notation.chance import renumbering
from ...notation.names import Key, Mention, Name, Spot, spot
from ...notation.records import Declaration, Definition, Head
from ...notation.scope import Scope
from ...record import record, replace
from ...results import Guess
from .conventions import Convention, worded
from .facts import Facts
from .sizes import Sizes

_MOST_STEPS = 150_000


class Clash(Exception):
    """Shapes that cannot agree. It is `certain` unless a guess at a shape may be to blame."""

    def __init__(self, message: str, *, certain: bool = True) -> None:
        super().__init__(message)
        self.certain = certain
        self.left: Term | None = None
        """The left side of the relation, if that was read before the clash."""


class Restart(Exception):
    """Something was learnt that makes the rest of this pass pointless."""


@record
class Choice:
    """A convention, as it was met at one place or by one name."""

    convention: Convention
    key: Hashable = None
    subjects: tuple[str, ...] = field(default=(), compare=False)
    """What its remarks speak of."""

    def guess(self, *, departed: bool) -> Guess:
        ways = self.convention.usual, self.convention.other
        return worded(self.convention.code, ways[departed], ways[not departed], *self.subjects)


@record
class Use:
    """An index stands where only these values make sense. A sequence has no range of its own, so there it is `soft`."""

    symbol: Symbol
    low: Term | None
    high: Term | None
    soft: bool = False


@record
class Lint:
    code: str
    message: str
    start: int
    end: int


@record
class Value:
    """What a name is bound to. `alias` is the name that was passed for it, whose indexed forms it then has."""

    term: Term | None
    parameter: bool = True
    alias: Mention | None = None
    caller: Context | None = field(default=None, compare=False)
    sequence: bool = False
    """Whether the parameter is only ever indexed. In K(x) = Σ (x − xᵢ)², the xᵢ are not the argument's."""


@record
class Members:
    """Stands for a defined family while a derivative is taken by one of its members."""

    symbol: Symbol


@record
class Closure:
    """A family's new value after an update, to be read where the update stood."""

    definition: Definition
    context: Context


@record
class Held:
    """Stands for one member of a recurrence while a derivative is taken by it."""

    indices: tuple[Term, ...]
    term: Term


Binding = Value | Members | Held | Closure


@record
class Grammar:
    """The three ways into the reader, which all its parts need and none can import."""

    expression: Callable[[Context, s.Node], Term]
    condition: Callable[[Context, s.Node], Term]
    name: Callable[[Context, Head, s.Node], Term]


class Run:
    def __init__(self, scope: Scope, source: str, departures: frozenset[Choice], grammar: Grammar) -> None:
        self.scope = scope
        self.source = source
        self.departures = departures
        self.grammar = grammar
        self.facts = Facts()
        self.choices: dict[Choice, None] = {}
        self.lasting_choices: dict[Choice, None] = {}
        """Those that were met before the first pass or as sizes were settled, which a later pass no longer meets."""
        self.recurrences: dict[tuple[Definition, Scope], bool] = {}
        self.quoting_scopes: dict[tuple[Scope, Scope, tuple[Definition, ...]], Scope] = {}
        self.being_sized: set[Declaration] = set()
        self.spellings: dict[Name, Name] = {}
        self.sizes = Sizes()
        self.steps = 0
        self.begin()

    def begin(self) -> None:
        self.facts.questions.begin()
        self.choices = dict(self.lasting_choices)
        self.written: dict[Symbol, Mention] = {}
        """How each symbol and unknown function first stood in the formula."""
        self.symbols: dict[Key, Symbol] = {}
        self.variables: list[Symbol] = []
        """The arrays that are bound, whose sizes need names too."""
        self.origins: dict[Symbol, int] = {}
        self.expansions: dict[Hashable, tuple[Term, list[Use], int]] = {}
        self.uses: list[Use] = []
        self.ranges: dict[Symbol, tuple[Term | None, Term | None]] = {}
        self.default_sizes: list[tuple[Term, Term]] = []
        """Sizes, each with the value that it should have if nothing decides it."""
        self.entries: list[tuple[Term, int]] = []
        """Lengths of vectors, each with a literal index that was used on it."""
        self.needed: list[Term] = []
        self.implied: dict[Term, None] = {}
        """Hypotheses that the notation itself brings."""
        self.generalised: dict[Term, None] = {}
        """The givens, as written, that have been taken to hold at all values of their variables."""
        self.letters: dict[Hashable, Term] = {}
        """The plain names that have been looked up."""
        self.keys: dict[Symbol, Key] = {}
        self.givens: list[Term] = []
        """Those that have been read."""
        self.waits_for_uses = False
        """The name of a distribution stood alone, before all its calls were known."""
        self.distributions: dict[Symbol, Mention] = {}
        self.functions: dict[tuple[Key, int], Symbol] = {}
        self.constraints: list[Term] = []
        """Givens that speak only of indices."""
        self.lints: dict[Lint, None] = {}
        self.unsure_shapes = 0
        """How many terms have a shape that is only assumed, as that of opaque notation is."""

    @property
    def outdated(self) -> bool:
        return self.facts.questions.outdated

    @contextmanager
    def uses_apart(self) -> Iterator[list[Use]]:
        """Collect the uses of indices in a block, and keep them from the formula around it."""
        outer, self.uses = self.uses, []
        try:
            yield self.uses
        finally:
            self.uses = outer

    def key_of(self, symbol: Symbol) -> Key | None:
        return self.keys.get(symbol)

    def declared(self, name: Name, kind: str) -> list[Declaration]:
        found = self.scope.declarations.get(name)
        return [one for one in found if one.kind == kind] if found else []


@record(eq=False)
class Context:
    """Where in a formula the reader is."""

    run: Run
    facts: Facts
    """The run's, which nearly every rule consults."""
    scope: Scope
    """For definitions only: a quoted entry has its own."""
    source: str
    names: Mapping[Key | Spot, Binding] = field(default_factory=dict)
    """By `spot` for one spelling, by `Key` for a whole family."""
    bound: tuple[Symbol, ...] = ()
    expanding: tuple[Definition, ...] = ()
    path: tuple[int, ...] = ()
    """The uses of definitions that led here."""
    rules: dict[Key, list[Rule]] | None = None
    """Inside a recurrence: the rules gathered so far."""
    varying: tuple[Term, ...] = ()
    """The variables of the derivatives that are being taken."""
    variables: tuple[s.Node, ...] = ()
    """The same as they were written."""
    addends: frozenset[Name] = frozenset()
    """The names that this is added to. A derivative by one of them has that one's layout."""
    averaging: bool = False
    drawn: tuple[s.Node, ...] = ()
    """The variables that the subscripts of the means around this name."""
    claiming: bool = False
    """This is the statement itself, and no given."""

    @property
    def prose(self) -> bool:
        return self.run.scope.prose

    def departs(self, convention: Convention, *subjects: str, at: Hashable = None, lasting: bool = False) -> bool:
        """Whether this reading takes the convention's other way. All meetings with one `at` go the same way."""
        choice = Choice(convention, at, subjects)
        self.run.choices[choice] = None
        if lasting:
            self.run.lasting_choices[choice] = None
        return choice in self.run.departures

    def read(self, node: s.Node) -> Term:
        self.run.steps += 1
        if self.run.steps > _MOST_STEPS:
            raise self.error(f"the formula grows past the limit of {_MOST_STEPS:,} parts as it is read", node, "limit")
        return self.run.grammar.expression(self, node)

    def condition(self, node: s.Node) -> Term:
        return self.run.grammar.condition(self, node)

    def named(self, head: Head, node: s.Node) -> Term:
        return self.run.grammar.name(self, head, node)

    def error(self, message: str, node: s.Node, code: str = "unreadable") -> InputError:
        return InputError(message, code, self.source, node.start, node.end)

    def binding(self, mention: Mention, value: Binding) -> Context:
        return replace(self, names={**self.names, spot(mention): value})

    def introduce(self, mention: Mention, symbol: Symbol) -> tuple[Context, Symbol]:
        """Bind a name to a symbol that nothing in reach can be mistaken for."""
        taken = set(self.bound)
        for value in self.names.values():
            if isinstance(value, Value) and value.term is not None:
                taken.update(free_symbols(value.term))
        while symbol in taken:
            symbol = replace(symbol, tag=symbol.tag + 1)
        self.run.variables += [symbol] if symbol.shape else []
        inner = self.binding(mention, Value(Var(symbol), parameter=False))
        return replace(inner, bound=(*self.bound, symbol)), symbol

    def outermost(self, source: str) -> Context:
        """The context of a declaration, where nothing is bound."""
        return Context(self.run, self.facts, self.scope, source)

    def place(self, node: s.Node) -> Hashable:
        """Tells one occurrence of a node from every other, in the same way in each pass."""
        return self.source, node.start, node.end, self.path

    def definitions(self, head: Head) -> list[Definition]:
        """The definitions with this head's name, index places and number of arguments."""
        if head.mention.name not in self.scope.definitions:
            return []
        return [
            one
            for one in self.scope.definitions.get(head.mention.name, ())
            if one.head.mention.key == head.mention.key
            and one.head.arity == head.arity
            and ("|" in one.head.separators) == ("|" in head.separators)
            and (
                not self.names_variables(one.head)
                or renumbering(one.head.arguments or (), head.arguments or ()) is not None
            )
        ]

    def names_variables(self, head: Head) -> bool:
        """Whether a definition is of the density of certain variables, so that p(z) is no use of p(x)."""
        name = head.mention.name
        if not head.arguments or not head.is_density():
            return False
        return (
            self.prose
            or name in self.facts.conditioned
            or len(self.scope.definitions.get(name, ())) > 1
            or "|" in head.separators
        )
