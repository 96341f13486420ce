"""The data frames take an answer without a copy."""

import gc

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ROWS = 5000  # several batches
SQL = f"""SELECT i::DOUBLE AS number, nullif(i, 7) AS count, make_timestamptz(i) AS time,
                 'a name too long to be inlined ' || i AS name FROM range({ROWS}) t(i)"""


@pytest.fixture
def answer(centre):
    return centre.query("power", sql=SQL)


def addresses(column):
    """Where each batch's values are: the last of its buffers."""
    return [chunk.buffers()[-1].address for chunk in column.chunks]


def test_pyarrow_is_given_the_same_buffers_each_time(answer):
    first, second = pa.table(answer), pa.table(answer)
    first.validate(full=True)
    assert first["number"].num_chunks > 1
    assert first["count"].to_pylist() == [None if i == 7 else i for i in range(ROWS)]
    assert len(answer) == ROWS
    for name in answer.columns:
        assert addresses(first[name]) == addresses(second[name])


def test_pandas_shares_them(answer):
    table, frame = pa.table(answer), answer.to_pandas()
    for name in answer.columns:
        assert addresses(frame[name].array.__arrow_array__()) == addresses(table[name])


def test_polars_shares_them(answer):
    table, frame = pa.table(answer), pl.DataFrame(answer)
    for name in answer.columns:
        chunks = frame[name].get_chunks()
        arrays = [chunk.to_arrow(compat_level=pl.CompatLevel.newest()) for chunk in chunks]
        assert addresses(pa.chunked_array(arrays)) == addresses(table[name])


def test_pandas_has_the_units_and_notes(centre):
    answer = centre.query("power", by="rack")
    assert answer.to_pandas().attrs == {"units": {"power": "W"}, "notes": answer.notes}
    assert pd.DataFrame.from_arrow(answer)["power"].tolist() == [2000, 500]


def test_an_empty_answer_keeps_its_columns(centre):
    answer = centre.query("power", by="rack", having="power<0")
    assert len(answer) == 0
    assert list(answer.to_pandas()) == pl.DataFrame(answer).columns == ["rack", "power"]


def test_a_column_outlives_all_else(centre):
    column = pl.DataFrame(centre.query("power", sql=SQL))["number"]
    gc.collect()
    assert column.sum() == sum(range(ROWS))


def test_nested_and_dictionary_columns(centre):
    sql = "SELECT [1, 2] AS list, {'a': 'b'} AS struct, 'y'::ENUM('x', 'y') AS enum"
    table = pa.table(centre.query("power", sql=sql))
    assert table.to_pylist() == [{"list": [1, 2], "struct": {"a": "b"}, "enum": "y"}]


def test_a_consumer_may_ask_for_other_types(centre):
    schema = pa.schema([("rack", pa.large_string()), ("power", pa.float32())])
    assert pa.table(centre.query("power", by="rack"), schema=schema).schema == schema


def test_pythons_own_duckdb_reads_an_answer(answer):
    assert duckdb.sql("SELECT count(count) FROM answer").fetchall() == [(ROWS - 1,)]
