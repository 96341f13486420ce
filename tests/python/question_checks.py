"""Opening, asking, and failing."""

import doctest
import pickle
import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
import racklens as rl

ROOT = Path(__file__).resolve().parents[2]
CHICAGO = "America/Chicago"


def rows(answer):
    return [tuple(row.values()) for row in pa.table(answer).to_pylist()]


def test_an_answer_describes_itself(centre):
    answer = centre.query("power", "energy:kWh", by=["rack"])
    assert rows(answer) == [("r1", 2000, pytest.approx(4)), ("r2", 500, pytest.approx(0.5))]
    assert (len(answer), answer.columns) == (2, ("rack", "power", "energy"))
    assert answer.units == {"power": "W", "energy": "kWh"}
    assert any("no rack" in note for note in answer.notes)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"by": "rack"}, [("r1", 2000), ("r2", 500)]),
        ({"by": iter(["rack", "node"]), "limit": 1}, [("r1", "n1", 1000)]),
        ({"by": "rack", "limit": 0}, []),
        ({"by": [], "where": "node=n1,n2"}, [(2000,)]),
        ({"where": ("rack=r1", "power<2kW")}, [(1000,)]),
        ({"by": "rack", "having": "power<1kW"}, [("r2", 500)]),
        ({"by": "rack", "unmatched": True}, [("r1", 2000), ("r2", 500), (None, 250)]),
        ({"by": "node", "sort": "-power", "limit": 1}, [("n2", 3000)]),
        ({"by": "rack", "using": ["bmc", "layout"], "limit": 1}, [("r1", 2000)]),
        ({"by": "rack", "sql": "-- both\nSELECT sum(power) FROM answer"}, [(2500,)]),
    ],
)
def test_options(centre, options, expected):
    assert rows(centre.query("power", **options)) == expected


@pytest.mark.parametrize(
    ("options", "samples"),
    [
        ({"from_": "2024-03-01T00:50"}, 11),
        ({"to": datetime(2024, 3, 1, 0, 10)}, 10),
        ({"to": datetime(2024, 3, 1, 0, 10, 0, 1)}, 11),
        ({"to": datetime(2024, 2, 29, 18, 10), "timezone": CHICAGO}, 10),
        ({"to": datetime(2024, 2, 29, 18, 10, tzinfo=ZoneInfo(CHICAGO))}, 10),
        ({"to": datetime(2024, 3, 1, 0, 10, tzinfo=UTC), "timezone": CHICAGO}, 10),
        ({"from_": date(2024, 3, 1), "to": timedelta(0)}, 61),
        ({"to": date(2024, 3, 1)}, 0),
        ({"every": timedelta(minutes=30)}, 3),
        ({"every": timedelta(seconds=1800.5)}, 3),
        ({"every": "day"}, 1),
    ],
)
def test_times(centre, options, samples):
    assert len(centre.query("power", by="time", **options)) == samples


def test_a_timedelta_counts_from_now(centre):
    ago = datetime(2024, 3, 1, 0, 50, 1, tzinfo=UTC) - datetime.now(UTC)
    assert len(centre.query("power", by="time", from_=ago)) == 10


def test_max_gap(centre):
    assert len(centre.query("energy", by="node", max_gap=timedelta(seconds=61))) == 4
    assert len(centre.query("energy", by="node", max_gap=timedelta(seconds=59))) == 0


@pytest.mark.parametrize(
    ("values", "options", "error", "words"),
    [
        ([], {}, rl.UsageError, "names no value"),
        (["power", "--unmatched"], {}, rl.UsageError, "dash"),
        (["power", "--sql=SELECT 1"], {}, rl.UsageError, "dash"),
        (["power"], {"by": ["rack", "--unmatched"]}, rl.UsageError, "--unmatched"),
        (["power"], {"where": "--limit=1"}, rl.UsageError, "--limit"),
        (["power\0x"], {}, rl.UsageError, "NUL"),
        (["power"], {"where": ["node=n1\0,n2"]}, rl.UsageError, "NUL"),
        (["power"], {"sql": "SELECT 1\0"}, rl.UsageError, "NUL"),
        (["power\udc80"], {}, rl.UsageError, "Unicode"),
        (["power"], {"where": ""}, rl.UsageError, "--where takes"),
        (["power"], {"limit": -1}, rl.UsageError, "number of rows"),
        (["power"], {"from_": timedelta(days=1)}, rl.UsageError, "cannot be positive"),
        (["power"], {"max_gap": timedelta(seconds=-1)}, rl.UsageError, "a duration"),
        (["power"], {"by": "rack", "using": "bmc"}, rl.NoAnswerError, "rack"),
        ([["power"]], {}, TypeError, "type list"),
        (["power"], {"by": b"rack"}, TypeError, "type bytes"),
        (["power"], {"where": [None]}, TypeError, "type NoneType"),
        (["power"], {"where": {"node": "n1"}}, rl.UsageError, "node"),
        (["power"], {"from_": 5}, TypeError, "type int"),
        (["power"], {"limit": True}, TypeError, "type bool"),
        (["power"], {"limit": 1.5}, TypeError, "float"),
    ],
)
def test_refusals(centre, values, options, error, words):
    with pytest.raises(error, match=words):
        centre.query(*values, **options)


def test_a_fault_has_its_place(catalog_file):
    catalog_file.write_text(catalog_file.read_text().replace("units: W", "units: wats"))
    with pytest.raises(rl.InputError) as caught:
        rl.open(catalog_file)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.file, error.line) == (str(catalog_file), 9)
        assert "unknown unit 'wats'" in error.message
        assert error.hint == "did you mean 'watts'?"
        assert str(error) == f"{error.file}:9:{error.column}: {error.message}\nhint: {error.hint}"


def test_a_failure_of_the_system(centre, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    with pytest.raises(rl.EngineError, match="temporary folder") as caught:
        centre.query("power")
    assert (caught.value.file, caught.value.line) == (None, None)


def test_a_path_is_never_cut_short(catalog_file, monkeypatch):
    monkeypatch.chdir(catalog_file.parent)
    for path in ("", "racklens.yaml\0.old"):
        with pytest.raises(rl.UsageError, match="not a path"):
            rl.open(path)


def test_the_nearest_catalog_stays_open_in_another_folder(catalog_file, monkeypatch):
    monkeypatch.chdir(catalog_file.parent)
    centre = rl.open()
    monkeypatch.chdir("/")
    assert len(centre.query("power", by="node")) == 4


def test_a_store(racklens, catalog_file, monkeypatch):
    monkeypatch.chdir(catalog_file.parent)
    racklens.ok("import", "--catalog", catalog_file, "--store", "metrics")
    store = rl.open("metrics")
    assert rows(store.query("power", by="rack")) == [("r1", 2000), ("r2", 500)]

    with open("bmc.csv", "a") as readings:
        readings.write("2024-03-01T01:01:00Z,n1,9000\n")
    racklens.ok("import", "--catalog", catalog_file, "--store", "metrics")
    Path("bmc.csv").unlink()
    monkeypatch.chdir("/")
    assert rows(store.query("max(power)")) == [(9000,)]


def test_a_folder_that_is_no_store(tmp_path):
    with pytest.raises(rl.InputError, match="there is no store in"):
        rl.open(tmp_path)


def test_handles_do_not_leave_their_process(centre):
    for thing in (centre, centre.query("power")):
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(thing)


def test_the_version_is_the_commands(racklens):
    assert rl.__version__ in racklens.ok("--version").split()


def test_the_manuals_examples(write_catalog, monkeypatch):
    def blocks(page, language):
        return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)

    files = dict(zip(["jobs.csv", "power.csv"], blocks("README.md", "csv"), strict=True))
    monkeypatch.chdir(write_catalog(blocks("README.md", "yaml")[0], files).parent)
    text = "\n".join(blocks("docs/python.md", "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, "docs/python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert (failed, attempted) == (0, text.count(">>> "))
    assert attempted
