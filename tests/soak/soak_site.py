"""The processes that are soaked: a server with its catalog, and an agent that feeds it."""

import http.client
import json
import os
import time
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

from agents import Agent, free_ports
from ledger import DAY_S, FIRST_S, NODES, WRITERS, date_of
from server_process import ADMIN_TOKEN, Reply, wait_for
from serving import HadoopServer
from simulated_trace import write_trace
from store_support import Store

RECORDING = "job.jsonl"
# Questions and merging run at a low priority, and so can take minutes on a busy machine.
PATIENCE_S = 600
TIME, NODE = {"domain": "time"}, {"domain": "node"}
CATALOG = {
    "store": {
        "path": "store",
        "tables": {"pdu": {"columns": {"draw": {"value": "power", "units": "W"}}}},
    },
    "datasets": {
        "jobs": {
            "path": "jobs.csv",
            "columns": {
                "job": {"domain": "job"},
                "user": {"value": "user"},
                "nodes": {**NODE, "as": "list"},
                **{edge: {**TIME, "as": edge} for edge in ("start", "end")},
            },
        },
        "layout": {
            "path": "layout.csv",
            "columns": {"rack": {"domain": "rack"}, "nodes": {**NODE, "as": "list"}},
        },
    },
}


def job_of(writer: int, day: int) -> int:
    """Each rack runs one job a day."""
    return 1 + day * WRITERS + writer


def write_catalog(folder: Path, days: int, steps_a_day: int) -> Path:
    racks = [f"r{writer}n[00-{NODES - 1}]" for writer in range(WRITERS)]
    jobs = (
        f"{job_of(writer, day)},user{writer},{nodes},{date_of(day)},{date_of(day + 1)}\n"
        for day in range(days)
        for writer, nodes in enumerate(racks)
    )
    layout = (f"r{writer},{nodes}\n" for writer, nodes in enumerate(racks))
    (folder / "jobs.csv").write_text("job,user,nodes,start,end\n" + "".join(jobs))
    (folder / "layout.csv").write_text("rack,nodes\n" + "".join(layout))
    catalog = json.loads(json.dumps(CATALOG))
    catalog["store"]["tables"]["pdu"]["interval"] = f"{86400 // steps_a_day}s"
    (folder / "racklens.yaml").write_text(json.dumps(catalog))
    return folder / "racklens.yaml"


def wait_long(condition):
    return wait_for(lambda: condition() or time.sleep(0.1), PATIENCE_S)


class Interrupted(Exception):
    """The server was killed, or asked for patience. The request may be made again."""


class MortalServer(HadoopServer):
    """It comes back on the same port. Only a kill excuses a broken connection."""

    def __init__(self, program: Path, folder: Path, port: int, *flags: object) -> None:
        self.scratch, self.life, self.is_up = folder / "scratch", 0, False
        self.scratch.mkdir()
        super().__init__(program, folder / "store", *flags, port=port)

    def start(self) -> None:
        with mock.patch.dict(os.environ, TMPDIR=str(self.scratch)):
            super().start()
        self.life += 1
        self.is_up = True

    def kill(self) -> None:
        assert self.process.poll() is None, f"the server died by itself\n{self.log}"
        self.is_up = False
        super().kill()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)

    def unless_killed(self, action, *arguments, **options):
        life = self.life
        if not self.is_up:
            raise Interrupted
        try:
            return action(*arguments, **options)
        except (OSError, http.client.HTTPException) as error:
            if self.is_up and self.life == life:
                raise
            raise Interrupted("cut") from error

    def request(self, *arguments, **options) -> Reply:
        reply = self.unless_killed(super().request, *arguments, **options)
        if reply.status == 429:
            raise Interrupted("put off")
        return reply


class Site(ExitStack):
    def __init__(self, racklens, folder: Path, schedule, days: int) -> None:
        super().__init__()
        self.store, self.spool = Store(racklens, folder / "store"), folder / "spool"
        self.catalog = write_catalog(folder, days, schedule.steps_a_day)
        write_trace(folder / RECORDING, maps=40, reduces=4)
        (folder / "hadoop.yaml").write_text(json.dumps({"recordings": [RECORDING]}))
        (folder / "token").write_text(ADMIN_TOKEN)
        [port] = free_ports(1)
        with ExitStack() as started:
            options = ["--server", f"http://127.0.0.1:{port}", "--token-file", folder / "token"]
            options += ["--spool", self.spool, "--without", "ipmi,nvidia", *schedule.agent_options]
            self.agent = started.enter_context(closing(Agent(folder, *options, node="head")))
            flags = ["--catalog", self.catalog, "--hadoop", folder / "hadoop.yaml"]
            flags += ["--events", self.agent.socket, "--max", "query-time=10m"]
            flags += ["--seal-age", schedule.seal_age]
            self.server = started.enter_context(MortalServer(racklens.path, folder, port, *flags))
            self.push(started.pop_all())

    def ask_store(self, *words: str) -> list[list]:
        """With no server."""
        result = self.store.run("query", *words, "--catalog", self.catalog, "--format", "json")
        assert result.returncode == 0 and "damaged" not in result.stdout, result.stderr
        return json.loads(result.stdout)["rows"]

    def has_done_upkeep(self, first_kept_day: int) -> bool:
        """No day is past its retention, and none has many more layers than start a merge."""
        return not self.store.select(
            f"SELECT 1 FROM segments WHERE day < {FIRST_S // DAY_S + first_kept_day} UNION"
            " SELECT 1 FROM segments GROUP BY table_id, day, level HAVING count(*) > 7"
        )

    def wait_for_spooled_samples(self) -> tuple[float, float]:
        """Gives a span in which one was taken, since the first two may have been under way."""

        def sizes() -> list[int]:
            return [file.stat().st_size for file in sorted(self.spool.glob("samples*"))]

        start = time.time()
        for _ in range(3):
            before = sizes()
            wait_for(lambda before=before: sum(sizes()) > sum(before))
        return start, time.time()
