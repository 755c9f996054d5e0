"""What is random under a mean that does not say, and the mean over just that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....core import chance as c
from ....core import terms as t
from ....core.terms import Term
from ....core.tree import bound_symbols, children, free_symbols, substitute, walk
from ....latex import syntax as s
from ....memory import remembered
from ....notation.chance import Variable, complemented, stem_of, variables_of
from ....notation.letters import FIXED_LETTERS, NOISE_LETTERS, PARAMETER_LETTERS, RANDOM_CAPITALS
from ....notation.names import Key, Mention, Name, mention_of
from ....notation.rows import base_of
from ....notation.survey import survey
from ...names.symbols import declaration, is_random
from ...state import conventions
from ...state.context import Context
from .distributions import TRUE_LETTERS, family_of, joint, make_vague, signatures, true_distribution
from .variables import Unmodelled, named, notice, outcomes, running, stem_of_symbol

Averaging = Callable[[Term], Term]


@remembered
def outside_means(node: s.Node) -> list[Name]:
    """The names that a formula has outside the brackets of E, Var and Cov."""

    def emptied(part: s.Node) -> s.Node | None:
        if not isinstance(part, s.Product):
            return None
        means = [_is_mean(base_of(factor)) for factor in part.factors]
        kept = [
            s.Blank() if own or before else s.transform(factor, emptied)
            for factor, own, before in zip(part.factors, means, [False, *means], strict=False)
        ]
        return replace(part, factors=tuple(kept))

    found = survey(s.transform(node, emptied))
    labels = {name for name in found.subscripts if name.letter in RANDOM_CAPITALS and name not in found.alone}
    return [name for name in found.names if name not in labels]


def _is_mean(node: s.Node) -> bool:
    word = node.name if isinstance(node, s.Letter) else node.text.capitalize() if isinstance(node, s.Word) else ""
    return word in ("E", "V", "D", "Var", "Cov", "Corr", "P", "Pr", "H", "I")


def _guess_random(cx: Context, value: Term) -> bool:
    """Undeclared, a letter is random if it is all that is averaged, or is a capital or a usual name for data that
    never stands outside a mean. False if it stays unclear what varies."""
    run = cx.run
    varying = (one for one in free_symbols(value) if one.domain == "real" or one.name in RANDOM_CAPITALS)
    keys = [key for symbol in varying if (key := run.key_of(symbol))]
    letters = {key[0].letter for key in run.symbols if not key[0].bold}
    for key in keys:
        name = key[0]
        twin = name.letter.upper() in letters and not name.capital and not name.bold
        usual = (name.capital and not name.bold and not name.letter.startswith("\\")) or (
            name.letter in NOISE_LETTERS and not twin
        )
        estimate = "hat" in name.accents
        if declaration(cx, Mention(name), "random", "constant"):
            continue
        if name.letter in FIXED_LETTERS:
            # In E[AX] it is a coefficient, but E[AB] = E[A] E[B] is not about constants.
            alone = all(other[0].letter in FIXED_LETTERS for other in keys) and name not in cx.facts.outside_means
            unsure = alone and len(keys) > 1 and not name.capital and not cx.prose
            if (alone and name.capital and name.letter not in ("C", "I")) or (
                unsure and cx.departs(conventions.RANDOM_COEFFICIENTS)
            ):
                cx.facts.random.add(key)
            continue
        if "bar" in name.accents:
            cx.facts.opaque.add(key)  # a sample's mean, whose law follows from the sample's
        if usual and name not in cx.facts.outside_means and _may_be_design(cx, key, keys):
            random = not cx.departs(conventions.RANDOM_CAPITAL, name.shown(), at=key)
        elif name not in cx.facts.outside_means:
            random = usual or estimate or len(keys) == 1
        elif name.letter in ("X", "Y", "Z") and usual and len(keys) > 1 and not declaration(cx, Mention(name), "space"):
            random = not cx.departs(conventions.RANDOM_CAPITAL, name.shown(), at=key)
        else:
            random = len(keys) == 1 and (usual or estimate)
        if random:
            cx.facts.random.add(key)
    varies = any(symbol.random or _is_chancy(cx, symbol) for symbol in free_symbols(value))
    unclear = [key for key in keys if key[0].letter not in FIXED_LETTERS and not run.declared(key[0], "constant")]
    if cx.prose and not varies:
        # What is proved with every letter random holds whichever of them are.
        for key in unclear:
            cx.facts.random.add(key)
    return varies or cx.prose or not unclear


def _may_be_design(cx: Context, key: Key, keys: Sequence[Key]) -> bool:
    """The X of y = Xβ + ε and the xᵢ of yᵢ = βxᵢ + εᵢ are as often fixed as random."""
    noise = [name.letter for name, _ in keys if name.letter in NOISE_LETTERS and name != key[0]]
    if key[0].capital:
        return key in cx.facts.array and bool(noise)
    modelled = bool(key[1]) or any(name.letter in PARAMETER_LETTERS for name, _ in keys)
    return key[0].letter == "x" and modelled and any(letter.startswith("\\") for letter in noise)


def _random_members(cx: Context, term: Term) -> list[t.Var]:
    """The free symbols and members that are random, each once. Raises if a sum runs over the index of one."""
    keys = {symbol: key for symbol in free_symbols(term) if (key := cx.run.key_of(symbol))}
    random = {symbol for symbol, key in keys.items() if is_random(cx, cx.run.written[symbol], key)}
    found: dict[t.Var, None] = {}

    def visit(part: Term) -> None:
        if isinstance(part, t.Var) and part.symbol in random:
            found[part] = None
        elif not random.isdisjoint(free_symbols(part)):
            for child in children(part):
                visit(child)

    visit(term)
    if any(symbol in bound_symbols(term) for member in found for symbol in free_symbols(t.Add(member.indices))):
        raise Unmodelled
    return list(found)


def _as_value(cx: Context, item: s.Node) -> s.Node:
    """A named event as A = 1, and its complement as A = 0."""
    event = complemented(item) or item
    if (mention := mention_of(event)) and stem_of(mention.name) in cx.facts.event:
        return s.Chain((event, s.Number("1" if event is item else "0")), (s.Operator("="),))
    return item


def _conditions(cx: Context, items: Sequence[s.Node]) -> tuple[list[Variable], list[s.Node]]:
    """What follows a mean's bar: the variables, and the events that are no values of one."""
    tests: list[s.Node] = [
        item for item in items if isinstance(item, s.Chain | s.Logic) and variables_of([item]) is None
    ]
    variables = variables_of([_as_value(cx, item) for item in items if item not in tests])
    if variables is None:
        raise Unmodelled
    for one in variables:
        if not one.is_set and one.mention.name.font != "cal" and (one.mention.name.capital or cx.averaging):
            cx.facts.random.add(one.mention.key)
    return variables, tests


def averaging(
    cx: Context, values: Sequence[Term], condition: Sequence[s.Node] = (), under: Mention | None = None
) -> Averaging:
    """The way to take means of what is made of these values, given the condition, and `under` a distribution.

    Random symbols are enough, unless some of them are variables or something is conditioned on."""
    given, tests = _conditions(cx, condition)
    event = [t.Indicator(replace(cx, averaging=True).condition(test)) for test in tests]
    if not all(_guess_random(cx, value) for value in (*values, *event)):
        raise Unmodelled
    lawless = [one for one in free_symbols(t.Add((*values, *event))) if cx.run.key_of(one) not in cx.facts.lawful]
    stems = [stem for one in lawless if _is_chancy(cx, one) and (stem := stem_of_symbol(cx, one))]
    plain = not given and not under and not any(stem in cx.facts.chance_variable for stem in stems)
    if plain and stems and signatures(cx, TRUE_LETTERS[0]):
        make_vague(cx, TRUE_LETTERS[0])  # a p beside these may be their density, under another letter
    for key in (key for one in lawless if _is_chancy(cx, one) and (key := cx.run.key_of(one)) and key[0].capital):
        if all((Name(letter), ("_",)) in cx.facts.family for letter in ("p", stem_of(key[0]))):
            cx.facts.opaque.add(key)  # the xᵢ and the pᵢ may be its values and their probabilities

    def mean(body: Term) -> Term:
        return t.Expect(body) if plain else _over_variables(cx, body, given, under)

    return (lambda body: t.Div(mean(t.Mul((*event, body))), mean(t.Mul(tuple(event))))) if event else mean


def _is_chancy(cx: Context, symbol: t.Symbol) -> bool:
    key = cx.run.key_of(symbol)
    return key is not None and is_random(cx, cx.run.written[symbol], key)


def _over_variables(cx: Context, body: Term, given: Sequence[Variable], under: Mention | None) -> Term:
    mention, parameters = (under, ()) if under else true_distribution(cx)
    family = family_of(mention.name)
    notice(cx, family, given)
    cx.facts.joint.add(family)
    known = outcomes(cx, family, given)
    if any(one.mention.name.font == "cal" or one.last for one in given):
        make_vague(cx, family)  # nothing says what a history holds
    members = _random_members(cx, body)
    keys: list[Key] = [key for member in members if (key := cx.run.key_of(member.symbol))]
    for member in members:
        cx.facts.chance_variable.add(stem := stem_of_symbol(cx, member.symbol) or "")
        if stem in cx.facts.vague_variable:
            make_vague(cx, family)
    hidden = any(symbol.random for symbol in free_symbols(body) if symbol.template)
    hidden |= any(isinstance(part, t.Recur) for part in walk(body))
    if hidden or any(key in cx.facts.lawful for key in (*keys, *(one.mention.key for one in given))):
        raise Unmodelled
    known += tuple(one for one in _parameters_in(body, members) if one not in known)
    own: dict[t.Var, c.Outcome] = {}
    for member, key in zip(members, keys, strict=True):
        # X₂ is a name of its own as a symbol, and a member of a sequence as a variable.
        name, indices = named(cx, Mention(key[0]) if member.indices else cx.run.written[member.symbol].plain)
        outcome = c.Outcome(stem_of_symbol(cx, member.symbol) or "", name, member.indices or indices, member)
        if fixed := next((one for one in known if one.parts()[:3] == outcome.parts()[:3] and not one.last), None):
            body = _with_value(body, member, fixed.value)
        else:
            own[member] = outcome
    if not own:
        return body
    symbol, values, below = joint(cx, mention, parameters)
    weight = c.Density(symbol, values, tuple(own.values()), (), below)
    if not own.keys().isdisjoint(one.value for one in known):
        raise Unmodelled
    bounds, both = running(cx, list(own), t.Mul((weight, body)))
    assert isinstance(both, t.Mul) and isinstance(both.factors[0], c.Density)
    return c.Mean(bounds, replace(both.factors[0], given=known), both.factors[1])


def _parameters_in(body: Term, members: Sequence[t.Var]) -> list[c.Outcome]:
    """The θ of E[log p(x | θ)]: what is not random, and conditions every density of something that is."""
    densities = [part for part in walk(body) if isinstance(part, c.Density) and part.outcomes[0].value in members]
    shared = (
        one for density in densities[:1] for one in density.given if all(one in other.given for other in densities)
    )
    return [
        one
        for one in shared
        if one.value not in members
        and one.stem.startswith("\\")
        and free_symbols(one.value).keys() <= free_symbols(body).keys()
    ]


def _with_value(body: Term, member: t.Var, value: Term) -> Term:
    if member.indices and value != member:
        raise Unmodelled
    return body if value == member else substitute(body, {member.symbol: value})
