"""racklens reads the pages of the usual Parquet files itself. DuckDB's reading is the measure."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

START_S = 1_709_251_200
QUESTIONS = [
    [
        "power",
        "min(power)",
        "max(power)",
        "count(power)",
        "sum(temperature)",
        "--by",
        "node,socket",
    ],
    ["power", "max(temperature)", "--by", "rack"],
    ["energy", "rate(bytes_read)", "bytes_read", "--by", "node"],
    ["energy", "power", "--by", "node", "--from", "2024-03-01T01:00", "--to", "2024-03-01T01:30"],
]
UNSHARED = {"use_dictionary": False}
WAYS = {
    "usual": {},
    "plain": {"compression": "none", "row_group_size": 700, **UNSHARED},
    "small pages": {"compression": "zstd", "data_page_size": 1, "write_batch_size": 97},
    "full dictionaries": {"dictionary_pagesize_limit": 16, "write_batch_size": 500},
    "second version": {"compression": "lz4", "data_page_version": "2.0", "row_group_size": 3000},
    "encoded": {
        "column_encoding": {"t": "DELTA_BINARY_PACKED", "w": "BYTE_STREAM_SPLIT"},
        **UNSHARED,
    },
    "left to DuckDB": {"compression": "gzip"},
    "left halfway": {"column_encoding": {"socket": "DELTA_BYTE_ARRAY"}, **UNSHARED},
}


def samples(seed, time_type, per_second, first_count, gaps):
    """Names are untidy, and two spellings are one node."""
    draw = random.Random(seed)
    hosts = ["n1", " n1", "n2", "a node with a long name", "", None]
    rows = [(10 * i, host, socket) for i in range(700) for host in hosts for socket in ("a", "b")]
    if seed % 2:
        draw.shuffle(rows)

    def column(value, kind, share):
        return pa.array([None if draw.random() < share else value(*row) for row in rows], kind)

    return pa.table(
        {
            "t": column(lambda t, *_: (START_S + t) * per_second, time_type, gaps),
            "host": pa.array([row[1] for row in rows]),
            "socket": pa.array([row[2] for row in rows]),
            "w": column(lambda t, *_: draw.choice([float("nan"), t / 8, -3.5]), pa.float64(), 0.1),
            "c": column(lambda *_: draw.randrange(-50, 90), pa.int16(), 0.3),
            "b": column(lambda t, *_: first_count + t * t, pa.int64(), 0.05),
        }
    )


@pytest.fixture
def catalog(write_catalog):
    columns = {
        "t": {"domain": "time"},
        "host": {"domain": "node"},
        "socket": {"domain": "socket"},
        "w": {"value": "power"},
        "c": {"value": "temperature"},
        "b": {"value": "bytes_read", "as": "counter"},
    }
    layout = {"host": {"domain": "node"}, "rack": {"domain": "rack"}}
    bmc = {"path": "*.parquet", "interval": "10s", "clock_offset": "7s", "columns": columns}
    return write_catalog(
        {"datasets": {"bmc": bmc, "layout": {"path": "layout.csv", "columns": layout}}},
        {"layout.csv": "host,rack\nn1,r1\nn2,r1\nn2,r2\n"},
    )


def near(cell):
    return pytest.approx(cell, rel=1e-10) if isinstance(cell, float) else cell


def assert_agrees(racklens, catalog):
    for question in QUESTIONS:
        own, plain = (
            json.loads(
                racklens.ok("query", "--catalog", catalog, "--format=json", *question, *flags)
            )
            for flags in ([], ["--no-kernels"])
        )
        assert own["rows"]
        assert own["rows"] == [[near(cell) for cell in row] for row in plain["rows"]]
        assert own["notes"] == plain["notes"]


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_writing(racklens, catalog, tmp_path, way):
    seed = list(WAYS).index(way)
    table = samples(seed, pa.timestamp("ms", "UTC"), 1000, 0, gaps=0.02 if seed % 3 else 0)
    pq.write_table(table, tmp_path / "a.parquet", **WAYS[way])
    assert_agrees(racklens, catalog)


def test_files_differ_in_their_times_and_in_how_large_their_counters_are(
    racklens, catalog, tmp_path
):
    kinds = [(pa.int32(), 1, 0), (pa.timestamp("ns"), 10**9, 2**62), (pa.int64(), 10**6, 2**62 + 1)]
    for number, kind in enumerate(kinds):
        pq.write_table(samples(number, *kind, gaps=0), tmp_path / f"{number}.parquet")
    assert_agrees(racklens, catalog)


@pytest.mark.parametrize("value", ["power", "energy"])
@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [("w", float("inf"), "'inf' in column 'w'"), ("host", "n\0", "NUL")],
)
def test_a_bad_cell_is_named(racklens, catalog, tmp_path, value, column, cell, cause):
    cells = samples(0, pa.int64(), 1, 0, gaps=0).to_pydict()
    cells[column][5000] = cell
    pq.write_table(pa.table(cells), tmp_path / "a.parquet")
    message = racklens.refused("query", "--catalog", catalog, value, "--by", "node")
    assert "a.parquet" in message
    assert cause in message


def test_very_many_series_are_added_up(racklens, catalog, tmp_path):
    count = 70_000
    cells = {"t": [START_S] * count, "host": ["n1"] * count, "w": range(count)}
    cells["socket"] = [f"s{i}" for i in range(count)]
    pq.write_table(pa.table(cells), tmp_path / "a.parquet")
    rows = racklens.query(catalog, "power", "count(power)", "--by", "rack,socket", "--limit=1")
    assert rows == [["r1", "s0", "0", "1"]]
    assert racklens.query(catalog, "count(power)", "max(power)") == [[f"{count}", f"{count - 1}"]]
