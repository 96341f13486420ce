"""A module as a dataset, and as the place where an answer goes."""

import json
import subprocess
import sys

import pytest
from module_support import ModuleServer, write

COLUMNS = {"t": {"domain": "time"}, "host": {"domain": "node"}, "w": {"value": "power"}}
# An hour of two nodes. It keeps strictly to the range, and writes down what it was asked.
METER = """
    def read(reading):
        with open(__file__ + ".asked", "a") as log:
            print(sorted(reading.columns), reading.start, reading.end, file=log)
        for minute in range(61):
            t = datetime(2024, 3, 1, 12, tzinfo=UTC) + timedelta(minutes=minute)
            if (reading.start or t) <= t and not (reading.end and t >= reading.end):
                for host, base in (("n1", 100), ("n2", 300)):
                    yield {"t": t, "host": host, "w": base + minute**2, "c": 20, "other": object()}
"""
A_MINUTE = ("--from=2024-03-01T12:10:30", "--to=2024-03-01T12:11:30")


@pytest.fixture
def catalog_of(write_catalog, tmp_path):
    def make(text, **keys):
        write(tmp_path / "source.py", text)
        dataset = {"format": "python", "path": "source.py", "columns": COLUMNS, **keys}
        return write_catalog({"datasets": {"own": dataset}})

    return make


def asked(tmp_path):
    return (tmp_path / "source.py.asked").read_text().splitlines()


def test_it_is_asked_for_the_columns_and_times_that_matter(racklens, catalog_of, tmp_path):
    catalog = catalog_of(METER, interval="1m", columns=COLUMNS | {"c": {"value": "temperature"}})
    # The line passes 110.5, 121 and 132.5 W above each node's base.
    answer = racklens.query(catalog, "energy:J", "--by=node", *A_MINUTE)
    assert answer == [["n1", "13275"], ["n2", "25275"]]
    assert asked(tmp_path) == [
        "['host', 't', 'w'] 2024-03-01 12:08:00+00:00 2024-03-01 12:14:00+00:00"
    ]


def test_an_interval_is_measured_on_all_its_rows(racklens, catalog_of, tmp_path):
    assert racklens.query(catalog_of(METER), "energy:J", *A_MINUTE) == [["38550"]]
    assert asked(tmp_path) == ["['host', 't', 'w'] None None"]


def test_it_gets_the_datasets_settings(racklens, catalog_of):
    text = """
        def read(it):
            yield {"host": f"{it.server} {it.table} {it.query} {it.time_column} {it.epoch_units}",
                   "t": 1709294400000, "w": 1}
    """
    columns = COLUMNS | {"t": {"domain": "time", "units": "ms"}}
    catalog = catalog_of(text, server="s", table="t", query="q", interval="1m", columns=columns)
    words = ("power", "--by=node", "--from=2024-03-01")
    assert racklens.query(catalog, *words) == [["s t q t ms", "1"]]


def test_cells_of_pythons_types(racklens, catalog_of):
    text = """
        from decimal import Decimal
        def read(reading):
            noon = datetime(2024, 3, 1, 12)
            jobs = [
                dict(id=1, nodes=["n1", "n2"], span=(noon, noon + timedelta(hours=1)), cores=True,
                     user=False, wait=timedelta(minutes=2)),
                dict(id="a\\tb", nodes={"n3"}, span=(date(2024, 3, 1), noon.replace(tzinfo=UTC)),
                     cores=Decimal("2.5"), user=None, wait=float("nan")),
            ]
            return [tuple(job[name] for name in reading.columns) for job in jobs]
    """
    columns = {
        "id": {"domain": "job"},
        "nodes": {"domain": "node", "as": "list"},
        "span": {"domain": "time", "as": "span"},
        "cores": {"value": "cores"},
        "user": {"value": "user"},
        "wait": {"value": "queue_wait"},
    }
    catalog = catalog_of(text, columns=columns, timezone="Asia/Tokyo")
    values = ("min(time)", "elapsed:h", "count(node)", "cores", "last(user)", "queue_wait")
    assert racklens.query(catalog, *values, "--by=job") == [
        ["1", "2024-03-01T03:00:00Z", "1", "2", "1", "false", "120"],
        ["a\tb", "2024-02-29T15:00:00Z", "21", "1", "2.5", "", ""],
    ]


def test_it_is_never_cached(racklens, catalog_of, tmp_path):
    text = "def read(_): yield dict(t=1709294400, host='n1', w=os.environ['WATTS'])"
    words = ("query", "power", "--catalog", catalog_of(text), "--cache", "--format=csv")
    for watts in ("1", "2"):
        env = {"WATTS": watts, "XDG_CACHE_HOME": str(tmp_path)}
        assert racklens.ok(*words, env=env) == f"power\n{watts}\n"


def test_a_server_finds_a_new_source_and_an_edit(racklens, write_catalog, catalog_of, tmp_path):
    def meter(host, watts):
        return f"def read(_): yield dict(t=1709294400, host='{host}', w={watts})"

    catalog = write_catalog({"datasets": {}})
    with ModuleServer(racklens.path, tmp_path / "store", "--catalog", catalog) as server:
        assert server.ask("power").status == 422
        catalog_of(meter("n1", 1), path="*.py")
        assert server.rows("power", "--by=node") == [["n1", 1]]
        write(tmp_path / "source.py", meter("n1", 2))
        write(tmp_path / "second.py", meter("n2", 3))
        assert server.rows("power", "--by=node") == [["n1", 2], ["n2", 3]]

        write(tmp_path / "second.py", "1 / 0")
        reader = server.add_token("reader", "read")
        assert "second.py:2: " in server.ask("power").json["message"]
        assert ".py" not in server.ask("power", token=reader).text
        assert ".py" not in server.ask("power", route="/api/v1/plan", token=reader).text

        catalog.write_text("datasets: [")
        assert "the catalog cannot be read" in server.ask("power").json["message"]
        catalog_of(meter("n1", 4))
        assert server.rows("power") == [[4]]


def test_it_can_be_checked_planned_and_imported(racklens, catalog_of, tmp_path):
    catalog, plan = catalog_of(METER, interval="1m"), tmp_path / "plan.json"
    no_python = {"RACKLENS_PYTHON": "/no/python"}
    assert "power" in racklens.ok("list", "--catalog", catalog, env=no_python)
    assert "source.py" in racklens.ok("explain", "power", "--catalog", catalog, env=no_python)
    assert "122" in racklens.ok("check", "--catalog", catalog)
    racklens.ok("explain", "max(power)", "--catalog", catalog, "--format=json", "-o", plan)
    assert racklens.ok("run", plan, "--format=csv") == "max(power)\n3900\n"
    racklens.ok("import", "--catalog", catalog, "--store", tmp_path / "store")
    words = ("query", "count(own)", "--store", tmp_path / "store", "--format=csv")
    assert racklens.ok(*words, env=no_python, cwd="/") == "count(own)\n122\n"


def test_the_python_package_reads_it(catalog_of, build, library_environment, monkeypatch):
    for name, text in {**library_environment, "PYTHONPATH": str(build / "python")}.items():
        monkeypatch.setenv(name, text)
    code = "import racklens.modules, sys; print(racklens.open(sys.argv[1]).query('max(power)'))"
    words = [sys.executable, "-c", code, catalog_of(METER)]
    assert "3900" in subprocess.check_output(words, text=True).replace(",", "")


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("x = 1", "source.py", "a source needs a function 'read'"),
        ("def read(_): pass", "source.py:2", "'read' yields or returns rows, not NoneType"),
        ("def read(_): yield 1", "source.py:2", "a row is a mapping or a tuple of ["),
        ("def read(_):\n yield dict(t=1, host='a', w=1)\n 1 / 0", "source.py:4", "ZeroDivision"),
        ("def read(_): yield dict(t=1, host='a', W=1)", "racklens.yaml", "with a column 'w'"),
        ("def read(_): yield dict(t=1, host='a', w='hot')", "source.py", "'hot'"),
        ("def read(_): raise racklens.UsageError('no table')", "racklens.yaml", "'own': no table"),
        ("def read(_): raise racklens.EngineError('it is down')", "racklens.yaml", "it is down"),
    ],
)
def test_a_fault_is_named(racklens, catalog_of, text, place, message):
    error = racklens.refused("query", "power", "--catalog", catalog_of(text))
    assert place in error.split("-->")[1] and message in error.split("-->")[0]


def test_bad_rows_can_be_skipped(racklens, catalog_of):
    text = "def read(_): return [dict(t=1709294400, host='a', w=w) for w in ('hot', 5)]"
    result = racklens.run("query", "power", "--catalog", catalog_of(text, on_error="skip"))
    assert result.stdout.split()[-1] == "5" and "1 bad row skipped" in result.stderr


def test_one_that_never_ends_is_stopped(racklens, catalog_of):
    text = "def read(_):\n while True: __import__('time').sleep(0.01); yield dict(t=1, w=1)"
    words = ("query", "power", "--catalog", catalog_of(text))
    assert "kept racklens waiting" in racklens.refused(*words, env={"RACKLENS_MODULE_TIME": "0.3s"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"path": []}, "no 'path' to its module"),
        ({"path": "absent.py"}, "absent.py"),
        ({"server": "https://ann:hunter2@meters"}, "must not hold a password"),
        ({"delimiter": ";"}, "'delimiter' does not apply"),
    ],
)
def test_a_faulty_dataset_is_refused(racklens, catalog_of, keys, message):
    error = racklens.refused("query", "power", "--catalog", catalog_of(METER, **keys))
    assert message in error and "hunter2" not in error


SINK = """
    import json
    def has_table(server, table):
        return os.path.exists(f"{__file__}.{table}")
    def write(writing):
        first = next(iter(writing.rows))
        columns = [f"{it.name} {it.type.__name__} {it.units} {it.key}" for it in writing.columns]
        with open(f"{__file__}.{writing.table}", "w") as file:
            json.dump([writing.if_exists, columns, first, len([*writing.rows])], file, default=str)
"""


def test_a_destination(racklens, centre, tmp_path):
    sink = write(tmp_path / "sink.py", SINK)
    words = ("query", "node_time:s", "--by=time,node", "--every=1s", "--catalog", centre)
    words += ("-o", sink)
    assert "add --table NAME" in racklens.refused(*words, status=2)
    racklens.ok(*words, "--table=t")
    assert json.loads((tmp_path / "sink.py.t").read_text()) == [
        "fail",
        ["time datetime None True", "node str None True", "node_time float s False"],
        ["2024-03-31 23:00:00+00:00", "n03", 2],
        4 * 3600,
    ]
    assert "table 't' already exists" in racklens.refused(*words, "--table=t")
    racklens.ok(*words, "--table=t", "--if-exists=append")
    assert json.loads((tmp_path / "sink.py.t").read_text())[0] == "append"
    write(sink, METER)
    assert "a destination needs a function 'write'" in racklens.refused(*words, "--table=t")
