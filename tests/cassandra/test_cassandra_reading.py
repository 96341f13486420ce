"""A table or a query in Cassandra as a dataset."""

import uuid
from datetime import UTC, datetime

import pytest
from cassandra_server import ROOT

pytestmark = pytest.mark.cassandra

NOON_S = 1709294400
TIME, NODE, POWER = {"domain": "time"}, {"domain": "node"}, {"value": "power"}


def timeuuid(time_s):
    ticks = 0x01B21DD213814000 + time_s * 10**7
    fields = (ticks & 0xFFFFFFFF, ticks >> 32 & 0xFFFF, ticks >> 48 | 0x1000, 0x80, 0, 1)
    return uuid.UUID(fields=fields)


def batch(statements):
    return f"BEGIN UNLOGGED BATCH {'; '.join(statements)}; APPLY BATCH"


def test_many_pages(racklens, cassandra, catalog_of):
    cassandra.cql(
        "CREATE TABLE site.many (host text, t timestamp, w double, PRIMARY KEY (host, t))"
    )
    for host in range(12):
        rows = (f"('n{host}', {1000 * (NOON_S + i)}, {i})" for i in range(1000))
        cassandra.cql(batch(f"INSERT INTO site.many (host, t, w) VALUES {row}" for row in rows))
    answer = racklens.query(catalog_of(table="many"), "count(power)", "power", "count(node)")
    assert answer == [["12000", "499.5", "12"]]


def test_types_and_names(racklens, cassandra, catalog_of):
    cassandra.cql(
        """CREATE TABLE site."Jobs" (id uuid PRIMARY KEY, "Its ""nodes"" " set<text>,
           began timestamp, ended timestamp, cores varint, share float, cost decimal,
           is_late boolean, note text, tags frozen<map<text, int>>, host inet, raw blob)""",
        f"""INSERT INTO site."Jobs" (id, "Its ""nodes"" ", began, ended, cores, share, cost,
            is_late, note, tags, host, raw) VALUES ({uuid.UUID(int=1)}, {{'n2', 'n1'}},
            '2024-03-01T12:00:00.123Z', '2024-03-01T13:00:00.123Z', 8, 0.1, 1.25, true,
            'é''; DROP', {{'a': 1}}, '10.0.0.1', 0xff)""",
        f"""INSERT INTO site."Jobs" (id, "Its ""nodes"" ", began, ended)
            VALUES ({uuid.UUID(int=2)}, {{'n3'}}, '2024-03-01T12:00Z', '2024-03-01T12:30Z')""",
    )
    values = {"cores": "cores", "share": "humidity", "cost": "power", "is_late": "load_average"}
    labels = {"note": "user", "tags": "account", "host": "partition", "raw": "qos"}
    columns = {
        "id": {"domain": "job"},
        'Its "nodes" ': {**NODE, "as": "list"},
        "began": {**TIME, "as": "start"},
        "ended": {**TIME, "as": "end"},
        **{name: {"value": meaning} for name, meaning in (values | labels).items()},
    }
    catalog = catalog_of(table="site.Jobs", columns=columns, timezone="Asia/Tokyo")
    asked = ["min(time)", "node_time:h", *values.values(), *(f"last({x})" for x in labels.values())]
    first, second = racklens.query(catalog, *asked, "--by=job")
    assert first[:7] == [
        str(uuid.UUID(int=1)),
        "2024-03-01T12:00:00.123Z",
        "2",
        "8",
        "0.1",
        "1.25",
        "1",
    ]
    assert first[7:] == ["é'; DROP", '{"a": "1"}', "10.0.0.1", "0xff"]
    assert second[1:] == ["2024-03-01T12:00:00Z", "0.5", *[""] * 8]


def test_counters(racklens, cassandra, catalog_of):
    cassandra.cql(
        "CREATE TABLE site.io (host text, t timestamp, n counter, PRIMARY KEY (host, t))",
        *(
            f"UPDATE site.io SET n = n + {n} WHERE host = 'n1' AND t = {1000 * (NOON_S + second)}"
            for second, n in [(0, 2**60), (60, 2**60), (60, 3)]
        ),
    )
    columns = {"t": TIME, "host": NODE, "n": {"value": "bytes_read", "as": "counter"}}
    assert racklens.query(catalog_of(table="io", columns=columns), "bytes_read") == [["3"]]


@pytest.fixture(scope="module")
def days(running_cassandra):
    """A row for each of twenty days, with its time in many types. The first has a bad cell."""
    names = "host, stamp, id, day, s, ms, plain, w"
    inserts = []
    for day in range(20):
        s = NOON_S + 86400 * day - 43200
        date = datetime.fromtimestamp(s, UTC).date()
        cells = f"'n1', {1000 * s}, {timeuuid(s)}, '{date}', {s}, {1000 * s}, {1000 * s}"
        inserts.append(f"INSERT INTO site.days ({names}) VALUES ({cells}, '{day or 'bad'}')")
    running_cassandra.cql(
        """CREATE TABLE site.days (host text, stamp timestamp, id timeuuid, day date, s int,
           ms bigint, plain timestamp, w text, PRIMARY KEY ((host, day), stamp, id, s, ms))""",
        batch(inserts),
    )


# The energy of 10 W rising to 12 W over two days needs the rows at both ends.
TWO_DAYS = ("energy:Wh", "--from=2024-03-11", "--to=2024-03-13")


@pytest.mark.parametrize(
    ("column", "units"), [("stamp", None), ("id", None), ("day", None), ("s", "s"), ("ms", "ms")]
)
def test_a_key_keeps_other_times_on_the_server(racklens, days, catalog_of, column, units):
    time = {**TIME, "units": units} if units else TIME
    catalog = catalog_of(
        table="days", interval="1d", columns={column: time, "host": NODE, "w": POWER}
    )
    assert racklens.query(catalog, *TWO_DAYS) == [["528"]]


@pytest.mark.parametrize("column", ["plain", "ms"])
def test_all_rows_come_for_another_column_or_a_number_without_units(
    racklens, days, catalog_of, column
):
    keys = {"table": "days", "interval": "1d", "columns": {column: TIME, "host": NODE, "w": POWER}}
    assert "'bad'" in racklens.refused("query", *TWO_DAYS, "--catalog", catalog_of(**keys))


def test_a_query(racklens, days, catalog_of):
    query = "select w, stamp AS t, host FROM days WHERE host = 'n1' AND day = '2024-03-05';"
    assert racklens.query(catalog_of(query=query), "power", "--by=time") == [
        ["2024-03-05T00:00:00Z", "4"]
    ]


def test_a_copy_works_as_a_sites_own_module(racklens, days, catalog_of):
    path = str(ROOT / "share/modules/sources/cassandra.py")
    catalog = catalog_of(
        format="python", path=path, table="days", columns={"stamp": TIME, "host": NODE}
    )
    assert racklens.query(catalog, "count(own)") == [["20"]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"table": "Days"}, "Cassandra has no table 'site.Days'"),
        ({"table": "other.days"}, "Cassandra has no keyspace 'other'"),
        ({"table": 'days"; DROP TABLE days'}, "has letters, digits and '_', unlike"),
        ({"table": "days"}, "table 'site.days' has no column 't'"),
        ({"query": "TRUNCATE days"}, "a 'query' starts with SELECT"),
        ({"query": "SELECT * FROM days; TRUNCATE days"}, "Cassandra: line 1:20"),
        ({"query": "SELECT nope FROM days"}, "Cassandra: Undefined column name nope"),
        ({"query": "SELECT w FROM days WHERE host = ? AND day = ?"}, "cannot have bind markers"),
        ({"query": "SELECT w, host FROM days"}, "the query has no column 't'"),
    ],
)
def test_a_fault_is_named(racklens, cassandra, days, catalog_of, keys, message):
    error = racklens.refused("query", "power", "--by=time", "--catalog", catalog_of(**keys))
    assert message in error and "racklens.yaml:" in error
    assert cassandra.cql("SELECT count(*) FROM site.days") == [[20]]
