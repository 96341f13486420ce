"""A store that an earlier racklens wrote opens whole. format1.tar.xz must never be made again.

It was written by the first version that had format 1, from simulated rows:

- `probe`: batches 0 to 4, compacted; batches 4 and 5, sealed; and in the log batches 5
  and 6.
- `gauges`: for n1 and n2, 1,500 samples 10 s apart, with `level` = i / 4, `mode` = "on" for odd i
  and "off" for even, and `big` = 2^63 + i. The log corrects n1's last level to -1.
- `jobs` and `layout`, imported from a catalog that defines the dimension `hall`. Job 1 (ann) ran on
  n1 for 2 h. Job 2 (bob) on n2 is running in the segment, and has ended after 3 h in the log.
"""

import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from store_support import batch, serials


@pytest.fixture(autouse=True)
def _unpacked(store):
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        for member in archive:
            file = store.path / member.name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(archive.extractfile(member).read())


def assert_has_its_values(store):
    rows = store.rows("min(level)", "max(level)", "count(level)", "--by", "node")
    assert rows == [["n1", "-1", "374.5", "1500"], ["n2", "0", "374.75", "1500"]]
    assert store.rows("count(level)", "--by", "mode") == [["off", "1500"], ["on", "1500"]]
    assert store.rows("elapsed:h", "--by", "user,hall") == [["ann", "A", "2"], ["bob", "B", "3"]]


def test_it_is_read_as_it_is(store):
    store.assert_tidy()
    unsealed = {name: table["unsealed"] for name, table in store.tables().items()}
    assert unsealed == {"probe": 8, "gauges": 1, "jobs": 2, "layout": 0}
    assert store.serials() == serials(range(7))
    assert_has_its_values(store)


def test_it_is_written_to_and_compacted(store):
    store.load(batch(6) + batch(7))
    store.assert_tidy()
    assert store.serials() == serials(range(8))
    assert_has_its_values(store)
    big = pq.read_table(store.path / "tables/gauges")["big"].to_pylist()
    assert big == [2**63 + i for i in range(1500)] * 2
