"""One word count, with or without `racklens serve --hadoop` and its viewers."""

import contextlib
import json
import os
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from bench.process import ROOT, Failure, cpu_seconds, hear
from tests.hadoop.hadoop_cluster import Cluster, Daemon

MIB, VOCABULARY = 1 << 20, 50_000
OUR_REQUEST = re.compile(rb'"racklens/|webhdfs: \S+ GET ')  # in a master's log, or a DataNode's


@dataclass(frozen=True)
class Text:
    path: str
    words: int


@dataclass(frozen=True)
class Run:
    job_id: str
    attempts: int
    job_s: float
    job_cpu_s: float
    masters_cpu_s: float
    tracer_cpu_s: float = 0
    request_rate: float = 0

    @property
    def share(self) -> float:
        return self.tracer_cpu_s / self.job_cpu_s


@dataclass(frozen=True)
class Setting:
    OVERRIDES: ClassVar = {"dfs.blocksize": 32 * MIB, "mapreduce.task.io.sort.mb": 100}

    program: Path
    cluster: Cluster

    def write_text(self, mebibytes: int) -> Text:
        """One simulated MiB over and over, whose words are as common as Zipf's law has them."""
        ranks = range(1, VOCABULARY + 1)
        drawn = random.Random(0).choices(ranks, [1 / rank for rank in ranks], k=MIB // 4)
        words = (f"word{rank}" + ("\n" if i % 10 == 9 else " ") for i, rank in enumerate(drawn))
        piece = "".join(words)[: MIB - 1] + "\n"
        text = Text(f"/in/{mebibytes}", len(piece.split()) * mebibytes)
        self.cluster.put(text.path, piece.encode() * mebibytes)
        return text

    def warm_up(self) -> None:
        """The daemons load their classes for the first job, and for the first request."""
        self.run(self.write_text(1), viewers=1)

    def masters_cpu_s(self) -> float:
        masters = self.cluster.masters.values()
        return sum(cpu_seconds(int(master.pid_file.read_text())) for master in masters)

    def requests(self) -> int:
        daemons: list[Daemon] = [*self.cluster.masters.values(), *self.cluster.datanodes]
        return sum(len(OUR_REQUEST.findall(daemon.log.read_bytes())) for daemon in daemons)

    def count_words(self, text: Text) -> Run:
        masters_s, began = self.masters_cpu_s(), time.perf_counter()
        job = self.cluster.submit("examples.WordCount", text.path, f"/out/{time.time_ns()}")
        status = job.wait()
        seconds, masters_s = time.perf_counter() - began, self.masters_cpu_s() - masters_s
        counters = job.counters
        if status != 0 or counters["Map output records"] != text.words:
            raise Failure(f"the job did not count {text.words} words: {job.log.read_text()}")
        attempts = counters["Launched map tasks"] + counters["Launched reduce tasks"]
        return Run(job.id, attempts, seconds, counters["CPU time spent (ms)"] / 1000, masters_s)

    @contextlib.contextmanager
    def beside(self, command: Sequence[object], token: str) -> Iterator[subprocess.Popen[str]]:
        """Runs a program in the cluster's network, whose loopback is not ours."""
        words = [*self.cluster.enter, *map(str, command)]
        env, pipe = {**os.environ, "RACKLENS_ADMIN_TOKEN": token}, subprocess.PIPE
        with subprocess.Popen(words, cwd=ROOT, env=env, stdin=pipe, stdout=pipe, text=True) as it:
            try:
                yield it
            finally:
                it.terminate()

    def serving(self, text: Text) -> list[object]:
        """The command for a server with a new store."""
        cluster, folder = self.cluster, Path(tempfile.mkdtemp(dir=self.cluster.folder))
        traced = {
            "namenode": cluster.namenode,
            "resourcemanager": cluster.resourcemanager,
            "history_server": cluster.history,
            "user": cluster.user,
            "paths": [text.path],
        }
        (folder / "hadoop.yaml").write_text(json.dumps({"version": 1, "clusters": {"it": traced}}))
        files = "--store", folder / "store", "--hadoop", folder / "hadoop.yaml"
        return [self.program, "serve", "--listen", "127.0.0.1:0", *files]

    def run(self, text: Text, viewers: int) -> Run:
        """With no viewers there is no tracer either."""
        if not viewers:
            return self.count_words(text)
        token = secrets.token_hex()
        with self.beside(self.serving(text), token) as server:
            url = hear(server, "the server").split()[2]
            command = [sys.executable, "-m", "bench.hadoop.viewers", url, viewers]
            with self.beside(command, token) as crowd:
                hear(crowd, "a viewer")
                requests, cpu_s, began = self.requests(), cpu_seconds(server.pid), time.monotonic()
                run = self.count_words(text)
                print(run.job_id, file=crowd.stdin, flush=True)
                seen = json.loads(hear(crowd, "a viewer"))
                seconds, cpu_s = time.monotonic() - began, cpu_seconds(server.pid) - cpu_s
                requests = self.requests() - requests
        if seen != [run.attempts] * viewers:
            raise Failure(f"the job had {run.attempts} attempts, but the viewers saw {seen}")
        return replace(run, tracer_cpu_s=cpu_s, request_rate=requests / seconds)
