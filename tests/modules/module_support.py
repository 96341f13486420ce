"""Writing modules, and watching their processes."""

import os
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "analyses"), str(TESTS / "server")]

from server_process import Server, wait_for  # noqa: E402
from small_centre import rows, units, write_centre  # noqa: E402

__all__ = ["rows", "units", "wait_for", "write_centre"]

EXAMPLES = TESTS.parent / "share" / "modules" / "analyses"
IMPORTS = "import os, racklens; from datetime import *; from racklens.modules import *\n"
# That of the first statement in the body of `one_panel`.
FIRST_LINE = 4


def write(path: Path, text: str) -> Path:
    """The text starts on line 2."""
    path.write_text(IMPORTS + textwrap.dedent(text).lstrip("\n"))
    return path


def one_panel(path: Path, body: str) -> Path:
    body = textwrap.indent(textwrap.dedent(body).lstrip("\n"), "    ")
    return write(path, f"@panel('It')\ndef it(request):\n{body}\n")


def saying(expression: str) -> str:
    return f"return Table([Column('said', str)], [[str({expression})]])"


def is_gone(pid: int) -> bool:
    """Reaped, and not just dead."""
    return not os.path.exists(f"/proc/{pid}")


def children_of(pid: int) -> list[str]:
    children = []
    for thread in os.listdir(f"/proc/{pid}/task"):
        with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
            children += Path(f"/proc/{pid}/task/{thread}/children").read_text().split()
    return children


class ModuleServer(Server):
    """A Server drops racklens's own variables."""

    def start(self) -> None:
        self._command = ["env", f"RACKLENS_PYTHON={sys.executable}", *self._command]
        super().start()
