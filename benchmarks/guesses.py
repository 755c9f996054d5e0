"""Properties of the reader that need no labels, on random claims whose letters are seldom declared.

usage: python -m benchmarks.guesses [--first SEED] [--claims N]

1. Declaring what was guessed changes no verdict.
2. Renaming a letter changes no verdict without a guess that says why.
3. If a = b = c passes, then a = c is not refuted.
4. A repair holds when the original's kinds are declared.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import eqverify
from eqverify.results import Guess, Result

Checker = Callable[[str, Sequence[str]], Result]

# Sides that are equal, or are commonly taken to be. <M1> is a matrix, <v1> a vector, <s1> a number, <f1> a function
# and <R1> a random variable; the claim itself says which only as far as its fonts and operations do.
FAMILIES = (
    (r"(<M1> <M2>)^T", r"<M2>^T <M1>^T", r"<M1>^T <M2>^T", r"(<M2> <M1>)^T"),
    (r"<M1> <M2> <v1>", r"<M2> <M1> <v1>", r"<M1> (<M2> <v1>)"),
    (r"(I + <M1> <M2>)^{-1} <M1>", r"<M1> (I + <M2> <M1>)^{-1}", r"(I + <M2> <M1>)^{-1} <M1>"),
    (r"\operatorname{tr}(<M1> <M2>)", r"\operatorname{tr}(<M2> <M1>)", r"\operatorname{tr}(<M1>^T <M2>)"),
    (r"\det(<s1> <M1>)", r"<s1>^n \det(<M1>)", r"<s1> \det(<M1>)", r"\det(<s1> <M1>^T)"),
    (r"(<M1> + <M2>)^2", r"<M1>^2 + 2 <M1> <M2> + <M2>^2", r"<M1>^2 + <M1> <M2> + <M2> <M1> + <M2>^2"),
    (r"\frac{\partial <M1> <v1>}{\partial <v1>}", r"<M1>", r"<M1>^T"),
    (r"\frac{\partial <v2>^T <v1>}{\partial <v1>}", r"<v2>", r"<v2>^T", r"<v1>"),
    (r"\nabla_{<v1>} <v1>^T <M1> <v1>", r"(<M1> + <M1>^T) <v1>", r"2 <M1> <v1>", r"<M1> <v1> + <M1>^T <v1>"),
    (r"\nabla_{<v1>} \|<M1> <v1> - <v2>\|^2", r"2 <M1>^T (<M1> <v1> - <v2>)", r"2 <M1> (<M1> <v1> - <v2>)"),
    (r"\|<v1> - <v2>\|^2", r"(<v1> - <v2>)^T (<v1> - <v2>)", r"\|<v1>\|^2 - \|<v2>\|^2", r"\|<v2> - <v1>\|^2"),
    (r"<v1>^T <v2>", r"<v2>^T <v1>", r"<v1> \cdot <v2>", r"\sum_i <v1>_i <v2>_i"),
    (r"(<M1> + <s1>) <v1>", r"<M1> <v1> + <s1> <v1>", r"(<M1> + <s1> I) <v1>"),
    (r"e^{<M1> + <M2>}", r"e^{<M1>} e^{<M2>}", r"e^{<M2> + <M1>}"),
    (r"<f1>(<s1> + <s2>)", r"<f1>(<s1>) + <f1>(<s2>)", r"<f1>(<s2> + <s1>)"),
    (r"\frac{d}{d<s1>} <f1>(<s1>)^2", r"2 <f1>(<s1>) <f1>'(<s1>)", r"2 <f1>(<s1>)", r"2 <f1>'(<s1>)"),
    (r"\frac{d}{d<s1>} (<s2> <s1>^2)", r"2 <s2> <s1>", r"<s2> <s1>", r"<s1> <s2> + <s2> <s1>"),
    (r"\frac{\partial}{\partial <s1>} (<s2> - <s3>)^2", r"0", r"2 (<s2> - <s3>)"),
    (r"<s1> / <s2> <s3>", r"\frac{<s1>}{<s2> <s3>}", r"\frac{<s1> <s3>}{<s2>}"),
    (r"\log(<s1> <s2>)^2", r"2 \log(<s1> <s2>)", r"(\log(<s1> <s2>))^2"),
    (
        r"\sum_{i=1}^n <s1>_i + <s2>_i",
        r"\sum_{i=1}^n (<s1>_i + <s2>_i)",
        r"\sum_{i=1}^n <s2>_i + \sum_{i=1}^n <s1>_i",
    ),
    (r"\sum_{i=1}^n (<s1>_i - \bar{<s1>})", r"0", r"\sum_{i=1}^n <s1>_i - n \bar{<s1>}", r"n \bar{<s1>}"),
    (r"\mathbb{E}[<s1> <R1> + <s2>]", r"<s1> \mathbb{E}[<R1>] + <s2>", r"<s1> \mathbb{E}[<R1>]"),
    (r"\mathbb{E}[<R1> <R2>]", r"\mathbb{E}[<R1>] \mathbb{E}[<R2>]", r"\mathbb{E}[<R2> <R1>]"),
    (
        r"\operatorname{Var}(<R1>)",
        r"\mathbb{E}[<R1>^2] - \mathbb{E}[<R1>]^2",
        r"\mathbb{E}[(<R1> - \mathbb{E}[<R1>])^2]",
        r"\mathbb{E}[<R1>]^2 - \mathbb{E}[<R1>^2]",
    ),
)
LETTERS = {
    "M": ("A", "B", "C", "M", "W", "X", "Q", "S", "K"),
    "v": ("x", "y", "w", "u", "v", "b", "z", "r", r"\theta", r"\beta"),
    "s": ("a", "c", "x", "y", "t", "s", "w", r"\alpha", r"\lambda", r"\eta"),
    "f": ("f", "g", "h", "u", r"\psi"),
    "R": ("X", "Y", "Z", "U", "W"),
}
KINDS = {"number": r"\in \mathbb{R}", "vector": r"\text{ is a vector}", "matrix": r"\text{ is a matrix}"}
KINDS |= {"function": r"\text{ is a function}"}
SLOT = re.compile(r"<(\w\d)>")


@dataclass(frozen=True)
class Claim:
    sides: tuple[str, ...]
    letters: dict[str, str]
    bold: frozenset[str]

    def latex(self) -> str:
        def spelt(slot: re.Match[str]) -> str:
            letter = self.letters[slot[1]]
            return rf"\boldsymbol{{{letter}}}" if slot[1] in self.bold else f" {letter}"

        return SLOT.sub(spelt, " = ".join(self.sides))

    def renamed(self, random: Random) -> Claim:
        slot = random.choice(sorted(self.letters))
        return replace(self, letters=self.letters | {slot: unused(slot, self.letters, random)})


def unused(slot: str, letters: dict[str, str], random: Random) -> str:
    return random.choice([letter for letter in LETTERS[slot[0]] if letter not in letters.values()])


def drawn(random: Random) -> Claim:
    family = random.choice(FAMILIES)
    sides = (family[0], *random.sample(family[1:], random.choice((1, 2))))
    letters: dict[str, str] = {}
    for slot in dict.fromkeys(SLOT.findall(" ".join(sides))):
        letters[slot] = unused(slot, letters, random)
    bold = random.choice(("", "v", "Mv"))
    return Claim(sides, letters, frozenset(slot for slot in letters if slot[0] in bold))


def guesses(result: Result) -> list[Guess]:
    return [guess for check in result.checks for guess in check.guesses]


def kinds_declared(result: Result) -> list[str]:
    uses = dict.fromkeys(use for check in result.checks for use in check.symbols if use.kind in KINDS)
    return [f"{use.latex} {KINDS[use.kind]}" for use in uses]


def trials(seed: int, check: Checker) -> Iterator[tuple[str, str]]:
    """Each property that applies to the seed's claim, and how it is broken, if it is."""
    random = Random(seed)
    claim = drawn(random)
    latex = claim.latex()
    result = check(latex, ())
    if result.status not in ("pass", "fail"):
        return
    if declarations := list(dict.fromkeys(guess.declaration for guess in guesses(result) if guess.declaration)):
        declared = check(latex, declarations).status
        yield (
            "declaring",
            f"{latex}: {result.status}, but {declared} given {declarations}" * (declared != result.status),
        )
    other = claim.renamed(random).latex()
    renamed = check(other, ())
    codes = [Counter(guess.code for guess in guesses(one)) for one in (result, renamed)]
    silent = {renamed.status, result.status} == {"pass", "fail"} and codes[0] == codes[1]
    yield "renaming", f"{latex}: {result.status}, but {other}: {renamed.status}" * silent
    if result.status == "pass" and len(claim.sides) == 3:
        ends = replace(claim, sides=claim.sides[::2]).latex()
        yield "chaining", f"{latex} passes, but {ends} is refuted" * (check(ends, ()).status == "fail")
    for repair in (one.suggestion for one in result.checks if one.suggestion and len(claim.sides) == 2):
        status = check(repair, kinds_declared(result)).status
        yield "repairing", f"{latex}: its repair {repair} is {status}" * (status != "pass")


def checked(latex: str, given: Sequence[str]) -> Result:
    return eqverify.check(latex, given=given, timeout=60)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--claims", type=int, default=1000)
    request = parser.parse_args()
    tried: Counter[str] = Counter()
    broken: Counter[str] = Counter()
    for seed in range(request.first, request.first + request.claims):
        for name, fault in trials(seed, checked):
            tried[name] += 1
            if fault:
                broken[name] += 1
                print(f"seed {seed}, {name}: {fault}", flush=True)
    for name, count in tried.items():
        print(f"{name}: {count} tried, {broken[name]} broken")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
