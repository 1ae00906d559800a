"""The parts of an HTML page that needs no other file: paragraphs, tables, and plots as SVG."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import cycle

Curves = Mapping[str, Sequence[tuple[float, float]]]

_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#222222", "#e69f00", "#56b4e9")  # safe for colour blindness
_DASHES = ("none", "6 3", "2 3")
_LEFT, _TOP, _WIDTH, _HEIGHT, _LEGEND = 60, 20, 480, 360, 220
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff }
body { max-width: 76em; margin: 2em auto; padding: 0 1em }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap }
th:first-child, td:first-child { text-align: left }
svg { max-width: 100%; height: auto }
"""


def page(title: str, parts: Iterable[str]) -> str:
    body = "\n".join(parts)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>{_STYLE}</style>
<h1>{escape(title)}</h1>
{body}
</html>
"""


def paragraph(text: str) -> str:
    return "<p>" + re.sub(r"`(\w+)`", r"<b>\1</b>", escape(text)) + "</p>"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["".join(f"<th>{escape(cell)}</th>" for cell in header)]
    lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows]
    return "<div><table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table></div>"


def plot(curves: Curves, across: str, up: str) -> str:
    """A line for each name, over two labelled axes that start at 0."""
    ticks = [_ticks(max(point[axis] for curve in curves.values() for point in curve)) for axis in (0, 1)]
    parts = list(_axes(ticks[0], ticks[1], across, up))
    styles = cycle([(colour, dashes) for dashes in _DASHES for colour in _COLOURS])
    for place, ((name, curve), (colour, dashes)) in enumerate(zip(curves.items(), styles, strict=False)):
        points = [(_LEFT + _WIDTH * x / ticks[0][-1], _TOP + _HEIGHT * (1 - y / ticks[1][-1])) for x, y in curve]
        line, height = " ".join(f"{x:.1f},{y:.1f}" for x, y in points), _TOP + 10 + 22 * place
        parts += [
            f'<g fill="{colour}"><title>{escape(name)}</title>',
            f'<path d="M{line} M{_LEFT + _WIDTH + 20},{height} h30" fill="none" stroke="{colour}" stroke-width="2" '
            f'stroke-dasharray="{dashes}"/>',
            "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5"/>' for x, y in points) + "</g>",
            f'<text x="{_LEFT + _WIDTH + 58}" y="{height + 4}">{escape(name)}</text>',
        ]
    width, height = _LEFT + _WIDTH + _LEGEND, _TOP + max(_HEIGHT + 50, 22 * len(curves) + 10)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="sans-serif" font-size="13" fill="#222" role="img" aria-label="{up} against {across}">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _ticks(highest: float) -> list[float]:
    step = next(step for step in (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if highest <= 7 * step)
    return [step * number for number in range(max(1, math.ceil(highest / step)) + 1)]


def _axes(xs: list[float], ys: list[float], across: str, up: str) -> Iterator[str]:
    bottom = _TOP + _HEIGHT
    for value in xs:
        x = _LEFT + _WIDTH * value / xs[-1]
        yield f'<path d="M{x:.1f},{_TOP} V{bottom}" stroke="#e3e3e3"/>'
        yield f'<text x="{x:.1f}" y="{bottom + 18}" text-anchor="middle">{value:g}</text>'
    for value in ys:
        y = bottom - _HEIGHT * value / ys[-1]
        yield f'<path d="M{_LEFT},{y:.1f} h{_WIDTH}" stroke="#e3e3e3"/>'
        yield f'<text x="{_LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{value:g}</text>'
    yield f'<text x="{_LEFT + _WIDTH // 2}" y="{bottom + 40}" text-anchor="middle">{across}</text>'
    yield f'<text transform="translate(16,{_TOP + _HEIGHT // 2}) rotate(-90)" text-anchor="middle">{up}</text>'
