"""What checking adds to a put, and what it costs where the put does not see it."""

import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from bench.process import Failure, measure
from bench.slowdown import Slowdown
from bench.stage.setting import Setting
from bench.table import print_rows

MEGABYTES = (80, 240, 640)
WRITERS = (1, 2, 8)
SECONDS = {80: 3, 240: 6, 640: 8}  # of rounds, for each row
TARGET = 0.03
VERSIONS_OF_ROOM = 5  # the three of history, the one being checked, and the next
# Wide enough for the field of puts.c, with the detectors that training turns on.
THRESHOLDS = {"scale": 2, "low": -2, "high": 2, "limits": {"range": [0] * 4, "predict": [1] * 4}}
HEADER = (
    "MB",
    "Writers",
    "`memcpy` (ms)",
    "Put, unchecked (ms)",
    "Put, checked (ms)",
    "Added (95% interval)",
    "Under 3%",
    "To the verdict (ms)",
    "Service's CPU (ms)",
    "With no pause, unchecked and checked (ms)",
    "First put (ms)",
)


@contextmanager
def service(setting: Setting, megabytes: int, *words: object) -> Iterator[tuple[Path, int]]:
    """Its socket, in a folder whose name is short enough, and its process."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "stage.sock"
        options = ["--quiet", "--stage", socket, "--memory", f"{VERSIONS_OF_ROOM * megabytes}MB"]
        command = [setting.racklens, "stage", "serve", *options, *words]
        with subprocess.Popen(list(map(str, command))) as process:
            try:
                while not socket.exists():
                    if process.poll() is not None:
                        raise Failure("the service did not start")
                    time.sleep(0.01)
                yield socket, process.pid
            finally:
                process.terminate()


def row(setting: Setting, thresholds: Path, full_size: int, writers: int) -> list[object]:
    megabytes = max(setting.some(full_size), writers)
    with (
        service(setting, megabytes, "--thresholds", thresholds) as checking,
        service(setting, megabytes, "--no-check") as plain,
    ):
        seconds = SECONDS[full_size] * setting.scale
        program = setting.build / "bench/stage/puts"
        _, text = measure([program, megabytes, writers, seconds, *checking, *plain])
    times: dict[str, list[float]] = defaultdict(list)
    for name, figure in map(str.split, text.splitlines()):
        times[name].append(float(figure))

    def ms(name: str) -> str:
        figure = median(times[name]) * 1000
        return f"{figure:.{int(figure < 100)}f}"

    pairs = zip(times["put_on"], times["put_off"], strict=True)
    added = Slowdown.of([on / off - 1 for on, off in pairs])
    is_unsure = added.low < TARGET < added.high
    return [
        megabytes,
        writers,
        *map(ms, ["memcpy_plain", "put_off", "put_on"]),
        added,
        ("met" if added.median < TARGET else "missed") + ", in the noise" * is_unsure,
        *map(ms, ["verdict_on", "cpu_on"]),
        f"{ms('streak_off')} and {ms('streak_on')}",
        ms("first_on"),
    ]


def run(setting: Setting) -> None:
    thresholds = setting.folder / "thresholds.json"
    thresholds.write_text(json.dumps({"racklens_thresholds": 1, "variables": {"u": THRESHOLDS}}))
    print_rows(HEADER, (row(setting, thresholds, size, n) for size in MEGABYTES for n in WRITERS))
