"""A store seen from outside, and numbered batches of rows to write to it."""

import csv
import io
import json
import sqlite3
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

COUNTING = Path(__file__).with_name("counting.yaml")
DAY_S = 86400
FIRST_DAY_S = 19700 * DAY_S
NODES = 4
PATIENCE_S = 120


def batch(number: int, table: str = "probe") -> str:
    """A row for each node, on two days. `serial` tells each from all others."""
    return "".join(
        f"{table},host=n{node} serial={number * NODES + node}i"
        f" {FIRST_DAY_S + node % 2 * DAY_S + number}000000000\n"
        for node in range(NODES)
    )


def serials(batches: Iterable[int]) -> list[int]:
    return sorted(number * NODES + node for number in batches for node in range(NODES))


def send(server, lines: str) -> int:
    return server.write(lines, precision="ns").status


@contextmanager
def running(program, *words: object, **options) -> Iterator[subprocess.Popen]:
    """A process that does not outlive the block."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    with subprocess.Popen([program.path, *map(str, words)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@dataclass(frozen=True)
class Store:
    racklens: object
    path: Path

    def run(self, *words: object, **options) -> subprocess.CompletedProcess[str]:
        return self.racklens.run(*words, "--store", self.path, **options)

    def ok(self, *words: object, **options) -> str:
        """Its standard error, which has its notes."""
        result = self.run(*words, **options)
        assert result.returncode == 0, result.stderr
        return result.stderr

    def refused(self, *words: object, status: int = 1, **options) -> str:
        return self.racklens.refused(*words, "--store", self.path, status=status, **options)

    def load(self, lines: str) -> None:
        """Leaves the rows sealed, and past days compacted."""
        file = self.path.parent / "loaded.lp"
        file.write_text(lines)
        self.ok("import", file)

    def answer(self, *words: object) -> tuple[list[list[str]], str]:
        """The rows without their header, and the notes."""
        result = self.run("query", "--format=csv", *words)
        assert result.returncode == 0, result.stderr
        return list(csv.reader(io.StringIO(result.stdout)))[1:], result.stderr

    def rows(self, *words: object) -> list[list[str]]:
        rows, notes = self.answer(*words)
        assert "damaged" not in notes
        return rows

    def serials_and_notes(self) -> tuple[list[int], str]:
        """Each as many times as the store gives it."""
        words = ["max(serial)", "count(serial)", "--by", "node,time", "--catalog", COUNTING]
        rows, notes = self.answer(*words)
        return sorted(int(row[2]) for row in rows for _ in range(int(row[3]))), notes

    def serials(self) -> list[int]:
        found, notes = self.serials_and_notes()
        assert "damaged" not in notes
        return found

    def tables(self) -> dict[str, dict]:
        info = json.loads(self.racklens.ok("store", "info", "--format=json", "--store", self.path))
        names = [column["name"] for column in info["columns"]]
        return {row[0]: dict(zip(names, row, strict=True)) for row in info["rows"]}

    def select(self, sql: str) -> list[tuple]:
        address = f"{(self.path / 'manifest.db').as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True, timeout=PATIENCE_S)) as manifest:
            return manifest.execute(sql).fetchall()

    @property
    def logs(self) -> list[Path]:
        return sorted(self.path.glob("log/*"))

    @property
    def segments(self) -> list[Path]:
        return sorted(self.path.glob("tables/*/*"))

    def assert_tidy(self) -> None:
        """It is sound, and has no file that it does not need."""
        assert "is sound" in self.ok("store", "verify")
        listed = sorted(self.path / path for (path,) in self.select("SELECT path FROM segments"))
        assert self.segments == listed
        assert self.select("SELECT * FROM garbage") == []
        assert [(int(log.stem),) for log in self.logs] == self.select("SELECT first_log FROM store")
        assert {each.name for each in self.path.iterdir() if each.is_dir()} == {"log", "tables"}
