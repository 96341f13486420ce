"""Every format gives the answer that CSV gives, and names the place of a bad cell."""

import gzip
import io
import json
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

START = 1709251200
ROWS = [
    {"time": START + 10 * step, "node": node, "w": watts + step, "n": 2**63 + 1 + 30 * step}
    for step in range(3)
    for node, watts in [("007", 100.5), ("7", 200.5)]
]
COLUMNS = {
    "time": {"domain": "time"},
    "node": {"domain": "node"},
    "w": {"value": "power"},
    "n": {"value": "instructions", "as": "counter"},
}
QUESTION = ["power", "instructions", "--by", "node"]
ANSWER = [["007", "101.5", "60"], ["7", "201.5", "60"]]


def as_csv(rows) -> bytes:
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()


def as_jsonl(rows) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def parquet_of(table: pa.Table) -> bytes:
    out = io.BytesIO()
    pq.write_table(table, out)
    return out.getvalue()


def as_parquet(rows, **columns) -> bytes:
    stored = {name: [row[name] for row in rows] for name in rows[0]}
    return parquet_of(pa.table({**stored, "n": pa.array(stored["n"], pa.uint64()), **columns}))


def zstd(data: bytes) -> bytes:
    return pa.compress(data, "zstd", asbytes=True)


WRITERS = {
    "s.csv": as_csv,
    "s.csv.gz": lambda rows: gzip.compress(as_csv(rows)),
    "s.csv.zst": lambda rows: zstd(as_csv(rows)),
    "s.txt": lambda rows: as_csv(rows).replace(b",", b"|").replace(b"\n", b"\r\n"),
    "s.jsonl": as_jsonl,
    "s.jsonl.gz": lambda rows: gzip.compress(as_jsonl(rows)),
    "s.parquet": as_parquet,
}


@pytest.fixture
def catalog_of(write_catalog):
    def write(files, columns=COLUMNS):
        return write_catalog({"datasets": {"s": {"path": "s*.*", "columns": columns}}}, files)

    return write


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_answer(racklens, catalog_of, name):
    assert racklens.query(catalog_of({name: WRITERS[name](ROWS)}), *QUESTION) == ANSWER


def test_one_dataset_may_mix_formats(racklens, catalog_of):
    names = ["s.csv.gz", "s.jsonl", "s.parquet"]
    files = {name: WRITERS[name](ROWS[index::3]) for index, name in enumerate(names)}
    assert racklens.query(catalog_of(files), *QUESTION) == ANSWER


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_parquet_timestamps_and_decimals(racklens, catalog_of, unit, zone):
    moments = [datetime.fromtimestamp(row["time"], UTC) for row in ROWS]
    content = as_parquet(
        ROWS, time=pa.array(moments, pa.timestamp(unit, zone)), w=[Decimal(r["w"]) for r in ROWS]
    )
    catalog = catalog_of({"s.parquet": content})
    assert racklens.query(catalog, "min(time)", "power") == [["2024-03-01T00:00:00Z", "151.5"]]


def test_parquet_names_may_differ_only_in_case(racklens, catalog_of):
    content = parquet_of(pa.table({"node": ["n1"], "W": [1], "w": [2]}))
    catalog = catalog_of({"s.parquet": content}, {name: COLUMNS[name] for name in ["node", "w"]})
    assert racklens.query(catalog, "power") == [["2"]]


@pytest.mark.parametrize(
    "content",
    [
        b'job,nodes\n1321418.170,"n[1,2]"\n',
        b'{"job": 1321418.170, "nodes": ["n1", "n2", "n1"]}\n',
        parquet_of(pa.table({"job": [Decimal("1321418.170")], "nodes": [["n1", "n2"]]})),
    ],
    ids=["csv", "jsonl", "parquet"],
)
def test_identifiers_and_lists_stay_as_written(racklens, catalog_of, content):
    columns = {"job": {"domain": "job"}, "nodes": {"domain": "node", "as": "list"}}
    catalog = catalog_of({"s.data": content}, columns)
    assert racklens.query(catalog, "count(node)", "--by", "job") == [["1321418.170", "2"]]


@pytest.mark.parametrize("name", WRITERS)
def test_a_bad_cell_is_named_with_its_place(racklens, catalog_of, name):
    rows = [{**row, "w": "hot" if index == 3 else str(row["w"])} for index, row in enumerate(ROWS)]
    catalog = catalog_of({name: WRITERS[name](rows)})
    message = racklens.refused("query", "--catalog", catalog, "power")
    assert "'hot' in column 'w' is not a number" in message
    if name.endswith("parquet"):
        assert name in message
        assert "row 4" in message
    else:
        assert f"{name}:{4 if 'jsonl' in name else 5}" in message


@pytest.mark.parametrize("name", ["s.csv.gz", "s.csv.zst", "s.jsonl.gz", "s.parquet"])
def test_a_cut_file_is_refused(racklens, catalog_of, name):
    catalog = catalog_of({name: WRITERS[name](ROWS * 5000)[:-3]})
    message = racklens.refused("query", "--catalog", catalog, "power")
    assert name in message
    assert "cut short" in message
