"""A soak of some seconds, and that each of its checks fails when it should."""

import subprocess
import sys

import pytest
from flatness import Comparison, folder_gauges, process_gauges
from ledger import WRITERS, Ledger, check_events, check_samples, question
from schedule import LONG_LIFE, Schedule
from server_process import Server
from soak import Soak
from soak_site import write_catalog

LEAKER = """
import os, sys, threading
print(flush=True)
for _ in sys.stdin:
    held = bytearray(b"x") * 10**7, [os.dup(0) for _ in range(9)]
    for i in range(9):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        open(f"{i}.left", "w").close()
    print(flush=True)
"""


def test_a_brief_soak_loses_nothing(racklens, tmp_path):
    """It is too short for flatness to be judged."""
    soak = Soak(racklens, tmp_path, Schedule.brief(seed=1))
    soak.run()
    assert (soak.tally["kills"], soak.server.life) == (2, 3)
    assert soak.tally["simulated days removed"] and soak.tally["events"]


@pytest.fixture(scope="module")
def three_steps(racklens, tmp_path_factory):
    """A server that has so many of each writer's."""
    folder, ledger = tmp_path_factory.mktemp("three_steps"), Ledger(steps_a_day=2)
    catalog = write_catalog(folder, 2, ledger.steps_a_day)
    with Server(racklens.path, folder / "store", "--catalog", catalog) as server:
        lines = "".join(ledger.batch(w, step) for w in range(WRITERS) for step in range(3))
        assert server.write(lines).status == 204
        yield server


@pytest.mark.parametrize("by", ["node", "rack"])
def test_the_ledger_finds_what_is_planted(three_steps, by):
    def check(acknowledged, spoil=list):
        ledger = Ledger(steps_a_day=2)
        ledger.acknowledged = acknowledged
        ledger.check(lambda *_: spoil(answer), by)

    answer = three_steps.rows(*question(by, 0))
    check([3, 3, 2, 3])
    for fault, acknowledged, spoil in [
        ("lost", [3, 4, 3, 3], list),
        ("doubled", [3, 3, 3, 1], list),
        ("lost|wrong", [3] * 4, lambda rows: rows[:-1]),
        ("wrong", [3] * 4, lambda rows: [*rows[:-1], [*rows[-1][:3], 1, *rows[-1][4:]]]),
        ("twice", [3] * 4, lambda rows: rows + rows[-1:]),
        ("nobody wrote", [3] * 4, lambda rows: [*rows, ["r4", *rows[0][1:]]]),
    ]:
        with pytest.raises(AssertionError, match=fault):
            check(acknowledged, spoil)


def test_events_and_samples_that_are_lost_or_doubled_are_found():
    assert check_events([["1", 1], ["3", 1]], {3}) == {1, 3}
    at_10_s = "1970-01-01T00:00:10Z"
    assert check_samples([[at_10_s, 1, None]], [(9, 11)]) == [10]
    for fault, check, rows, owed in [
        ("lost", check_events, [["1", 1], ["3", 1]], {1, 2, 3}),
        ("doubled", check_events, [["1", 2]], {1}),
        ("lost", check_samples, [[at_10_s, 1, 1]], [(9, 11), (12, 15)]),
        ("doubled", check_samples, [[at_10_s, 1, 2]], []),
    ]:
        with pytest.raises(AssertionError, match=fault):
            check(rows, owed)


def test_every_gauge_sees_a_leak_but_not_a_burst(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-Ic", LEAKER], cwd=tmp_path, **pipes) as leaker:

        def read():
            leaker.stdout.readline()
            return process_gauges("its", leaker.pid) | folder_gauges("its", tmp_path)

        before = read()
        leaker.stdin.write(b"\n")
        after = read()
    assert len(before) == 4
    for gauge in before:
        assert not Comparison.of(gauge, [before] * 9, [before] + [after] * 8).is_flat
        assert Comparison.of(gauge, [before] * 9, [before] * 4 + [after] * 5).is_flat


def test_the_seed_decides_the_kills_and_none_cuts_the_long_life():
    kills_s = Schedule.of(60, seed=1).kills_s
    assert kills_s == Schedule.of(60, seed=1).kills_s != Schedule.of(60, seed=2).kills_s
    assert len(kills_s) == 62
    assert [kill for kill in kills_s if LONG_LIFE[0] < kill / 3600 < LONG_LIFE[1]] == []
