"""Checking one document, formula by formula."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from ..errors import InputError
from ..latex.macros import NO_MACROS, Macros
from ..latex.parser import parse
from ..meaning import Formula, Lint, read_formula
from ..notation.names import mentions
from ..options import Options
from ..results import Result, Role
from ..verdict.clock import Clock
from ..workers import deliver
from .chains import check_statement, facts_from
from .context import Context, Fact, FactKind, letters_in, stated_fact
from .conventions import long_sums, sample_means, spelt_out_vectors, zero_origins
from .directives import Directive
from .extract import extract
from .extract.pieces import Piece
from .extract.salvage import salvaged
from .passages import Order, Passage, Trouble, passages
from .placing import formula_result, stopped_result, trouble_result, unreadable_result
from .sentences import Sentence
from .settings import Settings, settings_for
from .trial import Outcome, Trial

Verifier = Callable[[Passage, list[Passage], Context, Options], Result]

_KINDS: dict[str, FactKind] = {"declare": "declaration", "assume": "condition", "define": "function"}
_TELLING: tuple[Role, ...] = ("claim", "definition", "update", "condition")
"""A formula of several statements takes the first of these roles that one of them has."""
_LOOK_AHEAD = 8


def verify_document(path: str, options: Options) -> list[Result]:
    """One result for each formula, and one for each fault of the file. It raises nothing for bad input."""
    try:
        settings = settings_for(Path(path).parent)
        return verify_pieces(salvaged(extract(path, _macros(settings)).pieces), settings, options)
    except InputError as error:
        return [trouble_result(error, error.file or path, error.line)]


def verify_pieces(
    pieces: tuple[Piece, ...], settings: Settings, options: Options, verify: Verifier | None = None
) -> list[Result]:
    context, macros, items = Context(), _macros(settings), passages(pieces, settings)
    for verb in _KINDS:
        for latex in getattr(settings, verb):
            try:
                _obey(Directive(verb, latex), macros, context)
            except InputError as error:
                raise settings.error(latex, error.message) from None
    results: list[Result] = []
    for place, item in enumerate(items):
        ahead = [other for other in items[place + 1 : place + 1 + _LOOK_AHEAD] if isinstance(other, Passage)]
        match item:
            case Trouble(fault, at):
                results.append(trouble_result(fault, at.file, at.line, at))
            case Order(directive, at):
                try:
                    _obey(directive, ahead[0].formula.macros if ahead else macros, context)
                except InputError as error:
                    results.append(trouble_result(InputError(error.message, "bad-directive"), at.file, at.line, at))
            case Passage():
                macros = item.formula.macros
                results.append((verify or verify_passage)(item, ahead, context, options))
                deliver(results[-1], (place + 1) / len(items))
    return results


def _macros(settings: Settings) -> Macros:
    macros = NO_MACROS
    for name in settings.notation:
        macros = macros.with_notation(name)
    for latex in settings.macros:
        try:
            macros = macros.define(latex)
        except InputError as error:
            raise settings.error(latex, error.message) from None
    return macros


def _obey(directive: Directive, macros: Macros, context: Context) -> None:
    if directive.verb == "forget":
        context.forget(frozenset(mention.name for mention in mentions(parse(directive.argument, macros))))
        return
    fact = stated_fact(directive.argument, macros, _KINDS[directive.verb])
    context.order(fact)
    if directive.verb == "define":
        # A text may solve one formula for another, so its circles are passed over. An author's definitions may not.
        scope = replace(context.scope([], fact.letters, macros), prose=False)
        for statement in read_formula(directive.argument, scope, "claim").statements:
            if statement.error and statement.error.code == "circular":
                raise statement.error


def verify_passage(passage: Passage, ahead: list[Passage], context: Context, options: Options) -> Result:
    if passage.skipped:
        return formula_result(passage, [], [], "notation", options)
    formula = passage.formula
    if (context.section, context.sentence) != (passage.section, passage.number + 1):
        context.section, context.sentence = passage.section, passage.number + 1
        for fact in _said(passage.sentence, formula.macros):
            context.learn(fact)

    def read() -> tuple[Trial, Formula] | InputError:
        try:
            trial = _trial(passage, context, options, lambda: list(_afterwords(passage, ahead, context, options)))
            return trial, trial.read()
        except InputError as error:
            return error

    clock = Clock(options.timeout)
    reading = clock.attempt(read)
    if reading is None:
        return stopped_result(passage, clock)
    if isinstance(reading, InputError):
        return unreadable_result(passage, reading)
    trial, meant = reading
    outcomes: list[Outcome | InputError] = []
    roles: list[Role] = []
    lints = [lint for lint in meant.warnings if not _is_explained(lint, meant)]
    for statement in meant.statements:
        checked = check_statement(trial, statement, passage.stance)
        roles.append(checked.role)
        lints += checked.warnings
        outcomes += [statement.error] if statement.error else checked.outcomes
        if passage.stance != "denied":
            for fact in facts_from(statement, checked.outcomes):
                context.learn(fact)
            if not checked.doubted:
                context.equations.learn(statement.part.node)
    for origin in zero_origins(parse(trial.latex, trial.macros)):
        with suppress(InputError):
            context.learn(replace(stated_fact(origin, trial.macros, "condition"), subjects=frozenset()))
    role: Role = next((role for role in _TELLING if role in roles), "notation")
    return formula_result(passage, outcomes, lints, role, options)


def _is_explained(lint: Lint, formula: Formula) -> bool:
    """An index only seems free where a sum runs on over later terms, with no brackets."""
    sides = [side for one in formula.statements for side in one.part.sides if side.start == lint.start]
    return lint.code == "one-sided-index" and any(long_sums(side) != side for side in sides)


def _trial(passage: Passage, context: Context, options: Options, afterwords: Callable[[], list[Fact]]) -> Trial:
    latex, macros = passage.latex, passage.formula.macros
    tree = parse(latex, macros)
    letters = letters_in(tree)
    meanings = context.meanings(letters)
    defined = {name for fact in meanings if fact.kind != "declaration" for name in fact.subjects}
    for definition in sample_means(tree):
        if not (mean := stated_fact(definition, macros, "abbreviation")).subjects & defined:
            meanings.append(mean)
    for declaration in spelt_out_vectors(tree):
        vector = stated_fact(declaration, macros, "declaration")
        meanings = [*(fact for fact in meanings if not fact.subjects & vector.subjects), vector]
    file = passage.formula.source.file
    return Trial(latex, macros, passage.role, file, letters, context, meanings, afterwords, options)


def _said(sentence: Sentence, macros: Macros) -> Iterator[Fact]:
    said: dict[FactKind, tuple[str, ...]] = {"declaration": sentence.declarations, "condition": sentence.conditions}
    for kind, givens in said.items():
        for given in givens:
            with suppress(InputError):  # the words were not about a name after all
                yield stated_fact(given, macros, kind)


def _afterwords(passage: Passage, ahead: list[Passage], context: Context, options: Options) -> Iterator[Fact]:
    """What the rest of the sentence says, and the next one if it explains this one: "Here we used..."."""

    def belongs(other: Passage) -> bool:
        return other.number == passage.number or (other.number == passage.number + 1 and other.sentence.explains)

    for other in takewhile(belongs, ahead):
        facts = list(_said(other.sentence, other.formula.macros)) if other.number != passage.number else []
        try:
            trial = _trial(other, context, options, list)
            statements = trial.read().statements
        except InputError:
            statements = ()
        # A later step of the same derivation would only carry the mistake along.
        asides = [one for one in statements if one.role == "definition" or not other.formula.display]
        for fact in (*facts, *(fact for statement in asides for fact in facts_from(statement, []))):
            yield replace(fact, section=passage.section)
