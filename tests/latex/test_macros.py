import pickle

import pytest

from eqverify.errors import InputError
from eqverify.latex import syntax as s
from eqverify.latex.macros import Macros
from eqverify.latex.parser import parse


@pytest.mark.parametrize(
    ("definitions", "typed", "plain"),
    [
        (r"\newcommand{\pd}[2]{\frac{\partial #1}{\partial #2}}", r"\pd{}x", r"\frac{\partial}{\partial x}"),
        (r"\newcommand*\S[1][i]{\sum_{#1}}", r"\S \S[k]", r"\sum_i \sum_k"),
        (r"\def\pair#1,#2;{#2 - #1}", r"\pair a b,c;", "c - a b"),
        (r"\newcommand{VL}[1]{\|#1\|}", r"\VL{w}", r"\|w\|"),
        (r"\def\1{\bm{1}}", r"\1", r"\bm{1}"),
        (r"\def\ab{a + b}", r"\frac\ab c + x_\ab", r"\frac{a + b}{c} + x_{a + b}"),
        (r"\def\a{1} \let\b\a \def\a{2}", r"\a + \b", "2 + 1"),
        (r"\newcommand{\a}{x} \providecommand{\a}{y}", r"\a", "x"),
        (r"\DeclareMathOperator*{\amax}{arg\,max}", r"\amax_x", r"\arg\max_x"),
        (r"\DeclarePairedDelimiter\nm{\lVert}{\rVert}", r"\nm*{a} \nm[\big]{b}", r"\|a\| \|b\|"),
        (r"\DeclarePairedDelimiterX{\ip}[2]{\langle}{\rangle}{#1, #2}", r"\ip ab", r"\langle a, b \rangle"),
        (r"\NewDocumentCommand{\p}{O{2} m}{#2^#1}", r"\p{x} \p[3]y", "x^2 y^3"),
        (r"\NewDocumentCommand\p{s o m}{\IfBooleanT{#1}{-}#3\IfValueT{#2}{_#2}}", r"\p{x} \p*[i]{y}", "x - y_i"),
        (r"\newcommand\p[1][]{x\ifthenelse{\equal{#1}{}}{}{^#1}}", r"\p + \p[2]", "x + x^2"),
        (r"\def\({\left(} \def\){\right)}", r"\(a\) + \(b\)", "(a) + (b)"),
        (r"\def\half{\ifmmode\frac12\else$\frac12$\fi}", r"\half", r"\frac12"),
    ],
)
def test_definitions(definitions: str, typed: str, plain: str) -> None:
    macros = Macros().define(definitions)
    assert parse(typed, macros) == parse(plain)
    assert parse(definitions + " " + typed) == parse(plain)
    assert parse(macros.expand(typed)) == parse(plain)


def test_let_saves_a_command_from_its_redefinition() -> None:
    macros = Macros().define(r"\let\old=\sqrt \renewcommand{\sqrt}[1]{2\old{#1}}")
    assert parse(r"\sqrt{x}", macros) == parse(r"2\sqrt{x}")


def test_expanded_text_has_the_span_of_its_call() -> None:
    source = r"1 + \half{x} + y"
    total = parse(source, Macros().define(r"\def\half#1{\frac{#1}{2}}")).clauses[0].parts[0]
    assert isinstance(total, s.Sum)
    assert source[total.terms[1].start : total.terms[1].end] == r"\half{x}"


@pytest.mark.parametrize(
    ("macros", "typed", "letter"),
    [
        (Macros().with_notation("ml"), r"\vA", ("A", "bm", "vector")),
        (Macros().with_notation("ml"), r"\mA", ("A", "bm", "matrix")),
        (Macros().with_notation("ml"), r"\E", ("e", "rm", "constant")),
        (Macros().with_notation("ml"), r"\teta", (r"\eta", "bsf", "tensor")),
        (Macros().with_notation("dl"), r"\E", ("E", "bb", "")),
        (Macros().with_notation("dl"), r"\reta", (r"\eta", "rm", "random")),
        (Macros().with_notation("dl"), r"\mBeta", (r"\beta", "bm", "matrix")),
        (Macros().define(r"\def\rd{{\textnormal{d}}}"), r"\rd", ("d", "rm", "random")),
        (Macros().define(r"\def\rd{\mathrm{d}}").with_notation("dl"), r"\rd", ("d", "rm", "")),
    ],
)
def test_a_notation_keeps_what_its_names_say(macros: Macros, typed: str, letter: tuple[str, str, str]) -> None:
    node = parse(typed, macros).clauses[0].parts[0]
    assert isinstance(node, s.Letter)
    assert (node.name, node.font, node.hint) == letter


def test_tables_are_values() -> None:
    first = Macros().define(r"\def\a{x}")
    second = first.merge(Macros().define(r"\def\a{y}"))
    assert (parse(r"\a", first), parse(r"\a", second)) == (parse("x"), parse("y"))
    assert pickle.loads(pickle.dumps(second)) == second != first


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\def\a{x\b}\def\b{\a}\a", "macro loop"),
        (r"\def\a#1{#1#1#1#1#1#1#1#1#1#1}" + r"\a{" * 7 + "x" + "}" * 7, "a million tokens"),
    ],
)
def test_limits(latex: str, cause: str) -> None:
    with pytest.raises(InputError, match=cause) as raised:
        parse(latex)
    assert raised.value.code == "limit"


@pytest.mark.parametrize(
    "definition", [r"\newcommand{\a}{#1}", r"\newcommand{a+}{b}", r"\def\a{", r"\newcommand\a[x]{}"]
)
def test_bad_definitions(definition: str) -> None:
    with pytest.raises(InputError) as raised:
        Macros().define(definition)
    assert raised.value.source == definition


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\diffp[2]{f}{{x}}", r"\frac{\partial^2 f}{\partial x^2}"),
        (r"a \hiderel{=} b \condition{for $b > 0$}", r"a = b, \quad \text{for } b > 0"),
        (r"a =\nobreak\discretionary{}{\hbox{$=$}}{} b", "a = b"),
        (r"a = b \xRightarrow{(1)} b = a", r"a = b \implies b = a"),
        (r"\lVert . \rVert_2", r"\|\cdot\|_2"),
        (r"\symbfup{x} \in \symbb{R}^n", r"\mathbf{x} \in \mathbb{R}^n"),
        (r"a = b \eqno(1.2)", "a = b"),
        (r"c <u, v> = 0", r"c \langle u, v \rangle = 0"),
        (r"\pqty{a + b}^2 \span", "(a + b)^2"),
        (r"\{x | \forall y \in Y\}", None),
        (r"\begin{bmatrix} \vrule \\ a \end{bmatrix}", r"\begin{bmatrix} | \\ a \end{bmatrix}"),
    ],
)
def test_commands_of_common_packages(latex, plain):
    assert parse(latex) == parse(plain or latex.replace("|", r"\mid"))


def test_a_derivative_by_several_variables_is_not_taken_for_one_by_their_product():
    with pytest.raises(InputError, match="one variable"):
        parse(r"\diffp{f}{{x}{y}}")
