"""LDMS store_csv files."""

import gzip

import pytest

HEADER = "#Time,Time_usec,ProducerName,component_id,job_id,app_id,MemTotal,MemAvailable\n"
START = 1709251200


def rows(minutes, node="n1", job=7, available=1024):
    return "".join(
        f"{START + 60 * m}.001,1000,{node},1,{job},0,4096,{available}\n" for m in minutes
    )


@pytest.fixture
def store(write_catalog):
    def write(files, path="m*", **more):
        datasets = {"mem": {"path": path, "format": "ldms"} | more.pop("settings", {}), **more}
        return write_catalog({"datasets": datasets}, files)

    return write


def test_rolled_over_files_with_their_own_headers(racklens, store):
    reordered = "#Time,ProducerName,MemAvailable,MemTotal\n"
    files = {
        "m.1": rows([0, 1]),
        "m.HEADER.1": HEADER,
        "m.KIND.1": "#Time!timestamp,Time_usec!u32\n",
        "m.2.gz": gzip.compress(f"{START + 120},n1,2048,4096\n".encode()),
        "m.HEADER.2": reordered,
        "m.3": HEADER + rows([3]) + reordered + f"{START + 240},n1,0,4096\n{START + 300},n1,9,40",
    }
    words = ["count(memory_total)", "memory_used:KiB", "--catalog", store(files), "--format=csv"]
    result = racklens.run("query", *words)
    assert result.stdout.split()[1] == f"5,{(3 * 3072 + 2048 + 4096) // 5}"
    assert "mem: 1 cut-off last line skipped" in result.stderr
    assert "m.3:5" in result.stderr


@pytest.mark.parametrize("copies", [1, 1000], ids=["small", "large"])
@pytest.mark.parametrize("ending", ["", "1709", HEADER], ids=["whole", "cut", "restarted"])
def test_job_zero_is_no_job_whichever_reader_is_used(racklens, store, copies, ending):
    text = HEADER + (rows([0, 1]) + rows([2, 3], job=0, available=0)) * copies + ending
    found = racklens.query(store({"m": text}), "memory_used:KiB", "--by=job", "--unmatched")
    assert found == [["7", "3072"], ["", "4096"]]


def test_a_job_log_takes_the_place_of_job_id(racklens, store):
    columns = {
        "j": {"domain": "job"},
        "n": {"domain": "node"},
        "s": {"domain": "time", "as": "start"},
        "e": {"domain": "time", "as": "end"},
    }
    files = {"m": HEADER + rows([0, 1]), "jobs.csv": f"j,n,s,e\n7_1,n1,{START},{START + 30}\n"}
    catalog = store(files, jobs={"path": "jobs.csv", "columns": columns})
    assert racklens.query(catalog, "count(memory_total)", "--by=job") == [["7_1", "1"]]


def test_devices_file_systems_and_ticks(racklens, store):
    header = (
        "#Time,ProducerName,rx_bytes#eth0,rx_bytes#ib0,sect_written#sda,"
        "client.read_bytes#llite.scratch,user,iowait,idle,pgfault\n"
    )
    catalog = store({"m": header + "100,n1,0,5,10,0,0,0,0,1\n110,n1,70,9,12,33,250,0,1,4\n"})
    assert racklens.query(catalog, "bytes_received", "bytes_written", "--by=device") == [
        ["eth0", "70", ""],
        ["ib0", "4", ""],
        ["sda", "", "1024"],
    ]
    assert racklens.query(catalog, "bytes_read", "--by=filesystem") == [["scratch", "33"]]
    assert racklens.query(catalog, "user_time", "page_faults") == [["2.5", "3"]]


def test_columns_add_override_and_remove(racklens, store):
    columns = {
        "MemTotal": {"value": "memory_total", "units": "B"},
        "component_id": {"value": "power"},
        "MemAvailable": None,
    }
    catalog = store({"m": HEADER + rows([0])}, settings={"columns": columns})
    assert racklens.query(catalog, "memory_total", "power") == [["4096", "1"]]
    assert "memory_available" in racklens.refused("query", "memory_used", "--catalog", catalog)
    catalog = store({}, settings={"columns": {"MemTotl": {"value": "power"}}})
    assert "did you mean 'MemTotal'" in racklens.refused("query", "power", "--catalog", catalog)


@pytest.mark.parametrize("copies", [1, 3000], ids=["small", "large"])
def test_a_bad_row_stops_or_is_counted(racklens, store, copies):
    files = {"m": HEADER + rows([0]) * copies + "170925,1,n1\n" + rows([1], available="x") * 2}
    refusal = racklens.refused("query", "memory_available", "--catalog", store(files))
    assert f"m:{copies + 2}" in refusal
    assert "3 fields, but the header has 8" in refusal
    catalog = store(files, settings={"on_error": "skip"})
    result = racklens.run("query", "count(memory_available)", "--catalog", catalog, "--format=csv")
    assert result.stdout.split()[1] == str(copies)
    assert "3 bad rows skipped" in result.stderr


def test_no_header_anywhere(racklens, store):
    assert ".HEADER" in racklens.refused("list", "--catalog", store({"m": rows([0])}))


def test_a_sites_own_name_wins_over_a_formats(racklens, write_catalog):
    catalog = write_catalog(
        {
            "datasets": {"mem": {"path": "m", "format": "ldms"}},
            "dimensions": {"memory_free": {"kind": "gauge", "units": "percent"}},
        },
        {"m": "#Time,ProducerName,MemTotal,MemFree\n100,n1,1,1\n"},
    )
    assert racklens.query(catalog, "memory_total") == [["1024"]]
    assert "no dataset gives" in racklens.refused("query", "memory_free", "--catalog", catalog)


@pytest.mark.parametrize("name", ["procdiskstats", "procnetdev", "gaps_and_duplicates"])
def test_real_samples(racklens, store, shared, name):
    path = shared / "data" / "ldms" / f"{name}.csv"
    expected = len(path.read_text().splitlines()) - 1
    assert racklens.query(store({}, path=str(path)), "count(mem)") == [[str(expected)]]


def test_an_override_keeps_the_units_and_form_that_it_does_not_name(racklens, store):
    columns = {"MemFree": {"value": "memory_available"}, "sect_read#sda": {"value": "bytes_sent"}}
    text = "#Time,ProducerName,MemFree,sect_read#sda\n100,n1,2,10\n110,n1,2,11\n"
    catalog = store({"m": text}, settings={"columns": columns})
    assert racklens.query(catalog, "memory_available") == [["2048"]]
    assert racklens.query(catalog, "bytes_sent", "--by=device") == [["sda", "512"]]


def test_a_job_log_with_no_nodes_leaves_job_id_in_use(racklens, store):
    log = "JobID|User|Start|End\n7|ann|2024-03-01T00:00:00|2024-03-01T01:00:00\n"
    catalog = store(
        {"m": HEADER + rows([0, 1]), "log": log}, jobs={"path": "log", "format": "sacct"}
    )
    assert racklens.query(catalog, "memory_used:KiB", "--by=user") == [["ann", "3072"]]
