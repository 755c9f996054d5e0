"""What each code of a finding means, and what to do about it."""

from __future__ import annotations

_CODES = {
    "false-claim": ("The statement is false.", "Put the counterexample into both sides, or try the repair."),
    "shape-mismatch": (
        "The shapes of the arrays cannot agree.",
        "Look for a transpose, or for the order of a product.",
    ),
    "needs-hypothesis": ("The statement holds only under a further hypothesis.", "State the one that is named."),
    "regression": ("The step held at an earlier revision, and is false now.", "Look at the edit that is named."),
    "proof-lost": ("An edit has cost a statement its proof.", "Look at the edit that is named."),
    "erratum": ("The printed form is recorded as a misprint, and is false.", "Use the entry's correction."),
    "unconfirmed": ("The step is false as it stands, but may use a fact given in words.", "Assume that fact."),
    "opaque-notation": ("The step depends on notation that has no definition.", "Define the notation."),
    "unknown-shapes": ("The shapes that were guessed do not fit.", "Declare the arrays."),
    "unknown-dependence": ("A name is differentiated, and nothing says what it depends on.", "Define the name."),
    "ambiguous": ("The statement holds in one reading, and not in another.", "Declare the symbol."),
    "no-point": ("No point meets the hypotheses with both sides defined.", "Drop a hypothesis that is out of date."),
    "probable-slip": (
        "The step is undecided, but a small edit would make it hold.",
        "Compare it with the line before.",
    ),
    "one-sided-index": ("An index is free on one side only.", "Look for a missing sum, or a mistyped index."),
    "unused-index": ("A sum never uses its index.", "Look for a mistyped index."),
    "rebound-index": ("An index is bound twice in a row, or is its own limit.", "Look for a mistyped index."),
    "mismatched-limit": ("A sum is divided by a count that is not its own.", "Compare it with the upper limit."),
    "stray-symbol": ("A name comes from nowhere, where the text has its like.", "Compare it with the lines beside it."),
    "unused-parameter": ("A definition never uses one of its parameters.", "Look for a mistyped name."),
    "broken-pattern": ("One of several parallel pieces is unlike the others.", "Compare it with them."),
    "misplaced-derivative": ("A derivative is taken by the wrong variable.", "Compare it with the left side."),
    "mixed-units": ("Quantities of different kinds are added or equated.", "Look for a lost log, square or root."),
    "miscopied": ("A piece differs from what the lines before and after have.", "Copy it again."),
    "known-formula": (
        "It is one small edit from a well-known formula.",
        "Compare it with the one in the message.",
    ),
    "odd-form": ("A piece has a form that is seldom meant, such as x − x.", "Look for a lost or mistyped symbol."),
    "unclosed-bracket": ("A bracket has no partner, so the formula was not read.", "Add or remove a bracket."),
    "unknown-command": ("A command has no definition, so its row was not read.", "Define it in the settings' macros."),
    "unreadable": ("The formula could not be read.", "Rewrite the part that is marked."),
    "limit": ("The input passes a limit of size or depth.", "Look for a loop, or split the input."),
    "missing-include": ("An included file is missing, so its text was not read.", "Mend the path, or add the file."),
    "unclosed-environment": ("An environment, a formula or a conditional never ends.", "Close it."),
    "bad-macro": ("A macro could not be defined or expanded.", "Mend it, or define it in the settings' macros."),
    "bad-directive": ("A directive could not be understood.", "Mend the comment."),
    "not-read": ("Something that seems to hold mathematics was not read.", "Check it another way, or exclude it."),
    "unknown-condition": ("It cannot be known which branch is printed, so both were checked.", "Set the switch."),
    "timeout": ("The time limit ran out.", "Give a larger --timeout."),
}


def explained(code: str) -> tuple[str, str]:
    """The meaning of a code, and its cure. The finding's own message says more."""
    return _CODES.get(code, (f"eqverify reports {code.replace('-', ' ')}.", "The message names the cause."))
