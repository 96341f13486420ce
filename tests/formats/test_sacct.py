"""sacct's text, from invented exports and from real ones."""

import collections
import csv
import gzip
import io
import re
from datetime import datetime

import pytest
from job_logs import FOX, GIB, GRONINGEN, KIB, MIB, XDMOD, ask, catalog_for

ONE, TWO = "2024-03-01T01:00:00", "2024-03-01T02:00:00"


@pytest.fixture
def catalog(write_catalog):
    return lambda *texts, **keys: catalog_for(write_catalog, "sacct", *texts, **keys)


def fixed(columns, *rows, header=True):
    """As sacct pads its cells: text is cut, with a +, and an integer is not."""

    def pad(value, width):
        if isinstance(value, str) and len(value) > width:
            value = value[: width - 1] + "+"
        return f"{value:>{width}} "

    lines = [[name[:width] for name, width in columns.items()], ["-" * w for w in columns.values()]]
    lines = [*(lines if header else []), *rows]
    return "".join("".join(map(pad, line, columns.values())) + "\n" for line in lines)


def test_resources_in_each_of_their_spellings(racklens, catalog):
    text = """\
JobID|AllocCPUS|ReqCPUS|ReqMem|NodeList|AllocTRES|MaxRSS|TotalCPU|Timelimit|ConsumedEnergy|
1|4|4|5000Mc|n1|gres/gpu:a100=2,gres/gpu=2,gres/gpumem=9G||35:45.828|1-02:03:04|1.50K|
1.batch|4|4||n1||2048K|00:01.000||1K|
1.0|4|4||n1||1.50G|35:44.828||500|
1.1|4|4||n1|||00:00:00|||
2_7|6|6|2Gn|n[1-2],m1|gres/gpu:a=1,gres/gpu:b=2||00:00:00|UNLIMITED|0|
3+0|2|2|0n|n1|cpu=2,mem=62.50G||2-00:00:01|Partition_Limit||
4_[1,3,5...]|0|3|1Gc|None assigned|||00:00:00|05:00|0|
5|8|8|2147486648Mn|n1|||00:00:00|00:01:00|0|
6|1|1|3G|n[1-2]|||00:00:00|00:01:00|0|
9.batch|1|1||n1||7T|00:00:00||0|
"""
    values = ["memory_requested", "gpus", "job_memory_used", "cpu_time", "time_limit", "energy"]
    rows, notes = ask(racklens, catalog(text), *values, "--by", "job")
    assert rows == [
        ["1", 20000 * MIB, 2, 1.5 * GIB, pytest.approx(2145.828), 93784, 1500],
        ["2_7", 6 * GIB, 3, None, None, None, None],
        ["3+0", 62.5 * GIB, 0, None, 172801, None, None],
        ["4_[1,3,5...]", 3 * GIB, 0, None, None, 300, None],
        ["5", 24000 * MIB, 0, None, None, 60, None],
        ["6", 3 * GIB, 0, None, None, 60, None],
    ]
    assert "1 overflowed ReqMem value" in notes
    assert "1 step left out" in notes


def test_only_a_job_that_ran_has_a_span(racklens, catalog):
    text = f"""\
JobID|State|Submit|Start|End|Elapsed|NodeList
1|REQUEUED|{ONE}|{ONE}|{TWO}|01:00:00|n1
1|CANCELLED by 12|{ONE}|{TWO}|2024-03-01T02:00:30|00:00:30|n2
2|RUNNING|{ONE}|{TWO}|Unknown|00:00:05|n1
3|CANCELLED by 0|{ONE}|{TWO}|{TWO}|00:00:00|None assigned
4|PENDING|{ONE}|Unknown|Unknown|00:00:00|None assigned
5|FAILED|{ONE}|{TWO}|Unknown|00:00:17|n1
"""
    path = catalog(text, timezone="+01:00")
    values = ["job_state", "elapsed", "queue_wait", "--by", "job", "--to", "2024-03-01T03:00Z"]
    rows, notes = ask(racklens, path, *values)
    assert rows == [
        ["1", "CANCELLED", 30, 3600],
        ["1", "REQUEUED", 3600, 0],
        ["2", "RUNNING", pytest.approx(7200), 3600],
        ["5", "FAILED", 17, 3600],
    ]
    assert "1 finished job with no End" in notes
    assert ask(racklens, path, "count(queue_wait)", "count(job)")[0] == [["4", 5]]


def test_elapsed_gives_a_missing_edge_across_a_clock_change(racklens, catalog):
    starts = "JobID|Start|Elapsed\n1|2024-03-31T01:30:00|02:00:00\n"
    ends = "JobID|End|ElapsedRaw\n2|2024-03-31T04:30:00|7200\n"
    path = catalog(starts, ends, timezone="Europe/Berlin")
    rows, _ = ask(racklens, path, "min(time)", "elapsed", "--by", "job")
    assert rows == [[job, "2024-03-31T00:30:00Z", 7200] for job in "12"]


def test_an_export_with_no_times_stores_its_lengths(racklens, catalog):
    path = catalog("JobID|User|Elapsed|NCPUS\n1|a|00:10:00|4\n1.0||00:09:00|4\n2|a|00:00:05|2\n")
    assert ask(racklens, path, "elapsed", "core_time", "--by", "user")[0] == [["a", 605, 2410]]


def test_energy_that_was_not_measured_does_not_hide_power(racklens, write_catalog):
    columns = {"t": {"domain": "time"}, "host": {"domain": "node"}, "w": {"value": "power"}}
    datasets = {
        "jobs": {"path": "jobs.txt", "format": "sacct"},
        "bmc": {"path": "bmc.csv", "columns": columns},
    }
    files = {
        "jobs.txt": f"JobID|Start|End|NodeList|ConsumedEnergyRaw\n1|{ONE}|{TWO}|n1|0\n",
        "bmc.csv": f"t,host,w\n{ONE},n1,100\n{TWO},n1,100\n",
    }
    path = write_catalog({"datasets": datasets}, files)
    assert ask(racklens, path, "energy", "--by", "job")[0] == [["1", 360000]]


def test_names_may_hold_the_delimiter_and_line_breaks(racklens, catalog):
    span = f"{ONE}|{TWO}"
    files = [
        f"JobID|JobName|Start|End|Constraints|NCPUS\n1|a|b|{span}|[x|y]|1\n2|a\n\nb|c|{span}||2\n",
        f"JobID|Start|End|NCPUS|JobName\n3|{span}|3|a\nb\n4|{span}|4|a||b\n",
        f"JobName|JobID|Start|End|NCPUS|\na\nb|5|{span}|5|\n",
        f"JobID☃NCPUS☃Start☃End☃JobName☃\n6☃6☃{ONE}☃{TWO}☃a☃x\nb☃\n",
        f"JobID,JobName,Start,End,NodeList,NCPUS\n7_[1,3],a,b,{ONE},{TWO},n[1,3],m1,7\n",
        f"JobID<>JobName<>Start<>End<>NCPUS\r\n8<>a<b<>{ONE}<>{TWO}<>8\r\n" * 2,
        fixed(
            {"JobID": 5, "JobName": 10, "Start": 19, "End": 19, "NCPUS": 5},
            ["9", "a\nb", ONE, TWO, 9],
        ),
    ]
    rows, notes = ask(racklens, catalog(*files), "job_name", "core_time:h", "--by", "job")
    assert rows == [
        ["1", "a|b", 1],
        ["2", "a\n\nb|c", 2],
        ["3", "a\nb", 3],
        ["4", "a||b", 4],
        ["5", "a\nb", 5],
        ["6", "a☃x\nb", 6],
        ["7_[1,3]", "a,b", 7],
        ["8", "a<b", 16],
        ["9", "a\nb", 9],
    ]
    assert "5 records read with a line break" in notes


def test_a_line_that_splits_two_ways_fails_only_the_cells_in_doubt(racklens, catalog):
    path = catalog("JobID|JobName|Comment|NCPUS\n1|a|b|c|4\n")
    assert ask(racklens, path, "cores")[0] == [["4"]]
    message = racklens.refused("query", "--catalog", path, "job_name")
    assert "which text is the JobName" in message
    assert "--delimiter" in message


def test_a_damaged_line_is_never_part_of_its_neighbour(racklens, catalog):
    middle = "JobID|JobName|State|NCPUS\n1|a|FAILED|1\n2|b\n3|c|FAILED|4\n4|d|FAILED|x\n5|e|FAI"
    last = "JobID|State|NCPUS|JobName\n6|FAILED|8|f\n7|FAI\n8|FAILED|16|g"
    message = racklens.refused("query", "--catalog", catalog(middle), "cores")
    assert "2 fields, but the header names 4" in message
    assert "log0.txt:3" in message
    path = catalog(middle, last, on_error="skip")
    rows, notes = ask(racklens, path, "cores", "--by", "job_name")
    assert rows == [["a", 1], ["c", 4], ["f", 8], ["g", 16]]
    assert "3 bad rows skipped" in notes
    assert "1 cut-off last line skipped" in notes


WIDTHS = {"JobID": 12, "JobName": 10, "User": 9, "State": 10, "CPUTimeRAW": 10, "MaxRSS": 10}


def test_fixed_width_says_what_was_cut_short(racklens, catalog):
    text = fixed(
        {**WIDTHS, "NodeList": 15, "TimelimitRaw": 10},
        ["1234567_123", "a long job name", "u", "CANCELLED by 12", 10**12, "", "n" * 20, 2],
        ["1234567_123.batch", "batch", "", "CANCELLED", 1, "5K", "n1", ""],
        ["1234568", "x", "u", "OUT_OF_MEMORY", 1, "", "n1", 3],
        ["1234568.extern", "extern", "", "COMPLETED", 1, "6K", "n1", ""],
    )
    path = catalog(text)
    values = ["job_name", "job_state", "job_memory_used", "time_limit"]
    rows, notes = ask(racklens, path, *values, "--by", "job")
    assert rows == [
        ["1234567_123", "a long jo+", "CANCELLED", 5 * KIB, 120],
        ["1234568", "x", "OUT_OF_MEMORY", 6 * KIB, 180],
    ]
    assert "1 name cut short" in notes
    message = racklens.refused("query", "--catalog", path, "node", "--by", "job")
    assert "NodeList is cut short" in message
    assert "--parsable2" in message


def test_headerless_forms_are_told_apart(racklens, catalog):
    widths = {"JobID": 20, "User": 9, "AllocCPUS": 10}
    files = ["1|a|1\n", "2|b|2|\n", fixed(widths, ["3", "c", 3], header=False), ""]
    path = catalog(*files, fields=["jobid%20,user", "AllocCPUS"])
    rows, _ = ask(racklens, path, "user", "cores", "--by", "job")
    assert rows == [["1", "a", 1], ["2", "b", 2], ["3", "c", 3]]


def test_other_columns_go_by_their_own_names(racklens, catalog):
    text = """\
JobID|Comment|UserCPU|MaxDiskRead
1|lammps|01:30.5|
1.0||01:00.0|2M
1.1||00:30.5|1K
"""
    columns = {
        "Comment": {"value": "application"},
        "UserCPU": {"value": "user_time"},
        "MaxDiskRead": {"value": "bytes_read"},
    }
    path = catalog(text, columns=columns)
    rows, _ = ask(racklens, path, "user_time", "bytes_read", "--by", "application")
    assert rows == [["lammps", 90.5, 2 * MIB]]


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        ("1|a|4\n", {}, "fields: [JobID"),
        ("User|NCPUS\na|4\n", {}, "neither JobID nor JobIDRaw"),
        ("1;4\n", {"fields": ["JobID", "NCPUS"]}, "set 'delimiter'"),
        ("JobID|NCPUS|JobName\n1|4|" + "|" * 3000 + "\n", {}, "over 2000 delimiters too many"),
        (fixed({"JobID": 6, "User": 4, "NCPUS": 5}, ["123_456", "u", 1]), {}, "JobID is cut short"),
    ],
    ids=["no header", "no id", "delimiter", "surplus", "cut id"],
)
def test_refusals(racklens, catalog, text, keys, cause):
    path = catalog(text, **keys)
    assert cause in racklens.refused("query", "--catalog", path, "cores", "--by", "job")


CLEAN = f"""\
JobID|JobName|User|State|Start|End|AllocCPUS|NodeList
1|a|al|CANCELLED by 12|{ONE}|{TWO}|4|n[01,03]
1.batch|batch||CANCELLED|{ONE}|{TWO}|4|n01
1.extern|extern||COMPLETED|{ONE}|{TWO}|4|n[01,03]
"""


def resaved(text, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(line.split("|") for line in text.splitlines())
    return out.getvalue()


def test_add_knows_an_export_as_people_save_it(racklens, tmp_path):
    header, rows = CLEAN.split("\n", 1)
    texts = [
        CLEAN,
        "JobID list for March\n\n$ sacct -P -o JobID,User\n" + CLEAN,
        "sacct: warning: a\n" * 30 + CLEAN + "sacct: error: b\n",
        f"{header.lower()}\n{rows}",
        resaved(CLEAN),
        resaved("March|||||||\n" + CLEAN, quoting=csv.QUOTE_ALL, delimiter=";"),
    ]
    names = [f"{letter}.txt" for letter in "abcdef"]
    for number, (name, text) in enumerate(zip(names, texts, strict=True)):
        (tmp_path / name).write_text(re.sub(r'(?m)^("?)1\b', rf"\g<1>{number + 1}", text))
    racklens.ok("add", *names, cwd=tmp_path)
    # The header in lower case has other fields, so its file is a dataset of its own.
    question = [tmp_path / "racklens.yaml", "count(node)", "core_time:h", "--by", "job", "--using"]
    rows, notes = ask(racklens, *question, "sacct")
    rows += ask(racklens, *question, "d")[0]
    assert sorted(rows) == [[job, 2, 4] for job in "123456"]
    assert "above the header skipped" in notes
    assert "31 messages from sacct skipped" in notes


def test_quotes_are_a_spreadsheets_only_where_they_make_sound_csv(racklens, catalog):
    saved = 'JobID,NodeList,JobName,NCPUS\n1,"n[1,3]","a,""b""\nc",1\n2,n1,"d,2\n3,n1,e "f",3\n'
    path = catalog(saved, 'JobID|NodeList|JobName|NCPUS\n4|n1|"g"|4\n')
    rows, _ = ask(racklens, path, "job_name", "cores", "--by", "job")
    assert rows == [["1", 'a,"b"\nc', 1], ["2", '"d', 2], ["3", 'e "f"', 3], ["4", '"g"', 4]]


def test_times_in_other_spellings(racklens, catalog):
    files = [
        "JobID;Start;End\n1;04.03.2024 12:00:00;04.03.2024 13:00:00\n",
        "JobID,Start,End\n2,3/4/24 12:00,3/4/24 1:00 PM\n3,3/13/24 12:00,3/13/24 13:00\n",
        'JobID,Start,Elapsed\n4,"March 4, 2024 12:00",1:00:00\n',
    ]
    rows, _ = ask(racklens, catalog(*files), "min(time)", "elapsed", "--by", "job")
    days = {"1": "04", "2": "04", "3": "13", "4": "04"}
    assert rows == [[job, f"2024-03-{day}T12:00:00Z", 3600] for job, day in days.items()]


@pytest.mark.parametrize(
    ("span", "dates"),
    [("03/04/2024 12:00;03/04/2024 18:00", "dmy"), ("45385,5;45385,75", "serial")],
)
def test_an_ambiguous_date_needs_the_setting(racklens, catalog, span, dates):
    text = f"JobID;Start;End\n1;{span}\n"
    message = racklens.refused("query", "--catalog", catalog(text, on_error="skip"), "elapsed")
    assert f"'dates: {dates}'" in message
    assert "log0.txt:2" in message
    rows, _ = ask(racklens, catalog(text, dates=dates), "min(time)", "elapsed")
    assert rows == [["2024-04-03T12:00:00Z", 21600]]


def test_elapsed_settles_the_repeated_hour(racklens, catalog):
    # Start, End and Elapsed; then the start in UTC and the length. 02:00 CDT became 01:00 CST.
    jobs = [
        ("01:50", "01:10", "00:20:00", "06:50", 1200),
        ("00:50", "01:10", "01:20:00", "05:50", 4800),
        ("00:50", "01:10", "00:20:00", "05:50", 1200),
        ("01:30", "02:30", "01:00:00", "07:30", 3600),
        ("01:30", "02:30", "02:00:00", "06:30", 7200),
        ("01:10", "01:20", "01:10:00", "06:10", 4200),
        ("01:50", "01:10", "", "06:50", 1200),
        ("01:10", "01:20", "00:10:00", "06:10", 600),
    ]
    text = "JobID|Start|End|Elapsed\n" + "".join(
        f"{number}|2024-11-03T{start}:00|2024-11-03T{end}:00|{elapsed}\n"
        for number, (start, end, elapsed, *_) in enumerate(jobs)
    )
    path = catalog(text, timezone="America/Chicago")
    rows, _ = ask(racklens, path, "min(time)", "elapsed", "--by", "job")
    assert [row[1:] for row in rows] == [[f"2024-11-03T{job[3]}:00Z", job[4]] for job in jobs]


def test_null_for_a_column_names_the_field_that_has_the_meaning(racklens, catalog):
    for column, field in {"NodeList": "node", "AllocCPUS": "cores"}.items():
        message = racklens.refused("list", "--catalog", catalog(CLEAN, columns={column: None}))
        assert f"write null for {field}\n" in message
    path = catalog(CLEAN, columns={"user": None})
    assert "user" in racklens.refused("query", "--catalog", path, "cores", "--by", "user")


# The files, the export whose lines the test counts, its columns and its delimiter.
SAMPLES = {
    "fox": ("fox_*", "fox_*", FOX, "|"),
    "groningen": ("groningen_*", "groningen_*", GRONINGEN, "☃"),
    "xdmod": ("xdmod_*", "xdmod_*", XDMOD, "|"),
    "ttu": ("ttu_parsable_*", "ttu_parsable_*", None, "|"),
    "ttu_fixed": ("ttu_fixed_*", "ttu_parsable_*", None, "|"),
    "slurm2sql": ("slurm2sql_*", "slurm2sql_*", None, "|"),
}


def records_in(path, fields, delimiter):
    data = path.read_bytes()
    lines = (gzip.decompress(data) if path.suffix == ".gz" else data).decode().splitlines()
    names = fields.split() if fields else lines.pop(0).split(delimiter)
    return [dict(zip(names, line.split(delimiter), strict=False)) for line in lines]


@pytest.mark.parametrize("name", SAMPLES)
def test_real_exports(racklens, write_catalog, shared, name):
    pattern, counted, fields, delimiter = SAMPLES[name]
    folder = shared / "data" / "sacct"
    expected = collections.defaultdict(lambda: [0, 0, 0])
    for path in folder.glob(counted):
        for job in records_in(path, fields, delimiter):
            if "." in job["JobID"]:
                continue
            held = re.search(r"cpu=(\d+)", job.get("AllocTRES", ""))
            cores = job.get("NCPUS") or job.get("AllocCPUS") or (held[1] if held else 0)
            expected[job["JobID"]][0] += 1
            expected[job["JobID"]][1] += int(cores)
            if job["End"] == "Unknown":
                expected[job["JobID"]][2] = None
            elif job["Start"][0].isdigit():
                start, end = (datetime.fromisoformat(job[edge]) for edge in ("Start", "End"))
                expected[job["JobID"]][2] += (end - start).total_seconds()

    dataset = {"path": str(folder / pattern), "format": "sacct", "delimiter": delimiter}
    if fields:
        dataset["fields"] = fields.split()
    path = write_catalog({"datasets": {"jobs": dataset}})
    rows, _ = ask(racklens, path, "count(jobs)", "cores", "elapsed", "--by", "job")
    assert len(rows) == len(expected) > 1
    for job, runs, cores, elapsed in rows:
        assert [runs, cores or 0] == expected[job][:2], job
        assert expected[job][2] in (None, elapsed or 0), job


@pytest.mark.parametrize("ending", ["\r", "  \n"], ids=["cr", "blanks"])
def test_other_ends_of_lines(racklens, catalog, ending):
    lines = ["JobID|JobName|AllocCPUS|NodeList", *(f"{job}|a|b|2|n1" for job in range(9000))]
    assert racklens.query(catalog(ending.join([*lines, ""])), "cores", "--by=job_name,node") == [
        ["a|b", "n1", "18000"]
    ]
