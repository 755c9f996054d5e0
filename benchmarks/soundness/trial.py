"""Putting one pair of claims to the engine."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial, reduce

from eqverify import workers
from eqverify.errors import InputError
from eqverify.meaning import Scope, read_links
from eqverify.options import Options
from eqverify.prove import prove
from eqverify.verdict import check_formula

from . import chance, growth, identities
from .identities import Claim, Pair

FAMILIES = {"algebra": growth.TOPICS, "probability": chance.TOPICS}
"""The topics of each."""
_OPTIONS = Options(steps=False, repairs=False, second_reading=False)


@dataclass(frozen=True)
class Outcome:
    seed: int
    pair: Pair | chance.ChancePair
    true: str
    """The verdict on the true claim, `internal-error`, or `mislabelled` if the oracle confirms a refutation."""
    false: str
    prover: str
    """What the prover alone made of the false claim: `proved`, `proposed`, `no proof`, `stopped` or `unread`."""

    @property
    def faults(self) -> list[tuple[str, Claim]]:
        found = [(f"a true claim: {self.true}", self.pair.true)] * (self.true in ("refuted", "internal-error"))
        found += [(f"a false claim: {self.false}", self.pair.false)] * (self.false in ("proved", "internal-error"))
        return found + [("the prover proved a false claim", self.pair.false)] * (self.prover == "proved")


def _scope(claim: Claim) -> Scope:
    return reduce(Scope.given, claim.givens, Scope())


def _verdict(claim: Claim) -> str:
    (check,) = check_formula(claim.latex, partial(read_links, scope=_scope(claim)), _OPTIONS)
    return check.code if check.code == "internal-error" else check.verdict


def _prover(claim: Claim) -> str:
    try:
        with workers.stage():
            (link,) = read_links(claim.latex, _scope(claim))
            problem = link.readings[0].problem
            proof = problem and prove(problem)
    except InputError:
        return "unread"
    except workers.Stopped:
        return "stopped"
    return "no proof" if proof is None else "proposed" if proof.proposed else "proved"


def trial(seed: int, family: str = "algebra") -> Outcome:
    claims = chance.pair(seed) if family == "probability" else identities.pair(seed)
    true = _verdict(claims.true)
    true = "mislabelled" if true == "refuted" and claims.is_mislabelled() else true
    return Outcome(seed, claims, true, _verdict(claims.false), _prover(claims.false))
