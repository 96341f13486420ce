"""A proxy on loopback, which can end TLS as a site's would, and break off at a chosen moment."""

import asyncio
import contextlib
import ssl
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path

from spark_cluster import HOST


def certificate(folder: Path, subject: str = f"IP:{HOST}") -> tuple[Path, ssl.SSLContext]:
    """A self-signed certificate, and a context that serves HTTP/2 with it."""
    public, private = folder / "certificate.pem", folder / "key.pem"
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = ["-subj", "/CN=test", "-addext", f"subjectAltName={subject}"]
    command = [*words.split(), *names, "-out", public, "-keyout", private]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(public, private)
    context.set_alpn_protocols(["h2"])
    return public, context


class Relay:
    """Passes each connection on to `port`.

    `watch` sees all that a connection's client has sent, before the latest of it is passed on.
    `allowance` sees the same, and gives how many bytes of the reply pass before the line is cut.
    """

    def __init__(
        self,
        port: int,
        tls: ssl.SSLContext | None = None,
        watch: Callable[[bytes], object] = lambda _: None,
        allowance: Callable[[bytes], int | None] = lambda _: None,
    ) -> None:
        self._port, self._tls, self._watch, self._allowance = port, tls, watch, allowance
        self.requests: list[bytearray] = []
        self.replies: list[bytearray] = []

    def __enter__(self) -> "Relay":
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(ready)], daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, ready: threading.Event) -> None:
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._join, HOST, 0, ssl=self._tls)
        self.address = f"sc://{HOST}:{server.sockets[0].getsockname()[1]}"
        ready.set()
        await self._stop.wait()
        server.close()

    async def _join(self, from_client, to_client) -> None:
        request, reply = bytearray(), bytearray()
        self.requests.append(request)
        self.replies.append(reply)

        async def forward() -> None:
            with contextlib.suppress(OSError), contextlib.closing(to_server):
                while data := await from_client.read(1 << 16):
                    request.extend(data)
                    self._watch(bytes(request))
                    to_server.write(data)

        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(to_client):
            from_server, to_server = await asyncio.open_connection(HOST, self._port)
            forwarding = asyncio.create_task(forward())
            while data := await from_server.read(1 << 16):
                allowed = self._allowance(bytes(request))
                if allowed is not None and len(reply) + len(data) > allowed:
                    to_client.write(data[: max(allowed - len(reply), 0)])
                    break
                reply.extend(data)
                to_client.write(data)
            forwarding.cancel()
