"""The example analysis, and the modules in the manual."""

import bisect
import random
import re
import statistics

import pytest
from module_support import EXAMPLES, TESTS, rows, units

START_S = 1709294400
ODD_NODES = ("odd-nodes", "metric=cpu_temperature", "--analyses", EXAMPLES)


def degrees(node, job):
    faults = {2: 6 * (job > 0), 4: -2, 5: 30 * (job >= 3)}
    return 50 + 10 * job + faults.get(node, 0)


@pytest.fixture
def simulated(write_catalog):
    """Four jobs on n1 to n5, each 10 K hotter than the last. n2 is 6 K hot in all but the first, n4
    is 2 K cool in all, and n5 is 30 K hot in the last alone. A job of two nodes says nothing."""
    jobs = [f"{j},n[1-5],{START_S + 600 * j},{START_S + 600 * j + 600}" for j in range(4)]
    jobs.append(f"4,n[1-2],{START_S + 2400},{START_S + 3000}")
    samples = [
        f"{START_S + 60 * m},n{n},{degrees(n, m // 10)}" for m in range(50) for n in range(1, 6)
    ]
    catalog = """
        datasets:
          jobs:
            path: jobs.csv
            columns:
              job: {domain: job}
              nodes: {domain: node, as: list}
              start: {domain: time, as: start}
              end: {domain: time, as: end}
          bmc:
            path: bmc.csv
            columns: {t: {domain: time}, node: {domain: node}, c: {value: cpu_temperature}}
    """
    files = {"jobs.csv": ["job,nodes,start,end", *jobs], "bmc.csv": ["t,node,c", *samples]}
    return write_catalog(catalog, {name: "\n".join(lines) + "\n" for name, lines in files.items()})


def test_it_finds_the_nodes_that_differ_job_after_job(report, simulated):
    panels = report(*ODD_NODES, "top=2", catalog=simulated)
    assert rows(panels["nodes"]) == [["n2", 6, 4, 75], ["n4", -2, 4, 100]]
    assert units(panels["nodes"]) == {"excess": "K", "on_that_side": "percent"}
    assert rows(panels["evidence"])[0] == ["n2", "1", 66, 60]
    assert {row[1] for row in rows(panels["over_time"])} == {"n2", "n4"}


def test_it_says_when_there_are_too_few_jobs(racklens, simulated):
    words = ("report", *ODD_NODES, "least_jobs=5", "--catalog", simulated)
    assert "no node was measured in 5 jobs" in racklens.refused(*words)


def test_its_shortcut_to_a_median():
    text = (EXAMPLES / "odd-nodes.py").read_text()
    names = {"bisect_left": bisect.bisect_left, "median": statistics.median}
    exec(re.search(r"^def median_without.*?\n\n", text, re.M | re.S)[0], names)
    chance = random.Random(1)
    for size in range(2, 12):
        values = sorted(chance.randrange(8) for _ in range(size))
        for i, value in enumerate(values):
            others = values[:i] + values[i + 1 :]
            assert names["median_without"](values, value) == statistics.median(others)


def test_the_manuals_modules(racklens, report, folder, write_catalog):
    manual = (TESTS.parent / "docs/modules.md").read_text()
    analysis, catalog, source = re.findall(r"^```\w+\n(.*?)^```", manual, re.M | re.S)
    (folder / "spread.py").write_text(analysis)
    assert rows(report("spread", "top=2")["jobs"]) == [["1", 200], ["2", 0]]
    catalog = write_catalog(catalog, {"pdu.py": source})
    assert racklens.query(catalog, "energy:kWh", "--by=rack") == [["r1", "9"]]
