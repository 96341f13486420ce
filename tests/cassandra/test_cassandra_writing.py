"""An answer as a table in Cassandra."""

import pytest

pytestmark = pytest.mark.cassandra

CATALOG = """
datasets:
  bmc:
    path: bmc.csv
    columns:
      t: {domain: time}
      host: {domain: node}
      w: {value: power}
      c: {value: temperature}
  racks:
    path: racks.csv
    columns: {host: {domain: node}, rack: {domain: rack}}
"""
SAMPLES = "t,host,w,c\n1709294400.25,n1,100,20\n1709294460,n1,200,\n1709294400,it's,300,40\n"


@pytest.fixture
def words(write_catalog, cassandra):
    """Gives the words that write an answer to a table."""
    catalog = write_catalog(CATALOG, {"bmc.csv": SAMPLES, "racks.csv": "host,rack\nn1,r1\n"})
    return lambda table, *question: (
        *("query", *question, "--catalog", catalog, "-o", cassandra.address, "--table", table),
    )


def schema(cassandra, table):
    where = f"keyspace_name = 'site' AND table_name = '{table}'"
    found = cassandra.cql(
        f"SELECT column_name, type, kind FROM system_schema.columns WHERE {where}"
    )
    return {name: f"{type} {kind}" for name, type, kind in found}


def test_a_new_table_reads_back(racklens, cassandra, words, catalog_of):
    values = ("max(power):kW", "temperature", "n=count(power)", "--by=node,time")
    assert racklens.ok(*words("Series", *values)) == ""
    assert schema(cassandra, "Series") == {
        "node": "text partition_key",
        "time": "timestamp clustering",
        "max(power)": "double regular",
        "temperature": "double regular",
        "n": "bigint regular",
    }
    columns = {
        "time": {"domain": "time"},
        "node": {"domain": "node"},
        "max(power)": {"value": "power", "units": "kW"},
    }
    catalog = catalog_of(table="Series", columns=columns)
    assert racklens.query(catalog, "power:W", "--by=node,time") == [
        ["it's", "2024-03-01T12:00:00Z", "300"],
        ["n1", "2024-03-01T12:00:00.25Z", "100"],
        ["n1", "2024-03-01T12:01:00Z", "200"],
    ]


def test_a_table_that_exists(racklens, cassandra, words):
    def held():
        return sorted(cassandra.cql("SELECT * FROM site.bill"))

    def write(*question, if_exists):
        return words("bill", *question, "--by=node", f"--if-exists={if_exists}")

    racklens.ok(*write("power", "--where=node=n1", if_exists="append"))
    assert "table 'bill' already exists" in racklens.refused(*write("power", if_exists="fail"))
    for question, message in [
        (["power:kW"], "column 'power' of table 'site.bill' is in W, but the answer is in kW"),
        (["temperature"], "table 'site.bill' has no column 'temperature'"),
        (["power", "--sql=SELECT node, 'x' AS power FROM answer"], "is double, not text"),
        (["power", "--sql=SELECT power FROM answer"], "has the key 'node', which the answer lacks"),
        (["power", "--sql=SELECT 'n1' AS node, power FROM answer"], "two rows have the same node"),
        (["power", "--sql=SELECT nullif(node, 'n1') AS node FROM answer"], "a row has no 'node'"),
    ]:
        assert message in racklens.refused(*write(*question, if_exists="append"))
    assert held() == [["n1", 150]]
    racklens.ok(*write("power=max(power)", if_exists="append"))
    assert held() == [["it's", 300], ["n1", 200]]
    racklens.ok(*write("temperature", "--where=node=n1", if_exists="replace"))
    assert held() == [["n1", 20]]


def test_rows_without_a_key_of_their_own_are_all_kept(racklens, cassandra, words):
    question = words("loose", "power", "--by=rack", "--unmatched", "--if-exists=append")
    racklens.ok(*question)
    racklens.ok(*question)
    assert schema(cassandra, "loose")["racklens_id"] == "uuid partition_key"
    found = cassandra.cql("SELECT rack, power FROM site.loose")
    assert sorted(found, key=str) == [["r1", 150]] * 2 + [[None, 300]] * 2


def test_many_rows_and_awkward_names(racklens, cassandra, words):
    sql = """--sql=SELECT 'k' || range AS "a""; b", range AS "select" FROM range(9000)"""
    racklens.ok(*words("awkward", "power", sql))
    assert cassandra.cql('SELECT count("a""; b"), sum("select") FROM site.awkward') == [
        [9000, 8999 * 4500]
    ]
    assert "letters, digits and '_'" in racklens.refused(*words('a"; DROP', "power"))


def test_what_a_failed_write_leaves(racklens, cassandra, words, tmp_path):
    (tmp_path / "racks.csv").write_text(f"host,rack\nn1,r1\nit's,{'x' * 70_000}\n")
    question = words("broken", "power", "--by=rack", "--if-exists=append")
    error = racklens.refused(*question)
    assert "longer than maximum" in error and "there is now no table 'site.broken'" in error
    assert schema(cassandra, "broken") == {}

    cassandra.cql("CREATE TABLE site.broken (rack text PRIMARY KEY, power double)")
    assert "table 'site.broken' may now hold some of the rows" in racklens.refused(*question)
    assert cassandra.cql("SELECT * FROM site.broken") == [["r1", 150]]
