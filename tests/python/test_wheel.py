"""What `./run wheel` builds, installed where there is nothing else."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# What the manylinux tags let a wheel take from the system.
PLATFORM = re.compile(r"lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z)[.-].*")


def run(*command, **options) -> str:
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=1200, check=False, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def python(tmp_path_factory) -> Path:
    wheel = run(ROOT / "run", "wheel").strip()
    assert re.fullmatch(r"racklens-[\d.]+-py3-none-manylinux_2_\d+_\w+\.whl", Path(wheel).name)
    python = tmp_path_factory.mktemp("venv") / "bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", python.parents[1])
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", wheel)
    return python


@pytest.fixture(scope="module")
def site(python) -> Path:
    (folder,) = python.parents[1].glob("lib/*/site-packages")
    return folder.resolve()


def test_it_answers_with_its_own_libraries(python, site, catalog_file):
    script = """
import ctypes, json, sys

def mapped():
    return {line.split(None, 5)[-1].strip() for line in open("/proc/self/maps") if ".so" in line}

before = mapped()
import racklens
answer = racklens.open(sys.argv[1]).query("power:kW", by="rack")
print(json.dumps([repr(answer), answer._repr_html_(), sorted(mapped() - before)]))
"""
    text, page, files = json.loads(run(python, "-c", script, catalog_file, env={}, cwd="/"))
    assert text.splitlines()[2].split() == ["r1", "2"]
    assert "power (kW)" in page
    # Less Python's own modules, and the C library's converters of text.
    loaded = [Path(file) for file in files if ".cpython-" not in file and "/gconv/" not in file]
    own = {file for file in loaded if file.is_relative_to(site)}
    assert own == {*site.glob("racklens/*.so"), *site.glob("racklens.libs/*")}
    assert any(file.name.startswith("libduckdb") for file in own)
    assert [file for file in loaded if file not in own and not PLATFORM.fullmatch(file.name)] == []


def test_it_reads_its_own_unit_database(python, site, catalog_file):
    script = "import racklens, sys; print(racklens.open(sys.argv[1]).query('max(power):carried'))"
    database = site / "racklens/udunits/udunits2.xml"
    original = database.read_text()
    unit = "<unit><def>500 W</def><aliases><symbol>carried</symbol></aliases></unit>"
    database.write_text(original.replace("</unit-system>", f"{unit}</unit-system>"))
    try:
        assert (
            run(python, "-c", script, catalog_file, env={}, cwd="/").splitlines()[2].strip() == "6"
        )
    finally:
        database.write_text(original)


def test_each_carried_file_has_its_licence(site):
    (licences,) = site.glob("racklens-*.dist-info/licenses")
    assert (licences / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    index = [row.split("\t") for row in (licences / "bundled/INDEX.txt").read_text().splitlines()]
    for _, licence, _ in index[1:]:
        assert "copyright" in (licences / "bundled" / licence).read_text().lower()

    def stem(name):
        return re.split(r"[.-]", name)[0]

    carried = [*site.glob("racklens.libs/*"), site / "racklens/udunits/udunits2.xml"]
    assert sorted(stem(file.name) for file in carried) == sorted(stem(row[0]) for row in index[1:])


def test_its_types_are_seen(frames_python, python, tmp_path):
    (tmp_path / "use.py").write_text(
        "import racklens\n"
        "rows: int = len(racklens.open().query('power', by=['rack']))\n"
        "racklens.open().query('power', limit='1')  # type: ignore[arg-type]\n"
    )
    mypy = (frames_python, "-m", "mypy", "--strict", "--python-executable", python)
    assert "Success" in run(*mypy, "use.py", cwd=tmp_path)


@pytest.mark.parametrize("order", ["racklens, duckdb, pyarrow", "pyarrow, duckdb, racklens"])
def test_it_lives_with_pythons_duckdb_and_pyarrow(frames_python, site, catalog_file, order):
    script = f"""
import sys, {order}
centre = racklens.open(sys.argv[1])
for _ in range(2):
    answer = centre.query("power", by="rack")
    [(total,)] = duckdb.sql("SELECT sum(power) FROM answer").fetchall()
    print(total, pyarrow.table(answer).num_rows)
    for ask in (duckdb.connect().execute, lambda sql: centre.query("power", sql=sql)):
        try:
            ask("SELECT absent")
        except (duckdb.Error, racklens.Error) as error:
            print(type(error).__name__)
"""
    printed = run(frames_python, "-c", script, catalog_file, env={"PYTHONPATH": str(site)}, cwd="/")
    assert printed.split() == ["2500.0", "2", "BinderException", "UsageError"] * 2
