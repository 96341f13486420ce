"""Each analysis of metrics over HTTP, on a day of a simulated cluster, in the agent's tables."""

import statistics
import time
import urllib.parse
from collections.abc import Iterator

import numpy as np
import polars as pl

from bench.process import Failure
from bench.store import load
from bench.store.asking import Request
from bench.store.load import JOB_NODES, NAMES, NODES, START_S
from bench.store.servers import Racklens
from bench.store.setting import Setting
from bench.store.writing import write
from bench.table import Row

HOURS, WIDTH, RUNS = 24, 406, 5
TARGETS_S = {"hour": 0.3, "day": 2.0}
MEMORY = ["MemAvailable", "Active", "AnonPages", "Mapped", "Dirty", "Writeback"]
FILES = ["read_bytes", "written_bytes", "open", "close", "create", "unlink"]
NAMED_METRICS = len(MEMORY) + len(FILES) + 5
NOT_OF_METRICS = {"staging"}

CATALOG = """
datasets:
  jobs:
    path: jobs.csv
    columns:
      job: {domain: job}
      user: {value: user}
      account: {value: account}
      nodes: {domain: node, as: list}
      submit: {domain: time, as: submit}
      start: {domain: time, as: start}
      end: {domain: time, as: end}
      cores: {value: cores}
      gpus: {value: gpus}
      gib: {value: memory_requested, units: GiB}
  layout:
    path: layout.csv
    columns: {node: {domain: node}, rack: {domain: rack}, role: {value: node_role}}
"""


def job_at(hour: int, node: int) -> str:
    """The first nodes have one job all day, and the others a new one each hour."""
    first = node - node % JOB_NODES
    return load.job_name(hour if first else 0, first)


def jobs_csv() -> str:
    lines = ["job,user,account,nodes,submit,start,end,cores,gpus,gib"]
    for hour in range(HOURS):
        for first in range(JOB_NODES if hour else 0, NODES - JOB_NODES, JOB_NODES):
            start, who = START_S + 3600 * hour, (hour + first) % 37
            end = start + 3600 * (1 if first else HOURS)
            lines.append(
                f"{job_at(hour, first)},u{who},a{who % 5},n[{first:04}-{first + JOB_NODES - 1:04}],"
                f"{start - 600},{start},{end},{32 * JOB_NODES},{JOB_NODES},{200 * JOB_NODES}"
            )
    return "\n".join(lines) + "\n"


def layout_csv() -> str:
    rows = (
        f"{name},r{i // 48},{'login' if i >= NODES - 4 else 'compute'}\n"
        for i, name in enumerate(NAMES)
    )
    return "node,rack,role\n" + "".join(rows)


def named_lines(hour: int) -> Iterator[bytes]:
    random = np.random.default_rng(hour)
    minutes = np.repeat(60 * hour + np.arange(60), NODES)
    nodes = np.tile(np.arange(NODES), 60)
    frame = pl.DataFrame(
        {
            "time": (START_S + 60 * minutes) * 1000,
            "node": pl.Series(NAMES).gather(nodes),
            "job": pl.Series([job_at(hour, node) for node in range(NODES)]).gather(nodes),
            "level": random.integers(0, 100, len(nodes)),
            "count": minutes * (nodes + 1000) + random.integers(0, 1000, len(nodes)),
        }
    )
    size, count = pl.col("level") * 2**30, pl.col("count")
    formats = {
        f"node_memory,host={{}} MemTotal={2**38}i," + ",".join(f"{x}={{}}i" for x in MEMORY): [size]
        * len(MEMORY),
        "node_filesystem,host={},filesystem=scratch " + ",".join(f"{x}={{}}i" for x in FILES): [
            count
        ]
        * len(FILES),
        "node_job,host={},job={} cpu_us={}i,memory_bytes={}i": [
            pl.col("job"),
            count * 500_000,
            size,
        ],
        "node_bmc,host={} watts={}i": [pl.col("level") + 300],
        "node_gpu,host={},gpu=0 busy_percent={}i": [pl.col("level")],
    }
    for text, cells in formats.items():
        yield "\n".join(
            frame.select(pl.format(text + " {}", "node", *cells, "time")).to_series()
        ).encode()


def fill(server: Racklens) -> None:
    """The metrics that no analysis reads repeat one minute, and only give the store its width."""
    (rest,) = load.batches(load.Cluster(1, WIDTH - NAMED_METRICS).frame(), NODES)
    starts = [line.rpartition(b" ")[0] for line in rest.splitlines()]
    for hour in range(HOURS):
        write(server, named_lines(hour))
        ends = (b" %d\n" % (1000 * (START_S + 3600 * hour + 60 * minute)) for minute in range(60))
        write(server, (end.join(starts) + end for end in ends))
    for name, text in {
        "jobs.csv": jobs_csv(),
        "layout.csv": layout_csv(),
        "c.yaml": CATALOG,
    }.items():
        (server.folder / name).write_text(text)
    server.run("import", "--catalog", server.folder / "c.yaml")
    server.compact()


def seconds(server: Racklens, name: str, arguments: dict[str, object]) -> float:
    request = Request(server, f"/api/v1/report/{name}?{urllib.parse.urlencode(arguments)}")
    for panel in request.answer()["panels"]:
        if not panel.get("answer", {}).get("rows"):
            raise Failure(f"{name} has no rows for {panel['name']}: {panel.get('lacks')}")
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        server.fetch(request.route)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def measure(server: Racklens) -> Iterator[Row]:
    ranges = {"hour": (START_S + 3600 * 12, 1), "day": (START_S, HOURS)}
    for analysis in Request(server, "/api/v1/analyses").answer()["analyses"]:
        if analysis["name"] in NOT_OF_METRICS:
            continue
        needs_job = any(p["name"] == "job" and p["required"] for p in analysis["parameters"])
        job = job_at(0, 0) if needs_job else ""
        took = {
            span: seconds(
                server, analysis["name"], {"from": start, "to": start + 3600 * hours, "job": job}
            )
            for span, (start, hours) in ranges.items()
        }
        yield Row(
            f"The analysis {analysis['name']}, for an hour and a day",
            [" and ".join(f"{each:.2f} s" for each in took.values())],
            "",
            "under 0.3 s and 2 s",
            all(took[span] < most for span, most in TARGETS_S.items()),
        )


def analyses(setting: Setting) -> Iterator[Row]:
    with setting.scratch() as folder, setting.racklens(folder) as server:
        fill(server)
        yield from measure(server)
