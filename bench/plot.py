"""Draws time against rows, from Parquet in time order: a panel for each workload, on log scales."""

import math
from collections.abc import Iterator

from bench.report import TITLES
from bench.results import Results
from bench.workloads import WORKLOADS, Set

STROKES = {
    "racklens": 'stroke="#0072b2" stroke-width="2.5"',
    "duckdb": 'stroke="#e69f00" stroke-width="1.5"',
    "polars": 'stroke="#009e73" stroke-width="1.5" stroke-dasharray="6 2"',
    "scan": 'stroke="#777" stroke-dasharray="2 2"',
}
COLUMNS, WIDTH, HEIGHT = 3, 240, 170  # of the panels
LEFT, RIGHT, TOP, BOTTOM = 50, 220, 25, 145  # of the axes in a panel
LEGEND_HEIGHT = 30

Curves = dict[tuple[str, str], list[tuple[int, float]]]


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def line(points: list[tuple[float, float]], stroke: str) -> str:
    pairs = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{pairs}" fill="none" {stroke}/>'


def panel(workload: str, curves: Curves, sizes: list[int], decades: range) -> Iterator[str]:
    def x(rows: int) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(rows / sizes[0], sizes[-1] / sizes[0])

    def y(seconds: float) -> float:
        return BOTTOM + (TOP - BOTTOM) * (math.log10(seconds) - decades[0]) / (len(decades) - 1)

    yield text((LEFT + RIGHT) / 2, TOP - 8, workload)
    for seconds in (10.0**decade for decade in decades):
        yield line([(LEFT, y(seconds)), (RIGHT, y(seconds))], 'stroke="#ddd"')
        yield text(LEFT - 6, y(seconds) + 4, f"{seconds:g} s", "end")
    for rows in sizes:
        yield text(x(rows), BOTTOM + 15, f"{rows / 1e6:g}")
    for tool, stroke in STROKES.items():
        yield line([(x(rows), y(seconds)) for rows, seconds in curves[workload, tool]], stroke)


def svg(results: Results) -> str | None:
    """None until there are results at two sizes."""
    sets = {Set.named(set) for set, _ in results.cases(*STROKES)}
    sizes = sorted(each.rows for each in sets if each == Set(each.rows))
    curves: Curves = {
        (workload, tool): [
            (rows, seconds)
            for rows in sizes
            if (seconds := results.seconds(Set(rows).name, workload, tool))
        ]
        for workload in WORKLOADS
        for tool in STROKES
    }
    powers = [math.log10(seconds) for curve in curves.values() for _, seconds in curve]
    if len(sizes) < 2 or not powers:
        return None
    decades = range(math.floor(min(powers)), math.floor(max(powers)) + 2)
    width, height = COLUMNS * WIDTH, math.ceil(len(WORKLOADS) / COLUMNS) * HEIGHT + LEGEND_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        "<title>Time against millions of rows, from Parquet in time order</title>",
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for number, workload in enumerate(WORKLOADS):
        row, column = divmod(number, COLUMNS)
        parts.append(f'<g transform="translate({column * WIDTH} {row * HEIGHT})">')
        parts += [*panel(workload, curves, sizes, decades), "</g>"]
    baseline = height - 10
    for number, (tool, stroke) in enumerate(STROKES.items()):
        left = LEFT + number * 110
        parts.append(line([(left, baseline - 4), (left + 24, baseline - 4)], stroke))
        parts.append(text(left + 30, baseline, TITLES[tool], "start"))
    parts.append(text(width - WIDTH + RIGHT, baseline, "millions of rows", "end"))
    return "\n".join([*parts, "</svg>\n"])
