"""Drives faulty_disk.c, which describes its events and rules."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(os.environ.get("RACKLENS_BUILD", ROOT / "build")) / "tests/store/faulty_disk.so"


class Disk:
    """`program` is racklens on this disk. Each process counts its own events."""

    def __init__(self, racklens, folder: Path):
        assert LIBRARY.is_file(), "build the target store_faulty_disk"
        folder.mkdir()
        self._rule, self._trace = folder / "rule", folder / "trace"
        script = folder / "racklens"
        script.write_text(
            "#!/bin/sh\n"
            f"export FAULTY_DISK='{folder}' LD_PRELOAD='{LIBRARY.resolve()}'\n"
            'export ASAN_OPTIONS="verify_asan_link_order=0:$ASAN_OPTIONS"\n'
            f"exec '{racklens.path}' \"$@\"\n"
        )
        script.chmod(0o755)
        self.program = type(racklens)(script)
        self.forget()

    def _set(self, action: str, spared: int, match: str, until: str = "") -> None:
        draft = self._rule.with_suffix(".new")
        draft.write_text(f"{action}\n{spared}\n{match}\n{until}")
        draft.replace(self._rule)

    def fail(self, match: str, cause: int, after: int = 0, until: str = "") -> None:
        self._set(f"fail {cause}", after, match, until)

    def hold(self, match: str, after: int = 0) -> None:
        self._set("hold 0", after, match)

    def kill(self, match: str, after: int = 0) -> None:
        self._set("kill 0", after, match)

    def mend(self) -> None:
        self._rule.unlink(missing_ok=True)

    def forget(self) -> None:
        self._trace.write_text("")

    def _lines(self) -> list[str]:
        return self._trace.read_text().split("\n")[:-1]

    @property
    def events(self) -> list[str]:
        return [line for line in self._lines() if not line.startswith("! ")]

    @property
    def hits(self) -> list[str]:
        """The events that a rule acted on."""
        return [line[2:] for line in self._lines() if line.startswith("! ")]
