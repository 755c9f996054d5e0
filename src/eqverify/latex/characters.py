"""Pasted Unicode, as the LaTeX that prints it."""

from __future__ import annotations

import unicodedata
from functools import lru_cache

from .vocabulary import LETTERS

_PAIRS = r"""
    − - – - — - ‐ - ‑ - ± \pm ∓ \mp × \times ÷ \div · \cdot ⋅ \cdot ∙ \cdot • \bullet ∗ * ⋆ \star ∘ \circ ⊙ \odot
    ⊗ \otimes ⊘ \oslash ⊕ \oplus ⁄ / ∕ / ≠ \ne ≤ \le ≥ \ge ⩽ \le ⩾ \ge ≦ \le ≧ \ge ≈ \approx ≡ \equiv ∼ \sim ≃ \simeq
    ≅ \cong ∝ \propto ≪ \ll ≫ \gg ∈ \in ∊ \in ∉ \notin ⊂ \subset ⊆ \subseteq ⊃ \supset ⊇ \supseteq ∪ \cup ∩ \cap
    ∖ \setminus ≻ \succ ⪰ \succeq ≽ \succeq ≺ \prec ⪯ \preceq ⊥ \perp ⟂ \perp ⊤ \top ⊺ \top → \to ⟶ \to ← \gets
    ↦ \mapsto ⇒ \implies ⟹ \implies ⇐ \impliedby ⇔ \iff ⟺ \iff ↔ \iff ∧ \land ∨ \lor ¬ \neg ∀ \forall ∃ \exists
    ≔ \coloneqq ≜ \triangleq ≝ \triangleq ≐ \doteq ∑ \sum ∏ \prod ∫ \int ∬ \iint ∮ \oint ∂ \partial ∇ \nabla ∞ \infty
    ∅ \emptyset … \dots ⋯ \dots ⋮ \vdots ⋱ \ddots ′ ' ’ ' ‘ ' ″ '' ‴ ''' † \dagger ‖ \| ∥ \| ∣ \mid ⟨ \langle ⟩ \rangle
    〈 \langle 〉 \rangle ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil ⟦ \llbracket ⟧ \rrbracket ° ^\circ ∆ \Delta ℓ \ell
    ℏ \hbar ℎ h ε \epsilon ϵ \epsilon φ \phi ϕ \phi ϑ \vartheta ϱ \varrho ς \varsigma µ \mu ∴ \therefore
    ∵ \because 。 . 、 , ％ \% ½ \frac12 ⅓ \frac13 ⅔ \frac23 ¼ \frac14 ¾ \frac34 ⅕ \frac15 ⅙ \frac16 ⅛ \frac18
    ⇝ \to ⫫ \perp ⋃ \bigcup ⋂ \bigcap ⨁ \bigoplus ⨂ \bigotimes ⨀ \bigodot ⋀ \bigwedge ⋁ \bigvee ⟵ \gets ⟼ \mapsto
    ≲ \lesssim ≳ \gtrsim ∋ \ni ‒ - ― -
"""
_SIGNS = dict(zip(_PAIRS.split()[::2], _PAIRS.split()[1::2], strict=True))

_STYLES = (
    ("DOUBLE-STRUCK", r"\mathbb"),
    ("SCRIPT", r"\mathcal"),
    ("FRAKTUR", r"\mathfrak"),
    ("BOLD ITALIC", r"\boldsymbol"),
    ("BOLD", r"\mathbf"),
    ("SANS-SERIF", r"\mathsf"),
)
COMBINING = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot", "\u20d7": "vec"}

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀᴴᴷᴸᴹᴺ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"


def lowered(character: str) -> str:
    """A raised or sunken character as it is on the line."""
    return unicodedata.normalize("NFKC", character).replace("−", "-")


@lru_cache(maxsize=1024)
def as_latex(character: str) -> str | None:
    """None if the character is no mathematical sign, as with the letters of prose."""
    if character in _SIGNS:
        return _SIGNS[character]
    name = unicodedata.name(character, "")
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) == 1 and plain != character:
        inner = plain if plain.isascii() else as_latex(plain)
        if inner is None or inner in "\\{}$&#":
            return None
        style = next((command for word, command in _STYLES if word in name.replace("SUPERSCRIPT", "")), "")
        return f"{style}{{{inner}}}" if style else inner
    base, *marks = list(unicodedata.normalize("NFD", character))
    if len(marks) == 1 and marks[0] in COMBINING and base.isascii():
        return f"\\{COMBINING[marks[0]]}{{{base}}}"
    if name.startswith(("GREEK SMALL LETTER ", "GREEK CAPITAL LETTER ")) and not marks:
        word = name.split()[-1].lower().replace("lamda", "lambda")
        command = "\\" + (word.capitalize() if "CAPITAL" in name else word)
        return command if command in LETTERS else None
    return None
