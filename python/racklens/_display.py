"""An answer's first rows as text and as HTML."""

import html
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from ._arrow import Cell, Column, Outline

MOST_ROWS = 20
_LONGEST_CELL = 60


def _printable(text: str) -> str:
    """Names come from users' files, and must not steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _cell(cell: Cell) -> str:
    if cell is None:
        return ""
    if cell is ...:
        return "…"
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1e5 <= abs(cell) < 1e15 else f"{cell:.6g}"
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    if isinstance(cell, datetime):
        return cell.isoformat(" ").replace("+00:00", "Z")
    text = str(cell)
    return _printable(text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…")


def _heading(column: Column) -> str:
    return _printable(f"{column.name} ({column.units})" if column.units else column.name)


def _footer(outline: Outline, notes: Sequence[str]) -> list[str]:
    shown = len(outline.first_rows)
    lines = [f"note: {_printable(note)}" for note in notes]
    if shown < outline.length:
        return [f"the first {shown} of {outline.length:,} rows", *lines]
    return lines if shown else ["no rows", *lines]


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def as_text(outline: Outline, notes: Sequence[str]) -> str:
    headings = [_heading(column) for column in outline.columns]
    rows = [[_cell(cell) for cell in row] for row in outline.first_rows]
    widths = [max(map(_width, texts)) for texts in zip(headings, *rows, strict=True)]

    def line(texts: Sequence[str]) -> str:
        padded = []
        for text, width, column in zip(texts, widths, outline.columns, strict=True):
            space = " " * (width - _width(text))
            padded.append(space + text if column.is_number else text + space)
        return "  ".join(padded).rstrip()

    table = map(line, [headings, ["-" * width for width in widths], *rows])
    return "\n".join([*table, *_footer(outline, notes)])


def as_html(outline: Outline, notes: Sequence[str]) -> str:
    def row(tag: str, texts: Sequence[str]) -> str:
        cells = (
            f'<{tag} style="text-align: {"right" if column.is_number else "left"}">'
            f"{html.escape(text)}</{tag}>"
            for text, column in zip(texts, outline.columns, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    return "\n".join(
        [
            # Or a notebook would set what lies between two dollar signs as mathematics.
            '<div class="tex2jax_ignore mathjax_ignore"><table>',
            f"<thead>{row('th', [_heading(column) for column in outline.columns])}</thead><tbody>",
            *(row("td", [_cell(cell) for cell in cells]) for cells in outline.first_rows),
            "</tbody></table>",
            *(f"<div><small>{html.escape(line)}</small></div>" for line in _footer(outline, notes)),
            "</div>",
        ]
    )
