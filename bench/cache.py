"""Times a second question over cached CSV files beside the same question over Parquet files.

usage: python3 -m bench.cache RACKLENS CSV_SET PARQUET_SET

The sets are folders of the benchmark's simulated centre, with the same number of rows.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROUNDS = 3
FIRST = "max(cpu_power)"
SECONDS = ("cpu_power --by rack", "cpu_power --by application", "rate(bytes_read) --by node")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(program: Path, csv_set: Path, parquet_set: Path) -> None:
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def ask(question: str, way: str, folder: Path, flag: str, cache: Path) -> str:
        began = cpu_seconds()
        answer = subprocess.check_output(
            [program, "query", *question.split(), flag, "--catalog", folder / "racklens.yaml"],
            env={**os.environ, "XDG_CACHE_HOME": str(cache)},
            stderr=subprocess.DEVNULL,
            text=True,
        )
        times[question][way].append(cpu_seconds() - began)
        return answer

    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            parsed, cache = Path(scratch, "parsed"), Path(scratch, "cache")
            ask(FIRST, "CSV", csv_set, "--no-cache", parsed)
            ask(FIRST, "CSV, cold cache", csv_set, "--cache", parsed)
            for question in SECONDS:
                shutil.copytree(parsed, cache)
                answers = {
                    ask(question, "CSV", csv_set, "--no-cache", cache),
                    ask(question, "Parquet", parquet_set, "--no-cache", cache),
                    ask(question, "second", csv_set, "--cache", cache),
                    ask(question, "repeated", csv_set, "--cache", cache),
                }
                if len(answers) != 1:
                    sys.exit(f"the answers to '{question}' differ")
                shutil.rmtree(cache)

    print(f"CPU seconds, the median of {ROUNDS}")
    for question, ways in times.items():
        medians = (f"{way} {statistics.median(each):.2f}" for way, each in ways.items())
        print(f"{question}: {'; '.join(medians)}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
