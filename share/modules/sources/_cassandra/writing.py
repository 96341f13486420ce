"""An answer as a table. All that can be checked is, before anything is changed."""

import json
import uuid
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

import cassandra
from cassandra.query import UNSET_VALUE
from racklens import InputError
from racklens.modules import Column, Writing

from .connecting import DRIVER_ERRORS, Address, failure_for, session_at
from .tables import EPOCH, UNITS_REMARK, StoredTable, check_columns, listed, quoted

# The first of each is what a new table gets.
CQL_TYPES: dict[type, Sequence[str]] = {
    str: ("text", "ascii"),
    float: ("double", "float"),
    int: ("bigint", "int", "varint", "double"),
    datetime: ("timestamp",),
}
ROW_ID = "racklens_id"
WRITES_IN_FLIGHT = 64


def has_table(server: str | None, table: str) -> bool:
    address = Address.parse(server)
    with session_at(address) as session:
        return bool(StoredTable(session, address, table).types)


def why_not_keys(writing: Writing, keys: Sequence[str]) -> str | None:
    """Cassandra refuses a key that is missing, and lets one that repeats overwrite a row."""
    places = [i for i, column in enumerate(writing.columns) if column.name in keys]
    seen = set()
    for row in writing.rows:
        key = [row[i] for i in places]
        for i, cell in enumerate(key):
            if cell is None or cell == "":
                return f"a row has no '{writing.columns[places[i]].name}'"
            if isinstance(cell, datetime):
                key[i] = (cell - EPOCH) // timedelta(milliseconds=1)
        if ROW_ID not in keys:
            if (digest := hash(repr(key))) in seen:
                return f"two rows have the same {' and '.join(keys)}"
            seen.add(digest)
    return None


def check_append(session: Any, table: StoredTable, writing: Writing) -> None:
    holder = f"table '{table.name}'"
    names = [column.name for column in writing.columns]
    check_columns(names, [*table.types], holder)
    units = table.units(session)
    for column in writing.columns:
        if (held := table.types[column.name]) not in CQL_TYPES[column.type]:
            wanted = CQL_TYPES[column.type][0]
            raise InputError(f"column '{column.name}' of {holder} is {held}, not {wanted}")
        if column.units and (stored := units.get(column.name, column.units)) != column.units:
            raise InputError(
                f"column '{column.name}' of {holder} is in {stored}, "
                f"but the answer is in {column.units}",
                hint=f"end the value with ':{stored}'",
            )
    for key in table.keys:
        if key not in (*names, ROW_ID):
            raise InputError(f"{holder} has the key '{key}', which the answer lacks")
    if why := why_not_keys(writing, table.keys):
        raise InputError(f"the answer does not suit the key of {holder}: {why}")


def definition(columns: Sequence[Column], keys: Sequence[Column]) -> str:
    """A series is a partition, in the order of time."""
    parts = [f"{quoted(column.name)} {CQL_TYPES[column.type][0]}" for column in columns]
    times = [key.name for key in keys if key.type is datetime]
    others = [key.name for key in keys if key.type is not datetime]
    if not keys:
        parts.append(f"{ROW_ID} uuid PRIMARY KEY")
    elif times and others:
        parts.append(f"PRIMARY KEY (({listed(others)}), {listed(times)})")
    else:
        parts.append(f"PRIMARY KEY (({listed(times or others)}))")
    units = json.dumps({column.name: column.units for column in columns if column.units})
    remark = (UNITS_REMARK + units).replace("'", "''")
    return f"({', '.join(parts)}) WITH comment = '{remark}'"


def insert(session: Any, table: StoredTable, writing: Writing, has_id: bool, null: object) -> None:
    names = [column.name for column in writing.columns]
    has_id = has_id and ROW_ID not in names
    names += [ROW_ID] * has_id
    places = ", ".join("?" * len(names))
    statement = session.prepare(f"INSERT INTO {table.cql} ({listed(names)}) VALUES ({places})")
    waiting: deque[Any] = deque()
    for row in writing.rows:
        cells = [null if cell is None else cell for cell in row]
        try:
            bound = statement.bind([*cells, uuid.uuid4()] if has_id else cells)
        except TypeError as error:
            raise cassandra.InvalidRequest(str(error)) from None
        waiting.append(session.execute_async(bound))
        if len(waiting) == WRITES_IN_FLIGHT:
            waiting.popleft().result()
    for future in waiting:
        future.result()


def make_anew(session: Any, table: StoredTable, writing: Writing) -> bool:
    """Says whether its key is a ROW_ID."""
    if ROW_ID in (column.name for column in writing.columns):
        raise InputError(f"a column cannot be called '{ROW_ID}'")
    keys = [column for column in writing.columns if column.key]
    if keys and why_not_keys(writing, [key.name for key in keys]):
        keys = []
    if table.types and writing.if_exists == "replace":
        session.execute(f"DROP TABLE {table.cql}")
    session.execute(f"CREATE TABLE {table.cql} {definition(writing.columns, keys)}")
    return not keys


def write(writing: Writing) -> None:
    address = Address.parse(writing.server)
    with session_at(address) as session:
        table = StoredTable(session, address, writing.table)
        appends = bool(table.types) and writing.if_exists == "append"
        if appends:
            check_append(session, table, writing)
        has_id = ROW_ID in table.keys if appends else make_anew(session, table, writing)
        try:
            # A null leaves a tombstone, which is of use only over an earlier row.
            insert(session, table, writing, has_id, null=None if appends else UNSET_VALUE)
        except DRIVER_ERRORS as error:
            failure = failure_for(error)
            failure.hint = f"table '{table.name}' may now hold some of the rows"
            if not appends:
                with suppress(*DRIVER_ERRORS):
                    session.execute(f"DROP TABLE {table.cql}", timeout=10)
                    failure.hint = f"there is now no table '{table.name}'"
            raise failure from None
