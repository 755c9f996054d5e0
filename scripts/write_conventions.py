"""Write `docs/conventions.md` from the reader's table of conventions."""

import re
from pathlib import Path

from eqverify.meaning.state.conventions import TABLE, Mode

PAGE = Path(__file__).resolve().parent.parent / "docs" / "conventions.md"
HEAD = """# Conventions

Every point at which notation can be taken two ways. The code is the one in a check's `guesses`. A declaration always
settles the choice. This page is written by `python scripts/write_conventions.py`.
"""
SECTIONS = (
    (Mode.AMBIGUOUS, "Both ways are checked", "If their verdicts differ, the claim is undecided."),
    (
        Mode.CHALLENGE,
        "A pass must hold both ways",
        "A claim that holds only the usual way is undecided. Most that hold only the other way pass, and say so.",
    ),
    (
        Mode.FALLBACK,
        "A claim that fails may hold the other way",
        "It then passes, and says so. With `--literal` it is undecided.",
    ),
    (
        Mode.RESCUE | Mode.RETRACTION | Mode.LAST_RESORT,
        "The other way is taken if shapes clash",
        "The claim is then decided that way.",
    ),
)


def cell(remark):
    """With a slot for what the reader met shown as dots, and LaTeX as code."""
    words = re.sub(r"\$#\d\$|#\d", "…", remark.removeprefix("taking "))
    return words.replace("$", "`").replace("|", r"\|")


def text():
    lines, left = [HEAD], list(TABLE)
    for mode, title, effect in SECTIONS:
        lines += [
            f"## {title}",
            "",
            effect,
            "",
            "| Code | As in | Usually takes | Or takes |",
            "|---|---|---|---|",
        ]
        for row in (row for row in left if row.mode & mode):
            cells = (f"${row.code}$", f"${row.example}$", row.usual.remark, row.other.remark)
            lines.append(f"| {' | '.join(map(cell, cells))} |")
        lines.append("")
        left = [row for row in left if not row.mode & mode]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(text(), "utf-8", newline="\n")
