"""Text is parsed once, and reads from the cache as it does from its files."""

import gzip
import json
import os
import sqlite3
from contextlib import closing

import pyarrow.csv
import pyarrow.parquet
import pytest
from cache_support import SAMPLES, Site, T, samples


def test_a_question_on_another_column_parses_nothing(make_site):
    site = make_site({"bmc/a.csv.gz": gzip.compress(samples().encode())})
    assert site.agree("power --by node")["rows"] == [["n1", 100], ["n2", 200], ["n3", 300]]
    parsed = site.rows_files("source")
    assert len(parsed) == 1
    assert site.agree("max(inlet_temperature)")["rows"] == [[23]]
    assert site.rows_files("source") == parsed
    table = pyarrow.parquet.read_table(next(iter(parsed))[0])
    assert (table.num_rows, table.num_columns) == (30, 4)


def test_a_bad_cell_fails_only_the_questions_that_need_it(make_site):
    site = make_site({"bmc/a.csv": samples() + f"{T + 600},n1,100,warm\n"})
    assert site.agree("count(power)")["rows"] == [[31]]
    parsed = site.rows_files("source")
    site.agree("max(power)")
    assert site.rows_files("source") == parsed
    words = site.words("inlet_temperature")
    message = site.racklens.refused(*words)
    assert json.loads(message)["line"] == 32
    assert site.racklens.refused(*words, "--cache") == message


def test_a_column_that_the_files_lack_fails_no_other_question(make_site):
    site = make_site(bmc={"columns": {**SAMPLES, "fan": {"value": "cpu_power"}}})
    assert site.agree("max(power)")["rows"] == [[300]]
    assert "'fan'" in site.racklens.refused(*site.words("cpu_power", "--cache"))


def test_skipped_rows_depend_on_the_columns_that_are_read(make_site):
    site = make_site({"bmc/a.csv": samples() + f"{T + 600},n1,900,warm\n"}, {"on_error": "skip"})
    assert site.agree("max(power)")["rows"] == [[900]]
    assert site.agree("max(power) max(inlet_temperature)")["rows"] == [[300, 23]]
    assert site.agree("max(power) min(power)")["rows"] == [[900, 100]]


def test_a_long_table_has_the_rows_of_the_metrics_asked_for(make_site):
    rows = [f"{T + 60 * m},n1,watts,100\n" for m in range(0, 20, 5)]
    rows += [f"{T + 60 * m},n1,inlet,20\n" for m in range(20)]
    text = "time,node,metric,reading\n" + "".join(rows)
    site = make_site({"bmc/a.csv": text}, {"long": ["metric", "reading"]})
    assert "every 5m" in site.agree("energy")["notes"][-1]
    assert "every 1m" in site.agree("energy inlet_temperature")["notes"][-1]


def test_only_a_new_or_grown_file_is_parsed(make_site):
    site = make_site({f"bmc/{n}.csv": samples(range(10 * n, 10 * n + 10)) for n in range(3)})
    for n in range(3):
        os.utime(site.root / f"bmc/{n}.csv", (T + n, T + n))
    assert site.agree("count(power)")["rows"] == [[90]]
    old = site.rows_files("source", "0.csv and 1 more")
    assert len(old) == 1

    (site.root / "bmc/2.csv").write_text(samples(range(20, 31)))
    assert site.agree("count(power)")["rows"] == [[93]]
    before = site.rows_files("source")
    (site.root / "bmc/3.csv").write_text(samples(range(40, 42)))
    assert site.agree("count(power)")["rows"] == [[99]]
    assert old < before
    assert site.rows_files("source") - before == site.rows_files("source", "3.csv")


def test_notes_add_up_over_files_parsed_at_different_times(make_site):
    site = make_site({"bmc/a.csv": samples() + "# rotated\n"})
    site.agree("power")
    (site.root / "bmc/b.csv").write_text(samples(range(10, 20)) + f"# rotated\n{T + 9000},n")
    notes = site.agree("power")["notes"]
    assert notes[0].startswith("bmc: 2 comment lines skipped (first at ")
    assert notes[0].endswith("a.csv:32)")
    assert notes[1].startswith("bmc: 1 cut-off last line skipped")
    assert site.agree("inlet_temperature")["notes"] == notes
    assert len(site.entries("source", "a.csv")) == 1


def test_a_file_may_be_empty_or_lack_a_column_among_others(make_site):
    lines = [{"time": T, "node": "n1", "watts": 5}, {"time": T, "node": "n2", "inlet": 7}]
    files = {f"bmc/{n}.jsonl": json.dumps(line) + "\n" for n, line in enumerate(lines)}
    site = make_site({**files, "bmc/2.jsonl": ""})
    for n, time in enumerate((T, T + 2, T + 1)):
        os.utime(site.root / f"bmc/{n}.jsonl", (time, time))
    assert site.agree("power")["rows"] == [[5]]
    parsed = site.rows_files("source")
    assert site.agree("max(power)")["rows"] == [[5]]
    assert site.rows_files("source") == parsed != set()


def test_parts_give_way_to_the_whole_when_one_cannot_stand_alone(make_site):
    columns = {name: SAMPLES[name] for name in ("time", "node", "watts")}
    site = make_site(bmc={"columns": columns})
    site.agree("power --by node")
    (site.root / "bmc/b.csv").touch()
    site.agree("power --by node")
    assert list(site.entries("source").values()) == [f"bmc: {site.root}/bmc/a.csv and 1 more"]


def test_a_path_that_is_not_utf_8_hides_no_setting_from_the_key(racklens, tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    (folder / "a.csv").write_text("time;node;watts;inlet\n2024-03-01 12:00:00;n1;1,5;2\n")
    site = Site(racklens, folder / "racklens.yaml")
    for zone, hour in (("+01:00", 11), ("+02:00", 10)):
        bmc = {"path": "a.csv", "timezone": zone, "columns": SAMPLES}
        site.catalog.write_text(json.dumps({"datasets": {"bmc": bmc}}))
        assert site.agree("power --by time")["rows"] == [[f"2024-03-01T{hour}:00:00Z", 1.5]]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_doubtful_local_time_is_noted_on_a_hit(make_site, suffix):
    text = "time,node,watts,inlet\n2024-11-03 01:30:00,n1,1,2\n2024-11-03 03:00:00,n1,1,2\n"
    site = make_site({"bmc/a.csv": text}, {"timezone": "America/Chicago", "path": f"*/a.{suffix}"})
    table = pyarrow.csv.read_csv(site.root / "bmc/a.csv")
    pyarrow.parquet.write_table(table, site.root / "bmc/a.parquet")
    for question in ("power --by time", "power inlet_temperature --by time", "energy"):
        assert "2024-11-03T01:30" in site.agree(question)["notes"][0]


def test_parquet_is_not_copied_but_its_results_are_kept(make_site):
    site = make_site(bmc={"path": "bmc.parquet"})
    table = pyarrow.csv.read_csv(site.root / "bmc/a.csv")
    pyarrow.parquet.write_table(table, site.root / "bmc.parquet")
    assert site.agree("count(power)")["rows"] == [[30]]
    assert site.entries("result")
    assert not site.entries("source")
    pyarrow.parquet.write_table(table.slice(3), site.root / "bmc.parquet")
    assert site.agree("count(power)")["rows"] == [[27]]


def test_nothing_from_a_database_is_kept(make_site):
    site = make_site(bmc={"path": "bmc.db", "format": "sqlite", "table": "bmc"})
    with closing(sqlite3.connect(site.root / "bmc.db")) as db:
        db.execute("CREATE TABLE bmc (time, node, watts, inlet)")
        for minute in range(2):
            db.execute("INSERT INTO bmc VALUES (?, 'n1', 100, 20)", (T + 60 * minute,))
            db.commit()
            assert site.agree("count(power) energy --by rack")["rows"][0][1] == minute + 1
    assert site.entries("source", "layout")
    assert not [row for row in site.listing() if row["holds"].startswith("bmc")]
