"""The first code to run. It makes the rest importable from the text that the host has sent."""

# Any Python 3 must get as far as the check of its version.
import json
import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedReader
    from types import ModuleType
    from typing import Any


class Embedded:
    """A finder and a loader. There is no `racklens.open` here: data comes through the host."""

    def __init__(self, files: "dict[str, str]") -> None:
        self.files = {**files, "racklens/__init__.py": "from ._errors import *"}

    def path_of(self, name: str) -> str:
        return name.replace(".", "/") + (".py" if "." in name else "/__init__.py")

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if self.path_of(name) not in self.files:
            return None
        return spec_from_loader(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        pass

    def exec_module(self, module: "ModuleType") -> None:
        path = self.path_of(module.__name__)
        exec(compile(self.files[path], f"<{path}>", "exec"), vars(module))


def start(stream: "BufferedReader", opening: "dict[str, Any]") -> None:
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > stream.fileno():
            os.closerange(descriptor, descriptor + 1)
    os.set_inheritable(stream.fileno(), False)

    if sys.version_info < (3, 11):  # noqa: UP036
        error = {
            "message": f"modules need Python 3.11 or later, not {sys.version.split()[0]}",
            "hint": "name another with $RACKLENS_PYTHON",
        }
        os.write(stream.fileno(), json.dumps({"error": error}).encode() + b"\n")
        return
    sys.meta_path.insert(0, Embedded(opening["runtime"]))
    from racklens_worker.keeper import keep

    keep(stream, file=sys.argv[1], text=opening["text"], most_bytes=opening["memory"])
