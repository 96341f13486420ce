"""Runs the checks in a Python that has the data frames, and can load a sanitised library."""

import os
import subprocess
from pathlib import Path

CHECKS = sorted(Path(__file__).parent.glob("*_checks.py"))


def test_the_package(frames_python, build, library_environment):
    assert CHECKS
    result = subprocess.run(
        [frames_python, "-m", "pytest", "-q", "--capture=sys", "-p", "no:cacheprovider", *CHECKS],
        env={**os.environ, **library_environment, "PYTHONPATH": str(build / "python")},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
