"""What 10,000 separate agents cost one server, and what a day of their samples takes on disk."""

import asyncio
import http.client
import os
import re
import resource
import ssl
import statistics
import subprocess
import time
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.process import Failure
from bench.store.agents import INTERVAL_S, Fleet, Sample, stamped
from bench.store.asking import asked
from bench.store.load import START_S
from bench.store.servers import Racklens, bytes_in
from bench.store.setting import Setting
from bench.table import Row

AGENTS = 10_000
TURNS = 7
DAY_NODES, DAY_TURNS = 4, 86_400 // INTERVAL_S
QUESTIONS = {
    "every node's memory": ["memory_used", "--by=node", "--from=-1m"],
    "one node's CPUs": ["cpu_utilization", "--by=cpu", "--where=node=n00007"],
}


class SecureRacklens(Racklens):
    def __init__(self, folder: Path, program: Path) -> None:
        super().__init__(folder, program)
        certificate, key = folder / "cert.pem", folder / "key.pem"
        words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a"
        words += " -addext subjectAltName=IP:127.0.0.1"
        command = ["openssl", *words.split(), "-keyout", str(key), "-out", str(certificate)]
        subprocess.run(command, check=True, capture_output=True)
        self.flags = ["--tls-cert", certificate, "--tls-key", key]
        self.tls = ssl.create_default_context(cafile=certificate)
        self.tls.set_ecdh_curve("X25519")  # OpenSSL's first choice, unless a site has its own

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=600, context=self.tls)


def cpu_seconds(task: Path) -> float:
    return sum(map(int, (task / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def is_nice(thread: Path) -> bool:
    """The first such thread of a server is the one that merges."""
    return (thread / "stat").read_text().split()[18] == "10"


@dataclass(frozen=True)
class Reading:
    """The server's counts at one moment."""

    at_s: float
    cpu_s: float
    merging_s: float
    descriptors: int
    written_bytes: int
    metrics: dict[str, float]

    @classmethod
    def of(cls, server: Racklens) -> "Reading":
        process = Path(f"/proc/{server.process.pid}")
        threads = (process / "task").iterdir()  # oldest first
        metrics = re.findall(r"(?m)^racklens_(\w+) (\S+)", server.fetch("/metrics").decode())
        return cls(
            time.time(),
            cpu_seconds(process),
            cpu_seconds(next(filter(is_nice, threads))),
            len(os.listdir(process / "fd")),
            int(re.findall(r"(?m)^write_bytes: (\d+)", (process / "io").read_text())[0]),
            {name: float(number) for name, number in metrics},
        )


def watch(server: Racklens, start_s: int) -> tuple[list[Reading], dict[str, list[float]]]:
    """Takes a reading at the start of each turn, and asks each question in its course."""
    readings: list[Reading] = []
    seconds: dict[str, list[float]] = {name: [] for name in QUESTIONS}
    for turn in range(TURNS + 1):
        time.sleep(max(0, start_s + turn * INTERVAL_S - 0.5 - time.time()))
        readings.append(Reading.of(server))
        for name, words in QUESTIONS.items() if len(readings) <= TURNS else ():
            time.sleep(INTERVAL_S / 5)
            request, began = asked(server, *words), time.perf_counter()
            server.fetch(request.route, request.body)
            seconds[name].append(time.perf_counter() - began)
    return readings, seconds


def check_rows(server: Racklens, expected: int) -> None:
    rows = asked(server, "count(node_load)").answer()["rows"][0][0]
    if rows != expected:
        raise Failure(f"the store has {rows} of {expected} samples")


def figure(what: str, text: str) -> Row:
    return Row(what, [text], "")


def costs(readings: Sequence[Reading]) -> Iterator[Row]:
    first, last = readings[0], readings[-1]
    seconds = last.at_s - first.at_s
    rise = {name: last.metrics[name] - first.metrics[name] for name in first.metrics}
    yield figure("Values a second", f"{rise['values_written_total'] / seconds:,.0f}")
    yield figure("Series", f"{last.metrics['series']:,.0f}")
    yield figure("The server's CPU", f"{(last.cpu_s - first.cpu_s) / seconds:.2f} cores")
    yield figure("Of that, merging", f"{(last.merging_s - first.merging_s) / seconds:.2f} cores")
    yield figure("Descriptors, at most", f"{max(each.descriptors for each in readings):,}")
    yield figure("Written to the log", f"{rise['log_bytes_total'] / seconds / 1e6:.1f} MB/s")
    written = (last.written_bytes - first.written_bytes) / seconds
    yield figure("Written to disk in all", f"{written / 1e6:.1f} MB/s")
    yield figure("Syncs of the log", f"{rise['syncs_total'] / seconds:.0f} a second")
    yield figure("Seals, and merges", f"{rise['seals_total']:.0f}, {rise['compactions_total']:.0f}")
    unsealed = max(each.metrics["unsealed_logs"] for each in readings)
    yield figure("Logs not yet sealed, at most", f"{unsealed:.0f}")


def steady(server: SecureRacklens, sample: Sample) -> Iterator[Row]:
    """With the default limits, and a token that names every node."""
    body = b'{"name": "agents", "scope": "write:n[00000-%05d]"}' % (AGENTS - 1)
    token = re.findall(r"rl_[\w-]+", server.fetch("/api/v1/tokens", body).decode())[0]
    with closing(Fleet(sample, AGENTS, TURNS, token)) as agents, ThreadPoolExecutor(1) as pool:
        shape = f"{sample.rows} lines, {len(sample.start):,} values, {agents.body_bytes:,} bytes"
        yield figure(f"A sample of each of {AGENTS:,} agents", shape)
        asyncio.run(agents.connect(server.port, server.tls))
        connecting_ms = 1000 * Reading.of(server).cpu_s / AGENTS
        yield figure("CPU for a new connection and its first sample", f"{connecting_ms:.1f} ms")
        start_s = int(time.time()) + 2
        watching = pool.submit(watch, server, start_s)
        asyncio.run(agents.run(start_s))
        readings, seconds = watching.result()
    median, high, longest = 1000 * np.percentile(agents.waits_s, [50, 99, 100])
    yield Row(
        "Until a sample is on disk: median, 99th percentile, longest",
        [f"{median:.0f}, {high:.0f}, {longest:.0f} ms"],
        "",
        "within the interval",
        longest < 1000 * INTERVAL_S,
    )
    yield from costs(readings)
    yield figure("The server's peak memory", f"{server.peak_bytes() / 1e6:.0f} MB")
    for name, times in seconds.items():
        spread = f"{statistics.median(times):.2f}, {max(times):.2f} s"
        yield figure(f"A question on {name}: median, longest", spread)
    check_rows(server, AGENTS * (TURNS + 1))


def fleet(setting: Setting) -> Iterator[Row]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most_files < 1.5 * AGENTS:
        raise Failure(f"it needs {1.5 * AGENTS:.0f} open files, and `ulimit -Hn` is {most_files}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with setting.scratch() as folder, SecureRacklens(folder / "server", setting.program) as server:
        yield from steady(server, Sample(setting.program.with_name("racklens-agent"), folder))


def day(setting: Setting) -> Iterator[Row]:
    """A finished day is sorted by node, so a few nodes take as much each as many do."""
    with setting.scratch() as folder:
        sample = Sample(setting.program.with_name("racklens-agent"), folder)
        with setting.racklens(folder) as server:
            nodes = [sample.values(node) for node in range(DAY_NODES)]
            for first in range(0, DAY_TURNS, 60):
                bodies = (
                    stamped(next(values), node, START_S + turn * INTERVAL_S)
                    for node, values in enumerate(nodes)
                    for turn in range(first, first + 60)
                )
                server.fetch("/write", b"".join(bodies))
            check_rows(server, DAY_NODES * DAY_TURNS)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        server.compact()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        sizes = {table.name: bytes_in(table) for table in (server.data / "tables").iterdir()}
        whole = server.size()
    spooled = zlib.compress(stamped(next(nodes[0]), 0, START_S), zlib.Z_BEST_SPEED)
    yield figure("A sample in an agent's spool", f"{len(spooled) / 1e3:.1f} kB")
    values = DAY_NODES * DAY_TURNS * len(sample.start)
    size = f"{whole / DAY_NODES / 1e6:.1f} MB, {whole / values:.2f} bytes a value"
    yield figure("A node's finished day", size)
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True)[:5]:
        yield figure(f"Of that, `{name}`", f"{sizes[name] / DAY_NODES / 1e6:.2f} MB")
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    yield figure("CPU to finish it", f"{cpu_s / DAY_NODES:.2f} s")
