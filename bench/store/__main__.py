"""Measures the store beside VictoriaMetrics and InfluxDB, and prints a table."""

import argparse
import os
import sys
from pathlib import Path

from bench.process import ROOT
from bench.store import asking, fleet, reports, writing
from bench.store.setting import Setting
from bench.table import print_table

PARTS = {
    part.__name__: part
    for part in (
        writing.ingest,
        writing.size,
        asking.questions,
        asking.history,
        writing.memory,
        reports.analyses,
        fleet.fleet,
        fleet.day,
    )
}
HEADER = ["", "racklens", "VictoriaMetrics", "InfluxDB", "Ratio", "Target"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench store", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, default=ROOT / "build/bench", help="the disk to use")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part '{unknown.pop()}'")
    options.data.mkdir(parents=True, exist_ok=True)
    program = Path(os.environ.get("RACKLENS", ROOT / "build/racklens"))
    setting = Setting(program.resolve(), options.data.resolve())
    return print_table(HEADER, {name: PARTS[name](setting) for name in options.parts or PARTS})


if __name__ == "__main__":
    sys.exit(main())
