"""A plot as an SVG drawing. The page's style sheet colours it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from ...results import Curve, Plot

_WIDTH, _HEIGHT, _LEFT, _BOTTOM, _MARGIN = 480, 240, 44, 22, 10


def _ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 6.001)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _extent(plot: Plot) -> tuple[float, float]:
    """The range of the values, less the tails that run off to a pole."""
    values = sorted(y for curve in plot.curves for y in curve.values if y is not None and abs(y) < 1e100) or [0.0]
    inner_low, inner_high = values[len(values) // 10], values[-1 - len(values) // 10]
    reach = (inner_high - inner_low) or values[-1] - values[0]
    low, high = max(values[0], inner_low - reach), min(values[-1], inner_high + reach)
    pad = max((high - low) * 0.06, abs(high) * 1e-6) if high - low > 1e-100 else max(abs(high), 1.0)
    return low - pad, high + pad


def _path(plot: Plot, curve: Curve, x_at: Callable[[float], float], y_at: Callable[[float], float]) -> Iterator[str]:
    """The pen lifts where the curve is undefined, leaves the frame, or jumps."""
    last = None
    for x, y in zip(plot.points, curve.values, strict=True):
        height = None if y is None or not 0 <= y_at(y) <= _HEIGHT - _BOTTOM else y_at(y)
        if height is not None:
            yield f"{'M' if last is None or abs(height - last) > _HEIGHT / 3 else 'L'}{x_at(x):.1f} {height:.1f}"
        last = height


def drawing(plot: Plot) -> str:
    (left, right), (low, high) = (plot.points[0], plot.points[-1]), _extent(plot)

    def x_at(x: float) -> float:
        return _LEFT + (x - left) / (right - left) * (_WIDTH - _LEFT - _MARGIN)

    def y_at(y: float) -> float:
        return _MARGIN + (high - y) / (high - low) * (_HEIGHT - _BOTTOM - _MARGIN)

    parts = [f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Plot of the curves named below">']
    for x in _ticks(left, right):
        parts.append(f'<path class="{"grid" if x else "axis"}" d="M{x_at(x):.1f} {_MARGIN}V{_HEIGHT - _BOTTOM}"/>')
        parts.append(f'<text x="{x_at(x):.1f}" y="{_HEIGHT - 6}" text-anchor="middle">{x:g}</text>')
    for y in _ticks(low, high):
        parts.append(f'<path class="{"grid" if y else "axis"}" d="M{_LEFT} {y_at(y):.1f}H{_WIDTH - _MARGIN}"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{y_at(y) + 4:.1f}" text-anchor="end">{y:g}</text>')
    for number, curve in enumerate(plot.curves):
        parts.append(f'<path class="curve curve-{number}" d="{"".join(_path(plot, curve, x_at, y_at))}"/>')
    return "".join(parts) + "</svg>"
