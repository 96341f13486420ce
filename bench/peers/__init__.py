"""What one would write by hand instead of asking racklens. Each peer is a program:

    python -m bench.peers.by_polars WORKLOAD FOLDER ANSWER

It writes the answer as CSV, and prints the seconds that this took once its imports were done.

The peers follow docs/questions.md for gaps, resets, shared nodes and counting each sample once.
Unlike racklens, they gather no notes, and rely on what is true of this data: no cell is missing, no
series has two samples at one time, the layout names every node, hostlists have one prefix and four
digits, and the folder's name says whether the rows are in time order.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from bench.workloads import INTERVALS_S

NODE_WINDOW_US = INTERVALS_S["bmc"] * 2_500_000
AIR_WINDOW_US = INTERVALS_S["air"] * 2_500_000

# So that neither peer has to guess a CSV file's types.
COLUMNS = {
    "layout": {"node": "text", "rack": "text"},
    "jobs": {
        "job": "integer",
        "user": "text",
        "application": "text",
        "nodes": "text",
        "cores": "integer",
        "start": "time",
        "end": "time",
    },
    "bmc": {"time": "time", "node": "text", "watts": "number"},
    "system": {"time": "time", "node": "text", "cpu_watts": "number", "read_bytes": "integer"},
    "air": {"time": "time", "rack": "text", "aisle": "text", "height": "text", "celsius": "number"},
}


def serve(answer: Callable[[str, Path, Path], None]) -> None:
    workload, folder, output = sys.argv[1:]
    began = time.perf_counter()
    answer(workload, Path(folder), Path(output))
    print(time.perf_counter() - began)
