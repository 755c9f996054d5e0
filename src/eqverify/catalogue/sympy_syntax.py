"""The outline of a SymPy form. Python's parser gives its tree, and nothing is ever run."""

from __future__ import annotations

import ast
import warnings

from ..errors import InputError
from ..latex.limits import MAX_BYTES, MAX_DEPTH
from ..record import record

ATTRIBUTES = ("T", "inv", "transpose", "dot", "norm", "det", "trace", "diff", "subs", "multiply_elementwise", "Half")
RELATIONS = {"Eq": "=", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
COMPARISONS = {ast.Eq: "=", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}

_NODES = (ast.Name, ast.Call, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Tuple, ast.List)


@record
class Written:
    """One side of a SymPy form."""

    node: ast.expr
    relation: str | None
    """What joins it to the side before; None if it begins a statement."""


def refusal(message: str, source: str, node: ast.expr) -> InputError:
    """An error at `node`, whose place counts the opening bracket that `parse` adds."""
    lines = f"({source}".split("\n")

    def offset(line: int, column: int) -> int:
        before = sum(len(text) + 1 for text in lines[: line - 1])
        return before + len(lines[min(line, len(lines)) - 1].encode()[:column].decode(errors="ignore")) - 1

    start, end = offset(node.lineno, node.col_offset), offset(node.end_lineno or 1, node.end_col_offset or 0)
    return InputError(f"the SymPy form {message}", "bad-sympy", source, max(start, 0), end)


def parse(source: str) -> ast.expr:
    """The tree of a form that holds only names, numbers, arithmetic, indexing and calls."""
    if len(source.encode()) > MAX_BYTES:
        raise InputError("the SymPy form is over the limit of 100 KB", "limit", source, 0)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # In brackets, a form may run over several lines.
            tree = ast.parse(f"({source}\n)", mode="eval").body
            ast.parse(f"[{source}\n]", mode="eval")  # refuses a form that closes that bracket itself
    except SyntaxError as error:
        lines = source.split("\n")
        line = min(error.lineno or 1, len(lines))
        start = sum(len(text) + 1 for text in lines[: line - 1]) + max((error.offset or 1) - 1 - (line == 1), 0)
        cause = "write lamda for λ" if "lambda" in source else error.msg
        raise InputError(f"the SymPy form is not an expression: {cause}", "bad-sympy", source, start) from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError("the SymPy form is not an expression, or nests too deeply", "bad-sympy", source, 0) from None
    _screen(tree, source, 0)
    return tree


def _screen(node: ast.expr, source: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise refusal(f"is nested past the limit of {MAX_DEPTH}", source, node)
    match node:
        case ast.Name(name) if name.startswith("_"):
            fault = f"the name {name}"
        case ast.Attribute(_, name):
            fault = "" if name in ATTRIBUTES else f"the attribute .{name}"
        case ast.Constant(value):
            fault = "" if isinstance(value, int | float) or value is ... else f"the literal {value!r}"
        case ast.Call(_, _, [keyword, *_]):
            fault = f"the keyword argument {keyword.arg}"
        case _:
            fault = "" if isinstance(node, _NODES) else f"Python's {type(node).__name__}"
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr) and (not fault or isinstance(node, ast.Attribute)):
            _screen(child, source, depth + 1)
    if fault:
        raise refusal(f"may not hold {fault}: it is mathematics, and is never run as code", source, node)


def _is_statement(node: ast.expr) -> bool:
    called = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
    return isinstance(node, ast.Compare | ast.Tuple | ast.List) or called in RELATIONS or called == "And"


def sides(node: ast.expr) -> list[Written]:
    """In reading order. A tuple of expressions is a chain of equalities, and a list holds separate statements."""
    match node:
        case ast.Tuple(parts) if not any(map(_is_statement, parts)):
            return [Written(part, "=" if place else None) for place, part in enumerate(parts)]
        case ast.Tuple(parts) | ast.List(parts) | ast.Call(ast.Name("And"), parts):
            return [side for part in parts for side in sides(part)]
        case ast.Call(ast.Name(name), [first, *rest]) if name in RELATIONS and rest:
            return [Written(first, None), *(Written(part, RELATIONS[name]) for part in rest)]
        case ast.Compare(first, operators, rest) if all(type(operator) in COMPARISONS for operator in operators):
            joined = zip(rest, operators, strict=True)
            return [Written(first, None), *(Written(part, COMPARISONS[type(operator)]) for part, operator in joined)]
    return [Written(node, None)]
