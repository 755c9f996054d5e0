"""Names as they are written: a base with its accents and labels, and the scripts that may be indices."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import field
from functools import lru_cache
from itertools import chain
from string import ascii_lowercase
from typing import Any

from ..core.terms import Slot, Term
from ..latex import syntax as s
from ..latex.spelling import spell
from ..memory import kept, remembered
from ..record import record, replace
from .letters import INDEX_LETTERS, STEP_LETTERS, VALUE_FUNCTIONS

_BOLD = {"bf": "bold", "bm": "bold", "bsf": "bold"}
_TRANSPOSE_WORDS = ("T", "t", "tr")


@record
class Known(s.Node):
    """A term that has been read already, standing in a syntax tree."""

    term: Term


@record(eq=False)
class Name(bytes):
    """`\\mathbf` and `\\boldsymbol` are one font, and so are plain and upright.

    Nearly every question about a name is a look-up by it. So it is a string of bytes that spells all its fields but
    `base`, and hashing and comparing cost next to nothing."""

    letter: str
    font: str = ""
    accents: tuple[str, ...] = ()
    primes: int = 0
    sub: str = ""
    sup: str = ""
    base: s.Node = field(default=s.Blank(), repr=False)
    """The letter or word, as first written. A letter has no span."""

    def __new__(
        cls,
        letter: str,
        font: str = "",
        accents: tuple[str, ...] = (),
        primes: int = 0,
        sub: str = "",
        sup: str = "",
        base: s.Node | None = None,
    ) -> Name:
        spelt = f"{letter}\0{font}\0{accents or ''}\0{primes}\0{sub}\0{sup}"
        return bytes.__new__(cls, spelt, "utf-8", "surrogatepass")

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.letter, self.font, self.accents, self.primes, self.sub, self.sup

    @kept
    def bold(self) -> bool:
        return self.font in ("bold", "vec", "random bold")

    @kept
    def word(self) -> bool:
        return len(self.letter) > 1 and not self.letter.startswith("\\")

    @kept
    def capital(self) -> bool:
        return not self.word and self.letter.lstrip("\\").removeprefix("var")[:1].isupper()

    @property
    def hint(self) -> str:
        return self.base.hint if isinstance(self.base, s.Letter) else ""

    @kept
    def bare(self) -> bool:
        """Whether this is a plain letter or word, with no decoration."""
        return not (self.font or self.accents or self.primes or self.sub or self.sup)

    def latex(self, *, plain: bool = False) -> str:
        """The base with its accents and primes; `plain` leaves out the font, as its entries do."""
        node = s.Letter(self.letter) if plain and not self.word else self.base
        if self.bold and not plain and (isinstance(node, s.Word) or getattr(node, "font", "") not in _BOLD):
            font: s.Font = "bm" if self.letter.startswith("\\") else "bf"
            node = s.Accent("vec", node) if self.font == "vec" else s.Letter(self.letter, font)
        for accent in self.accents:
            node = s.Accent(accent, node)
        return spell(node) + "'" * self.primes

    @kept
    def unlabelled(self) -> Name:
        return replace(self, sub="", sup="") if self.sub or self.sup else self

    @kept
    def unbolded(self) -> Name:
        return replace(self, font="")

    @kept
    def written(self) -> tuple[str, str]:
        """`latex`, with the font and without."""
        return self.latex(), self.latex(plain=True)

    def shown(self) -> str:
        return self.latex() + (self.sub and f"_{{{self.sub}}}") + (self.sup and f"^{{{self.sup}}}")

    def labelled(self, label: str) -> Name:
        return replace(self, sub=f"{self.sub},{label}" if self.sub else label)

    def arrays(self, axes: int) -> list[Name]:
        """The arrays whose entries this name would write, likeliest first."""
        return self._arrays[: 4 if axes == 2 else 2 - bool(self.font)]

    @kept
    def _arrays(self) -> list[Name]:
        if self.font not in ("", "random") or self.word:
            return []
        fonts = ("random bold",) if self.font else ("bold", "vec")
        marks = self.accents, self.primes, self.sub, self.sup
        found = [Name(self.letter, font, *marks, self.base) for font in fonts]
        if not self.capital:
            upper = "\\" + self.letter[1:].capitalize() if self.letter.startswith("\\") else self.letter.upper()
            found += [Name(upper, font, *marks, s.Letter(upper)) for font in (fonts[0], "")]
        return found


Key = tuple[Name, tuple[Slot, ...]]
"""A name with the places of its indices: x, xᵢ and x⁽ⁱ⁾ are three different things."""
Spot = tuple[Name, tuple[s.Node, ...], tuple[tuple[Slot, s.Node], ...], s.Node | None]
"""One spelling of a name, with its very scripts: xᵢ and xⱼ differ."""


@record
class Mention:
    """A name with its scripts. Whether a subscript is an index or part of the name is decided on reading."""

    name: Name
    below: tuple[s.Node, ...] = ()
    members: tuple[tuple[Slot, s.Node], ...] = ()
    """Indices in brackets, above or below."""
    power: s.Node | None = None

    @kept
    def plain(self) -> Mention:
        """Without its power."""
        return Mention(self.name, self.below, self.members) if self.power else self

    @kept
    def indices(self) -> tuple[s.Node, ...]:
        return (*self.below, *[node for _, node in self.members]) if self.members else self.below

    @kept
    def key(self) -> Key:
        lower: list[Slot] = ["_"] * len(self.below)
        return self.name, (*lower, *[slot for slot, _ in self.members])

    @kept
    def twins(self) -> list[Mention]:
        """The same in each font of a vector."""
        return [Mention(name, self.below, self.members, self.power) for name in self.name.arrays(1)]

    @kept
    def simple(self) -> bool:
        return not (self.below or self.members or self.power)

    def frozen(self) -> Mention:
        """The same with its subscripts as part of the name."""
        if not self.below:
            return self
        parts = [spell(node) for node in self.below]
        joined = "".join(parts) if all(len(part) == 1 for part in parts) else ",".join(parts)
        return Mention(self.name.labelled(joined), (), self.members, self.power)

    def shown(self) -> str:
        brackets = {"^()": "^{(%s)}", "^[]": "^{[%s]}", "_()": "_{(%s)}", "^": "^{%s}"}
        return self.frozen().name.shown() + "".join(brackets[slot] % spell(node) for slot, node in self.members)


def spot(mention: Mention) -> Spot:
    return mention.name, mention.below, mention.members, mention.power


@remembered
def mention_of(node: s.Node) -> Mention | None:
    """The name that this node writes, if it writes one."""
    match node:
        case s.Letter(letter, font, hint):
            return _letter(letter, font, hint)
        case s.Word(text):
            return Mention(Name(text, base=node))
        case s.Accent(accent, body):
            inner = mention_of(body)
            if inner is None or inner.power:
                return None
            if accent == "vec":
                return replace(inner, name=replace(inner.name, font=inner.name.font or "vec"))
            return replace(inner, name=replace(inner.name, accents=(*inner.name.accents, accent)))
        case s.Scripts(base, sub, sup, primes):
            inner = mention_of(base)
            if inner is None or inner.power or (sub and inner.below):
                return None
            inner = replace(inner, name=replace(inner.name, primes=inner.name.primes + primes)) if primes else inner
            inner = _with_subscript(inner, sub) if sub else inner
            return _with_superscript(inner, sup) if sup else inner
    return None


@lru_cache(maxsize=1024)
def _letter(letter: str, font: s.Font, hint: s.Hint) -> Mention:
    """One object for all places where it stands, so that what is worked out about it serves them all."""
    kind = _BOLD.get(font, "" if font in ("rm", "sf", "tt") else font)
    if hint.startswith("random"):
        kind = "random bold" if kind == "bold" else "random"
    return Mention(Name(letter, kind, base=s.Letter(letter, font, hint)))


def _with_subscript(mention: Mention, sub: s.Node) -> Mention:
    if isinstance(sub, s.Brackets) and sub.left == "(" and is_index(sub.body):
        return replace(mention, members=(*mention.members, ("_()", sub.body)))
    name, below, items = mention.name, [], subscripts(sub)
    if _is_margin(name, items):
        places = " ".join(r"\bullet" if isinstance(item, s.Mark) else r"\circ" for item in items)
        return replace(mention, name=name.labelled(places), below=tuple(i for i in items if not isinstance(i, s.Mark)))
    for item in items:
        counts = isinstance(item, s.Number) or getattr(item, "name", "") in INDEX_LETTERS
        if isinstance(item, s.Letter | s.Number) and item.font in _BOLD and counts and name.bold:
            item = replace(item, font="")  # \mathbf{x_i} sets the index in bold too
        if _is_label(item):
            name = name.labelled(spell(item))
        else:
            below.append(item)
    return replace(mention, name=name, below=tuple(below))


def _is_margin(name: Name, items: list[s.Node]) -> bool:
    """ȳᵢ• is a mean and n•ⱼ a total, where Aᵢ• is a row. The places of the dots belong to the name."""
    marks = [item.name for item in items if isinstance(item, s.Mark)]
    if not marks or name.bold or not set(marks) <= {"bullet", "cdot", "dots"} or any(map(is_dots, items[1:-1])):
        return False
    return "bar" in name.accents or name.letter in ("n", "N") or len(items) > 2 or len(marks) > 1 or "dots" in marks


def _is_label(item: s.Node) -> bool:
    match item:
        case s.Word() | s.Text() | s.Mark("*" | "star" | "+" | "-" | "infty"):
            return True
        case s.Letter(_, font, hint):
            return font == "rm" and not hint
        case s.Product(factors, operators):
            return not any(sign.name.strip() for sign in operators) and (
                any(isinstance(factor, s.Word) for factor in factors) or all(isinstance(f, s.Letter) for f in factors)
            )
    return False


def subscripts(sub: s.Node) -> list[s.Node]:
    """The indices of a subscript: `ij` and `i,j` are two, `2k` is one, and so is the word `left`."""
    if isinstance(sub, s.Listing) and all(sign.name == "," for sign in sub.separators):
        return list(sub.items)
    if isinstance(sub, s.Listing) and len(sub.items) == 2 and sub.separators[0].name == ":" and s.Blank() in sub.items:
        return [s.Mark(":") if item == s.Blank() else item for item in sub.items]
    if isinstance(sub, s.Product) and not any(sign.name.strip() for sign in sub.operators):
        factors = sub.factors
        letters = [factor.name for factor in factors if isinstance(factor, s.Letter)]
        wordlike = len(letters) == len(factors) > 2 and not are_indices(letters)
        doubled = factors[0] == s.Number("2") and len(factors) == 2 and letters in (["k"], ["n"], ["i"], ["m"])
        if not (wordlike or doubled) and all(isinstance(f, s.Letter | s.Number | s.Scripts | s.Mark) for f in factors):
            return list(factors)
    return [sub]


def are_indices(letters: Sequence[str], summed: Set[str] = frozenset(), used: Set[str] = frozenset()) -> bool:
    """Whether three or more letters of a subscript are indices, and no word.

    The i of `int`, `lin` and `inj` is a vowel, and that of `ijn` is not. `summed` are the letters that the formula sums
    over, and `used` those that are indices elsewhere in it."""
    own = set(letters)
    if own <= INDEX_LETTERS and "in" not in "".join(letters):
        return True
    alike = own <= INDEX_LETTERS or own >= {"i", "j"} or "".join(sorted(own)) in ascii_lowercase
    needed = not own.isdisjoint(summed - used) and own.isdisjoint("aeiou")
    return len(own) == len(letters) and (own <= summed or (alike and not own.isdisjoint(summed)) or needed)


def letters_of_word(sub: s.Node | None) -> list[str]:
    """Those of a subscript that is taken for a word, though it is not set as one."""
    if not isinstance(sub, s.Product) or any(sign.name.strip() for sign in sub.operators) or subscripts(sub) != [sub]:
        return []
    letters = [one.name for one in sub.factors if isinstance(one, s.Letter) and one.font != "rm"]
    return letters if len(letters) == len(sub.factors) else []


def with_letters_apart(node: s.Scripts) -> s.Scripts:
    """x_{abc} as x_{a,b,c}."""
    word = node.sub
    assert isinstance(word, s.Product)
    commas = (s.Operator(","),) * len(word.operators)
    return replace(node, sub=s.Listing(word.factors, commas, start=word.start, end=word.end))


def _with_superscript(mention: Mention, sup: s.Node) -> Mention:
    if mention.name.bare and mention.name.letter == "e" and not mention.below:
        return replace(mention, power=sup)
    policy = mention_of(sup) if mention.name.letter in VALUE_FUNCTIONS else None
    if policy and policy.name.letter == r"\pi":
        return replace(mention, below=(*mention.below, sup))  # the V^π of a policy is also written V_π
    first, rest = sup, None
    match sup:
        case s.Product((script, power), (s.Operator("" | " "),)) if is_transpose(power) or isinstance(power, s.Number):
            first, rest = script, power
    match first:
        case s.Mark("*" | "star") | s.Word(_, False) | s.Brackets("(", s.Word() | s.Text()) if not is_transpose(first):
            return replace(mention, name=replace(mention.name, sup=spell(first)), power=rest)
        case s.Product(factors) | s.Brackets("(", s.Product(factors)) if _spelt(factors) in ("new", "old", "next"):
            return replace(mention, name=replace(mention.name, sup=spell(first)), power=rest)
        case s.Brackets("(" | "[" | "⟨" as left, body) if all(map(is_index, items_of(body))):
            slot: Slot = "^[]" if left == "[" else "^()"
            return replace(mention, members=(*mention.members, *((slot, item) for item in items_of(body))), power=rest)
    if mention.name.bold and not mention.name.capital and _is_step(sup):
        return replace(mention, members=(*mention.members, ("^", sup)))
    return replace(mention, power=sup)


def _spelt(factors: tuple[s.Node, ...]) -> str:
    return "".join(factor.name if isinstance(factor, s.Letter) else "?" for factor in factors)


def _is_step(node: s.Node) -> bool:
    found = offset_of(node)
    return found is not None and found[0].letter in STEP_LETTERS


def items_of(node: s.Node) -> tuple[s.Node, ...]:
    """The members of a list; anything else is a list of one."""
    return node.items if isinstance(node, s.Listing) else (node,)


def is_transpose(node: s.Node | None) -> bool:
    match node:
        case s.Mark("top") | s.Letter("T"):
            return True
        case s.Word(text):
            return text in _TRANSPOSE_WORDS
    return False


def is_dots(node: s.Node) -> bool:
    return isinstance(node, s.Mark) and node.name in ("dots", "vdots", "ddots")


@remembered
def is_index(node: s.Node) -> bool:
    """Whether this has the form of an index: whole numbers and Latin letters, added and multiplied."""
    match node:
        case Known():
            return True
        case s.Number(digits):
            return digits.isdigit()
        case s.Sum(signs, terms):
            return all(sign.name in ("", "+", "-") for sign in signs) and all(map(is_index, terms))
        case s.Product(factors, operators):
            return all(sign.name in ("", " ", "cdot", "times") for sign in operators) and all(map(is_index, factors))
        case s.Brackets("(", body, ")"):
            return is_index(body)
    found = mention_of(node)
    if found is None or found.power or found.name.font or found.name.accents:
        return False
    return not found.name.letter.startswith("\\") or found.name.letter in (r"\ell", r"\tau")


def simple_name(node: s.Node) -> Name | None:
    found = mention_of(node)
    return found.name if found and found.simple else None


@remembered
def literal_of(node: s.Node) -> int | None:
    match node:
        case s.Number(digits) if digits.isdigit() and len(digits) < 20:
            return int(digits)
        case s.Sum((s.Operator("-"),), (s.Number(digits),)) if digits.isdigit() and len(digits) < 20:
            return -int(digits)
    return None


def offset_of(node: s.Node) -> tuple[Name, int] | None:
    """For `t`, `t+1` or `t-2`: the letter, and what is added to it."""
    if name := simple_name(node):
        return name, 0
    if isinstance(node, s.Sum) and len(node.terms) == 2 and node.signs[0].name == "":
        name, step = simple_name(node.terms[0]), literal_of(node.terms[1])
        if name and step is not None and node.signs[1].name in ("+", "-"):
            return name, step if node.signs[1].name == "+" else -step
    return None


@remembered
def is_usual_index(node: s.Node) -> bool:
    """Whether this is one of the customary index letters, perhaps shifted."""
    found = offset_of(node)
    return found is not None and not found[0].font and (found[0].letter in INDEX_LETTERS or found[1] != 0)


@remembered
def mentions(node: s.Node) -> tuple[Mention, ...]:
    """Every name written in the node, those in scripts included."""
    if found := mention_of(node):
        return found, *chain(*map(mentions, found.indices), mentions(found.power) if found.power else ())
    return tuple(chain(*map(mentions, s.children(node))))


def product(factors: tuple[s.Node, ...] | list[s.Node]) -> s.Node:
    """Factors side by side."""
    if len(factors) == 1:
        return factors[0]
    gaps = (s.Operator(""),) * (len(factors) - 1)
    return s.Product(tuple(factors), gaps, start=factors[0].start, end=factors[-1].end)


def unbracketed(node: s.Node) -> s.Node:
    while isinstance(node, s.Brackets) and node.left + node.right in ("()", "[]", "{}"):
        node = node.body
    return node
