"""Builds what suite.txt needs in build-threads/, and runs it under ThreadSanitizer.

check.py                      the suite
check.py tests/server -k tls  other end-to-end tests, as pytest is told
"""

import ctypes
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import reports

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-threads"
CORES = len(os.sched_getaffinity(0))
TARGETS = (
    "racklens racklens-agent threads_plant store_faulty_disk event_client ftb_play stage_client"
)
PLANTS = {"killed": "data race", "duckdb": "data race", "locks": "lock-order-inversion"}
# The logs decide, since nobody sees the status of a process that is killed or detached. A race of
# DuckDB's must not silence a later one at its address. By default any write to a file or socket
# would order all before it with all after any read, which in a server is nearly everything.
OPTIONS = (
    "exitcode=0 suppress_equal_addresses=0 io_sync=0"
    " history_size=4 second_deadlock_stack=1 atexit_sleep_ms=0"
)
ADDR_NO_RANDOMIZE = 0x40000


@dataclass(frozen=True)
class Part:
    layers: list[str]
    words: list[str]  # a unit test's target, or arguments for pytest

    @property
    def target(self) -> str | None:
        return self.words[0] if self.words[0].endswith("_test") else None

    @property
    def command(self) -> list[str]:
        if self.target:
            return [str(BUILD / "tests" / self.target.replace("_", "/", 1))]
        return [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *self.words]


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    faults: list[str]

    @property
    def is_clean(self) -> bool:
        return self.status == 0 and not self.faults


def suite() -> list[Part]:
    text = Path(__file__).with_name("suite.txt").read_text().replace("\\\n", " ")
    rows = (line.split("|") for line in text.splitlines() if line and line[0] != "#")
    return [Part(layers.split(), shlex.split(words)) for layers, words in rows]


def watch(command: list[str]) -> Outcome:
    """Runs it, and gathers the reports of every process that it starts."""
    with tempfile.TemporaryDirectory(prefix="racklens-threads-") as folder:
        os.chmod(folder, 0o1733)  # some tests run racklens as another user
        result = subprocess.run(
            command,
            cwd=ROOT,
            env={
                **os.environ,
                "RACKLENS": str(BUILD / "racklens"),
                "RACKLENS_BUILD": str(BUILD),
                "TSAN_OPTIONS": f"{OPTIONS} log_path='{folder}/log'",
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
        logs = [log.read_text(errors="replace") for log in Path(folder).iterdir()]
    return Outcome(
        result.returncode, result.stdout, [f for log in logs for f in reports.faults(log)]
    )


def notices(plant: str) -> bool:
    outcome = watch([str(BUILD / "tests/threads/plant"), plant])
    found = any(PLANTS[plant] in fault for fault in outcome.faults)
    if outcome.status == 0 and found and not outcome.is_clean:
        return True
    print(
        f"The planted fault '{plant}' was not noticed.", outcome.output, *outcome.faults, sep="\n"
    )
    return False


def passes(part: Part) -> bool:
    began_s = time.monotonic()
    outcome = watch(part.command)
    verdict = "ok" if outcome.is_clean else "FAILED"
    lines = [f"{verdict:6} {time.monotonic() - began_s:4.0f} s  {' '.join(part.layers)}"]
    if not outcome.is_clean:
        lines += [shlex.join(part.command), outcome.output, *outcome.faults]
    print("\n".join(lines), flush=True)
    return outcome.is_clean


def main(words: list[str]) -> int:
    parts = [Part(words, words)] if words else suite()
    targets = [*TARGETS.split(), *(part.target for part in parts if part.target)]
    build = ["cmake", "--build", BUILD, "--parallel", str(CORES), "--target", *targets]
    if subprocess.run(build, check=False).returncode:
        return 1
    # As `setarch -R`: with more than 28 random bits in addresses, ThreadSanitizer cannot start.
    # A container may forbid this, and most do not need it.
    ctypes.CDLL(None).personality(ADDR_NO_RANDOMIZE)
    if not all(map(notices, PLANTS)):
        return 1
    with ThreadPoolExecutor(CORES) as pool:
        return 0 if all(list(pool.map(passes, parts))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
