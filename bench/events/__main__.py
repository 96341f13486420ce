"""Measures the backplane through libftb, beside bare NATS, and prints a table."""

import sys

from bench.events import calls, crowds, jobs
from bench.events.setting import Setting
from bench.options import BUILD, parser_for
from bench.table import print_table

PARTS = {
    part.__name__: part
    for part in (calls.publish, calls.poll, calls.latency, crowds.crowd, crowds.storm, jobs.mpi)
}
HEADER = ["", "racklens", "Bare NATS", "Its form", "Ratio", "Target"]


def main() -> int:
    parser = parser_for("events", __doc__, PARTS)
    parser.add_argument("--scale", type=float, default=1, help="of each load, for a quick try")
    options = parser.parse_args()
    setting = Setting(BUILD, options.data, options.scale)
    return print_table(HEADER, {name: PARTS[name](setting) for name in options.parts or PARTS})


if __name__ == "__main__":
    sys.exit(main())
