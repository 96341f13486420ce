"""Prometheus exporters: Debian's real one, and stand-ins that misbehave."""

import os
import shutil
import socket
import subprocess
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from server_process import wait_for

UNPACKED = Path(__file__).resolve().parents[2] / ".deps/debian/usr/bin"


@pytest.fixture
def node_exporter():
    """Its port. It is handed a socket, as systemd would, so no other program can take the port."""
    program = shutil.which("prometheus-node-exporter", path=f"{UNPACKED}:{os.environ['PATH']}")
    assert program, "prometheus-node-exporter is missing: ./run test fetches it"
    flags = "--web.systemd-socket --collector.disable-defaults --collector.meminfo --collector.cpu"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f'LISTEN_PID=$$ LISTEN_FDS=1 exec "$0" {flags} 3<&0'
        with subprocess.Popen(["sh", "-c", script, program], stdin=listener) as process:
            yield listener.getsockname()[1]
            process.terminate()


class Exporter(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.add(self.path)
        status, text = {
            "/metrics": (200, "node_load1 2\n"),
            "/moved": (302, ""),
            "/page": (200, "<html>\n"),
            "/long": (200, "node_load1 3\n" * 1000),
        }.get(self.path, (200, f'node_load1{{instance="{self.path[1:]}"}} 1\n'))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def exporter():
    with HTTPServer(("127.0.0.1", 0), Exporter) as running:
        running.socket.listen(1024)
        running.paths = set()
        threading.Thread(target=running.serve_forever, args=[0.02]).start()
        yield running
        running.shutdown()


def rows_once_stored(server, *words, least=1):
    def enough():
        rows = server.ask(*words).json.get("rows", [])
        return len(rows) >= least and rows

    return wait_for(enough)


def test_the_node_exporter_is_scraped_on_the_clocks_boundaries(serve, node_exporter):
    server = serve("--scrape", f"127.0.0.1:{node_exporter}", "--scrape-every", "500ms")
    rows = rows_once_stored(server, "memory_total", "--by", "node,time", least=2)
    total = int(Path("/proc/meminfo").read_text().split()[1]) * 1024
    assert {(node, value) for node, _, value in rows} == {("127.0.0.1", total)}
    assert {datetime.fromisoformat(time).microsecond for _, time, _ in rows} <= {0, 500_000}
    assert len(server.rows("user_time", "--by", "cpu")) == os.cpu_count()
    assert server.metrics()["racklens_bad_lines_total"] == 0


def test_faulty_targets_cost_only_themselves(serve, exporter, tmp_path):
    place = f"127.0.0.1:{exporter.server_port}"
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as silent:
        targets = [f"127.0.0.1:{silent.getsockname()[1]}/{i}" for i in range(300)]
        targets += [f"http://{place}/moved", f"{place}/page # no metrics", "", f"{place}/long"]
        targets += [f"127.0.0.[1]:{exporter.server_port}"]
        (tmp_path / "targets").write_text("\n".join(targets))
        flags = ["--scrape-file", tmp_path / "targets", "--scrape-every", "1s", "--max", "body=9kB"]
        server = serve(*flags)
        wait_for(lambda: server.metrics()["racklens_scrape_targets_down"] == 303)
        assert rows_once_stored(server, "max(load_average)", "--by", "node") == [["127.0.0.1", 2]]
        assert server.metrics()["racklens_scrape_targets"] == 304
        assert "cannot scrape 127.0.0.1" in server.log
        assert "/elsewhere" not in exporter.paths


def test_many_targets_all_get_their_turn(serve, exporter, tmp_path):
    paths = {f"/{i}" for i in range(500)}
    (tmp_path / "targets").write_text(
        "".join(f"127.0.0.1:{exporter.server_port}{path}\n" for path in paths)
    )
    server = serve("--scrape-file", tmp_path / "targets", "--scrape-every", "2s")
    wait_for(lambda: server.ask("count(node)").json.get("rows") == [[len(paths)]])
    assert exporter.paths == paths


def test_a_bad_line_in_the_file_of_targets_is_named(racklens, tmp_path):
    (tmp_path / "targets").write_text("# nodes\n127.0.0.1:port\n")
    words = ["serve", "--store", "store", "--listen", "127.0.0.1:0", "--scrape-file", "targets"]
    assert "targets:2" in racklens.refused(*words, cwd=tmp_path)
