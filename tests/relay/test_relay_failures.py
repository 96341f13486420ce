"""Whatever dies or stalls, the relay ends, and says why."""

import os
import signal
from pathlib import Path

import pytest
from adios_site import envoys, finish, is_running, steps_of, wait_for

pytestmark = pytest.mark.adios2

WAN = ["--to-parameter", "DataTransport=WAN"]


def failure(result):
    """The one error."""
    assert result.returncode == 1, result.stdout + result.stderr
    (line,) = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
    return line.removeprefix("error: ")


def start_chain(site, *words, ranks=None):
    """A writer, a relay and a reader. Two steps have gone through, and the writer waits."""
    site.stream()
    writer = site.start_writer("raw", "-w", 2, "-n", 12)
    relay = site.start_relay("raw", "checked", *WAN, *words, ranks=ranks)
    reader = site.start_reader("checked")
    assert len(steps_of(reader.stdout.readline() + reader.stdout.readline())) == 2
    return writer, relay, reader


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_killed_writer(site, ranks):
    writer, relay, reader = start_chain(site, ranks=ranks)
    writer.kill()
    assert "lost the writer of raw before step 2" in failure(finish(relay))
    assert finish(reader).stdout == ""


def test_a_killed_writer_of_a_file(site):
    writer = site.start_writer("in.bp", "-w", 2)
    assert writer.stdout.readline() == "waiting\n"
    writer.kill()
    result = site.relay("in.bp", "out.bp", "--timeout", "1s")
    assert failure(result) == "gave up after 1s of waiting for step 2 of in.bp"
    assert len(site.read("out.bp")) == 2
    assert site.run("stage", "check", "in.bp").returncode == 0


def test_a_killed_reader(site):
    writer, relay, reader = start_chain(site)
    reader.kill()
    writer.communicate("\n")
    assert (writer.returncode, finish(relay).returncode) == (0, 0)


def test_a_stalled_reader(site):
    """It stalls since nobody reads what it prints."""
    site.write("in.bp", "-n", 40)
    site.stream()
    site.start_reader("checked")
    result = site.relay("in.bp", "checked", *WAN, "--timeout", "1s")
    assert failure(result).startswith("gave up after 1s of writing step ")
    assert not (site.folder / "checked.sst").exists()


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_writer_that_dies_with_steps_in_its_queue(site, ranks):
    site.stream()
    writer = site.start_writer("raw", "-n", 41, "-w", 40)
    relay = site.start_relay("raw", "checked", *WAN, ranks=ranks)
    reader = site.start_reader("checked")
    assert writer.stdout.readline() == "waiting\n"
    writer.kill()
    received = finish(reader)
    assert "raw" in failure(finish(relay))
    assert received.returncode == 0
    steps = [int(step["step"].split()[5]) for step in steps_of(received.stdout)]
    assert steps == list(range(40))[: len(steps)]


def test_nobody_at_either_end(site):
    site.write("in.bp", "-n", 1)
    no_writer = site.start_relay("raw", "out.bp", "--open-timeout", "1s")
    no_reader = site.start_relay("in.bp", "checked", *WAN, "--open-timeout", "1s")
    assert "raw" in failure(finish(no_writer))
    assert failure(finish(no_reader)) == "gave up after 1s of waiting for a reader of checked"
    assert sorted(path.name for path in site.folder.iterdir()) == ["adios2.xml", "in.bp"]


def test_a_killed_rank_ends_the_others(site):
    _, relay, _ = start_chain(site, ranks=3)
    ranks = envoys(relay)
    assert len(ranks) == 3
    os.kill(ranks[1], signal.SIGKILL)
    result = finish(relay)
    assert result.returncode not in (0, 3)
    assert "error: racklens-adios2 died of SIGKILL while " in result.stderr
    wait_for(lambda: not any(map(is_running, ranks)))


@pytest.mark.parametrize("victim", ["writer", "rank", "mpiexec"])
def test_a_kill_leaves_no_shared_memory(site, victim):
    writer, relay, reader = start_chain(site, ranks=2)
    ranks = envoys(relay)
    assert all("/dev/shm/" in Path(f"/proc/{pid}/maps").read_text() for pid in ranks)
    os.kill({"writer": writer.pid, "rank": ranks[0], "mpiexec": relay.pid}[victim], signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, ranks)))
    writer.kill()
    for process in (writer, relay, reader):
        finish(process)
    assert site.shared_memory() == []


def test_one_ranks_failure_is_told_once(site):
    site.write("in.bp", "-n", 1)
    site.thresholds({"range": [0]})
    (site.folder / "thresholds.json").rename(site.folder / "0.json")
    script = 'exec "$0" stage relay in.bp out.bp --thresholds "$((PMI_RANK > 0)).json"'
    message = failure(finish(site.start("sh", "-c", script, site.racklens, ranks=3)))
    assert message.startswith("on rank 1, ")
    assert "1.json" in message


def test_a_bad_store_is_found_by_the_first_rank_before_anything_is_written(site):
    site.write("in.bp", "-n", 1)
    result = site.relay("in.bp", "out.bp", "--store", "adios2.xml", ranks=2)
    assert result.returncode not in (0, 3)
    assert result.stderr.count("error: ") == 1
    assert not (site.folder / "out.bp").exists()


def test_a_stopped_relay_closes_its_stream(site):
    _, relay, reader = start_chain(site)
    relay.terminate()
    assert (finish(relay).returncode, finish(reader).returncode) == (128 + signal.SIGTERM, 0)


def test_a_killed_relay_leaves_no_process(site):
    _, relay, reader = start_chain(site)
    (envoy,) = envoys(relay)
    relay.kill()
    wait_for(lambda: not is_running(envoy))
    assert finish(reader).returncode == 1


def test_adios2s_own_cause_is_in_the_error(site):
    site.write("in.bp", "-n", 1)
    (site.folder / "bad.xml").write_text("<adios-config><io")
    for words, parts in [
        (["out.bp", "--to-engine", "Pigeon"], ["cannot write out.bp: ", "igeon"]),
        (["adios2.xml/out.bp"], ["cannot write adios2.xml/out.bp: ", "director"]),
        (["out.bp", "--config", "bad.xml"], ["cannot start ADIOS2 with bad.xml: ", "XML"]),
    ]:
        result = site.relay("in.bp", *words)
        assert all(part in failure(result) for part in parts), result.stderr
        assert len(result.stderr.splitlines()) == 1, result.stderr


@pytest.mark.parametrize("name", ["md.0", "data.0"])
def test_a_file_that_was_cut_short(site, name):
    site.write("in.bp")
    path = site.folder / "in.bp" / name
    os.truncate(path, path.stat().st_size // 2)
    assert "in.bp" in failure(site.run("stage", "check", "in.bp"))


def test_another_mpis_launcher_is_refused(site):
    result = site.relay("in.bp", "out.bp", env={"OMPI_COMM_WORLD_SIZE": "4"})
    assert failure(result) == "4 ranks were started, but MPI finds each alone"
