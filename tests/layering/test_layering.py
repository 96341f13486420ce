"""Holds the sources and the built artefacts to cmake/layers.txt."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RACKLENS_BUILD", ROOT / "build"))

# Each outside library's header, the prefix of its symbols, and the name that it is linked by.
OUTSIDE = {
    "adios2": ("adios2_c.h", "adios2_", "adios2_c"),
    "curl": ("curl/curl.h", "curl_", "dl"),
    "duckdb": ("duckdb.h", "duckdb_", "duckdb"),
    "jansson": ("jansson.h", "json_", "jansson"),
    "microhttpd": ("microhttpd.h", "MHD_", "microhttpd"),
    "nats": ("nats/nats.h", "nats", "dl"),
    "opencl": ("CL/cl.h", "clGet", "dl"),
    "sodium": ("sodium.h", "sodium_", "sodium"),
    "pq": ("libpq-fe.h", "PQ", "pq"),
    "sqlite3": ("sqlite3.h", "sqlite3_", "sqlite3"),
    "udunits": ("udunits2.h", "ut_", "udunits2"),
    "yaml": ("yaml.h", "yaml_", "yaml-0"),
    "zlib": ("zlib.h", "inflate", "z"),
    "xxhash": ("xxhash.h", "XXH", "xxhash"),
    "zstd": ("zstd.h", "ZSTD_", "zstd"),
    "lz4": ("lz4.h", "LZ4_", "lz4"),
}
SYSTEM_LIBRARIES = re.compile(r"ld-linux.*|lib(c|m|pthread|gcc_s|asan|ubsan)")


@dataclass(frozen=True)
class Layer:
    reaches: frozenset[str]  # itself and every layer beneath it
    libraries: frozenset[str]


def read_table(text: str) -> dict[str, Layer]:
    layers: dict[str, Layer] = {}
    for row in re.findall(r"^[a-z].*", text, re.MULTILINE):
        (name,), uses, libraries = (cell.split() for cell in row.split("|"))
        if below := set(uses) - set(layers):
            raise ValueError(f"{name} uses {', '.join(below)}, which does not stand above it")
        reaches = frozenset({name}).union(*(layers[used].reaches for used in uses))
        layers[name] = Layer(reaches, frozenset(libraries))
    return layers


LAYERS = read_table((ROOT / "cmake" / "layers.txt").read_text())


def includes(path: Path) -> list[tuple[str, str]]:
    """Each include's opening delimiter and name."""
    return re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', path.read_text(), re.MULTILINE)


def system_headers(src: Path, path: Path, seen: set[Path]) -> Iterator[str]:
    """Those that `path` includes, itself or through the project's headers."""
    seen.add(path)
    for delimiter, name in includes(path):
        if not (src / name).is_file():
            yield name
        elif delimiter == '"' and src / name not in seen:
            yield from system_headers(src, src / name, seen)


def include_faults(src: Path, layers: dict[str, Layer], name: str) -> Iterator[str]:
    layer = layers[name]
    barred = {header for lib, (header, _, _) in OUTSIDE.items() if lib not in layer.libraries}
    for path in sorted((src / name).rglob("*.[ch]")):
        for delimiter, header in includes(path):
            is_ours = delimiter == '"' or (src / header).is_file()
            if is_ours and (header.split("/")[0] not in layer.reaches or ".." in header):
                yield f"{path.relative_to(src)} includes {header}"
        for header in sorted(barred.intersection(system_headers(src, path, set()))):
            yield f"{path.relative_to(src)} includes {header}"


def tool(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


def symbols(path: Path, *options: str) -> set[str]:
    return set(re.findall(r"^(\S+) \w ", tool("nm", "-P", *options, path), re.MULTILINE))


def archive(layer: str) -> Path:
    return BUILD / "layers" / f"librl_{layer}.a"


def test_every_folder_is_in_the_table():
    assert {path.name for path in (ROOT / "src").iterdir()} <= set(LAYERS)


@pytest.mark.parametrize("name", LAYERS)
def test_includes_obey_the_table(name):
    assert list(include_faults(ROOT / "src", LAYERS, name)) == []


@pytest.mark.parametrize("name", LAYERS)
def test_calls_obey_the_table(name):
    """A prototype copied by hand would get past the check of includes."""
    layer = LAYERS[name]
    defined = set().union(*(symbols(archive(used), "--defined-only") for used in layer.reaches))
    barred = [prefix for lib, (_, prefix, _) in OUTSIDE.items() if lib not in layer.libraries]
    wanted = symbols(archive(name), "--undefined-only") - defined
    assert {symbol for symbol in wanted if symbol.startswith(("rl_", *barred))} == set()


def test_no_two_layers_define_one_name():
    """A linker takes whichever it meets first in an archive, and says nothing."""
    defined = [symbols(archive(name), "--defined-only", "--extern-only") for name in LAYERS]
    counts = Counter(symbol for each in defined for symbol in each if symbol.startswith("rl_"))
    assert [symbol for symbol, count in counts.items() if count > 1] == []


def test_no_two_types_have_one_name():
    """Two such could never meet in one file, and a search or a debugger finds the wrong one."""
    definition = re.compile(r"^(?:typedef )?(?:struct|enum|union) (rl_\w+) \{", re.MULTILINE)
    texts = [path.read_text() for path in ROOT.glob("src/**/*.[ch]")]
    counts = Counter(name for text in texts for name in definition.findall(text))
    assert counts["rl_arena"] == 1
    assert [name for name, count in counts.items() if count > 1] == []


def test_public_headers_and_examples_include_nothing_private():
    for path in [*ROOT.glob("include/racklens/*.h"), *ROOT.glob("examples/**/*.[ch]")]:
        for delimiter, header in includes(path):
            is_its_own = "/" not in header and (path.parent / header).is_file()
            assert delimiter == "<" or is_its_own, f"{path}: {header}"
            assert not (ROOT / "src" / header).exists(), f"{path}: {header}"


@pytest.mark.parametrize(
    ("artefact", "top"),
    [
        ("racklens", "cli"),
        ("libracklens.so", "api"),
        ("racklens-agent", "agent"),
        ("libracklens-stage.so", "stage"),
    ],
)
def test_artefacts_link_only_what_the_table_names(artefact, top):
    named = set().union(*(LAYERS[name].libraries for name in LAYERS[top].reaches))
    allowed = {f"lib{OUTSIDE[library][2]}" for library in named if library in OUTSIDE}
    needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", tool("readelf", "-d", BUILD / artefact))
    assert ("libduckdb" in needed) == (top in ("cli", "api"))
    assert {name for name in needed if not SYSTEM_LIBRARIES.fullmatch(name)} <= allowed


@pytest.mark.parametrize("library", ["libracklens.so", "libracklens-stage.so"])
def test_a_library_exports_its_public_functions_and_nothing_else(library):
    paths = ROOT.glob("include/racklens/*.h")
    headers = "".join(p.read_text() for p in paths if (p.stem == "stage") == ("stage" in library))
    declared = set(re.findall(r"^RL_API [^(;]*?(\w+)\(", headers, re.MULTILINE))
    assert symbols(BUILD / library, "--dynamic", "--defined-only") == declared


@pytest.mark.parametrize(
    ("path", "line", "faults"),
    [
        ("top/a.c", '#include "low/low.h"', []),
        ("low/a.c", '#include "top/top.h"', ["low/a.c includes top/top.h"]),
        ("low/a.c", "#include <top/top.h>", ["low/a.c includes top/top.h"]),
        ("low/a.c", '#include "low/../top/top.h"', ["low/a.c includes low/../top/top.h"]),
        ("top/a.c", "#include <duckdb.h>", ["top/a.c includes duckdb.h"]),
        ("top/a.c", '#include "low/inner.h"', ["top/a.c includes duckdb.h"]),
    ],
)
def test_the_check_notices(tmp_path, path, line, faults):
    layers = read_table("low | | duckdb\ntop | low |\n")
    files = {"low/low.h": "", "low/inner.h": "#include <duckdb.h>", "top/top.h": "", path: line}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert [fault for name in layers for fault in include_faults(tmp_path, layers, name)] == faults


def test_a_layer_cannot_use_one_below_it():
    with pytest.raises(ValueError, match="low uses top"):
        read_table("low | top |\ntop | |\n")
