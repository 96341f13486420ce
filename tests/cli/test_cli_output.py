"""-o, and outputs that fail."""

import json
import os
import resource
import stat

import pyarrow.parquet as pq
import pytest
from cli_support import BY_RACK, BY_RACK_CSV, ENDLESS, MANY_ROWS, PATIENCE_S, started, strays


def test_the_extension_tells_the_format(racklens, site):
    names = {"a.csv", "a.JSON", "a.parquet", "a.txt"}
    for name in names:
        assert racklens.ok(*BY_RACK, "-o", name) == ""
    assert strays(site) == names
    assert (site / "a.csv").read_text() == BY_RACK_CSV
    assert json.loads((site / "a.JSON").read_text())["rows"] == [["007", 250], ["8", 50]]
    assert pq.read_table(site / "a.parquet")["power"].to_pylist() == [250, 50]
    assert (site / "a.txt").read_text() == racklens.ok(*BY_RACK)


def test_the_format_beats_the_extension(racklens, site):
    racklens.ok(*BY_RACK, "-o", "a.json", "--format", "csv")
    assert (site / "a.json").read_text() == BY_RACK_CSV


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(racklens, site, name):
    racklens.ok(*BY_RACK, "-o", name, umask=0o027)
    assert stat.S_IMODE((site / name).stat().st_mode) == 0o640
    (site / name).chmod(0o604)
    racklens.ok(*BY_RACK, "-o", name)
    assert stat.S_IMODE((site / name).stat().st_mode) == 0o604


def test_a_refusal_keeps_the_old_file(racklens, site):
    (site / "a.csv").write_text("old")
    (site / "bmc.csv").write_text("time,host,watts\n2024-03-01,n1,hot\n")
    racklens.refused(*BY_RACK, "-o", "a.csv")
    assert (site / "a.csv").read_text() == "old" and strays(site) == {"a.csv"}


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.txt", "a.parquet"])
def test_a_failed_write_keeps_the_old_file(racklens, site, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    (site / name).write_text("old")
    assert "too large" in racklens.refused(*MANY_ROWS, "-o", name, preexec_fn=limit_file_size)
    assert (site / name).read_text() == "old" and strays(site) == {name}


@pytest.mark.parametrize("form", ["table", "csv", "json", "parquet"])
def test_a_full_disk_is_a_failure(racklens, form):
    with (
        open("/dev/full", "w") as full,
        started(racklens, *BY_RACK, "--format", form, stdout=full) as process,
    ):
        assert b"No space left" in process.communicate()[1]
        assert process.returncode == 1


@pytest.mark.parametrize(
    ("path", "cause"),
    [("none/a.csv", "No such file"), (".", "Is a directory"), ("bmc.csv/a", "Not a directory")],
)
def test_a_hopeless_path_is_refused_before_the_work(racklens, path, cause):
    assert f"cannot write '{path}': {cause}" in racklens.refused(*ENDLESS, "-o", path)


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_stays_a_link(racklens, site, exists):
    (site / "far").mkdir()
    (site / "a.csv").symlink_to("far/b.csv")
    (site / "far/b.csv").symlink_to("c.csv")
    if exists:
        (site / "far/c.csv").write_text("old")
    racklens.ok(*BY_RACK, "-o", "a.csv")
    assert (site / "a.csv").is_symlink() and (site / "far/b.csv").is_symlink()
    assert (site / "far/c.csv").read_text() == BY_RACK_CSV


def test_a_fifo_is_written_in_place(racklens, site):
    os.mkfifo(site / "a.csv")
    reader = os.open(site / "a.csv", os.O_RDONLY | os.O_NONBLOCK)
    racklens.ok(*BY_RACK, "-o", "a.csv")
    assert os.read(reader, 1000).decode() == BY_RACK_CSV and (site / "a.csv").is_fifo()
    os.close(reader)


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_a_name_for_stdout_adds_to_what_it_is_redirected_to(racklens, site, name):
    (site / "log").write_text("old\n")
    with (
        open(site / "log", "a") as log,
        started(racklens, *BY_RACK, "--format", "csv", "-o", name, stdout=log) as process,
    ):
        assert process.wait(PATIENCE_S) == 0
    assert (site / "log").read_text() == "old\n" + BY_RACK_CSV


@pytest.mark.parametrize("form", ["table", "csv", "parquet"])
def test_a_reader_may_leave_early(racklens, form):
    with started(racklens, *MANY_ROWS, "--quiet", "--format", form) as process:
        assert process.stdout.read(1)
        process.stdout.close()
        assert (process.wait(PATIENCE_S), process.stderr.read()) == (0, b"")
