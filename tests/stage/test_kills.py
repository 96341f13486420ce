"""Writers, readers and services that die or freeze."""

import signal
from pathlib import Path

from staging import BYTES, LOWER, SYSTEM, TIMEOUT, UPPER, buffers, eventually, refused


def test_a_writer_killed_in_a_put_leaves_nothing_and_can_start_again(site):
    doomed = site.serve().client().define()
    doomed.call("stall", 2)
    assert doomed.put(1, LOWER, salt=7) == "stalled"
    assert len(buffers(site.service)) == 1
    doomed.kill()
    eventually(lambda: not buffers(site.service))
    assert site.listed() == []

    doomed, reader = site.client(), site.client()
    reader.get(1, wait=False)
    doomed.put(1, LOWER)
    doomed.call("stall", 2)
    assert doomed.put(1, UPPER, salt=7) == "stalled"
    doomed.kill()
    assert reader.is_waiting()
    heir = site.client().define()
    heir.put(1, LOWER)
    heir.put(1, UPPER)
    heir.kill()
    assert (reader.outcome(), reader.get(1)) == ("1", "1")


def test_frozen_and_killed_clients_hold_nobody_up(site):
    site.serve("--memory", f"{2 * BYTES}B")
    worker, writer, reader, waiter = site.client().define(), *(site.client() for _ in range(3))
    worker.put(1)
    reader.call("stall", 3)
    writer.call("stall", 3)
    assert reader.get(1) == writer.put(2) == "stalled"
    waiter.get(3, wait=False)
    waiter.process.send_signal(signal.SIGSTOP)
    for version in range(2, 8):
        worker.put(version)
        assert worker.get(version) == str(version)
        worker.call("release", "u", version)
    assert reader.resume() == "1"
    for client in (worker, writer, reader, waiter):
        client.kill()
    eventually(lambda: len(buffers(site.service)) == 1)
    assert site.held() == [7]


def test_a_killed_service_fails_its_clients_and_leaves_nothing(site):
    writer, reader, waiter, idler = site.serve().client().define(), *(site.client() for _ in "abc")
    writer.put(1)
    reader.call("stall", 3)
    writer.call("stall", 3)
    assert reader.get(1) == writer.put(2) == "stalled"
    waiter.get(9, wait=False)
    site.service.kill()
    site.service.wait()
    assert reader.resume() == "1"  # which it had in hand
    for call in (writer.resume, waiter.outcome, idler.last_clean):
        with refused(SYSTEM, f"the staging service at '{site.socket}' has ended"):
            call()
    with refused(SYSTEM, "was lost by an earlier call"):
        writer.put(2)
    with refused(SYSTEM, "Connection refused", "racklens stage serve"):
        site.client()
    for client in (writer, reader, waiter, idler):
        assert not buffers(client.process)
        assert (
            "racklens-stage (deleted)" not in Path(f"/proc/{client.process.pid}/maps").read_text()
        )

    site.serve()
    assert (site.listed(), buffers(site.service)) == ([], [])
    writer.call("open")
    writer.define().put(2)
    assert writer.get(2) == "2"


def freeze(process):
    process.send_signal(signal.SIGSTOP)
    eventually(lambda: ") T " in Path(f"/proc/{process.pid}/stat").read_text())


def test_a_time_out_holds_while_the_service_is_frozen_and_its_late_reply_is_dropped(site):
    writer, reader = site.serve().client().define(), site.client()
    writer.put(1)
    assert writer.verdict(1) == "clean"
    freeze(site.service)
    writer.put(2, timeout=0, wait=False)
    reader.get(1, timeout=50, wait=False)
    for client in (writer, reader):
        with refused(TIMEOUT, "did not answer in time"):
            client.outcome()
    site.service.send_signal(signal.SIGCONT)
    writer.put(3)
    assert reader.get(3) == "3"
    assert site.held() == [1, 3]


def test_a_frozen_service_is_an_error_even_to_those_who_would_wait_for_ever(site):
    poller, reader, newcomer = site.serve().client().define(), site.client(), site.client()
    freeze(site.service)
    reader.get(1, wait=False)
    newcomer.call("open", wait=False)
    with refused(SYSTEM, "does not answer"):
        for _ in range(6):  # a second each
            assert poller.verdict(1, timeout=0) == "pending"
    for client in (reader, newcomer):
        with refused(SYSTEM, "does not answer"):
            client.outcome()
    site.service.send_signal(signal.SIGCONT)
    assert site.listed() == []
