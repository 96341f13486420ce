"""Runs racklens or a peer on a set, checks its answer, and saves what it used."""

import hashlib
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import metadata
from pathlib import Path

from bench.answers import disagreement
from bench.process import ROOT, Failure, Usage, measure
from bench.results import PEERS, Result, Results
from bench.workloads import HEADLINE, MONTH, WORKLOADS

# A measurement is not repeated once its runs have taken this long.
PATIENCE_S = 2
HEADLINE_PATIENCE_S = 6


@dataclass
class Harness:
    program: Path
    data: Path
    results: Results
    repeats: int
    failures: list[str] = field(default_factory=list)

    @cached_property
    def build(self) -> str:
        with self.program.open("rb") as file:
            return f"racklens build {hashlib.file_digest(file, 'sha256').hexdigest()[:8]}"

    def prepare(self, set: str, workloads: Iterable[str] = ()) -> None:
        """Writes what the set lacks, and brings what the workloads read into the page cache."""
        datasets = sorted({dataset for name in workloads for dataset in WORKLOADS[name].columns})
        command = [sys.executable, "-m", "bench.sets", str(self.data), set, *datasets]
        subprocess.run(command, cwd=ROOT, check=True)
        (self.data / set / "answers").mkdir(exist_ok=True)
        for dataset in datasets:
            for path in (self.data / set).glob(f"{dataset}.*"):
                with path.open("rb", buffering=0) as file:
                    while file.read(1 << 20):
                        pass

    def answer(self, set: str, workload: str, tool: str) -> Path:
        return self.data / set / "answers" / f"{workload}.{tool}.csv"

    def run_peer(self, set: str, workload: str, tool: str) -> Usage:
        peer, task = ("duckdb", f"scan-{workload}") if tool == "scan" else (tool, workload)
        answer = self.answer(set, workload, tool)
        command = [sys.executable, "-m", f"bench.peers.by_{peer}", task, self.data / set, answer]
        try:
            usage, output = measure(command)
        except BaseException:
            answer.unlink(missing_ok=True)  # lest part of one serve as a reference
            raise
        return replace(usage, seconds=float(output))

    def references(self, set: str, workload: str) -> list[Path]:
        """The peers' answers, which are kept with the set. If there is none, one is worked out."""
        answers = [self.answer(set, workload, peer) for peer in PEERS]
        if not any(path.exists() for path in answers):
            self.run_peer(set, workload, "duckdb" if set == MONTH else "polars")
        return [path for path in answers if path.exists()]

    def run_racklens(
        self, set: str, workload: str, words: Sequence[str], env: Mapping[str, str] | None = None
    ) -> Usage:
        answer, catalog = self.answer(set, workload, "racklens"), self.data / set / "racklens.yaml"
        answer.unlink(missing_ok=True)
        usage, _ = measure([self.program, "query", *words, "--catalog", catalog, "-o", answer], env)
        for reference in self.references(set, workload):
            if problem := disagreement(answer, reference):
                raise Failure(problem)
        return usage

    def time_peer(self, set: str, workload: str, tool: str) -> None:
        package = "duckdb" if tool == "scan" else tool
        result = Result(set, workload, tool, f"{package} {metadata.version(package)}", None)
        self.record(result, lambda: self.run_peer(set, workload, tool), self.repeats)

    def time_racklens(
        self,
        set: str,
        workload: str,
        tool: str = "racklens",
        flags: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
    ) -> None:
        """With flags it runs once, since a cache would remember and the others are slow."""
        words = [*(WORKLOADS[workload].question.split() if set != MONTH else []), *flags]
        self.record(
            Result(set, workload, tool, self.build, None),
            lambda: self.run_racklens(set, workload, words, env),
            1 if flags else self.repeats,
        )

    def record(self, result: Result, run: Callable[[], Usage], repeats: int) -> None:
        title = f"{result.set} {result.workload} {result.tool}"
        patience_s = HEADLINE_PATIENCE_S if result.set == HEADLINE.name else PATIENCE_S
        runs: list[Usage] = []
        try:
            while len(runs) < repeats and sum(usage.seconds for usage in runs) < patience_s:
                runs.append(run())
        except Failure as failure:
            self.failures.append(f"{title}: {failure}")
            print(f"{title}: failed: {failure}", file=sys.stderr)
        else:
            best = min(runs, key=lambda usage: usage.seconds)
            result = replace(result, usage=best)
            print(f"{title}: {best.seconds:.2f} s, {best.peak_bytes / 1e6:.0f} MB", file=sys.stderr)
        self.results.save(result)
