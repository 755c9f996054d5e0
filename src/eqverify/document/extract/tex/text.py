"""The commands of running text: headings, references, verbatim text, loops, and what prints nothing."""

from __future__ import annotations

import re
from collections.abc import Callable

from ....latex.conditions import number
from ....latex.definitions import READERS, listed, set_register
from ....latex.expansion import Expander
from ....latex.limits import MAX_TOKENS, fault
from ....latex.stream import supplied, texts
from ....latex.tokens import Token
from ....latex.vocabulary import BOXES
from ..lexing import EXPL3, INTERNALS, LETTERS
from ..numbering import SECTIONS
from ..pieces import Citation, Heading, Label
from .job import Job

Handler = Callable[[Job, Token], None]

_LEVELS = {r"\part": 1, r"\chapter": 1, r"\section": 2, r"\subsection": 3, r"\subsubsection": 4, r"\paragraph": 5}
_UNPRINTED = {
    "som": "includegraphics color pagecolor",
    "soom": "cite citep citet citealp citeauthor citeyear parencite textcite autocite",
    "sm": "vspace hspace phantom hphantom vphantom index pageref bibliography bibliographystyle nocite hypersetup "
    "lstset tikzset pgfplotsset pagestyle thispagestyle robustify typeout",
    "om": "textcolor lstinputlisting",
    "mm": "setlength addtolength multicolumn",
    "mmm": "definecolor addcontentsline",
    "mom": "newcolumntype",
    "mmmm": "apptocmd pretocmd",
    "mmmmm": "patchcmd",
    "omm": "rule",
}
"""By the kinds of their arguments, the commands whose first arguments are no part of the prose."""
_CODE = re.compile(r"\*?(?:\[[^\]\n]{0,200}\])?(?:\{[^}\n]{0,2000}\}|([^a-zA-Z\s{]).{0,500}?\1)")
_SPELLINGS = {
    r"\makeatletter": INTERNALS,
    r"\makeatother": LETTERS,
    r"\ExplSyntaxOn": EXPL3,
    r"\ExplSyntaxOff": INTERNALS,
}
_REFERENCES = (r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\vref", r"\labelcref", r"\refeq")


def _heading(job: Job, token: Token) -> None:
    stream = job.stream
    starred = stream.accept("*")
    stream.optional(token)
    if not stream.follows("{"):
        return
    title = stream.argument(token)
    words = re.sub(r"\\label\{[^{}]*\}|[{}]", "", "".join(texts(title))).replace("~", " ")
    job.add(Heading(stream.source, token.start, " ".join(words.split()), _LEVELS[token.text]))
    if not starred and token.text[1:] in SECTIONS and not job.file.quiet:
        job.numbering.step(token.text[1:])
    # The formulas, labels and references of a title count too.
    if any(one.text in ("$", r"\(", r"\label", *_REFERENCES) for one in title):
        stream.push([*title, *supplied(token, r"\par")])


def _label(job: Job, token: Token) -> None:
    job.stream.optional(token)
    job.add(Label(job.stream.source, token.start, job.stream.word(token)))


def _reference(job: Job, token: Token) -> None:
    job.stream.accept("*")
    labels = tuple(label.strip() for label in job.stream.word(token).split(","))
    job.add(Citation(job.stream.source, token.start, labels))


def _skipping(kinds: str) -> Handler:
    return lambda job, token: job.stream.skip_arguments(token, kinds)


def _first_of_two(job: Job, token: Token) -> None:
    first = job.stream.argument(token)
    job.stream.argument(token)
    job.stream.push(first)


def _code(job: Job, token: Token) -> None:
    stream = job.stream
    if token.text == r"\mintinline":
        stream.skip_arguments(token, "om")
    if not stream.verbatim(_CODE) and not stream.rewind():
        stream.skip_arguments(token, "so")
        fence = stream.raw()
        stream.until(("}" if fence.text == "{" else fence.text,), fence)
    job.say(token, " ")


def _break(job: Job, token: Token) -> None:
    job.say(token, "\n\n")


def _counter(job: Job, token: Token) -> None:
    """LaTeX's own counters are kept apart from the author's."""
    stream = job.stream
    name, tokens = stream.braced()
    if name != "equation" and name not in SECTIONS:
        stream.push(tokens)
        READERS[token.text](stream, token)
    elif (amount := 1 if "step" in token.text else number(Expander(stream.argument(token), job.table))) is not None:
        counts = job.numbering.counts
        counts[name] = amount + counts[name] * (token.text != r"\setcounter")


def _number_within(job: Job, token: Token) -> None:
    job.stream.skip_arguments(token, "so")
    counter, within = job.stream.word(token), job.stream.word(token)
    if counter == "equation" and within in SECTIONS:
        job.numbering.within = within


def assign_register(job: Job, token: Token) -> None:
    stream = job.stream
    if token.text == r"\advance":
        if (name := stream.operand().text) in job.table.defined and job.table.defined[name].register:
            set_register(stream, name, None, everywhere=True)
    elif stream.accept("=") or stream.ahead().text.isdigit():
        set_register(stream, token.text, number(stream))


def _items(job: Job, call: Token, tokens: list[Token]) -> list[list[Token]]:
    """The items of a list, with each `...` filled in as pgffor does."""
    items = listed(job.stream.expanded(tokens) if len(tokens) == 1 else tokens)
    words = ["".join(texts(item)) for item in items]
    found: list[list[Token]] = []
    for at, item in enumerate(items):
        if words[at] != "..." or not 0 < at < len(items) - 1:
            found.append(item)
            continue
        spell: Callable[[int], str]
        known = [word for word in (*words[max(at - 2, 0) : at], words[at + 1]) if word != "..."]
        if all(re.fullmatch(r"-?[0-9]{1,4}", word) for word in known):
            values, spell = list(map(int, known)), str
        elif all(len(word) == 1 for word in known):
            values, spell = list(map(ord, known)), chr
        else:
            continue
        step = values[1] - values[0] if len(values) > 2 else 1 if values[0] < values[1] else -1
        found += [supplied(call, *spell(value)) for value in range(values[-2] + step, values[-1], step or 1)]
    return found


def _repeat(job: Job, token: Token, name: Token, items: list[list[Token]], body: list[Token], grouped: bool) -> None:
    if len(items) * len(body) > MAX_TOKENS // 10:
        raise fault(f"{token.text} repeats too much to be followed", token, "limit")
    define, (left, right) = token._replace(text=r"\def", depth=-1), supplied(token, "{", "}")
    rounds = ([*[left] * grouped, define, name, left, *item, right, *body, *[right] * grouped] for item in items)
    job.stream.spend(len(items) * (len(body) + 7))
    job.stream.push([one for tokens in rounds for one in tokens])


def _for_each(job: Job, token: Token) -> None:
    stream = job.stream
    name = stream.operand()
    if name.text[:1] == "\\" and stream.accept("i") and stream.accept("n"):
        items = _items(job, token, stream.argument(token))
        if stream.follows("{"):
            _repeat(job, token, name, items, stream.argument(token), grouped=True)


def _for(job: Job, token: Token) -> None:
    stream = job.stream
    name = stream.operand()
    if stream.accept(":") and stream.accept("="):
        tokens = stream.until((r"\do",), token)
        items = (
            _items(job, token, tokens) if token.text == r"\@for" else [[one] for one in tokens if one.text not in " {}"]
        )
        _repeat(job, token, name, items, stream.argument(token), grouped=False)


def _for_list(job: Job, token: Token) -> None:
    stream = job.stream
    action = supplied(token, r"\do") if token.text == r"\docsvlist" else stream.argument(token)
    left, right = supplied(token, "{", "}")
    calls = [one for item in listed(stream.argument(token)) for one in (*action, left, *item, right)]
    stream.spend(len(calls))
    stream.push(calls)


FIXED = frozenset({*_LEVELS, *_REFERENCES, r"\begin", r"\end", r"\label", r"\item", r"\par", r"\appendix", r"\input"})
"""An author's new form of one of these changes how it looks, but not what it is for."""
HANDLERS: dict[str, Handler] = {
    **{f"\\{name}": _skipping(kinds) for kinds, names in _UNPRINTED.items() for name in names.split()},
    **{name: _skipping("s" + kinds) for name, kinds in BOXES.items()},
    **dict.fromkeys(_LEVELS, _heading),
    **dict.fromkeys(_REFERENCES, _reference),
    r"\label": _label,
    **dict.fromkeys((r"\@ignoretrue", r"\@ignorefalse", r"\@eqnnum"), _skipping("")),
    r"\texorpdfstring": _first_of_two,
    **dict.fromkeys((r"\verb", r"\Verb", r"\lstinline", r"\mintinline", r"\url", r"\href", r"\path"), _code),
    **dict.fromkeys((r"\item", r"\par", r"\question", r"\caption"), _break),
    **dict.fromkeys((r"\setcounter", r"\addtocounter", r"\stepcounter", r"\refstepcounter"), _counter),
    **dict.fromkeys((r"\numberwithin", r"\counterwithin"), _number_within),
    r"\appendix": lambda job, token: job.numbering.start_appendix(),
    r"\advance": assign_register,
    **dict.fromkeys(_SPELLINGS, lambda job, token: job.stream.name_with(_SPELLINGS[token.text])),
    **dict.fromkeys((r"\begingroup", r"\bgroup"), lambda job, token: job.enter("{")),
    **dict.fromkeys((r"\endgroup", r"\egroup"), lambda job, token: job.leave("{")),
    **dict.fromkeys((r"\string", r"\meaning", r"\show"), lambda job, token: job.say(job.stream.operand(), " ")),
    r"\foreach": _for_each,
    **dict.fromkeys((r"\@for", r"\@tfor"), _for),
    **dict.fromkeys((r"\forcsvlist", r"\docsvlist"), _for_list),
}
