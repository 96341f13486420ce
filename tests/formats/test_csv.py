"""Tables as people save them, and long and very wide ones."""

import csv
import gzip
import io
import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TIME = {"domain": "time"}
NODE = {"domain": "node"}
COLUMNS = {"time": TIME, "node": NODE, "watts": {"value": "power"}}
BY_SAMPLE = ["power", "--by", "node,time"]


def dataset(path, columns=COLUMNS, **settings):
    return {"datasets": {"d": {"path": str(path), "columns": columns, **settings}}}


def ask(racklens, catalog, *words):
    """The rows of an answer, and its notes."""
    result = racklens.run("query", "--catalog", catalog, "--format", "csv", *words)
    assert result.returncode == 0, result.stderr
    return list(csv.reader(io.StringIO(result.stdout)))[1:], result.stderr


def test_each_file_of_a_dataset_may_be_saved_its_own_way(racklens, write_catalog):
    files = {
        "1.csv": "time,node,watts\n2024-03-13T10:00:00,Kühl,1250.5\n",
        "2.csv": "Power;;\r\n\r\nTIME; Node ;Watts\r\n13.03.2024 10:05;Kühl;1.250\r\n;;\r\n"
        "13.03.2024 10:10;Kühl;7,5\r\n".encode("cp1252"),
        "3.csv": 'time\tnode\twatts\r\n3/13/24 10:15 AM\tKühl\t"1,000.25"\r\n'.encode("utf-16"),
        "4.csv": "watts,node,time\n4,Kühl,2024-03-13T10:20:00\n5,Kü",
    }
    rows, notes = ask(racklens, write_catalog(dataset("*.csv"), files), *BY_SAMPLE)
    assert rows == [
        ["Kühl", f"2024-03-13T10:{5 * step:02}:00Z", watts]
        for step, watts in enumerate(["1250.5", "1250", "7.5", "1000.25", "4"])
    ]
    for note in ["1 line above the header", "read as Windows-1252", "1 cut-off last line skipped"]:
        assert note in notes
    assert "4.csv:3" in notes


def test_text_needs_none_of_the_systems_converters(racklens, write_catalog, tmp_path):
    """Minimal containers lack glibc's gconv modules. An alias of nothing hides one too."""
    (tmp_path / "gconv-modules").write_text("alias WINDOWS-1252// NOTHING//\n")
    high = bytes(range(0x80, 0x100))
    name = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in high)
    files = {
        "1.csv": "time,node,watts\n1,Kühl,5\n",
        "2.csv": b"time,node,watts\n2,<" + high + b">,6\n",
    }
    catalog = write_catalog(dataset("*.csv"), files)
    words = ["--catalog", catalog, "--format", "csv", "power", "--by", "node", "--sort", "power"]
    result = racklens.run("query", *words, env={"GCONV_PATH": str(tmp_path)})
    assert result.returncode == 0, result.stderr
    assert list(csv.reader(io.StringIO(result.stdout)))[1:] == [["Kühl", "5"], [f"<{name}>", "6"]]


OPEN_END = "with no line end counted, though perhaps cut short"
ROWS = "time,node,watts\n" + "".join(f"{second},n1,5\n" for second in range(1, 20000))


@pytest.mark.parametrize("settings", [{}, {"on_error": "skip"}], ids=["scanned", "careful"])
@pytest.mark.parametrize(
    ("text", "value", "answer", "is_noted"),
    [
        ("time,node,watts\n1,n1,12", "max(power)", "12", True),
        (ROWS + "20000,n1,12", "max(power)", "12", True),
        (ROWS + "20000,n1,", "max(power)", "5", True),
        ("time,watts,node\r\n1,12,n", "max(power)", "12", True),
        (ROWS + "20000,n1,12\n", "max(power)", "12", False),
        (ROWS + '20000,n1,"12"', "max(power)", "12", False),
        (ROWS + "20000,n1,12e", "max(power)", "5", False),
        (ROWS + " ", "max(power)", "5", False),
        (ROWS + "20000,n2,12", "count(node)", "2", False),
        ("time,node,watts,fan\n1,n1,12,30", "max(power)", "12", False),
        ("time,node,watts", "count(power)", "0", False),
        (gzip.compress(b"time,node,watts\n1,n1,12", mtime=0), "max(power)", "12", False),
    ],
    ids=lambda value: repr(value[-12:]) if isinstance(value, str | bytes) else None,
)
def test_a_last_line_with_no_end_is_noted_where_a_cut_would_matter(
    racklens, write_catalog, settings, text, value, answer, is_noted
):
    catalog = write_catalog(dataset("a.csv", **settings), {"a.csv": text})
    rows, notes = ask(racklens, catalog, value)
    assert rows == [[answer]]
    assert notes.count(f"1 last line {OPEN_END} (") == is_noted


@pytest.mark.parametrize(
    ("text", "is_noted"),
    [
        ("time,node,metric,value\n1,n1,watts,12", True),
        ("time,node,metric,value\n1,n1,watts,12\n1,n1,fan,30", False),
        ("time,node,value,metric\n1,n1,12,watts\n2,n1,13,wat", True),
        ("time,value,metric,node\n1,12,watts,n1\n1,30,fan,n", False),
        ("time,n1-fan,n1-watts\n1,30,12", True),
        ("time,n1-watts,n1-fan\n1,12,30", False),
    ],
)
def test_so_is_that_of_a_long_or_wide_table(racklens, write_catalog, text, is_noted):
    shape = {"long": ["metric", "value"]} if "metric" in text else {"wide": "{node}-{metric}"}
    rows, notes = ask(racklens, write_catalog(dataset("a.csv", **shape), {"a.csv": text}), "power")
    assert (rows, OPEN_END in notes) == ([["12"]], is_noted)


def test_files_with_no_last_line_end_share_a_note(racklens, write_catalog):
    files = {f"{node}.csv": f"time,node,watts\n1,{node},12" for node in "abc"}
    _, notes = ask(racklens, write_catalog(dataset("*.csv"), files), "power")
    assert f"3 last lines {OPEN_END} (first at " in notes


@pytest.mark.parametrize(
    ("row", "named", "setting", "answer"),
    [
        ("03/04/2024;n;5", "dates: dmy", {"dates": "mdy"}, ["2024-03-04T00:00:00Z", "5"]),
        ("0;n;1.250", "decimal: point", {"decimal": "comma"}, ["1970-01-01T00:00:00Z", "1250"]),
        ("45364,75;n;5", "dates: serial", {"dates": "serial"}, ["2024-03-13T18:00:00Z", "5"]),
        (
            "Wed Mar 13 10:00:00 CST 2024;n;5",
            "'timezone'",
            {"timezone": "Asia/Shanghai"},
            ["2024-03-13T02:00:00Z", "5"],
        ),
    ],
)
def test_an_ambiguity_names_the_setting_that_settles_it(
    racklens, write_catalog, row, named, setting, answer
):
    files = {"s.csv": f"time;node;watts\n{row}\n"}
    catalog = write_catalog(dataset("s.csv", on_error="skip"), files)
    error = racklens.refused("query", "--catalog", catalog, *BY_SAMPLE)
    assert "s.csv:2" in error
    assert named in error
    assert racklens.query(write_catalog(dataset("s.csv", **setting)), *BY_SAMPLE) == [
        ["n", *answer]
    ]


def test_the_last_row_of_a_long_file_settles_the_first(racklens, write_catalog):
    rows = "".join(f"{time}\tn\t1.250\n" for time in range(20000))
    catalog = write_catalog(
        dataset("s.tsv"), {"s.tsv": f"time\tnode\twatts\n{rows}20000\tn\t0,5\n"}
    )
    assert racklens.query(catalog, "max(power)", "min(power)") == [["1250", "0.5"]]


def test_a_large_plain_file_may_end_in_a_surprise(racklens, write_catalog):
    count = 200_000
    start = "time,node,watts\n" + "".join(
        f"{1709251200 + i},node{i % 7:04},{i}.5\n" for i in range(count)
    )
    assert len(start) > 4 << 20  # copied on all cores from that size
    question = ["count(power)", "mean(power)"]
    for end in ["", '1709451200,"node0001",100000\n', ",,\n", "time,node,watts\n"]:
        catalog = write_catalog(dataset("s.csv", interval="7s"), {"s.csv": start + end})
        rows = count + ('"' in end)
        assert racklens.query(catalog, *question) == [[str(rows), "100000"]]
    catalog = write_catalog(dataset("s.csv"), {"s.csv": start + "1709451200,node0001,1,2\n"})
    assert f"s.csv:{count + 2}" in racklens.refused("query", "--catalog", catalog, "power")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.csv", 'time,node,watts\n0,表,1\n1,表,x\n2,"表,9\n3,表\n4,表,2\n'),
        (
            "s.jsonl",
            '\n{"time":0,"node":"表","watts":1}\n{"time":1,"watts":"x"}\n{"time"\n7\n'
            '{"time":4,"node":"表","watts":2}\n',
        ),
    ],
)
def test_bad_rows_stop_the_question_or_are_counted(racklens, write_catalog, name, text):
    catalog = write_catalog(dataset(name, encoding="SHIFT_JIS"), {name: text.encode("shift_jis")})
    assert f"{name}:3" in racklens.refused("query", "--catalog", catalog, "power")
    catalog = write_catalog(dataset(name, encoding="SHIFT_JIS", on_error="skip"))
    rows, notes = ask(racklens, catalog, "power", "--by", "node")
    assert rows == [["表", "1.5"]]
    assert "3 bad rows skipped" in notes


def test_every_file_needs_every_column_even_when_rows_are_skipped(racklens, write_catalog):
    files = {"1.csv": "time,node,watts\n0,n,1\n", "2.csv": "time,node,wats\n9,n,1\n"}
    catalog = write_catalog(dataset("*.csv", on_error="skip"), files)
    error = racklens.refused("query", "--catalog", catalog, "power")
    assert "2.csv:1" in error
    assert "did you mean 'wats'?" in error


def as_parquet(rows):
    out = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), out)
    return out.getvalue()


LONG_WRITERS = {
    "csv": lambda rows: "".join(
        ",".join(map(str, line)) + "\n" for line in [rows[0], *(row.values() for row in rows)]
    ),
    "jsonl": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "parquet": as_parquet,
}


@pytest.mark.parametrize("suffix", LONG_WRITERS)
def test_a_long_table_has_a_field_for_each_metric(racklens, write_catalog, suffix):
    def file_of(**metrics):
        return LONG_WRITERS[suffix](
            [
                {"time": 60 * step, "node": node, "name": name, "v": base * size + step}
                for step in range(3)
                for node, size in [("a", 1), ("b", 2)]
                for name, base in metrics.items()
            ]
        )

    files = {f"1.{suffix}": file_of(fan=7, watts=100), f"2.{suffix}": file_of(**{"it's": 20})}
    columns = {**COLUMNS, "it's": {"value": "inlet_temperature"}, "fans": {"value": "fan_speed"}}
    catalog = write_catalog(dataset(f"*.{suffix}", columns, long=["name", "v"]), files)
    assert racklens.query(catalog, "power", "energy", "inlet_temperature", "--by", "node") == [
        ["a", "101", "12120", "21"],
        ["b", "201", "24120", "41"],
    ]
    assert "did you mean 'fan'?" in racklens.refused("query", "--catalog", catalog, "fan_speed")


@pytest.mark.parametrize(
    ("pattern", "names", "metric"),
    [
        ("{node}-{metric}", "c-1-w,c-1-t,c-2-t,c-2-w", "w"),
        ("{metric} [{node}]", "w [c-1],t [c-1],t [c-2],w [c-2]", "w"),
        ("{node}_{metric}", "c-1_w,c-1_cpu_w,c-2_cpu_w,c-2_w", "w"),
    ],
)
def test_a_wide_table_has_a_row_for_each_node(racklens, write_catalog, pattern, names, metric):
    columns = {"time_s": TIME, "node": NODE, metric: {"value": "power"}}
    files = {"w.csv": f"time_s,{names}\n0,1,2,3,4\n60,5,6,7,\n"}
    catalog = write_catalog(dataset("w.csv", columns, wide=pattern), files)
    assert racklens.query(catalog, "power", "--by", "node") == [["c-1", "3"], ["c-2", "4"]]


def rows_of(path, **options):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="", **options) as file:
        return list(csv.DictReader(file))


def test_the_real_table_of_5605_columns(racklens, write_catalog, shared):
    path = shared / "data/ttu-quanah-2020-02-wide/HostDetail.csv.gz"
    watts = defaultdict(list)
    for row in rows_of(path):
        for name, cell in row.items():
            if name.endswith("-powerusage_watts") and cell not in ("", "None"):
                watts[name.split("-")[0]].append(float(cell))
    columns = {"TimeStamp": TIME, "node": NODE, "powerusage_watts": {"value": "power"}}
    catalog = write_catalog(dataset(path, columns, wide="{node}-{metric}"))
    answer = racklens.query(catalog, "count(power)", "max(power)", "--by", "node")
    assert {node: (int(count), float(peak)) for node, count, peak in answer} == {
        node: (len(values), max(values)) for node, values in watts.items()
    }


def test_the_real_jobs_with_dates_in_words(racklens, write_catalog, shared):
    path = shared / "data/ttu-quanah-2020-02-wide/JobDetail.csv"
    columns = {"JobID": {"domain": "job"}, "startTime": TIME}
    catalog = write_catalog(dataset(path, columns, timezone="America/Chicago", events=True))
    central = timezone(timedelta(hours=-6))
    times = [
        datetime.strptime(row["startTime"], "%a %b %d %H:%M:%S CST %Y").replace(tzinfo=central)
        for row in rows_of(path)
    ]
    report = racklens.ok("check", "--catalog", catalog, "--format", "csv")
    first, last = (f"{pick(times).astimezone(UTC):%FT%TZ}" for pick in (min, max))
    assert f",{len(times)},{first},{last}" in report


def test_the_real_layout_in_utf16(racklens, write_catalog, shared):
    path = shared / "data/ttu-quanah-2020-04/layout_original_utf16.csv"
    columns = {"name": {"domain": "rack"}, "value": {"domain": "node", "as": "list"}}
    expected = {
        row["Name"]: row["value"].count("compute-") for row in rows_of(path, encoding="utf-16")
    }
    answer = racklens.query(write_catalog(dataset(path, columns)), "count(node)", "--by", "rack")
    assert {rack: int(count) for rack, count in answer} == expected


def test_the_other_real_tables_give_every_row(racklens, write_catalog, shared):
    tables = {
        "ipmi/harvard/weather-2025-06-03.csv": {
            "Time": TIME,
            "Temp (°C)": {"value": "temperature"},
        },
        "scrubjay-toy/nodeTemp.csv": {"time": TIME, "node": NODE, "temp": {"value": "temperature"}},
        "scrubjay-toy/jobQueue.csv": {
            "jobid": {"domain": "job"},
            "nodelist": {**NODE, "as": "list"},
            "timespan": {**TIME, "as": "span"},
        },
    }
    paths = {f"d{i}": shared / "data" / name for i, name in enumerate(tables)}
    datasets = {
        name: {"path": str(path), "columns": columns}
        for (name, path), columns in zip(paths.items(), tables.values(), strict=True)
    }
    catalog = write_catalog({"datasets": datasets})
    report = racklens.ok("check", "--catalog", catalog, "--format", "csv")
    assert {row["dataset"]: int(row["rows"]) for row in csv.DictReader(io.StringIO(report))} == {
        name: len(rows_of(path, encoding="utf-8")) for name, path in paths.items()
    }
