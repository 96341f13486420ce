"""Writes tests/fuzz/seeds/log: a log with a salt of 0, and each of its records alone.

.deps/venv/bin/python tests/store/write_log_seeds.py build/racklens
"""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "server"))

from server_process import Server

SEEDS = Path(__file__).parents[1] / "fuzz/seeds/log"
FRAME_BYTES = 24
# Fields come in the order that log_fuzz.c gives them.
WRITES = {
    "dense": "t,host=n1 a=1.5,b=2i 10\nt,host=n1 a=2.5,b=3i 20\nt,host=n2 a=0,b=4i 10",
    "mixed": 't,host=n1 a="x" 10\nt,host=n1,cpu=0 a=7i,b=18446744073709551615u 10\nt b=1i 20',
    "days": "t,host=n1,cpu=1 a=1,start=5i,end=9i -10\nt,host=n2 start=5i 90000",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder)
        Server(sys.argv[1], store).stop()
        with closing(sqlite3.connect(store / "manifest.db")) as manifest, manifest:
            manifest.execute("UPDATE store SET salt = 0")
        (log,) = store.glob("log/*")
        with Server(sys.argv[1], store) as server:
            for name, lines in WRITES.items():
                start = log.stat().st_size + FRAME_BYTES
                assert server.write(lines).status == 204
                (SEEDS / name).write_bytes(log.read_bytes()[start:])
        (SEEDS / "whole").write_bytes(log.read_bytes())


if __name__ == "__main__":
    main()
