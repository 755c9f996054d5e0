"""LaTeX's names for Unicode's characters."""

from __future__ import annotations

import unicodedata
from contextlib import suppress


def _table(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


SYMBOLS = _table(
    """
    alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ mu μ
    nu ν xi ξ pi π rho ρ varrho ϱ sigma σ tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ
    Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω ell ℓ infty ∞ partial ∂ nabla ∇ top T intercal T prime ′
    dots … ldots … cdots ⋯ vdots ⋮ ddots ⋱ dagger † star ⋆ ast * forall ∀ exists ∃ neg ¬ lnot ¬ emptyset ∅ hbar ℏ
    | ‖ Vert ‖ lVert ‖ rVert ‖ vert | lvert | rvert | lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ langle ⟨ rangle ⟩ colon :
    """
)
RELATIONS = _table(
    """
    le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ lt < gt > approx ≈ sim ∼ equiv ≡ propto ∝ in ∈ notin ∉ subset ⊂ subseteq ⊆ succ ≻
    succeq ⪰ prec ≺ preceq ⪯ to → rightarrow → gets ← leftarrow ← mapsto ↦ implies ⟹ Rightarrow ⇒ iff ⟺ coloneqq :=
    Leftrightarrow ⇔ triangleq ≜ land ∧ wedge ∧ lor ∨ vee ∨ mid | perp ⊥ cdot · times × div ÷ odot ⊙ otimes ⊗ oslash ⊘
    circ ∘ pm ± mp ∓ cup ∪ cap ∩ setminus ∖ bmod mod
    """
)
OPERATORS = _table("sum Σ prod Π int ∫")
ACCENTS = _table(
    "hat \u0302 widehat \u0302 bar \u0304 overline \u0304 tilde \u0303 widetilde \u0303 dot \u0307 ddot \u0308"
    " vec \u20d7"
)
SUPERSCRIPTS = dict(
    zip(
        "0123456789+−=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVWβγθ′*",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵝᵞᶿ′*",
        strict=True,
    )
)
SUBSCRIPTS = dict(zip("0123456789+−=()aehijklmnoprstuvxβγ", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧ", strict=True))
FONTS = dict.fromkeys(("mathbf", "boldsymbol", "bm"), "BOLD") | {"mathbb": "DOUBLE-STRUCK", "mathcal": "SCRIPT"}

ASCII = str.maketrans({"✓": "+", "✗": "x", "│": "|", "─": "-", "−": "-", "→": "->", "′": "'", "…": "...", "×": "x"})


def styled(character: str, font: str) -> str:
    """A letter or digit in a mathematical alphabet, where Unicode has it there."""
    name = unicodedata.name(character, "")
    for word in ("LATIN ", "GREEK ", "LETTER "):
        name = name.replace(word, "")
    for candidate in (f"MATHEMATICAL {font} {name}", f"{font} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return character
