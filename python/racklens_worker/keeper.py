"""The process that the host starts. It runs the module in a child, watches that and all that it
starts, and ends them when the host lets go of the socket, even by dying."""

import ctypes
import faulthandler
import json
import os
import re
import resource
import select
import signal
import time
from contextlib import suppress
from io import BufferedReader
from typing import NoReturn

MOST_PROCESSES = 64
TICK_MS = 25
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
# Starts the last message, since the child may have been cut off within one of its own.
LAST_WORD = b"\x1e"


def prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def read(path: str) -> list[str]:
    """The words of a file about a process, or none if that has gone."""
    with suppress(OSError), open(path) as file:
        return file.read().split()
    return []


def descendants() -> list[int]:
    """Orphans are among them, as they fall to a subreaper. Stops a little past the limit."""
    found = [os.getpid()]
    for pid in found:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                found += map(int, read(f"/proc/{pid}/task/{thread}/children"))
        if len(found) > MOST_PROCESSES + 1:
            break
    return found[1:]


def resident_bytes(pid: int) -> int:
    return sum(map(int, read(f"/proc/{pid}/statm")[1:2])) * resource.getpagesize()


class Child:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.status: int | None = None

    def has_ended(self) -> bool:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    self.status = os.waitstatus_to_exitcode(ended[1])
        return self.status is not None

    def fault(self, most_bytes: int) -> dict[str, str] | None:
        if self.has_ended() and self.status is not None:
            if self.status >= 0:
                return {"message": f"the module exited with status {self.status}"}
            return {"message": f"the module died: {signal.strsignal(-self.status)}"}
        family = {self.pid, *descendants()}
        if len(family) > MOST_PROCESSES:
            return {"message": f"the module started more than {MOST_PROCESSES} processes"}
        if sum(map(resident_bytes, family)) > most_bytes:
            return {
                "message": f"the module took more than {most_bytes / 1e6:,.0f} MB of memory",
                "hint": "$RACKLENS_MODULE_MEMORY sets the limit",
            }
        return None

    def interrupt(self) -> None:
        """Has it write down where it is, and die."""
        deadline = time.monotonic() + 2
        if not self.has_ended():
            os.kill(self.pid, signal.SIGUSR1)
        while not self.has_ended() and time.monotonic() < deadline:
            time.sleep(0.002)

    def end_family(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                for pid in descendants():
                    with suppress(ProcessLookupError, PermissionError):
                        os.kill(pid, signal.SIGKILL)
                os.wait()


def last_line_in(file: str, traceback: int) -> int:
    """Of the module, in what faulthandler wrote; or 0."""
    os.set_blocking(traceback, False)
    with suppress(BlockingIOError):
        frame = re.escape(b'File "%s", line ' % file.encode("ascii", "backslashreplace"))
        if found := re.search(frame + rb"(\d+)", os.read(traceback, 1 << 16)):
            return int(found[1])
    return 0


def run_module(stream: BufferedReader, file: str, text: str, traceback: int) -> NoReturn:
    try:
        os.setpgid(0, 0)
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
            score.write("1000")
        faulthandler.enable(traceback, all_threads=False)
        faulthandler.register(signal.SIGUSR1, traceback, all_threads=False, chain=True)
        from .orders import serve

        serve(stream, file, text)
    finally:
        os._exit(1)


def keep(stream: BufferedReader, file: str, text: str, most_bytes: int) -> NoReturn:
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    traceback, its_end = os.pipe()
    child = Child(os.fork())
    if not child.pid:
        run_module(stream, file, text, its_end)
    with suppress(OSError):
        os.setpgid(child.pid, child.pid)

    # The host closes the socket when it is done, and only shuts its half when its patience ends.
    host = select.poll()
    host.register(stream, select.POLLRDHUP)
    fault = None
    while not (events := host.poll(TICK_MS)) and not (fault := child.fault(most_bytes)):
        pass
    is_heard = not (events and events[0][1] & select.POLLHUP)
    if is_heard:
        child.interrupt()
    child.end_family()
    if is_heard:
        error = {**(fault or {}), "file": file, "line": last_line_in(file, traceback)}
        last = json.dumps({"error": error}, ensure_ascii=False).encode(errors="replace")
        with suppress(OSError):
            os.write(stream.fileno(), LAST_WORD + last + b"\n")
    os._exit(0)
