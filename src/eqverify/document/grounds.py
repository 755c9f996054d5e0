"""Facts that a sentence gives only in words, and that its steps may rest on: "by symmetry", "the labels are binary"."""

from __future__ import annotations

import re

from ..steps import Ground, Remit

_ONE = r"(?:1|one|unity)"
_WORDS: dict[Remit, str] = {
    "symmetry": r"symmetr\w*|undirected|commut\w+|reversib\w+|exchangeab\w+|interchangeab\w+|invarian\w+|reciprocity"
    r"|hermitian|self.adjoint|random.walk|(?:is|are|an) (?:even|odd)|isotropic|periodic\w*|homogene\w+|对称",
    "values": r"binary|bernoulli|rademacher|indicators?|dummy|one.hot|mask\w*|unweighted|spins?|bits?|boolean"
    rf"|(?:0|zero)[$ ]*(?:or|and|/|-+)[$ ]*{_ONE}|\\pm\s*1|1[$ ]+(?:or|and)[$ ]+[-+]?1|the labels?"
    r"|idempotent|project(?:ion|or)s?|own inverse|self.inverse|involut\w+|reflection|ortho(?:gon|norm)al\w*|unitary"
    rf"|permutation|fixed.point|invariant|stationary|(?:sums?|adds?)(?: up)? to {_ONE}|stochastic matri\w+"
    r"|unit (?:norm|length|vector|variance)|normali[sz]ed|standardi[sz]ed|poisson|二值|正交|幂等",
    "sameness": r"equal(?:s|ly)?(?! (?:to )?(?:zero|0))|same|identical\w*|i\.?i\.?d|shar(?:e[sd]?|ing)|tied|common"
    r"|balanced|uniform\w*|constant|fixed.point|unchanged|coincides?|homosc?[ck]edastic\w*|stationar\w+|steady"
    r"|equilibri\w+|converged|at convergence|cyclic\w*|relabel\w*|renam\w+|相等|相同",
    "scale": r"absorb\w*|(?:generic|arbitrary|normali[sz]ing|universal|absolute)(?: \w+)? constants?|collects"
    r"|constants? of integration|line to line|rescal\w+|scale.invarian\w+|吸收",
    "sign": r"skew.(?:symmetr|herm)\w*|anti.?(?:symmetr|commut|herm)\w*|(?:cross|wedge|exterior) products?"
    r"|quaternion\w*|grassmann|fermion\w*|(?:is|are|for|an) (?:even|odd)|in distribution|in law|反对称",
    "arithmetic": r"GF ?\(|\\mathbb\s*\{?F\}?_|(?:finite|binary) field|characteristic (?:2|two)|semiring|(?-i:X?OR)"
    r"|regular expressions?|full turn|minkowski sums?",
    "unit": r"per ?cent\w*|\(\\?%\)|in (?:\w+ of )?(?:hundred|thousand|[mb]illion)s|basis points?"
    r"|per (?:\d|thousand|million)",
    "reason": r"since|because|assum\w+|suppos\w+|provided|the fact that|(?:^|(?<=, ))(?:if|once|when)"
    r"|(?:is|are|has|have) [a-z][^,;:]*, (?:and )?(?:so|hence|thus|therefore)|因为|由于",
}
_WHOLE_WORDS = r"(?:(?<![a-z\\])|(?![a-z]))(?:{})(?:(?<![a-z])|(?![a-z]))"
_PATTERNS = {remit: re.compile(_WHOLE_WORDS.format(words), re.IGNORECASE) for remit, words in _WORDS.items()}


def grounds_in(sentence: str) -> tuple[Ground, ...]:
    """The sentence has its inline formulas written out, between dollars."""
    found = ((remit, pattern.search(sentence)) for remit, pattern in _PATTERNS.items())
    return tuple(Ground(remit, words[0]) for remit, words in found if words)
