"""What the benchmarks' command lines share."""

import argparse
import os
from collections.abc import Callable, Collection
from pathlib import Path

from bench.process import ROOT

BUILD = Path(os.environ.get("RACKLENS_BUILD", ROOT / "build")).resolve()
PROGRAM = Path(os.environ.get("RACKLENS", ROOT / "build/racklens")).resolve()


def one_of(names: Collection[str]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in names:
            raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(names)}")
        return text

    return parse


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def list_of(parse: Callable[[str], object]) -> Callable[[str], list[object]]:
    return lambda text: [parse(item) for item in text.split(",")]


def folder(text: str) -> Path:
    Path(text).mkdir(parents=True, exist_ok=True)
    return Path(text).resolve()


def parser_for(
    name: str, about: str | None, parts: Collection[str] = ()
) -> argparse.ArgumentParser:
    """Of `./run bench NAME`, with its parts and --data."""
    parser = argparse.ArgumentParser(prog=f"./run bench {name}", description=about)
    add = parser.add_argument
    if parts:
        add("parts", nargs="*", type=one_of(parts), metavar="PART", help=", ".join(parts))
    add("--data", type=folder, default=str(ROOT / "build/bench"), help="the disk to use")
    return parser
