"""A small centre, and the Python that has pandas, Polars, PyArrow and DuckDB."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

CATALOG = """\
version: 1
datasets:
  bmc:
    path: bmc.csv
    interval: 1m
    columns:
      time: {domain: time}
      host: {domain: node}
      watts: {value: power, units: W}
  layout:
    path: layout.csv
    columns:
      host: {domain: node}
      rack: {domain: rack}
"""

# Steady for an hour. The layout lacks n3.
WATTS = {"n1": 1000, "n2": 3000, "n10": 500, "n3": 250}
READINGS = "time,host,watts\n" + "".join(
    f"2024-03-01T{minute // 60:02}:{minute % 60:02}:00Z,{host},{watts}\n"
    for minute in range(61)
    for host, watts in WATTS.items()
)


@pytest.fixture
def catalog_file(write_catalog) -> Path:
    layout = "host,rack\nn1,r1\nn2,r1\nn10,r2\n"
    return write_catalog(CATALOG, {"bmc.csv": READINGS, "layout.csv": layout})


@pytest.fixture
def centre(catalog_file):
    import racklens  # only the Python that runs the checks can

    return racklens.open(catalog_file)


@pytest.fixture(scope="session")
def frames_python() -> Path:
    path = ROOT / ".deps/frames-venv/bin/python"
    if not path.exists():
        pytest.fail(f"{path} does not exist: ./run test installs it", pytrace=False)
    return path
