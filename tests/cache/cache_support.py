"""A simulated centre with a cache of its own, and ways to see what the cache did."""

import csv
import io
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pytest

T = 1709251200
SAMPLES = {
    "time": {"domain": "time"},
    "node": {"domain": "node"},
    "watts": {"value": "power"},
    "inlet": {"value": "inlet_temperature"},
}
LAYOUT = {"path": "layout.csv", "columns": {"node": {"domain": "node"}, "rack": {"domain": "rack"}}}
JOBS = {
    "path": "jobs.csv",
    "columns": {
        "job": {"domain": "job"},
        "nodes": {"domain": "node", "as": "list"},
        "start": {"domain": "time", "as": "start"},
        "end": {"domain": "time", "as": "end"},
    },
}
FILES = {
    "layout.csv": "node,rack\nn1,r1\nn2,r2\n",
    "jobs.csv": f"job,nodes,start,end\n1,n[1-2],{T},{T + 240}\n2,n3,{T + 60},{T + 420}\n",
}


def samples(minutes: Iterable[int] = range(10), watts: int = 100) -> str:
    """Node n draws n times `watts`. The layout lacks n3."""
    rows = (f"{T + 60 * m},n{n},{watts * n},{20 + n}\n" for m in minutes for n in (1, 2, 3))
    return "time,node,watts,inlet\n" + "".join(rows)


def rounded(text: str) -> dict:
    """The order of a sum, and so its last digits, may differ between runs."""
    return json.loads(text, parse_float=lambda number: float(f"{float(number):.9g}"))


@dataclass
class Site:
    racklens: object
    catalog: Path

    @property
    def root(self) -> Path:
        return self.catalog.parent

    @property
    def folder(self) -> Path:
        return self.root / "xdg" / "racklens"

    def words(self, question: str, *more: str) -> list:
        return ["query", "--catalog", self.catalog, "--format=json", *question.split(), *more]

    def ask(self, question: str, **options) -> dict:
        return rounded(self.racklens.ok(*self.words(question, "--cache"), **options))

    def truth(self, question: str) -> dict:
        return rounded(self.racklens.ok(*self.words(question, "--no-cache")))

    def agree(self, question: str) -> dict:
        """The answer with its notes, which must be the same with no cache, with it, and again."""
        truth = self.truth(question)
        assert self.ask(question) == truth
        assert self.ask(question) == truth
        return truth

    def listing(self) -> list[dict]:
        text = self.racklens.ok("cache", "--catalog", self.catalog, "--format=csv")
        return list(csv.DictReader(io.StringIO(text)))

    def entries(self, kind: str, subject: str = "") -> dict[Path, str]:
        """The facts file of each such entry, with what it holds."""
        found = {}
        for path in self.folder.glob("racklens-*.facts"):
            lines = path.read_text(errors="replace").split("\n")
            if lines[3] == kind and subject in lines[4]:
                found[path] = lines[4]
        return found

    def rows_files(self, kind: str, subject: str = "") -> set[tuple]:
        """Writing an entry again changes its item in this set."""
        paths = [path.with_suffix(".parquet") for path in self.entries(kind, subject)]
        return {(path, path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}

    def drop(self, kind: str, subject: str = "") -> None:
        entries = self.entries(kind, subject)
        assert entries
        for path in entries:
            path.unlink()
            path.with_suffix(".parquet").unlink(missing_ok=True)

    def start(self, question: str) -> subprocess.Popen:
        command = [self.racklens.path, *self.words(question, "--cache")]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def stopped(self, question: str, when: Callable[[int], bool], before: Callable[[], None]):
        """A run that is stopped at a moment when `when(pid)` holds. `before` precedes each try."""
        for _ in range(20):
            before()
            process = self.start(question)
            while True:
                os.kill(process.pid, signal.SIGSTOP)
                state = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                if state.si_code != os.CLD_STOPPED:
                    break
                if when(process.pid):
                    return process
                os.kill(process.pid, signal.SIGCONT)
                time.sleep(0.002)
            process.communicate()
        return pytest.fail("the run never reached that moment")


def finish(process: subprocess.Popen) -> dict:
    process.send_signal(signal.SIGCONT)
    out, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return rounded(out)
