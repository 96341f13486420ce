"""The `lustre` format: `stats` and `job_stats`."""

import re

import pytest

NOON = 1709294400


@pytest.fixture
def lustre(write_catalog):
    """A catalog of the files *.txt, and of a job log if one is given."""

    def write(files, **more):
        datasets = {"fs": {"path": "*.txt", "format": "lustre", **more}}
        if "jobs.csv" in files:
            columns = {
                "job": {"domain": "job"},
                "user": {"value": "user"},
                "start": {"domain": "time", "as": "start"},
                "end": {"domain": "time", "as": "end"},
            }
            datasets["jobs"] = {"path": "jobs.csv", "columns": columns}
        return write_catalog({"datasets": datasets}, files)

    return write


def stats(parameter, time, written=0, opens=0):
    """As Lustre does, it leaves out a counter that is 0."""
    text = f"{parameter}=\n" * bool(parameter) + f"snapshot_time   {time} secs.nsecs\n"
    text += "start_time  5.0 secs.nsecs\nelapsed_time  9.0 secs.nsecs\n"
    if written:
        text += f"write_bytes  {written // 10} samples [bytes] 10 10 {written} 999\n"
        text += f"write  {written // 10} samples [usecs] 1 7 777 999\n"
    return text + f"open  {opens} samples [regs]\n" * bool(opens)


def job_stats(device, written):
    """`written` maps jobs to their bytes."""
    if not written:
        return f"obdfilter.{device}.job_stats=job_stats:\n"
    return f"obdfilter.{device}.job_stats=\njob_stats:\n" + "".join(
        f"- job_id:          {job}\n  snapshot_time:   77.000000001 secs.nsecs\n"
        f"  write_bytes:     {{ samples: 2, unit: bytes, min: 1, max:10000000, sum:{total}, "
        "sumsq: 9, hist: { 1K: 1, 16M: 1 } }\n"
        "  write:           { samples: 2, unit: usecs, min: 1, max: 3, sum: 4 }\n"
        for job, total in written.items()
    )


def test_a_clients_counters_start_from_the_lines_that_are_absent(racklens, lustre):
    big = 2**63
    text = stats("llite.my-home-ffff01.stats", NOON) + stats("llite.work-ffff02.stats", NOON, big)
    text += stats("llite.my-home-ffff01.stats", NOON + 60, 600, 3)
    text += stats("llite.work-ffff02.stats", NOON + 60, big + 30)
    catalog = lustre({"n1.txt": text}, filename="{node}.txt")
    values = "bytes_written", "rate(bytes_written)", "writes", "file_opens", "bytes_read"
    assert racklens.query(catalog, *values, "--by", "node,filesystem") == [
        ["n1", "my-home", "600", "10", "60", "3", "0"],
        ["n1", "work", "30", "0.5", "3", "0", "0"],
    ]


def test_bytes_are_not_added_over_layers(racklens, lustre):
    layers = {"llite.a-ff.stats": 10, "osc.a-OST0000-osc-ff.stats": 20}
    layers |= {
        "obdfilter.a-OST0000.stats": 40,
        "obdfilter.a-OST0000.exports.10.0.0.1@tcp.stats": 80,
    }
    text = "".join(stats(p, NOON + 60 * i, n * i) for i in (0, 1) for p, n in layers.items())
    catalog = lustre({"all.txt": text})
    assert racklens.query(catalog, "fs.bytes_written", "fs_servers.bytes_written") == [["10", "40"]]


def test_a_clock_that_counts_from_boot_gives_way_to_time_stamps(racklens, lustre):
    text = f"{NOON}\n{stats('', 500.1, 10)}{NOON + 60}\n{stats('', 560.1, 70)}"
    rows = racklens.query(lustre({"a.txt": text}), "bytes_written", "--by", "time")
    assert rows == [["2024-03-01T12:01:00Z", "60"]]


def test_a_job_that_appears_between_polls_counts_from_0(racklens, lustre):
    polls = [({7: 1000}, {}), ({7: 1100, '"8"': 50}, {7: 5}), ({7: 1300}, {7: 6})]
    text = "".join(
        f"{NOON + 60 * i}\n{job_stats('a-OST0000', first)}{job_stats('a-OST0001', second)}"
        for i, (first, second) in enumerate(polls)
    )
    catalog = lustre({"oss.txt": text})
    result = racklens.run(
        "query", "bytes_written", "--by=job,device", "--format=csv", "--catalog", catalog
    )
    assert result.stdout.split()[-3:] == ["7,a-OST0000,300", "7,a-OST0001,6", "8,a-OST0000,50"]
    assert "1 job total in a file's first poll" in result.stderr


def test_polls_in_files_named_by_time(racklens, lustre):
    files = {f"{NOON + 60 * i}.txt": job_stats("a-OST0000", {7: 100 * i}) for i in (1, 2, 3)}
    catalog = lustre(files, filename="{time}.txt")
    assert racklens.query(catalog, "bytes_written", "--by", "job") == [["7", "200"]]


def test_one_dump_gives_totals_that_reach_the_job_log(racklens, lustre):
    files = {
        "dump.txt": job_stats("a-OST0000", {7: 100, 8: 5}) + job_stats("a-OST0001", {7: 20}),
        "jobs.csv": f"job,user,start,end\n7,u1,{NOON},{NOON + 60}\n8,u2,{NOON},{NOON + 9}\n",
    }
    catalog = lustre(files)
    result = racklens.run(
        "query", "bytes_written", "--by=user", "--format=csv", "--catalog", catalog
    )
    assert result.stdout.splitlines()[1:] == ["u1,120", "u2,5"]
    assert "such dumps must not overlap" in result.stderr


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (job_stats("a-OST0000", {7: 1}) * 2, 9, "job '7' is listed again"),
        (stats("", NOON, 10) + stats("", NOON + 0.001, 10), 6, "does not name them"),
        (stats("", 500.1, 10), 1, "counts from boot"),
        (stats("", NOON, 10) + "open many samples [regs]\n", 6, "is not a line of stats"),
        ("open 1 samples [regs]\n", 1, "comes before any snapshot_time"),
        (job_stats("a-OST0000", {"x" * 300: 1}), 3, "names of 256 bytes"),
    ],
    ids=["repeat", "unnamed", "boot", "counter", "headless", "long"],
)
def test_refusals(racklens, lustre, text, line, cause):
    message = racklens.refused("query", "bytes_written", "--catalog", lustre({"a.txt": text}))
    assert cause in message and f"a.txt:{line}" in message


def test_real_job_stats(racklens, write_catalog, shared):
    names = "ost_job_stats", "mdt_job_stats", "ost_job_stats_empty"
    paths = {name: shared / "data/lustre" / name for name in names}
    datasets = {name: {"path": str(path), "format": "lustre"} for name, path in paths.items()}
    catalog = write_catalog({"datasets": datasets})
    [counts] = racklens.query(catalog, *(f"count({name}_totals.job)" for name in names))
    assert counts == [str(path.read_text().count("job_id")) for path in paths.values()]
    pattern = r"job_id: +(\d+).*?write_bytes.*?sum: +(\d+)"
    expected = re.findall(pattern, paths[names[0]].read_text(), re.DOTALL)
    rows = racklens.query(catalog, "ost_job_stats_totals.bytes_written", "--by", "job")
    assert dict(rows) == dict(expected)


@pytest.mark.parametrize("name", ["llite_stats", "ost_stats"])
def test_real_stats(racklens, write_catalog, shared, name):
    path = shared / "data/lustre" / name
    columns = {"write_bytes.sum": {"value": "bytes_sent"}}
    dataset = {"path": str(path), "format": "lustre", "columns": columns}
    total = re.search(r"write_bytes.* (\d+)", path.read_text())[1]
    catalog = write_catalog({"datasets": {"fs": dataset}})
    assert racklens.query(catalog, "count(fs)", "bytes_sent") == [["1", total]]
