"""Measures the store beside VictoriaMetrics and InfluxDB, and prints a table."""

import sys

from bench.options import PROGRAM, parser_for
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
    options = parser_for("store", __doc__, PARTS).parse_args()
    setting = Setting(PROGRAM, options.data)
    return print_table(HEADER, {name: PARTS[name](setting) for name in options.parts or PARTS})


if __name__ == "__main__":
    sys.exit(main())
