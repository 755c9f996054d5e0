import pytest

from eqverify.document.sentences import Slot, sentences


def read(text):
    return list(sentences([Slot(part, False) if n % 2 else part for n, part in enumerate(text.split("$"))]))


@pytest.mark.parametrize(
    ("text", "givens"),
    [
        ("where $A$ is symmetric.", [r"A \text{ is symmetric}"]),
        ("Let $A$ and $B$ be *diagonal* matrices.", [r"A, B \text{ is a matrix}", r"A, B \text{ is diagonal}"]),
        (r"Let $X$ be an $m \times n$ matrix of inputs.", [r"X \in \mathbb{R}^{m \times n}"]),
        ("For a [random variable](/rv) $X$, we have", [r"X \text{ is random}"]),
        ("Here $A$ is not symmetric.", []),
        ("Here $A$ is skew-symmetric.", []),
        ("The square of $x$ is positive.", []),
        ("where $n$ is the length of the vector", []),
    ],
)
def test_what_words_declare(text, givens):
    (sentence,) = read(text)
    assert [*sentence.declarations, *sentence.conditions] == givens


@pytest.mark.parametrize(
    ("text", "stances"),
    [
        ("Solve $x^2 = x$.", ("posed",)),
        ("If $x = 1$, then $x^2 = x$.", ("posed", "plain")),
        ("A common mistake is $(a+b)^2 = a^2+b^2$.", ("denied",)),
        ("Show that $a = b$.", ("asserted",)),
    ],
)
def test_stance(text, stances):
    assert read(text)[0].stances == stances


def test_a_display_stays_in_its_sentence_unless_it_ends_it():
    goes_on = ["We have\n\n", Slot("a = b", True), "\n\nwhere ", Slot("b > 0", False), ". Then ", Slot("c", False)]
    assert [sentence.slots for sentence in sentences(goes_on)] == [(0, 1), (2,)]
    ended = ["We have", Slot(r"a = b \; .", True), "and ", Slot("c", False)]
    assert [sentence.slots for sentence in sentences(ended)] == [(0,), (1,)]


@pytest.mark.parametrize(
    ("text", "givens"),
    [
        (r"Let $r$ be the reward and $\sigma$ the logistic function.", [r"\sigma(t) = \frac{1}{1 + e^{-t}}"]),
        (r"where $g(\cdot)$ is the sigmoid.", [r"g(t) = \frac{1}{1 + e^{-t}}"]),
        ("where $g$ is the logistic loss.", []),
        ("Since $f$ is $L$-smooth, we go on.", [r"f \text{ is } L\text{-smooth}"]),
        (r"Let $f$ be convex and $\beta$-smooth.", [r"f \text{ is convex}", r"f \text{ is } \beta\text{-smooth}"]),
        ("Let $C$ be a convex set.", []),
        (
            "Let $J$ be the Jacobian of $y$ with respect to $x$.",
            [r"J \text{ is a matrix}", r"J = \frac{\partial y}{\partial x}"],
        ),
        (
            "Here $K_{ab}$ and $K_{ba}$ are blocks of the kernel matrix.",
            [r"K_{a b} \text{ is a matrix}", r"K_{b a} \text{ is a matrix}", r"K_{b a} = K_{a b}^\top"],
        ),
    ],
)
def test_what_words_say_of_functions_and_blocks(text, givens):
    (sentence,) = read(text)
    assert [*sentence.declarations, *sentence.conditions, *sentence.definitions] == givens
