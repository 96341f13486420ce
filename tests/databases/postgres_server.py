"""A real PostgreSQL in a temporary folder, which listens only on a socket in that folder."""

import os
import pwd
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

PORT = 54329  # only part of the socket's name
USER = "tester"
PATIENCE_S = 60


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


def programs() -> Path:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (packaged and packaged[-1])
    assert initdb, "PostgreSQL is not installed: `./run test` installs it"
    return Path(initdb).resolve().parent


@dataclass(frozen=True)
class Server:
    folder: Path
    password: str

    @property
    def address(self) -> str:
        return f"host={self.folder} port={PORT} user={USER} dbname=postgres"

    @property
    def uri(self) -> str:
        return f"postgresql://{USER}@{quote(str(self.folder), safe='')}:{PORT}/postgres"

    @property
    def environment(self) -> dict[str, str]:
        """Even an address that names no host then means this server."""
        return {
            "PGHOST": str(self.folder),
            "PGPORT": str(PORT),
            "PGPASSWORD": self.password,
            "PGPASSFILE": str(self.folder / "no-pgpass"),
        }

    def psql(self, script: str) -> subprocess.CompletedProcess[str]:
        options = ["-X", "-q", "-A", "-t", "-z", "-0", "-P", "null=NULL", "-v", "ON_ERROR_STOP=1"]
        return subprocess.run(
            [programs() / "psql", *options, self.address],
            input=script,
            env={**self.environment, "PGTZ": "UTC", "PGDATESTYLE": "ISO"},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def sql(self, script: str) -> list[str]:
        """Every cell of the results, one after another."""
        result = self.psql(script)
        assert result.returncode == 0, result.stderr
        return result.stdout.split("\0")[:-1]

    @contextmanager
    def watching(self) -> Iterator[list[str]]:
        """Afterwards holds the SELECTs of datasets' rows that the server ran meanwhile."""
        log = self.folder / "log"
        start, asked = log.stat().st_size, []
        yield asked
        text = log.read_bytes()[start:].decode()
        statements = re.findall(r"execute <unnamed>: (.*(?:\n\t.*)*)", text)
        asked += [sql for sql in statements if " AS r" in sql]

    def rows_of(self, select: str) -> int:
        return int(self.sql(f"SELECT count(*) FROM ({select}) s")[0])


@contextmanager
def running_server() -> Iterator[Server]:
    # PostgreSQL refuses to run as root, and pytest's folders are closed to other users.
    nobody = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if nobody else {}
    with tempfile.TemporaryDirectory(prefix="racklens-pg-", dir="/tmp") as name:
        server = Server(Path(name), secrets.token_hex(8))
        (server.folder / "password").write_text(server.password)
        for path in [name, server.folder / "password"] if nobody else []:
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        options = {"cwd": name, "env": {"LC_ALL": "C"}, **owner}
        initdb = [programs() / "initdb", "-D", "data", "-U", USER, "--pwfile", "password"]
        initdb += ["--auth", "scram-sha-256", "--encoding", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)

        # The last four are far from the usual, since no answer may depend on them.
        settings = {
            "listen_addresses": "",
            "unix_socket_directories": name,
            "port": PORT,
            "fsync": "off",
            "log_statement": "all",
            "TimeZone": "Asia/Kathmandu",
            "DateStyle": "German",
            "extra_float_digits": -10,
            "standard_conforming_strings": "off",
        }
        command = [programs() / "postgres", "-D", "data"]
        command += [f"--{key}={value}" for key, value in settings.items()]
        with (
            (server.folder / "log").open("ab") as log,
            subprocess.Popen(command, stdout=log, stderr=log, **options) as process,
        ):
            try:
                wait_until(lambda: process.poll() is not None or not server.psql("").returncode)
                assert process.poll() is None, (server.folder / "log").read_text()
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)
