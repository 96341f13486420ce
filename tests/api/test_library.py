"""Runs library_checks.py in a Python of its own.

A library built with AddressSanitizer loads only into a process that began with its runtime.
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def sanitizer_environment(library: Path) -> dict[str, str]:
    linked = subprocess.run(["ldd", library], capture_output=True, text=True, check=True).stdout
    paths = dict(re.findall(r"(libasan|libstdc\+\+)\.so\S* => (\S+)", linked))
    if "libasan" not in paths:
        return {}
    return {
        # The runtime looks for the C++ one as it starts, to follow DuckDB's exceptions.
        "LD_PRELOAD": f"{paths['libasan']}:{paths['libstdc++']}",
        # Python frees little as it exits. The example's tests look for leaks.
        "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0",
    }


def test_the_shared_library_from_python(build):
    checks = Path(__file__).with_name("library_checks.py")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--capture=sys", "-p", "no:cacheprovider", checks],
        env={**os.environ, **sanitizer_environment(build / "libracklens.so")},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
