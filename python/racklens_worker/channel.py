"""Messages to and from the host, and tables as messages."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from io import BufferedReader
from typing import Any

from racklens.modules import Column

Message = Mapping[str, Any]

# As rl_type numbers them.
TYPES = (str, float, int, datetime)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
CELLS_IN_BATCH = 16384
LONGEST_SILENCE_S = 0.2


def time_at(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else EPOCH + microseconds * MICROSECOND


def columns_of(message: Message) -> list[Column]:
    return [Column(name, TYPES[type], units, key) for name, type, units, key in message["columns"]]


class Channel:
    def __init__(self, stream: BufferedReader) -> None:
        self._stream = stream
        self._owner = os.getpid()
        self.turn = threading.Lock()  # for a module's threads, from a question to its answer

    def send(self, **message: object) -> None:
        if os.getpid() != self._owner:  # a fork of the module has run on into our code
            os._exit(0)
        text = json.dumps(message, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        rest = memoryview(text.encode(errors="replace") + b"\n")
        while rest:
            rest = rest[os.write(self._stream.fileno(), rest) :]

    def receive(self) -> Message:
        line = self._stream.readline()
        if not line.endswith(b"\n"):
            os._exit(0)
        message: Message = json.loads(line)
        return message

    def send_rows(self, rows: Iterable[Sequence[object]]) -> None:
        """Rows that come slowly go at once, so that the host sees that there is progress."""
        batch, cells, due = [], 0, time.monotonic() + LONGEST_SILENCE_S
        for row in rows:
            batch.append(row)
            cells += len(row) or 1
            if cells >= CELLS_IN_BATCH or time.monotonic() > due:
                self.send(rows=batch)
                batch, cells, due = [], 0, time.monotonic() + LONGEST_SILENCE_S
        if batch:
            self.send(rows=batch)
        self.send(rows=[])

    def receive_rows(
        self, columns: Sequence[Column], ask_for_more: Callable[[], None] = lambda: None
    ) -> Iterator[tuple[Any, ...]]:
        times = [i for i, column in enumerate(columns) if column.type is datetime]
        while batch := self.receive()["rows"]:
            for row in batch:
                for i in times:
                    row[i] = time_at(row[i])
                yield tuple(row)
            ask_for_more()
