"""Each kind of source gives the same answers through a store, however often it is imported."""

import errno
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from database_support import SAMPLES, Database, lite, values
from postgres_server import running_server

CASES = Path(__file__).resolve().parents[3] / "shared/cases"
T0 = 1700000000
ROWS = [(T0, "n1", 100.5, 7), (T0 + 10, "n1", 200.5, 8), (T0, "n2", 50.0, 9)]
NAMES = ["t", "host", "w", "spare"]
QUESTION = ("max(power)", "count(power)", "max(spare)", "--by", "node")
ANSWER = [["n1", "200.5", "2", "8"], ["n2", "50", "1", "9"]]


@pytest.mark.parametrize("case", sorted(file.parent.name for file in CASES.glob("*/cases.txt")))
def test_the_shared_cases(store, case):
    """Given only a store, a question looks for no catalog. Where a file could not be imported,
    the catalog is named too, so that asking about that file still says what is wrong with it."""
    catalog = ["--catalog", CASES / case / "racklens.yaml"]
    imported = store.run("import", *catalog)
    assert imported.returncode == 0 or "not all is imported" in imported.stderr, imported.stderr
    words = [CASES / "check", store.racklens.path, CASES / case, "--", "--store", store.path]
    words += catalog if imported.returncode else []
    result = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def as_csv(rows) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in [NAMES, *rows])


def as_records(rows) -> list[dict]:
    return [dict(zip(NAMES, row, strict=True)) for row in rows]


WRITERS = {
    "bmc.csv": lambda file, rows: file.write_text(as_csv(rows)),
    "bmc.csv.gz": lambda file, rows: file.write_bytes(gzip.compress(as_csv(rows).encode())),
    "bmc.jsonl": lambda file, rows: file.write_text(
        "".join(json.dumps(record) + "\n" for record in as_records(rows))
    ),
    "bmc.parquet": lambda file, rows: pq.write_table(pa.Table.from_pylist(as_records(rows)), file),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_read_again_only_once_it_has_changed(store, write_catalog, tmp_path, name):
    catalog = write_catalog({"datasets": {"bmc": {"path": name, "columns": SAMPLES}}})
    WRITERS[name](tmp_path / name, ROWS[:2])
    assert "bmc: 2 rows" in store.ok("import")
    assert "bmc: nothing new" in store.ok("import")
    WRITERS[name](tmp_path / name, ROWS)
    store.ok("import", "bmc")
    catalog.unlink()
    (tmp_path / name).unlink()
    assert store.rows(*QUESTION) == ANSWER
    assert store.tables()["bmc"]["rows"] == 3


def import_from(database, store, write_catalog):
    database.execute("CREATE TABLE bmc (t BIGINT, host TEXT, w DOUBLE PRECISION, spare INTEGER)")
    catalog = write_catalog({"datasets": {"bmc": database.dataset(table="bmc")}})
    for rows in (ROWS[:2], ROWS[2:]):
        database.execute(f"INSERT INTO bmc {values(rows)}")
        store.ok("import")
    catalog.unlink()


def test_sqlite(store, write_catalog, tmp_path):
    import_from(Database("sqlite", None, tmp_path / "site.db"), store, write_catalog)
    lite(tmp_path / "site.db", "DROP TABLE bmc")
    assert store.rows(*QUESTION) == ANSWER


def test_postgres(store, write_catalog, monkeypatch):
    with running_server() as server:
        for name in [name for name in os.environ if name.startswith("PG")]:
            monkeypatch.delenv(name)
        for name, text in server.environment.items():
            monkeypatch.setenv(name, text)
        import_from(Database("postgres", server, None), store, write_catalog)
    assert store.rows(*QUESTION) == ANSWER
    assert server.password.encode() not in (store.path / "manifest.db").read_bytes()


def test_line_protocol_joins_what_collectors_write(store, tmp_path):
    file = tmp_path / "dump.lp"
    file.write_text(
        f"mem,host=n1 total=4096i {T0}000000000\n"
        f"mem,host=n1 total=4096i {T0 + 10}000000000\n"
        f"mem,host=n2 total=1024i {T0}"
    )
    assert "cut-off last line" in store.ok("import", file)
    assert "nothing new" in store.ok("import", file)
    with file.open("a") as more:
        more.write("000000000\n")
    store.ok("import", file)
    rows = store.rows("memory_total:KiB", "count(memory_total)", "--by", "node")
    assert rows == [["n1", "4", "2"], ["n2", "1", "1"]]


def test_a_file_needs_no_catalog(store, tmp_path):
    (tmp_path / "bmc.csv").write_text(f"time,node,power_w\n{T0},n1,100\n{T0 + 10},n1,300\n")
    store.ok("import", "bmc.csv")
    assert store.rows("max(power):W") == [["300"]]
    assert not (tmp_path / "racklens.yaml").exists()


def test_a_column_that_is_not_understood_is_named(store, tmp_path):
    rows = "".join(f"{T0 + i},n1,{'oops' if i == 7 else i}\n" for i in range(30))
    (tmp_path / "bmc.csv").write_text("time,node,power_w\n" + rows)
    assert "bmc: stored with no meaning: power_w;" in store.ok("import", "bmc.csv")


def test_events_that_are_alike_all_count_but_only_once(store, write_catalog):
    columns = {"t": {"domain": "time"}, "host": {"domain": "node"}, "j": {"value": "energy"}}
    dataset = {"path": "e*.csv", "events": True, "columns": columns}
    text = f"t,host,j\n{T0},n1,5\n{T0},n1,5\n{T0},n1,7\n"
    for files in ({"e1.csv": text}, {"e2.csv": text + f"{T0 + 1},n1,100\n"}):
        write_catalog({"datasets": {"bursts": dataset}}, files)
        store.ok("import")
    assert store.rows("sum(energy):J") == [["117"]]


def test_a_meaning_that_would_alter_stored_rows_is_refused(store, write_catalog):
    def declare(units):
        columns = SAMPLES | {"w": {"value": "power", "units": units}}
        dataset = {"path": "bmc.csv", "columns": columns}
        write_catalog({"datasets": {"bmc": dataset}}, {"bmc.csv": as_csv(ROWS)})

    declare("W")
    store.ok("import")
    declare("kW")
    assert "racklens store drop bmc" in store.refused("import")
    assert store.rows(*QUESTION) == ANSWER


def test_a_name_that_yaml_must_escape_is_kept(store, tmp_path):
    odd = "\x85\x9f \u2028 \uffff"
    (tmp_path / "bmc.csv").write_text(as_csv(ROWS))
    names = {"aliases": {"n1": f"a{odd}b"}}
    bmc = {"path": "bmc.csv", "columns": SAMPLES, "node_names": names}
    (tmp_path / "racklens.yaml").write_text(json.dumps({"datasets": {"bmc": bmc}}))
    store.ok("import")
    (tmp_path / "racklens.yaml").unlink()
    answer = store.run("query", "--format", "csv", "max(power)", "--by", "node")
    assert f"a{odd}b,200.5" in answer.stdout, answer.stderr


@pytest.mark.parametrize(
    ("name", "change"), [("bmc.csv", {"timezone": "+02:00"}), ("bmc.db", {"clock_offset": "-2h"})]
)
def test_a_new_clock_for_stored_rows_is_noted(store, write_catalog, tmp_path, name, change):
    if name == "bmc.csv":
        (tmp_path / name).write_text(as_csv([("2024-03-01T12:00:00", "n1", 5, 0)]))
        bmc = {"path": name, "columns": SAMPLES}
    else:
        database = Database("sqlite", None, tmp_path / name)
        database.execute("CREATE TABLE bmc (t TEXT, host TEXT, w REAL, spare INTEGER)")
        database.execute("INSERT INTO bmc VALUES ('2024-03-01T12:00:00', 'n1', 5, 0)")
        bmc = database.dataset(table="bmc")
    write_catalog({"datasets": {"bmc": bmc}})
    store.ok("import")
    write_catalog({"datasets": {"bmc": bmc | change}})
    first, second = store.run("import"), store.run("import")
    assert (first.returncode, second.returncode) == (0, 0)
    assert "stored with 'timezone: UTC' and 'clock_offset: 0s' stay as they are" in first.stderr
    assert "new clock" not in second.stderr
    assert store.rows("power", "--by", "time")[-1] == ["2024-03-01T12:00:00Z", "5"]
    store.ok("store", "drop", "bmc")
    store.ok("import")
    assert store.rows("power", "--by", "time") == [["2024-03-01T10:00:00Z", "5"]]


def test_a_new_clock_is_noted_by_an_import_that_then_fails(store, disk, write_catalog, tmp_path):
    for hour, zone in [(12, "UTC"), (13, "+02:00")]:
        (tmp_path / "a.csv").write_text(as_csv([(f"2024-03-01T{hour}:00:00", "n1", 5, 0)]))
        write_catalog(
            {"datasets": {"bmc": {"path": "a.csv", "columns": SAMPLES, "timezone": zone}}}
        )
        result = disk.program.run("import", "--store", store.path)
        disk.fail("write */log/*.log", errno.ENOSPC)
    assert result.returncode == 1 and "No space left on device" in result.stderr
    assert "stored with 'timezone: UTC'" in result.stderr


@pytest.mark.parametrize("second", ["a.csv", "b.csv"])
def test_a_later_export_may_have_another_clock(store, write_catalog, tmp_path, second):
    for name, month, zone, power in [("a.csv", 3, "+01:00", 5), (second, 4, "+02:00", 50)]:
        (tmp_path / name).write_text(as_csv([(f"2024-0{month}-01T12:00:00", "n1", power, 0)]))
        write_catalog({"datasets": {"bmc": {"path": name, "columns": SAMPLES, "timezone": zone}}})
        store.ok("import")
    assert [time[11:13] for time, _ in store.rows("power", "--by", "time")] == ["11", "10"]
