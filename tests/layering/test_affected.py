"""Which services' suites CI runs for a change."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ALL = "spark cassandra nats hadoop adios2 slurm threads avx512 packages"


@pytest.mark.parametrize(
    ("changed", "since", "suites"),
    [
        ("docs/why.md", "HEAD", ""),
        ("src/why/why.c", "HEAD", "threads"),
        ("scripts/bench.sh", "HEAD", ""),
        ("src/backplane/link/bus.c", "HEAD", "nats threads"),
        ("src/spark/session.c", "HEAD", "spark nats threads"),  # whose alerts ask questions
        ("web/src/views/hdfs.tsx", "HEAD", "hadoop"),
        ("tests/hadoop/pom.xml", "HEAD", "hadoop"),
        ("src/detect/checker.c", "HEAD", "adios2 threads avx512"),
        ("share/slurm/epilog", "HEAD", "slurm"),
        ("share/systemd/racklens-agent.service", "HEAD", "packages"),
        ("src/base/text.c", "HEAD", ALL),
        ("scripts/setup.sh", "HEAD", ALL),
        ("docs/why.md", "unknown", ALL),
        ("docs/why.md", "", ALL),
    ],
)
def test_a_change_affects_what_uses_it(tmp_path, changed, since, suites):
    (tmp_path / "cmake").mkdir()
    shutil.copy(ROOT / "cmake" / "layers.txt", tmp_path / "cmake")
    script = f"""
        git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm first
        install -D /dev/null {changed}
        source {ROOT}/scripts/affected.sh && affected_suites '{since}'
    """
    result = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, check=False)
    assert (result.stdout.decode().split(), result.stderr) == (suites.split(), b"")
