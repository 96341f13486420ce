"""Sharing a store between processes, and what is kept in it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from server_process import wait_for
from store_support import DAY_S, batch, send, serials


def test_a_write_is_visible_at_once_to_other_processes(store, serve):
    writer, other = serve(), serve()
    for number in range(3):
        assert send(writer, batch(number)) == 204
        assert other.rows("max(serial)") == [[serials([number])[-1]]]
        assert store.serials() == serials(range(number + 1))
    assert store.segments == []


def test_two_servers_write_at_once_while_a_third_process_compacts(store, serve):
    servers = [serve("--seal-size", size) for size in ("3kB", "5kB")]

    def write(share):
        for number in [*range(share, 200, 4), *range(200, 220)]:
            while (status := send(servers[share % 2], batch(number))) != 204:
                assert status == 429
                time.sleep(0.05)

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, share) for share in range(4)]
        while not all(writer.done() for writer in writers):
            store.ok("store", "compact")
    for writer in writers:
        writer.result()
    assert store.serials() == serials(range(220))
    for server in servers:
        server.stop()
        assert "failed" not in server.log and "damaged" not in server.log
    store.ok("store", "compact")
    store.assert_tidy()
    assert store.tables()["probe"]["rows"] == len(serials(range(220)))


def test_a_log_is_sealed_by_age(store, serve):
    assert send(serve("--seal-age", "100ms"), batch(0)) == 204
    wait_for(lambda: store.tables()["probe"]["files"] == 2)
    assert store.serials() == serials([0])


def test_layers_are_merged_in_the_background(store, serve):
    server = serve("--seal-size", "100B")
    assert [send(server, batch(number)) for number in range(6)] == [204] * 6
    wait_for(lambda: store.select("SELECT level, rows FROM segments") == [(1, 12), (1, 12)])
    assert store.serials() == serials(range(6))


def aged(*tables: str) -> str:
    """Each table has a metric of its own name, whose value is the row's age in days."""
    now = int(time.time())
    return "".join(
        f"{table},host=n1 value={days} {now - days * DAY_S}000000000\n"
        for table in tables
        for days in (0, 5, 20, 50)
    )


def oldest(store, *tables: str) -> list[int]:
    return [int(store.rows(f"max({table})")[0][0]) for table in tables]


def test_each_table_is_kept_for_its_own_time_or_the_stores(store):
    store.load(aged("brief", "usual", "lasting"))
    store.ok("store", "keep", "30d")
    store.ok("store", "keep", "10d", "brief")
    store.ok("store", "keep", "forever", "lasting")
    assert [table["kept"] for table in store.tables().values()] == ["10d", "30d", "forever"]
    assert len(store.segments) == 12
    store.ok("store", "compact")
    assert oldest(store, "brief", "usual", "lasting") == [5, 20, 50]
    store.assert_tidy()


def test_a_server_applies_retention(store, serve):
    store.load(aged("usual"))
    store.ok("store", "keep", "10d")
    serve()
    wait_for(lambda: len(store.segments) == 2)
    assert oldest(store, "usual") == [5]


def test_retention_spares_running_jobs_and_rows_without_a_time(store, write_catalog):
    span = {"start": {"domain": "time", "as": "start"}, "end": {"domain": "time", "as": "end"}}
    datasets = {
        "jobs": {"path": "jobs.csv", "columns": {"job": {"domain": "job"}, **span}},
        "layout": {"path": "layout.csv", "columns": {x: {"domain": x} for x in ("node", "rack")}},
    }
    jobs = "job,start,end\n1,2020-01-01,2020-01-02\n2,2020-02-01,\n"
    write_catalog({"datasets": datasets}, {"jobs.csv": jobs, "layout.csv": "node,rack\nn1,r1\n"})
    store.ok("import")
    store.ok("store", "keep", "1d")
    store.ok("store", "compact")
    tables = store.tables()
    assert (tables["jobs"]["rows"], tables["jobs"]["first"]) == (1, "2020-02-01T00:00:00Z")
    assert store.rows("rack", "--by", "node") == [["n1", "r1"]]


@pytest.mark.parametrize("duration", ["90", "0d", "-1d", "soon"])
def test_keep_takes_no_duration_that_could_be_a_slip(store, duration):
    store.load(batch(0))
    store.refused("store", "keep", duration, status=2)
    assert store.tables()["probe"]["kept"] == "forever"


def test_a_dropped_table_is_gone_and_can_be_imported_again(store):
    store.load(batch(0) + aged("other"))
    for action in (["drop"], ["keep", "1d"]):
        assert "did you mean 'probe'" in store.refused("store", *action, "prob")
    store.ok("store", "drop", "probe")
    assert list(store.tables()) == ["other"]
    store.assert_tidy()
    store.ok("import", "loaded.lp")
    assert store.serials() == serials([0])


def test_only_writers_make_a_store_and_only_in_a_new_folder(store):
    for words in (["store", "info"], ["store", "compact"], ["query", "serial"]):
        assert "there is no store in" in store.refused(*words)
    assert not store.path.exists()
    store.load(batch(0))
    assert store.path.stat().st_mode & 0o777 == 0o700
    message = store.racklens.refused("import", "loaded.lp", "--store", store.path.parent)
    assert "is not a store, and is not empty" in message
