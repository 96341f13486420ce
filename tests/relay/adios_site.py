"""Runs ADIOS2's applications and the relay, with only loopback, and shared memory of their own.

SST and mpiexec listen on every address that there is, whatever they are told.
"""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_S = 120


@contextlib.contextmanager
def namespaces():
    """Gives the words to put before a command, for it to run in new ones."""
    is_user = os.geteuid() != 0
    kinds = ["--net", "--ipc", "--mount"]
    script = """PATH=$PATH:/usr/sbin
        ip link set lo up && mount -t tmpfs tmpfs /dev/shm && echo up && exec cat"""
    words = ["unshare", *kinds, *["--map-root-user"] * is_user, "sh", "-c", script]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        assert keeper.stdout.readline() == b"up\n", "cannot make namespaces"
        as_user = ["--user", "--preserve-credentials"] * is_user
        yield ["nsenter", "--target", str(keeper.pid), *kinds, *as_user]


def find_mpiexec():
    own = Path(os.environ.get("ADIOS2_ROOT", ROOT / ".deps" / "adios2")) / "bin" / "mpiexec"
    return own if own.exists() else "mpiexec"


def environment():
    return {
        **os.environ,
        "ADIOS2_IP": "127.0.0.1",
        "UCX_TLS": "self,sm",
        "MPIR_CVAR_CH4_NETMOD": "ofi",  # with UCX, MPICH 5.0.1 reads past a buffer as it starts
        "FI_PROVIDER": "tcp",
        "MPIR_CVAR_ENABLE_HEAVY_YIELD": "1",  # there are more ranks than cores
        "LSAN_OPTIONS": f"suppressions='{ROOT}/tests/relay/leaks.txt':print_suppressions=0",
    }


def finish(process):
    stdout, stderr = process.communicate(timeout=TIMEOUT_S)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def steps_of(text):
    """What the reader printed: for each step, each variable and @attribute by name."""
    return [dict(item.split("=", 1) for item in line.split("\t")[1:]) for line in text.splitlines()]


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def descendants(pid):
    children = [
        int(word)
        for listing in Path(f"/proc/{pid}/task").glob("*/children")
        for word in listing.read_text().split()
    ]
    return [each for child in children for each in (child, *descendants(child))]


def envoys(process):
    """The racklens-adios2 processes beneath one that a test started."""
    names = {pid: Path(f"/proc/{pid}/comm").read_text() for pid in descendants(process.pid)}
    return [pid for pid, name in names.items() if name == "racklens-adios2\n"]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Site:
    """A folder, and the processes that one test starts in it."""

    def __init__(self, folder, racklens, build, enter):
        self.folder, self.racklens, self.build, self.enter = folder, racklens, build, enter
        self.started = []
        self.configure(**{"out": "BP5", "in": "BP5"})

    def configure(self, **engines):
        """Writes adios2.xml, with an io for each name."""
        wan = '<parameter key="DataTransport" value="WAN"/>'
        ios = "".join(
            f'<io name="{name}"><engine type="{engine}">{wan * (engine == "SST")}</engine></io>'
            for name, engine in engines.items()
        )
        (self.folder / "adios2.xml").write_text(f"<adios-config>{ios}</adios-config>")

    def stream(self):
        """Has the applications use SST."""
        self.configure(**{"out": "SST", "in": "SST"})

    def thresholds(self, limits, periodic=False, variables="uv"):
        entry = {"scale": 6, "low": -3, "high": 3, "periodic": [periodic] * 3, "limits": limits}
        content = {"racklens_thresholds": 1, "variables": dict.fromkeys(variables, entry)}
        (self.folder / "thresholds.json").write_text(json.dumps(content))
        return ["--thresholds", "thresholds.json"]

    def start(self, *words, ranks=None, env=None):
        launcher = [find_mpiexec(), "-n", ranks] if ranks else []
        process = subprocess.Popen(
            list(map(str, [*self.enter, "env", "-C", self.folder, *launcher, *words])),
            env={**environment(), **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def start_writer(self, *words, **options):
        return self.start(self.build / "tests/relay/writer", *words, **options)

    def start_reader(self, name):
        return self.start(self.build / "tests/relay/reader", name)

    def start_relay(self, *words, **options):
        return self.start(self.racklens, "stage", "relay", "--threads", 1, *words, **options)

    def write(self, *words, **options):
        result = finish(self.start_writer(*words, **options))
        assert result.returncode == 0, result.stdout + result.stderr

    def read(self, name):
        result = finish(self.start_reader(name))
        assert result.returncode == 0, result.stderr
        return steps_of(result.stdout)

    def relay(self, *words, **options):
        return finish(self.start_relay(*words, **options))

    def run(self, *words):
        return finish(self.start(self.racklens, *words))

    def shared_memory(self):
        """What would outlast every process: POSIX's names, and System V's segments."""
        result = finish(self.start("sh", "-c", "ls -A /dev/shm && tail -n +2 /proc/sysvipc/shm"))
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    def close(self):
        for process in self.started:
            if process.poll() is None:
                for pid in [*descendants(process.pid), process.pid]:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                process.communicate()
