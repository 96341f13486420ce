"""A random centre as the product sees it: a catalog and CSV files."""

import csv
import io
from collections.abc import Iterable
from itertools import cycle

from oracle.clock import to_datetime
from oracle.model import Centre, Column, Dataset
from random_centre import VOCABULARY

MISSING = ("", "NaN", "NA", "N/A", "null", "None")
JOB_COLUMNS = {
    "job": {"domain": "job"},
    "application": {"value": "application"},
    "user": {"value": "user"},
    "nodes": {"domain": "node", "as": "list"},
    "submit": {"domain": "time", "as": "submit"},
    "start": {"domain": "time", "as": "start"},
    "end": {"domain": "time", "as": "end"},
    "cores": {"value": "cores"},
    "written": {"value": "bytes_written"},
}

Table = tuple[dict, Iterable[Iterable]]  # the catalog's entry, and the rows


def _iso(when: int | None) -> str | None:
    return None if when is None else to_datetime(when, "Asia/Kolkata").isoformat()


def _meaning(column: Column) -> dict:
    meaning = {
        "value": column.value,
        "as": "counter" if column.kind == "counter" else None,
        "units": column.units,
        "at": column.at,
        "wraps_at": column.wraps_at,
    }
    return {key: setting for key, setting in meaning.items() if setting}


def _dataset_table(dataset: Dataset) -> Table:
    columns = {domain: {"domain": domain} for domain in dataset.domains}
    columns |= {column.header: _meaning(column) for column in dataset.columns}
    entry = {"columns": columns}
    if dataset.declared_interval:
        entry["interval"] = f"{dataset.declared_interval // 1000}ms"
    missing = cycle(MISSING)

    def cell(row: dict, header: str) -> object:
        if header == "time":
            return row[header] // 1000
        return next(missing) if row[header] is None else row[header]

    return entry, [[cell(row, header) for header in columns] for row in dataset.rows]


def _tables(centre: Centre) -> dict[str, Table]:
    jobs = [
        [
            *(job.labels[name] for name in ("job", "application", "user")),
            ",".join(job.nodes),
            *map(_iso, (job.submit, job.start, job.end)),
            job.cores,
            job.amounts["bytes_written"],
        ]
        for job in centre.jobs
    ]
    people = [(user, each) for user, accounts in centre.accounts_of.items() for each in accounts]
    return {
        "jobs": ({"columns": JOB_COLUMNS}, jobs),
        "layout": (
            {"columns": {"node": {"domain": "node"}, "rack": {"domain": "rack"}}},
            centre.rack_of.items(),
        ),
        "people": (
            {"columns": {"user": {"domain": "user"}, "account": {"value": "account"}}},
            people,
        ),
        **{dataset.name: _dataset_table(dataset) for dataset in centre.datasets},
    }


def centre_files(centre: Centre) -> tuple[dict, dict[str, str]]:
    """The arguments for the write_catalog fixture."""
    datasets, files = {}, {}
    for name, (entry, rows) in _tables(centre).items():
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([entry["columns"], *rows])
        datasets[name] = {"path": f"{name}.csv", **entry}
        files[f"{name}.csv"] = text.getvalue()
    return {"datasets": datasets, **VOCABULARY}, files
