"""Names and clocks that differ between datasets, and fields in files' names."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

START = 1709251200
JOBS = {
    "path": "jobs.csv",
    "columns": {
        "job": {"domain": "job"},
        "nodes": {"domain": "node", "as": "list"},
        "start": {"domain": "time", "as": "start"},
        "end": {"domain": "time", "as": "end"},
    },
}
POWER = {"time": {"domain": "time"}, "node": {"domain": "node"}, "watts": {"value": "power"}}


@pytest.fixture
def site(write_catalog):
    def write(jobs, samples, bmc=None, log=None, **files):
        return write_catalog(
            {
                "datasets": {
                    "bmc": {"path": "bmc.csv", "columns": POWER} | (bmc or {}),
                    "jobs": JOBS | (log or {}),
                }
            },
            {
                "jobs.csv": "job,nodes,start,end\n" + "".join(f"{row}\n" for row in jobs),
                "bmc.csv": "time,node,watts\n" + "".join(f"{row}\n" for row in samples),
                **files,
            },
        )

    return write


def proposal(racklens, catalog, key):
    """The dataset that `check` names, and what it says to add."""
    warnings = racklens.run("check", "--catalog", catalog).stderr
    (line,) = [line for line in warnings.splitlines() if f"{key}:" in line]
    return line.split("add to ")[1].split(":  ")


def add_line(catalog, dataset, line):
    start = f'"{dataset}": {{'
    catalog.write_text(catalog.read_text().replace(start, f"{start}{line},"))


@pytest.mark.parametrize(
    ("in_log", "in_samples", "dataset", "rules"),
    [
        ("n[01-02]", "n0{}.hpc.example.org", "bmc", "drop: domain"),
        ("n[01-02]", "n0{}:9100", "bmc", "drop: port"),
        ("n[01-02]", "N{}.example:9100", "bmc", "drop: [domain, port], lowercase: true, digits: 2"),
        ("n[1-2]", "n00{}", "bmc", "digits: 1"),
        ("10.0.0.[1-2]", "10.0.0.{}:80", "bmc", "drop: port"),
        ("n[1-2].example.org", "n{}", "jobs", "drop: domain"),
    ],
)
def test_check_proposes_the_line_that_matches_the_names(
    racklens, site, in_log, in_samples, dataset, rules
):
    samples = [f"110,{in_samples.format(n)},{n}00" for n in (1, 2)]
    catalog = site([f"1,{in_log},100,200"], samples)
    assert proposal(racklens, catalog, "node_names") == [dataset, f"node_names: {{{rules}}}"]
    add_line(catalog, dataset, f"node_names: {{{rules}}}")
    assert racklens.query(catalog, "power", "count(node)", "--by=job") == [["1", "150", "2"]]
    assert racklens.run("check", "--catalog", catalog).stderr == ""


def test_a_pattern_and_aliases(racklens, site):
    jobs, samples = ["1,n[1-3],100,200"], ["110,nid00001,10", "110,it's,20", "110,10.1.1.3,60"]
    assert "aliases" in racklens.run("check", "--catalog", site(jobs, samples)).stderr
    rules = {"pattern": "^nid0*([0-9]+)$", "replace": "n\\1"}
    table = {"hosts": "# address, name\n10.1.1.3 n3\nit's,n2\n"}
    for aliases in ({"it's": "n2", "10.1.1.3": "n3"}, "hosts"):
        catalog = site(jobs, samples, {"node_names": rules | {"aliases": aliases}}, **table)
        assert racklens.query(catalog, "power", "--by=job") == [["1", "30"]]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"node_names": {"drop": "suffix"}}, "domain and port"),
        ({"node_names": {"pattern": "a"}}, "go together"),
        ({"node_names": {"pattern": "(", "replace": ""}}, "pattern"),
        ({"node_names": {"aliases": "twice"}}, "both 'b' and 'c'"),
        ({"clock_offset": "soon"}, "-5h"),
        ({"on_error": "ignore"}, "stop or skip"),
        ({"filename": "{node"}, "{node}"),
    ],
)
def test_a_bad_setting_is_named(racklens, site, setting, cause):
    catalog = site([], ["110,n1,1"], setting, twice="a b\na c\n")
    refusal = racklens.refused("query", "power", "--by=node", "--catalog", catalog)
    assert cause in refusal
    assert "racklens.yaml:" in refusal


def simulated_day(shift_s, seed=1):
    pick = random.Random(seed)
    jobs, samples = [], []
    for node in range(12):
        edges = sorted(pick.sample(range(START, START + 2 * 86400), 12))
        spans = list(zip(edges[::2], edges[1::2], strict=True))
        jobs += [f"{node}_{start},n{node},{start},{end}" for start, end in spans]
        for time in range(START, START + 2 * 86400, 300):
            busy = any(start <= time < end for start, end in spans)
            samples.append(f"{time + shift_s},n{node},{100 + 300 * busy + pick.randrange(20)}")
    return jobs, samples


@pytest.mark.parametrize(("shift_s", "offset"), [(18000, "-5h"), (-19800, "+5h30m")])
def test_check_proposes_the_clock_offset(racklens, site, shift_s, offset):
    catalog = site(*simulated_day(shift_s))
    assert proposal(racklens, catalog, "clock_offset") == ["bmc", f"clock_offset: {offset}"]
    add_line(catalog, "bmc", f"clock_offset: {offset}")
    assert racklens.run("check", "--catalog", catalog).stderr == ""
    words = ["min(power)", "min(time)", "--where=job~*", "--from=2024-03-01T06:00"]
    [[least, first]] = racklens.query(catalog, *words)
    assert (float(least) >= 400, first) == (True, "2024-03-01T06:00:00Z")


def test_samples_that_ignore_the_jobs_suggest_no_offset(racklens, site):
    catalog = site(simulated_day(0)[0], simulated_day(0, seed=2)[1])
    assert racklens.run("check", "--catalog", catalog).stderr == ""


def test_the_real_clusters_wrong_clock_is_found(racklens, write_catalog, shared):
    text = (shared / "cases/nocona/racklens.yaml").read_text().replace("../..", str(shared))
    catalog = write_catalog(text.replace("  bmc:", "  bmc:\n    clock_offset: +5h"))
    assert proposal(racklens, catalog, "clock_offset") == ["bmc", "clock_offset: +0s"]


@pytest.mark.parametrize("more", [{}, {"on_error": "skip"}], ids=["scanned", "careful"])
def test_local_times_at_a_clock_change(racklens, site, more):
    samples = ["2024-03-10 02:30,n1,1", "2024-11-03 01:30,n1,2", "2024-11-03 02:30,n1,3"]
    catalog = site([], samples, {"timezone": "America/Chicago"} | more)
    answer = json.loads(
        racklens.ok("query", "power", "--by=time", "--format=json", cwd=catalog.parent)
    )
    times = [time for time, _ in answer["rows"]]
    assert times == ["2024-03-10T08:30:00Z", "2024-11-03T06:30:00Z", "2024-11-03T08:30:00Z"]
    repeated, skipped = answer["notes"]
    assert "2024-11-03T01:30, fall in an hour that the clocks repeat" in repeated
    assert "2024-03-10T02:30, fall in an hour that the clocks skip" in skipped


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_node_and_a_time_in_the_files_name(racklens, write_catalog, suffix):
    dataset = {
        "path": f"*/*.{suffix}",
        "filename": f"{{rack}}/{{node}}-{{time}}.{suffix}",
        "timezone": "+01:00",
        "columns": {"watts": {"value": "power"}},
    }
    catalog = write_catalog({"datasets": {"bmc": dataset}})

    def put(name, watts):
        path = catalog.parent / f"{name}.{suffix}"
        path.parent.mkdir(exist_ok=True)
        if suffix == "csv":
            path.write_text(f"watts\n{watts}\n")
        else:
            pq.write_table(pa.table({"watts": [watts]}), path)

    put("r1/cpu-1-2-2024-03-01_12-30", 1)
    put("r1/cpu-1-2-20240302", 2)
    put(f"r2/o'k-{START}", 3)
    assert racklens.query(catalog, "power", "--by=rack,node,time") == [
        ["r1", "cpu-1-2", "2024-03-01T11:30:00Z", "1"],
        ["r1", "cpu-1-2", "2024-03-01T23:00:00Z", "2"],
        ["r2", "o'k", "2024-03-01T00:00:00Z", "3"],
    ]
    put("r2/stray", 4)
    assert "stray" in racklens.refused("query", "power", "--catalog", catalog)


def test_two_wide_jobs_are_too_few_to_tell_a_clock_by(racklens, write_catalog, shared):
    archive = {
        "path": f"{shared}/data/clustercockpit-emmy/**/meta.json",
        "format": "clustercockpit",
    }
    result = racklens.run("check", "--catalog", write_catalog({"datasets": {"cc": archive}}))
    assert result.returncode == 0
    assert "clock_offset" not in result.stderr
