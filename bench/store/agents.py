"""Simulated agents: each repeats a request of the real one, with its own name, time and numbers."""

import asyncio
import functools
import itertools
import random
import re
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from bench.process import Failure
from tests.agent.mock_server import MockServer, Request
from tests.collect.simulated_node import node_files, write_tree

INTERVAL_S = 10
CPUS = 128
STREAMS = 251  # of values, which the nodes share: more than a row group of their CPUs holds
CONNECTING_AT_ONCE = 16
NUMBER = re.compile(r"(?<==)([\d.]+)(i?)")

Result = TypeVar("Result")


def real_requests(agent: Path, folder: Path) -> Sequence[Request]:
    """Two in a row, for a simulated node. The very first is left out, since it has no rates."""
    trees = [write_tree(folder / str(n), node_files(n * INTERVAL_S, CPUS)) for n in range(3)]
    root, server = folder / "root", MockServer()
    root.symlink_to(trees[0])

    def move_on(_: Request) -> int:
        (folder / "next").symlink_to(trees[min(len(server.requests), 2)])
        (folder / "next").replace(root)
        return 204

    server.answer = move_on
    server.start()
    try:
        words = ["--server", server.url, "--root", root, "--node", "NODE", "--interval", "2s"]
        command = [str(word) for word in (agent, *words, "--count", 3)]
        subprocess.run(command, env={"RACKLENS_TOKEN": "TOKEN"}, check=True, capture_output=True)
    finally:
        server.stop()
    if len(server.requests) != 3 or len({len(numbers(each)) for each in server.requests[1:]}) > 1:
        raise Failure("the machine is too busy for the agent's samples to be whole")
    return server.requests[1:]


def parts(request: Request) -> list[list[str]]:
    """The series, the fields and the time of each line, in one order."""
    return sorted(line.rsplit(" ", 2) for line in request.lines)


def numbers(request: Request) -> list[float]:
    return [float(each) for _, fields, _ in parts(request) for each, _ in NUMBER.findall(fields)]


def blank(number: re.Match[str]) -> str:
    return "%di" if number[2] else "%.1f"


class Sample:
    """The simulated node's counters grow at round rates and its gauges stand still, which would
    compress too well. So each step is off by up to a half, and each gauge by up to a twentieth."""

    def __init__(self, agent: Path, folder: Path) -> None:
        first, second = real_requests(agent, folder)
        self.start = np.array(numbers(first))
        self.step = np.array(numbers(second)) - self.start
        self.rows = len(first.lines)
        self._body = "".join(
            f"{series} {NUMBER.sub(blank, fields)} TIME\n" for series, fields, _ in parts(first)
        ).encode()
        headers = [f"{name}: {text}" for name, text in first.headers.items()]
        head = "\r\n".join([f"POST {first.path} HTTP/1.1", *headers, "", ""])
        self._head = re.sub(r"(?<=Content-Length: )\d+", "%d", head).encode()

    def head(self, token: str) -> bytes:
        """With %d for the body's length."""
        return self._head.replace(b"TOKEN", token.encode())

    def values(self, seed: int) -> Iterator[bytes]:
        """The bodies of successive samples, yet to be stamped."""
        draw = np.random.default_rng(seed)
        counters = self.start + self.step * draw.uniform(0, 100_000)
        while True:
            noise = draw.uniform(-0.5, 0.5, len(counters))
            counters += self.step * (1 + noise)
            values = np.where(self.step, counters, self.start * (1 + noise / 10))
            yield self._body % tuple(values.tolist())


def stamped(body: bytes, node: int, time_s: int) -> bytes:
    return body.replace(b"NODE", b"n%05d" % node).replace(b"TIME", b"%d" % (time_s * 10**9))


async def patiently(link: ssl.SSLSocket, call: Callable[[], Result]) -> Result:
    """asyncio's own TLS would take 256 kB for each connection."""
    loop = asyncio.get_running_loop()
    while True:
        try:
            return call()
        except ssl.SSLWantReadError:
            watch, forget = loop.add_reader, loop.remove_reader
        except ssl.SSLWantWriteError:
            watch, forget = loop.add_writer, loop.remove_writer
        is_ready = asyncio.Event()
        watch(link.fileno(), is_ready.set)
        try:
            await is_ready.wait()
        finally:
            forget(link.fileno())


async def exchange(link: ssl.SSLSocket, request: bytes) -> None:
    rest = memoryview(request)
    while rest:
        rest = rest[await patiently(link, functools.partial(link.send, rest)) :]
    reply = b""
    while b"\r\n\r\n" not in reply:
        if not (piece := await patiently(link, link.recv)):
            raise ConnectionError("the server hung up")
        reply += piece
    if not reply.startswith(b"HTTP/1.1 204"):
        raise Failure(f"an agent was answered {reply[:300]!r}")


class Fleet:
    """As the real agents do, each keeps one connection, and sends at its own moment of the first
    nine tenths of the interval. They never try again, so any refusal fails the run."""

    def __init__(self, sample: Sample, nodes: int, turns: int, token: str) -> None:
        self.nodes, self.turns = nodes, turns
        self.waits_s: list[float] = []  # from when a sample was due
        self._head = sample.head(token)
        # Made beforehand, to leave the cores to the server.
        self._values = [list(itertools.islice(sample.values(n), turns + 1)) for n in range(STREAMS)]
        self.body_bytes = len(self._body(0, 1, int(time.time())))
        self._links: dict[int, ssl.SSLSocket] = {}

    def _body(self, node: int, turn: int, time_s: int) -> bytes:
        return stamped(self._values[node % STREAMS][turn], node, time_s)

    async def _send(self, node: int, turn: int, time_s: int) -> None:
        body = self._body(node, turn, time_s)
        try:
            await exchange(self._links[node], self._head % len(body) + body)
        except OSError as error:
            raise Failure(f"an agent lost its connection: {error}") from error

    async def connect(self, port: int, tls: ssl.SSLContext) -> None:
        """A few at a time, as when a cluster boots. Each sends a first sample."""
        nodes, time_s = iter(range(self.nodes)), int(time.time())

        async def one_after_another() -> None:
            for node in nodes:
                plain = socket.create_connection(("127.0.0.1", port))
                plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                plain.setblocking(False)
                link = self._links[node] = tls.wrap_socket(
                    plain, server_hostname="127.0.0.1", do_handshake_on_connect=False
                )
                await patiently(link, link.do_handshake)
                await self._send(node, 0, time_s)

        await asyncio.gather(*(one_after_another() for _ in range(CONNECTING_AT_ONCE)))

    async def run(self, start_s: int) -> None:
        async def agent(node: int) -> None:
            delay_s = 0.9 * INTERVAL_S * random.Random(node).random()
            for turn in range(self.turns):
                time_s = start_s + turn * INTERVAL_S
                await asyncio.sleep(time_s + delay_s - time.time())
                await self._send(node, turn + 1, time_s)
                self.waits_s.append(time.time() - time_s - delay_s)

        await asyncio.gather(*map(agent, range(self.nodes)))

    def close(self) -> None:
        for link in self._links.values():
            link.close()
