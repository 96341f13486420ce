"""A changed input is never answered from stale data."""

import json
import mmap
import os
import shutil
import time

import pytest
from cache_support import Site, T, finish, samples


def rewrite_and_restore_mtime(path):
    before = path.stat()
    with path.open("r+") as file:
        file.write(samples(watts=200))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def swap_for_a_lookalike(path):
    other = path.parent.with_name("other.csv")
    other.write_text(samples(watts=200))
    shutil.copystat(path, other)
    other.replace(path)


def append(path):
    with path.open("a") as file:
        file.write(f"{T + 600},n1,600,20\n")


def add_a_file(path):
    path.with_name("b.csv").write_text(samples(range(10, 12), watts=200))


@pytest.mark.parametrize(
    "change", [rewrite_and_restore_mtime, swap_for_a_lookalike, append, add_a_file]
)
def test_a_change_shows(site, change):
    assert site.agree("max(power)")["rows"] == [[300]]
    change(site.root / "bmc/a.csv")
    assert site.ask("max(power)")["rows"] == [[600]]


def test_settling_keeps_the_entries_and_a_settled_file_is_still_watched(site):
    assert site.ask("max(power)")["rows"] == [[300]]
    entries = site.rows_files("source") | site.rows_files("result")
    time.sleep(10.1)
    for forgets in (False, False, True):
        if forgets:
            assert site.rows_files("source") | site.rows_files("result") == entries
            site.drop("checksum")
        assert site.ask("max(power)")["rows"] == [[300]]
    rewrite_and_restore_mtime(site.root / "bmc/a.csv")
    assert site.ask("max(power)")["rows"] == [[600]]


def test_a_rewrite_that_moves_no_timestamp_shows(site):
    """A second write to a mapped page is to timestamps what one within a tick of the clock is."""
    path = site.root / "bmc/a.csv"
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[:] = samples().encode()
        os.utime(path, (time.time() + 3600,) * 2)  # so it stays new, however slow this test is
        assert site.ask("max(power)")["rows"] == [[300]]
        mapped[:] = samples(watts=200).encode()
        assert site.ask("max(power)")["rows"] == [[600]]


@pytest.mark.parametrize("lost", range(3))
def test_a_lost_file_shows(make_site, lost):
    site = make_site({f"bmc/{n}.csv": samples(range(10 * n, 10 * n + 2**n)) for n in range(3)})
    assert site.ask("count(power)")["rows"] == [[21]]
    (site.root / f"bmc/{lost}.csv").unlink()
    assert site.ask("count(power)")["rows"] == [[21 - 3 * 2**lost]]


def test_a_dataset_that_is_gone_is_an_error(site):
    site.ask("power")
    shutil.rmtree(site.root / "bmc")
    assert "no file matches" in site.racklens.refused(*site.words("power", "--cache"))


def test_a_file_that_changes_while_it_is_parsed(make_site):
    text = samples(range(60_000))
    site = make_site({"bmc/a.csv": text})
    process = site.stopped(
        "max(power)",
        when=lambda _: (
            any(p.stat().st_size > 1000 for p in site.folder.glob("*.draft"))
            and not site.entries("source")
        ),
        before=lambda: shutil.rmtree(site.folder, ignore_errors=True),
    )
    with (site.root / "bmc/a.csv").open("r+") as file:
        file.write(text[:100].replace(",300,", ",900,"))
    assert finish(process)["rows"] in ([[300]], [[900]])
    assert not site.entries("result")
    assert site.ask("max(power)")["rows"] == [[900]]


def test_an_ldms_header_is_watched(make_site):
    columns = {"watts": {"value": "power"}}
    header = "#Time,Time_usec,ProducerName,component_id,job_id,{},{}\n"
    files = {"bmc/p": f"{T}.0,0,n1,1,0,100,200\n", "bmc/p.HEADER": header.format("watts", "other")}
    site = make_site(files, {"path": "bmc/p", "format": "ldms", "columns": columns})
    assert site.agree("power")["rows"] == [[100]]
    (site.root / "bmc/p.HEADER").write_text(header.format("other", "watts"))
    assert site.ask("power")["rows"] == [[200]]


def test_the_samples_of_a_job_archive_are_watched(racklens, write_catalog):
    def data(load):
        series = [{"hostname": "n1", "data": [load, load]}]
        return json.dumps({"cpu_load": {"node": {"timestep": 60, "series": series}}})

    meta = {"jobId": 1, "startTime": T, "duration": 60, "resources": [{"hostname": "n1"}]}
    files = {"1/meta.json": json.dumps(meta), "1/data.json": data(3)}
    dataset = {"path": "*/meta.json", "format": "clustercockpit"}
    site = Site(racklens, write_catalog({"datasets": {"cc": dataset}}, files))
    assert site.agree("load_average")["rows"] == [[3]]
    (site.root / "1/data.json").write_text(data(4))
    assert site.ask("load_average")["rows"] == [[4]]


def test_a_table_of_aliases_is_watched(make_site):
    files = {"bmc/a.csv": samples(), "aliases.txt": "n3 n1\n"}
    site = make_site(files, {"node_names": {"aliases": "aliases.txt"}})
    assert site.agree("max(power) --by rack")["rows"] == [["r1", 300], ["r2", 200]]
    (site.root / "aliases.txt").write_text("n3 n2\n")
    assert site.ask("max(power) --by rack")["rows"] == [["r1", 100], ["r2", 300]]


def test_a_zones_rules_are_watched(make_site, tmp_path, monkeypatch):
    monkeypatch.setenv("TZDIR", str(tmp_path))
    text = "time,node,watts,inlet\n2024-03-01 12:00:00,n1,1,2\n"
    site = make_site({"bmc/a.csv": text}, {"timezone": "Here"})
    for zone, hour in (("Asia/Tokyo", "03"), ("America/Chicago", "18")):
        shutil.copyfile(f"/usr/share/zoneinfo/{zone}", tmp_path / "Here")
        assert site.ask("power --by time")["rows"] == [[f"2024-03-01T{hour}:00:00Z", 1]]
