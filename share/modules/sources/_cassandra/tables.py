"""Tables and their columns, and names in CQL."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from racklens import InputError

from .connecting import Address

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
UNITS_REMARK = "units: "


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names))


class StoredTable:
    """What the server says of a table. One that does not exist has no `types`."""

    def __init__(self, session: Any, address: Address, name: str) -> None:
        keyspace, dot, table = name.partition(".")
        self.names = (keyspace, table) if dot else (address.keyspace or "", name)
        self.name = ".".join(self.names)
        self.cql = ".".join(map(quoted, self.names))
        if not dot and not address.keyspace:
            raise InputError(
                f"table '{name}' is in no keyspace", hint="end the address with /KEYSPACE"
            )
        if not all(re.fullmatch(r"\w{1,222}", part, re.ASCII) for part in self.names):
            raise InputError(f"a table in Cassandra has letters, digits and '_', unlike '{name}'")
        check_keyspace(session, self.names[0])
        self.about = "FROM system_schema.{} WHERE keyspace_name = %s AND table_name = %s"
        columns = f"SELECT column_name, type, kind {self.about.format('columns')}"
        found = list(session.execute(columns, self.names))
        self.types: dict[str, str] = {column: type for column, type, _ in found}
        self.keys = [column for column, _, kind in found if kind in ("partition_key", "clustering")]

    def units(self, session: Any) -> Mapping[str, str]:
        """Those that `write` recorded."""
        for (comment,) in session.execute(
            f"SELECT comment {self.about.format('tables')}", self.names
        ):
            with suppress(ValueError, TypeError):
                return dict(json.loads(comment.removeprefix(UNITS_REMARK)))
        return {}


def check_keyspace(session: Any, name: str) -> None:
    known = [row[0] for row in session.execute("SELECT keyspace_name FROM system_schema.keyspaces")]
    if name not in known:
        raise InputError(f"Cassandra has no keyspace '{name}'")


def check_columns(wanted: Sequence[str], held: Sequence[str], holder: str) -> None:
    for name in wanted:
        if name not in held:
            raise InputError(f"{holder} has no column '{name}'", hint=f"it has {', '.join(held)}")
