r"""The known formulas. Each table of `formulas/*.toml` is one, under the name that a warning gives it.

| Key | Value |
|---|---|
| `forms` | Its usual spellings and variants. Each is an expression or one relation. |
| `words` | The phrases by which prose names it, parted by commas. |
| `wide` | The letters that may stand for a product or a sum. Any other stands for one name, call or mean. |
| `optional` | The letters that a text may leave out. |
| `needed` | The letters that it may not leave out, though they occur only once. |
| `loss` | Whether its right side may be summed, averaged and multiplied by a positive number. |
| `allows` | The kinds of edit that give other right formulas. |
| `given` | Present if the forms are claims that the engine can check, and then their hypotheses. |

A text may have any symbol for a letter, unless that is upright, as `\mathrm{H}` is. For `x_i`, `x_j` and `\bar{x}`
it must have one letter. A sum's lower limit counts only if the form has one.

A form is parsed only when a text may be near it, since parsing them all takes a second.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from .....core.recall import noted
from .....latex import syntax as s
from .....latex.parser import parse
from .....memory import kept
from .....record import record
from .evidence import as_bits, of_structure, operators_in
from .forms import related, trees_of
from .trees import Tree

_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_TOKEN = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]+|\d+|[-+^]")
_SIGNS = {
    "exp": r"\\exp|e\^",
    "log": r"\\log",
    "sum": r"\\sum|\\int",
    "prod": r"\\prod",
    "max": r"\\max",
    "min": r"(?<!arg)\\min",
    "mean": r"\\mathbb\{E\}",
    "slope": r"\\nabla(?!\^)",
    "gamma": r"\\Gamma",
    "factorial": "!",
    "binomial": r"\\binom",
    "given": r"\\mid",
    "bound": r"\\[lg]e\b",
    "bar": r"\\bar",
    "hat": r"\\hat",
    "pi": r"\\pi(?![(}])",
    "transpose": r"[A-Z]\^\\top",
    "call": r"(?<![a-zA-Z])[a-zA-Z]'*\(",
    "power": r"(?<!\})[a-z)]\^(?:[a-z]|\{[a-z])(?! [a-zA-Z(\\])",
    "root": r"\\sqrt",
    **{name: name for name in ("sin", "cos", "tanh", "softmax")},
    **{name.lower(): name for name in ("Var", "Cov", "KL")},
}
_HAS_SIGN = {head: re.compile(pattern) for head, pattern in _SIGNS.items()}
_FIXED = re.compile(r"\\(?:mathrm|text|operatorname)")
_SHORTEST_TELLING, _LONGEST_PHRASE = 15, 3


@record(eq=False)
class Known:
    name: str
    spellings: tuple[str, ...]
    words: tuple[str, ...]
    wide: frozenset[str]
    optional: frozenset[str]
    needed: frozenset[str]
    allows: frozenset[str]
    loss: bool
    given: tuple[str, ...] | None

    @kept
    def forms(self) -> tuple[Form, ...]:
        return tuple(Form(self, latex) for latex in self.spellings)


@record(eq=False)
class Outline:
    """What tells whether a text may be near a form. It is kept between runs, so most forms are never parsed again."""

    evidence: Sequence[float]
    """That of the structure of its right side, and of the whole."""
    letters: frozenset[str]
    operators: int
    """Those of its right side, as bits."""
    right_head: str
    right_size: int
    left_head: str = ""
    left_size: int = 0
    sign: str = ""
    relation: str = ""
    """`=`, `sim`, or `<` and `>` for any bound."""


@record(eq=False)
class Form:
    known: Known
    latex: str

    @kept
    def length(self) -> int:
        return len(_TOKEN.findall(self.latex))

    @property
    def may_tell(self) -> bool:
        """Whether it is long enough, or has names enough, that a text might be known for it by its shape alone."""
        return self.length + 2 * len(self.signs) + 4 * len(_FIXED.findall(self.latex)) >= _SHORTEST_TELLING

    @kept
    def signs(self) -> frozenset[str]:
        """Its functions, operators and accents, as far as they show without parsing."""
        return frozenset(head for head, pattern in _HAS_SIGN.items() if pattern.search(self.latex))

    @kept
    def statement(self) -> tuple[Tree | None, str, Tree]:
        """Its left side and its relation, if it has them, and its right side."""
        node = parse(self.latex).clauses[0].parts[0]
        if not isinstance(node, s.Chain):
            return None, "", trees_of([node], known=True)[0]
        left, right = trees_of(node.sides, known=True)
        return left, node.relations[0].name, right

    @kept
    def outline(self) -> Outline:
        evidence, letters, operators, *rest = noted(f"known form {self.latex}", self._measures)
        return Outline(evidence, frozenset(letters), as_bits(operators), *rest)

    def _measures(self) -> list[Any]:
        left, sign, right = self.statement
        evidence = [of_structure(right) - 1, of_structure(left, right)] if left else [of_structure(right)] * 2
        letters = sorted({one.label for side in (left, right) if side for one in side.nodes if one.free})
        measures = [evidence, letters, operators_in(right), right.head, len(right.nodes)]
        if left is None:
            return measures
        whole = related(left, sign, right)
        return [*measures, left.head, len(left.nodes), sign, whole.head if whole.parts[0] is left else ">"]


def signs_in(tree: Tree) -> set[str]:
    """Those that a text has, of all that a form may show."""
    found = {sign for node in tree.nodes for sign in (node.head, *node.marks)}
    found |= {"pi"} if r"\pi" in tree.letters else set()
    found |= {"root"} if any(power % 1 for node in tree.nodes for power in node.powers) else set()
    return found & _SIGNS.keys()


@cache
def library() -> tuple[Known, ...]:
    files = sorted((Path(__file__).parent / "formulas").glob("*.toml"))
    return tuple(_known(*entry) for file in files for entry in tomllib.loads(file.read_text("utf-8")).items())


def _known(name: str, table: dict[str, Any]) -> Known:
    wide, optional, needed, allows = (
        frozenset(table.get(key, "").split()) for key in ("wide", "optional", "needed", "allows")
    )
    words = tuple(" ".join(_stems(phrase)) for phrase in table.get("words", "").split(",") if phrase)
    given = tuple(table["given"]) if "given" in table else None
    return Known(name, tuple(table["forms"]), words, wide, optional, needed, allows, table.get("loss", False), given)


def _stems(prose: str) -> list[str]:
    """Its words, alike in the singular and the plural, and in British and American spelling."""
    return [word.replace("z", "s").rstrip("s") for word in _WORD.findall(_POSSESSIVE.sub("", prose.lower()))]


@cache
def _phrases() -> dict[str, list[Known]]:
    found: dict[str, list[Known]] = {}
    for known in library():
        for phrase in known.words:
            found.setdefault(phrase, []).append(known)
    return found


def named_by(topics: Iterable[str]) -> tuple[Known, ...]:
    return tuple(dict.fromkeys(known for phrase in topics for known in _phrases().get(phrase, ())))


def _runs(words: list[str]) -> Iterator[str]:
    for length in range(1, _LONGEST_PHRASE + 1):
        yield from (" ".join(words[start : start + length]) for start in range(len(words) - length + 1))


@lru_cache(maxsize=8192)
def topics_in(prose: str) -> tuple[str, ...]:
    """The phrases in it that name a known formula."""
    return tuple(sorted(_phrases().keys() & _runs(_stems(prose))))
