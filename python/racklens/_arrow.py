"""Enough of Arrow's C interface to describe a stream and show its first rows, with no pyarrow."""

import ctypes
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_int64, c_void_p, string_at
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from types import EllipsisType

# The ellipsis stands for a value that is not read here, such as a list from a user's SQL.
Cell = str | bool | int | float | Decimal | date | EllipsisType | None

_Release = CFUNCTYPE(None, c_void_p)
_Get = CFUNCTYPE(c_int, c_void_p, c_void_p)


class _Schema(ctypes.Structure):
    pass


class _Array(ctypes.Structure):
    pass


_Schema._fields_ = (
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(_Schema))),
    ("dictionary", c_void_p),
    ("release", _Release),
    ("private_data", c_void_p),
)

_Array._fields_ = (
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(_Array))),
    ("dictionary", c_void_p),
    ("release", _Release),
    ("private_data", c_void_p),
)


class _Stream(ctypes.Structure):
    _fields_ = (
        ("get_schema", _Get),
        ("get_next", _Get),
        ("get_last_error", c_void_p),
        ("release", _Release),
        ("private_data", c_void_p),
    )


# From Arrow's names for numbers to those of the struct module.
_NUMBERS = dict(zip("cCsSiIlLfg", "bBhHiIqQfd", strict=True))


@dataclass(frozen=True)
class Column:
    name: str
    units: str | None
    format: str  # empty if its values are in a dictionary

    @property
    def is_number(self) -> bool:
        return self.format in _NUMBERS or self.format.startswith("d:")


@dataclass(frozen=True)
class Outline:
    columns: tuple[Column, ...]
    length: int
    first_rows: tuple[tuple[Cell, ...], ...]


def _integer(address: int, index: int, size: int) -> int:
    return int.from_bytes(string_at(address + index * size, size), sys.byteorder, signed=True)


def _bit(address: int, index: int) -> bool:
    return bool(string_at(address + index // 8, 1)[0] >> index % 8 & 1)


def _units(metadata: int | None) -> str | None:
    if not metadata:
        return None
    texts, at = [], metadata + 4
    for _ in range(2 * _integer(metadata, 0, 4)):
        texts.append(string_at(at + 4, _integer(at, 0, 4)))
        at += 4 + len(texts[-1])
    units = dict(zip(texts[::2], texts[1::2], strict=True)).get(b"units")
    return units.decode() if units else None


def _column(schema: _Schema) -> Column:
    format = "" if schema.dictionary else schema.format.decode()
    return Column(schema.name.decode(), _units(schema.metadata), format)


def _time(format: str, values: int, index: int) -> date | EllipsisType:
    try:
        if format == "tdD":
            return date(1970, 1, 1) + timedelta(days=_integer(values, index, 4))
        epoch = datetime(1970, 1, 1, tzinfo=None if format == "tsu:" else UTC)
        return epoch + timedelta(microseconds=_integer(values, index, 8))
    except OverflowError:  # SQL has years that Python has not
        return ...


def _cell(format: str, array: _Array, row: int) -> Cell:
    is_time = format == "tdD" or format.startswith("tsu:")
    if not (is_time or format in (*_NUMBERS, "u", "b") or format.startswith("d:")):
        return ...
    index = array.offset + row
    validity, values = array.buffers[:2]
    if validity and not _bit(validity, index):
        return None
    if is_time:
        return _time(format, values, index)
    if format == "b":
        return _bit(values, index)
    if format == "u":
        start, end = _integer(values, index, 4), _integer(values, index + 1, 4)
        text = string_at(array.buffers[2] + start, end - start) if end > start else b""
        return text.decode(errors="replace")
    if format in _NUMBERS:
        layout = struct.Struct(_NUMBERS[format])
        number: int | float = layout.unpack(string_at(values + index * layout.size, layout.size))[0]
        return number
    _, scale, bits = (*format.split(","), "128")[:3]
    return Decimal(f"{_integer(values, index, int(bits) // 8)}e{-int(scale)}")


@contextmanager
def _fetched(stream: _Stream, out: _Schema | _Array) -> Iterator[None]:
    get = stream.get_schema if isinstance(out, _Schema) else stream.get_next
    try:
        if get(byref(stream), byref(out)):
            raise MemoryError  # the rows are all there, so nothing else can fail
        yield
    finally:
        if out.release:
            out.release(byref(out))


def outline(address: c_void_p, most_rows: int) -> Outline:
    """Reads the stream to its end, and leaves it for its owner to release."""
    stream = ctypes.cast(address, POINTER(_Stream)).contents
    schema, batch = _Schema(), _Array()
    with _fetched(stream, schema):
        columns = tuple(_column(child.contents) for child in schema.children[: schema.n_children])
    rows: list[tuple[Cell, ...]] = []
    length = 0
    while True:
        with _fetched(stream, batch):
            if not batch.release:
                return Outline(columns, length, tuple(rows))
            length += batch.length
            rows.extend(
                tuple(
                    _cell(column.format, batch.children[i].contents, batch.offset + row)
                    for i, column in enumerate(columns)
                )
                for row in range(min(batch.length, most_rows - len(rows)))
            )
