"""A function's statements made readable: nothing unused, nothing dear computed twice, no idle brackets."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

_SHORTEST = 12
"""Characters in a repeated piece that is worth a name even if it is cheap."""


def names_in(nodes: Iterable[ast.AST]) -> dict[str, None]:
    """The names that are read."""
    found = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id: None for name in found if isinstance(name.ctx, ast.Load)}


def without_unused(statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    kept: list[ast.stmt] = []
    for statement in reversed(statements):
        target = statement.targets[0] if isinstance(statement, ast.Assign) else None
        if not isinstance(target, ast.Name) or target.id in names_in(kept):
            kept.insert(0, statement)
    return kept


def _is_worth_naming(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr="arange" | "tensor" | "eye" | "ones")) | ast.Call(ast.Name("len")):
            return False
        case ast.Call() | ast.BinOp(op=ast.MatMult()):
            return True
    return isinstance(node, ast.BinOp) and len(ast.unparse(node)) >= _SHORTEST


def _wish(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Attribute(attr=function), [ast.Name(argument), *_]):
            return f"{function}_{argument}"
        case ast.Call(ast.Attribute(attr=function)):
            return function
        case ast.BinOp(ast.Name(left), ast.MatMult(), ast.Name(right)):
            return f"{left}_{right}"
        case ast.BinOp(op=ast.Sub()):
            return "difference"
    return "term"


class _Bracketing(ast.NodeTransformer):
    """`a * b @ c` is right, but `(a * b) @ c` needs no thought."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult) and isinstance(getattr(node.left, "op", None), ast.Mult | ast.Div):
            node.left = ast.Call(ast.Name("", ast.Load()), [node.left], [])
        return node


def spelt(statement: ast.stmt) -> str:
    return ast.unparse(_Bracketing().visit(statement))


class _Replacement(ast.NodeTransformer):
    def __init__(self, code: str, name: str) -> None:
        self.code, self.name = code, name

    def visit(self, node: ast.AST) -> ast.AST:
        found = isinstance(node, ast.expr) and _is_worth_naming(node) and ast.unparse(node) == self.code
        return ast.Name(self.name, ast.Load()) if found else self.generic_visit(node)


def with_repeats_named(statements: Sequence[ast.stmt], name: Callable[[Sequence[str]], str]) -> list[ast.stmt]:
    """Longest first. What is inside a loop stays as it is."""
    result = list(statements)
    while True:
        straight = [statement for statement in result if not isinstance(statement, ast.For)]
        pieces = [(part, one) for one in straight for part in ast.walk(one) if _is_worth_naming(part)]
        codes = [ast.unparse(part) for part, _ in pieces]
        code = max((code for code, times in Counter(codes).items() if times > 1), key=len, default=None)
        if code is None:
            return result
        part, first = pieces[codes.index(code)]
        if isinstance(first, ast.Assign) and first.value is part and isinstance(target := first.targets[0], ast.Name):
            variable, later = target.id, straight[straight.index(first) + 1 :]
        else:
            variable, later = name([_wish(part)]), straight
            result.insert(result.index(first), ast.parse(f"{variable} = {code}").body[0])
        for statement in later:
            _Replacement(code, variable).visit(statement)
