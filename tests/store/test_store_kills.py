"""Nothing acknowledged is lost or doubled, whenever a process is killed.

Most kills come from the faulty disk, a random number of calls after a phase has begun, so that they
fall between and amid the calls that matter. The rest come from outside, after a random time.
"""

import http.client
import itertools
import random
import shutil
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
from store_support import NODES, PATIENCE_S, Store, batch, send, serials

WRITERS = 3
# For each phase: the event that begins it, and about how many it has.
PHASES = {
    "writing": ("@(write|sync) */log/*.log", 12),
    "sealing": ("create */sealing", 70),
    "compacting": ("create */compacting", 150),
}
PLAN = {"writing": 50, "sealing": 60, "compacting": 50, "any time": 40}


class Writers:
    """Each sends its batch again until it is acknowledged, and never after that."""

    def __init__(self, server):
        self.server = server
        self.numbers = itertools.count()
        self.pending = [next(self.numbers) for _ in range(WRITERS)]
        self.acknowledged: list[int] = []

    def write_until_it_dies(self, writer: int, is_over: threading.Event) -> None:
        while not is_over.is_set():
            try:
                status = send(self.server, batch(self.pending[writer]))
            except (OSError, http.client.HTTPException):
                return
            assert status in (204, 429)
            if status == 204:
                self.acknowledged.append(self.pending[writer])
                self.pending[writer] = next(self.numbers)
            time.sleep(0.002 if status == 204 else 0.05)

    def check(self, store: Store) -> None:
        """A batch that was not acknowledged is there whole, or not at all."""
        found = store.serials()
        arrived = [number for number in self.pending if number * NODES in found]
        assert found == serials(self.acknowledged + arrived)


def wreckage(store: Store) -> set[str]:
    """What a dead process has left half done."""
    generations = {generation for (generation,) in store.select("SELECT generation FROM garbage")}
    ((first_log,),) = store.select("SELECT first_log FROM store")
    signs = {
        "segments half sealed": any(store.path.glob("sealing/*")),
        "segments half merged": any(store.path.glob("compacting/*")),
        "sealed segments not yet listed": -1 in generations,
        "merged segments not yet listed": -2 in generations,
        "replaced segments not yet removed": max(generations, default=0) > 0,
        "a sealed log not yet removed": int(store.logs[0].stem) < first_log,
    }
    return {sign for sign, is_there in signs.items() if is_there}


def sealed_serials(store: Store) -> list[int]:
    """As another program reads them, which would count a row in two files twice."""
    store.assert_tidy()
    return sorted(pq.read_table(store.path / "tables/probe")["serial"].to_pylist())


def kill_once(server, writers: Writers, disk, phase: str, dice: random.Random) -> None:
    is_over = threading.Event()
    if phase in PHASES:
        event, calls = PHASES[phase]
        disk.kill(event, after=dice.randrange(calls))
    with ThreadPoolExecutor(WRITERS) as pool:
        work = [pool.submit(writers.write_until_it_dies, i, is_over) for i in range(WRITERS)]
        try:
            if phase not in PHASES:
                time.sleep(dice.uniform(0, 0.15))
                server.process.kill()
            assert server.process.wait(PATIENCE_S) == -signal.SIGKILL, server.log
        finally:
            is_over.set()
    for each in work:
        each.result()
    disk.mend()


def test_a_server_is_killed_200_times(store, disk, serve, record_property):
    dice = random.Random(1)
    phases = list(Counter(PLAN).elements())
    dice.shuffle(phases)
    server = serve("--seal-size", "1kB", program=disk.program)
    writers = Writers(server)
    seen = Counter()
    for kills, phase in enumerate(phases, 1):
        disk.forget()
        kill_once(server, writers, disk, phase, dice)
        assert bool(disk.hits) == (phase in PHASES)
        seen.update(wreckage(store))
        for hit in disk.hits[:1]:
            call, path = hit.split(" ", 1)
            seen[f"at a {call} of the log"] += path.endswith(".log")
            seen[f"at a {call} of the manifest"] += "manifest.db" in path
        if kills % 25 == 0:
            writers.check(store)
        server.start()

    for number in writers.pending:
        while send(server, batch(number)) != 204:
            time.sleep(0.05)
    server.stop()
    assert "failed" not in server.log and "damaged" not in server.log
    store.ok("store", "compact")
    expected = serials(writers.acknowledged + writers.pending)
    assert sealed_serials(store) == store.serials() == expected
    record_property("kills", {"acknowledged": len(writers.acknowledged), **+seen})
    for sign in [
        "at a write of the log",
        "at a sync of the log",
        "at a write of the manifest",
        "segments half sealed",
        "segments half merged",
        "sealed segments not yet listed",
        "merged segments not yet listed",
    ]:
        assert seen[sign], seen


def moments_of(events: list[str]) -> list[int]:
    """Where to kill: before each renaming and removal, and after each run of writes to a file."""
    return [
        i
        for i, event in enumerate(events)
        if event.startswith(("rename ", "remove "))
        or (event.startswith("sync ") and events[i - 1].startswith("write "))
    ]


def events_from(disk, first: str) -> list[str]:
    events = disk.events
    return events[events.index(first) :]


def test_store_compact_is_killed_at_every_step(racklens, store, disk, serve, tmp_path):
    store.load(batch(0) + batch(1))
    server = serve()
    assert send(server, batch(1) + batch(2)) == 204
    server.stop()

    def copy(name: str) -> Store:
        shutil.copytree(store.path, tmp_path / name)
        return Store(racklens, tmp_path / name)

    trial = copy("trial")
    disk.program.ok("store", "compact", "--store", trial.path)
    seen = set()
    for moment in moments_of(events_from(disk, f"create {trial.path}/sealing")):
        victim = copy(f"victim{moment}")
        disk.kill("create */sealing", after=moment)
        result = disk.program.run("store", "compact", "--store", victim.path)
        assert result.returncode == -signal.SIGKILL
        seen |= wreckage(victim)
        assert victim.serials() == serials(range(3))
        victim.ok("store", "compact")
        assert sealed_serials(victim) == serials(range(3))
    assert len(seen) == 6, seen


def test_import_is_killed_while_it_makes_and_fills_a_store(racklens, disk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "rows.lp"
    file.write_text(batch(0) + batch(1))
    trial = tmp_path / "trial"
    disk.program.ok("import", file, "--store", trial)
    events = events_from(disk, f"create {trial}")
    moments = moments_of(events[: events.index(f"create {trial}/sealing")])
    moments += [i for i, event in enumerate(events[: moments[-1]]) if event.startswith("create ")]
    assert len(moments) > 12
    for moment in moments:
        victim = Store(racklens, tmp_path / f"victim{moment}")
        disk.kill(f"create {victim.path}", after=moment)
        result = disk.program.run("import", file, "--store", victim.path)
        assert result.returncode == -signal.SIGKILL
        victim.ok("import", file)
        assert sealed_serials(victim) == serials(range(2))
