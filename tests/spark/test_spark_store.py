"""Spark reads a store's sealed files directly."""

import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

sys.path.append(str(Path(__file__).parents[1] / "store"))

from sealed_rows import COLUMNS, as_lines, simulate

pytestmark = pytest.mark.spark


def test_spark_reads_every_value(racklens, cluster, tmp_path):
    rows = simulate()
    (tmp_path / "rows.lp").write_text(as_lines(rows))
    racklens.ok("import", "rows.lp", "--store", "store", cwd=tmp_path)
    names = ", ".join("unix_micros(time) AS time" if name == "time" else name for name in COLUMNS)
    script = tmp_path / "copy.sql"
    script.write_text(
        f"INSERT OVERWRITE DIRECTORY '{tmp_path}/copy' USING parquet SELECT {names}"
        f" FROM parquet.`{tmp_path}/store/tables/probe` ORDER BY 1, 2;\n"
    )
    result = cluster.run_script(script)
    assert result.returncode == 0, result.stderr
    assert pq.read_table(tmp_path / "copy").to_pylist() == rows
