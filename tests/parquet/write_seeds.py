"""Writes one table in many ways, as the fuzzer's seeds. pages_test.c knows what it holds."""

from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = range(150)
TABLE = pa.table(
    {
        "wide": pa.array([(i * i * 0x9E3779B97F4A7C15) % 2**64 - 2**63 for i in ROWS], pa.int64()),
        "narrow": pa.array([None if i % 7 == 3 else 3 * i - 100 for i in ROWS], pa.int32()),
        "double": pa.array([None if i < 70 else i % 5 / 4 for i in ROWS], pa.float64()),
        "float": pa.array([i // 30 - 1.5 for i in ROWS], pa.float32()),
        "text": pa.array([None if i % 11 == 0 else f"node{i % 40}" for i in ROWS]),
    }
)
TABLE = TABLE.cast(TABLE.schema.set(0, TABLE.schema.field(0).with_nullable(False)))
ENCODINGS = {
    "wide": "DELTA_BINARY_PACKED",
    "narrow": "DELTA_BINARY_PACKED",
    "double": "BYTE_STREAM_SPLIT",
    "float": "BYTE_STREAM_SPLIT",
}
BY_ARROW = {
    "snappy": {},
    "plain": {"compression": "none", "use_dictionary": False, "row_group_size": 100},
    "pages": {"compression": "zstd", "data_page_size": 1, "write_batch_size": 32},
    "overflow": {"compression": "none", "dictionary_pagesize_limit": 64, "write_batch_size": 16},
    "second": {"compression": "lz4", "data_page_version": "2.0"},
    "encoded": {"data_page_version": "2.0", "use_dictionary": False, "column_encoding": ENCODINGS},
}

if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "fuzz/seeds/parquet"
    for name, options in BY_ARROW.items():
        pq.write_table(TABLE, folder / name, store_schema=False, **options)
    duckdb.from_arrow(TABLE).write_parquet(str(folder / "duckdb"))
