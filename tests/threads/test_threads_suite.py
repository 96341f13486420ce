"""The run under ThreadSanitizer: that it leaves out no layer, and excuses only DuckDB."""

import re

import pytest
import reports
from check import ROOT, suite

STARTS_A_THREAD = re.compile(r"\b(pthread_create|rl_thread_start)\(")

TSAN = "memcpy interceptors.inc:827 (libtsan.so.2+0x5dda6)"
DUCKDB = "duckdb::Function::Function(duckdb::Function const&) <null> (libduckdb.so+0x284f52b)"
CPP = "std::string::_M_assign(std::string const&) <null> (libstdc++.so.6+0xd4578)"
OURS = "emit src/db/supply.c:58 (racklens+0xa0ab)"


def race(now, before, kind="data race"):
    def stack(frames):
        lines = [f"    #{i} {frame}\n" for i, frame in enumerate(frames)]
        return "".join(lines) or "    [failed to restore the stack]\n"

    return (
        f"==================\nWARNING: ThreadSanitizer: {kind} (pid=7)\n"
        f"  Write of size 8 at 0x7b08 by thread T4 (mutexes: write M6):\n{stack(now)}\n"
        f"  Previous atomic read of size 1 at 0x7b08 by main thread:\n{stack(before)}\n"
        f"  Thread T4 (tid=9, running) created by main thread at:\n{stack([TSAN, OURS])}\n"
        "==================\nThreadSanitizer: reported 1 warnings\n"
    )


@pytest.mark.parametrize(
    ("log", "count"),
    [
        (race([TSAN, TSAN, DUCKDB], [TSAN, CPP, OURS]), 0),
        (race([TSAN, DUCKDB, OURS], []), 0),
        (race([TSAN, DUCKDB], [TSAN, OURS, DUCKDB]), 1),
        (race([OURS, DUCKDB], [TSAN, DUCKDB]), 1),
        (race([OURS], []), 1),
        (race([], []), 1),
        (race([TSAN, DUCKDB], [TSAN, DUCKDB], kind="heap-use-after-free"), 1),
        (race([TSAN, DUCKDB], [TSAN, DUCKDB]) + race([OURS], [OURS]), 1),
        ("FATAL: ThreadSanitizer: unexpected memory mapping\n", 1),
    ],
    ids=lambda value: value if isinstance(value, int) else "log",
)
def test_only_a_race_of_duckdb_with_itself_is_excused(log, count):
    assert len(reports.faults(log)) == count


@pytest.mark.parametrize("part", [p for p in suite() if not p.target], ids=lambda p: p.layers[0])
def test_a_row_names_only_tests_that_exist(part):
    """pytest passes over a word of -k that matches nothing."""
    paths = [ROOT / word for word in part.words if word.startswith("tests/")]
    files = [file for path in paths for file in (path.glob("*.py") if path.is_dir() else [path])]
    text = "".join(file.read_text() for file in files)
    choice = part.words[-1] if "-k" in part.words else ""
    assert text and [word for word in re.findall(r"\w+_\w+", choice) if word not in text] == []


def test_each_layer_that_starts_a_thread_has_a_row():
    threaded = {
        file.relative_to(ROOT).parts[1]
        for file in ROOT.glob("src/**/*.c")
        if STARTS_A_THREAD.search(file.read_text())
    }
    assert threaded - {layer for part in suite() for layer in part.layers} == {"base"}
