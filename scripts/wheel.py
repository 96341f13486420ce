"""For `./run wheel`: packs a build's Python package with all that it needs.

Usage: python -P scripts/wheel.py BUILD_FOLDER, which leaves one wheel in BUILD_FOLDER/wheel.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Where pip put patchelf.
PATH = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
# Every manylinux system has these, so auditwheel leaves them out.
PLATFORM = re.compile(r"lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z)\.so.*")


def run(*command: str | Path, **variables: str) -> str:
    environment = {**os.environ, "PATH": PATH, **variables}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}wheel: {' '.join(map(str, command))} failed")
    return result.stdout


def setting(build: Path, name: str) -> str:
    cache = (build / "CMakeCache.txt").read_text()
    return str(re.findall(rf"^{name}:\w+=(.*)", cache, re.MULTILINE)[0])


def libraries_to_carry(library: Path) -> dict[str, Path]:
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x", run("ldd", library), re.MULTILINE)
    return {name: Path(path) for name, path in found if not PLATFORM.fullmatch(name)}


def debian_package(file: Path) -> str:
    # dpkg knows some files by /lib and some by /usr/lib, which are one folder.
    return run("dpkg-query", "--search", f"*/{file.resolve().name}").split(":")[0]


def gather_licences(folder: Path, files: dict[str, Path]) -> None:
    """Each file's licence, and an index that says where its source is to be had."""
    folder.mkdir()
    index = ["File\tLicence\tSource"]
    for name, path in sorted(files.items()):
        if name.startswith("libduckdb"):
            owner, source = "duckdb", "DuckDB"
            places = [path.with_name("LICENSE"), path.parent.with_name("LICENSE")]
        else:
            owner = debian_package(path)
            origin = "Debian source package ${source:Package} ${source:Version}\n"
            source = run("dpkg-query", "--show", "--showformat", origin, owner).splitlines()[0]
            places = [Path("/usr/share/doc", owner, "copyright")]
        licence = next(filter(Path.is_file, places), None)
        if not licence:
            sys.exit(f"wheel: {name} cannot go without its licence, and there is no {places[-1]}")
        shutil.copyfile(licence, folder / f"{owner}.txt")
        index.append(f"{name}\t{owner}.txt\t{source}")
    # Debian's files only refer to these.
    for text in Path("/usr/share/common-licenses").iterdir():
        shutil.copyfile(text, folder / f"common-licenses-{text.name}.txt")
    (folder / "INDEX.txt").write_text("\n".join(index) + "\n")


def disguise_expat(folder: Path, libraries: dict[str, Path]) -> None:
    """auditwheel counts on the system for expat, but slim containers have none. Under another name
    it is carried like the rest."""
    folder.mkdir()
    (udunits,) = (name for name in libraries if name.startswith("libudunits2"))
    expat, alias = "libexpat.so.1", "libexpat-carried.so.1"
    shutil.copyfile(libraries[udunits], folder / udunits)
    shutil.copyfile(libraries[expat], folder / alias)
    run("patchelf", "--set-soname", alias, folder / alias)
    run("patchelf", "--replace-needed", expat, alias, folder / udunits)


def make_wheel(build: Path, work: Path) -> Path:
    project = work / "project"
    package = project / "racklens"
    shutil.copytree(
        build / "python/racklens", package, ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copy(ROOT / "python/pyproject.toml", project)
    shutil.copy(ROOT / "LICENSE", project)
    run("strip", "--strip-debug", *package.glob("*.so"))

    database = Path("/usr/share/xml/udunits/udunits2.xml")
    libraries = libraries_to_carry(package / "libracklens.so")
    gather_licences(project / "bundled", {**libraries, database.name: database})
    shutil.copytree(database.parent, package / "udunits")
    disguise_expat(work / "libraries", libraries)

    python = (sys.executable, "-P", "-m")
    version = setting(build, "CMAKE_PROJECT_VERSION")
    run(*python, "build", "--wheel", "--no-isolation", project, RACKLENS_VERSION=version)
    (bare,) = project.glob("dist/*.whl")
    # This chooses the tag too, from the versions of the symbols that the libraries use.
    repair = (*python, "auditwheel", "repair", "--wheel-dir", work, bare)
    run(*repair, LD_LIBRARY_PATH=str(work / "libraries"))
    (wheel,) = work.glob("*.whl")
    return wheel


def main(build: Path) -> None:
    if not shutil.which("dpkg-query"):
        sys.exit("wheel: the libraries' licences are taken from Debian's packages; build on Debian")
    with tempfile.TemporaryDirectory() as work:
        wheel = make_wheel(build, Path(work))
        shutil.rmtree(build / "wheel", ignore_errors=True)
        (build / "wheel").mkdir()
        print(shutil.move(wheel, build / "wheel" / wheel.name))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
