"""That a remembered pass of clang-tidy never hides a fault."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/tidy.py"
SOURCE = '#include "one.h"\nint one(int x) { return x / DIVISOR; }\n'
FILES = {
    "one.c": SOURCE,
    "one.h": "#ifndef DIVISOR\n#define DIVISOR 1\n#endif\n",
    ".clang-tidy": "{Checks: '-*,clang-analyzer-core.*', WarningsAsErrors: '*'}",
}

pytestmark = pytest.mark.skipif(not shutil.which("clang-tidy"), reason="./run lint installs it")


def tidy(root, files=None, flags=""):
    """Its status, and whether clang-tidy read the file."""
    (root / "build-sanitize").mkdir(parents=True)
    log, real = root / "log", shutil.which("clang-tidy")
    command = f"cc {flags} -o one.o -c {root}/one.c"
    entry = {"directory": str(root), "command": command, "file": f"{root}/one.c"}
    for name, text in (FILES | (files or {})).items():
        (root / name).write_text(text)
    (root / "build-sanitize/compile_commands.json").write_text(json.dumps([entry]))
    (root / "clang-tidy").write_text(f'#!/bin/sh\necho "$@" >>{log}\nexec {real} "$@"\n')
    (root / "clang-tidy").chmod(0o755)
    env = {"PATH": f"{root}:{os.environ['PATH']}", "XDG_CACHE_HOME": str(root.parent)}
    run = subprocess.run([sys.executable, SCRIPT], input=b"one.c\n", cwd=root, env=env, check=False)
    return run.returncode, "one.c" in log.read_text()


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({"one.c": SOURCE.replace("DIVISOR", "0")}, ""),
        ({"one.h": "#define DIVISOR 0\n"}, ""),
        ({".clang-tidy": "{Checks: '-*,readability-identifier-*', WarningsAsErrors: '*'}"}, ""),
        ({}, "-DDIVISOR=0"),
    ],
    ids=["source", "header", "settings", "flags"],
)
def test_a_pass_holds_only_until_something_changes(tmp_path, files, flags):
    assert tidy(tmp_path / "first") == (0, True)
    assert tidy(tmp_path / "clone") == (0, False)
    assert tidy(tmp_path / "changed", files, flags) == (1, True)
    assert tidy(tmp_path / "again", files, flags) == (1, True)
