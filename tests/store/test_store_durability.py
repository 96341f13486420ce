"""What is on disk before a write is acknowledged, and what happens when the disk fails or fills."""

import errno
import fnmatch
from concurrent.futures import ThreadPoolExecutor

import pytest
from server_process import wait_for
from store_support import batch, send, serials

# SQLite empties and refills its -shm file, which takes no new room.
GROWTH = "@(write|create) */store/!(*-shm)"
DISK_FULL = 507


def assert_in_order(events: list[str], *patterns: str) -> None:
    rest = iter(events)
    for pattern in patterns:
        assert any(fnmatch.fnmatchcase(event, pattern) for event in rest), (pattern, events)


def leave_in_the_log(serve, *batches: int) -> None:
    server = serve()
    for number in batches:
        assert send(server, batch(number)) == 204
    server.stop()


def test_a_write_is_acknowledged_only_after_its_sync(store, disk, serve):
    server = serve(program=disk.program)
    disk.hold("sync */log/*.log")
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(send, server, batch(0))
        try:
            wait_for(lambda: disk.hits or reply.done())
            assert store.serials() == serials([0])
            assert not reply.done()
        finally:
            disk.mend()
        assert reply.result() == 204
    assert_in_order(
        disk.events,
        "create */log/*1.log",
        "sync */log",
        "write */manifest.db-wal",
        "sync */manifest.db-wal",
        "write */log/*1.log",
        "sync */log/*1.log",
    )


def test_nothing_is_removed_before_what_replaces_it_is_synced(store, disk, serve):
    leave_in_the_log(serve, 0)
    disk.program.ok("store", "compact", "--store", store.path)
    steps = ["write */{0}/0", "sync */{0}/0", "rename *_{1}_0.parquet", "sync */tables/probe"]
    steps += ["write */manifest.db-wal", "sync */manifest.db-wal", "remove *{2}"]
    assert_in_order(
        disk.events,
        *(step.format("sealing", 0, "1.log") for step in steps),
        *(step.format("compacting", 99, "_0_0.parquet") for step in steps),
    )


@pytest.mark.parametrize("file", ["log/*.log", "manifest.db-wal"])
def test_a_failed_sync_is_not_acknowledged(store, disk, serve, file):
    server = serve(program=disk.program)
    disk.fail(f"sync */{file}", errno.EIO)
    assert send(server, batch(0)) == 500
    disk.mend()
    assert send(server, batch(0) + batch(1)) == 204
    server.kill()
    assert store.serials() == serials([0, 1])


@pytest.mark.parametrize(
    "tear",
    [lambda whole: whole[:-9], lambda whole: whole[:-100] + bytes(5000)],
    ids=["cut short", "zeros after a loss of power"],
)
def test_a_torn_tail_costs_only_the_write_that_was_torn(store, serve, tear):
    leave_in_the_log(serve, 0, 1, 2)
    (log,) = store.logs
    log.write_bytes(tear(log.read_bytes()))
    assert store.serials() == serials([0, 1])
    assert "of a write that was not finished" in store.ok("store", "verify")

    leave_in_the_log(serve, 3, 2)
    assert store.serials() == serials(range(4))
    store.ok("store", "compact")
    store.assert_tidy()
    assert store.serials() == serials(range(4))


@pytest.mark.parametrize("cause", [errno.ENOSPC, errno.EDQUOT], ids=["space", "quota"])
def test_a_full_disk_refuses_writes_until_there_is_room(store, disk, serve, cause):
    server = serve(program=disk.program)
    assert send(server, batch(0)) == 204
    disk.fail(GROWTH, cause, after=2)
    statuses = [send(server, batch(number)) for number in range(1, 6)]
    assert statuses == [204, 204, DISK_FULL, DISK_FULL, DISK_FULL]
    assert send(server, batch(0, "other").replace("serial", "more")) == DISK_FULL
    assert server.rows("count(serial)") == [[len(serials(range(3)))]]
    assert store.serials() == serials(range(3))
    assert list(store.tables()) == ["probe"]

    disk.mend()
    assert send(server, batch(5)) == 204
    assert send(server, batch(0, "other").replace("serial", "more")) == 204
    server.kill()
    assert store.serials() == serials([0, 1, 2, 5])


def test_a_server_says_once_that_it_cannot_seal_and_does_so_later(store, disk, serve):
    server = serve("--seal-size", "100B", program=disk.program)
    disk.fail("write */sealing/*", errno.ENOSPC)
    assert [send(server, batch(number)) for number in range(3)] == [204] * 3
    wait_for(lambda: len(disk.hits) > 1 and "No space" in server.log)
    assert store.serials() == serials(range(3))
    disk.mend()
    wait_for(lambda: not store.tables()["probe"]["unsealed"])
    server.stop()
    assert server.log.count("No space left on device") == 1
    assert store.serials() == serials(range(3))


def test_the_disk_fills_at_one_step_after_another_of_sealing_and_compacting(store, disk, serve):
    store.load(batch(0))
    leave_in_the_log(serve, 0, 1)
    failed_in = set()
    for room in range(0, 400, 3):
        disk.forget()
        disk.fail(GROWTH, errno.ENOSPC, after=room)
        result = disk.program.run("store", "compact", "--store", store.path)
        assert store.serials() == serials(range(2))
        assert not any(store.path.glob("*ing/*"))
        if result.returncode == 0:
            break
        assert result.returncode == 1
        assert "No space left on device" in result.stderr or "the disk is full" in result.stderr
        failed_in.add(disk.hits[0].partition("/store/")[2].split("/")[0])
    assert result.returncode == 0
    assert failed_in >= {"log", "sealing", "compacting", "manifest.db-wal"}
    store.ok("store", "compact")
    store.assert_tidy()


@pytest.mark.parametrize("action", [["compact"], ["drop", "old"]], ids=["retention", "drop"])
def test_room_can_be_made_on_a_full_disk(store, disk, serve, action):
    store.load(batch(0) + batch(0, "old").replace("serial", "more"))
    leave_in_the_log(serve, 1)
    store.ok("store", "keep", "1d", "old")
    disk.fail(GROWTH, errno.ENOSPC, until="remove *.parquet")
    disk.program.ok("store", *action, "--store", store.path)
    assert disk.hits
    assert not any(store.path.glob("tables/old/*"))
    store.assert_tidy()
    assert store.serials() == serials(range(2))
