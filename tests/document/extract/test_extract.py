import json
from pathlib import Path

import pytest

from eqverify.document.extract import extract
from eqverify.document.extract.pieces import Block, Comment, Fault, Formula, Heading, Piece, Prose
from eqverify.errors import InputError
from eqverify.latex.parser import parse


def pieces(folder: Path, files: dict[str, str]) -> tuple[Piece, ...]:
    """Of the first file."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return extract(folder / next(iter(files))).pieces


def assert_formulas(found: tuple[Piece, ...], expected: list[str]) -> None:
    read = [parse(piece.latex, piece.macros) for piece in found if isinstance(piece, Formula)]
    assert read == [parse(latex) for latex in expected]


def faults(found: tuple[Piece, ...]) -> list[tuple[str, int]]:
    return [(piece.code, piece.place().line) for piece in found if isinstance(piece, Fault)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$a$$b$ \(c\) $$d$$ \[e\] \$5 \\[2pt]", ["a", "b", "c", "d", "e"]),
        (r"$a \text{ if $b$}$", [r"a \text{ if } b"]),
        ("% $x$\n5\\% $a % + x\n + b$", ["a + b"]),
        (r"\verb|$x$| \url{a%b} $a$ \begin{lstlisting}$x$\end{lstlisting}", ["a"]),
        (r"\iffalse $x$ \ifx ab \fi $x$ \else $a \iff b$ \fi", [r"a \iff b"]),
        (r"\newif\ifdraft \ifdraft $x$ \fi \drafttrue \ifdraft $a$ \else $x$ \fi", ["a"]),
        (r"\begin{alignat*}{2} a &= b \\ &= c \end{alignat*}", ["a = b = c"]),
        (r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be a \ee $b$", ["a", "b"]),
        (r"\newcommand{\al}[1]{\begin{align}#1\end{align}} \al{a &= b}", ["a = b"]),
        (r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} a \end{eq}", ["a"]),
        (r"\def\bal#1\eal{\begin{align}#1\end{align}} \bal a &= b \eal", ["a = b"]),
        (r"\newcommand{\hide}[1]{} \hide{$x$} $a$", ["a"]),
        (r"\def\a{1} $\a$ \renewcommand{\a}{2} $\a$", ["1", "2"]),
        (r"\title{$x$} \begin{document} $a$ \end{document} $x$", ["a"]),
        (r"\usepackage{amsmath,mlmath} $\E^\vx$", [r"\mathrm{e}^{\bm{x}}"]),
        (r"\input{math_commands.tex} $\E$", [r"\mathbb{E}"]),
    ],
)
def test_latex(tmp_path: Path, text: str, expected: list[str]) -> None:
    found = pieces(tmp_path, {"a.TEX": text})
    assert_formulas(found, expected)
    assert not faults(found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It costs $20 an hour or $45, and $ a $ or \\$x\\$ or $5 and $b$.", ["a", "b"]),
        ("[it](/$x^2$) and [that] too](/$a$)", ["a"]),
        ("<p>`$a$`</p>\n\n`$x$`", ["a"]),
        ("{% m %}a{% em %} {% math %}b{% endmath %}", ["a", "b"]),
        ("| $5 | $10 |\n| $HOME/$USER and $PATH or $a$ |", ["a"]),
        ("`$x$` ``a ` $x$`` <code>$x$</code> <!-- $x$ --> $a$", ["a"]),
        ("```sh\necho $x$\n```\n\n    $x$ = 1\n\n- item\n\n    $a$", ["a"]),
        ("---\ntitle: $x$\n---\n```math\na\n```\n$`b`$", ["a", "b"]),
        ("````{note}\n$a$\n```{math}\n:label: x\n\nb = 1\n\nc = 2\n```\n````\n{math}`d`", ["a", "b = 1", "c = 2", "d"]),
        ("::: {.callout-note}\n$$\na\n$$ {#eq-a}\n:::\n```{r}\nx$y$z\n```", ["a"]),
        ("> $$\n> a\n> + b\n> $$", ["a + b"]),
        (r"\\(a\_i\\) \[1\] \[b = c\] $$\\{x\\} &lt; d$$", ["a_i", "b = c", r"\{x\} < d"]),
        ('{% highlight py %}$x${% endhighlight %}<script type="math/tex">a</script>', ["a"]),
        ("\\begin{align}\na &= b\n\\end{align}", ["a = b"]),
        ("$$\\newcommand{\\a}{1}$$\n\\def\\b{2}\n$\\a + \\b$ $\\square$", ["1 + 2"]),
        ("---\nmath:\n  '\\half': '\\frac{#1}{2}'\n---\n$\\half x$", [r"\frac{x}{2}"]),
    ],
)
def test_markdown(tmp_path: Path, text: str, expected: list[str]) -> None:
    found = pieces(tmp_path, {"a.md": text})
    assert_formulas(found, expected)
    assert not faults(found)


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("a.tex", "\n\\input{gone}\n", "missing-include"),
        ("a.tex", "\n\\input{a}\n", "limit"),
        ("a.tex", "\n\\begin{align} x\n\n", "unclosed-environment"),
        ("a.tex", "\n\\begin{proof}\n", "unclosed-environment"),
        ("a.tex", "\n$x and\n\n", "unclosed-environment"),
        ("a.tex", "\n\\newcommand{\\x}{#2}\n", "bad-macro"),
        ("a.md", "\n$$ x\n\nThen we have that\n\n", "unclosed-environment"),
        ("a.md", "\n{{< include gone.md >}}\n", "missing-include"),
    ],
)
def test_a_fault_has_its_line_and_spares_the_rest(tmp_path: Path, name: str, text: str, fault: str) -> None:
    found = pieces(tmp_path, {name: text + "$$a$$"})
    assert faults(found) == [(fault, 2)]
    assert_formulas(found, ["a"])


@pytest.mark.parametrize(
    ("name", "form"), [("a.tex", r"\[@\]"), ("a.tex", r"\begin{align}@\end{align}"), ("a.md", "$$@$$"), ("a.md", "$@$")]
)
def test_a_huge_formula_is_cut_short_and_refused(tmp_path: Path, name: str, form: str) -> None:
    text = form.replace("@", "\\alpha+" * 40_000 + "1") + " $a$"
    huge, small = (piece for piece in pieces(tmp_path, {name: text}) if isinstance(piece, Formula))
    assert (len(huge.latex), small.latex) == (100_001, "a")
    with pytest.raises(InputError, match="100 KB"):
        parse(huge.latex)


PROJECT = {
    "main.tex": "\\documentclass{book}\\usepackage{mine}\n\\begin{document}$1$\n\\include{parts/one}$3$\\end{document}",
    "mine.sty": "\\def\\two@{x}\\newcommand{\\two}{2} $x$",
    "parts/one.tex": "\n\n$\\two$",
}


def test_includes_are_read_in_place(tmp_path: Path) -> None:
    found = pieces(tmp_path, PROJECT)
    assert_formulas(found, ["1", "2", "3"])
    places = [(Path(piece.place().file).name, piece.place().line) for piece in found if isinstance(piece, Formula)]
    assert places == [("main.tex", 2), ("one.tex", 3), ("main.tex", 3)]


def test_a_chapter_alone_gets_the_macros_of_its_book(tmp_path: Path) -> None:
    assert_formulas(pieces(tmp_path, dict(reversed(PROJECT.items()))), ["2"])


def test_so_does_a_section_of_that_chapter(tmp_path: Path) -> None:
    files = {"parts/section.tex": r"$\two$"} | PROJECT | {"parts/one.tex": r"\input{parts/section.tex}"}
    assert_formulas(pieces(tmp_path, files), ["2"])


def test_a_page_gets_the_macros_of_its_site(tmp_path: Path) -> None:
    files = {"ch/a.qmd": r"$\two$", "_quarto.yml": "include-in-header:\n  - _m.tex\n", "_m.tex": r"\def\two{2}"}
    assert_formulas(pieces(tmp_path, files), ["2"])


def test_includes_that_double_are_cut_short(tmp_path: Path) -> None:
    files = {f"{level}.tex": rf"\input{{{level + 1}}}" * 2 for level in range(40)} | {"40.tex": ""}
    assert {code for code, _ in faults(pieces(tmp_path, files))} == {"limit"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "\\section{T}\\begin{proof}Let % eqverify: off\n$x$ be \\emph{odd}.\\end{proof}"),
        ("a.md", "## T\n:::{proof}\nLet <!-- eqverify: off -->\n$x$ be *odd*.\n:::"),
    ],
)
def test_order_of_pieces(tmp_path: Path, name: str, text: str) -> None:
    def shown(piece: Piece) -> object:
        match piece:
            case Heading(text=title, level=level):
                return title, level
            case Block(name=block, opens=opens):
                return block, opens
            case Prose(text=words) | Comment(text=words) | Formula(latex=words):
                return words.strip()
        return piece

    found = [item for item in map(shown, pieces(tmp_path, {name: text})) if item]
    assert found == [("T", 2), ("proof", True), "Let", "eqverify: off", "x", "be odd.", ("proof", False)]


@pytest.mark.parametrize(("listed", "line"), [(True, 13), (False, 9)])
def test_notebook_places(tmp_path: Path, listed: bool, line: int) -> None:
    text = "Title\n$$a\n= b\n = \\beta$$"
    cells = [
        {"cell_type": "code", "source": "$x$"},
        {"cell_type": "markdown", "source": text.splitlines(keepends=True) if listed else text},
    ]
    found = pieces(tmp_path, {"a.ipynb": json.dumps({"cells": cells}, indent=1)})
    (formula,) = (piece for piece in found if isinstance(piece, Formula))
    place = formula.place(formula.latex.index("\\beta"))
    assert (place.line, place.cell, place.cell_line, place.column, place.excerpt) == (line, 2, 4, 4, " = \\beta$$")


@pytest.mark.parametrize(("text", "cause"), [('{"cells": ["\\sum"]}', "doubled"), ("[]", "no list of cells")])
def test_bad_notebooks(tmp_path: Path, text: str, cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        pieces(tmp_path, {"a.ipynb": text})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.md": "It rose by 5\n% of $a$."}, ["a"]),
        ({"a.md": "```{r}\n```\n% $a$\n\n[//]: # ($x$)"}, ["a"]),
        ({"a.md": "% $x$\n\n{math}`a`"}, ["a"]),
        ({"a.md": "(label)=\n# Title\n% $x$\n$a$"}, ["a"]),
        ({"ch/a.md": "% $x$\n$a$", "myst.yml": ""}, ["a"]),
        ({"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": "%%latex\n% $x$\n$a$"}]})}, ["a"]),
    ],
)
def test_a_percent_sign_hides_a_line_only_in_myst(tmp_path: Path, files: dict[str, str], expected: list[str]) -> None:
    assert_formulas(pieces(tmp_path, files), expected)


@pytest.mark.parametrize(
    ("name", "text", "displays"),
    [
        ("a.md", "Let $$a$$ be $$b$$, or $c$.\n\n$$d$$", ["d"]),
        ("a.md", "Let $$a +\nb$$ be $$\nc\n$$", ["\nc\n"]),
        ("a.md", "---\nlayout: post\n---\nLet $a$ and $b$ be $$c$$.", []),
        ("_posts/a.md", "Let $a$ and $b$ be $$c$$.", []),
        ("a.md", "Let $a$ and $b$ be $$c$$.", ["c"]),
    ],
)
def test_double_dollars_in_a_sentence(tmp_path: Path, name: str, text: str, displays: list[str]) -> None:
    found = pieces(tmp_path, {name: text})
    assert [piece.latex for piece in found if isinstance(piece, Formula) and piece.display] == displays
