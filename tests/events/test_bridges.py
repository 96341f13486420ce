"""The kernel's log, from files and pipes, and Slurm's scripts, as Slurm runs them."""

import json
import os
import subprocess

import pytest
from agents import ROOT, TIMEOUT_S, wait_until
from commands import from_lines, pick

SLURM = ROOT / "share" / "slurm"


def ecc(dimm, page=0):
    return f"EDAC MC0: 1 CE memory read error on {dimm} (channel:0 page:0x{page:x} grain:32)\n"


def dimms(events):
    return [event["details"]["dimm"] for event in events]


def test_a_storm_of_one_symptom_is_quenched_and_counted(start_agent, events_at):
    events = events_at(start_agent("--quench-window", "1s"))
    log = "".join(f"3,{i},{i},-;{ecc('A1', i)}" for i in range(1000))
    events.ok("kernel", "-", input=log + "x" * 500_000 + f"\n{ecc('B2').strip()}")
    wait_until(lambda: sum(pick(events.history(), "count")) == 1001)
    heard = events.history("event_space=racklens.kernel.log, host_name=n1")
    assert len(heard) < 100 and set(dimms(heard)) == {"A1", "B2"}


def test_a_dry_run_needs_no_agent(racklens, tmp_path):
    (tmp_path / "log").write_bytes(
        b"\xff\0\n" + f"[ 1.5] {ecc('A1')}".replace("\n", "\r\n").encode()
    )
    words = ["events", "kernel", "--dry-run", "--socket", tmp_path / "none", "--format", "json"]
    shown = from_lines(racklens.ok(*words, tmp_path / "log", "--node", "c7"))
    assert pick(shown, "name", "node") == [("MEMORY_CORRECTED", "c7")]
    assert "Is a directory" in racklens.refused(*words, tmp_path)


@pytest.mark.parametrize(
    ("ends", "found"),
    [(["\r", "\r", ""], ["A1", "B2", "C3"]), (["\n", "\r", "\n"], ["A1", "B2"])],
)
def test_a_cr_ends_a_line_only_where_no_lf_does(racklens, tmp_path, ends, found):
    lines = [ecc(dimm).strip() + end for dimm, end in zip(["A1", "B2", "C3"], ends, strict=True)]
    (tmp_path / "log").write_bytes("".join(lines).encode())
    shown = racklens.ok("events", "kernel", tmp_path / "log", "--dry-run", "--format", "json")
    assert dimms(from_lines(shown)) == found


def test_colours_are_passed_over(racklens):
    line = "\x1b[32m[  12.5] \x1b[0m\x1b[33mLustreError: \x1b[0m\x1b[1;31mLBUG\x1b[0m\n"
    words = "events", "kernel", "-", "--dry-run", "--format", "json"
    assert json.loads(racklens.ok(*words, input=line))["details"]["line"] == "LustreError: LBUG"


def test_a_followed_file_outlasts_rotation_and_the_agent(events, agent, tmp_path):
    log = tmp_path / "kern.log"
    log.write_text(ecc("old"))
    events.start("kernel", log, "--follow")

    def append(text, count):
        with log.open("a") as file:
            file.write(text)
        events.wait_for("", count)

    append(ecc("first") + ecc("halves")[:20], 1)
    append(ecc("halves")[20:], 2)
    log.rename(tmp_path / "kern.log.1")
    append(ecc("renamed") + "padding\n" * 50, 3)
    agent.stop()
    log.write_text(ecc("truncated"))
    agent.start()
    assert dimms(events.wait_for("", 4)) == ["first", "halves", "renamed", "truncated"]


@pytest.fixture
def slurm(racklens, agent):
    """Runs a script with no descriptors open, and only the variables given."""

    def run(name, *words, path=racklens.path.parent, **variables):
        env = {"PATH": str(path), **agent.env, **variables}
        closed = ["/bin/sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", SLURM / name, *words]
        return subprocess.run(closed, env=env, timeout=TIMEOUT_S, check=False).returncode

    return run


def test_triggers_publish_an_event_for_each_node(slurm, events):
    assert slurm("trigger", "down", "c[08-09],gpu1") == 0
    assert slurm("trigger", "time", "42") == 0
    assert slurm("trigger", "primary_slurmdbd_failure", "primary_slurmdbd_failure") == 0
    assert slurm("trigger", "sideways", "c1") == 2
    assert pick(events.history("event_space=racklens.slurm.controller"), "name", "node", "job") == [
        *[("NODE_DOWN", node, "") for node in ("c08", "c09", "gpu1")],
        ("JOB_TIME_LIMIT", "n1", "42"),
        ("ACCOUNTING_DOWN", "n1", ""),
    ]


def test_the_epilog_tells_how_a_job_ended(slurm, events):
    job = {"SLURM_JOB_ID": "42", "SLURM_JOB_USER": "a $(b)", "SLURM_JOB_NODELIST": "c," * 9000}
    for ending in ("0:0", "3:0", "0:9", "0:125"):
        assert slurm("epilog", SLURM_JOB_EXIT_CODE2=ending, **job) == 0
    assert slurm("epilog", SLURM_SCRIPT_CONTEXT="epilog_slurmd", SLURMD_NODENAME="c7", **job) == 0
    heard = events.history("event_space=racklens.slurm.job, jobid=42")
    assert pick(heard, "name", "node", "payload") == [
        ("JOB_ENDED", "n1", "succeeded, or was stopped by Slurm"),
        ("JOB_FAILED", "n1", "exited with status 3"),
        ("JOB_KILLED", "n1", "ended by signal 9"),
        ("JOB_OUT_OF_MEMORY", "n1", "ran out of memory"),
        ("JOB_LEFT_NODE", "c7", "the job has left this node"),
    ]
    assert heard[0]["details"]["owner"] == "a $(b)"


def test_the_epilog_never_drains_a_node(slurm, agent, tmp_path):
    agent.freeze()
    assert slurm("epilog", SLURM_JOB_ID="1") == 0
    agent.kill()
    assert slurm("epilog", SLURM_JOB_ID="1") == 0
    (tmp_path / "racklens").write_text("#!/bin/sh\nexec sleep 600\n")
    os.chmod(tmp_path / "racklens", 0o755)
    assert slurm("epilog", path=tmp_path) == 0
