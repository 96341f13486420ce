"""A tiny site, and ways to run the program under a terminal or in the background."""

import errno
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE_S = 60

CATALOG = """\
version: 1
datasets:
  layout:
    path: layout.csv
    columns:
      node: {domain: node}
      rack: {domain: rack}
  bmc:
    path: bmc.csv
    columns:
      time: {domain: time}
      host: {domain: node}
      watts: {value: power, units: W}
"""
FILES = {
    "layout.csv": "node,rack\nn1,007\nn2,8\n",
    "bmc.csv": "time,host,watts\n"
    + "".join(
        f"2024-03-01T12:0{minute}:00Z,{host},{watts}\n"
        for minute in range(4)
        for host, watts in [("n1", 100 + 100 * minute), ("n2", 50)]
    ),
}

BY_RACK = ("query", "power", "--by", "rack")
BY_RACK_CSV = "rack,power\n007,250\n8,50\n"
ENDLESS = ("query", "power", "--sql", "SELECT max(hash(i)) FROM range(1000000000000000) t(i)")
MANY_ROWS = ("query", "power", "--sql", "SELECT i, i / 7 AS x FROM range(300000) t(i)")


def strays(folder) -> set[str]:
    """What the folder holds beyond the site."""
    return {path.name for path in folder.iterdir()} - {"racklens.yaml", *FILES}


@contextmanager
def started(racklens, *words, **options) -> Iterator[subprocess.Popen]:
    """A running process, which does not outlive the block."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    with subprocess.Popen([racklens.path, *words], env=os.environ, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Terminal:
    """A pseudo-terminal, and all that has been written to it."""

    def __init__(self, reader: int, process: subprocess.Popen):
        self.reader, self.process, self.seen = reader, process, b""

    def read(self, until: bytes | None = None) -> str:
        """Reads until `until` shows, or else until the program has closed the terminal."""
        while until is None or until not in self.seen:
            assert select.select([self.reader], [], [], PATIENCE_S)[0], f"stuck at {self.seen}"
            try:
                self.seen += os.read(self.reader, 1 << 16)
            except OSError as error:
                assert error.errno == errno.EIO and until is None, f"ended at {self.seen}"
                break
        return self.seen.decode().replace("\r\n", "\n")


@contextmanager
def on_terminal(racklens, *words, columns: int = 80, **options) -> Iterator[Terminal]:
    reader, writer = pty.openpty()
    fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    try:
        with started(racklens, *words, **{"stdout": writer, "stderr": writer, **options}) as child:
            os.close(writer)
            yield Terminal(reader, child)
    finally:
        os.close(reader)


def screen(racklens, *words, status: int = 0, **options) -> str:
    """What a whole run shows on a terminal."""
    with on_terminal(racklens, *words, **options) as terminal:
        text = terminal.read()
        assert terminal.process.wait(PATIENCE_S) == status, text
        return text
