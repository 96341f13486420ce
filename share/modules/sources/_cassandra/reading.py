"""A table or a query as rows, a page at a time."""

import re
import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from cassandra import util
from racklens import InputError
from racklens.modules import Reading

from .connecting import Address, session_at
from .tables import EPOCH, StoredTable, check_columns, check_keyspace, listed, quoted

UNCHANGED = ("varchar", "text", "ascii", "double", "int", "bigint", "counter")
CELLS_IN_PAGE = 50_000


def plain(cell: Any) -> Any:
    """Without the driver's own types."""
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=UTC)
    if isinstance(cell, Mapping):
        return {str(plain(key)): plain(it) for key, it in cell.items()}
    if isinstance(cell, list | tuple | util.SortedSet):
        return plain(cell._asdict()) if hasattr(cell, "_asdict") else [plain(it) for it in cell]
    return cell


def shortest(single: float | None) -> float | None:
    """A `float` of 0.1 is 0.1, and not the double nearest to its 32 bits."""
    for digits in (6, 7, 8) if single is not None else ():
        with suppress(OverflowError):
            if (
                struct.unpack("f", struct.pack("f", near := float(f"{single:.{digits}g}")))[0]
                == single
            ):
                return near
    return single


def time_tests(reading: Reading, table: StoredTable) -> list[tuple[str, object]]:
    """Only a key is tested: it is never null, and Cassandra can skip by it. Each bound is wider
    than need be, by what rounding or a zone could make of it."""
    column = reading.time_column
    if not column or column not in table.keys or reading.end_column:
        return []
    cql_type = table.types[column]
    per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}.get(reading.epoch_units or "")
    tests: list[tuple[str, object]] = []
    for bound, sign, side in ((reading.start, -1, ">="), (reading.end, 1, "<=")):
        if bound is None:
            continue
        second = (bound - EPOCH) // timedelta(seconds=1) + sign
        place, value = "?", None
        if cql_type == "timestamp":
            value = second * 1000
        elif cql_type == "timeuuid" and 1600 < bound.year < 5000:
            place, value = f"{'min' if sign < 0 else 'max'}Timeuuid(?)", second * 1000
        elif cql_type == "date":
            value = util.Date(second // 86400 + 2 * sign)
        elif cql_type in ("int", "bigint", "double") and per_second:
            fits = abs(second * per_second) < 2 ** (31 if cql_type == "int" else 63)
            value = second * per_second if fits else None
        if value is not None:
            tests.append((f"{quoted(column)} {side} {place}", value))
    return tests


def table_statement(session: Any, address: Address, reading: Reading) -> Any:
    table = StoredTable(session, address, reading.table or "")
    if not table.types:
        raise InputError(f"Cassandra has no table '{table.name}'")
    check_columns(reading.columns, [*table.types], f"table '{table.name}'")
    tests = dict(time_tests(reading, table))
    cql = f"SELECT {listed(reading.columns or table.keys[:1])} FROM {table.cql}"
    where = f" WHERE {' AND '.join(tests)} ALLOW FILTERING" if tests else ""
    return session.prepare(cql + where).bind([*tests.values()])


def query_statement(session: Any, address: Address, query: str) -> Any:
    if not re.match(r"\s*select\b", query, re.IGNORECASE):
        raise InputError("a 'query' starts with SELECT")
    if address.keyspace:
        check_keyspace(session, address.keyspace)
        session.set_keyspace(address.keyspace)
    prepared = session.prepare(query)
    if prepared.column_metadata:
        raise InputError("a 'query' cannot have bind markers")
    return prepared.bind([])


def read(reading: Reading) -> Iterator[list[object]]:
    address = Address.parse(reading.server)
    with session_at(address) as session:
        if reading.query:
            statement = query_statement(session, address, reading.query)
        else:
            statement = table_statement(session, address, reading)
        given = statement.prepared_statement.result_metadata
        names, types = [it[2] for it in given], [it[3].typename for it in given]
        check_columns(reading.columns, names, "the query")
        picks: list[tuple[int, Callable[[Any], object] | None]] = [
            (i, None if types[i] in UNCHANGED else shortest if types[i] == "float" else plain)
            for i in map(names.index, reading.columns)
        ]
        statement.fetch_size = max(CELLS_IN_PAGE // max(len(names), 10), 1)
        for row in session.execute(statement):
            yield [change(row[i]) if change else row[i] for i, change in picks]
