"""Answers as tables, plots, CSV, JSON and Parquet."""

import json
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cli_support import BY_RACK, BY_RACK_CSV, CATALOG, FILES, screen, started


def test_a_table_has_units_in_its_header(racklens):
    assert racklens.ok(*BY_RACK).splitlines() == [
        "rack  power (W)",
        "----  ---------",
        "007         250",
        "8            50",
    ]


def test_only_the_table_follows_the_timezone(racklens):
    words = ("query", "power", "--by", "time", "--timezone", "America/Chicago")
    assert "2024-03-01 06:00:00" in racklens.ok(*words)
    assert "\n2024-03-01T12:00:00Z," in racklens.ok(*words, "--format", "csv")


@pytest.mark.parametrize(
    "words",
    [
        ("power", "--by", "rack", "--format", "csv"),
        ("--format=csv", "--by=rack", "power"),
        ("--sort", "-power", "power", "--by", "rack", "--format", "csv"),
        ("--from", "-36500d", "--by", "rack", "--format", "csv", "--", "power"),
        ("power", "--by", "rack", "--format", "csv", "--no-kernels", "--threads", "1"),
    ],
)
def test_options_go_anywhere_and_their_arguments_may_start_with_a_dash(racklens, words):
    assert racklens.ok("query", *words) == BY_RACK_CSV


def test_an_empty_answer_is_a_header_and_a_success(racklens):
    assert racklens.ok(*BY_RACK, "--where", "power>1MW", "--format", "csv") == "rack,power\n"


def test_json_has_columns_and_rows(racklens):
    answer = json.loads(racklens.ok(*BY_RACK, "--format", "json"))
    assert answer["version"] == 1
    assert answer["columns"] == [
        {"name": "rack", "type": "text", "units": None},
        {"name": "power", "type": "number", "units": "W"},
    ]
    assert answer["rows"] == [["007", 250], ["8", 50]]


def test_notes_follow_on_stderr_and_json_keeps_them_when_quiet(racklens, site):
    (site / "layout.csv").write_text("node,rack\nn1,007\n")
    quiet = racklens.run(*BY_RACK, "--quiet", "--format", "json")
    notes = json.loads(quiet.stdout)["notes"]
    assert notes and quiet.stderr == ""
    assert racklens.run(*BY_RACK).stderr.splitlines() == [f"note: {note}" for note in notes]
    shown = screen(racklens, *BY_RACK, "--no-color")
    assert shown.index("250") < shown.index("note: ")


def test_parquet_goes_through_a_pipe_and_leaves_nothing(racklens, tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(scratch))
    with started(racklens, *BY_RACK, "--format", "parquet") as process:
        data, errors = process.communicate()
    assert process.returncode == 0, errors
    assert pq.read_table(pa.BufferReader(data)).to_pydict() == {
        "rack": ["007", "8"],
        "power": [250, 50],
    }
    assert list(scratch.iterdir()) == []


def test_parquet_is_not_written_to_a_terminal(racklens):
    shown = screen(racklens, *BY_RACK, "--format", "parquet", status=2)
    assert "terminal" in shown and "PAR1" not in shown


@pytest.mark.parametrize("columns", [40, 100])
def test_bars_fill_the_terminal(racklens, columns):
    lines = screen(racklens, *BY_RACK, "--plot", "-q", "--no-color", columns=columns).splitlines()
    assert max(map(len, lines)) == columns
    assert lines[2].count("█") == lines[1].count("█") // 5


def test_sparklines_have_a_line_per_series(racklens):
    lines = racklens.ok("query", "power", "--by", "node,time", "--plot").splitlines()
    assert lines[1].split() == ["n1", "▂▂▂▂▄▄▄▄▆▆▆▆████", "100", "400"]
    assert lines[2].split() == ["n2", "▁" * 16, "50", "50"]


@pytest.mark.parametrize(
    ("words", "variables", "has_color"),
    [
        ((), {}, True),
        ((), {"NO_COLOR": ""}, True),
        ((), {"NO_COLOR": "1"}, False),
        ((), {"TERM": "dumb"}, False),
        (("--no-color",), {}, False),
    ],
)
def test_colour_can_be_turned_off(racklens, monkeypatch, words, variables, has_color):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert ("\033[0;1m" in screen(racklens, *BY_RACK, *words)) == has_color


def test_colour_is_decided_per_stream(racklens):
    assert "\033" in screen(racklens, "qery", stdout=subprocess.DEVNULL, status=2)
    assert "\033" not in racklens.refused("qery", status=2)


def test_a_name_cannot_steer_the_terminal_yet_reaches_a_program_whole(racklens, write_catalog):
    name = "a\033]0;b\a"
    catalog = write_catalog(CATALOG, {**FILES, "layout.csv": f"node,rack\nn1,{name}\n"})
    for words in [(), ("--plot",), ("--format", "csv"), ("--format", "json")]:
        assert "\033]" not in screen(racklens, *BY_RACK, *words)
    assert racklens.query(catalog, *BY_RACK[1:]) == [[name, "250"]]
