"""Clean and suspect versions, and going back."""

import csv
import io
import json
import os
import subprocess

from staging import (
    ACCEPT_SUSPECT,
    AWAIT_REPAIR,
    BYTES,
    CANCELLED,
    LOWER,
    SUSPECT,
    TIMEOUT,
    UPPER,
    USAGE,
    buffers,
    eventually,
    refused,
    write_thresholds,
)


def test_a_suspect_version_is_withheld_and_put_again(site):
    writer, reader = site.serve().client().define(), site.client()
    assert writer.last_clean() == -1
    writer.put(1)
    writer.put_bad(2)
    writer.put(3)
    assert [writer.verdict(v) for v in (1, 2, 3)] == ["clean", "non_finite 1,1,0 nan", "clean"]
    assert "1,1,0" in site.log.read_text()
    with refused(SUSPECT, "version 2 of 'u' is suspect", "non_finite", "1,1,0"):
        reader.get(2, UPPER)
    assert reader.get(2, UPPER, ACCEPT_SUSPECT) == "2"
    with refused(TIMEOUT, "was not repaired in time"):
        reader.get(2, flags=AWAIT_REPAIR, timeout=0)
    reader.get(2, flags=AWAIT_REPAIR, wait=False)

    writer.call("release", "u", 1)
    assert writer.last_clean() == 1
    assert writer.get(1) == "1"
    writer.call("roll_back", "u", 1)
    writer.put(2, salt=5)
    assert reader.outcome() == "5"
    assert writer.last_clean() == 2


def test_a_false_alarm_is_overruled(site):
    thresholds = write_thresholds(site.folder / "t.json")
    writer, reader = site.serve("--thresholds", thresholds).client().define(), site.client()
    writer.put(1, salt=500)
    reader.get(1, flags=AWAIT_REPAIR, wait=False)
    assert writer.verdict(1).startswith("range 31,31,31")
    writer.call("accept", "u", 1)
    assert (reader.outcome(), writer.last_clean()) == ("500", 1)
    with refused(USAGE, "version 2 of 'u' has no verdict"):
        writer.call("accept", "u", 2)


def test_thresholds_take_effect_when_their_file_changes(site):
    thresholds = write_thresholds(site.folder / "t.json")
    client = site.serve("--thresholds", thresholds).client().define().define("v")

    def judge(version, name="u"):
        client.put(version, salt=50, name=name)
        return client.verdict(version, name).split()[0]

    assert judge(1) == "clean"
    write_thresholds(thresholds, high=10)
    assert judge(2) == "range"
    thresholds.write_text("{")
    assert [judge(3), judge(4), judge(1, "v"), judge(2, "v")] == ["range"] * 2 + ["clean"] * 2
    log = site.log.read_text()
    assert log.count("keeping the thresholds as they were") == 1
    assert log.count("'v' has no thresholds") == 1


def test_the_trained_size_in_another_shape_is_warned_of(site):
    entry = {"scale": 1, "low": 0, "high": 1, "limits": {}, "type": "f64", "shape": [64, 32, 16]}
    thresholds = site.folder / "t.json"
    thresholds.write_text(json.dumps({"racklens_thresholds": 2, "variables": {"u": entry}}))
    client = site.serve("--thresholds", thresholds).client().define()
    for version in (1, 2):
        client.put(version)
        assert client.verdict(version) == "clean"
    assert site.log.read_text().count("'u' is f64 32x32x32 here, but was f64 64x32x16") == 1


def test_earlier_versions_show_what_one_alone_does_not(site):
    thresholds = write_thresholds(site.folder / "t.json", temporal=["inf", "inf", 0.5, 0.5])
    client = site.serve("--thresholds", thresholds).client().define()
    client.call("release", "u", 1000)
    for version in range(1, 6):
        client.put(version)
    client.put_bad(6, value=8)
    assert client.verdict(6) == "temporal 1,1,0 8"
    client.call("roll_back", "u", client.last_clean())
    client.put_bad(6, value=8)
    assert client.verdict(6) == "temporal 1,1,0 8"


def test_only_some_versions_are_checked(site):
    client = site.serve("--stride", 4).client().define()
    for version in (1, 2, 3, 5, 7, 8, 9, 10):
        (client.put_bad if version in (7, 8) else client.put)(version)
    verdicts = {version: client.verdict(version)[:3] for version in (1, 2, 3, 5, 7, 8, 9, 10)}
    assert verdicts == {1: "cle", 5: "cle", 8: "non", 9: "cle"} | dict.fromkeys(
        [2, 3, 7, 10], "unc"
    )
    assert client.last_clean() == 5


def test_damage_on_the_way_in_is_caught_by_the_check(site):
    client = site.serve().client().define()
    client.put(1, LOWER)
    client.call("spoil", 2)
    client.put(1, UPPER)
    assert client.verdict(1) == "checksum 0,0,16 0"
    with refused(SUSPECT, "checksum"):
        client.call("accept", "u", 1)
    with refused(SUSPECT, "the box 32x32x16 at 0,0,16 fails its checksum"):
        client.get(1, flags=ACCEPT_SUSPECT)


def test_damage_at_rest_is_caught_by_the_reader(site):
    client = site.serve("--no-check").client().define()
    client.put(2)
    (buffer,) = buffers(site.service)
    client.put_bad(1)
    assert (client.verdict(1), client.last_clean()) == ("unchecked", 2)
    with buffer.open("r+b") as memory:
        os.pwrite(memory.fileno(), b"\1", BYTES - 8)
    assert client.get(2, LOWER) == "2"
    with refused(SUSPECT, "version 2 of 'u' has changed since it was put"):
        client.get(2, ((31, 31, 31), (1, 1, 1)))
    assert (client.verdict(2), client.last_clean()) == ("checksum 0,0,0 0", 1)


def test_damage_on_the_way_out_is_mended(site):
    client = site.serve().client().define()
    client.put(1)
    client.call("spoil", 3)
    assert (client.get(1), client.verdict(1)) == ("1", "clean")


def test_a_roll_back_cancels_a_put_under_way(site):
    slow, other = site.serve().client().define(), site.client()
    slow.call("stall", 2)
    assert slow.put(1, salt=7) == "stalled"
    other.call("roll_back", "u", 0)
    other.put(1)
    with refused(CANCELLED, "version 1 of 'u' was rolled back during the put"):
        slow.resume()
    assert other.get(1) == "1"


def test_a_get_under_way_never_mixes_a_version_with_its_replacement(site):
    writer, reader = site.serve().client().define(), site.client()

    def put(salt):
        writer.call("roll_back", "u", 0)
        writer.put(1, LOWER, salt)
        writer.put(1, UPPER, salt)

    for copy, salt in [(3, "9"), (7, "1")]:  # within the first piece, and within the last
        put(1)
        reader.call("stall", copy)
        assert reader.get(1) == "stalled"
        put(8)
        put(9)
        assert reader.resume() == salt


def test_verdicts_are_stored_with_the_job_that_put_the_point(site, racklens):
    store = site.folder / "store"
    site.serve("--store", store)
    first, second = site.client(SLURM_JOB_ID="71").define(), site.client(SLURM_JOB_ID="72")
    first.put(1)
    first.put(2, LOWER)
    second.put_bad(2, box=UPPER)
    assert first.verdict(2) == "non_finite 1,1,16 nan"
    site.stop()
    text = racklens.ok("query", "corruptions", "--by", "job", "--store", store, "--format", "csv")
    assert dict(list(csv.reader(io.StringIO(text)))[1:]) == {"71": "0", "72": "1"}


def test_a_version_that_is_put_again_has_two_stored_verdicts(site, racklens):
    store = site.folder / "store"
    client = site.serve("--store", store).client().define()
    client.put(1)
    client.put_bad(2)
    assert client.verdict(2) == "non_finite 1,1,0 nan"
    client.call("roll_back", "u", client.last_clean())
    client.put(2)
    assert client.verdict(2) == "clean"
    site.stop()
    question = ["versions_checked", "corruptions", "--by", "variable_version,verdict"]
    text = racklens.ok("query", *question, "--store", store, "--format", "csv")
    assert sorted(text.splitlines()[1:]) == ["1,clean,1,0", "2,clean,1,0", "2,suspect,1,1"]


def test_an_alarm_is_published(site, racklens, build):
    socket = site.folder / "agent"
    agent = subprocess.Popen([build / "racklens-agent", "--socket", socket])
    site.processes.append(agent)
    eventually(socket.exists)
    site.serve("--publish", "--socket", socket).client(SLURM_JOB_ID="7141").define().put_bad(1)
    history = ["events", "history", "--socket", socket, "jobid=7141"]
    eventually(lambda: "racklens.stage.checker" in racklens.ok(*history))
