"""list, check, explain, run and demo."""

import csv
import json
import shlex

import pytest
from cli_support import BY_RACK, BY_RACK_CSV

EXPLAIN = ("explain", *BY_RACK[1:])


def listed(racklens, *patterns) -> dict[str, dict[str, str]]:
    text = racklens.ok("list", "--format", "csv", *patterns)
    return {row["name"]: row for row in csv.DictReader(text.splitlines())}


def test_list_shows_stored_and_derived_values(racklens):
    offers = listed(racklens)
    assert [offers["power"][key] for key in ("kind", "units", "sources")] == ["gauge", "W", "bmc"]
    assert {"node", "rack", "time"} <= set(offers["energy"]["reaches"].split(","))
    assert "heat" not in offers
    rows = json.loads(racklens.ok("list", "--format", "json"))["rows"]
    assert [row[0] for row in rows] == list(offers)


def test_list_narrows_by_names_and_globs(racklens):
    assert set(listed(racklens, "po*", "rack", "power")) == {"power", "rack"}
    assert "did you mean 'power'?" in racklens.refused("list", "rack", "powr")


def test_list_wraps_a_long_reach_and_loses_none_of_it(racklens, write_catalog):
    labels = [f"label_number_{i}" for i in range(12)]
    columns = {name: {"value": name} for name in [*labels, "power"]} | {"node": {"domain": "node"}}
    write_catalog(
        {
            "dimensions": {name: {"kind": "label"} for name in labels},
            "datasets": {"wide": {"path": "wide.csv", "columns": columns}},
        }
    )
    text = racklens.ok("list", "power", env={"COLUMNS": "60"})
    assert max(map(len, text.splitlines())) <= 60
    assert set(labels) <= set(text.replace(",", " ").split())
    assert text.splitlines()[-1].split() == ["power", "gauge", "W", "wide"]


def test_check_describes_each_dataset(racklens):
    assert sorted(racklens.ok("check", "--format", "csv").splitlines()) == [
        "bmc,ok,1,8,2024-03-01T12:00:00Z,2024-03-01T12:03:00Z,1m",
        "dataset,status,files,rows,first,last,interval",
        "layout,ok,1,2,,,",
    ]


def test_check_shows_every_fault(racklens, site):
    (site / "layout.csv").unlink()
    (site / "bmc.csv").write_text("time,host,watts\nnoon,n1,1\n")
    result = racklens.run("check")
    assert (result.returncode, result.stderr.count("error: ")) == (1, 2)
    assert "layout.csv" in result.stderr and "bmc.csv:2" in result.stderr
    assert result.stdout.count("fault") == 2
    errors = racklens.run("check", "--format", "json").stderr.splitlines()
    assert [json.loads(line)["status"] for line in errors] == ["input", "input"]


def test_check_warns_without_failing(racklens, site):
    (site / "bmc.csv").write_text("time,host,watts\n2024-03-01,n1,\n")
    result = racklens.run("check")
    assert result.returncode == 0 and "warning: bmc: " in result.stderr
    assert racklens.run("check", "--quiet").stderr == ""


def test_words_and_dot_read_no_data(racklens, site):
    (site / "bmc.csv").unlink()
    words = racklens.ok(*EXPLAIN)
    assert "bmc" in words and "layout" in words
    assert racklens.ok(*EXPLAIN, "--format", "dot").startswith("digraph")
    assert "bmc.csv" in racklens.refused(*EXPLAIN, "--format", "sql")


def test_explain_shows_sql(racklens):
    assert "SELECT" in racklens.ok(*EXPLAIN, "--format", "sql")


def test_a_saved_plan_runs_without_its_catalog(racklens, site):
    racklens.ok(*EXPLAIN, "-o", "plan.json")
    (site / "racklens.yaml").unlink()
    plan = (site / "plan.json").read_text()
    assert racklens.ok("run", "plan.json", "--format", "csv") == BY_RACK_CSV
    assert racklens.ok("run", "-", "--format", "csv", input=plan) == BY_RACK_CSV


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("none.json", "cannot read 'none.json': No such file"),
        (".", "Is a directory"),
        ("/dev/zero", "too large for a plan"),
        ("bmc.csv", "--> bmc.csv:1"),
    ],
)
def test_run_refuses_what_is_no_plan(racklens, path, cause):
    assert cause in racklens.refused("run", path)


def test_the_demo_shows_commands_that_give_its_answers(racklens):
    text = racklens.ok("demo", "it's here", "--seed", "3")
    assert "simulated" in text and "seed 3" in text
    commands = [shlex.split(line)[2:] for line in text.splitlines() if line.startswith("$ ")]
    assert len(commands) == 2
    for words in commands:
        answer = racklens.ok(*words)
        assert answer.count("\n") > 2 and answer in text


def test_the_demo_leaves_other_folders_alone(racklens, site):
    before = (site / "racklens.yaml").read_text()
    assert "error: " in racklens.refused("demo", ".")
    assert (site / "racklens.yaml").read_text() == before
