"""Whatever happens to the cache costs speed, and never the answer."""

import ctypes
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from cache_support import finish, samples

QUESTION = "power energy --by rack"


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def cut_short(path):
    os.truncate(path, path.stat().st_size - 1)


@pytest.mark.parametrize("suffix", ["parquet", "facts"])
@pytest.mark.parametrize("damage", [flip_a_bit, cut_short, Path.unlink])
def test_damaged_entries_are_rebuilt(site, suffix, damage):
    truth = site.ask(QUESTION)
    for path in site.folder.glob(f"*.{suffix}"):
        damage(path)
    assert site.ask(QUESTION) == truth
    site.drop("source")
    assert site.ask(QUESTION) == truth
    assert not site.entries("source")


def test_one_entrys_rows_are_not_taken_for_anothers(site):
    for summary in ("min", "max"):
        site.ask(f"x={summary}(power)")
    first, second = (path.with_suffix(".parquet") for path in site.entries("result", "answer"))
    shutil.copyfile(first, second)
    assert [site.ask(f"x={each}(power)")["rows"] for each in ("min", "max")] == [[[100]], [[300]]]


@pytest.fixture
def large(make_site):
    return make_site({"bmc/a.csv": samples(range(60_000))})


def stopped_while_writing(site):
    return site.stopped(
        QUESTION,
        when=lambda _: any(p.stat().st_size > 1000 for p in site.folder.glob("*.draft")),
        before=lambda: shutil.rmtree(site.folder, ignore_errors=True),
    )


def test_a_killed_writer_leaves_no_entry_and_its_litter_is_swept(large, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    process = stopped_while_writing(large)
    process.kill()
    process.communicate()
    assert "unfinished" in [row["kind"] for row in large.listing()]
    large.agree(QUESTION)
    assert "unfinished" not in [row["kind"] for row in large.listing()]


def test_an_interrupt_is_not_taken_for_a_fault_of_the_cache(large):
    process = stopped_while_writing(large)
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGCONT)
    process.communicate()
    assert process.returncode == 130
    assert not large.entries("finding", "has faults")
    large.agree(QUESTION)


def test_a_live_writers_draft_is_not_litter(large):
    process = stopped_while_writing(large)
    drafts = {p for p in large.folder.glob("*.draft") if p.stat().st_size > 1000}
    truth = large.ask(QUESTION)
    survivors = set(large.folder.glob("*.draft"))
    assert finish(process) == truth
    assert drafts <= survivors


def test_rows_in_use_outlast_clearing_and_even_removal(large):
    def holds_the_source(pid):
        rows = {str(path.with_suffix(".parquet")) for path in large.entries("source", "bmc")}
        locks = (p.read_text() for p in Path(f"/proc/{pid}/fdinfo").iterdir())
        links = (os.readlink(p) for p in Path(f"/proc/{pid}/fd").iterdir())
        return any(
            link in rows and "FLOCK" in lock for link, lock in zip(links, locks, strict=True)
        )

    truth = large.ask(QUESTION)
    process = large.stopped(QUESTION, when=holds_the_source, before=lambda: large.drop("result"))
    cleared = large.racklens.run("cache", "clear", "--catalog", large.catalog)
    kept = large.entries("source", "bmc")
    shutil.rmtree(large.folder)
    assert finish(process) == truth
    assert kept
    assert "in use" in cleared.stderr


def test_many_processes_share_a_cache_that_is_too_small(make_site):
    site = make_site(cache={"size": "40kB"})
    questions = [QUESTION, "energy --by job", "inlet_temperature --by rack", "max(power)"]
    truths = [site.truth(question) for question in questions]
    for _ in range(2):
        processes = [site.start(question) for question in questions * 2]
        assert [finish(process) for process in processes] == truths * 2
    site.ask("min(power)")
    assert 0 < sum(int(row["bytes"]) for row in site.listing()) <= 40_000


@pytest.mark.parametrize("room", [0, 400, 4000])
def test_a_full_disk(large, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert large.ask(QUESTION, preexec_fn=limit) == large.truth(QUESTION)
    assert not large.entries("source", "bmc")
    assert not list(large.folder.glob("*.draft"))


def obey_permissions():
    pr_capbset_drop, cap_dac_override = 24, 1
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0)


def test_a_read_only_folder_still_serves(site):
    truth = site.ask(QUESTION)
    site.folder.chmod(0o500)
    probe = ["test", "-w", site.folder]
    if subprocess.run(probe, preexec_fn=obey_permissions, check=False).returncode == 0:
        pytest.skip("root cannot give up its right to write here")
    names = set(site.folder.iterdir())
    assert site.ask(QUESTION, preexec_fn=obey_permissions) == truth
    assert site.ask("energy --by job", preexec_fn=obey_permissions) == site.truth("energy --by job")
    assert set(site.folder.iterdir()) == names
    shown = site.racklens.run("cache", "--catalog", site.catalog, preexec_fn=obey_permissions)
    assert "nothing can be added" in shown.stderr
    site.folder.chmod(0o700)


def test_a_folder_that_cannot_be_made(make_site):
    site = make_site(cache={"folder": "layout.csv/cache"})
    site.agree(QUESTION)
    assert "Not a directory" in site.racklens.refused("cache", "--catalog", site.catalog)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_entries_are_neither_read_nor_cleared(site):
    site.ask("power")
    theirs = set(site.folder.iterdir())
    for path in theirs:
        os.chown(path, 12345, 12345)
    assert site.listing() == []
    site.racklens.ok("cache", "clear", "--catalog", site.catalog)
    assert set(site.folder.iterdir()) == theirs
    site.ask("power")
    assert [path.stat().st_uid for path in site.entries("source")] == [0]
