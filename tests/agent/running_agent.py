"""racklens-agent as a process."""

import os
import subprocess
from pathlib import Path

from mock_server import TIMEOUT_S, wait_until

BUILD = Path(os.environ.get("RACKLENS_BUILD", Path(__file__).parents[2] / "build"))


class Agent:
    def __init__(self, files: Path, *words: object, token: str = "t0ken", **options) -> None:
        """What it prints goes to files whose paths start with `files`."""
        self.out, self.err = files.with_suffix(".out"), files.with_suffix(".err")
        with self.out.open("w") as out, self.err.open("w") as err:
            self.process = subprocess.Popen(
                [BUILD / "racklens-agent", *map(str, words)],
                env={**os.environ, "RACKLENS_TOKEN": token},
                **{"stdout": out, "stderr": err, **options},
            )

    @property
    def said(self) -> list[str]:
        """All but what it says of samplers."""
        lines = self.err.read_text().splitlines()
        return [line for line in lines if not line.startswith("sampler '")]

    def wait_to_say(self, words: str) -> None:
        wait_until(lambda: words in self.err.read_text() or self.process.poll() is not None)
        assert words in self.err.read_text()

    def wait(self) -> int:
        return self.process.wait(TIMEOUT_S)

    def stop(self) -> None:
        self.process.terminate()
        assert self.wait() == 0, self.said

    def kill(self) -> None:
        self.process.kill()
        self.wait()
