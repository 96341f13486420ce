"""A module as a source or a destination."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID

from racklens._errors import InputError
from racklens.modules import Column, Reading, Writing

from .channel import Channel, Message, columns_of, time_at
from .loading import Module

# As rl_cell_kind numbers them.
AS_TEXT, AS_NUMBER, AS_TIME = range(3)
# A UUID of version 1 counts tenths of microseconds from 1582.
UUID_EPOCH = 0x01B21DD213814000
USUAL: dict[type, Callable[[Any], str]] = {
    str: str,
    float: repr,
    int: repr,
    datetime: datetime.isoformat,
}


def spell(cell: object, kind: int) -> str | None:
    """As a file would have it."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(int(cell) if kind == AS_NUMBER else cell).lower()
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return repr(cell.total_seconds())
    if isinstance(cell, UUID) and cell.version == 1 and kind == AS_TIME:
        return spell(time_at((cell.time - UUID_EPOCH) // 10), kind)
    if isinstance(cell, bytes):
        return f"0x{cell.hex()}"
    if isinstance(cell, Mapping):
        members = {spell(key, AS_TEXT): spell(it, AS_TEXT) for key, it in cell.items()}
        return json.dumps(members, ensure_ascii=False)
    if isinstance(cell, list | tuple | set | frozenset):
        items = [spell(item, AS_TEXT) for item in cell]
        is_ordered = isinstance(cell, Sequence)
        return json.dumps(items if is_ordered else sorted(items, key=str), ensure_ascii=False)
    return str(cell)


def in_order(rows: Iterable[Any], columns: Sequence[str]) -> Iterator[Sequence[object]]:
    """A mapping may leave a cell out, but a column that none has is a misspelling."""
    unseen, first = set(columns), None
    for row in rows:
        if isinstance(row, tuple | list) and len(row) == len(columns):
            unseen.clear()
            yield row
        elif isinstance(row, Mapping):
            first = first or list(map(str, row))
            if unseen:
                unseen.difference_update(row)
            yield [row.get(column) for column in columns]
        else:
            raise TypeError(f"a row is a mapping or a tuple of {[*columns]}, not {row!r:.80}")
    if unseen and first:
        raise InputError(
            f"the module gave no row with a column '{min(unseen)}'",
            hint=f"its first row has {', '.join(first)}",
        )


@dataclass(frozen=True)
class Rows:
    """The host sends a batch only when asked, so a module may stop at any row."""

    channel: Channel
    columns: Sequence[Column]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        self.channel.send(wants="first")
        return self.channel.receive_rows(self.columns, lambda: self.channel.send(wants="next"))


class Source:
    def __init__(self, channel: Channel, module: Module) -> None:
        self.channel = channel
        self.module = module

    def function(self, name: str, role: str) -> Callable[..., Any]:
        function: Callable[..., Any] | None = self.module.names.get(name)
        if not callable(function):
            raise InputError(f"a {role} needs a function '{name}'", file=self.module.file)
        return function

    def read(self, order: Message) -> None:
        asked = order["reading"]
        reading = Reading(**asked | {edge: time_at(asked[edge]) for edge in ("start", "end")})
        columns, kinds = tuple(reading.columns), order["kinds"]
        rows = self.function("read", "source")(reading)
        if not isinstance(rows, Iterable):
            raise TypeError(f"'read' yields or returns rows, not {type(rows).__name__}")
        self.channel.send_rows(
            [
                usual(cell) if (usual := USUAL.get(type(cell))) else spell(cell, kind)
                for cell, kind in zip(row, kinds, strict=True)
            ]
            for row in in_order(rows, columns)
        )

    def find(self, order: Message) -> None:
        self.function("write", "destination")
        has_table = self.module.names.get("has_table")
        self.channel.send(exists=bool(has_table and has_table(order["server"], order["table"])))

    def write(self, order: Message) -> None:
        columns = columns_of(order)
        rows = Rows(self.channel, columns)
        writing = Writing(order["server"], order["table"], order["if_exists"], columns, rows)
        if isinstance(self.function("write", "destination")(writing), Iterator):
            raise TypeError("'write' cannot be a generator")
        self.channel.send(done=True)
