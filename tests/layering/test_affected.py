"""Which heavy suites CI runs for a change, and which files clang-tidy reads."""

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


@pytest.mark.parametrize(
    ("changed", "since", "sources"),
    [
        ("README.md", "HEAD", ""),
        ("src/a/one.c", "HEAD", "src/a/one.c"),
        ("src/a/new.c", "HEAD", "src/a/new.c"),
        ("src/a/one.h", "HEAD", "src/a/one.c"),
        ("src/a/inner.h", "HEAD", "src/b/two.c"),
        ("src/a/either.h", "HEAD", "src/a/one.c src/b/two.c"),
        (".clang-tidy", "HEAD", "src/a/one.c src/b/two.c"),
        ("README.md", "", "src/a/one.c src/b/two.c"),
    ],
)
def test_clang_tidy_sees_all_that_changed(tmp_path, changed, since, sources):
    script = f"""
        set -euo pipefail
        mkdir -p src/a src/b tests examples python bench && touch src/a/one.{{c,h}} src/a/inner.h
        echo '#include "a/inner.h"' >src/a/outer.h && echo '#include "a/outer.h"' >src/b/two.c
        echo '#if BITS == 64' >src/a/either.h
        echo '#include "a/either.h"' | tee -a src/a/one.c >>src/b/two.c
        git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm first
        echo >>{changed}
        source {ROOT}/scripts/affected.sh && affected_sources '{since}' | sort
    """
    result = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert (result.stdout.decode().split(), result.stderr) == (sources.split(), b"")
