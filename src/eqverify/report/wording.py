"""The sentences that every format uses. They are prose: plain text with mathematics between dollar signs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..results import STATUSES, Check, Counterexample, Result, Source, Step
from .model import VERDICTS, Report, substantial, worsened

_MATH = re.compile(r"\\\$|\$((?:\\.|[^$\\])+)\$", re.DOTALL)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def pieces(prose: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of text or of LaTeX, and whether it is LaTeX."""
    position = 0
    for found in _MATH.finditer(prose):
        yield prose[position : found.start()], False
        yield (found[1], True) if found[1] else ("$", False)
        position = found.end()
    yield prose[position:], False


def literal(text: str) -> str:
    """Text as prose in which nothing is mathematics."""
    return text.replace("$", r"\$")


def visible(text: str) -> str:
    """Control characters spelt out, so that they can neither drive a terminal nor break a file."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def place(result: Result, check: Check | None = None) -> str:
    at = check if check is not None and check.line is not None else result
    if result.file is None:
        return ""
    if at.cell is not None:
        return f"{result.file}:cell {at.cell}:{at.cell_line}"
    return result.file if at.line is None else f"{result.file}:{at.line}"


def places(result: Result, sources: Sequence[Source]) -> str:
    """As seen from a result's file."""

    def named(source: Source) -> str:
        line = f"cell {source.cell}:{source.cell_line}" if source.cell is not None else f"line {source.line}"
        return line if source.file == result.file else f"{literal(source.file)}, {line}"

    return "; ".join(map(named, sources))


def premises(result: Result, sources: Sequence[Source]) -> str:
    """The earlier statements that a step rests on."""
    return f"using {places(result, sources)}"


def standing(result: Result) -> str:
    """The status, or for a pass the weakest verdict behind it. A definition is not proved; its properties are."""
    if result.status != "pass":
        return result.status
    checks = [check for check in result.checks if substantial(check)]
    verdict = "tested" if any(check.verdict == "tested" for check in checks) else "proved"
    guards = [check for check in checks if check.kind == "property"]
    if guards and not any(check.kind == "claim" for check in checks):
        return f"{'property' if len(guards) == 1 else 'properties'} {verdict}"
    return verdict


def label(check: Check) -> str:
    kind = "printed form" if check.misprint else check.kind.replace("-", " ")
    return f"{kind}: {check.title}" if check.title else kind


def outcome(check: Check) -> str:
    if check.verdict == "proved" and check.says_how and check.message:
        return f"proved {check.message}"
    return f"{check.verdict}: {check.message}" if check.message else check.verdict


def point(example: Counterexample, left: str = "the left side", right: str = "the right side") -> str:
    values = ", ".join(f"${name} = {value}$" for name, value in example.values.items())
    return f"at {values}: " * bool(values) + f"{left} is ${example.left}$, and {right} is ${example.right}$"


def joined(step: Step) -> str:
    """A step's LaTeX, after the sign that joins it to the line above."""
    return f"{step.relation} {step.latex}".lstrip()


def evidence(check: Check) -> Iterator[str]:
    """The counterexample, then the cure."""
    if check.counterexample and check.kind == "transcription":
        yield point(check.counterexample, "the LaTeX", "the SymPy form")
    elif check.counterexample and check.call:
        yield f"the code gives ${check.counterexample.left}$, and the equation ${check.counterexample.right}$"
    elif check.counterexample:
        yield point(check.counterexample)
    yield from filter(None, (check.hint, check.history))


def guessed(check: Check) -> str:
    """What the reader guessed, and how to say otherwise."""
    guesses = check.guesses
    others = " or ".join(f"${one}$" for one in dict.fromkeys(guess.alternative for guess in guesses) if one)
    return ", ".join(guess.message for guess in guesses) + f"; to say otherwise, declare {others}" * bool(others)


def finding(check: Check) -> str:
    """A document's finding, in one line."""
    if check.verdict == "refuted" and check.code in ("false-claim", "needs-hypothesis", "regression"):
        return "this step is false"
    return check.message if check.verdict in ("refuted", "error") else outcome(check)


def troubles(result: Result) -> list[Check]:
    """The checks that explain a status other than pass."""
    counted = [check for check in result.checks if check.kind != "second-reading"]
    found = [check for check in counted if check.verdict in ("refuted", "undecided", "error")]
    if result.status == "fail" and not any(check.verdict == "refuted" and not check.misprint for check in found):
        return [check for check in counted if check.misprint]
    if result.status == "undecided" and not any(check.verdict == "undecided" for check in found):
        return [check for check in counted if check.verdict == "tested"]
    return [check for check in found if not check.misprint] or found


def change(result: Result) -> Iterator[str]:
    """What an edit did to an entry."""
    if result.difference:
        yield point(result.difference, "the old form", "the new one")
    if result.before is not None and result.before != result.status and result.change != "removed":
        cause = f", because of the edit to {literal(', '.join(result.broken_by))}" if result.broken_by else ""
        yield f"its status {'fell' if worsened(result) else 'rose'} from {result.before} to {result.status}{cause}"


def _share(part: int, total: int) -> str:
    return f"{part} of {total}" + (f" ({part * 100 // total}%)" if total else "")


def summary(report: Report) -> list[str]:
    tally = report.tally
    total = sum(tally.statuses.values())
    entries = counted(total, "entry", "entries")
    statuses = ", ".join(f"{tally.statuses[status]} {status}" for status in STATUSES)
    verdicts = ", ".join(f"{tally.verdicts[verdict]} {verdict}" for verdict in VERDICTS)
    checks = f"{counted(sum(tally.verdicts.values()), 'check')}: {verdicts}"
    match report.command:
        case "list":
            return [entries]
        case "all":
            agreeing = counted(tally.copies["transcription"], "SymPy form")
            return [
                f"{entries}: {statuses}",
                checks,
                f"{_share(tally.guarded, tally.mathematical)} entries, notation aside, have a check that could fail",
                f"{_share(tally.verdicts['proved'], tally.holding)} checks that hold are proved",
                f"{agreeing} and {counted(tally.copies['second-reading'], 'second reading')} agree with the LaTeX",
            ]
        case "diff":
            changes = [f"{tally.changes[kind]} {kind}" for kind in ("changed", "reworded", "added", "removed")]
            return [f"{', '.join(changes)}; {counted(tally.worse, 'entry', 'entries')} got worse"]
        case "doc":
            return _document_summary(report)
        case "batch":
            return [f"{counted(total, 'claim')}: {statuses}", checks]
    return []


def _document_summary(report: Report) -> list[str]:
    tally = report.tally
    claims = sum(tally.verdicts[verdict] for verdict in VERDICTS[:-1])
    verdicts = ", ".join(f"{tally.verdicts[verdict]} {verdict}" for verdict in VERDICTS[:-1])
    lines = [f"{counted(tally.formulas, 'formula')} found, {tally.read} read"]
    lines.append(f"{counted(claims, 'claim')} among them: {verdicts}")
    if tally.warnings:
        lines.append(counted(tally.warnings, "warning"))
    if tally.unread:
        lines.append(f"Not read: {literal(', '.join(tally.unread))}")
    if tally.verdicts["undecided"] and not (report.everything or report.strict):
        lines.append("--all lists the undecided claims, and what would settle each.")
    if not tally.holding and not tally.verdicts["refuted"]:
        lines.append("Nothing was decided, so this says nothing about whether the mathematics is right.")
    elif not tally.verdicts["refuted"]:
        lines.append(f"No error in the {counted(tally.holding, 'claim')} that could be decided; the rest is unchecked.")
    return lines
