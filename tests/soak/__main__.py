"""Soaks a server and an agent, and fails if anything is lost or doubled, or does not stay flat."""

import argparse
import csv
import os
import shutil
import sys
import tempfile
from pathlib import Path

import conftest  # noqa: F401 (for its paths)

sys.path.append(str(Path(__file__).parents[2]))

from agents import BUILD
from schedule import Schedule
from soak import Soak

from tests.conftest import Program

# In a shorter run, heaps and spools are still filling when they would be compared.
LEAST_JUDGED_MINUTES = 20


def save_readings(soak: Soak, path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, soak.readings[0] if soak.readings else [])
        writer.writeheader()
        writer.writerows(soak.readings)


def report(soak: Soak) -> bool:
    """False if something grew."""
    for what, count in sorted(soak.tally.items()):
        print(f"{count:12,}  {what}")
    if soak.schedule.seconds < 60 * LEAST_JUDGED_MINUTES:
        print(f"\nflatness is not judged in under {LEAST_JUDGED_MINUTES} minutes")
        return True
    print(f"\n{'over':10}{'gauge':20}{'earlier':>9}{'later':>9}{'limit':>9}")
    comparisons = soak.comparisons()
    for period, each in comparisons:
        levels = "".join(f"{level:9.1f}" for level in (each.earlier, each.later, each.limit))
        print(f"{period:10}{each.gauge:20}{levels}  {'flat' if each.is_flat else 'GROWS'}")
    return all(each.is_flat for _, each in comparisons)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run soak", description=__doc__)
    parser.add_argument("minutes", nargs="?", type=float, default=60, help="60 by default")
    parser.add_argument("--seed", type=int, default=1, help="of the kills and of every choice")
    parser.add_argument("--readings", type=Path, default=BUILD / "soak.csv", metavar="FILE")
    options = parser.parse_args()
    if not 1 <= options.minutes <= 1440:
        parser.error("a soak takes from 1 to 1440 minutes")

    racklens = Program(Path(os.environ.get("RACKLENS", BUILD / "racklens")).resolve())
    folder = Path(tempfile.mkdtemp(prefix="racklens-soak-"))
    print(f"soaking for {options.minutes:g} minutes in {folder}, which a fault leaves", flush=True)
    soak = Soak(racklens, folder, Schedule.of(options.minutes, options.seed))
    try:
        soak.run(is_watched=True)
    finally:
        save_readings(soak, options.readings)
    if not report(soak):
        return 1
    shutil.rmtree(folder)
    return 0


sys.exit(main())
