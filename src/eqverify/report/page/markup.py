"""The smallest pieces of the page. All of the user's text passes through `text`."""

from __future__ import annotations

import html
from urllib.parse import quote

from ...results import Excerpt
from .. import wording
from ..breaking import width
from ..typeset import portable, unquoted
from .wrapping import wrappable

_NARROWEST = 14
"""In ems: a formula within this fits any window."""


def text(plain: str) -> str:
    return html.escape(wording.visible(plain))


def math(latex: str) -> str:
    return f'<span class="math">{text(portable(latex))}</span>'


def prose(words: str) -> str:
    return "".join(math(piece) if is_math else text(piece) for piece, is_math in wording.pieces(words))


def formula(latex: str, shown: str | None = None) -> str:
    """A display. `latex` is what the button copies, and what stands there if `shown` cannot be typeset."""
    fit = portable(shown or latex)
    narrow = f' data-narrow="{text(wrappable(fit))}"' if len(fit) > 200 or width(fit) > _NARROWEST else ""
    button = f'<button class="copy" type="button" data-latex="{text(unquoted(latex))}">copy LaTeX</button>'
    return f'<div class="formula"><div class="math"{narrow}>{text(fit)}</div>{button}</div>'


def labelled(label: str, content: str) -> str:
    return f'<div class="labelled"><span class="label">{label}</span>{content}</div>'


def evidence(words: str) -> str:
    return f'<p class="evidence">{prose(words)}</p>'


def underlined(excerpt: Excerpt) -> str:
    line, start = excerpt.text, excerpt.column - 1
    end = start + excerpt.length
    return f"<pre>{text(line[:start])}<mark>{text(line[start:end] or ' ')}</mark>{text(line[end:])}</pre>"


def anchor(prefix: str, name: str) -> str:
    return f"{prefix}-{quote(name, safe='', errors='replace')}"
