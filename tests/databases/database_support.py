"""Small tables, and datasets that point at them."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from postgres_server import Server

SAMPLES = {"t": {"domain": "time"}, "host": {"domain": "node"}, "w": {"value": "power"}}


def lite(path: Path, script: str) -> None:
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def lite_rows(path: Path, select: str) -> list[tuple]:
    with closing(sqlite3.connect(path)) as db:
        return db.execute(select).fetchall()


def values(rows: Iterable[Sequence]) -> str:
    def literal(cell: object) -> str:
        return "NULL" if cell is None else f"'{cell}'" if isinstance(cell, str) else repr(cell)

    return "VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows)


@dataclass(frozen=True)
class Database:
    """Either kind, for what both must do alike."""

    kind: str
    server: Server
    file: Path

    @property
    def address(self) -> str:
        return self.server.address if self.kind == "postgres" else str(self.file)

    def execute(self, script: str) -> None:
        if self.kind == "postgres":
            self.server.sql(script)
        else:
            lite(self.file, script)

    def cells(self, select: str) -> list[str]:
        if self.kind == "postgres":
            return self.server.sql(select)
        rows = lite_rows(self.file, select)
        return ["NULL" if cell is None else str(cell) for row in rows for cell in row]

    def dataset(self, **keys: object) -> dict:
        place = "server" if self.kind == "postgres" else "path"
        return {"format": self.kind, place: self.address, "columns": SAMPLES, **keys}
