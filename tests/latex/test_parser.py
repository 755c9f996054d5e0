import pytest

from eqverify.errors import InputError
from eqverify.latex import syntax as s
from eqverify.latex.parser import parse
from eqverify.latex.spelling import spell

a, b, c, x, y = map(s.Letter, "abcxy")
NONE, PLUS, MINUS, EQUALS = map(s.Operator, ("", "+", "-", "="))


def expression(latex: str) -> s.Node:
    (clause,) = parse(latex).clauses
    (part,) = clause.parts
    return part


def product(*factors: s.Node) -> s.Product:
    return s.Product(factors, (NONE,) * (len(factors) - 1))


def bars(body: s.Node, bar: str = "|") -> s.Brackets:
    return s.Brackets(bar, body, bar)


@pytest.mark.parametrize(
    ("latex", "tree"),
    [
        ("a - b c = x", s.Chain((s.Sum((NONE, MINUS), (a, product(b, c))), x), (EQUALS,))),
        ("-x^2", s.Sum((MINUS,), (s.Scripts(x, sup=s.Number("2")),))),
        (r"\frac12 x", product(s.Frac(s.Number("1"), s.Number("2")), x)),
        ("x^2_a", s.Scripts(x, a, s.Number("2"))),
        ("{x_a}^2", s.Scripts(s.Scripts(x, a), sup=s.Number("2"))),
        ("x_a''", s.Scripts(x, a, primes=2)),
        ("4!^a", s.Scripts(s.Postfix(s.Number("4"), "!"), sup=a)),
        (r"\sqrt[a]{x}", s.Root(x, a)),
        (r"\sum_a -x y", product(s.Scripts(s.Mark("sum"), a), s.Sum((MINUS,), (product(x, y),)))),
        (r"\text{TP} TP", product(s.Word("TP"), s.Letter("T"), s.Letter("P"))),
        (r"\mathbf{Ax}", product(s.Letter("A", "bf"), s.Letter("x", "bf"))),
        (r"\mathbb{1}", s.Number("1", "bb")),
        ("|a||b|", product(bars(a), bars(b))),
        ("|a|b|c|", product(bars(a), b, bars(c))),
        ("||a||", bars(a, "‖")),
        ("||a| - |b||", bars(s.Sum((NONE, MINUS), (bars(a), bars(b))))),
        ("(a | b)", s.Brackets("(", s.Listing((a, b), (s.Operator("|"),)), ")")),
        ("(a || b)", s.Brackets("(", s.Listing((a, b), (s.Operator("‖"),)), ")")),
        ("[a, b)", s.Brackets("[", s.Listing((a, b), (s.Operator(","),)), ")")),
        (r"\left. a + b \right|_x", s.Scripts(s.Brackets("", s.Sum((NONE, PLUS), (a, b)), "|"), x)),
        (r"\begin{vmatrix} a & b \\ c & \\ \end{vmatrix}", s.Matrix(((a, b), (c, s.Blank())), "|")),
        (r"\eq{4-18}{x}", s.Reference("eq", "4-18", x)),
        ("1{,}416", s.Number("1416")),
        (r"1,\!416", s.Number("1416")),
        ("156,400", s.Number("156400")),
        ("0{,}125", s.Number("0.125")),
        ("3e-4", s.Number("3e-4")),
    ],
)
def test_trees(latex: str, tree: s.Node) -> None:
    assert expression(latex) == tree
    assert expression(spell(tree)) == tree


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("$$ x = 1 $$", "x = 1"),
        (r"2{x + 1}", "2x + 1"),
        (r"\left(\mathbf{\sigma(\theta}^T x)\right)", r"(\mathbf{\sigma}(\mathbf{\theta}^T x))"),
        (r"s^\frac{3}{2}", r"s^{\frac32}"),
        (r"\nabla_\boldsymbol\theta J", r"\nabla_{\bm{\theta}} J"),
        (r"{a \over b} + {n \choose k}", r"\frac{a}{b} + \binom{n}{k}"),
        (r"\underset{k}{\operatorname{arg\,max}}", r"\arg\max_k"),
        (r"\sum\limits_{\scriptstyle i=1 \atop {a > 0}}", r"\sum_{\substack{i=1 \\ a>0}}"),
        (r"x^\prime_t + x^{\prime 2}", "x_t' + x'^2"),
        (r"\cup_i A_i", r"\bigcup_i A_i"),
        (r"\begin{bmatrix} - x^T - \\ -y \end{bmatrix}", r"\begin{bmatrix} x^T \\ -y \end{bmatrix}"),
        (r"a :&= \theta*", r"a := \theta^*"),
        (r"\gamma . V", r"\gamma \cdot V"),
        ("ylog(p) + max(0, x)", r"y \log(p) + \max(0, x)"),
        (r"{\rm tr} + \mathrm{dx}", r"\text{tr} + \mathrm{d}x"),
        (r"\textbf{w}^{\prime}", r"\mathbf{w}'"),
        (r"\underbrace{a}_{\text{why?}} + \textcolor{red}{b} \label{x} \nonumber", "a + b"),
        (r"a \overset{\text{def}}{=} b \triangleq c", "a := b := c"),
        (r"a \not= b", r"a \ne b"),
        (r"\left[\begin{array}{cc} a & b \end{array}\right]", r"[a \quad b]"),
        (r"\left\{\begin{array}{l} a & x>0 \end{array}\right.", r"\begin{cases} a & x>0 \end{cases}"),
        (r"<a, b>", r"\langle a, b \rangle"),
        (r"\pdv[2]{f}{x}", r"\frac{\partial^2 f}{\partial x^2}"),
        ("ŷ = θᵀx₁ − √2 × 𝐱", r"\hat y = \theta^T x_1 - \sqrt2 \times \mathbf x"),
        ("a\u00a0+ b % a comment\n + 5%", r"a + b + 5\%"),
        (r"n\_samples", r"\text{n_samples}"),
        (r"a &= b \\ &= \left( c \right. \\ & \quad \left. + d \right)", "a = b = (c + d)"),
        (r"a &= b - \\ &- c", "a = b - c"),
        (r"a &= b, \\[2pt] &= c.", "a = b = c"),
        (r"a > 0 \text{ and } b > 0 \implies a b > 0", r"a > 0 \land b > 0 \implies a b > 0"),
    ],
)
def test_spellings_that_look_alike_read_alike(typed: str, plain: str) -> None:
    assert parse(typed) == parse(plain)


@pytest.mark.parametrize(
    ("latex", "clauses"),
    [
        ("a = 1, b = 2", ["a = 1", "b = 2"]),
        (r"a = 1, u, v \in V", ["a = 1", r"u, v \in V"]),
        (r"x > 0, \quad i, j = 1, \dots, n", ["x > 0", r"i, j = 1, \dots, n"]),
        (r"a &= b & c &= d \\ -x &= y", ["a = b", "c = d", "-x = y"]),
        (r"a = b \quad - \quad c", ["a = b - c"]),
        (r"\forall x, x^2 \ge 0", ["for all: x", r"x^{2} \ge 0"]),
        (r"a = b \quad (x > 0)", ["a = b", "for: x > 0"]),
        (r"a &= b && \text{by rule 2} \\ &= c", ["a = b = c", "remark: by rule 2"]),
        (r"a &= b && \text{if } x > 0 \\ &= c", ["a = b", "if: x > 0", "= c"]),
        (r"a &= b \\ &\vdots \\ &= c", ["a = b = c", r"remark: \vdots"]),
        (r"a &= b && T \text{ is linear} \\ &= c", ["a = b = c", r"remark: T \text{ is linear}"]),
        (r"a \implies b \\ c \implies d", [r"a \implies b", r"c \implies d"]),
        (r"\frac{a}{b}, \quad b > 0", [r"\frac{a}{b}", "b > 0"]),
        (r"\min_x f \quad s.t. \quad x > 0", [r"\min_{x} f", "subject to: x > 0"]),
        ("a = b. c = d", ["a = b", "c = d"]),
        (r"a = b \quad (1 - c)", [r"a = b \, (1 - c)"]),
        (r"a = b \quad (3.1)", ["a = b", "remark: (3.1)"]),
        (r"\text{OR} = \text{sum} - 1", [r"\text{OR} = \text{sum} - 1"]),
        (r"a = b \mathrm{\ for\ all\ } x", ["a = b", "for all: x"]),
        (r"1.\quad & a = b", ["label: 1.", "a = b"]),
        (r"\min_x \quad f \quad \text{s.t.} \quad x > 0", [r"\min_{x} \, f", "subject to: x > 0"]),
        (r"A \text{ is symmetric and } B \text{ is square}", ["A is symmetric", "and: B is square"]),
        (r"\otimes \text{ is entrywise}", [r"\otimes is entrywise"]),
        (r"y = x + \text{Gaussian noise}", [r"y = x + \text{Gaussian noise}"]),
    ],
)
def test_clauses(latex: str, clauses: list[str]) -> None:
    def shown(clause: s.Clause) -> str:
        parts = (part.text if isinstance(part, s.Text) else spell(part) for part in clause.parts)
        return f"{clause.keyword}: " * bool(clause.keyword) + " ".join(parts)

    assert [shown(clause) for clause in parse(latex).clauses] == clauses


def test_branches() -> None:
    cases = expression(r"\begin{cases} a, & if x < 0 \\ b \quad -1 < x \\ c & \mbox{else.} \end{cases}")
    assert isinstance(cases, s.Cases)
    keywords = [[clause.keyword for clause in row] for row in cases.rows]
    assert keywords == [["", "if"], ["", ""], ["", "otherwise"]]
    assert [row[0].parts for row in cases.rows] == [(a,), (b,), (c,)]


def test_sides_can_be_cut_from_the_source() -> None:
    sides = [r"\mathbf{Ax} + \text{b}", r"\sum_i {a_i b_i}", r"\left( x \right)^{2}", r"\hat{y}"]
    source = " = ".join(sides)
    chain = expression(source)
    assert isinstance(chain, s.Chain)
    assert [source[side.start : side.end] for side in chain.sides] == sides


@pytest.mark.parametrize(
    ("latex", "place", "code", "cause"),
    [
        ("t = (t - 2)(t - 7", "(", "unclosed-bracket", "never closed"),
        ("(a + b]", "(", "unclosed-bracket", "closed by ]"),
        (r"\begin{cases} a \end{matrix}", r"\begin{cases}", "unclosed-bracket", "ended by"),
        ("3 = 3 =", "=", "unreadable", "nothing follows"),
        (r"a \cdot = b", r"\cdot", "unreadable", "nothing follows"),
        ("u ? 4", "?", "unreadable", "no meaning"),
        ("2^3^2", "^", "unreadable", "double superscript"),
        (r"\frac{t}{}", r"\frac{t}{}", "unreadable", "denominator is empty"),
        ("2 3", "3", "unreadable", "two numbers"),
        ("2 . 5", ".", "unreadable", "decimal point"),
        ("2e-1", "2e-1", "unreadable", "ambiguous"),
        ("a % b = c", "%", "unreadable", "comment"),
        ("x^2 + x |_0^1", "x |_0^1", "unreadable", "how much"),
        (r"a &= b & c &= d \\ &= x & &= y", "=", "unreadable", "columns"),
        (r"\lamda + 1", r"\lamda", "unknown-command", r"\lamda; did you mean \lambda?"),
        (r"\text{a \foo}", r"\foo", "unknown-command", r"\foo"),
        ("a + \theta", "\theta", "control-character", r"\theta was probably typed"),
        ("\frac{a}{b}", "\frac", "control-character", "double-quoted"),
        ("\beta", "\beta", "control-character", r"\beta"),
        ("a \neq b", "\neq", "control-character", r"\neq"),
        ("2 \nu = 1", "\nu", "control-character", r"\nu"),
        ("\rho", "\rho", "control-character", r"\rho"),
    ],
)
def test_errors_name_the_place_and_the_cause(latex: str, place: str, code: str, cause: str) -> None:
    with pytest.raises(InputError) as raised:
        parse(latex)
    error = raised.value
    assert (error.source, latex[error.start : error.end], error.code) == (latex, place, code)
    assert cause in error.message


def test_indentation_is_no_control_character() -> None:
    assert parse("\nu = 1\n") == parse("u =\n1")
    assert parse("\n\to_t =\r\n\tu") == parse("o_t = u")


@pytest.mark.parametrize(("left", "right"), [("(", ")"), ("{", "}"), (r"\frac{1}{", "}"), ("x^{", "}"), ("", "{}^2")])
def test_nesting_limit(left: str, right: str) -> None:
    assert parse(left * 100 + "x" + right * 100).clauses
    with pytest.raises(InputError, match="100 deep"):
        parse(left * 101 + "x" + right * 101)


def test_size_limit_counts_bytes() -> None:
    with pytest.raises(InputError, match="100 KB"):
        parse("θ" * 50_001)


def test_a_side_takes_in_the_caption_of_its_brace():
    source = r"\overbrace{a + b}^u = 2 \underbrace{(c - c)}_{=0} = 0"
    sides = parse(source).clauses[0].parts[0].sides
    assert [source[side.start : side.end] for side in sides] == [
        r"\overbrace{a + b}^u",
        r"2 \underbrace{(c - c)}_{=0}",
        "0",
    ]
