"""A server on loopback that takes writes, and answers as a test tells it to."""

import ssl
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TIMEOUT_S = 60


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


@dataclass
class Request:
    path: str
    headers: Message
    lines: list[str]
    at: float
    status: int = 0  # until it is answered


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) < length:
            return
        request = Request(self.path, self.headers, body.decode().splitlines(), time.monotonic())
        self.server.requests.append(request)
        request.status = self.server.answer(request)
        reason = b"" if request.status == 204 else b"as the test\nwishes"
        self.send_response(request.status)
        self.send_header("Content-Length", str(len(reason)))
        if request.status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(reason)

    def log_message(self, *_) -> None:
        pass


class MockServer(ThreadingHTTPServer):
    """It has its port from the start, but refuses connections until it is started."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.answer: Callable[[Request], int] = lambda _: 204
        self.thread = threading.Thread(target=self.serve_forever, args=(0.01,))

    def use_tls(self, path: Path) -> Path:
        """Writes a new certificate to `path`, and returns that."""
        key = path.with_suffix(".key")
        words = "req -x509 -newkey ed25519 -nodes -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
        command = ["openssl", *words.split(), "-keyout", key, "-out", path]
        subprocess.run(command, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path, key)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")
        return path

    def start(self) -> None:
        self.server_activate()
        self.thread.start()

    def stop(self) -> None:
        if self.thread.is_alive():
            self.shutdown()
        self.server_close()

    def handle_error(self, *_) -> None:
        """Agents hang up when they are killed."""

    def lines(self, status: int) -> list[str]:
        """Those of the requests that got this answer, in order."""
        return [line for each in self.requests if each.status == status for line in each.lines]
