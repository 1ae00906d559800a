"""A report as one HTML page, and its plot as SVG."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import cycle

from folkgraph.evaluation.metrics import KS
from folkgraph.evaluation.report import HEADER, Report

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


def page(report: Report) -> str:
    by_k = ([name, *(f"{report.methods[name][f'f1@{k}']:.3f}" for k in KS)] for name in report.ranked())
    settings = [
        [key.replace("_", " "), f"{value:,}" if type(value) is int and key != "seed" else str(value)]
        for key, value in report.settings.items()
        if value is not None
    ]
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tag recommenders compared</title>
<link rel="icon" href="data:,">
<style>{_STYLE}</style>
<h1>Tag recommenders compared</h1>
{_table(HEADER, report.rows())}
{"".join(map(_paragraph, (report.legend(), *report.notes)))}
<p>Intervals come from resampling users. A difference whose interval spans 0 may be chance.</p>
<h2>Recall against precision</h2>
{plot(report)}
<h2>F1 by the length of the list</h2>
{_table(["method", *(f"k = {k}" for k in KS)], by_k)}
<h2>Settings</h2>
{_table(["setting", "value"], settings)}
</html>
"""


def _paragraph(text: str) -> str:
    return "<p>" + re.sub(r"`(\w+)`", r"<b>\1</b>", escape(text)) + "</p>"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["".join(f"<th>{escape(cell)}</th>" for cell in header)]
    lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows]
    return "<div><table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table></div>"


def plot(report: Report) -> str:
    """A line for each method, with a point for each k."""
    curves = {
        name: [(report.methods[name][f"recall@{k}"], report.methods[name][f"precision@{k}"]) for k in KS]
        for name in report.ranked()
    }
    ticks = [_ticks(max(point[axis] for curve in curves.values() for point in curve)) for axis in (0, 1)]
    parts = list(_axes(*ticks))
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
        'font-family="sans-serif" font-size="13" fill="#222" role="img" aria-label="Recall against precision">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _ticks(highest: float) -> list[float]:
    step = next(step for step in (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if highest <= 7 * step)
    return [step * number for number in range(max(1, math.ceil(highest / step)) + 1)]


def _axes(recalls: list[float], precisions: list[float]) -> Iterator[str]:
    bottom = _TOP + _HEIGHT
    for recall in recalls:
        x = _LEFT + _WIDTH * recall / recalls[-1]
        yield f'<path d="M{x:.1f},{_TOP} V{bottom}" stroke="#e3e3e3"/>'
        yield f'<text x="{x:.1f}" y="{bottom + 18}" text-anchor="middle">{recall:g}</text>'
    for precision in precisions:
        y = bottom - _HEIGHT * precision / precisions[-1]
        yield f'<path d="M{_LEFT},{y:.1f} h{_WIDTH}" stroke="#e3e3e3"/>'
        yield f'<text x="{_LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{precision:g}</text>'
    label = "Recall (each line runs from k = 1 on the left to k = 10)"
    yield f'<text x="{_LEFT + _WIDTH // 2}" y="{bottom + 40}" text-anchor="middle">{label}</text>'
    yield f'<text transform="translate(16,{_TOP + _HEIGHT // 2}) rotate(-90)" text-anchor="middle">Precision</text>'
