"""Fixtures for the end-to-end tests, which run the program named by $RACKLENS."""

import csv
import io
import json
import os
import re
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT_S = 120


@dataclass(frozen=True)
class Program:
    """The racklens command."""

    path: Path

    def run(
        self, *words: object, env: Mapping[str, str] | None = None, **options
    ) -> subprocess.CompletedProcess[str]:
        """Runs it, whatever its status. `env` adds variables; `options` go to subprocess.run."""
        inherited = {name: text for name, text in os.environ.items() if name != "RACKLENS_CATALOG"}
        return subprocess.run(
            [self.path, *map(str, words)],
            env={**inherited, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            timeout=TIMEOUT_S,
            check=False,
            **options,
        )

    def ok(self, *words: object, **options) -> str:
        """The standard output of a run that must succeed."""
        result = self.run(*words, **options)
        assert result.returncode == 0, f"{result.args}: status {result.returncode}\n{result.stderr}"
        return result.stdout

    def refused(self, *words: object, status: int = 1, **options) -> str:
        """The standard error of a run that must exit with `status` and print no answer."""
        result = self.run(*words, **options)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        return result.stderr

    def query(self, catalog: Path, *words: object) -> list[list[str]]:
        """The rows of an answer, without its header."""
        text = self.ok("query", "--catalog", catalog, "--format", "csv", *words)
        return list(csv.reader(io.StringIO(text)))[1:]


@pytest.fixture(scope="session", autouse=True)
def _without_the_users_store(tmp_path_factory):
    """A command that is given no store falls back on these, and may write there."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RACKLENS_STORE", raising=False)
        patch.delenv("RACKLENS_CATALOG", raising=False)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data_home")))
        yield


@pytest.fixture(scope="session")
def racklens() -> Program:
    path = Path(os.environ.get("RACKLENS", ROOT / "build" / "racklens")).resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist: build it, or set RACKLENS", pytrace=False)
    return Program(path)


@pytest.fixture(scope="session")
def build(racklens) -> Path:
    return Path(os.environ.get("RACKLENS_BUILD", racklens.path.parent)).resolve()


@pytest.fixture(scope="session")
def library_environment(build) -> dict[str, str]:
    """The variables that a new Python needs in order to load the shared library.

    One built with AddressSanitizer loads only into a process that began with its runtime.
    """
    linked = subprocess.check_output(["ldd", build / "libracklens.so"], text=True)
    paths = dict(re.findall(r"(libasan|libstdc\+\+)\.so\S* => (\S+)", linked))
    if "libasan" not in paths:
        return {}
    return {
        # The runtime looks for the C++ one as it starts, to follow DuckDB's exceptions.
        "LD_PRELOAD": f"{paths['libasan']}:{paths['libstdc++']}",
        # Python frees little as it exits. The example's tests look for leaks.
        "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0",
    }


@pytest.fixture
def write_catalog(tmp_path: Path) -> Callable[..., Path]:
    """Writes racklens.yaml and data files into the test's folder, and returns the catalog's path.

    The catalog is YAML text or a mapping. `files` maps relative paths to text or bytes.
    """

    def write(catalog: str | Mapping, files: Mapping[str, str | bytes] | None = None) -> Path:
        if not isinstance(catalog, str):
            catalog = json.dumps({"version": 1, **catalog}, indent=2, ensure_ascii=False)
        for name, content in {"racklens.yaml": catalog, **(files or {})}.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "racklens.yaml"

    return write


@pytest.fixture(scope="session")
def shared() -> Path:
    """The worked cases and real data beside the repository. Skips the test where there are none."""
    path = ROOT.parent / "shared"
    if not (path / "cases").is_dir():
        pytest.skip(f"no shared cases at {path}")
    return path
