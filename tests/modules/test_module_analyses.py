"""An analysis in Python is listed and answered as one in YAML is."""

import json
import os
import py_compile

import pytest
from module_support import FIRST_LINE, one_panel, rows, saying, units, write

REPORT = "/api/v1/report/"

IN_YAML = """
version: 1
title: Power
about: By user, and over time.
parameters:
  top: {kind: count, default: 5, about: how many}
  metric: {kind: measure, default: "power:kW"}
  account: {kind: filter}
  timezone: {default: Asia/Tokyo}
panels:
  users:
    title: Users
    about: The hungriest.
    chart: [bars, table]
    ask: energy:kWh nodes=count(node) --by=user --sort=-energy --limit=$top
  series:
    title: Over time
    chart: lines
    ask: max($metric) --by=time --every $every
  lacking: {title: Lacking, ask: humidity}
"""

IN_PYTHON = '''"""Power.\x20

By user,
and over time.
"""
from racklens.modules import *

top = Count(5, about="how many")
metric = Measure("power:kW")
account = Filter()
timezone = Option("Asia/Tokyo")

@panel("Users", chart=["bars", "table"])
def users(request):
    """The hungriest."""
    values = "energy:kWh", "nodes=count(node)"
    return request.query(*values, by="user", sort="-energy", limit=request[top])

@panel("Over time", chart="lines")
def series(request):
    return request.query(request[metric].summary("max"), by="time", every="auto")

@panel("Lacking")
def lacking(request):
    return request.query("humidity")
'''


@pytest.fixture
def twins(folder):
    (folder / "in-yaml.yaml").write_text(IN_YAML)
    (folder / "in-python.py").write_text(IN_PYTHON)


def test_it_is_listed_as_its_twin_is(twins, server):
    listed = {it.pop("name"): it for it in server.get("/api/v1/analyses").json["analyses"]}
    assert listed["in-python"] == listed["in-yaml"]
    metrics = server.request("POST", "/api/v1/grafana/metrics", {}).json
    assert "in-python/series" in [metric["value"] for metric in metrics]


@pytest.mark.parametrize(
    "words", ["", "top=1 account=physics metric=energy", "--job 1 --every 30m --node n01"]
)
def test_it_gives_the_json_of_its_twin(twins, report, words):
    panels = [report(name, *words.split()) for name in ("in-python", "in-yaml")]
    assert panels[0] == panels[1]
    assert rows(panels[0]["users"]) and "humidity" in panels[0]["lacking"]["lacks"]["message"]


@pytest.mark.parametrize("words", ["", "--panel users --format csv", "--explain"])
def test_the_command_prints_what_it_does_for_its_twin(twins, racklens, centre, words):
    python, yaml = (
        racklens.run("report", name, *words.split(), "--catalog", centre)
        for name in ("in-python", "in-yaml")
    )
    assert (python.returncode, python.stdout, python.stderr) == (0, yaml.stdout, yaml.stderr)


def test_grafana_gets_what_it_does_for_its_twin(twins, server):
    def frames(name):
        targets = [{"target": f"{name}/{panel}", "refId": "A"} for panel in ("users", "series")]
        return server.request("POST", "/api/v1/grafana/query", {"targets": targets}).json

    python = frames("in-python")
    assert python == frames("in-yaml") and python[1]["datapoints"]


def test_a_table_of_its_own(folder, report, server):
    body = """
        (user, first, jobs), = request.query("min(time)", "count(job)", by="user", where="job=1")
        columns = [Column("who", str), Column("when", datetime), Column("jobs", int, key=True),
                   Column("share", float, "percent"), Column("why", str, key=False)]
        return Table(columns, [("=" + user, first + timedelta(microseconds=1), jobs, 12, "é\\n"),
                               (None, None, None, float("nan"), None)], notes=["made up"])
    """
    one_panel(folder / "own.py", body)
    panel = report("own")["it"]
    assert rows(panel) == [["=ann", "2024-03-31T23:30:00.000001Z", 1, 12, "é\n"], [None] * 5]
    keys = [column["name"] for column in panel["answer"]["columns"] if column.get("key")]
    assert keys == ["who", "when", "jobs"]
    assert (units(panel), panel["answer"]["notes"][0]) == ({"share": "percent"}, "made up")
    assert server.get(REPORT + "own?format=csv").text.splitlines()[1].startswith('"\'=ann"')


def test_many_rows_go_both_ways(folder, report, racklens, centre):
    one_panel(folder / "many.py", "return request.query('node_time', by='time,node', every='1s')")
    words = ("query", "node_time", "--by=time,node", "--every=1s", "--catalog", centre)
    expected = json.loads(racklens.ok(*words, "--format=json"))["rows"]
    assert len(expected) == 4 * 3600 and report("many")["it"]["answer"]["rows"] == expected


def test_a_user_sees_only_their_own_jobs(folder, server, bob):
    body = """
        seen = [*request.query("user"), *request.query("user", where="user=ann")]
        return Table([Column("user", str)], seen)
    """
    one_panel(folder / "users.py", body)

    def users(query="", **options):
        reply = server.get(f"{REPORT}users?format=records{query}", **options)
        return [row["user"] for row in reply.json]

    assert users() == ["=cat", "ann", "bob", "ann"]
    assert users("&job=3") == ["=cat"]
    assert users(token=bob) == ["bob"]
    assert users("&user=ann", token=bob) == []


def test_only_a_reader_of_every_job_may_have_a_filter_ignored(folder, server, bob):
    one_panel(folder / "peers.py", "return request.query('elapsed:h', by='job', ignores='job')")
    during_the_first = [["1", 1], ["2", 1], ["3", 1]]
    assert rows(server.get(REPORT + "peers?job=1").json["panels"][0]) == during_the_first
    reply = server.get(REPORT + "peers?job=2", token=bob)
    assert (reply.status, reply.json["message"]) == (422, "it needs the right to read every job")


def test_it_has_no_other_way_to_the_data(folder, report):
    body = f"""
        try:
            request._ask({{"words": ["user", "--sql=SELECT 1"]}})
        except racklens.UsageError as error:
            {saying("(error.message, hasattr(racklens, 'open'))")}
    """
    one_panel(folder / "ways.py", body)
    assert rows(report("ways")["it"]) == [['("a module\'s question cannot have --sql", False)']]


def test_it_can_refuse_its_caller(folder, server, bob):
    one_panel(folder / "picky.py", "raise racklens.UsageError('too few', hint='more')")
    reply = server.get(REPORT + "picky", token=bob)
    assert (reply.status, reply.json["message"], reply.json["hint"]) == (400, "too few", "more")


def test_a_new_file_and_each_edit_take_effect_at_once(folder, server):
    """Even if a file keeps its size and time, and something else has cached its bytecode."""
    assert server.get(REPORT + "live").status == 404
    (folder / "_tools").mkdir()
    files = [folder / name for name in ("live.py", "_word.py", "_tools/__init__.py", "_tools/a.py")]
    for word in ("one", "two"):
        words = f"['{word}', _word.it, _tools.it, _tools.a.it]"
        one_panel(files[0], f"import _word, _tools.a\n{saying(words)}")
        for file in files[1:]:
            file.write_text(f"it = '{word}'")
        for file in files:
            os.utime(file, (0, 0))
            if word == "one":
                py_compile.compile(file)
        assert server.get(REPORT + "live?format=records").json == [{"said": str([word] * 4)}]
    names = [it["name"] for it in server.get("/api/v1/analyses").json["analyses"]]
    assert "live" in names and "_word" not in names


def test_no_file_hides_the_standard_library(folder, report, tmp_path):
    one_panel(folder / "statistics.py", f"import statistics\n{saying('statistics.median([1])')}")
    (tmp_path / "json.py").write_text("raise SystemExit")
    assert rows(report("statistics", cwd=tmp_path)["it"]) == [["1"]]


@pytest.mark.parametrize("name", ["..%2Foutside", "inside.py", "_inside", "%2Finside"])
def test_a_request_cannot_name_a_file(folder, server, name):
    for path in ("../outside.py", "inside.py", "_inside.py"):
        one_panel(folder / path, saying("1"))
    assert server.get(REPORT + name).status == 404


PANEL = "@panel('It')\ndef it(request): pass\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("x = 1\ndef (:\n", 3, "SyntaxError: invalid syntax"),
        ("import no_such_package", 2, "ModuleNotFoundError: No module named 'no_such_package'"),
        ("raise SystemExit(3)", 2, "SystemExit: 3"),
        ("raise racklens.UsageError('no')", 2, "no"),
        ("x = 1", None, "an analysis needs a function with @panel"),
        ("@panel\ndef it(request): pass", 2, "a panel needs a title"),
        ("@panel('It', chart='pie')\ndef it(request): pass", 3, "'chart' takes table, bars"),
        (f"{PANEL}\nTOP = Count(3)", 5, "'TOP' is not a name of small letters"),
        (f"job = Count(3)\n{PANEL}", 2, "its kind is fixed"),
    ],
)
def test_a_fault_in_loading_has_its_line(folder, failure, text, line, message):
    path = write(folder / "broken.py", text)
    error = failure("broken")
    assert (error["file"], error["line"]) == (str(path), line) and message in error["message"]


WIDE = "[Column(f'c{i}') for i in range(1001)]"


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("x = 1\nx / 0", FIRST_LINE + 1, "ZeroDivisionError: division by zero"),
        ("import json; json.loads('{')", FIRST_LINE, "JSONDecodeError"),
        ("return [1]", FIRST_LINE - 1, "a panel returns a Table, not list"),
        ("return Table([], [])", FIRST_LINE - 1, "needs some columns"),
        ("return Table(['a'], [])", FIRST_LINE - 1, "'a' is not a Column"),
        ("return Table([Column('a')] * 2, [])", FIRST_LINE - 1, "two columns are called 'a'"),
        ("return Table([Column('a')], [(1, 2)])", FIRST_LINE - 1, "does not fit 1 columns"),
        ("return Table([Column('a')], [['1']])", FIRST_LINE - 1, "'a' holds float, not '1'"),
        ("return Table([Column('a', int)], [[2**63]])", FIRST_LINE - 1, "'a' holds int, not 92"),
        ("return Table([Column('a', datetime)], [[datetime.now()]])", FIRST_LINE - 1, "a zone"),
        (f"return Table({WIDE}, [[None] * 1001] * 1000)", FIRST_LINE - 1, "a million cells"),
    ],
)
def test_a_fault_in_a_panel_has_its_line(folder, failure, body, line, message):
    path = one_panel(folder / "broken.py", body)
    error = failure("broken")
    assert (error["file"], error["line"]) == (str(path), line) and message in error["message"]


def test_a_fault_in_a_helper_or_a_question_has_its_line(folder, failure):
    helper = write(folder / "_helper.py", "def ask(request):\n    return request.query('powr')")
    one_panel(folder / "asks.py", "import _helper; return _helper.ask(request)")
    error = failure("asks", status=2)
    assert (error["file"], error["line"]) == (str(helper), 3)
    assert error["hint"] == "did you mean 'power'?"


def test_a_broken_module_hides_no_other_and_only_an_administrator_sees_why(folder, server, bob):
    one_panel(folder / "sound.py", saying("1"))
    write(folder / "crashes.py", "os.abort()")
    (folder / "latin.py").write_bytes(b"\n# caf\xe9\n")
    one_panel(folder / "fails.py", "raise ValueError('of ann')")
    for ending in ("py", "yaml"):
        (folder / f"twice.{ending}").touch()
    names = {it["name"] for it in server.get("/api/v1/analyses", token=bob).json["analyses"]}
    assert {"sound", "fails", "waste"} <= names and not {"crashes", "latin", "twice"} & names
    for name, cause in [
        ("crashes", "crashes.py:2: the module died: Aborted"),
        ("latin", "latin.py:2: a module must be UTF-8 text"),
        ("fails", f"fails.py:{FIRST_LINE}: ValueError: of ann"),
        ("twice", "both twice.yaml and twice.py"),
    ]:
        assert cause in server.get(REPORT + name).json["message"] and cause in server.log
        hidden = server.get(REPORT + name, token=bob)
        assert hidden.status == 500 and name not in hidden.text and "of ann" not in hidden.text
