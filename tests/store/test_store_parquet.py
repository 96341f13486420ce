"""Other programs read sealed files directly. tests/spark does the same with Spark."""

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sealed_rows import COLUMNS, as_lines, simulate
from server_process import wait_for
from store_support import send


@pytest.mark.parametrize("is_compacted", [False, True], ids=["sealed", "compacted"])
def test_duckdb_and_arrow_read_every_value(store, serve, is_compacted):
    rows = simulate()
    if is_compacted:
        store.load(as_lines(rows))
    else:
        assert send(serve("--seal-size", "1MB"), as_lines(rows)) == 204
        wait_for(lambda: store.segments)
    (file,) = store.segments

    metadata = pq.read_metadata(file)
    assert metadata.num_row_groups == 2
    chunks = [metadata.row_group(0).column(i) for i in range(len(COLUMNS))]
    used = {encoding for chunk in chunks for encoding in chunk.encodings}
    assert used == {"RLE", "PLAIN", "RLE_DICTIONARY", "DELTA_BINARY_PACKED"}
    assert metadata.metadata[b"racklens.meaning.node"] == b"{domain: node}"

    table = pq.read_table(file.parent)
    assert table.schema.field("time").type == pa.timestamp("us", "UTC")
    position = table.column_names.index("time")
    assert table.set_column(position, "time", table["time"].cast(pa.int64())).to_pylist() == rows

    names = ", ".join("epoch_us(time)" if name == "time" else f'"{name}"' for name in COLUMNS)
    select = f"SELECT {names} FROM '{file.parent}/*.parquet'"
    assert duckdb.sql(select).fetchall() == [tuple(row.values()) for row in rows]

    # Both skip row groups by their statistics.
    for node in ("n00", "n16", "n17", "n19"):
        assert len(duckdb.sql(f"{select} WHERE node = '{node}'").fetchall()) == 1000
        assert len(pq.read_table(file, filters=[("node", "=", node)])) == 1000
    assert len(duckdb.sql(f"{select} WHERE time >= '2023-11-15 02:46:30Z'").fetchall()) == 20


def test_values_that_no_one_type_holds_get_a_column_each(store):
    values = ["0.5", f"{2**53 + 1}i", '"off"']
    store.load("".join(f"x,host=n1 v={v} 170000000{i}000000000\n" for i, v in enumerate(values)))
    assert pq.read_table(store.segments[0]).drop(["time", "node"]).to_pydict() == {
        "v": [0.5, None, None],
        "v (integer)": [None, 2**53 + 1, None],
        "v (text)": [None, None, "off"],
    }
