"""The settings of one run."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Options:
    timeout: float = 10.0
    """Seconds for each claim."""
    jobs: int | None = None
    """Worker processes; None means one for each core."""
    strict: bool = False
    require_proof: bool = False
    literal: bool = False
    """A pass that needs a convention is undecided."""
    lenient: bool = False
    """A pass that needs a guess at a symbol stands, with a warning, as in a catalogue of format 1."""
    steps: bool = True
    """Write out derivations."""
    repairs: bool = True
    """Look for the edit or the hypothesis that would make a refuted claim true."""
    second_reading: bool = True
    brief: bool = False
    """Only what does not hold will be shown, so nothing else need be written out."""
    plots: bool = False
    keep_terms: bool = False

    @property
    def deciding(self) -> Options:
        """Without what changes no result."""
        return replace(self, jobs=None)
