"""True equations. Each holds wherever both of its sides are defined."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from .growth import Grower
from .trees import (
    SCALAR,
    SQUARE,
    VECTOR,
    WIDE,
    Tree,
    cases,
    index,
    indicator,
    names,
    node,
    num,
    operator,
    shape,
    substituted,
    total,
    var,
)

Law = tuple[Tree, Tree]

exp, log, sqrt, sin, cos, tanh = map(operator, ("exp", "log", "sqrt", "sin", "cos", "tanh"))
absolute, sign, floor, most, least, delta = map(operator, ("abs", "sign", "floor", "max", "min", "delta"))
tr, det, norm, diag, hadamard, d = map(operator, ("tr", "det", "norm", "diag", "hadamard", "d"))

a, b, c = (Tree("hole", (), (name, SCALAR)) for name in "abc")
u, v, w = (Tree("hole", (), (name, VECTOR)) for name in "uvw")
A, B, C = (Tree("hole", (), (name, SQUARE)) for name in "ABC")
W, V = (Tree("hole", (), (name, WIDE)) for name in "WV")
p, r, t, q, h, S, P, Q = map(var, "prtqhSPQ")
n, half, eye, small_eye = index("n"), num(1) / 2, Tree("eye", (), "n"), Tree("eye", (), "m")

# A hole stands for any term of its shape. These laws are used in both directions.
PATTERNS: dict[str, list[Law]] = {
    "algebra": [
        (a + b, b + a),
        (a * b, b * a),
        (a - b, -(b - a)),
        ((a + b) + c, a + (b + c)),
        ((a * b) * c, a * (b * c)),
        (a * (b + c), a * b + a * c),
        ((a - b) * c, a * c - b * c),
        ((a + b) ** 2, a**2 + 2 * (a * b) + b**2),
        (a**2 - b**2, (a - b) * (a + b)),
        (a**3, a * a**2),
        (a / b + c, (a + b * c) / b),
        ((a + b) / c, a / c + b / c),
        (a / (b / c), (a * c) / b),
        (exp(a + b), exp(a) * exp(b)),
        (exp(a) ** 2, exp(2 * a)),
        (exp(log(a)), a),
        (log(a * b), log(absolute(a)) + log(absolute(b))),
        (log(a / b), log(a) - log(b)),
        (log(a**2), 2 * log(absolute(a))),
        (log(1 + exp(a)), a + log(1 + exp(-a))),
        (sqrt(a**2), absolute(a)),
        (sqrt(a * b), sqrt(absolute(a)) * sqrt(absolute(b))),
        (sqrt(a) ** 3, a * sqrt(a)),
        ((a**2) ** (num(3) / 2), absolute(a) ** 3),
        (tanh(a), 2 / (1 + exp(-(2 * a))) - 1),
        (sin(a + b), sin(a) * cos(b) + cos(a) * sin(b)),
        (cos(a) ** 2, 1 - sin(a) ** 2),
    ],
    "pieces": [
        (most(a, b), (a + b + absolute(a - b)) / 2),
        (most(a, b), -least(-a, -b)),
        (most(a, b) + least(a, b), a + b),
        (most(a, b) + c, most(a + c, b + c)),
        (most(a, most(b, c)), most(most(a, b), c)),
        (most(a, least(b, c)), least(most(a, b), most(a, c))),
        (absolute(c) * most(a, b), most(absolute(c) * a, absolute(c) * b)),
        (exp(least(a, b)), least(exp(a), exp(b))),
        (least(a, b), cases(a, "<", b, a, b)),
        (absolute(a), most(a, 0) + most(-a, 0)),
        (absolute(a), a * sign(a)),
        (absolute(a * b), absolute(a) * absolute(b)),
        (sign(a), indicator(a, ">", 0) - indicator(a, "<", 0)),
        (sign(a) ** 2, indicator(a, "!=", 0)),
        (indicator(a, "<", b), 1 - indicator(a, ">=", b)),
        (indicator(a, "<=", b), indicator(a, "<", b) + indicator(a, "=", b)),
        (cases(a, ">", 0, b, c), cases(a, "<=", 0, c, b)),
        (cases(a, ">=", b, c, 0), c * indicator(b, "<=", a)),
        (cases(a, "=", b, a * c, b * c), b * c),
        (floor(a + 1), floor(a) + 1),
        (floor(2 * a), floor(a) + floor(a + half)),
    ],
    "matrices": [
        ((A @ B).T, B.T @ A.T),
        ((A + B).T, A.T + B.T),
        ((A @ B) @ u, A @ (B @ u)),
        (A @ (u + v), A @ u + A @ v),
        ((A - B) @ C, A @ C - B @ C),
        (u.T @ (A @ v), v.T @ (A.T @ u)),
        (u.T @ v, tr(v @ u.T)),
        ((u @ v.T) @ w, (v.T @ w) * u),
        (norm(u - v) ** 2, norm(u) ** 2 - 2 * (u.T @ v) + v.T @ v),
        (norm(a * u), absolute(a) * norm(u)),
        (norm(W) ** 2, tr(W.T @ W)),
        (tr(A @ B @ C), tr(C @ A @ B)),
        (tr(W @ V.T), tr(V.T @ W)),
        (tr(A + a * eye), tr(A) + n * a),
        (diag(u) @ v, hadamard(v, u)),
        (u.T @ (hadamard(A, B) @ v), tr(diag(u) @ A @ diag(v) @ B.T)),
        ((A @ B).inv, B.inv @ A.inv),
        (A.T.inv, A.inv.T),
        ((a * A).inv, (1 / a) * A.inv),
        (A.inv - B.inv, A.inv @ (B - A) @ B.inv),
        ((A.inv + B.inv).inv, A @ (A + B).inv @ B),
        ((A + u @ v.T).inv, A.inv - (1 / (1 + v.T @ A.inv @ u)) * (A.inv @ u @ v.T @ A.inv)),
        ((A + W.T @ V).inv, A.inv - A.inv @ W.T @ (small_eye + V @ A.inv @ W.T).inv @ V @ A.inv),
        (W @ (W.T @ W + a * eye).inv, (W @ W.T + a * small_eye).inv @ W),
        (det(A @ B), det(B) * det(A.T)),
        (det(a * A), a**n * det(A)),
        (det(A.inv), 1 / det(A)),
        (det(eye + W.T @ V), det(small_eye + V @ W.T)),
        (det(A + u @ v.T), (1 + v.T @ A.inv @ u) * det(A)),
    ],
    "hypotheses": [
        (sqrt(p**2 * a), p * sqrt(a)),
        (absolute(p * a), p * absolute(a)),
        (most(p * a, p * b), p * most(a, b)),
        (log(p**2), 2 * log(p)),
        (indicator(a / p, "<", b), indicator(a, "<", p * b)),
        (p**a * p**b, p ** (a + b)),
        (r**2 * a, r * a),
        (exp(r * a), r * exp(a) + (1 - r)),
        (cases(r, "=", 1, a, b), r * a + (1 - r) * b),
        (a / t, t * a),
        ((t - a) ** 2, (1 - t * a) ** 2),
        (absolute(t * a), absolute(a)),
        (u.T @ (S @ v), v.T @ (S @ u)),
        ((S @ A).T, A.T @ S),
        (S.inv.T @ u, S.inv @ u),
        (tr(S @ A), tr(S @ A.T)),
        (absolute(u.T @ P @ u), u.T @ P @ u),
        (absolute(det(P)), det(P)),
        ((P + A).T, P + A.T),
        (Q @ (Q.T @ u), u),
        (Q.inv @ A, Q.T @ A),
        (norm(Q @ u), norm(u)),
        (det(Q @ A) ** 2, det(A) ** 2),
        (tr(Q @ A @ Q.T), tr(A)),
        (norm(a * h), absolute(a)),
        ((eye - 2 * (h @ h.T)).inv, eye - 2 * (h @ h.T)),
    ],
}


def _sum_law(g: Grower) -> Law:
    i, outer = g.bind()
    j, inner = outer.bind()
    fixed = replace(g, taken=inner.taken)
    k, f, e = fixed.term(), replace(outer, taken=inner.taken).term(), replace(outer, taken=inner.taken).term()
    both, x, y, M = inner.term(), fixed.term(VECTOR), fixed.term(VECTOR, 0), fixed.term(SQUARE)

    def over(index: Tree, body: Tree | int) -> Tree:
        return total(index, 1, n, body)

    def at(position: Tree) -> Tree:
        return substituted(f, {i: position})

    laws = [
        (over(i, f + e), over(i, e) + over(j, at(j))),
        (over(i, k * f), k * over(i, f)),
        (over(i, f - k), over(i, f) - n * k),
        (total(i, 2, n, f + k), total(i, 2, n, f) + (n - 1) * k),
        (over(i, over(j, both)), over(j, over(i, both))),
        (over(i, total(j, 1, i, both)), over(j, total(i, j, n, both))),
        (over(i, over(j, both)), over(i, total(j, 1, i, both) + total(j, i + 1, n, both))),
        (over(i, over(j, indicator(j, "<", i) * both)), over(i, total(j, 1, i - 1, both))),
        (over(i, f) * over(i, e), over(i, over(j, e * at(j)))),
        (over(i, f) ** 2, over(i, f**2) + 2 * over(i, total(j, i + 1, n, f * at(j)))),
        (over(i, f), at(num(1)) + total(i, 2, n, f)),
        (over(i, f), total(i, 1, n - 1, f) + at(n)),
        (over(i, f), total(i, 0, n - 1, at(i + 1))),
        (over(i, f), over(i, at(n + 1 - i))),
        (total(i, 2, n, f - at(i - 1)), at(n) - at(num(1))),
        (over(i, over(j, delta(i, j) * both)), over(i, substituted(both, {j: i}))),
        (over(i, total(j, 2, n, delta(i, j) * both)), total(i, 2, n, substituted(both, {j: i}))),
        (over(i, i * k), k * (n * (n + 1)) / 2),
        (total(i, 3, n, k), most(n - 2, 0) * k),
        (total(i, 0, n - 1, k**i) * (1 - k), 1 - k**n),
        (over(i, (f - over(j, at(j)) / n) ** 2), over(i, f**2) - over(i, f) ** 2 / n),
        (exp(over(i, f)), total(i, 1, n, exp(f), "prod")),
        (log(total(i, 1, n, f, "prod")), over(i, log(absolute(f)))),
        (total(i, 1, n, k * f, "prod"), k**n * total(i, 1, n, f, "prod")),
        (x.T @ y, over(i, x[i] * y[i])),
        (x.T @ (M @ y), over(i, over(j, x[i] * M[i, j] * y[j]))),
        (tr(M), over(i, M[i, i])),
    ]
    if "hypotheses" in g.topics:
        laws += [(over(i, q[i] * (f + k)), over(i, q[i] * f) + k), (over(i, k * h[i] ** 2), k)] * 3
        laws += [(over(i, over(j, S[i, j] * both)), over(i, over(j, S[j, i] * both)))] * 3
    return g.rng.choice(laws)


def derivative(tree: Tree, by: Tree) -> Tree | None:
    """By the schoolbook rules, by a scalar or a vector's entry. None if one is missing."""
    if names(by.args[0] if by.args else by)[0] not in names(tree):
        return num(0)
    if shape(tree) != SCALAR:
        return None
    if tree.op == "var" or (tree.op == "entry" and tree.args[0].op == "var"):
        return delta(tree.args[1], by.args[1]) if by.args else num(1)
    inner = [derivative(arg, by) for arg in tree.args]
    if None in inner or tree.op not in _RULES or (tree.op == "^" and tree.args[1].op != "num"):
        return None
    return _pruned(_RULES[tree.op](tree, *tree.args, *inner))


def _pruned(tree: Tree) -> Tree:
    """Without the zeros and ones that nobody would write."""
    args = tuple(map(_pruned, tree.args))
    match tree.op, [arg.data if arg.op == "num" else None for arg in args]:
        case ("*", [0, _] | [_, 0]) | ("neg", [0]):
            return num(0)
        case ("+", [0, _]) | ("*", [1, _]):
            return args[1]
        case ("+" | "-", [_, 0]) | ("*" | "^", [_, 1]):
            return args[0]
    return Tree(tree.op, args, tree.data)


_RULES: dict[str, Callable[..., Tree]] = {
    "+": lambda _, x, y, dx, dy: dx + dy,
    "-": lambda _, x, y, dx, dy: dx - dy,
    "neg": lambda _, x, dx: -dx,
    "*": lambda _, x, y, dx, dy: dx * y + x * dy,
    "/": lambda _, x, y, dx, dy: (dx * y - x * dy) / y**2,
    "^": lambda _, x, k, dx, dk: k * x ** (k.data - 1) * dx,
    "exp": lambda f, x, dx: f * dx,
    "log": lambda _, x, dx: dx / x,
    "sqrt": lambda f, x, dx: dx / (2 * f),
    "sin": lambda _, x, dx: cos(x) * dx,
    "cos": lambda _, x, dx: -(sin(x) * dx),
    "tanh": lambda f, x, dx: (1 - f**2) * dx,
    "abs": lambda f, x, dx: f / x * dx,
    "max": lambda _, x, y, dx, dy: cases(x, ">", y, dx, dy),
    "min": lambda _, x, y, dx, dy: cases(x, "<", y, dx, dy),
    "sum": lambda f, low, high, body, _, __, inner: node("sum", low, high, inner, data=f.data),
}


def _derivative_law(g: Grower) -> Law:
    while True:
        k, inner = g.bind()
        if by_entry := g.rng.random() < 0.4:
            body, by = replace(g, taken=inner.taken, topics=g.topics | {"sums"}).term(SCALAR, 3), var("u")[k]
        else:
            body, by = g.term(SCALAR, g.rng.choice((2, 3))), var("x")
        if (slope := derivative(body, by)) is None or slope == num(0):
            continue
        if by_entry:
            return total(k, 1, n, var("w")[k] * d(body, by)), total(k, 1, n, var("w")[k] * slope)
        if g.rng.random() < 0.2 and (second := derivative(slope, var("y"))):
            return d(d(body, by), var("y")), second
        return d(body, by), slope


def _gradient_law(g: Grower) -> Law:
    x, X, s = var("w"), var("A"), var("x")
    fixed = replace(g, without="wAx")
    y, z, M, N, R = (fixed.term(shape) for shape in (VECTOR, VECTOR, SQUARE, SQUARE, WIDE))
    by, body, slope = g.rng.choice(
        [
            (x, y.T @ x, y),
            (x, x.T @ M @ x, (M + M.T) @ x),
            (x, norm(R @ (x - y)) ** 2, 2 * (R.T @ (R @ (x - y)))),
            (x, norm(x - y), (1 / norm(x - y)) * (x - y)),
            (x, (y.T @ x) * (z.T @ x), (z.T @ x) * y + (y.T @ x) * z),
            (x, y.T @ hadamard(x, x), 2 * hadamard(y, x)),
            (x, det(M + x @ y.T), det(M) * (M.inv.T @ y)),
            (X, y.T @ X @ z, y @ z.T),
            (X, tr(M @ X @ N), M.T @ N.T),
            (X, tr(X @ M @ X), (X @ M + M @ X).T),
            (X, norm(X @ M - N) ** 2, 2 * ((X @ M - N) @ M.T)),
            (X, det(X + M), det(X + M) * (X + M).inv.T),
            (X, y.T @ X.inv @ z, -(X.inv.T @ y @ z.T @ X.inv.T)),
            (X, tr(X.inv @ M), -(X.inv @ M @ X.inv).T),
            (s, log(det(M + s * N)), tr((M + s * N).inv @ N)),
            (s, y.T @ (M + s * N).inv @ z, -(y.T @ (M + s * N).inv @ N @ (M + s * N).inv @ z)),
        ]
    )
    outer, factor = g.rng.choice(
        [(body, None), (body, None), (body**2, 2 * body), (log(body), 1 / body), (tanh(body), 1 - tanh(body) ** 2)]
    )
    return d(outer, by), slope if factor is None else factor * slope


def instance(g: Grower, topic: str) -> Law:
    """A law of this topic, with random terms in it."""
    if topic == "sums" or (topic == "hypotheses" and g.rng.random() < 0.15):
        return _sum_law(g)
    if topic == "derivatives":
        return _gradient_law(g) if g.rng.random() < 0.4 else _derivative_law(g)
    left, right = g.rng.choice(PATTERNS[topic])
    values = {hole: g.term(hole.data[1], g.rng.choice((0, 1, 1))) for hole in (a, b, c, u, v, w, A, B, C, W, V)}
    return substituted(left, values), substituted(right, values)
