"""A computation graph, drawn from its inputs on the left to its output on the right. Lengths are in ems."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from ...results import Graph, GraphNode
from ..breaking import width
from .markup import math

Stop = tuple[int, int]
"""A node and a column: the node's own, or a later one that its edges pass through."""
_GAP, _PADDING, _LINE, _PASSAGE = 2.0, 1.1, 2.3, 0.7


def _columns(graph: Graph) -> list[int]:
    """Each node stands as late as it can, so that a weight is next to its layer."""
    depths = [0] * len(graph.nodes)
    for source, target in sorted(graph.edges, reverse=True):
        depths[source] = max(depths[source], depths[target] + 1)
    return [max(depths) - depth for depth in depths]


def _label(node: GraphNode) -> str:
    return f"{node.latex} = {node.value}" if node.value else node.latex


def _heights(routes: list[list[Stop]], sizes: dict[Stop, float]) -> dict[Stop, float]:
    """The middle of each stop, as near as there is room to those that it leads to."""
    following = defaultdict(list)
    for stop, later in (pair for route in routes for pair in pairwise(route)):
        following[stop].append(later)
    found: dict[Stop, float] = {}
    for column in sorted({column for _, column in sizes}, reverse=True):
        wishes = {stop: fmean([found[one] for one in following[stop]] or [0]) for stop in sizes if stop[1] == column}
        edge = -float("inf")
        for stop in sorted(wishes, key=lambda stop: (wishes[stop], stop)):
            found[stop] = max(wishes[stop], edge + sizes[stop] / 2)
            edge = found[stop] + sizes[stop] / 2
        shift = fmean(found[stop] - wish for stop, wish in wishes.items())
        found |= {stop: found[stop] - shift for stop in wishes}
    top = min(found[stop] - size / 2 for stop, size in sizes.items())
    return {stop: height - top for stop, height in found.items()}


def drawing(graph: Graph) -> Iterator[str]:
    """A node with a number also has room for its slope, which the script shows once a step has found it."""
    columns = _columns(graph)
    routes = [[*((a, k) for k in range(columns[a], columns[b])), (b, columns[b])] for a, b in graph.edges]
    sizes = {stop: _PASSAGE for route in routes for stop in route}
    widths = [0.0] * (max(columns) + 1)
    slopes = [f"\\partial = {node.slope}" if node.value and node.slope else "" for node in graph.nodes]
    for place, (node, column) in enumerate(zip(graph.nodes, columns, strict=True)):
        sizes[place, column] = _LINE + 1.2 * bool(slopes[place])
        widths[column] = max(widths[column], 1.1 * max(width(_label(node)), width(slopes[place])) + _PADDING)
    lefts = [sum(widths[:column]) + _GAP * column + 0.2 for column in range(len(widths))]
    heights = _heights(routes, sizes)
    across, down = lefts[-1] + widths[-1] + 0.2, max(heights[stop] + size / 2 for stop, size in sizes.items())
    yield '<div class="graph" role="img" aria-label="The computation graph">'
    yield f'<div style="width:{across:.1f}em;height:{down:.1f}em"><svg viewBox="0 0 {across:.1f} {down:.1f}">'
    for (source, target), route in zip(graph.edges, routes, strict=True):
        path = f"M{lefts[route[0][1]]:.1f} {heights[route[0]]:.1f}"
        for stop, later in pairwise(route):
            x, y = lefts[later[1]], heights[later]
            path += (
                f"H{x - _GAP:.1f}C{x - 1:.1f} {heights[stop]:.1f} {x - 1.3:.1f} {y:.1f} {x - 0.3:.1f} {y:.1f}H{x:.1f}"
            )
        yield f'<path data-from="{source}" data-to="{target}" d="{path}m-.35 -.22l.35 .22l-.35 .22"/>'
    yield "</svg>"
    for place, (node, column) in enumerate(zip(graph.nodes, columns, strict=True)):
        box = f"left:{lefts[column]:.1f}em;top:{heights[place, column]:.1f}em;min-width:{widths[column]:.1f}em"
        slope = f'<span class="slope">{math(slopes[place])}</span>' * bool(slopes[place])
        kind = "node" if node.definition else "node input"
        yield f'<span class="{kind}" data-node="{place}" style="{box}">{math(_label(node))}{slope}</span>'
    yield "</div></div>"
