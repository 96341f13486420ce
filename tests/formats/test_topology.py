"""The `topology` format: Slurm's topology.conf and `scontrol show topology`."""

import re

import pytest

NET = {"path": "topology.conf", "format": "topology"}
POWER = {"path": "power.csv", "columns": {"node": {"domain": "node"}, "w": {"value": "power"}}}
WATTS = "node,w\nn01,100\nn02,200\nn03,400\n"

SPELLINGS = {
    "tree": "# leaves\nSwitchName=top Switches=s[0-1]\nSwitchName=s0 Nodes=n[01-02] LinkSpeed=9\n"
    "SwitchName=s1 Nodes=n03\nSwitchName=spare\n",
    "handwritten": '  switchname = s0 \\\r\n  NODES="n01,\\\nn02" # Nodes=n03\r\n\r\n'
    "SwitchName=s1\tNodes=n03",
    "block": "BlockName=s0 Nodes=n[01-02]\nBlockName=s1 Nodes=n03\nBlockSizes=1,2\n",
    "scontrol-tree": "SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[01-02]\n"
    "SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n03\n"
    "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[01-03] Switches=s[0-1]\n",
    "scontrol-block": "BlockName=s0 BlockIndex=0 Nodes=n[01-02] BlockSize=2\n"
    "BlockName=s1 BlockIndex=1 Nodes=n03 BlockSize=2\n"
    "AggregatedBlock=s[0-1] BlockIndex=2 Nodes=n[01-03] BlockSize=4\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_leaf_is_a_nodes_switch_and_rack(racklens, write_catalog, spelling):
    files = {"topology.conf": SPELLINGS[spelling], "power.csv": WATTS}
    catalog = write_catalog({"datasets": {"net": NET, "bmc": POWER}}, files)
    rows = racklens.query(catalog, "power", "--by", "rack,switch")
    assert rows == [["s0", "s0", "150"], ["s1", "s1", "400"]]


def test_a_layout_gives_the_racks_where_there_is_one(racklens, write_catalog):
    layout = {"path": "racks.csv", "columns": {"n": {"domain": "node"}, "r": {"domain": "rack"}}}
    files = {
        "topology.conf": SPELLINGS["tree"],
        "power.csv": WATTS,
        "racks.csv": "n,r\nn01,A\nn02,B\nn03,B\n",
    }
    catalog = write_catalog({"datasets": {"net": NET, "bmc": POWER, "layout": layout}}, files)
    assert racklens.query(catalog, "power", "--by", "rack") == [["A", "100"], ["B", "300"]]
    assert racklens.query(catalog, "power", "--by", "switch") == [["s0", "150"], ["s1", "400"]]


def test_a_node_on_two_switches_is_in_one_rack(racklens, write_catalog):
    text = "SwitchName=s0 Nodes=n[01-02]\nSwitchName=s1 Nodes=n[02-03]\n"
    files = {"topology.conf": text, "power.csv": WATTS}
    catalog = write_catalog({"datasets": {"net": NET, "bmc": POWER}}, files)
    assert racklens.query(catalog, "power", "--by", "switch") == [["s0", "150"], ["s1", "300"]]
    result = racklens.run("query", "power", "--by=rack", "--format=csv", "--catalog", catalog)
    assert result.stdout.splitlines()[1:] == ["s0,150", "s1,400"]
    assert "1 link to a further switch" in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SwitchName=s1 Node=n2", "'Node' is not a key"),
        ("SwitchName=s1 Nodes=n2 n3", "expected KEY=VALUE, not 'n3'"),
        ("Nodes=n2", "no SwitchName or BlockName"),
        ("SwitchName=s1 Nodes=n2 Switches=s0", "has both nodes and switches"),
        ("Include more.conf", "scontrol show topology"),
        ("SwitchName=s1 Nodes=n[1-99999999999]", "over a million"),
    ],
)
def test_a_bad_line_is_named(racklens, write_catalog, text, cause):
    files = {"topology.conf": f"SwitchName=s0 Nodes=n1\n{text}\n"}
    catalog = write_catalog({"datasets": {"net": NET}}, files)
    message = racklens.refused("query", "count(node)", "--by", "rack", "--catalog", catalog)
    assert cause in message and "topology.conf:2" in message


@pytest.mark.parametrize("name", ["topograph_tree", "slurm_testsuite_large"])
def test_samples(racklens, write_catalog, shared, name):
    path = shared / f"data/topology/{name}.conf"
    leaves = re.findall(r"SwitchName=(\S+) Nodes=\w+\[(\d+)-(\d+)\]", path.read_text())
    assert len(leaves) == path.read_text().count("Nodes=")
    catalog = write_catalog({"datasets": {"net": {**NET, "path": str(path)}}})
    assert dict(racklens.query(catalog, "count(node)", "--by", "switch")) == {
        leaf: str(int(last) - int(first) + 1) for leaf, first, last in leaves
    }
