"""ClusterCockpit job archives, invented and real."""

import gzip
import json
import statistics

import pytest

T = 1709294400


def meta(job, hosts, **more):
    return {
        "jobId": job,
        "cluster": "c",
        "user": "u1",
        "project": "p1",
        "jobState": "completed",
        "startTime": T,
        "duration": 150,
        "resources": [{"hostname": host} for host in hosts],
        **more,
    }


def metric(unit, *series, timestep=60):
    keys = ("hostname", "data", "id")
    rows = [dict(zip(keys, each, strict=False)) for each in series]
    return {"unit": unit, "timestep": timestep, "series": rows}


@pytest.fixture
def archive(write_catalog):
    """Each job is its meta.json and its data.json, which may be None or raw bytes."""

    def write(*jobs, **keys):
        files = {}
        for number, (job, data) in enumerate(jobs):
            files[f"c/{number}/meta.json"] = json.dumps(job)
            if isinstance(data, bytes):
                files[f"c/{number}/data.json.gz"] = data
            elif data is not None:
                files[f"c/{number}/data.json"] = json.dumps(data)
        dataset = {"path": "c/**/meta.json", "format": "clustercockpit", **keys}
        return write_catalog({"datasets": {"cc": dataset}}, files)

    return write


def test_jobs(racklens, archive):
    more = {"numHwthreads": 8, "numAcc": 2, "submitTime": T - 30, "walltime": 600}
    path = archive(
        (meta(1, ["n1", "n[2],x"], metaData={"jobName": "lmp"}, **more), None),
        (meta(2, ["n3"], jobState="out_of_memory", duration=10, numHwthreads=0), None),
    )
    values = "elapsed node_time core_time gpus queue_wait time_limit last(job_name)"
    assert racklens.query(path, *values.split(), "--by", "job,user,account,job_state") == [
        ["1", "u1", "p1", "COMPLETED", "150", "300", "1200", "2", "30", "600", "lmp"],
        ["2", "u1", "p1", "OUT_OF_MEMORY", "10", "10", "", "", "", "", ""],
    ]


def test_jobs_that_share_a_node_keep_their_own_samples_and_units(racklens, archive):
    giga = {"prefix": "G", "base": "F/s"}
    first = {
        "flops_any": {
            "node": metric(giga, ("n1", [1, None, 3])),
            "hwthread": metric(giga, ("n1", [0.5, 0.5, 0.5], "0")),
        },
        "mem_used": {"node": metric({"prefix": "K", "base": "B"}, ("n1", [4, 8]), timestep=100)},
        "mem_bw": {"socket": metric("MB/s", ("n1", [1, 1, 1], 0), ("n1", [3, 3, 3], 1))},
        "acc_power": {
            "node": metric({"base": "W"}, ("n1", [300] * 3)),
            "accelerator": metric({"base": "W"}, ("n1", [100] * 3, "a"), ("n1", [200] * 3, "b")),
        },
    }
    second = {"flops_any": {"node": metric({"prefix": "M", "base": "F/s"}, ("n1", [7, 7, 7]))}}
    path = archive(
        (meta(1, ["n1"]), first),
        (meta(2, ["n1"], user="u2"), gzip.compress(json.dumps(second).encode())),
        (meta(3, ["n2"]), None),
    )
    values = ["flop_rate", "memory_used", "sum(memory_bandwidth)", "gpu_power", "count(cc_node)"]
    result = racklens.run("query", "--catalog", path, "--format", "csv", *values, "--by", "user")
    assert result.stdout.split()[1:] == ["u1,2000000000,6000,4000000,150,5", "u2,7000000,,,,3"]
    assert "1 job with no data.json" in result.stderr
    assert racklens.query(path, "memory_used", "--by", "time") == [
        ["2024-03-01T12:00:00Z", "4000"],
        ["2024-03-01T12:01:40Z", "8000"],
    ]


def test_other_metrics_are_reached_by_table_and_columns(racklens, archive):
    reads = {"node": metric({"prefix": "M", "base": "B/s"}, ("n1", [2, 4]))}
    data = {"filesystems": [{"name": "work", "type": "lustre", "read_bw": reads}]}
    columns = {"read_bw": {"value": "memory_bandwidth"}}
    path = archive((meta(1, ["n1"]), data), table="filesystem", columns=columns)
    assert racklens.query(path, "memory_bandwidth", "--by", "filesystem") == [["work", "3000000"]]


def power(*series, base="W", **keys):
    return {"cpu_power": {"node": metric({"base": base}, *series, **keys)}}


BAD_JOBS = [
    (meta(2, ["n2"]), power(("n2", [1]), base="J"), "'cpu_power' is in 'J'"),
    (meta(2, ["n2"]), power(("n2", ["hot"])), "value 1 of 'cpu_power' on n2 is not a number"),
    (meta(2, ["n2"]), power(("n2", [1]), ("n2", [2])), "two series for one place"),
    (meta(2, ["n2"]), power(("n2", [1]), timestep=0), "'timestep'"),
    (meta(2, ["n2"]), gzip.compress(b'{\n"cpu_power": nope}'), "data.json.gz:2"),
    (meta(2, ["n2"]), gzip.compress(json.dumps(power(("n2", [1]))).encode())[:-4], "data.json.gz"),
    (meta(2, ["n2"], startTime="noon"), None, "no 'startTime'"),
    (meta(2, [""]), None, "'hostname'"),
]
GOOD_JOB = (meta(1, ["n1"]), power(("n1", [90, 110])))


@pytest.mark.parametrize(("job", "data", "cause"), BAD_JOBS, ids=[bad[2] for bad in BAD_JOBS])
def test_bad_jobs_are_refused(racklens, archive, job, data, cause):
    message = racklens.refused("query", "--catalog", archive(GOOD_JOB, (job, data)), "cpu_power")
    assert cause in message
    assert "c/1/" in message


def test_bad_jobs_can_be_skipped(racklens, archive):
    path = archive(GOOD_JOB, *(bad[:2] for bad in BAD_JOBS), on_error="skip")
    result = racklens.run("query", "--catalog", path, "--format", "csv", "cpu_power")
    assert result.stdout.split()[-1] == "100"
    assert f"{len(BAD_JOBS)} bad rows skipped" in result.stderr


def test_real_archive(racklens, write_catalog, shared):
    root = shared / "data" / "clustercockpit-emmy"
    expected = []
    for path in sorted(root.glob("**/meta.json")):
        job = json.loads(path.read_text())
        data = json.loads(gzip.decompress(path.with_name("data.json.gz").read_bytes()))
        watts, gigabytes = (
            [value for series in data[name]["node"]["series"] for value in series["data"]]
            for name in ("rapl_power", "mem_used")
        )
        means = [statistics.fmean(x for x in xs if x is not None) for xs in (watts, gigabytes)]
        expected += [job["jobId"], job["duration"] * job["numNodes"], len(watts), *means]
    dataset = {"path": f"{root}/**/meta.json", "format": "clustercockpit"}
    words = ["query", "--catalog", write_catalog({"datasets": {"cc": dataset}}), "--format", "csv"]
    values = ["node_time", "count(cc_node)", "cpu_power", "memory_used:GB"]
    result = racklens.run(*words, *values, "--by", "job")
    cells = [float(cell) for row in result.stdout.split("\n")[1:-1] for cell in row.split(",")]
    assert cells == pytest.approx(expected, rel=1e-9)
    # One job's data.json gives its memory in GB/s.
    assert "1 metric whose unit cannot be right" in result.stderr
