"""What a site's own analyses, sources and destinations are written with: see docs/modules.md.

racklens supplies this to the processes that run them, so they need no installed package.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, Literal, TypeVar, cast

from . import _question

__all__ = [
    "Column",
    "Count",
    "Filter",
    "Measure",
    "Option",
    "Quantity",
    "Reading",
    "Request",
    "Table",
    "Writing",
    "panel",
]

_Value = TypeVar("_Value")
_Chart = Literal["table", "bars", "lines", "heatmap", "racks"]
_CellType = type[str] | type[float] | type[int] | type[datetime]

# Tables


@dataclass(frozen=True)
class Column:
    """A key says what a row is about. Unless `key` is given, text and times are keys."""

    name: str
    type: _CellType = float
    units: str | None = None
    key: bool | None = None


@dataclass
class Table:
    """An answer, or a panel's rows. A missing cell is None, and a time has a zone."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    notes: Sequence[str] = ()

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


# Analyses


class _Parameter(Generic[_Value]):
    """It is named after the variable that holds it, less any final underscore."""

    _kind: str | None = None

    def __init__(
        self, default: str | None = None, *, about: str | None = None, required: bool = False
    ) -> None:
        self._keys = {"kind": self._kind, "default": default, "about": about, "required": required}

    def _read(self, argument: str | None) -> _Value:
        return cast(_Value, argument)


class Quantity(str):
    """A measure as a question names it, such as "power:kW" or "rate(bytes_read)"."""

    def summary(self, name: str) -> str:
        """With "max", "power:kW" gives "max(power):kW"."""
        measure, colon, units = self.partition(":")
        return f"{name}({measure}){colon}{units}"


class Count(_Parameter[int]):
    """A number from 1 to 999,999, which is required unless it has a default."""

    _kind = "count"

    def __init__(self, default: int | None = None, *, about: str | None = None) -> None:
        super().__init__(None if default is None else str(default), about=about)

    def _read(self, argument: str | None) -> int:
        return int(argument or "")


class Measure(_Parameter[Quantity]):
    """Any measure, which is required unless it has a default. An amount becomes its rate."""

    _kind = "measure"

    def __init__(self, default: str | None = None, *, about: str | None = None) -> None:
        super().__init__(default, about=about)

    def _read(self, argument: str | None) -> Quantity:
        return Quantity(argument)


class Filter(_Parameter[str | None]):
    """Members of the dimension that it is named after. Every question gets it as a test."""

    _kind = "filter"


class Option(_Parameter[str | None]):
    """One of `from_`, `to`, `every`, `timezone` and `using`, to give it a default or to read it."""


class Request:
    """One caller's arguments, and the way to the data that they may see."""

    def __init__(
        self,
        arguments: Mapping[_Parameter[Any], str | None],
        ask: Callable[[Mapping[str, object]], Table],
    ) -> None:
        self._arguments = arguments
        self._ask = ask

    def __getitem__(self, parameter: _Parameter[_Value]) -> _Value:
        """The caller's argument for one of the module's parameters, or else its default."""
        return parameter._read(self._arguments[parameter])

    def query(
        self,
        *values: str,
        by: str | Iterable[str] | None = None,
        where: str | Iterable[str] | None = None,
        having: str | Iterable[str] | None = None,
        every: str | timedelta | None = None,
        max_gap: str | timedelta | None = None,
        unmatched: bool = False,
        sort: str | Iterable[str] | None = None,
        limit: int | None = None,
        ignores: str | Iterable[str] = (),
    ) -> Table:
        """Answers a question, as `Catalog.query` does, beneath the caller's scope and filters.

        Args:
            every: As there, or "auto" for the buckets that the caller chose or that fit the range.
            ignores: Filters that do not apply. Only those who may read every job get an answer.

        Raises:
            racklens.NoAnswerError: Unless it is caught, the panel says what the catalog lacks.
        """
        words = [
            *map(_question.value, values),
            *_question.repeated("by", by),
            *_question.repeated("where", where),
            *_question.repeated("having", having),
            *_question.option("every", None if every == "auto" else _question.duration(every)),
            *_question.option("max_gap", _question.duration(max_gap)),
            *([b"--unmatched"] if unmatched else []),
            *_question.repeated("sort", sort),
            *_question.option("limit", _question.count("limit", limit)),
        ]
        return self._ask(
            {
                "words": [word.decode() for word in words],
                "ignores": [ignores] if isinstance(ignores, str) else list(ignores),
                "fits_buckets": every == "auto",
            }
        )


@dataclass(frozen=True)
class _Panel:
    compute: Callable[[Request], Table]
    title: str
    charts: Sequence[_Chart]

    def __call__(self, request: Request) -> Table:
        return self.compute(request)


def panel(
    title: str, *, chart: _Chart | Sequence[_Chart] = "table"
) -> Callable[[Callable[[Request], Table]], Callable[[Request], Table]]:
    """Makes a function a panel of that name. Its docstring tells the reader what it shows."""
    if not isinstance(title, str):
        raise TypeError('a panel needs a title, as in @panel("Hottest nodes")')
    return lambda compute: _Panel(compute, title, [chart] if isinstance(chart, str) else [*chart])


# Sources and destinations


@dataclass(frozen=True)
class Reading:
    """What a source's `read` is asked for.

    Attributes:
        columns: Those that the question needs.
        start, end: Only rows from `start` up to `end`, or whose spans touch that, can matter.
            None is no bound. Giving other rows too changes no answer.
        time_column, end_column: The time, or a span's two edges, if there is a bound.
        epoch_units: What a number in `time_column` counts, if the catalog says.
        server, table, query: As the catalog has them.
    """

    columns: Sequence[str]
    start: datetime | None = None
    end: datetime | None = None
    time_column: str | None = None
    end_column: str | None = None
    epoch_units: Literal["s", "ms", "us", "ns"] | None = None
    server: str | None = None
    table: str | None = None
    query: str | None = None


@dataclass(frozen=True)
class Writing:
    """What a destination's `write` is given. The rows can be gone through any number of times."""

    server: str | None
    table: str
    if_exists: Literal["fail", "replace", "append"]
    columns: Sequence[Column]
    rows: Iterable[Sequence[Any]]
