"""Every real job, metric and layout sample, met as a new user would: `add`, `check`, a question.

Each gives as many rows as a count made here, or is refused for a true reason.
"""

import csv
import gzip
import io
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from job_logs import FOX, GRONINGEN, XDMOD

WIDE = {"COLUMNS": "1000"}
NOT_SAMPLES = ["SOURCES.md", "LICENSES/*", "fields/*", "hadoop-jhist/*"]


def text_of(path):
    data = path.read_bytes()
    data = gzip.decompress(data) if path.suffix == ".gz" else data
    return data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8")


# Ways to count a file's rows, without racklens.


def matches(pattern):
    return lambda text: len(re.findall(pattern, text, re.M))


def table_rows(text):
    return len(text.splitlines()) - 1


def wide_rows(text):
    return table_rows(text) * text.partition("\n")[0].count("-powerusage_watts")


def sacct_jobs(text):
    jobs = csv.DictReader(io.StringIO(text), delimiter="|")
    return sum("." not in job["JobID"] for job in jobs)


def fixed_sacct_jobs(text):
    header, dashes, *lines = text.splitlines()
    spans = (slice(*found.span()) for found in re.finditer("-+", dashes))
    job_id = next(span for span in spans if header[span].strip() == "JobID")
    return sum("." not in line[job_id] for line in lines)


def leaf_nodes(text):
    lists = re.findall(r"^[^#\n]*Nodes=(\S+)", text, re.M)
    hosts = re.findall(r"[^,\[]+(?:\[([^]]+)\])?", ",".join(lists))
    parts = [part.split("-") for ranges in hosts for part in (ranges or "0").split(",")]
    return sum(int(part[-1]) - int(part[0]) + 1 for part in parts)


def node_samples(text):
    data = json.loads(text)
    lengths = {}
    for metric in data.values() if "jobId" not in data else []:
        for series in metric["node"]["series"]:
            host = series["hostname"]
            lengths[host] = max(lengths.get(host, 0), len(series["data"]))
    return sum(lengths.values())


def series_with(*labels):
    def labels_of(line):
        # A CPU's mode is part of the metric's name.
        line = re.sub(r'^(node_cpu_seconds_total.*),mode="\w+"', r"\1", line)
        return None if line.startswith("#") else sorted(re.findall(r'(\w+)="[^"]*"', line))

    return lambda text: sum(labels_of(line) == list(labels) for line in text.splitlines())


# Files that are added one at a time, and a count for each of the datasets that one gives.
ALONE = {
    "ttu-nocona-2023-05/*": [table_rows],
    "ttu-quanah-2020-04/[jn]*": [table_rows],
    "ttu-quanah-2020-04/layout.csv": [table_rows],
    "ttu-quanah-2020-02-wide/JobDetail.csv": [table_rows],
    "ttu-quanah-2020-02-wide/HostDetail.csv.gz": [wide_rows],
    "scrubjay-toy/*": [table_rows],
    "ldms/*": [table_rows],
    "sacct/*_parsable_*": [sacct_jobs],
    "sacct/slurm2sql_*": [sacct_jobs],
    "sacct/ttu_fixed_2.txt": [fixed_sacct_jobs],
    "sacct-json/*": [lambda text: len(json.loads(text)["jobs"])],
    "pbs/*": [matches(r"^[^;\n]*;[ER];")],
    "swf/*": [matches(r"^ *\d")],
    "ipmi/harvard/weather-*": [table_rows],
    "ipmi/ipmitool_sensor.txt": [lambda _: 1, matches(r"^.*\|")],
    "ipmi/freeipmi_sensors.txt": [matches(r"^.*\|")],
    "proc/*cpuinfo*": [matches(r"^processor\s*:")],
    "prometheus/*": [series_with(), series_with("cpu"), series_with("chip", "sensor")],
    "lustre/*_job_stats*": [matches("^- job_id:")],
    "lustre/llite_stats": [matches("^snapshot_time")],
    "lustre/ost_stats": [matches("^snapshot_time")],
    "influx/slurm.lp": [matches("^slurm_nodes,")],
    "topology/*.conf": [leaf_nodes],
}
# The same, for files that are added as one.
TOGETHER = {
    "ipmi/harvard/holy*": [matches("^Timestamp:"), matches(r"^.*\|")],
    "clustercockpit-emmy/*/*/*/*": [matches('"jobId"'), node_samples],
}
HEADERLESS = {
    "sacct/fox_*": (FOX, "|"),
    "sacct/groningen_*": (GRONINGEN, "☃"),
    "sacct/xdmod_*": (XDMOD, "|"),
}
SKIPPED = {
    "proc/meminfo.txt": "nor of a format that racklens knows",
    "proc/*stat*": "nor of a format that racklens knows",
    "topology/cray_xtdb2proc.txt": "KEY=VALUE pairs",
    "clustercockpit-emmy/cluster.json": "nor of a format that racklens knows",
}
# Each of these has a test of its own.
CUT = "sacct/ttu_fixed_1.txt"
TIMELESS = "influx/lustre2.lp"
UNNAMED = "ttu-quanah-2020-04/layout_original_utf16.csv"


@pytest.fixture
def find(shared):
    def files(pattern):
        found = sorted((shared / "data").glob(pattern))
        assert found, pattern
        return found

    return files


@pytest.fixture
def add(racklens, tmp_path):
    """Adds files to a new catalog, and gives that, the exit status and the output."""

    def run(*paths):
        catalog = tmp_path / "racklens.yaml"
        catalog.unlink(missing_ok=True)
        result = racklens.run("add", "--catalog", catalog, *paths, env=WIDE)
        return catalog, result.returncode, result.stdout

    return run


def rows_checked(racklens, catalog):
    report = racklens.ok("check", "--catalog", catalog, "--format", "csv")
    return [int(dataset["rows"]) for dataset in csv.DictReader(io.StringIO(report))]


def expect_rows_and_an_answer(racklens, add, paths, counts):
    catalog, status, output = add(*paths)
    assert status == 0, output
    texts = [text_of(path) for path in paths]
    expected = [sum(map(count, texts)) for count in counts]
    assert rows_checked(racklens, catalog) == expected, paths
    question = re.search(r"^  racklens query (.*)", output, re.M)
    assert question, output
    words = shlex.split(question[1])
    answer = racklens.run("query", *words, "--format", "csv")
    assert answer.returncode == 0, answer.stderr
    # One snapshot of a counter shows no increase.
    has_nothing = expected == [0] or (expected == [1] and "only once in each" in answer.stderr)
    assert table_rows(answer.stdout) > 0 or has_nothing, (paths, words)


def test_no_sample_is_left_out(shared, find):
    patterns = [*ALONE, *TOGETHER, *HEADERLESS, *SKIPPED, CUT, TIMELESS, UNNAMED, *NOT_SAMPLES]
    covered = {path for pattern in patterns for path in find(pattern)}
    assert {path for path in find("**/*") if path.is_file()} - covered == set()


@pytest.mark.parametrize("pattern", ALONE)
def test_files_added_alone(racklens, add, find, pattern):
    for path in find(pattern):
        expect_rows_and_an_answer(racklens, add, [path], ALONE[pattern])


@pytest.mark.parametrize("pattern", TOGETHER)
def test_files_added_together(racklens, add, find, pattern):
    expect_rows_and_an_answer(racklens, add, find(pattern), TOGETHER[pattern])


@pytest.mark.parametrize("pattern", SKIPPED)
def test_files_that_are_skipped(add, find, pattern):
    for path in find(pattern):
        catalog, status, output = add(path)
        assert (status, catalog.exists()) == (1, False), path
        assert SKIPPED[pattern] in output


@pytest.mark.parametrize("pattern", HEADERLESS)
def test_sacct_with_no_header_loads_as_advised(racklens, add, find, write_catalog, pattern):
    fields, delimiter = HEADERLESS[pattern]
    for path in find(pattern):
        assert "'format: sacct' and its 'fields'" in add(path)[2]
        settings = {"format": "sacct", "fields": fields.split(), "delimiter": delimiter}
        catalog = write_catalog({"datasets": {"jobs": {"path": str(path), **settings}}})
        ids = (line.split(delimiter)[0] for line in text_of(path).splitlines())
        assert rows_checked(racklens, catalog) == [sum("." not in job for job in ids)], path


def test_cut_node_lists_stop_only_what_needs_them(racklens, add, find):
    (path,) = find(CUT)
    catalog = add(path)[0]
    result = racklens.run("check", "--catalog", catalog)
    assert result.returncode == 1
    assert "NodeList is cut short" in result.stderr
    assert racklens.query(catalog, "count(job)") == [[str(fixed_sacct_jobs(text_of(path)))]]


def test_counters_with_no_time_load_as_advised(racklens, add, find, tmp_path):
    (path,) = find(TIMELESS)
    assert "without a time: take one from the files' names" in add(path)[2]
    named = Path(shutil.copy(path, tmp_path / "oss1-1709294400.lp"))
    counts = [matches("^lustre2,jobid="), matches("^lustre2[, ](?!jobid|client|brw)")]
    catalog, status, output = add(named)
    assert status == 0, output
    assert rows_checked(racklens, catalog) == [count(text_of(path)) for count in counts]


def test_a_layout_with_no_telling_name_loads_once_edited(racklens, add, find):
    (path,) = find(UNNAMED)
    catalog, status, output = add(path)
    assert (status, "Added, but commented out" in output) == (0, True)
    text = re.sub(r"^  # (?=layout|  path|  columns|    #)", "  ", catalog.read_text(), flags=re.M)
    text = text.replace("# Name: {value: name}", "Name: {domain: rack}")
    catalog.write_text(text.replace("# value: {value: value}", "value: {domain: node, as: list}"))
    racks = list(csv.DictReader(io.StringIO(text_of(path))))
    assert rows_checked(racklens, catalog) == [len(racks)]
    assert dict(racklens.query(catalog, "count(node)", "--by", "rack")) == {
        rack["Name"]: str(len(set(re.findall(r"compute-[\d-]+", rack["value"])))) for rack in racks
    }
