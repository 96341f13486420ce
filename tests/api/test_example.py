"""examples/ask.c, as built."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def ask(build):
    def run(*words):
        command = [build / "examples" / "ask", *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    return run


def table(result):
    assert result.returncode == 0, result.stderr
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_prints_the_answer_with_its_units(ask, centre):
    assert table(ask(centre, "p=power", "e=energy:kWh", "n=count(power)", "--by", "rack")) == [
        ["rack", "p (W)", "e (kWh)", "n"],
        ["r1", "2000", "4", "122"],
        ["r2", "500", "0.5", "61"],
    ]


def test_prints_times(ask, centre):
    result = ask(centre, "power", "--by", "time", "--every", "1h", "--where", "node=n1")
    assert table(result)[1:] == [["2024-03-01T00:00:00Z", "1000"], ["2024-03-01T01:00:00Z", "1000"]]


def test_prints_a_missing_key_as_nothing(ask, centre):
    assert table(ask(centre, "power", "--by", "rack", "--unmatched"))[-1] == ["", "250"]


def test_prints_the_notes(ask, centre):
    notes = ask(centre, "power", "--by", "rack").stderr.splitlines()
    assert notes
    assert all(note.startswith("note: ") for note in notes)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [(["power", "--by"], 2, "--by"), (["power", "--by", "job"], 1, "job")],
)
def test_reports_a_failure(ask, centre, words, status, cause):
    result = ask(centre, *words)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.startswith("error: ")
    assert cause in result.stderr


def test_the_manuals_program_runs(build, centre):
    manual = (ROOT / "docs" / "library.md").read_text()
    centre.with_name("first.c").write_text(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
    is_sanitized = b"__asan_init" in (build / "libracklens.so").read_bytes()
    compiler = ["cc", "-Wall", "-Werror", *(["-fsanitize=address"] if is_sanitized else [])]
    linking = [f"-L{build}", "-lracklens", f"-Wl,-rpath,{build}"]
    command = [*compiler, f"-I{ROOT / 'include'}", "first.c", *linking, "-o", "first"]
    subprocess.run(command, cwd=centre.parent, check=True)
    assert subprocess.check_output(["./first"], cwd=centre.parent, text=True) == "2 rows\n"
