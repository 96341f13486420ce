"""Small sites whose answers can be worked out by eye."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path
from shlex import split

import pytest

MEASURES = {
    *("power", "energy", "cores", "temperature", "load_average", "base_frequency"),
    *("price", "cpu_energy"),
}


def meaning(header):
    """`node` is a domain, `=user` a value, `[node]` a list, and `start` and `end` a span."""
    name = header.strip("=[]+")
    if name in ("start", "end"):
        return {"domain": "time", "as": name}
    role = "value" if header.startswith("=") or name in MEASURES else "domain"
    form = "list" if "[" in header else "counter" if header.startswith("+") else None
    return {role: name} | ({"as": form} if form else {})


@dataclass
class Site:
    racklens: object
    catalog: Path

    def run(self, question, command="query"):
        return self.racklens.run(command, "--catalog", self.catalog, *split(question))

    def ask(self, question):
        """The answer as in "a,1 b,2", rounded, after checking that plain SQL gives the same."""
        answers = [
            rounded(self.racklens.query(self.catalog, *split(question), *engine))
            for engine in ([], ["--no-kernels"])
        ]
        assert answers[0] == answers[1]
        return answers[0]

    def notes(self, question):
        result = self.run(question)
        assert result.returncode == 0, result.stderr
        return result.stderr

    def refusal(self, question, status=1):
        words = split(question)
        return self.racklens.refused("query", "--catalog", self.catalog, *words, status=status)


def rounded(rows):
    def cell(text):
        try:
            return f"{float(text):.9g}" if "." in text else text
        except ValueError:
            return text

    return " ".join(",".join(map(cell, row)) for row in rows).replace("1970-01-01T", "")


@pytest.fixture
def site(racklens, write_catalog):
    """Takes each table as "header row row...", and `more` for the rest of the catalog.

    Times are seconds since 1970, and ';' stands for a comma inside a cell.
    """

    def make(more=None, events=(), **tables):
        datasets, files = {}, {}
        for name, table in tables.items():
            rows = [[cell.replace(";", ",") for cell in row.split(",")] for row in table.split()]
            text = io.StringIO()
            csv.writer(text).writerows(rows)
            files[f"{name}.csv"] = text.getvalue()
            columns = {header: meaning(header) for header in rows[0]}
            datasets[name] = {"path": f"{name}.csv", "columns": columns, "events": name in events}
        return Site(racklens, write_catalog({"datasets": datasets, **(more or {})}, files))

    return make
