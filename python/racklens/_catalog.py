"""Opening a catalog, and asking it questions."""

import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, wait
from ctypes import c_int
from datetime import date, timedelta

from . import _library, _question
from ._answer import Answer
from ._errors import UsageError

# A signal that lands on another thread does not end the main thread's wait.
_PAUSE_S = 0.1


def _ask(catalog: _library.Handle, words: Sequence[bytes]) -> _library.Handle:
    """Python handles signals in its main thread, and only outside C. So that one just waits."""
    cancel = c_int(0)
    if threading.current_thread() is not threading.main_thread():
        return _library.ask(catalog, words, cancel)

    outcome: Future[_library.Handle] = Future()

    def work() -> None:
        try:
            outcome.set_result(_library.ask(catalog, words, cancel))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=work, name="racklens")
    try:
        worker.start()
        while not outcome.done():
            wait([outcome], _PAUSE_S)
    finally:
        cancel.value = 1
        if worker.is_alive():
            worker.join()
    return outcome.result()


class Catalog:
    """Datasets and their meanings, from `racklens.open`. Threads may share one."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._path = None if path is None else os.fspath(path)
        encoded = None if path is None else os.fsencode(path)
        if encoded is not None and (not encoded or b"\0" in encoded):
            raise UsageError(f"{self._path!r} is not a path")
        self._handle = _library.open_catalog(encoded)

    def __repr__(self) -> str:
        return f"racklens.open({'' if self._path is None else repr(self._path)})"

    def query(
        self,
        *values: str,
        by: str | Iterable[str] | None = None,
        where: str | Iterable[str] | None = None,
        having: str | Iterable[str] | None = None,
        from_: str | date | timedelta | None = None,
        to: str | date | timedelta | None = None,
        every: str | timedelta | None = None,
        timezone: str | None = None,
        max_gap: str | timedelta | None = None,
        using: str | Iterable[str] | None = None,
        unmatched: bool = False,
        sort: str | Iterable[str] | None = None,
        limit: int | None = None,
        sql: str | None = None,
    ) -> Answer:
        """Answers a question, as `racklens query` does. Ctrl-C stops it.

        Args:
            values: What to give, such as "power", "energy:kWh" or "peak=max(power)".
            by: One row for each combination of these dimensions.
            where: Tests that keep rows before they are summarised, such as "power>0.5kW".
            having: Tests that keep rows of the answer.
            from_: The first time: "2024-03-01", "-24h", a date, a datetime, or a negative
                timedelta from now. One with no zone is in `timezone`.
            to: The time at which to stop, which is left out.
            every: Buckets for by="time": "5m", a timedelta, "day", "week", "month" or "year".
            timezone: For `from_`, `to` and calendar buckets. The default is UTC.
            max_gap: Samples this far apart are a gap. The default is 2.5 intervals.
            using: Only these datasets.
            unmatched: Keep what reaches no member of a dimension in `by`, under a null key.
            sort: Columns to sort by, with "-" in front for descending.
            limit: Keep this many rows.
            sql: A SELECT that runs last, over a table named `answer`. It has your rights.
        """
        words = [
            *map(_question.value, values),
            *_question.repeated("by", by),
            *_question.repeated("where", where),
            *_question.repeated("having", having),
            *_question.option("from_", _question.time("from_", from_)),
            *_question.option("to", _question.time("to", to)),
            *_question.option("every", _question.duration(every)),
            *_question.option("timezone", timezone),
            *_question.option("max_gap", _question.duration(max_gap)),
            *_question.repeated("using", using),
            *([b"--unmatched"] if unmatched else []),
            *_question.repeated("sort", sort),
            *_question.option("limit", _question.count("limit", limit)),
            *_question.option("sql", sql),
        ]
        return Answer(_ask(self._handle, words))


def open(path: str | os.PathLike[str] | None = None) -> Catalog:
    """Opens a catalog's file or a store's folder. With no path, finds one as the command does."""
    return Catalog(path)
