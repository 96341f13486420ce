"""The benchmark, on tiny sets: its peers agree with racklens, and a wrong answer fails it."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
PYTHON = ROOT / ".deps/bench-venv/bin/python"
ORDERED = "--rows 0.05 --formats parquet --orders ordered"

pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason="the peers are not installed")


@pytest.fixture(scope="module")
def data(tmp_path_factory) -> Path:
    return tmp_path_factory.mktemp("sets")


@pytest.fixture
def bench(racklens, data, tmp_path):
    def run(words: str, program: Path = racklens.path) -> subprocess.CompletedProcess[str]:
        folders = ["--data", data, "--results", tmp_path]
        return subprocess.run(
            [PYTHON, "-m", "bench", *words.split(), "--repeats", "1", *folders],
            cwd=ROOT,
            env={**os.environ, "RACKLENS": str(program)},
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )

    return run


def saved(folder: Path) -> list[dict]:
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(("format", "order"), [("parquet", "hot"), ("csv", "shuffled")])
def test_all_three_agree(bench, tmp_path, format, order):
    result = bench(f"--rows 0.05 --formats {format} --orders {order}")
    assert result.returncode == 0, result.stderr
    assert len({(row["workload"], row["tool"]) for row in saved(tmp_path) if row["usage"]}) == 6 * 4


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ("NR == 3 { $2 *= 1.000001 } 1", "row 2 is node0002,"),
        ('NR == 3 { $1 = "other" } 1', "row 2 is other,"),
        ("NR < 1001", "row 1000 is missing"),
        ("1; NR == 1001", "row 1001 is node1000,"),
    ],
)
def test_a_wrong_answer_fails_the_run(bench, racklens, tmp_path, edit, complaint):
    wrong = tmp_path / "wrong"
    wrong.write_text(f"""#!/bin/sh -e
{shlex.quote(str(racklens.path))} "$@"
for answer; do :; done
edited=$(awk -F, -v OFS=, -v CONVFMT=%.17g '{edit}' "$answer")
echo "$edited" >"$answer"
""")
    wrong.chmod(0o755)
    result = bench(f"{ORDERED} --workloads rate --tools racklens", wrong)
    assert result.returncode == 1
    assert complaint in result.stderr
    assert "| rate | failed |" in result.stdout


def test_the_report_holds_saved_results_against_the_targets(bench, tmp_path):
    def row(millions: int, workload: str, tool: str, seconds: float) -> str:
        usage = {"seconds": seconds, "peak_bytes": 10**8, "read_bytes": 0}
        key = {"set": f"{millions}m-parquet-ordered", "workload": workload, "tool": tool}
        return json.dumps({**key, "version": "v", "usage": usage})

    ours = {"align": 1, "rate": 1, "span": 1, "energy": 0.5, "heat": 8}
    rows = [row(10, "heat", "racklens", 99), row(2, "align", "racklens", 0.2)]
    for workload, seconds in ours.items():
        times = {"racklens": seconds, "duckdb": 9, "polars": 4, "scan": 0.4}
        rows += [row(10, workload, *pair) for pair in times.items()]
    (tmp_path / "results.jsonl").write_text("\n".join(rows) + "\n")

    report = bench("report").stdout
    assert "geometric mean | 3.03 | met |" in report
    assert "| 2.00 at worst (heat, 10m-parquet-ordered) | missed in 1 of 5 |" in report
    assert "the scan | 2.50 at worst (align) | met |" in report
    assert "| 1.00 at worst (align, to 10 million) | only 1 of 12 measured |" in report
    assert "1.5 GB |  | not measured |" in report
    assert "align" in ElementTree.parse(tmp_path / "scaling.svg").getroot().itertext()


def test_the_agents_memory_counts_its_full_spool(bench, tmp_path):
    def row(case: str, megabytes: int) -> str:
        usage = {"seconds": 0.002, "peak_bytes": megabytes * 10**6, "read_bytes": 0}
        key = {"set": "agent", "workload": case, "tool": "agent"}
        return json.dumps({**key, "version": "v", "usage": usage}) + "\n"

    (tmp_path / "results.jsonl").write_text(row("live", 12) + row("outage", 19))
    assert "| 19.00 at worst (outage) | missed in 1 of 2 |" in bench("report").stdout
