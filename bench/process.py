"""Runs a program and measures it.

Linux starts a child's peak memory at its parent's, so whatever imports this must stay small: the
generator and the peers are programs of their own.
"""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int
    read_bytes: int


def bytes_read() -> int:
    """By this process and the children that it has waited for, from the page cache or not."""
    return int(Path("/proc/self/io").read_text().split()[1])


def measure(command: Sequence[object], env: Mapping[str, str] | None = None) -> tuple[Usage, str]:
    """Also gives the program's standard output."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        read_before, began = bytes_read(), time.perf_counter()
        with subprocess.Popen(
            [str(word) for word in command],
            cwd=ROOT,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        ) as child:
            _, status, resources = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - began
        usage = Usage(seconds, resources.ru_maxrss * 1024, bytes_read() - read_before)
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            raise Failure(f"status {child.returncode}: {errors.read().strip()}")
        return usage, output.read()


def cpu_seconds(pid: int) -> float:
    """Of all its threads, by the clock that clock_getcpuclockid gives. /proc has only ticks."""
    return time.clock_gettime(~pid << 3 | 2)


def peak_bytes(pid: int) -> int:
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert peak
    return int(peak[1]) * 1024


def hear(process: subprocess.Popen[str], who: str) -> str:
    assert process.stdout
    if not (line := process.stdout.readline()):
        raise Failure(f"{who} ended early")
    return str(line)
