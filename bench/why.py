"""How often `racklens why` is right, on the demo's simulation, which knows what each job lost."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.options import PROGRAM

# The checks' thresholds were set on seeds below 2000.
HELD_OUT_SEEDS = range(3001, 3011)
# Shares of a job's time that it lost. What lies between is reported, and has no target.
HEALTHY_BELOW, AFFLICTED_FROM = 0.01, 0.05
LEAST_RIGHT, MOST_ALARMS = 0.90, 0.05
BANDS = ((0.01, 0.05), (0.05, 0.10), (0.10, 0.20), (0.20, 1.0))


@dataclass(frozen=True)
class Outcome:
    seed: int
    job: str
    lost: float
    cause: str | None  # that cost it the most
    found: tuple[str, ...]
    seconds: float

    @property
    def is_right(self) -> bool:
        return self.found[:1] == (self.cause,)


def losses(folder: Path) -> dict[str, tuple[float, str | None]]:
    """Each job's share of time lost, and the chief cause."""
    jobs = json.loads((folder / "planted.json").read_text())["jobs"]
    return {
        job: (
            sum(truth["lost_s"].values()) / truth["elapsed_s"],
            max(truth["lost_s"], key=truth["lost_s"].get, default=None),
        )
        for job, truth in jobs.items()
    }


def judge(program: Path, seed: int, share: float) -> Iterator[Outcome]:
    """Diagnoses that share of a simulated day's jobs, drawn at random."""
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = Path(name)
        subprocess.run(
            [program, "demo", folder, "--seed", str(seed)], capture_output=True, check=True
        )
        truth = losses(folder)
        store = ["--store", str(folder / "store")]
        subprocess.run(
            [program, "import", "--catalog", folder / "racklens.yaml", *store],
            capture_output=True,
            check=True,
        )

        def diagnose(job: str) -> Outcome:
            words = [*store, "--format=json", "--threads=1"]
            began = time.perf_counter()
            answer = json.loads(subprocess.check_output([program, "why", job, *words]))
            found = tuple(finding["cause"] for finding in answer["findings"])
            return Outcome(seed, job, *truth[job], found, time.perf_counter() - began)

        jobs = random.Random(seed).sample(list(truth), round(share * len(truth)))
        yield from pool.map(diagnose, sorted(jobs))


def row(label: str, outcomes: Sequence[Outcome], has_cause: bool = True) -> str:
    right, alarmed = sum(o.is_right for o in outcomes), sum(bool(o.found) for o in outcomes)
    cells = [f"{count} ({count / max(len(outcomes), 1):.1%})" for count in (right, alarmed)]
    return f"| {label} | {len(outcomes)} | {cells[0] if has_cause else ''} | {cells[1]} |"


def report(outcomes: Sequence[Outcome]) -> Iterator[str]:
    healthy = [o for o in outcomes if o.lost < HEALTHY_BELOW]
    afflicted = [o for o in outcomes if o.lost >= AFFLICTED_FROM]
    yield "| Simulated jobs | Count | First finding is right | Any finding |\n|---|---|---|---|"
    yield row(f"Healthy: lost under {HEALTHY_BELOW:.0%}", healthy, has_cause=False)
    yield row(f"Afflicted: lost {AFFLICTED_FROM:.0%} or more", afflicted)
    for cause, _ in Counter(o.cause for o in afflicted).most_common():
        yield row(f"Afflicted, chiefly by `{cause}`", [o for o in afflicted if o.cause == cause])
    for low, high in BANDS:
        yield row(f"Lost {low:.0%} to {high:.0%}", [o for o in outcomes if low <= o.lost < high])
    targets = {
        f"right for {LEAST_RIGHT:.0%} of the afflicted": sum(o.is_right for o in afflicted)
        >= LEAST_RIGHT * len(afflicted),
        f"a finding for at most {MOST_ALARMS:.0%} of the healthy": sum(
            bool(o.found) for o in healthy
        )
        <= MOST_ALARMS * len(healthy),
    }
    yield ""
    for target, is_met in targets.items():
        yield f"Target, {target}: {'met' if is_met else 'MISSED'}"
    yield f"A job took {statistics.median(o.seconds for o in outcomes):.1f} s (median, one thread)"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench why", description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=list(HELD_OUT_SEEDS))
    parser.add_argument("--share", type=float, default=0.25, help="of each day's jobs (0.25)")
    parser.add_argument("--mistakes", action="store_true", help="list each on stderr")
    arguments = parser.parse_args()
    if not 0.01 <= arguments.share <= 1:
        parser.error("--share takes a number from 0.01 to 1")
    outcomes = []
    for seed in arguments.seeds:
        for outcome in judge(PROGRAM, seed, arguments.share):
            outcomes.append(outcome)
            is_missed = outcome.lost >= AFFLICTED_FROM and not outcome.is_right
            is_alarm = outcome.lost < HEALTHY_BELOW and outcome.found
            if arguments.mistakes and (is_missed or is_alarm):
                print(outcome, file=sys.stderr)
    print("\n".join(report(outcomes)))


if __name__ == "__main__":
    main()
