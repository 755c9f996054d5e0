"""Every point at which notation can be taken two ways. The manual's list is written from this table.

In a remark or a declaration, `#1`, `#2`... stand for the LaTeX of what the reader met.
"""

from __future__ import annotations

import re
from enum import Flag, auto

from ...record import record
from ...results import Guess


class Mode(Flag):
    """What is done with the other way."""

    AMBIGUOUS = auto()
    """Both are readings, and a verdict needs them to agree."""
    FALLBACK = auto()
    """A claim that fails the usual way passes if it holds the other way."""
    CHALLENGE = auto()
    """A claim that holds the usual way passes only if it also holds the other way, where that fits."""
    RESCUE = auto()
    """It is taken if shapes clash the usual way."""
    RETRACTION = auto()
    """Likewise, but it only gives up a guess, so `--literal` allows it."""
    LAST_RESORT = auto()
    """A rescue that is tried after all others, and does not overrule a clash that may be a guess's fault."""
    ANNOUNCED = auto()
    """Both ways are so common that a verdict says which it took, even the usual one."""
    EXPLAINING = auto()
    """The other way gives a name its usual meaning, so a claim that is false both ways is refuted."""
    RIVAL = FALLBACK | CHALLENGE


@record
class Way:
    remark: str
    declaration: str = ""
    """The given that selects this way, if there is one."""


@record(eq=False)
class Convention:
    code: str
    example: str
    """A formula that meets it."""
    mode: Mode
    usual: Way
    other: Way
    mode_in_text: Mode | None = None
    """In a document, if it differs."""


def worded(code: str, taken: Way, other: Way | None, *subjects: str) -> Guess:
    def filled(template: str) -> str:
        return re.sub(r"#(\d)", lambda place: subjects[int(place[1]) - 1], template)

    alternative = other and filled(other.declaration)
    return Guess(code, filled(taken.remark), filled(taken.declaration) or None, alternative or None)


TABLE: list[Convention] = []


def _row(
    code: str, example: str, mode: Mode, usual: Way | str, other: Way | str, text: Mode | None = None
) -> Convention:
    first, second = (Way(way) if isinstance(way, str) else way for way in (usual, other))
    TABLE.append(Convention(code, example, mode, first, second, text))
    return TABLE[-1]


NUMBER = Way("taking $#1$ for a number", r"#1 \in \mathbb{R}")
VECTOR = Way("taking $#1$ for a vector", r"#1 \text{ is a vector}")
MATRIX = Way("taking $#1$ for a matrix", r"#1 \text{ is a matrix}")
FUNCTION = Way("taking $#1$ for a function", r"#1 \text{ is a function}")
RANDOM = Way("taking $#1$ for a random variable", r"#1 \text{ is random}")
CONSTANT = Way("taking $#1$ for a constant", r"#1 \text{ is constant}")
DEPENDENT = Way("taking $#1$ for a function of $#2$", r"#1 \text{ depends on } #2")
_FACTOR = Way("taking $#1$ for a factor", "#2")
_OWN = "taking $#1$ for a symbol of its own"

# What a letter is

CAPITAL = _row("capital", r"AB\mathbf{x} = BA\mathbf{x}", Mode.RIVAL, NUMBER, MATRIX)
PLAIN_CAPITALS = _row(
    "plain-capitals",
    r"\det(A) (AB)_{ij} + C = (A + C)^T x",
    Mode.RESCUE,
    "taking the other capitals for numbers",
    "taking every undeclared capital for a matrix",
)
PLAIN_IDENTITY = _row(
    "plain-identity",
    r"(A + I)(A - I) = A^2 - I",
    Mode.RIVAL,
    "taking $I$ and the other capitals for numbers",
    "taking $I$ for the identity, and capitals for matrices",
)
NEIGHBOURS = _row(
    "neighbours",
    r"\|x\| = |x|",
    Mode.RETRACTION,
    r"taking plain letters in a norm, after a row or beside $\odot$ for arrays",
    "taking them for numbers",
)
INDEXED_NEIGHBOURS = _row(
    "indexed-neighbours",
    r"\|x - \mu\|^2 = \sum_i (x_i - \mu)^2",
    Mode.RETRACTION,
    "taking every such letter for an array",
    "taking only letters whose entries are written for arrays",
)
TRAILING_NUMBER = _row(
    "trailing-number",
    r"(xy)^T = y x^T",
    Mode.RETRACTION,
    "taking the last letter of a transposed product for a vector",
    "taking it for a number",
)
SMALL_MATRIX = _row(
    "small-matrix",
    r"\det(ab) = \det(a) \det(b)",
    Mode.RETRACTION,
    "taking small letters under a determinant or a trace for matrices",
    "taking them for numbers",
)
TRAILING_VECTOR = _row(
    "trailing-vector",
    r"\det(A) A^{-1} A w = \det(A) w",
    Mode.RETRACTION,
    "taking a small letter after a plain matrix, or equal to a plain vector, for a vector",
    "taking it for a number",
)
WHOLE_ARRAY = _row(
    "whole-array",
    r"\nabla_w \sum_i w_i x_i = x",
    Mode.FALLBACK | Mode.EXPLAINING,
    "taking a plain letter beside its entries for a number",
    "taking each letter whose entries are written for an array",
)
DOTTED_VECTORS = _row(
    "dotted-vectors",
    r"w \cdot x = \sum_i w_i x_i",
    Mode.FALLBACK,
    r"taking the letters beside $\cdot$ for numbers",
    r"taking the letters beside $\cdot$ for vectors",
)
CROSSED_VECTORS = _row(
    "crossed-vectors",
    r"u \times v = -v \times u",
    Mode.FALLBACK,
    r"taking the letters beside $\times$ for numbers",
    r"taking the letters beside $\times$ for vectors",
)
BARRED_CAPITAL = _row(
    "barred-capital",
    r"|kA| = k^n |A|",
    Mode.FALLBACK,
    "taking a capital between bars for a number",
    "taking a capital between bars for a matrix",
)
PLAIN_GRADIENT = _row(
    "plain-gradient",
    r"\nabla_x f(Ax) = A \nabla f(Ax)",
    Mode.CHALLENGE,
    "taking a gradient's variable, and the capital before it, for numbers",
    "taking a gradient's variable for a vector, and the capital before it for a matrix",
)
BOLD_ENTRY = _row(
    "bold-entry",
    r"\|\mathbf{x}\|^2 = \sum_i \mathbf{x}_i^2",
    Mode.RESCUE,
    "taking $#1$ for a vector of its own",
    "taking $#1$ for an entry of $#2$",
    Mode.AMBIGUOUS,
)
BRACKETED_ENTRY = _row(
    "bracketed-entry",
    r"\mathbf{x}^T \mathbf{x} = \sum_i \mathbf{x}(i)^2",
    Mode.FALLBACK,
    r"taking $\mathbf{x}(i)$ for a product",
    r"taking $\mathbf{x}(i)$ for an entry",
)
ROW_OF_MATRIX = _row(
    "row-of-matrix",
    r"\mathbf{X}^T \mathbf{X} = \sum_i \mathbf{x}_i \mathbf{x}_i^T",
    Mode.FALLBACK,
    _OWN,
    "taking $#1$ for a row of $#2$",
)
COLUMN_OF_MATRIX = _row(
    "column-of-matrix",
    r"\mathbf{X} \mathbf{X}^T = \sum_i \mathbf{x}_i \mathbf{x}_i^T",
    Mode.FALLBACK,
    _OWN,
    "taking $#1$ for a column of $#2$",
)
OBSERVATION = _row(
    "observation", r"X_i^T \beta = \beta^T X_i", Mode.FALLBACK, "taking $X_i$ for a matrix", "taking $X_i$ for a column"
)
CAPITAL_VECTOR = _row(
    "capital-vector",
    r"\vec{A} \cdot \vec{B} = \vec{B} \cdot \vec{A}",
    Mode.FALLBACK | Mode.RESCUE,
    "taking a capital with an arrow, or a bold one in a cross product, for a matrix",
    "taking such a capital for a vector",
)
BASIS_VECTOR = _row(
    "basis-vector",
    r"\mathbf{e}_i^T \mathbf{x} = x_i",
    Mode.FALLBACK | Mode.EXPLAINING,
    r"taking $\mathbf{e}_i$ for any vector",
    r"taking $\mathbf{e}_i$ for a standard basis vector",
)
ZERO_MATRIX = _row(
    "zero-matrix",
    r"\mathbf{A} - \mathbf{A} = \mathbf{O}",
    Mode.FALLBACK | Mode.EXPLAINING,
    r"taking $\mathbf{O}$ for any matrix",
    r"taking $\mathbf{O}$ for a matrix of zeros",
)
OTHER_FONT = _row(
    "other-font",
    r"\nabla_{\mathbf{w}} \mathbf{w}^T \mathbf{w} = 2w",
    Mode.RIVAL | Mode.EXPLAINING,
    Way(_OWN, r"#1 \text{ is a name}"),
    "taking $#1$ for $#2$",
)
OTHER_SCRIPT = _row(
    "other-script", r"\sum_{i=1}^n x_i = \sum_{i=1}^n x^{(i)}", Mode.FALLBACK, _OWN, "taking $#1$ for $#2$"
)
SAMPLE_MEAN = _row(
    "sample-mean",
    r"\sum_{i=1}^n (y_i - \bar{y}) = 0",
    Mode.FALLBACK | Mode.ANNOUNCED,
    "taking $#1$ for the mean",
    Way(_OWN, r"#1 \text{ is a name}"),
)
MEAN_IN_TEXT = _row(
    "mean-in-text",
    SAMPLE_MEAN.example,
    Mode.FALLBACK,
    "taking $#1$, in a document, for a symbol of its own",
    SAMPLE_MEAN.usual,
)
CONJUGATE = _row(
    "conjugate",
    r"z \bar{z} = |z|^2",
    Mode.FALLBACK | Mode.EXPLAINING,
    "taking a barred or starred letter for a symbol of its own",
    "taking a bar or a star for the complex conjugate",
)
USUAL_MEANING = _row(
    "usual-meaning", r"\Phi(0) = \frac{1}{2}", Mode.FALLBACK | Mode.EXPLAINING, _OWN, "taking $#1$ for #2"
)

# Sizes and shapes

ONE_RANGE = _row(
    "one-range",
    r"\sum_t (a_t - a_{t-1}) = \sum_t a_t - \sum_t a_{t-1}",
    Mode.FALLBACK,
    "taking a sum with no limits over all the members that it has",
    "taking every sum over $#1$ with no limits over one range",
)
STRAY_SIZE = _row(
    "stray-size",
    r"\det(2\mathbf{A}) = 2^n \det \mathbf{A}",
    Mode.FALLBACK,
    "taking $#1$ for any number",
    "taking $#1$ for the number of entries",
)
WRITTEN_LENGTH = _row(
    "written-length",
    r"\mathbf{x}^T \mathbf{x} = x_1^2 + x_2^2",
    Mode.FALLBACK,
    "taking each vector to have any length",
    "taking each vector to have just the entries that are written",
)
THIN_MATRIX = _row(
    "thin-matrix",
    r"\mathbf{Y} = \mathbf{X} \mathbf{b}",
    Mode.LAST_RESORT,
    "taking a bold capital for a matrix of any size",
    "taking a bold capital for a single row or column",
    Mode.RESCUE,
)
LOOSE_SHAPES = _row(
    "loose-shapes",
    r"\mathbf{X} \mathbf{W} + b = \mathbf{H}",
    Mode.RESCUE | Mode.FALLBACK,
    "taking the letters of a document as they are written",
    "taking undeclared letters to have the shapes that fit, and rows to be broadcast",
)
SCALED_IDENTITY = _row(
    "scaled-identity",
    r"(\mathbf{A} + \lambda) \mathbf{x} = \mathbf{A} \mathbf{x} + \lambda \mathbf{x}",
    Mode.FALLBACK,
    "taking a number beside a matrix to be added to every entry",
    "taking a number that is added to a matrix for that multiple of the identity",
)
MATRIX_FUNCTION = _row(
    "matrix-function",
    r"\det e^{\mathbf{A}} = e^{\operatorname{tr} \mathbf{A}}",
    Mode.FALLBACK | Mode.ANNOUNCED,
    "taking exp, log and roots of a matrix entry by entry",
    "taking exp, log and roots of a square matrix for the matrix functions",
)
WIDE_ZERO = _row(
    "wide-zero",
    r"\begin{bmatrix} \mathbf{0} & 0 \end{bmatrix} \mathbf{x} = \mathbf{0}",
    Mode.RESCUE,
    "taking a plain 0 among blocks of zeros for a number",
    "taking a plain 0 for a block of zeros",
)
ROW_TUPLE = _row(
    "row-tuple",
    r"(a, b) (c, d)^T = ac + bd",
    Mode.RESCUE,
    "taking a list in brackets for a column",
    "taking a list in brackets for a row, unless it is transposed",
)
CONCATENATION = _row(
    "concatenation",
    r"\mathbf{w}^T [\mathbf{h}, \mathbf{x}] = 1",
    Mode.RESCUE,
    "taking columns in square brackets to stand side by side",
    "taking columns in square brackets to be joined into one",
)
DIAGONAL_PART = _row(
    "diagonal-part",
    r"\operatorname{tr}(\mathbf{A} - \operatorname{diag}(\mathbf{A})) = 0",
    Mode.RESCUE,
    "taking the diagonal of a matrix for a vector",
    "taking the diagonal of a matrix for a diagonal matrix",
)
ENTRYWISE_FUNCTION = _row(
    "entrywise-function",
    r"g(\mathbf{x}) \odot \mathbf{y} = \mathbf{z}",
    Mode.RESCUE,
    "taking $#1$ to act on the whole array",
    "taking $#1$ to act entry by entry",
)
WHOLE_ACTIVATION = _row(
    "whole-activation",
    r"\sigma(\mathbf{x}) = 1",
    Mode.RESCUE,
    ENTRYWISE_FUNCTION.other,
    ENTRYWISE_FUNCTION.usual,
)

# Calls and products

USUAL_FUNCTION = _row("usual-function", r"f(x + y) = f(x) + f(y)", Mode.AMBIGUOUS, FUNCTION, _FACTOR)
LONE_ARGUMENT = _row("lone-argument", r"u(x + y) = u(x) + u(y)", Mode.AMBIGUOUS, _FACTOR, FUNCTION)
CALLED_VALUE = _row(
    "called-value",
    r"y(2) = 4 \text{ where } y = x^2",
    Mode.AMBIGUOUS,
    "taking $#1$ for a factor",
    "taking $#1$ for a function",
)
DIFFERENTIAL = _row(
    "differential",
    r"d(xy) = x \, dy + y \, dx",
    Mode.AMBIGUOUS,
    Way("taking $d$ for a number", r"d \in \mathbb{R}"),
    "taking $d$ for a differential",
)
MIXED_NUMBER = _row(
    "mixed-number",
    r"2\frac{1}{2} = 1",
    Mode.AMBIGUOUS,
    "taking $#1$ for a product",
    "taking $#1$ for a mixed number",
)

# How far an operator reaches

SLASH = _row(
    "slash",
    r"1/2x = \frac{x}{2}",
    Mode.AMBIGUOUS,
    "taking all that follows the slash for the denominator",
    "taking only the next factor for the denominator",
)
REACH = _row(
    "reach",
    r"\sin x / 2 = \frac{\sin x}{2}",
    Mode.AMBIGUOUS,
    "taking $#1$ to act on $#2$",
    "taking $#1$ to act on $#3$",
)
LONG_SUM = _row(
    "long-sum",
    r"\sum_{i=1}^n a_i + b_i = \sum_{i=1}^n (a_i + b_i)",
    Mode.AMBIGUOUS,
    "taking the sum to end at the next sign",
    "taking the sum to hold the later terms that have its index",
    Mode.FALLBACK,
)
LONG_REACH = _row(
    "long-reach",
    r"\frac{d}{dx} x^2 + x = 2x + 1",
    Mode.FALLBACK,
    "taking $#1$ to act on one term",
    "taking $#1$ to act on the terms after it too",
)
LONG_LOGARITHM = _row(
    "long-logarithm",
    r"\log (1 - p)(1 - q) = \log(1 - p) + \log(1 - q)",
    Mode.FALLBACK,
    "taking the logarithm of the first brackets",
    "taking the logarithm of all the factors after it",
)
SQUARED_LOGARITHM = _row(
    "squared-logarithm",
    r"\log(1 + x)^2 = 2 \log(1 + x)",
    Mode.AMBIGUOUS,
    "taking the square of the logarithm",
    "taking the logarithm of the square",
)

# Scripts and signs

LETTER_TRANSPOSE = _row(
    "letter-transpose",
    r"(\mathbf{A} \mathbf{B})^t = \mathbf{B}^t \mathbf{A}^t",
    Mode.FALLBACK,
    r"taking a superscript $t$ or $H$ for a power, and $\dagger$ for the pseudoinverse",
    r"taking a superscript $t$, $H$ or $\dagger$ for a transpose",
)
POWER_T = _row(
    "power-t",
    r"\det(\mathbf{A}^T) = \exp(T \log \det \mathbf{A})",
    Mode.FALLBACK,
    "taking a matrix's superscript $T$ for a transpose",
    "taking a matrix's superscript $T$ for a power",
)
COUNTING_T = _row(
    "counting-t",
    r"\frac{1}{T} x^T A x = \frac{1}{T} x^T A^T x",
    Mode.FALLBACK,
    "taking a plain letter's superscript $T$ for a power, since $T$ is a number",
    "taking a superscript $T$ for a transpose, though $T$ is also a number",
)
DECLARED_T = _row(
    "declared-t",
    r"\mathbf{A}^T \mathbf{A} = \mathbf{A} \mathbf{A}^T \text{ given } T \in \mathbb{N}",
    Mode.RESCUE,
    "taking a declared $T$, which stands nowhere else, for a power",
    POWER_T.usual,
)
STEP_TRANSPOSE = _row(
    "step-transpose",
    r"\mathbf{x}^t \mathbf{y} = \mathbf{y}^t \mathbf{x}",
    Mode.RESCUE,
    "taking a vector's superscript $t$ for an index",
    "taking a vector's superscript $t$ for a transpose",
)
PRIME = _row(
    "prime",
    r"\mathbf{A}' + \mathbf{A} = \mathbf{A} + \mathbf{A}^T",
    Mode.AMBIGUOUS | Mode.FALLBACK,
    "taking $#1$ for a name",
    "taking $#1$ for a transpose",
)
LONG_SUBSCRIPT = _row(
    "long-subscript",
    r"\sum_{b=1}^n x_{bad} y_b = x_{bad} \sum_{b=1}^n y_b",
    Mode.FALLBACK | Mode.ANNOUNCED,
    "taking the subscript of $#1$ for a word",
    "taking the letters below $#1$ for indices",
)
BRACKETED_POWER = _row(
    "bracketed-power",
    r"\beta \beta^{(t - 1)} = \beta^t",
    Mode.AMBIGUOUS,
    "taking $#1$ for a power",
    "taking $#1$ for a member of a sequence",
)
ENTRY_OF_POWER = _row(
    "entry-of-power",
    r"\sum_k A_{ik} A^{-1}_{kj} = \delta_{ij}",
    Mode.FALLBACK,
    "taking the subscripts of $#1$ to act first",
    "taking the subscripts of $#1$ to pick an entry, after any transpose or inverse",
)
SQUARED_LENGTH = _row(
    "squared-length",
    r"\mathbf{x}^2 = \mathbf{x}^T \mathbf{x}",
    Mode.RESCUE,
    "taking the square of a vector entry by entry",
    "taking the square of a vector for that of its length",
)
VECTOR_BARS = _row(
    "vector-bars",
    r"|2\mathbf{x}| = 2|\mathbf{x}|",
    Mode.AMBIGUOUS,
    "taking bars round a vector for its length",
    "taking bars round a vector entry by entry",
)
SPECTRAL_NORM = _row(
    "spectral-norm",
    r"\|\mathbf{A}^T \mathbf{A}\| = \|\mathbf{A}\|^2",
    Mode.FALLBACK,
    "taking the norm of a matrix for Frobenius's",
    "taking the norm of a matrix for its largest singular value",
)
PAIR = _row(
    "pair",
    r"(\mathbf{u}, \mathbf{v}) = \mathbf{v}^T \mathbf{u}",
    Mode.FALLBACK | Mode.RESCUE,
    "taking a pair in brackets for an array",
    "taking $(u, v)$ for an inner product, and $[A, B]$ for a commutator",
)
INTEGER_PART = _row(
    "integer-part",
    r"x = [x] + \{x\}",
    Mode.FALLBACK,
    "taking square brackets and braces round one symbol for nothing",
    "taking $[x]$ and $\\{x\\}$ for the integer and the fractional part",
)
BINOMIAL_COLUMN = _row(
    "binomial-column",
    r"\begin{pmatrix} n \\ 1 \end{pmatrix} = n",
    Mode.FALLBACK,
    "taking a column of two counts for a vector",
    "taking a column of two counts for a binomial coefficient",
)
COLUMN_BINOMIAL = _row(
    "column-binomial",
    r"\begin{pmatrix} n \\ m \end{pmatrix} = \mathbf{v}",
    Mode.FALLBACK,
    "taking a column of two counts, in a document, for a binomial coefficient",
    BINOMIAL_COLUMN.usual,
)
CONGRUENCE = _row(
    "congruence",
    r"7 = 12 \bmod 5",
    Mode.AMBIGUOUS,
    "taking mod for a remainder",
    "taking mod for a congruence",
)
EVERY_ARGUMENT = _row(
    "every-argument",
    r"f(x) + f(y) \ge 0 \text{ where } f(x) \ge 0",
    Mode.AMBIGUOUS,
    "taking the given at one point",
    Way("taking the given at every point", r"\dots \text{ for all } x"),
)

# Derivatives

SUBSCRIPT_LABEL = _row(
    "subscript-label",
    r"\frac{\partial}{\partial x} (x - \mu_x)^2 = 2 (x - \mu_x)",
    Mode.FALLBACK,
    "taking $#1$ to depend on its subscript",
    Way("taking the subscript of $#1$ for a label", r"#1 \text{ is a name}"),
)
LAPLACIAN = _row(
    "laplacian",
    r"\nabla^2 f = 0 \text{ where } f(x, y) = x^2 - y^2",
    Mode.FALLBACK,
    r"taking $\nabla^2$ for the Hessian",
    r"taking $\nabla^2$ for the Laplacian",
)
OPERATOR_D = _row(
    "operator-d",
    r"D_x (x^2) = 2x",
    Mode.FALLBACK | Mode.EXPLAINING,
    "taking $D$ for a symbol",
    "taking $D$ for a derivative",
)
GRADIENT_LAYOUT = _row(
    "gradient-layout",
    r"\frac{\partial \mathbf{a}^T \mathbf{x}}{\partial \mathbf{x}} = \mathbf{a}^T",
    Mode.FALLBACK,
    "taking a gradient to have the shape of its variable",
    "in the numerator layout, where a gradient is transposed",
)
JACOBIAN_LAYOUT = _row(
    "jacobian-layout",
    r"\frac{\partial \mathbf{A} \mathbf{x}}{\partial \mathbf{x}} = \mathbf{A}^T",
    Mode.FALLBACK,
    "taking a Jacobian to have a row for each output",
    "in the denominator layout, where a Jacobian is transposed",
)

# Chance

RANDOM_CAPITAL = _row("random-capital", r"\mathbb{E}[XY] = X \mathbb{E}[Y]", Mode.AMBIGUOUS, RANDOM, CONSTANT)
RANDOM_COEFFICIENTS = _row(
    "random-coefficients",
    r"\mathbb{E}[ab] = \mathbb{E}[a] \mathbb{E}[b]",
    Mode.AMBIGUOUS,
    Way("taking $a$, $b$ and $c$ for constants", r"a \text{ is constant}"),
    Way("taking $a$, $b$ and $c$ for random variables", r"a \text{ is random}"),
)
USUAL_SUMMARIES = _row(
    "usual-summaries",
    r"\sigma_X^2 = \mathbb{E}[X^2] - \mu_X^2",
    Mode.FALLBACK | Mode.EXPLAINING,
    r"taking $\mu$, $\sigma$, $\rho$, $f$, $F$ and $M$ for symbols of their own",
    r"taking $\mu$, $\sigma$, $\rho$, $f$, $F$ and $M$ for what they usually say of a random variable",
)
PRIMED_EVENT = _row(
    "primed-event",
    r"P(A') = 1 - P(A)",
    Mode.FALLBACK,
    "taking a primed event for another event",
    "taking a prime on an event for its complement",
)
PLAIN_MEAN = _row(
    "plain-mean",
    r"E X + E Y = E(X + Y)",
    Mode.FALLBACK | Mode.EXPLAINING,
    "taking a plain $E$, $V$ or $D$ for a symbol",
    "taking a plain $E$ for a mean, and $V$ or $D$ for a variance",
)
SQUARE_INSIDE_MEAN = _row(
    "square-inside-mean",
    r"\mathbb{E}(X - \mathbb{E}X)^2 = \operatorname{Var}(X)",
    Mode.FALLBACK,
    "taking the square of the mean",
    "taking the square inside the mean",
)
SCALE_PARAMETER = _row(
    "scale-parameter",
    r"\mathbb{E}[X] = \theta \text{ where } X \sim \mathrm{Exp}(\theta)",
    Mode.FALLBACK,
    "taking the last parameter of the law for a rate",
    "taking the last parameter of the law for a scale, not a rate",
)
DEVIATION_PARAMETER = _row(
    "deviation-parameter",
    r"\operatorname{Var}(X) = \sigma^2 \text{ where } X \sim \mathcal{N}(\mu, \sigma)",
    Mode.FALLBACK,
    r"taking $\sigma$ for the law's variance",
    r"taking $\sigma$ for the law's standard deviation",
)
ONE_VARIABLE = _row(
    "one-variable",
    r"\sum_a \pi(a \mid s_t) f(a) = \sum_{a_t} \pi(a_t \mid s_t) f(a_t)",
    Mode.FALLBACK,
    "taking letters with different scripts for different variables",
    "taking letters that differ only in their scripts for values of one variable",
)
LISTED_VALUES = _row(
    "listed-values",
    r"P(B) = \sum_i P(B \mid A_i) P(A_i)",
    Mode.FALLBACK,
    "taking the members that a sum runs through for different variables",
    "taking the members that a sum runs through for all the values of one variable",
)
ALL_VALUES = _row(
    "all-values",
    r"\sum_{k=1}^K p(y = k \mid x) = 1",
    Mode.FALLBACK,
    "taking the limits to hold some values of $#1$",
    "taking the limits to hold all values of $#1$",
)
WRITTEN_VALUES = _row(
    "written-values",
    r"P(y = 0 \mid x) = 1 - P(y = 1 \mid x)",
    Mode.FALLBACK,
    "taking $#1$ to have other values too",
    "taking $#1$ to have only the values that are written",
)
NUMBERED_VALUES = _row(
    "numbered-values",
    r"p(x) = p(x \mid C_1) p(C_1) + p(x \mid C_2) p(C_2)",
    Mode.FALLBACK,
    "taking numbered members for different variables",
    "taking the numbered members for all the values of one variable",
)
ONE_LAW = _row(
    "one-law",
    r"\mathbb{E}_{x \sim p}[x] = \mathbb{E}_{y \sim p}[y]",
    Mode.FALLBACK,
    "taking $#1$ of different letters for different marginals",
    "taking $#1$ for the law of one variable, whatever its letter",
)
BITS = _row(
    "bits",
    r"H(X) = -\sum_x p(x) \log_2 p(x)",
    Mode.FALLBACK,
    "taking information in nats",
    "taking information in bits",
)
MINIMISER = _row(
    "minimiser",
    r"f(x) \ge f(x^*) \text{ where } f \text{ is convex}",
    Mode.FALLBACK | Mode.EXPLAINING,
    "taking a starred letter for a symbol of its own",
    "taking a star to mark the minimum of $#1$",
)
DISCRETE = _row(
    "discrete",
    r"p(x, y) \le p(x)",
    Mode.FALLBACK,
    "taking the variables to be of any kind",
    "taking the variables to be discrete",
)
ONE_MODEL = _row(
    "one-model",
    r"p_\theta(x, z) = p_\theta(x \mid z) p(z)",
    Mode.FALLBACK,
    "taking each form of $#1$ for a distribution of its own",
    "taking all forms of $#1$ for one distribution, whose parameters are not always written",
)
INNER_MEAN = _row(
    "inner-mean",
    r"\mathbb{E}_x \mathbb{E}_y [x y] = \mathbb{E}_{x, y}[x y]",
    Mode.FALLBACK,
    "taking an inner mean under the marginal distribution",
    "taking an inner mean to be given the variables of the outer one",
)
LIKELIHOOD = _row(
    "likelihood",
    r"\mathcal{N}(x; \mu, 1) \propto e^{x \mu - \mu^2 / 2}",
    Mode.FALLBACK,
    "taking the constant to be free of the left side's argument",
    "taking the left side for a likelihood, and the constant to be free of its parameters",
)
