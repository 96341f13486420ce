"""A range of time goes to the database, and the answer is that of the same rows in a CSV file."""

import json
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from database_support import SAMPLES, Database, values

CHICAGO = ZoneInfo("America/Chicago")
FAR_WEST, FAR_EAST = (timezone(timedelta(hours=hours)) for hours in (-23, 23))
# The clocks in Chicago go forward at 08:00 UTC on the 10th. The range's ends fall between samples.
FIRST = datetime(2024, 2, 20, tzinfo=UTC)
TIMES = [FIRST + timedelta(minutes=20 * i) for i in range(72 * 40)]
RANGE = ["--from", "2024-03-10T07:10:00Z", "--to", "2024-03-10T09:30:00Z"]
QUESTION = ["energy", "power", "count(power)", "--by", "node", *RANGE]


def seconds(time):
    return int(time.timestamp())


def local(time):
    return time.astimezone(CHICAGO).strftime("%Y-%m-%d %H:%M:%S")


def any_unit(time):
    return seconds(time) * 1000 ** (seconds(time) // 1200 % 4)


def any_text(time):
    west, east = (time.astimezone(zone).isoformat() for zone in (FAR_WEST, FAR_EAST))
    return [west, east, local(time), f"{any_unit(time)}.0"][seconds(time) // 1200 % 4]


def csv_text(header, rows):
    lines = [",".join("" if cell is None else f'"{cell}"' for cell in row) for row in rows]
    return "\n".join([header, *lines]) + "\n"


@pytest.fixture
def compare(racklens, write_catalog):
    """Asks of dataset `d` and of its CSV twin, and gives the one answer, with its notes."""

    def run(dataset, rows, question, others=None, **catalog):
        place = ("format", "server", "path", "table", "query")
        twin = {key: value for key, value in dataset.items() if key not in place}
        files = {"d.csv": csv_text(",".join(dataset["columns"]), rows)}
        answers = []
        for each in (dataset, {**twin, "path": "d.csv"}):
            path = write_catalog({"datasets": {"d": each, **(others or {})}, **catalog}, files)
            text = racklens.ok("query", "--catalog", path, "--format", "json", *question)
            answers.append(json.loads(text, parse_float=lambda number: f"{float(number):.12g}"))
        assert answers[0] == answers[1] and answers[0]["rows"]
        return answers[0]

    return run


def samples(database, sql_type, spell, times=TIMES):
    rows = [(spell(time), "n1", i * i % 97) for i, time in enumerate(times)] + [(None, "n1", 5)]
    database.execute(
        f"CREATE TABLE d (t {sql_type}, host text, w text); INSERT INTO d {values(rows)}"
    )
    return rows


def with_units(units):
    return {**SAMPLES, "t": {"domain": "time", **({"units": units} if units else {})}}


@pytest.fixture
def pg(postgres, tmp_path):
    return Database("postgres", postgres, tmp_path)


@pytest.mark.parametrize(
    ("sql_type", "spell", "units", "most_rows"),
    [
        ("timestamptz", datetime.isoformat, None, 14),
        ("timestamp", local, None, 20),
        ("integer", seconds, None, 14),
        ("bigint", any_unit, None, 14),
        ("bigint", lambda time: seconds(time) * 10**9, "ns", 14),
        ("numeric", lambda time: seconds(time) * 1000 + 0.5, "ms", 14),
        ("double precision", lambda time: seconds(time) + 0.25, "s", 14),
        ("text", any_text, None, 72 * 4),
    ],
)
def test_postgres_sends_only_rows_near_the_range(compare, pg, sql_type, spell, units, most_rows):
    rows = samples(pg, sql_type, spell)
    dataset = pg.dataset(
        table="d", interval="20m", timezone="America/Chicago", columns=with_units(units)
    )
    with pg.server.watching() as asked:
        answer = compare(dataset, rows, QUESTION)
    assert answer["rows"][0][3] == 7 and "d: 1 row with no time left out" in answer["notes"]
    (select,) = asked
    assert 7 < pg.server.rows_of(select) <= most_rows


@pytest.mark.parametrize(
    ("sql_type", "spell", "keys"),
    [
        ("INTEGER", any_unit, {"table": "d"}),
        ("REAL", lambda time: seconds(time) + 0.25, {"table": "d", "columns": with_units("s")}),
        ("TEXT", any_text, {"table": "d"}),
        ("DATETIME", any_text, {"table": "d"}),
        ("", any_text, {"query": "SELECT * FROM d"}),
    ],
)
def test_sqlite_gives_only_rows_near_the_range(
    racklens, write_catalog, compare, postgres, tmp_path, sql_type, spell, keys
):
    """A cell that cannot be read shows whether its row was fetched."""
    database = Database("sqlite", postgres, tmp_path / "a.db")
    rows = samples(database, sql_type, spell)
    database.execute(f"UPDATE d SET w = 'bad' WHERE rowid NOT BETWEEN {72 * 15} AND {72 * 24}")
    database.execute("UPDATE d SET w = 5 WHERE t IS NULL")
    dataset = database.dataset(timezone="America/Chicago", **keys)
    assert compare(dataset, rows, QUESTION)["rows"][0][3] == 7
    catalog = write_catalog({"datasets": {"d": dataset}})
    assert "'bad'" in racklens.refused("query", "--catalog", catalog, "power")


@pytest.mark.parametrize("sql_type", ["timestamptz", "bigint"])
def test_the_test_can_use_an_index(racklens, write_catalog, pg, sql_type):
    samples(pg, sql_type, seconds if sql_type == "bigint" else datetime.isoformat)
    pg.execute("CREATE INDEX ON d (t); ANALYZE d")
    catalog = write_catalog({"datasets": {"d": pg.dataset(table="d", interval="20m")}})
    with pg.server.watching() as asked:
        racklens.query(catalog, *QUESTION)
    plan = "".join(pg.server.sql(f"SET enable_seqscan = off; EXPLAIN {asked[0]}"))
    assert "Index Cond" in plan and "Seq Scan" not in plan


@pytest.mark.parametrize("bound", [RANGE[:2], RANGE[2:]])
def test_a_range_with_one_end(compare, database, bound):
    rows = samples(database, "bigint", any_unit)
    compare(database.dataset(table="d"), rows, ["energy", "count(power)", *bound])


@pytest.mark.parametrize("offset", ["+9h", "-9h"])
def test_the_clock_offset_moves_the_range(compare, pg, offset):
    rows = samples(pg, "timestamptz", datetime.isoformat)
    with pg.server.watching() as asked:
        compare(pg.dataset(table="d", interval="20m", clock_offset=offset), rows, QUESTION)
    assert pg.server.rows_of(asked[0]) <= 14


def test_the_interval_is_measured_on_all_time(compare, database):
    """Near the range the samples are two hours apart, which at the true interval is a gap."""
    sparse = [time for time in TIMES if time.day not in (9, 10, 11) or seconds(time) % 7200 == 0]
    rows = samples(database, "bigint", seconds, sparse)
    answer = compare(database.dataset(table="d"), rows, QUESTION)
    assert answer["rows"][0][1] is None
    assert "as measured, samples come from d every 20m" in answer["notes"]


def test_the_interval_is_measured_on_the_same_series_as_in_a_file(compare, database):
    """Each series has its own step and two spellings, and only two of the four are measured."""
    steps = {"a": 2, "b": 3, "c": 5, "d'\\": 7}
    rows = [
        (1700000000 + i * step, name + " " * (i % 2), 1)
        for name, step in steps.items()
        for i in range(60000 - step)
    ]
    quoted = [(t, name.replace("'", "''"), w) for t, name, w in rows]
    strict = "SET standard_conforming_strings = on;" if database.kind == "postgres" else ""
    database.execute(f"""{strict} CREATE TABLE d (t bigint, host text, w integer);
        INSERT INTO d {values(quoted)}""")
    question = ["energy", "--by", "node", "--from", "1700000100", "--to", "1700000200"]
    with database.server.watching() as asked:
        compare(database.dataset(table="d"), rows, question)
    if database.kind == "postgres":
        counted, measured, near = (
            database.server.sql(f"{strict} SELECT count(*) FROM ({sql}) s")[0] for sql in asked
        )
        assert (int(counted), round(int(measured), -3)) == (8, 120000) and int(near) < 200


def test_a_read_of_all_time_stops_the_push_down(compare, pg):
    """A SQL rule's input is not limited by the question's range."""
    rows = samples(pg, "timestamptz", datetime.isoformat)
    rule = {"takes": ["node", "n=count(power)"], "gives": ["node", "cores"]}
    rule["sql"] = "SELECT node, n AS cores FROM input"
    question = ["count(power)", "cores", "--by", "node", *RANGE]
    answer = compare(pg.dataset(table="d"), rows, question, rules={"counted": rule})
    assert answer["rows"] == [["n1", 7, len(TIMES)]]


@pytest.mark.parametrize(
    ("sql_type", "cell", "units"),
    [("bigint", 20240310, None), ("bigint", 1710057600000, "s"), ("text", "soon", None)],
)
def test_times_that_cannot_be_read_are_not_filtered_away(
    racklens, write_catalog, database, sql_type, cell, units
):
    samples(database, sql_type, lambda _: cell, TIMES[:1])
    dataset = database.dataset(table="d", interval="20m", columns=with_units(units))
    catalog = write_catalog({"datasets": {"d": dataset}})
    assert "is not a time" in racklens.refused("query", "--catalog", catalog, *QUESTION)


JOB = {"id": {"domain": "job"}, "c": {"value": "cores"}}
EDGES = {"b": {"domain": "time", "as": "start"}, "e": {"domain": "time", "as": "end"}}
HOURLY = [(seconds(time), seconds(time) + 3600) for time in TIMES[::3]]
EARLY, LATE = HOURLY[0][0], HOURLY[-1][1]


def test_spans(compare, database):
    odd = [(EARLY, LATE), (EARLY, None), (EARLY, 0), (None, EARLY), (0, EARLY), (LATE, EARLY)]
    rows = [(i, 1, start, end) for i, (start, end) in enumerate(HOURLY + odd)]
    database.execute(f"""CREATE TABLE d (id integer, c integer, b bigint, e bigint);
        INSERT INTO d {values(rows)}""")
    dataset = database.dataset(table="d", columns=JOB | EDGES)
    with database.server.watching() as asked:
        answer = compare(dataset, rows, ["core_time:min", "count(job)", *RANGE])
    assert answer["rows"] == [[4 * 140, 6]] and len(answer["notes"]) == 2
    assert [database.server.rows_of(sql) for sql in asked] == [9] * (database.kind == "postgres")


def test_a_range_type_is_a_span(compare, pg):
    def text(time_s):
        return datetime.fromtimestamp(time_s, UTC).isoformat() if time_s else ""

    rows = [(i, 1, f"[{text(b)},{text(e)})") for i, (b, e) in enumerate([*HOURLY, (EARLY, None)])]
    pg.execute(f"CREATE TABLE d (id int, c int, s tstzrange); INSERT INTO d {values(rows)}")
    dataset = pg.dataset(table="d", columns=JOB | {"s": {"domain": "time", "as": "span"}})
    with pg.server.watching() as asked:
        assert compare(dataset, rows, ["core_time:min", *RANGE])["rows"] == [[2 * 140]]
    assert pg.server.rows_of(asked[0]) == 4


def test_members_from_outside_the_range_are_not_fetched(compare, database, tmp_path):
    """Job 2's node has no sample near the range, and job 3's has none at all."""
    rows = [*samples(database, "bigint", seconds), (EARLY, "n2", 1)]
    database.execute(f"INSERT INTO d {values(rows[-1:])}")
    log = [(i, f"n{i}", 1, EARLY, LATE) for i in (1, 2, 3)]
    (tmp_path / "jobs.csv").write_text(csv_text("id,host,c,b,e", log))
    jobs = {"path": "jobs.csv", "columns": JOB | EDGES | {"host": {"domain": "node"}}}
    dataset = database.dataset(table="d", interval="20m")
    with database.server.watching() as asked:
        answer = compare(dataset, rows, ["energy", "--by", "job", *RANGE], {"jobs": jobs})
    note = "jobs: 2 jobs on a node that d does not reach in the range, such as 'n2'"
    assert note in answer["notes"]
    if database.kind == "postgres":
        (near,) = map(database.server.rows_of, asked)
        assert near <= 14


def test_an_amount_is_divided_among_members_from_outside_the_range(compare, database, tmp_path):
    """The second socket is silent near the range, but half of the energy is still its own."""
    rows = [(seconds(time), "n1", 0, 50) for time in TIMES] + [(EARLY, "n1", 1, 50)]
    database.execute(f"""CREATE TABLE d (t bigint, host text, s integer, c integer);
        INSERT INTO d {values(rows)}""")
    columns = {key: SAMPLES[key] for key in ("t", "host")}
    columns |= {"s": {"domain": "socket"}, "c": {"value": "weight"}}
    power = [(seconds(time), "n1", 1) for time in TIMES]
    (tmp_path / "bmc.csv").write_text(csv_text("t,host,w", power))
    with database.server.watching() as asked:
        answer = compare(
            database.dataset(table="d", interval="20m", columns=columns),
            rows,
            ["weighted", *RANGE],
            {"bmc": {"path": "bmc.csv", "interval": "20m", "columns": SAMPLES}},
            dimensions={
                "weight": {"kind": "gauge", "units": "1"},
                "weighted": {"kind": "amount", "units": "J"},
            },
            rules={"weighted": "energy * weight"},
        )
    assert float(answer["rows"][0][0]) == 140 * 60 * 50 / 2
    if database.kind == "postgres":
        near, members = map(database.server.rows_of, asked)
        assert near <= 24 and members == 2


def test_a_test_on_jobs_is_a_range_of_time(compare, database, tmp_path):
    rows = samples(database, "bigint", seconds)
    log = [(i, "n1", 1, start, end) for i, (start, end) in enumerate(HOURLY)]
    (tmp_path / "jobs.csv").write_text(csv_text("id,host,c,b,e", log))
    jobs = {"path": "jobs.csv", "columns": JOB | EDGES | {"host": {"domain": "node"}}}
    question = ["energy", "count(power)", "--where", "job=400,401"]
    with database.server.watching() as asked:
        answer = compare(
            database.dataset(table="d", interval="20m"), rows, question, {"jobs": jobs}
        )
    assert answer["rows"][0][1] == 6
    if database.kind == "postgres":
        (near,) = map(database.server.rows_of, asked)
        assert near <= 14
