"""The three servers, each on loopback with a folder of its own."""

import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.parse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from bench.process import ROOT, Failure, peak_bytes

TOKEN = "a-token-for-the-benchmark-alone"
PATIENCE_S = 60


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return int(holder.getsockname()[1])


def peer(name: str) -> Path:
    return Path(shutil.which(name) or ROOT / ".deps/debian/usr/bin" / name)


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


class Server:
    title: str
    write_route = "/write?db=bench&precision=ms"
    headers: Mapping[str, str] = {}

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.port = free_port()
        folder.mkdir(parents=True, exist_ok=True)

    def command(self) -> Sequence[object]:
        raise NotImplementedError

    def __enter__(self) -> Self:
        with (self.folder / "log.txt").open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, self.command())),
                env={**os.environ, "RACKLENS_ADMIN_TOKEN": TOKEN},
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + PATIENCE_S
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(ConnectionError):
                self.fetch("/ping")
                return self
            time.sleep(0.05)
        self.process.kill()
        raise Failure(f"{self.title} did not start: {(self.folder / 'log.txt').read_text()}")

    def __exit__(self, *failure: object) -> None:
        self.process.terminate()
        self.process.wait()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)

    def send(self, on: http.client.HTTPConnection, route: str, body: bytes | None = None) -> bytes:
        """Tries again when told that the server is busy, as a collector would."""
        while True:
            on.request("GET" if body is None else "POST", route, body, dict(self.headers))
            reply = on.getresponse()
            content = reply.read()
            if reply.status < 300:
                return content
            if reply.status != 429:
                raise Failure(f"{self.title}: {route[:100]}: {reply.status} {content[:300]!r}")
            time.sleep(0.05)

    def fetch(self, route: str, body: bytes | None = None) -> bytes:
        with contextlib.closing(self.connect()) as connection:
            return self.send(connection, route, body)

    def peak_bytes(self) -> int:
        return peak_bytes(self.process.pid)

    def flush(self) -> None:
        """Puts what has been acknowledged on disk, if it is not there."""

    def compact(self) -> None:
        """Makes the data as small as it will get."""

    def size(self) -> int:
        """Of the data and its index, once it has stopped."""
        return bytes_in(self.data)


class Racklens(Server):
    title = "racklens"
    headers: Mapping[str, str] = {"Authorization": f"Token {TOKEN}"}

    def __init__(self, folder: Path, program: Path, catalog: str | None = None) -> None:
        super().__init__(folder)
        self.program = program
        self.flags: list[object] = []
        if catalog:
            (folder / "racklens.yaml").write_text(catalog)
            self.flags = ["--catalog", folder / "racklens.yaml"]

    def command(self) -> Sequence[object]:
        listen = f"127.0.0.1:{self.port}"
        return [self.program, "serve", "--store", self.data, "--listen", listen, *self.flags]

    def run(self, *words: object) -> None:
        command = [self.program, *words, "--store", self.data, "--quiet"]
        subprocess.run(list(map(str, command)), check=True)

    def compact(self) -> None:
        self.run("store", "compact")


class VictoriaMetrics(Server):
    title = "VictoriaMetrics"

    def command(self) -> Sequence[object]:
        return [
            peer("victoria-metrics"),
            f"-httpListenAddr=127.0.0.1:{self.port}",
            f"-storageDataPath={self.data}",
            "-retentionPeriod=100y",
            "-search.maxUniqueTimeseries=10000000",
        ]

    def flush(self) -> None:
        self.fetch("/internal/force_flush")

    def compact(self) -> None:
        self.flush()
        self.fetch("/internal/force_merge")
        for _ in range(2):
            time.sleep(2)
            while re.search(
                rb"^vm_active_\w*merges\S* [1-9]", self.fetch("/metrics"), re.MULTILINE
            ):
                time.sleep(0.5)

    def size(self) -> int:
        return bytes_in(self.data / "data") + bytes_in(self.data / "indexdb")


class InfluxDB(Server):
    title = "InfluxDB"

    def command(self) -> Sequence[object]:
        settings: dict[str, dict[str, Any]] = {
            "meta": {"dir": str(self.data / "meta")},
            "data": {
                "dir": str(self.data / "data"),
                "wal-dir": str(self.data / "wal"),
                "query-log-enabled": False,
                "cache-max-memory-size": "4g",
            },
            "monitor": {"store-enabled": False},
            "http": {"bind-address": f"127.0.0.1:{self.port}", "log-enabled": False},
        }
        lines = ["reporting-enabled = false", f'bind-address = "127.0.0.1:{free_port()}"']
        for section, values in settings.items():
            lines += [f"[{section}]", *(f"{key} = {json.dumps(x)}" for key, x in values.items())]
        (self.folder / "influxdb.conf").write_text("\n".join(lines))
        return [peer("influxd"), "-config", self.folder / "influxdb.conf"]

    def __enter__(self) -> Self:
        super().__enter__()
        self.fetch("/query?" + urllib.parse.urlencode({"q": "CREATE DATABASE bench"}), b"")
        return self
