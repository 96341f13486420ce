"""Runs library_checks.py in a Python of its own, which can load a sanitised library."""

import os
import subprocess
import sys
from pathlib import Path


def test_the_shared_library_from_python(library_environment):
    checks = Path(__file__).with_name("library_checks.py")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--capture=sys", "-p", "no:cacheprovider", checks],
        env={**os.environ, **library_environment},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
