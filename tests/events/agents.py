"""Agents and NATS servers as processes, on sockets and loopback ports of their own."""

import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("RACKLENS_BUILD", ROOT / "build"))
TIMEOUT_S = 120
EXCUSES = {"LSAN_OPTIONS": f"suppressions='{ROOT}/tests/events/leaks.txt':print_suppressions=0"}


def wait_until(condition, what: str = "the condition"):
    """Gives what `condition` does, once that is true."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return outcome


class Process:
    """One that can be started again, and whose log goes on."""

    def __init__(self, words, log: Path) -> None:
        self.words, self.log, self.process = [str(word) for word in words], log, None
        log.parent.mkdir(parents=True, exist_ok=True)
        log.touch()

    @property
    def said(self) -> str:
        return self.log.read_text(errors="replace")

    def launch(self, ready: str, **options) -> None:
        before, self.is_frozen = self.said.count(ready), False
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.words, stdout=log, stderr=log, **options)
        wait_until(lambda: self.said.count(ready) > before or self.process.poll() is not None)
        assert self.process.poll() is None, self.said

    def wait_to_say(self, words: str, times: int = 1) -> None:
        wait_until(lambda: self.said.count(words) >= times, f"'{words}' in {self.log}")

    def freeze(self) -> None:
        self.is_frozen = True
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)

    def thaw(self) -> None:
        self.is_frozen = False
        self.process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait(TIMEOUT_S)
        self.process = None


class Agent(Process):
    """Started at once. Its socket is in a folder of its own, since such a path must be short."""

    def __init__(self, folder: Path, *options: object, node: str = "n1") -> None:
        self.node, self.home = node, Path(tempfile.mkdtemp(prefix="rl-"))
        self.home.chmod(0o755)
        self.socket = self.home / "agent.sock"
        self.env = {"RACKLENS_SOCKET": str(self.socket)}
        words = [BUILD / "racklens-agent", "--socket", self.socket, "--node", node, *options]
        super().__init__(words, folder / f"{node}.agent.log")
        self.start()

    def start(self, **options) -> None:
        self.launch("listening at ", **{"env": os.environ | EXCUSES} | options)

    def stop(self) -> None:
        process, self.process = self.process, None
        process.terminate()
        if self.is_frozen:  # else SIGCONT could hang LeakSanitizer, which stops what it checks
            process.send_signal(signal.SIGCONT)
        try:
            assert process.wait(TIMEOUT_S) == 0, self.said
        finally:
            process.kill()

    def close(self) -> None:
        try:
            if self.process:
                self.stop()
        finally:
            shutil.rmtree(self.home)


def free_ports(count: int) -> list[int]:
    """From below those that the kernel hands out, so none is taken while a server is down."""
    ports = []
    while len(ports) < count:
        free_ports.last = 20000 + (free_ports.last + 1) % 10000
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", free_ports.last))
                ports.append(free_ports.last)
            except OSError:
                pass
    return ports


free_ports.last = os.getpid() * 101


class NatsServer(Process):
    def __init__(self, folder: Path, name: str) -> None:
        self.name, self.config = name, folder / f"{name}.conf"
        self.port, self.route_port, self.http_port = free_ports(3)
        self.url = f"nats://127.0.0.1:{self.port}"
        path = f"{os.environ['PATH']}:/usr/sbin:{ROOT}/.deps/debian/usr/sbin"
        program = shutil.which("nats-server", path=path)
        assert program, "there is no nats-server: ./run test --nats gets it"
        super().__init__([program, "--config", self.config], folder / f"{name}.log")

    def start(self) -> None:
        self.launch("Server is ready")

    def monitor(self, page: str):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self.http_port}/{page}", timeout=TIMEOUT_S) as reply:
            return json.load(reply)


class Nats:
    """A cluster with JetStream, started at once. `settings` are added to each server's file."""

    def __init__(self, folder: Path, servers: int = 1, settings: str = "") -> None:
        self.servers = [NatsServer(folder, f"hub{i}") for i in range(servers)]
        self.urls = ",".join(server.url for server in self.servers)
        for server in self.servers:
            server.config.write_text(
                f"server_name: {server.name}\n"
                f"listen: 127.0.0.1:{server.port}\n"
                f"http: 127.0.0.1:{server.http_port}\n"
                f'jetstream {{ store_dir: "{folder / server.name}", max_file_store: 4GB }}\n'
                f"{self.cluster_of(server) if servers > 1 else ''}\n{settings}\n"
            )
        try:
            for server in self.servers:
                server.start()
        except BaseException:
            self.close()
            raise

    def cluster_of(self, server: NatsServer) -> str:
        routes = [f"nats://127.0.0.1:{s.route_port}" for s in self.servers if s is not server]
        return f"cluster {{ name: c, listen: 127.0.0.1:{server.route_port}, routes: {routes} }}"

    def roll(self) -> list[bytes]:
        """The nodes that the journal lists."""
        body = '{"last_by_subj":"racklens.journal.roll"}'
        request = f"PUB $JS.API.STREAM.MSG.GET.RACKLENS r {len(body)}\r\n{body}\r\n"
        with socket.create_connection(("127.0.0.1", self.servers[0].port), TIMEOUT_S) as server:
            server.sendall(f"CONNECT {{}}\r\nSUB r 1\r\n{request}".encode())
            reply = next(line for line in server.makefile() if line.startswith("{"))
        return base64.b64decode(json.loads(reply).get("message", {}).get("data", "")).split()

    def close(self) -> None:
        for server in self.servers:
            server.kill()
