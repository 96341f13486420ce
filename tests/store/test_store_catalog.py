"""A store's tables as datasets."""

import pytest
from store_support import send

T0 = 1700000000


def lines(*texts: str) -> str:
    return "".join(f"{text} {T0 + step}000000000\n" for text in texts for step in (0, 10))


def test_a_metric_with_no_meaning_is_asked_by_its_own_name(store):
    store.load(lines("pump,host=n1,loop=a flow-rate=2.5", "pump,host=n1,loop=b flow-rate=4"))
    assert store.rows("flow_rate", "--by", "loop") == [["a", "2.5"], ["b", "4"]]
    assert "flow_rate" in store.run("list").stdout


def test_a_catalog_gives_meanings_and_has_loose_files_beside_the_store(store, write_catalog):
    store.load(lines("pdu,host=N1 kw=0.25", "pdu,host=N2 kw=0.5", "pdu,host=N3 kw=2"))
    pdu = {"columns": {"kw": {"value": "power", "units": "kW"}}, "node_names": {"lowercase": True}}
    layout = {"path": "layout.csv", "columns": {x: {"domain": x} for x in ("node", "rack")}}
    catalog = write_catalog(
        {
            "store": {"path": "store", "tables": {"pdu": pdu, "not_yet_written": {}}},
            "datasets": {"layout": layout},
        },
        {"layout.csv": "node,rack\nn1,r1\nn2,r1\nn3,r2\n"},
    )
    rows = store.racklens.query(catalog, "sum(power):W", "--by", "rack")
    assert rows == [["r1", "750"], ["r2", "2000"]]


def test_a_catalog_or_the_environment_names_the_store(store, write_catalog):
    store.load(lines("pump,host=n1 flow=2"))
    words = ["query", "flow", "--format=csv"]
    assert store.racklens.ok(*words, env={"RACKLENS_STORE": str(store.path)}) == "flow\n2\n"
    write_catalog({"store": "store"})
    assert store.racklens.ok(*words) == "flow\n2\n"
    assert "pump" in store.racklens.ok("store", "info")


def test_new_columns_and_changed_types_alter_no_old_value(store, serve):
    server = serve()
    written = ["1i", "2.5", "9007199254740992i", "7u", '"12"']
    for step, value in enumerate(written):
        assert server.write(f"pump,host=n1 flow={value},extra{step}=1 {T0 + step}").status == 204
        if step % 2 == 0:
            store.ok("store", "compact")
    expected = [1, 2.5, 2**53, 7, 12]
    assert [row[1] for row in server.rows("flow", "--by", "time")] == expected
    assert [row[1] for row in server.rows("extra3", "--by", "time")] == [1]


def test_a_counter_stays_exact_once_it_passes_what_a_double_holds(store, serve):
    server = serve()
    for node, first in [("n1", 5), ("n2", 2**53 - 2), ("n3", 2**63)]:
        for step in range(3):
            line = f"node_filesystem,host={node},filesystem=f open={first + 3 * step}u {T0 + step}"
            assert server.write(line).status == 204
    assert server.rows("file_opens", "--by", "node") == [["n1", 6], ["n2", 6], ["n3", 6]]


ODD = [
    "..",
    "../../escape",
    "/etc/x",
    "a.b",
    "it's",
    'x";DROP\\ TABLE\\ t;--',
    "{a:b}",
    "é*",
    "%s%n",
]


@pytest.mark.parametrize("is_sealed", [False, True], ids=["in the log", "sealed"])
def test_odd_names_stay_text(store, serve, tmp_path, is_sealed):
    server = serve()
    for i, name in enumerate(ODD):
        point = f"{name},host=n1,{name}={name} {name}={i},own{i}={i}"
        assert send(server, lines(point, f"plain,host={name} flow={i}")) == 204
    server.stop()
    if is_sealed:
        store.ok("store", "compact")
        store.assert_tidy()
        assert len({segment.parent for segment in store.segments}) == len(ODD) + 1
    assert list(tmp_path.iterdir()) == [store.path]

    names = [name.replace("\\", "") for name in ODD]
    assert set(store.tables()) == {"plain", *names}
    assert dict(store.rows("flow", "--by", "node")) == {x: str(i) for i, x in enumerate(names)}
    assert store.rows("flow", "--where", "node=it's") == [["4"]]
    own = [f"own{i}" for i in range(len(ODD))]
    assert store.rows(*own, "--by", "node") == [["n1", *map(str, range(len(ODD)))]]
    store.ok("store", "drop", "..")
    assert set(store.tables()) == {"plain", *names[1:]}
