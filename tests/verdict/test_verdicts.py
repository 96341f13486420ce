"""Verdicts reach a store and the backplane, and count once. See heralds.py and fault_site.py."""

import errno
import json
import re
import socket
import subprocess
import time
from contextlib import closing, contextmanager

import pytest
from agents import TIMEOUT_S, Agent, Process, wait_until
from disk import Disk
from evidence import assert_reproduced, causes
from fault_site import DATASETS, FILES, at, write_site
from heralds import DAY, TELL, tell, verdict


def history(racklens, agent):
    words = ["history", "event_space=racklens.stage.checker", "--format", "json"]
    return list(map(json.loads, racklens.ok("events", *words, env=agent.env).splitlines()))


@pytest.mark.parametrize("ways", ["store", "agent", "both"])
def test_corruptions_are_the_same_whichever_way_they_come(
    racklens, agent, record, ask, store, tmp_path, ways
):
    tell(DAY, "" if ways == "agent" else store, "" if ways == "store" else agent.socket)
    record()
    assert ask("corruptions --by job") == [["1", 2], ["2", 1]]
    racklens.ok("import", "--catalog", write_site(tmp_path), "--store", store)
    assert ask("corruptions --by application,rack") == [["lammps", "r1", 2], ["vasp", "r2", 1]]
    assert ask("corruptions --by variable") == [["rho", 1], ["u", 2]]
    racklens.ok("store", "compact", "--store", store)
    assert ask("corruptions --by node --having corruptions>0") == [["n2", 2], ["n3", 1]]
    counts = {"store": [7, 7, 0], "agent": [3, 0, 3], "both": [7, 7, 3]}[ways]
    assert ask("count(verdict_id) count(versions_checked) count(faults)") == [counts]


def test_why_names_a_corruption_once(racklens, agent, record, ask, store, tmp_path):
    tell(DAY, store, agent.socket)
    record()
    racklens.ok("import", "--catalog", write_site(tmp_path), "--store", store)
    diagnosis = json.loads(racklens.ok("why", 1, "--store", store, "--format", "json"))
    assert causes(diagnosis) == ["corruption"]
    assert [each.get("note") for each in diagnosis["clear"] if each["cause"] == "faults"] == [None]
    (finding,) = diagnosis["findings"]
    assert finding["nodes"] == ["n2"]
    assert finding["evidence"] == (
        'n2 wrote 2 corrupt versions of "u", the last at 2024-03-01T12:40:00Z:'
        ' version 42, at the point "3,0,7".'
    )
    assert_reproduced(finding, lambda words: ask("", *words))


def test_what_a_verdict_and_its_event_say(racklens, agent, ask, store):
    lines = tell(DAY, store, agent.socket).stdout.decode().splitlines()
    assert lines[0] == "u version 40 is clean"
    events = history(racklens, agent)
    assert [(e["name"], e["severity"], e["node"], e["job"]) for e in events] == [
        ("VERSION_SUSPECT", "error", "n2", "1"),
        ("VERSION_SUSPECT", "error", "n2", "1"),
        ("VERSION_DAMAGED", "error", "n3", "2"),
    ]
    assert [event["payload"] for event in events] == lines[1::2]
    assert lines[1::2] == [
        "u version 41 is suspect: the value at 3,0,7 is 1e+30, which scores 2.5 by predict"
        " (limit 0.5)",
        "u version 42 is suspect: the value at 3,0,7 is nan, which scores inf by non_finite",
        "rho version 1 is damaged: the piece that starts at 3,0,7 fails its checksum",
    ]
    wanted = {"variable": "u", "version": "41", "point": "3,0,7", "value": "1e+30", "score": "2.5"}
    assert events[0]["details"].items() >= wanted.items()

    assert ask("versions_checked --by variable_version,verdict --where variable=u") == [
        ["40", "clean", 1],
        ["41", "clean", 1],
        ["41", "suspect", 1],
        ["42", "clean", 1],
        ["42", "suspect", 1],
    ]
    assert ask("corruptions alarm_score --by alarm_detector,alarm_value --unmatched") == [
        ["checksum", None, 1, None],
        ["non_finite", "not a number", 1, None],
        ["predict", "1e+30", 1, 2.5],
        [None, None, 0, None],
    ]
    question = "max(verdict_wait):ms max(predict_score) suspicion --where verdict=clean"
    assert ask(question) == [[20, 0.25, 0.5]]


def test_verdicts_that_agree_in_everything_all_count(agent, record, ask, store):
    for _ in ("one service", "another"):
        tell([verdict(kind="slom", score=1)] * 300 + [verdict()] * 1500, store, agent.socket)
    record()
    assert ask("corruptions versions_checked faults") == [[600, 3600, 600]]


def test_odd_values_and_names_spoil_no_answer(agent, record, ask, store):
    odd = [
        verdict(kind="predict", value="-inf", score="inf"),
        verdict(kind="predict", value=0.1, score="nan"),
        *[verdict(kind="predict", value="3e38", score="1.7e308")] * 2,
        verdict(node="né", job="j" * 64, kind="slom", score=4, variable="\udcff\x1b" + "é" * 900),
    ]
    tell(odd, store, agent.socket)
    record()
    assert ask("corruptions faults alarm_score") == [[5, 5, 4]]
    assert ask("alarm_value") == [["-inf"], ["0.1"], ["1"], ["3e+38"]]
    ((variable, job),) = [
        row[:2] for row in ask("corruptions --by variable,job --unmatched --where node=unknown")
    ]
    assert (variable[:9], job) == ("\\xff\\x1bé", None)


def test_this_node_has_its_agents_name_unless_that_would_count_it_twice(agent, record, ask, store):
    tell([verdict(node="-", kind="slom")], "", agent.socket)
    tell([verdict(node="-", kind="slom")], store, agent.socket)
    record()
    host = socket.gethostname().partition(".")[0]
    assert sorted(ask("corruptions --by node")) == sorted([["n4", 1], [host, 1]])


def test_another_checker_may_publish_alarms(racklens, agent, record, ask):
    for name in ("VERSION_SUSPECT", "VERSION_DAMAGED", "VERSION_CLEAN"):
        words = ["racklens.stage.checker", name, "--severity", "error"]
        racklens.ok("events", "publish", *words, env=agent.env)
    record()
    assert ask("corruptions count(verdict_id) --by node") == [["n4", 2, 2]]


def test_an_event_with_a_verdicts_keys_changes_its_row(racklens, agent, record, ask, store):
    tell([verdict()], store)
    ((known, _),) = ask("corruptions --by verdict_id")
    event = {"space": "racklens.stage.checker", "name": "VERSION_SUSPECT", "node": "n1"}
    event |= {"time": at("12:10"), "details": {"verdict_id": known}}
    racklens.ok("events", "publish", "-", input=json.dumps(event), env=agent.env)
    record()
    assert ask("corruptions versions_checked --by verdict") == [["suspect", 1, 1]]


def test_another_user_can_change_only_its_own_verdicts(racklens, ask, store, tmp_path):
    now_s = int(time.time())  # since only the trusted may date an event long ago
    tell([verdict(now_s * 10**6)], store)
    ((known, _),) = ask("corruptions --by verdict_id")
    (tmp_path / "tokens").write_text("bob 0123456789abcdef\n")
    options = "--listen", "127.0.0.1:0", "--listen-tokens", tmp_path / "tokens"
    with closing(Agent(tmp_path, *options)) as agent:
        address = re.search(r"tcp://\S+", agent.said)[0]
        bob = {"RACKLENS_SOCKET": address, "RACKLENS_AGENT_TOKEN": "0123456789abcdef"}

        def claim(name, verdict_id):
            event = {"space": "racklens.stage.checker", "name": name, "node": "n1"}
            event |= {"time": now_s, "details": {"verdict_id": verdict_id}}
            racklens.ok("events", "publish", "-", input=json.dumps(event), env=bob)
            racklens.ok("events", "record", "--store", store, env=agent.env)
            return dict(ask("verdict verdict_id"))

        ids = claim("VERSION_SUSPECT", known)
        assert ids["clean"] == known != ids["suspect"]
        assert claim("VERSION_DAMAGED", ids["suspect"]) == {
            "clean": known,
            "damaged": ids["suspect"],
        }


def test_each_checker_of_one_user_gives_its_ids_the_same_mark(ask, store):
    tell([verdict()], store)
    tell([verdict()], store)
    (first,), (second,) = ask("verdict_id")
    assert first[8:16] == second[8:16]


def test_a_catalogs_own_names_are_left_to_it(racklens, store, tmp_path):
    tell(DAY, store)
    own = """
  lab:
    path: lab.csv
    columns:
      node: {domain: node}
      a: {value: variable}
      b: {value: corruptions}
      c: {value: suspicion}
dimensions:
  variable: {kind: gauge}
  corruptions: {kind: label}
  suspicion: {kind: gauge, units: W}
store: store
"""
    catalog = write_site(tmp_path, DATASETS + own, FILES | {"lab.csv": "node,a,b,c\nn1,7,few,9\n"})
    assert racklens.query(catalog, "variable", "suspicion", "--by", "corruptions") == [
        ["few", "7", "9"]
    ]
    assert racklens.query(
        catalog, "sum(stage_verdicts_corruptions)", "--by", "stage_verdicts_variable"
    ) == [["rho", "1"], ["u", "2"]]


@contextmanager
def telling(program, tmp_path, *words):
    herald = Process([program, *words], tmp_path / "herald.log")
    with herald.log.open("w") as log:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        process = subprocess.Popen(herald.words, text=True, bufsize=1, **pipes)

    def tell_now(line, times=1):
        for _ in range(times):
            process.stdin.write(line)
            assert " is " in process.stdout.readline()

    with process:
        try:
            yield herald, tell_now
            process.stdin.close()
            assert process.wait(TIMEOUT_S) == 0, herald.said
        finally:
            process.kill()


def test_an_agent_that_is_away_holds_up_nothing(racklens, agent, ask, store, tmp_path):
    agent.stop()
    with telling(TELL, tmp_path, store, agent.socket) as (herald, tell_now):
        tell_now(verdict(kind="slom"), 1003)
        herald.wait_to_say("to be published")
        agent.start()
        herald.wait_to_say("3 events could not be published")
    assert "events are being published again" in herald.said
    assert len(history(racklens, agent)) == 1000
    assert ask("corruptions") == [[1003]]


@pytest.mark.parametrize("is_new", [True, False])
def test_a_full_disk_holds_up_nothing(racklens, agent, ask, store, tmp_path, is_new):
    if not is_new:
        tell([], store)
    disk = Disk(type(racklens)(TELL), tmp_path / "disk")
    disk.fail("@(write|create) */store/!(*-shm)", errno.ENOSPC)
    with telling(disk.program.path, tmp_path, store, agent.socket) as (herald, tell_now):
        tell_now(verdict(), 5 if is_new else 20002)
        tell_now(verdict(kind="slom"))
        herald.wait_to_say("to be stored")
        wait_until(lambda: history(racklens, agent))
        disk.mend()
        herald.wait_to_say("verdicts are being stored again")
    assert ask("corruptions versions_checked") == [[1, 6 if is_new else 20001]]
    assert ("2 verdicts could not be stored" in herald.said) != is_new


def test_what_never_arrives_is_said(agent):
    agent.stop()
    said = tell(DAY, socket=agent.socket).stderr.decode()
    assert "3 events could not be published" in said


def test_a_place_that_can_never_work_is_refused(tmp_path):
    (tmp_path / "thesis.tex").touch()
    for place, cause in ({"store": tmp_path}, b"is not a store"), ({"socket": "tcp://"}, b"PORT"):
        with pytest.raises(subprocess.CalledProcessError) as refusal:
            tell(DAY, **place)
        assert cause in refusal.value.stderr
