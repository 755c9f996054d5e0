"""Macros that need no definition: those of common packages, and two widespread machine-learning notations.

`dl` is the notation of the Deep Learning book's `math_commands.tex`, and `ml` that of `mlmath.sty`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from string import ascii_lowercase, ascii_uppercase
from typing import Literal

from .stream import Macro, Parameter, template
from .syntax import Hint
from .vocabulary import BOXES, CAPITAL_GREEK, SMALL_GREEK

Notation = Literal["dl", "ml"]

HINT = "\\hint "
"""Starts a token that sets the hint for the rest of its group. With its space, no source can spell it."""

_SPECIAL = {"zero": "0", "one": "1", "eps": r"\varepsilon", "Beta": r"\beta"}
_LATIN = (*ascii_lowercase, *ascii_uppercase)
_SMALL = (*SMALL_GREEK, "eps")
_GREEK = (*_SMALL, *CAPITAL_GREEK)


def _hinted(latex: str, hint: Hint) -> Macro:
    return Macro(("{", HINT + hint, *template(latex).body, "}"))


def _family(prefix: str, pattern: str, hint: Hint, names: Iterable[str]) -> dict[str, Macro]:
    def letter(name: str) -> str:
        return _SPECIAL.get(name, name if len(name) == 1 else "\\" + name)

    return {f"\\{prefix}{name}": _hinted(pattern.replace("@", letter(name)), hint) for name in names}


def _table(rows: str) -> dict[str, Macro]:
    """From rows of `name=body`, parted by white space."""
    pairs = (row.split("=", 1) for row in rows.split())
    return {"\\" + name: template(body, 2 if "#2" in body else "#1" in body) for name, body in pairs}


def _words(names: str) -> dict[str, Macro]:
    return {"\\" + name: template(rf"\operatorname{{{name}}}") for name in names.split()}


def _without(names: Iterable[str], missing: str) -> list[str]:
    return [name for name in names if name not in tuple(missing)]


_TENSOR, _TENSOR_ENTRY, _UPRIGHT = r"\bm{\mathsfit{@}}", r"\mathsfit{@}", r"\textnormal{@}"
_TENSOR_FONTS: dict[str | int, tuple[str, ...]] = {r"\tens": (r"\bm", r"\mathsfit"), r"\etens": (r"\mathsfit",)}
_SHARED = r"""
    ceil=\lceil{#1}\rceil floor=\lfloor{#1}\rfloor tens=\bm{\mathsfit{#1}} etens=\mathsfit{#1} Var=\mathrm{Var}
"""


def _dl() -> dict[str, Macro]:
    entries = ("alpha", "beta", "epsilon", "lambda", "omega", "mu", "psi", "sigma", "theta")
    return {
        **_family("v", r"\bm{@}", "vector", (*ascii_lowercase, "mu", "theta", "zero", "one")),
        **_family("m", r"\bm{@}", "matrix", (*ascii_uppercase, "Beta", "Phi", "Lambda", "Sigma")),
        **_family("t", _TENSOR, "tensor", ascii_uppercase),
        **_family("ev", "@", "entry", (*ascii_lowercase, *entries)),
        **_family("em", "@", "entry", (*ascii_uppercase, "Lambda", "Sigma")),
        **_family("et", _TENSOR_ENTRY, "entry", (*ascii_uppercase, "Lambda")),
        **_family("r", _UPRIGHT, "random", (*_without(ascii_lowercase, "m"), "eta")),
        **_family("rv", r"\mathbf{@}", "random vector", (*ascii_lowercase, "epsilon", "theta")),
        **_family("rm", r"\mathbf{@}", "random matrix", ascii_uppercase),
        **_family("erv", _UPRIGHT, "random", ascii_lowercase),
        **_family("erm", _UPRIGHT, "random", ascii_uppercase),
        **_family("s", r"\mathbb{@}", "set", _without(ascii_uppercase, "E")),
        **_family("g", r"\mathcal{@}", "", ascii_uppercase),
        **_words("sign Tr"),
        **_table(
            _SHARED
            + r"""
            E=\mathbb{E} R=\mathbb{R} 1=\bm{1} eps=\epsilon Cov=\mathrm{Cov} standarderror=\mathrm{SE} ab=\allowbreak
            KL=D_{\mathrm{KL}} softmax=\mathrm{softmax} rect=\mathrm{rectifier} laplace=\mathrm{Laplace}
            sigmoid=\sigma softplus=\zeta lr=\alpha reg=\lambda Ls=\mathcal{L} train=\mathcal{D} parents=\mathit{Pa}
            valid=\mathcal{D}_{\mathrm{valid}} test=\mathcal{D}_{\mathrm{test}} emp=\tilde{p}
            pdata=p_{\mathrm{data}} ptrain=\hat{p}_{\mathrm{data}} Ptrain=\hat{P}_{\mathrm{data}}
            pmodel=p_{\mathrm{model}} Pmodel=P_{\mathrm{model}} ptildemodel=\tilde{p}_{\mathrm{model}}
            pencode=p_{\mathrm{encoder}} pdecode=p_{\mathrm{decoder}} precons=p_{\mathrm{reconstruct}}
            normlzero=L^0 normlone=L^1 normltwo=L^2 normlp=L^p normmax=L^\infty
            """
        ),
    }


def _ml() -> dict[str, Macro]:
    return {
        **_family("v", r"\bm{@}", "vector", (*_LATIN, *_GREEK, "zero", "one")),
        **_family("m", r"\bm{@}", "matrix", (*ascii_uppercase, *_GREEK, "zero")),
        **_family("t", _TENSOR, "tensor", (*ascii_uppercase, *_GREEK)),
        **_family("et", _TENSOR_ENTRY, "entry", (*ascii_uppercase, *_GREEK)),
        **_family("r", _UPRIGHT, "random", (*_without(_LATIN, "mq"), *_GREEK)),
        **_family("rv", r"\mathbf{@}", "random vector", (*ascii_lowercase, *_SMALL)),
        **_family("rm", r"\mathbf{@}", "random matrix", (*ascii_uppercase, *CAPITAL_GREEK)),
        **_family("s", r"\mathbb{@}", "set", _without(ascii_uppercase, "EP")),
        **_family("f", r"\mathcal{@}", "", ascii_uppercase),
        **_words("sgn diag diam dist conv csch sech ReLU Sigmoid Lip Rad Rep ERM"),
        r"\E": _hinted(r"\mathrm{e}", "constant"),
        r"\I": _hinted(r"\mathrm{i}", "constant"),
        r"\rqq": _hinted(r"\textnormal{q}", "random"),
        **_table(
            _SHARED
            + r"""
            D=\mathrm{d} T=\intercal Exp=\mathbb{E} Prob=\mathbb{P} sone=\mathbb{1} eps=\varepsilon
            diff=\,\mathrm{d} Diff=\,\mathrm{d}^{#1} Abs=\left|#1\right| Norm=\left\|#1\right\| mat=\bm{#1} vec=\bm{#1}
            cc=\text{c.c.} DKL=\mathrm{D}_{KL} LS=L_S RS=R_S Rn=R_n LD=L_{\mathcal{D}} RD=R_{\mathcal{D}}
            lsim=\lesssim gsim=\gtrsim
            """
        ),
    }


@cache
def notation(name: Notation) -> dict[str, Macro]:
    return _dl() if name == "dl" else _ml()


@cache
def common() -> dict[str, Macro]:
    """What KaTeX, MathJax and common packages define: physics, mathtools, commath, breqn, acronym and others."""
    fenced = _table(r"abs=\left|#1\right| norm=\left\|#1\right\| ceil=\lceil{#1}\rceil floor=\lfloor{#1}\rfloor")
    return {
        **{name: replace(macro, starred=True) for name, macro in fenced.items()},
        **_words("tr Tr trace rank erf sech csch sgn sign diag"),
        **_table(
            r"""
            R=\mathbb{R} Reals=\mathbb{R} reals=\mathbb{R} N=\mathbb{N} Z=\mathbb{Z} Complex=\mathbb{C} grad=\nabla
            vb=\mathbf{#1} braket=\left\langle#1\right\rangle set=\left\{#1\right\} Set=\left\{#1\right\}
            bra=\left\langle#1\right| ket=\left|#1\right\rangle degree=^\circ sp=^ sb=_ num=#1
            pmatrix=\begin{pmatrix}#1\end{pmatrix} matrix=\begin{matrix}#1\end{matrix} cases=\begin{cases}#1\end{cases}
            mleft=\left mright=\right splitfrac={#1}{#2} splitdfrac={#1}{#2} mathpalette=#1\displaystyle{#2}
            texorpdfstring={#1}\phantom{#2} setlength=\phantom{#1#2} addtolength=\phantom{#1#2}
            fontsize=\phantom{#1#2}
            pqty=\left(#1\right) bqty=\left[#1\right] Bqty=\left\{#1\right\} vqty=\left|#1\right| laplacian=\nabla^2
            sbr=\left[#1\right] cbr=\left\{#1\right\} envert=\left|#1\right| dif=\,\mathrm{d}
            enVert=\left\|#1\right\| qq=\quad\text{#1}\quad qqtext=\quad\text{#1}\quad centernot=\not
            hiderel={#1} condition=,\quad\text{#1} scaleobj={#2} scaleto={#1}\phantom{#2} surd=\sqrt
            textsuperscript=^{\text{#1}} textsubscript=_{\text{#1}} textless=< textgreater=> vrule=| span=
            ac=\text{#1} acs=\text{#1} acl=\text{#1} gls=\text{#1} acrshort=\text{#1}
            """
        ),
        r"\rule": Macro((r"\phantom", "{", 1, 2, "}"), (Parameter(default=()), Parameter(), Parameter())),
        r"\pmod": template(r"\mod(#1)", 1),
        r"\vdotswithin": template(r"\vdots", 1),
        r"\dd": template(r"\,\mathrm{d}"),
        r"\shortvdotswithin": template(r"\vdots\\", 1),
        r"\discretionary": Macro((2,), (Parameter(),) * 3),
        r"\qopname": Macro((r"\operatorname", "{", 2, "}"), (Parameter(),) * 3),
        r"\mathchoice": Macro((0,), (Parameter(),) * 4),
        r"\multicolumn": Macro((2,), (Parameter(),) * 3),
        **{name: _box(arguments) for name, arguments in BOXES.items()},
    }


def _box(arguments: str) -> Macro:
    parameters = [Parameter(default=() if kind == "o" else None) for kind in arguments]
    return Macro((r"\mbox", "{", len(parameters), "}"), (*parameters, Parameter()), starred=True)


def recognised(name: str, macro: Macro) -> Macro:
    """A notation's own macro, with its hint, if an author's copy of the style file has just defined the same."""

    def visible(candidate: Macro) -> list[str | int]:
        return [part for part in candidate.body if part not in ("{", "}", " ", "$") and not str(part).startswith(HINT)]

    if not macro.parameters and len(macro.body) < 16:
        body = [part for old in visible(macro) for part in _TENSOR_FONTS.get(old, (old,))]
        for known in (notation("dl").get(name), notation("ml").get(name)):
            if known and visible(known) == body:
                return known
    return macro
