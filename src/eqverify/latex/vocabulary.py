"""The commands and characters that the reader knows, as tables."""

from __future__ import annotations

from .syntax import Font


def _names(table: dict[str, str]) -> dict[str, str]:
    """Invert {name: its spellings, parted by spaces}."""
    return {spelling: name for name, spellings in table.items() for spelling in spellings.split()}


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


SMALL_GREEK = (
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu"),
    *("xi", "omicron", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"),
    *("varepsilon", "vartheta", "varkappa", "varpi", "varrho", "varsigma", "varphi"),
)
CAPITAL_GREEK = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")

LETTERS: dict[str, str] = {
    **{f"\\{name}": f"\\{name}" for name in (*SMALL_GREEK, *CAPITAL_GREEK, "ell", "hbar", "aleph", "wp", "digamma")},
    **{f"\\up{name}": f"\\{name}" for name in SMALL_GREEK},
    **{f"\\var{name}": f"\\{name}" for name in CAPITAL_GREEK},
    **_names({"i": r"\imath", "j": r"\jmath", r"\Delta": r"\triangle \bigtriangleup \vartriangle"}),
    **_names({"A": r"\Alpha", "B": r"\Beta", "E": r"\Epsilon", "H": r"\Eta", "P": r"\Rho", "T": r"\Tau"}),
}

FUNCTIONS = _commands(
    "sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth exp log ln lg det max min sup inf lim liminf "
    "limsup arg argmax argmin dim ker deg gcd hom Pr Re Im"
)

BIG_OPERATORS = _commands(
    "sum prod int iint iiint oint bigcup bigcap bigoplus bigotimes bigodot bigwedge bigvee coprod bigsqcup biguplus"
)
MARKS = {command: command[1:] for command in BIG_OPERATORS} | _names(
    {
        "int": r"\intop \smallint",
        "partial": r"\partial",
        "nabla": r"\nabla \triangledown \bigtriangledown",
        "infty": r"\infty \infin",
        "top": r"\top \intercal",
        "emptyset": r"\emptyset \varnothing \empty",
        "#": r"\#",
        "dagger": r"\dagger \dag",
        "dots": r"\dots \ldots \cdots \dotsc \dotsb \dotsm \dotsi \dotso \hdots \mathellipsis",
        "vdots": r"\vdots",
        "ddots": r"\ddots \iddots",
        "angle": r"\angle \measuredangle",
        "exists": r"\exists \exist",
    }
)

PRODUCTS = _names(
    {
        "cdot": r"\cdot \cdotp \centerdot \sdot",
        "times": r"\times",
        "*": r"* \ast \circledast",
        "/": r"/ \div \slash",
        "odot": r"\odot",
        "otimes": r"\otimes",
        "oslash": r"\oslash",
        "circ": r"\circ",
        "star": r"\star",
        "bullet": r"\bullet",
        "mod": r"\bmod \mod",
    }
) | {command: command for command in _commands("sharp diamond boxplus boxtimes boxdot ltimes rtimes wr")}
"""One that is named by its command means whatever the author makes it mean."""
SUMS = _names(
    {"+": "+", "-": "-", "setminus": r"\setminus \smallsetminus \backslash", "cup": r"\cup \sqcup \uplus"}
) | {command: command[1:] for command in _commands("pm mp oplus ominus cap")}
RELATIONS = _names(
    {
        "=": r"= \equals",
        "!=": r"\ne \neq",
        "<": r"< \lt",
        ">": r"> \gt",
        "<=": r"\le \leq \leqslant \leqq",
        ">=": r"\ge \geq \geqslant \geqq",
        "approx": r"\approx \thickapprox \approxeq \fallingdotseq",
        "sim": r"\sim \thicksim \backsim",
        "simeq": r"\simeq \asymp \eqsim",
        "propto": r"\propto \varpropto",
        "in": r"\in \isin",
        "subset": r"\subset \subsetneq",
        "supset": r"\supset \supsetneq",
        "succeq": r"\succeq \succcurlyeq",
        "preceq": r"\preceq \preccurlyeq",
        "lesssim": r"\lesssim \lessapprox",
        "gtrsim": r"\gtrsim \gtrapprox",
        "perp": r"\perp \bot \Perp \upmodels",
        "to": r"\to \rightarrow \longrightarrow \rarr \uparrow \downarrow \nearrow \searrow \rightsquigarrow \leadsto",
        "mapsto": r"\mapsto \longmapsto",
        "gets": r"\gets \leftarrow \longleftarrow \larr",
        ":=": r"\coloneqq \coloneq \colonequals \triangleq \doteq \Coloneqq",
        "=:": r"\eqqcolon \eqcolon",
        "not sim": r"\nsim",
        "subseteq": r"\subseteq \sube",
        "supseteq": r"\supseteq \supe",
        "not subseteq": r"\nsubseteq",
        "not succeq": r"\nsucceq",
        "not preceq": r"\npreceq",
    }
) | {command: command[1:] for command in _commands("equiv cong ll gg notin ni succ prec")}
CONNECTIVES = _names(
    {
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow",
        "implies": r"\implies \Rightarrow \Longrightarrow",
        "impliedby": r"\impliedby \Leftarrow \Longleftarrow",
        "and": r"\land \wedge \& \And",
        "or": r"\lor \vee",
    }
)
SEPARATORS = _names({",": ",", ";": ";", ":": r": \colon \vcentcolon", ".": r". \ldotp"})

OPENERS = _names(
    {"(": r"( \lparen \lgroup", "[": r"[ \lbrack", "{": r"\{ \lbrace", "⟨": r"\langle \lang"}
    | {"⌊": r"\lfloor", "⌈": r"\lceil", "⟦": r"\llbracket"}
)
CLOSERS = _names(
    {")": r") \rparen \rgroup", "]": r"] \rbrack", "}": r"\} \rbrace", "⟩": r"\rangle \rang"}
    | {"⌋": r"\rfloor", "⌉": r"\rceil", "⟧": r"\rrbracket"}
)
BARS = _names(
    {"|": r"| \vert \lvert \rvert \mid \arrowvert \vline \shortmid", "‖": r"\| \Vert \lVert \rVert \parallel"}
)
PARTNERS = dict(zip("([{⟨⌊⌈⟦|‖", ")]}⟩⌋⌉⟧|‖", strict=True))
SIZES = frozenset(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m"))

ACCENTS = _names(
    {
        "hat": r"\hat \widehat \Hat",
        "tilde": r"\tilde \widetilde \Tilde",
        "bar": r"\bar \overline \widebar \Bar",
        "vec": r"\vec \overrightarrow \overrightharpoon \Vec",
        "check": r"\check \widecheck",
        "ring": r"\mathring",
        "underline": r"\underline \underbar",
        "backvec": r"\overleftarrow",
    }
) | {command: command[1:] for command in _commands("dot ddot dddot breve acute grave")}

_FONTS: dict[Font, tuple[str, str, str]] = {
    # Commands with an argument, switches, and text boxes.
    "": ("mathit mathnormal symit", "it mit em sl itshape", "textit emph textsl"),
    "bf": ("mathbf bold symbf mathbfup symbfup", "bf bfseries", "textbf"),
    "bm": ("boldsymbol bm pmb mathbold mathbfit symbfit", "boldmath", ""),
    "rm": (
        "mathrm mathup symup",
        "rm normalfont upshape sc rmfamily scshape",
        "text textrm textnormal textup textsc textproc textmd mbox hbox fbox rlap llap clap",
    ),
    "cal": ("mathcal mathbfcal symcal", "cal", ""),
    "bb": ("mathbb mathbbm mathds Bbb mathbbold symbb mathbbmss", "", ""),
    "sf": ("mathsf mathsfit symsf", "sf sffamily", "textsf"),
    "frak": ("mathfrak frak", "", ""),
    "scr": ("mathscr mathpzc symscr", "scr", ""),
    "tt": ("mathtt", "tt ttfamily", "texttt"),
}
FONTS, FONT_SWITCHES, TEXT_BOXES = (
    {command: font for font, row in _FONTS.items() for command in _commands(row[column])} for column in range(3)
)

SPACES: dict[str, int] = {
    # In eighteenths of a quad.
    **dict.fromkeys((r"\,", r"\thinspace"), 3),
    **dict.fromkeys((r"\:", r"\>", r"\medspace"), 4),
    **dict.fromkeys((r"\;", r"\thickspace", "\\ ", "~", r"\space", r"\nobreakspace"), 6),
    **dict.fromkeys((r"\enspace", r"\enskip"), 9),
    **dict.fromkeys((r"\quad", r"\hfill", r"\hfil"), 18),
    r"\qquad": 36,
}
ROW_ENDS = frozenset({"\\\\", r"\cr", r"\newline", r"\tabularnewline"})

INVISIBLE = _commands(
    "! / - $ displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits displaylimits nonumber notag relax "
    "protect xspace allowbreak nobreak negthinspace negmedspace negthickspace mathstrut strut hline hdashline toprule "
    "midrule bottomrule tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge qedhere qed "
    "unboldmath IEEEnonumber IEEEyesnumber displaybreak allowdisplaybreaks begingroup endgroup "
    "centering noindent bigskip medskip smallskip par bgroup egroup aftergroup m@th makeatletter makeatother long "
    "protected selectfont mleftright leavevmode nolinebreak linebreak newpage pagebreak qedsymbol IEEEyessubnumber "
    "footnotemark checkmark blacksquare square Box nonscript ignorespaces unskip pause phantomsection @"
)
INVISIBLE_WITH_ARGUMENT = _commands(
    "label tag phantom vphantom hphantom vspace color cline noalign require footnote index cellcolor rowcolor "
    "pagecolor marginnote marginpar todo"
)
CLASSES = _commands("mathop mathbin mathrel mathord mathopen mathclose mathpunct mathinner")
TRANSPARENT = CLASSES | _commands(
    "boxed Aboxed ensuremath smash cancel cramped "
    "bcancel xcancel mathclap mathllap mathrlap lefteqn shoveleft shoveright displaylines vcenter smashoperator "
    "alert eqalign"
)
TRANSPARENT_AFTER_ARGUMENT = _commands("textcolor mathcolor cancelto class cssId style href htmlClass htmlId")
BOXES = {r"\scalebox": "mo", r"\resizebox": "mm", r"\raisebox": "moo", r"\adjustbox": "m", r"\makebox": "oo"} | {
    r"\framebox": "oo",
    r"\parbox": "ooom",
    r"\colorbox": "om",
    r"\fcolorbox": "omm",
}
"""Text boxes, each with the arguments that come before its text: `m` if mandatory, `o` if optional."""
CITATIONS = _commands("ref eqref cref Cref autoref cite citep citet")
ORNAMENTS = _commands(
    "bigstar clubsuit spadesuit heartsuit diamondsuit diamond Diamond lozenge blacklozenge blacktriangle ddagger ddag "
    "blacktriangleright blacktriangleleft blacktriangledown triangleright triangleleft bigcirc sharp flat natural S P "
    "hookrightarrow Uparrow Downarrow updownarrow Lightning lightning ding textcircled textdagger textasteriskcentered"
)
"""Signs that mark a place in a table or a figure. They have no meaning, but are no unknown commands."""
BRACES = _commands("underbrace overbrace underbracket overbracket")
FRACTIONS = _commands("frac dfrac tfrac cfrac nicefrac sfrac flatfrac")
BINOMIALS = _commands("binom dbinom tbinom")
REFERENCES = {r"\eq": True, r"\after": True, r"\side": True} | dict.fromkeys(
    (r"\rhs", r"\holds", r"\objective", r"\constraints"), False
)
"""Whether each takes a body after the entry's id."""

MATRICES = {"matrix": "", "pmatrix": "(", "bmatrix": "[", "Bmatrix": "{", "vmatrix": "|", "Vmatrix": "‖"} | {
    "smallmatrix": "",
    "psmallmatrix": "(",
    "bsmallmatrix": "[",
    "BMAT": "",
    **{f"{kind}NiceMatrix": bracket for kind, bracket in zip(("", *"pbBvV"), ("", *"([{|‖"), strict=True)},
}
CASES = frozenset({"cases", "dcases", "rcases", "drcases"})
ALIGNMENTS = frozenset(
    {"equation", "displaymath", "math", "align", "aligned", "alignat", "alignedat", "flalign", "split", "gather"}
    | {"gathered", "multline", "multlined", "eqnarray", "IEEEeqnarray", "subequations", "dmath", "empheq"}
    | {"xalignat", "xxalignat", "IEEEeqnarraybox", "lgathered", "rgathered"}
)
NUMBERED_CASES = frozenset({"numcases", "subnumcases"})
ARRAYS = frozenset({"array", "subarray", "tabular"})
WITH_COLUMNS = ARRAYS | {"alignat", "alignedat", "IEEEeqnarray", "empheq", "xalignat", "xxalignat", "IEEEeqnarraybox"}
ENVIRONMENTS = frozenset({*MATRICES, *CASES, *NUMBERED_CASES, *ALIGNMENTS, *ARRAYS})

BARE_FUNCTIONS = frozenset(
    {"log", "exp", "max", "min", "sin", "cos", "tan", "tanh", "sinh", "cosh", "arcsin", "arccos", "arctan", "det"}
    | {"argmax", "argmin", "softmax", "Softmax", "sigmoid", "Sigmoid", "softplus", "ReLU", "relu", "Relu", "RELU"}
    | {"sign", "sgn", "diag", "trace", "Trace", "logit", "lim", "arg", "erf", "Var", "Cov", "rank"}
)
"""Names that authors type with no backslash, and that nobody means as a product of letters."""
BARE_BEFORE_BRACKET = frozenset({"ln", "tr", "Tr", "var", "cov", "vec", "abs", "cot", "sec", "csc", "Pr"})
BARE_KEYWORDS = frozenset({"if", "otherwise", "where", "for", "and", "else", "when", "with"})

KNOWN_COMMANDS = frozenset(
    command
    for table in (
        *(LETTERS, FUNCTIONS, MARKS, PRODUCTS, SUMS, RELATIONS, CONNECTIVES, OPENERS, CLOSERS, BARS, SIZES, ACCENTS),
        *(FONTS, FONT_SWITCHES, TEXT_BOXES, SPACES, FRACTIONS, BINOMIALS, BRACES, TRANSPARENT, INVISIBLE),
        _commands("left right begin end sqrt operatorname not neg forall underset overset substack tag textcolor"),
    )
    for command in table
    if command.startswith("\\")
)
