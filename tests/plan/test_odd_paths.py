"""A file's name need not be UTF-8, though JSON must be."""

import json
import os

import pyarrow.parquet
import pytest

COLUMNS = {"t": {"domain": "time"}, "n": {"domain": "node"}, "w": {"value": "power"}}
ODD = os.fsdecode(b"caf\xe9")


@pytest.fixture
def catalog(write_catalog):
    bmc = {"path": "bmc.csv", "on_error": "skip", "columns": COLUMNS}
    files = {
        f"{ODD}/racklens.yaml": json.dumps({"datasets": {"bmc": bmc}}),
        f"{ODD}/bmc.csv": "t,n,w\n60,n1,5\n90,n1,x\n120,n1,7\n",
    }
    return write_catalog("", files).parent / ODD / "racklens.yaml"


def test_a_note_that_names_one_is_whole_in_parquet(racklens, catalog, tmp_path):
    racklens.ok("query", "power", "--catalog", catalog, "-o", tmp_path / "out.parquet")
    metadata = pyarrow.parquet.read_metadata(tmp_path / "out.parquet").metadata
    (note,) = json.loads(metadata[b"racklens.notes"])
    assert r"caf\xe9/bmc.csv:3" in note


def test_a_plan_that_names_one_is_refused_rather_than_saved_in_part(racklens, catalog):
    refusal = racklens.refused("explain", "power", "--catalog", catalog, "--format", "json")
    assert "a path of bmc is not UTF-8" in refusal
