"""A module as an analysis."""

import math
import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from racklens._errors import InputError, NoAnswerError, UsageError
from racklens.modules import Column, Request, Table, _Panel, _Parameter

from .channel import EPOCH, MICROSECOND, TYPES, Channel, Message, columns_of
from .loading import Module


def without_none(**keys: object) -> dict[str, object]:
    return {key: value for key, value in keys.items() if value is not None}


def one_line(text: str | None) -> str | None:
    return " ".join((text or "").split()) or None


def cell_for(column: Column, cell: Any) -> object:
    """Raises TypeError or OverflowError if it does not suit the column."""
    if cell is None or (column.type is str and isinstance(cell, str)):
        return cell
    if column.type is float and not isinstance(cell, str | bytes):
        return float(cell) if math.isfinite(cell) else None
    if column.type is int and -(2**63) <= operator.index(cell) < 2**63:
        return operator.index(cell)
    if column.type is datetime and isinstance(cell, datetime):
        return (cell - EPOCH) // MICROSECOND
    raise TypeError


def rows_of(table: Table) -> Iterator[list[object]]:
    for row in table.rows:
        if len(row) != len(table.columns):
            raise InputError(f"the row {row!r:.80} does not fit {len(table.columns)} columns")
        cells = []
        for column, cell in zip(table.columns, row, strict=True):
            try:
                cells.append(cell_for(column, cell))
            except (TypeError, OverflowError):
                kind = "times with a zone" if column.type is datetime else column.type.__name__
                raise InputError(f"column '{column.name}' holds {kind}, not {cell!r:.80}") from None
        yield cells


def heading_of(table: object) -> list[list[object]]:
    if not isinstance(table, Table):
        raise InputError(f"a panel returns a Table, not {type(table).__name__}")
    heading: dict[str, list[object]] = {}
    for column in table.columns:
        if not isinstance(column, Column) or column.type not in TYPES:
            raise InputError(f"{column!r:.80} is not a Column of str, float, int or datetime")
        if column.name in heading:
            raise InputError(f"two columns are called '{column.name}'")
        is_key = column.type in (str, datetime) if column.key is None else bool(column.key)
        units = str(column.units) if column.units else None
        heading[column.name] = [str(column.name), TYPES.index(column.type), units, is_key]
    if not heading:
        raise InputError("a panel's table needs some columns")
    return list(heading.values())


@dataclass(frozen=True)
class Answered:
    heading: Message
    rows: list[tuple[Any, ...]]


class Analysis:
    def __init__(self, channel: Channel, module: Module) -> None:
        self.channel = channel
        self.module = module
        self.answers: dict[str, Answered] = {}  # which the panels share

    def named(self, kind: type) -> dict[str, Any]:
        return {name: it for name, it in self.module.names.items() if isinstance(it, kind)}

    def describe(self, _: Message) -> None:
        """In the shape of a YAML file, with a line for each parameter and panel."""
        title, _break, about = (self.module.names["__doc__"] or "").strip().partition("\n")
        parameters = {
            name.removesuffix("_"): without_none(**it._keys, line=self.module.line_of(name))
            for name, it in self.named(_Parameter).items()
        }
        panels = {
            name: without_none(
                title=it.title,
                about=one_line(it.compute.__doc__),
                chart=it.charts,
                line=self.module.line_of(name),
            )
            for name, it in self.named(_Panel).items()
        }
        if not panels:
            raise InputError(
                "an analysis needs a function with @panel",
                hint="start the name of a file that others import with '_'",
            )
        heading = without_none(title=one_line(title.rstrip().rstrip(".")), about=one_line(about))
        self.channel.send(analysis={**heading, "parameters": parameters, "panels": panels})

    def answer_to(self, question: Mapping[str, object]) -> Answered:
        if (key := repr(question)) not in self.answers:
            self.channel.send(question=question)
            reply = self.channel.receive()
            if "columns" not in reply:
                kind = UsageError if reply["is_malformed"] else NoAnswerError
                raise kind(reply["message"], hint=reply["hint"] or None)
            self.answers[key] = Answered(reply, list(self.channel.receive_rows(columns_of(reply))))
        return self.answers[key]

    def compute(self, order: Message) -> None:
        asked: list[Message] = []

        def ask(question: Mapping[str, object]) -> Table:
            with self.channel.turn:
                answer = self.answer_to(question)
            asked.append(answer.heading)
            return Table(columns_of(answer.heading), [*answer.rows], [*answer.heading["notes"]])

        arguments = {
            parameter: order["arguments"].get(name.removesuffix("_"))
            for name, parameter in self.named(_Parameter).items()
        }
        table = self.module.names[order["panel"]](Request(arguments, ask))
        columns, rows = heading_of(table), list(rows_of(table))
        own_notes = [table.notes] if isinstance(table.notes, str) else map(str, table.notes)
        notes = [*own_notes, *(note for heading in asked for note in heading["notes"])]
        self.channel.send(
            columns=columns,
            notes=list(dict.fromkeys(notes)),
            words=asked[0]["words"] if asked else [],
            every=next((heading["every"] for heading in asked if heading["every"]), None),
        )
        self.channel.send_rows(rows)
