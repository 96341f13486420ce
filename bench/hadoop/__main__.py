"""Times a word count on a real cluster, untraced and traced for viewers, and prints a table."""

import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.hadoop.runs import Run, Setting
from bench.options import PROGRAM, list_of, parser_for, positive
from bench.table import Row, print_table
from tests.hadoop.hadoop_cluster import Cluster

VIEWERS = NONE, FEW, MANY = 0, 1, 5
HEADER = ["", "No tracer", f"{FEW} viewer", f"{MANY} viewers", f"{MANY} over {FEW}", "Target"]


@dataclass(frozen=True)
class Target:
    words: str
    is_met: Callable[[list[float], list[float]], bool]  # given the runs with few viewers, and many


NO_TARGET = Target("", lambda *_: False)
SMALL = Target("under 2%", lambda *modes: max(map(median, modes)) < 0.02)
THE_SAME = Target("the same, or the noise", lambda few, many: min(many) <= max(few))


def spread(values: list[float], form: str) -> str:
    middle, low, high = (form.format(of(values)) for of in (median, min, max))
    return f"{middle} ({low} to {high})" if len(values) > 1 else middle


def rows(setting: Setting, mebibytes: int, repeats: int) -> Iterator[Row]:
    text = setting.write_text(mebibytes)
    runs: dict[int, list[Run]] = {viewers: [] for viewers in VIEWERS}
    for turn in range(repeats):
        for place in range(len(VIEWERS)):
            viewers = VIEWERS[(turn + place) % len(VIEWERS)]
            runs[viewers].append(setting.run(text, viewers))

    def row(what: str, of: Callable[[Run], float], form: str, target: Target = NO_TARGET) -> Row:
        values = {viewers: [of(run) for run in runs[viewers]] for viewers in VIEWERS}
        cells = [spread(each, form) if any(each) else "" for each in values.values()]
        few, many = values[FEW], values[MANY]
        return Row(
            what, cells, f"{median(many) / median(few):.2f}", target.words, target.is_met(few, many)
        )

    yield row(f"**Word count of {mebibytes} MiB**, seconds", lambda run: run.job_s, "{:.1f}")
    yield row("Its `CPU_MILLISECONDS`, in seconds", lambda run: run.job_cpu_s, "{:.1f}")
    yield row("racklens's CPU seconds", lambda run: run.tracer_cpu_s, "{:.3f}", THE_SAME)
    yield row("As a share of the job's", lambda run: run.share, "{:.2%}", SMALL)
    yield row("Requests to the cluster, a second", lambda run: run.request_rate, "{:.1f}", THE_SAME)
    yield row("CPU seconds of Hadoop's masters", lambda run: run.masters_cpu_s, "{:.1f}")


def main() -> int:
    parser = parser_for("hadoop", __doc__)
    parser.add_argument(
        "--sizes", type=list_of(positive), default=[32, 128], help="in MiB, with commas"
    )
    parser.add_argument("--repeats", type=positive, default=3, help="runs of each size and mode")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory(dir=options.data) as folder,
        Cluster(Path(folder), settings=Setting.OVERRIDES) as cluster,
    ):
        setting = Setting(PROGRAM, cluster)
        setting.warm_up()
        parts = {f"{size} MiB": rows(setting, size, options.repeats) for size in options.sizes}
        return print_table(HEADER, parts)


if __name__ == "__main__":
    sys.exit(main())
