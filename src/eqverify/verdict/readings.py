"""The verdict that a formula's readings allow. A guess never refutes alone, and all links are read one way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from ..core.problem import Departure, Evidence, Link, Problem, Reading
from ..core.terms import Rel
from ..core.tree import opened
from ..options import Options
from ..record import record
from .clock import Clock
from .policy import Decision, decide, may_hold, weigh

NEEDS_DECLARATION = "needs-declaration"
"""The code of a pass that stands only by `Options.lenient`."""
_WORDS = {"proved": "holds", "tested": "holds", "refuted": "is false", "undecided": "is undecided"}


@record
class Ruling:
    """A link's decision, and the reading to show with it."""

    reading: Reading
    decision: Decision


class _Judge:
    """Decides one link's readings on that link's clock, each problem once."""

    def __init__(self, link: Link, clock: Clock) -> None:
        self.link, self.clock = link, clock
        self._decided: dict[Problem, Decision] = {}
        self.usual = self._agreed(link.readings)

    def under(self, departure: Departure) -> Ruling | None:
        """None if the departure makes shapes clash that agreed."""
        readings = self.clock.attempt(lambda: self.link.under(departure))
        if readings is None:
            message = self.clock.stopped.message if self.clock.stopped else "another usual reading could not be read"
            code = self.clock.stopped.cause if self.clock.stopped else "internal-error"
            return Ruling(self.usual.reading, Decision("undecided", message, code))
        return self._agreed(readings) if readings else self.usual if self.usual.reading.clash else None

    def is_helped(self, departure: Departure) -> bool:
        """Whether the link fares better under a departure. Only a pass is better than undecided."""
        if self.usual.decision.verdict != "refuted":
            readings = self.clock.attempt(lambda: self.link.under(departure)) or ()
            if not all(one.problem and may_hold(one.problem, self.clock) for one in readings):
                return False
        ruling = self.under(departure)
        return ruling is not None and _harm([ruling]) < _harm([self.usual])

    def _decide(self, reading: Reading) -> Decision:
        if reading.problem is None:
            return _clashing(reading)
        if reading.problem not in self._decided:
            self._decided[reading.problem] = decide(reading.problem, self.clock)
        return self._decided[reading.problem]

    def _agreed(self, readings: Sequence[Reading]) -> Ruling:
        rulings = [Ruling(reading, self._decide(reading)) for reading in readings]
        first = rulings[0]
        if len(rulings) == 1:
            caveat = first.reading.caveat if first.decision.verdict == "refuted" else ""
            return _saying(first, first.reading.remark, caveat)
        if all(ruling.decision.holds for ruling in rulings):
            return max(rulings, key=lambda ruling: (ruling.decision.verdict == "tested", ruling.reading.rescued))
        return first if len({ruling.decision.verdict for ruling in rulings}) == 1 else _disputed(rulings)


def _clashing(reading: Reading) -> Decision:
    assert reading.clash is not None
    if reading.clash.certain:
        return Decision("refuted", reading.clash.message, "shape-mismatch")
    message = f"the shapes are not declared, and do not fit as they were guessed: {reading.clash.message}"
    return Decision("undecided", message, "unknown-shapes", hint="declare the shapes")


def _saying(ruling: Ruling, *remarks: str) -> Ruling:
    message = ", ".join(filter(None, (ruling.decision.message, *remarks)))
    return replace(ruling, decision=replace(ruling.decision, message=message))


def _disputed(rulings: Sequence[Ruling]) -> Ruling:
    told = "; ".join(f"it {_WORDS[one.decision.verdict]} {one.reading.remark or 'otherwise'}" for one in rulings)
    firsts = (next(filter(None, (guess.declaration for guess in one.reading.distinctions)), "") for one in rulings)
    choices = tuple(filter(None, dict.fromkeys(firsts)))
    hint = f"declare {' or '.join(f'${one}$' for one in choices)}" if choices else None
    shown = next((one.reading for one in rulings if one.reading.problem), rulings[0].reading)
    return Ruling(
        shown,
        Decision(
            "undecided", f"this can be read in more than one way: {told}", "ambiguous", hint=hint, declarations=choices
        ),
    )


def _harm(rulings: Sequence[Ruling]) -> tuple[int, int, int]:
    """Of two ways to read a formula, the one with less of this is the one that its author meant."""
    refuted = [ruling for ruling in rulings if ruling.decision.verdict == "refuted"]
    failing = sum(not ruling.decision.holds for ruling in rulings)
    return len(refuted), failing, sum(ruling.reading.clash is not None for ruling in refuted)


def _kindest(judges: Sequence[_Judge]) -> tuple[Departure, list[Ruling]]:
    chosen: Departure = frozenset()
    best = [judge.usual for judge in judges]
    failing = [judge for judge in judges if not judge.usual.decision.holds]
    for departure in dict.fromkeys(departure for judge in failing for departure in judge.link.fallbacks):
        # The other links are read again only for a departure that helps one of these.
        if not any(judge.is_helped(departure) for judge in failing if departure in judge.link.fallbacks):
            continue
        rulings = [ruling for judge in judges if (ruling := judge.under(departure))]
        if len(rulings) == len(judges) and _harm(rulings) < _harm(best):
            chosen, best = departure, rulings
        if all(ruling.decision.holds for ruling in best):
            break
    return chosen, best


def _doubted(ruling: Ruling, code: str, doubt: str, declarations: Iterable[str | None], *, lenient: bool) -> Ruling:
    wanted = " and ".join(f"${one}$" for one in declarations if one)
    hint = f"if it is meant so, declare {wanted}" if wanted else None
    if lenient:
        return replace(ruling, decision=replace(ruling.decision, code=NEEDS_DECLARATION, hint=f"{doubt}; {hint}"))
    return replace(ruling, decision=Decision("undecided", doubt, code, hint=hint))


def _is_tautology(reading: Reading) -> bool:
    """An author who sets two spellings equal does not take them for one."""
    claim = reading.problem and opened(reading.problem.claim)[1]
    return isinstance(claim, Rel) and claim.left == claim.right


def _challenged(judge: _Judge, ruling: Ruling, chosen: Departure, options: Options) -> Ruling:
    """A pass must not need a guess that could as well have gone the other way."""
    if ruling.reading.vacuous:
        doubt = "with the undeclared names under its derivatives taken for constants, this says only 0 = 0"
        constants = (guess.declaration for guess in ruling.reading.guesses if guess.code == "constant")
        return _doubted(ruling, "vacuous", doubt, constants, lenient=options.lenient)
    if chosen and _is_tautology(ruling.reading) and judge.usual.decision.verdict == "refuted":
        doubt = f"it is false as written, and {ruling.reading.remark} its two sides are the same"
        return _doubted(ruling, "ambiguous", doubt, (), lenient=options.lenient)
    for challenge in judge.link.challenges:
        other = judge.under(chosen | challenge)
        if not chosen and (clash := judge.clock.attempt(partial(judge.link.objection, challenge))):
            other = Ruling(clash, _clashing(clash))
        if other is None or other.decision.holds:
            continue
        theirs = [guess for guess in other.reading.distinctions if guess not in ruling.reading.distinctions]
        if not theirs:
            return other
        fate = "its shapes clash" if other.reading.clash else _WORDS[other.decision.verdict]
        doubt = f"this holds as read, but {fate} {' and '.join(one.message for one in theirs)}"
        return _doubted(ruling, "ambiguous", doubt, (guess.alternative for guess in theirs), lenient=options.lenient)
    return ruling


def _literally(ruling: Ruling) -> Ruling:
    claim = ruling.reading.problem and ruling.reading.problem.claim
    rounded = ruling.decision.code == "rounded" and isinstance(claim, Rel) and claim.operator == "="
    if not ruling.decision.holds or not (rounded or ruling.reading.rescued):
        return ruling
    message = f"it holds only by a convention: {'to the printed digits' if rounded else ruling.reading.remark}"
    return replace(ruling, decision=Decision("undecided", message, "convention"))


def strangers(link: Link, ruling: Ruling) -> list[str]:
    """The names whose values a refutation may not choose, unless a convention gives all of them a meaning."""
    readings = link.readings if ruling.reading in link.readings else (ruling.reading,)
    names = list(dict.fromkeys(name for reading in readings for name in reading.strangers()))
    others = (link.under(departure) for departure in link.explanations)
    return [] if names and any(one and not any(way.strangers() for way in one) for one in others) else names


def decide_links(links: Sequence[Link], clocks: Sequence[Clock], options: Options) -> list[Ruling]:
    """A ruling for each link of one formula, each on its own clock."""
    judges = [_Judge(link, clock) for link, clock in zip(links, clocks, strict=True)]
    chosen, rulings = _kindest(judges)
    rulings = [
        _challenged(judge, ruling, chosen, options) if ruling.decision.holds else ruling
        for judge, ruling in zip(judges, rulings, strict=True)
    ]
    return list(map(_literally, rulings)) if options.literal else rulings


def decide_link(link: Link, clock: Clock, options: Options) -> Ruling:
    """For a link that stands alone."""
    return decide_links([link], [clock], options)[0]


def impression(reading: Reading, evidence: Evidence | None, clock: Clock) -> Decision:
    """Why one reading does not pass, from the evidence at hand. The other readings might, so it is no verdict."""
    if reading.problem is None:
        return _clashing(reading)
    return weigh(reading.problem, evidence, None, clock)
