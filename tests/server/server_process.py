"""A real `racklens serve` on a free loopback port.

with Server(program, folder / "store", "--seal-age", "1s") as server:
    assert server.write("mem,host=n1 free=1i 1", precision="s").status == 204
    server.kill()
    server.start()
    rows = server.rows("memory_free", "--by", "node")
"""

import http.client
import json
import os
import signal
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

ADMIN_TOKEN = "token-of-the-tests-administrator"
PATIENCE_S = 120


def wait_for(condition: Callable[[], object], patience_s: float = PATIENCE_S):
    """Gives the first true value of `condition`."""
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @classmethod
    def of(cls, response: http.client.HTTPResponse) -> "Reply":
        return cls(response.status, response.headers, response.read().decode())

    @classmethod
    def on(cls, connection: socket.socket) -> "Reply":
        response = http.client.HTTPResponse(connection)
        response.begin()
        return cls.of(response)

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    """Starts at once. With no `admin_token` it has whatever the store holds."""

    def __init__(
        self,
        program: Path,
        store: Path,
        *flags: object,
        admin_token: str | None = ADMIN_TOKEN,
        ca_file: Path | None = None,
        port: int = 0,
    ):
        self.store = store
        self.token = admin_token
        address = f"127.0.0.1:{port}"
        self._command = [program, "serve", "--store", store, "--listen", address, *flags]
        self._ca_file = ca_file
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.start()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *failure) -> None:
        if self.process.poll() is None:
            self.stop()
        status, log = self.process.returncode, self.log
        self._log.close()
        assert status in (0, -signal.SIGKILL), log

    def start(self) -> None:
        """Each start has another port, unless one was given."""
        env = {name: text for name, text in os.environ.items() if not name.startswith("RACKLENS_")}
        self.process = subprocess.Popen(
            list(map(str, self._command)),
            env=env | ({"RACKLENS_ADMIN_TOKEN": self.token} if self.token else {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )
        with self.process.stdout as stdout:
            self.announcement = os.read(stdout.fileno(), 4096).decode()
        assert self.announcement.startswith("listening on "), (self.process.wait(), self.log)
        self.url = self.announcement.split()[2]
        self.port = urlsplit(self.url).port

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, self.log

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def log(self) -> str:
        return os.pread(self._log.fileno(), 1 << 20, 0).decode(errors="replace")

    def connect(self) -> http.client.HTTPConnection:
        if not self._ca_file:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        context = ssl.create_default_context(cafile=self._ca_file)
        return http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=PATIENCE_S, context=context
        )

    def open_socket(self, sent: str = "") -> socket.socket:
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE_S)
        connection.sendall(sent.encode())
        return connection

    def request(
        self,
        method: str,
        path: str,
        body=None,
        *,
        token: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """A dict is sent as JSON. `token` is by default the administrator's, and "" for none."""
        token = self.token if token is None else token
        body = json.dumps(body) if isinstance(body, dict) else body
        connection = self.connect()
        try:
            connection.request(
                method,
                path,
                body.encode() if isinstance(body, str) else body,
                {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})},
            )
            return Reply.of(connection.getresponse())
        finally:
            connection.close()

    def get(self, path: str, **options) -> Reply:
        return self.request("GET", path, **options)

    def write(self, lines, precision: str = "s", route: str = "/api/v2/write", **options) -> Reply:
        return self.request(
            "POST", f"{route}?{urlencode({'precision': precision})}", lines, **options
        )

    def ask(self, *words: str, route: str = "/api/v1/query", **options) -> Reply:
        return self.request("POST", route, {"words": words}, **options)

    def rows(self, *words: str, **options) -> list[list]:
        reply = self.ask(*words, **options)
        assert reply.status == 200, reply.text
        return reply.json["rows"]

    def add_token(self, name: str, scope: str, **more: str) -> str:
        reply = self.request("POST", "/api/v1/tokens", {"name": name, "scope": scope, **more})
        assert reply.status == 201, reply.text
        return reply.json["token"]

    def metrics(self) -> dict[str, float]:
        pairs = (line.split() for line in self.get("/metrics").text.splitlines() if line[0] != "#")
        return {name: float(value) for name, value in pairs}
