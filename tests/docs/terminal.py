"""A bash into which a page's commands are typed, one after another."""

import os
import re
import select
import shlex
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from pages import Command
from triage import OWN_PLACES, strays

PATIENCE_S = 120
INHERITED = ("SAN_OPTIONS", "_PATH")  # of the environment, so no proxy or setting of the user's

# What goes on until Ctrl-C, and a test that holds once it is ready. Its output is in $LOG.
LASTING = {
    r"^racklens serve |--serve$": "grep -q http://127.0.0.1 $LOG",
    r"^racklens watch": "grep -qrs node_memory $HOME/racklens && racklens query memory_used",
    r"^racklens import .*--follow": "grep -q 'shows what can be asked' $LOG",
    r"^racklens stage serve": "[ -S $RACKLENS_STAGE ]",
    r"^racklens events (watch|alert|correlate|react)(?!.*--dry-run)": (
        "grep -qE 'note: (watching|correlating|reacting)' $LOG"
    ),
    r"^racklens-agent --socket": "[ -S trial.sock ]",
}


@dataclass(frozen=True)
class Job:
    command: Command
    pid: str
    log: Path


class Terminal:
    """It has an agent of its own, and nothing of the user's or the system's."""

    def __init__(self, programs: Path, folder: Path, private: Path):
        self._private = private
        self._jobs: list[Job] = []
        self._places = dict(OWN_PLACES)
        del self._places["127.0.0.1:8086"]  # until it has started a server
        inherited = {name: os.environ[name] for name in os.environ if name.endswith(INHERITED)}
        homes = ["HOME", "TMPDIR", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"]
        own = {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "RACKLENS_SOCKET": str(private / "agent.sock"),
            "RACKLENS_STAGE": str(private / "stage.sock"),
        }
        self._bash = subprocess.Popen(
            ["bash", "-o", "pipefail"],
            cwd=folder,
            env=inherited | dict.fromkeys(homes, str(private)) | own,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def __enter__(self) -> "Terminal":
        self._type("trap 'kill $(jobs -rp)' EXIT")  # if the tests are killed
        is_ready = "[ -S $RACKLENS_SOCKET ] && racklens events status"
        self._start(Command("racklens-agent --node laptop"), is_ready)
        return self

    def __exit__(self, failure, *_) -> None:
        try:
            for job in reversed(self._jobs) if not failure else ():
                stop = f"! jobs -rp | grep -x {job.pid} || kill {job.pid}; wait {job.pid}"
                status, said = self._type(stop)[0], job.log.read_text()
                assert status in (0, 128 + signal.SIGTERM), f"{job.command.text}{said}"
        finally:
            os.killpg(self._bash.pid, signal.SIGKILL)
            self._bash.communicate()

    def _type(self, text: str) -> tuple[int, str]:
        """Gives the status, and all that a terminal would show."""
        output = self._private / "output"
        print(f"eval {shlex.quote(text)} </dev/null &>{output}; echo $?", file=self._bash.stdin)
        self._bash.stdin.flush()
        assert select.select([self._bash.stdout], [], [], PATIENCE_S)[0], f"{text} never ended"
        return int(self._bash.stdout.readline()), output.read_text()

    def _start(self, command: Command, is_ready: str) -> str:
        """Gives what it has said by the time that it is ready."""
        log = self._private / f"job-{len(self._jobs)}"
        text = re.sub(r" *(& *)?(# .*)?$", "", self._localised(command).strip())
        is_server = text.startswith("racklens serve")
        text += " --listen 127.0.0.1:0" * is_server
        log.touch()
        pid = self._type(f"LOG={log}; {text} &>{log} & echo $!")[1].strip()
        deadline = time.monotonic() + PATIENCE_S
        while self._type(is_ready)[0]:
            is_running = pid in self._type("jobs -rp")[1].split()
            assert is_running and time.monotonic() < deadline, f"{command.text}{log.read_text()}"
            time.sleep(0.02)
        self._jobs.append(Job(command, pid, log))
        if is_server:
            self._places["127.0.0.1:8086"] = re.findall(r"http://([\d.:]+)", log.read_text())[0]
        return log.read_text()

    def _localised(self, command: Command) -> str:
        assert not strays(command), command.text
        text = command.text
        for place in filter(text.__contains__, OWN_PLACES):
            text = text.replace(place, self._places[place])
        return re.sub(r"^curl ", "curl --silent --fail-with-body ", text)

    def run(self, command: Command) -> str:
        """Gives its output. One that would go on is left running until the terminal closes."""
        for pattern, is_ready in LASTING.items():
            if re.search(pattern, command.line):
                return self._start(command, is_ready)
        status, output = self._type(self._localised(command))
        assert status == command.status, f"{command.text}{output}"
        return output
