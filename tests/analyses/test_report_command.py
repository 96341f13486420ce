"""Arguments, formats, and a site's own analyses."""

import os
import re
from pathlib import Path

import pytest
from small_centre import FILES, rows, write_centre

POWER = "panels: {p: {ask: power --by node}}"


@pytest.fixture
def site(tmp_path):
    """Writes an analysis, and gives the words that ask for it."""

    def write(text, name="own"):
        (tmp_path / f"{name}.yaml").write_text(text)
        return [name, "--analyses", tmp_path]

    return write


def test_each_filter_applies(report):
    def jobs(*words):
        return [row[0] for row in rows(report("system-memory", *words)["fullest_jobs"])]

    assert jobs("user==cat") == ["3"]
    assert jobs("--user", "bob", "--user", "=cat") == ["2", "3"]
    assert jobs("--node", "n[01-02]") == jobs("job=1") == ["1"]
    assert jobs("--from", "2024-03-31T19:30", "--timezone", "America/Chicago") == ["2", "3"]
    assert jobs("job=", "user=") == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("words", "every"),
    [
        ("", "1m"),  # no finer than the samples
        ("--from 2024-03-31 --to 2024-04-02", "10m"),
        ("--from 2024-03-31 --to 2024-04-02 --job 1", "1m"),
        ("--every 15s", "15s"),
    ],
)
def test_buckets_fit_the_range(report, words, every):
    panel = report("lustre-summary", "--panel", "traffic", *words.split())["traffic"]
    assert panel["every"] == every
    assert rows(panel)


def test_buckets_fit_samples_whose_interval_no_step_needs(report):
    assert report("job-memory", "--job", "1", "--panel", "active")["active"]["every"] == "1m"


def test_what_the_catalog_lacks_is_said_and_the_rest_shown(racklens, report, tmp_path):
    catalog = write_centre(tmp_path, without=["gpus", "bmc"])
    panels = report("waste", catalog=catalog)
    assert "gpu_utilization" in panels["gpus_by_job"]["lacks"]["message"]
    assert len(rows(panels["cores_by_job"])) == 3
    assert "[gpus_by_job]\nNo answer: " in racklens.ok("report", "waste", "--catalog", catalog)
    bill = report("billing", catalog=catalog)["by_account"]
    assert rows(bill) == [["chemistry", 1, 12, 4, 0], ["physics", 2, 12, 0, 15]]
    assert any(note.startswith("energy:kWh is left out") for note in bill["answer"]["notes"])
    words = ["report", "waste", "--panel", "gpus_by_job", "--catalog", catalog]
    assert "gpu_utilization" in racklens.refused(*words)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("wast", 2, "did you mean 'waste'"),
        ("../racklens", 2, "there is no analysis"),
        ("waste tops=3", 2, "did you mean 'top'"),
        ("waste 3", 2, "is not PARAMETER=VALUE"),
        ("waste top=0", 2, "a number from 1"),
        ("waste top=1;x", 2, "a number from 1"),
        ("waste top=1 top=2", 2, "given twice"),
        ("waste --from soon", 2, "is not a time"),
        ("waste --panel cores", 2, "it has cores_by_user"),
        ("waste --format csv", 2, "holds one panel"),
        ("job", 2, "job needs 'job'"),
        ("job --job 99", 1, "no job '99' has run"),
        ("job --job 1 --from 2025-01-01", 1, "has run in that range"),
        ("job-metric --job 1 metric=user", 2, "user is none"),
        ("job-metric --job 1 metric=max(power)", 2, "takes a measure"),
        ("job-metric --job 1 metric=--sql", 2, "takes a measure"),
        ("job-metric --job 1 metric=power:kg", 2, "kg"),
        ("job-metric --job 1 metric=powr", 2, "did you mean 'power'"),
        ("waste --cluster a", 1, "cluster"),
    ],
)
def test_refusals(racklens, catalog, words, status, message):
    words = ["report", *words.split(), "--catalog", catalog]
    assert message in racklens.refused(*words, status=status)


def test_sql_may_end_in_a_semicolon_wherever_it_stands(report, site):
    own = site("""
parameters: {top: {kind: count, default: 2}}
panels:
  p:
    ask: {words: power --by node, sql: "SELECT count(*) > 0 AS has_rows FROM answer;"}
    sql: |
      SELECT top FROM answer, arguments WHERE has_rows;
""")
    assert rows(report(*own)["p"]) == [[2]]


def test_a_jobs_name_stays_text_in_sql(report, tmp_path):
    name = "x'] AS job) SELECT 1 --"
    catalog = write_centre(tmp_path)
    (tmp_path / "jobs.csv").write_text(FILES["jobs.csv"].replace("\n1,", f"\n{name},"))
    panels = report("lustre-breakdown", "--job", name, "--panel", "totals", catalog=catalog)
    assert rows(panels["totals"])[0] == ["bytes_read", 36e9, 45e9, 80]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", '"\'=1+1"'),
        ("+x", '"\'+x"'),
        ("-x", '"\'-x"'),
        ("@x", '"\'@x"'),
        ("a;=1", '"a;=1"'),
        ("a=1", "a=1"),
    ],
)
def test_csv_has_units_and_no_formulas(racklens, tmp_path, name, cell):
    catalog = write_centre(tmp_path)
    (tmp_path / "jobs.csv").write_text(FILES["jobs.csv"].replace("ann", name))
    words = ["system-memory", "--panel", "fullest_jobs", "top=1", "-o", tmp_path / "out.csv"]
    racklens.ok("report", *words, "--catalog", catalog)
    header = "job,user,peak_node,peak (percent),used (GiB)"
    assert (tmp_path / "out.csv").read_text() == f"{header}\n1,{cell},n02,75,48\n"


def test_series_are_drawn_among_other_panels_and_listed_alone(racklens, catalog):
    words = ["report", "job-metric", "--job", "1", "--catalog", catalog]
    assert "█" in racklens.ok(*words)
    alone = racklens.ok(*words, "--panel", "spread", "--timezone", "Asia/Tokyo")
    assert re.search(r"^2024-04-01 08:45:00 +8 +28 +48$", alone, re.MULTILINE)


def test_the_manuals_example(report, site):
    page = (Path(__file__).parents[2] / "docs/analyses.md").read_text()
    (text,) = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    panels = report(*site(text), "top=1")
    assert rows(panels["hungriest"]) == [["bob", 1.2, 54.545455]]
    assert len(rows(panels["over_time"])) == 121


def test_a_sites_analysis_takes_the_place_of_ours(racklens, report, site, tmp_path):
    assert list(report(*site(POWER, "waste"))) == ["p"]
    site("panels: 3", "broken")
    listed = racklens.run("report", env={"RACKLENS_ANALYSES": str(tmp_path)})
    assert "broken.yaml:1" in listed.stderr
    assert re.search(r"^waste +waste", listed.stdout, re.MULTILINE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("title: x", "needs some 'panels'"),
        (f"version: 2\nnew: 1\n{POWER}", "analyses of version 1"),
        ("panels: {p: {title: x}}", "needs a question"),
        ("panels: {p: {ask: [' ']}}", "has no words"),
        ("panels: {p: {ask: [[power]]}}", "'ask'"),
        ("panels: {P q: {ask: power}}", "is not a name"),
        ("panels: {p: {ask: power, chart: pie}}", "not 'pie'"),
        ("panels: {p: {ask: power, ignores: from}}", "not 'from'"),
        ("panels: {p: {ask: power --limit $n}}", "$n is not"),
        ("panels: {p: {ask: power $job}}", "$job is not"),
        ("panels: {p: {ask: power --sql=x}}", "under the key 'sql'"),
        (f"parameters: {{n: {{default: 1}}}}\n{POWER}", "needs a kind"),
        (f"parameters: {{job: {{kind: count}}}}\n{POWER}", "its kind is fixed"),
        (f"parameters: {{format: {{kind: count}}}}\n{POWER}", "cannot be called"),
        ("panels: {p: {ask: power, sql: DROP TABLE answer}}", "SELECT"),
        ("panels: {p: {ask: power, sql: SELECT watts FROM answer}}", "watts"),
    ],
)
def test_a_faulty_analysis_is_named(racklens, catalog, site, text, message):
    said = racklens.refused("report", *site(text), "--catalog", catalog)
    assert message in said
    assert "own.yaml" in said


def test_a_file_that_is_none_or_too_large_is_refused_at_once(racklens, catalog, site, tmp_path):
    words = site("#" * 2**21)
    assert "larger than 1 MiB" in racklens.refused("report", *words, "--catalog", catalog)
    (tmp_path / "own.yaml").unlink()
    os.mkfifo(tmp_path / "own.yaml")
    assert "not a file" in racklens.refused("report", *words, "--catalog", catalog)
