"""What a scope holds: definitions, declarations and hypotheses, all still as syntax."""

from __future__ import annotations

from dataclasses import field, replace

from ..core.functions import SPELLINGS
from ..core.terms import Slot
from ..latex import syntax as s
from ..memory import remembered
from ..record import record
from .chance import stem_of
from .letters import DEVIATION_LETTERS, DISTRIBUTION_LETTERS
from .names import Mention, Name, is_dots, is_usual_index, items_of, literal_of, mention_of, mentions, offset_of

SQUARED = s.Number("2")
SEPARATORS: dict[str, Slot] = {",": "(", ";": ";", "|": "|", "‖": "‖"}


@record
class Head:
    """A name with the arguments that follow it: the left side of a definition, or a call."""

    mention: Mention
    arguments: tuple[s.Node, ...] | None = None
    separators: tuple[str, ...] = ()

    @property
    def arity(self) -> int | None:
        return None if self.arguments is None else len(self.arguments)

    @property
    def slots(self) -> tuple[Slot, ...]:
        """Where each argument is written."""
        signs = ("(", *self.separators, *[","] * (self.arity or 0))[: self.arity or 0]
        return tuple(SEPARATORS.get(sign, "(") for sign in signs)

    def is_density(self) -> bool:
        """Whether its arguments may name variables, so that p(x) and p(y) are two functions."""
        return "|" in self.separators or self.mention.name.letter in DISTRIBUTION_LETTERS

    @remembered
    def pattern(self) -> tuple[object, ...]:
        """Two heads with one pattern define the same thing."""
        indices = [
            "index" if is_usual_index(node) else node if literal_of(node) is None else literal_of(node)
            for node in self.mention.indices
        ]
        arguments = [(literal_of(one), _is_bold(one)) for one in self.arguments or ()]
        variables = [_variable_in(one) for one in self.arguments or ()] * self.is_density()
        return self.mention.key, self.arity, "|" in self.separators, *indices, *arguments, *variables


def _variable_in(node: s.Node) -> object:
    mention = mention_of(node)
    return mention and (stem_of(mention.name), mention.indices)


def _is_bold(node: s.Node) -> bool:
    mention = mention_of(node)
    return mention is not None and mention.name.bold


def _is_whole(mention: Mention) -> bool:
    """A variance is named by its square root."""
    return mention.power is None or (mention.power == SQUARED and mention.name.letter in DEVIATION_LETTERS)


def head_of(node: s.Node) -> Head | None:
    """The node as a name, perhaps with arguments. A squared name, such as σ², may be defined as a whole."""
    if mention := mention_of(node):
        return Head(mention) if _is_whole(mention) else None
    match node:
        case s.Product((first, s.Brackets("(", body, ")")), (s.Operator("" | " "),)):
            mention = mention_of(first)
            if mention and not mention.power:
                signs = body.separators if isinstance(body, s.Listing) else ()
                return Head(mention, items_of(body), tuple(sign.name for sign in signs))
    return None


@remembered
def definable(node: s.Node) -> Head | None:
    """The head, if a definition could have it: each index and argument is a number, or a parameter of its own."""
    head = head_of(node)
    if head is None or (head.mention.name.primes and head.arguments is not None):
        return None
    parameters: list[object] = []
    for index in head.mention.indices:
        if found := offset_of(index):
            parameters.append(found[0])
        elif literal_of(index) is None and not mention_of(index):
            return None
    for argument in head.arguments or ():
        mention = mention_of(argument)
        if mention and _is_whole(mention):
            parameters.append(mention)
        elif found := offset_of(argument):
            parameters.append(found[0])
        elif literal_of(argument) is None:
            return None
    return head if len(set(parameters)) == len(parameters) or head.arguments is None else None


def is_standard(name: Name) -> bool:
    return name.word and name.letter.lower() in SPELLINGS


@record(eq=False)
class Definition:
    head: Head
    body: s.Node
    guards: tuple[s.Node, ...]
    """The conditions under which it applies, as in "for i = 1, ..., m"."""
    source: str
    left: s.Node = field(default=s.Blank())
    """The head as it was written."""

    @remembered
    def literal(self) -> bool:
        """Whether it gives a single member, as `v_0 = 0` does."""
        places = (*self.head.mention.indices, *(self.head.arguments or ()))
        return any(literal_of(place) is not None for place in places)


@record(eq=False)
class Declaration:
    """One thing said of a name.

    `kind` is `space` (with `sizes`; none for a scalar), `function` (with `sizes` of the value, and `inputs`), `origin`,
    `depends`, or one of the words that a phrase can say: `vector`, `random`, `broadcast`...
    """

    mention: Mention
    kind: str
    source: str
    sizes: tuple[s.Node, ...] = ()
    inputs: tuple[tuple[s.Node, ...] | None, ...] = ()
    value: int = 0


@record(eq=False)
class Given:
    """A hypothesis. `node` is a condition, or a `Property`."""

    node: s.Node
    guards: tuple[s.Node, ...]
    source: str
    equation: Definition | None = field(default=None)
    """The same as a definition, if its left side is a name that its right side lacks."""


@record
class Property(s.Node):
    """What a phrase says of its subjects: `A is symmetric`."""

    subjects: tuple[s.Node, ...]
    word: str


@record
class Quality(s.Node):
    """What a phrase says of a function: `f is μ-strongly convex in x`."""

    subject: s.Node
    word: str
    constant: s.Node | None = None
    variable: s.Node | None = None


def mentions_itself(head: Head, node: s.Node) -> bool:
    """Whether the very thing that `head` names occurs in the node."""
    own = head.mention.plain
    return any(found.plain == own for found in mentions(node))


def listed(node: s.Node) -> list[s.Node]:
    """The members of a list. Of `x_1, ..., x_n`, the general one."""
    items = [item for item in items_of(node) if not is_dots(item)]
    if len(items) == len(items_of(node)) or not items or not isinstance(first := items[0], s.Scripts):
        return items
    index = s.Letter("i", start=first.start, end=first.end)
    if isinstance(first.sup, s.Brackets):
        return [replace(first, sup=replace(first.sup, body=index))]
    return [replace(first, sub=index)]
