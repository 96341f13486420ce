"""Runs parts of the benchmark, then reports all the results that have been saved."""

import argparse
import sys
from pathlib import Path

from bench import plot, report
from bench.harness import Harness
from bench.options import PROGRAM, list_of, one_of, positive
from bench.parts import PARTS, Choice
from bench.process import ROOT
from bench.results import TOOLS, Results
from bench.workloads import FORMATS, ORDERS, WORKLOADS, millions

LEAST_ROWS = 50_000


def size(text: str) -> int:
    if not text.replace(".", "", 1).isdecimal() or millions(text) < LEAST_ROWS:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from {LEAST_ROWS / 1e6:g} up")
    return millions(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__, allow_abbrev=False)
    parts = [*PARTS, "report"]
    add = parser.add_argument
    add("parts", nargs="*", type=one_of(parts), metavar="PART", help=", ".join(parts))
    add("--rows", type=list_of(size), default=[], help="in millions, such as 2,10")
    for option, names in [
        ("--formats", FORMATS),
        ("--orders", ORDERS),
        ("--workloads", list(WORKLOADS)),
        ("--tools", TOOLS),
    ]:
        add(option, type=list_of(one_of(names)), default=names, help=f"some of {','.join(names)}")
    add("--workers", type=list_of(positive), default=[1, 2], help="for Spark; the default is 1,2")
    add("--repeats", type=positive, default=5, help="the most runs of each; the default is 5")
    add("--data", type=Path, default=ROOT / "build/bench", help="where the sets are kept")
    add("--results", type=Path, help="where results are kept; the default is the data's folder")
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_arguments()
    if not PROGRAM.is_file():
        sys.exit(f"error: {PROGRAM} does not exist: build it, or set RACKLENS")
    data, folder = options.data.resolve(), options.results or options.data
    for path in (data, folder):
        path.mkdir(parents=True, exist_ok=True)
    results = Results(folder / "results.jsonl")
    harness = Harness(PROGRAM, data, results, options.repeats)
    choice = Choice(*(getattr(options, name) for name in Choice.__dataclass_fields__))
    for part in options.parts or ["matrix"]:
        if part in PARTS:
            PARTS[part](harness, choice)

    text = report.markdown(results, data)
    print(text, end="")
    (folder / "report.md").write_text(text)
    if picture := plot.svg(results):
        (folder / "scaling.svg").write_text(picture)
    for failure in harness.failures:
        print(f"failed: {failure}", file=sys.stderr)
    return 1 if harness.failures else 0


if __name__ == "__main__":
    sys.exit(main())
