"""Runs clang-tidy on the files that stdin names, less those that have passed just as they are.

A pass is remembered in the user's cache, under a digest of all that decides it: the program, its
settings, the file's flags, and the file with every header that it reads. Paths count from the
checkout, so a clone in another folder shares those passes.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build-sanitize"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "racklens-tidy"
TIDY = ["clang-tidy", "--quiet", "-p", str(BUILD), "--extra-arg=-fno-caret-diagnostics"]


def compilations() -> dict[Path, list[list[str]]]:
    """Each file's commands, without their output. One that is in several targets has several."""
    commands: dict[Path, list[list[str]]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")
        commands.setdefault(Path(entry["file"]), []).append(words[:output] + words[output + 2 :])
    return commands


def digest(settings: bytes, commands: list[list[str]]) -> str | None:
    """None if the compiler cannot say what the file reads."""
    parts = [settings]
    for words in commands:
        rule = subprocess.run([*words, "-M"], cwd=BUILD, capture_output=True, check=False)
        if rule.returncode:
            return None
        read = shlex.split(os.fsdecode(rule.stdout).replace("\\\n", " "))[1:]
        parts += [shlex.join(words).replace(str(ROOT), "").encode()]
        parts += [(BUILD / path).read_bytes() for path in read]
    return hashlib.sha256(b"\0".join(parts)).hexdigest() if commands else None


def passes(file: str, name: str | None) -> bool:
    if name and (PASSES / name).exists():
        return True
    if subprocess.run([*TIDY, file], check=False).returncode:
        return False
    if name:
        (PASSES / name).touch()
    return True


def main() -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY[0], "--version"])
    settings = version + (ROOT / ".clang-tidy").read_bytes() + Path(__file__).read_bytes()
    commands = compilations()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = pool.map(
            lambda file: passes(file, digest(settings, commands.get(ROOT / file, []))),
            sys.stdin.read().splitlines(),
        )
        return 0 if all(list(verdicts)) else 1


if __name__ == "__main__":
    sys.exit(main())
