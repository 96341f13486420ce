"""A real Spark on loopback: a standalone master, its workers, and a Spark Connect server.

    with Cluster(folder, workers=2) as cluster:
        subprocess.run(["racklens", "query", "power", *cluster.flags])

Run as a script, it starts one in FOLDER, prints those flags, and stops it at Ctrl-C or SIGTERM.
It needs Java, and pyspark in .deps/spark-venv or a Spark at $SPARK_HOME.
"""

import argparse
import contextlib
import json
import os
import shlex
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOST = "127.0.0.1"
PATIENCE_S = 600
_PORTS = iter(range(20000 + os.getpid() % 100 * 100, 32768))
# For JVMs that never run one piece of code for long.
FRUGAL = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
# On a few rows, compiling is most of the work, so sessions share what has been compiled.
THRIFTY = {
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.codegen.cache.maxEntries": 5000,
}
DAEMON = {
    "SPARK_DAEMON_MEMORY": "128m",
    "SPARK_DAEMON_JAVA_OPTS": f"{FRUGAL} -Dspark.master.rest.enabled=false",
}


def spark_home() -> Path:
    found = [*ROOT.glob(".deps/spark-venv/lib/*/site-packages/pyspark")]
    home = found[0] if found else os.environ.get("SPARK_HOME")
    if not home:
        raise RuntimeError("Spark is not installed: `./run test --spark` installs it")
    return Path(home)


def free_port() -> int:
    """One that was not given before, below those that the system hands out by itself."""
    for port in _PORTS:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((HOST, port))
            return port
    raise RuntimeError("no port is free")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited too long for {what}")
        time.sleep(0.1)


def kill(process: subprocess.Popen) -> None:
    """Ends a process that leads a group, and the rest of that group: a worker's executor."""
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def options(settings: Mapping[str, object]) -> list[str]:
    return [word for name, value in settings.items() for word in ("--conf", f"{name}={value}")]


@dataclass
class Cluster:
    folder: Path  # for logs, scratch files and racklens's work folder
    workers: int = 2
    cores: int = 1  # of each worker
    memory_mb: int = 768  # of each executor
    token: str | None = None
    for_timing: bool = False  # with the JVM's optimising compiler, and Spark's defaults
    settings: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.folder = Path(self.folder).resolve()
        self.work_folder = self.folder / "work"
        self.port, self._master_port, self._ui_port = free_port(), free_port(), free_port()
        self._server: subprocess.Popen | None = None
        self._workers: dict[str, subprocess.Popen] = {}
        self._processes: list[subprocess.Popen] = []

    @property
    def address(self) -> str:
        return f"sc://{HOST}:{self.port}"

    @property
    def flags(self) -> list[str]:
        """What makes racklens use this cluster."""
        return ["--engine", self.address, "--work-folder", str(self.work_folder)]

    def __enter__(self) -> "Cluster":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Returns once the server listens and every worker's executor has joined it."""
        self.work_folder.mkdir(parents=True, exist_ok=True)
        try:
            self._start_master()
            self.mend()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        for process in reversed(self._processes):
            kill(process)

    def freeze(self) -> None:
        """Halts every worker, so that a job cannot finish until `mend` or `thaw`."""
        self._signal_workers(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal_workers(signal.SIGCONT)

    def kill_server(self) -> None:
        kill(self._server)
        self._processes.remove(self._server)
        self._server = None

    def kill_worker_of(self, executor: str) -> None:
        (application,) = self._get("applications")
        (folder,) = self.folder.glob(f"worker*/{application['id']}/{executor}")
        process = self._workers.pop(folder.parents[1].name)
        kill(process)
        self._processes.remove(process)

    def mend(self) -> None:
        """Undoes whatever the methods above have done."""
        self.thaw()
        while len(self._workers) < self.workers:
            self._add_worker()
        if not self._server:
            self._start_server()
        self._await_executors()

    def status(self, topic: str) -> list[dict]:
        """A page of the server's monitoring API, such as "jobs?status=running"."""
        (application,) = self._get("applications")
        return self._get(f"applications/{application['id']}/{topic}")

    def executors(self) -> list[dict]:
        return [each for each in self.status("executors") if each["id"] != "driver"]

    def run_script(self, script: Path) -> subprocess.CompletedProcess[str]:
        """Runs `spark-sql -f`, in a Spark of its own, since the server holds all the workers."""
        settings = {**self._driver_settings(), "spark.ui.enabled": "false"}
        return subprocess.run(
            self._command("spark-sql", "--master", "local[2]", *options(settings), "-f", script),
            cwd=self.folder,
            env=self._environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
        )

    @property
    def _master(self) -> str:
        return f"spark://{HOST}:{self._master_port}"

    def _start_master(self) -> None:
        words = ["--host", HOST, "--port", self._master_port, "--webui-port", free_port()]
        self._spawn("master", "spark-class", "org.apache.spark.deploy.master.Master", *words)
        self._await(lambda: is_listening(self._master_port), "the master")

    def _add_worker(self) -> None:
        port = free_port()
        name = f"worker{port}"
        words = ["--host", HOST, "--webui-port", port, "-d", self.folder / name]
        words += ["-c", self.cores, "-m", f"{self.memory_mb}m", self._master]
        self._workers[name] = self._spawn(
            name, "spark-class", "org.apache.spark.deploy.worker.Worker", *words
        )

    def _signal_workers(self, number: int) -> None:
        for process in self._workers.values():
            os.killpg(process.pid, number)

    def _await_executors(self) -> None:
        self._await(lambda: len(self.executors()) == self.workers, "the executors")

    def _start_server(self) -> None:
        settings = {
            "spark.connect.grpc.binding.address": HOST,
            "spark.connect.grpc.binding.port": self.port,
            "spark.ui.port": self._ui_port,
            "spark.executor.memory": f"{self.memory_mb}m",
            "spark.executor.extraJavaOptions": "" if self.for_timing else FRUGAL,
            **self._driver_settings(),
        }
        words = ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
        words += ["--master", self._master, *options(settings), "spark-internal"]
        self._server = self._spawn("server", "spark-submit", *words)
        self._await(lambda: is_listening(self.port), "the server")

    def _driver_settings(self) -> dict[str, object]:
        return {
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.driver.memory": "1536m",
            "spark.driver.extraJavaOptions": "" if self.for_timing else FRUGAL,
            "spark.sql.catalogImplementation": "in-memory",
            "spark.sql.warehouse.dir": self.folder / "warehouse",
            "spark.sql.shuffle.partitions": self.workers
            * self.cores
            * (4 if self.for_timing else 1),
            "spark.sql.ui.retainedExecutions": 10,
            "spark.ui.liveUpdate.period": "100ms" if self.for_timing else 0,
            "spark.ui.retainedJobs": 100,
            "spark.ui.retainedStages": 100,
            "spark.ui.showConsoleProgress": "false",
            "spark.locality.wait": 0,
            "spark.log.level": "WARN",
            **({} if self.for_timing else THRIFTY),
            **self.settings,
        }

    def _environment(self) -> dict[str, str]:
        inherited = {name: text for name, text in os.environ.items() if "SPARK" not in name}
        return {
            **inherited,
            "SPARK_HOME": str(spark_home()),
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": HOST,
            "SPARK_LOCAL_DIRS": str(self.folder / "scratch"),
            "JAVA_TOOL_OPTIONS": f"-Djava.io.tmpdir={self.folder}",
            **({"SPARK_CONNECT_AUTHENTICATE_TOKEN": self.token} if self.token else {}),
        }

    def _command(self, program: str, *words: object) -> list[str]:
        """It dies with us even if we are killed, and an executor then ends with its worker."""
        return [
            "setpriv",
            "--pdeathsig",
            "KILL",
            str(spark_home() / "bin" / program),
            *map(str, words),
        ]

    def _spawn(self, name: str, program: str, *words: object) -> subprocess.Popen:
        with open(self.folder / f"{name}.log", "wb") as log:
            process = subprocess.Popen(
                self._command(program, *words),
                cwd=self.folder,
                env=self._environment() | (DAEMON if program == "spark-class" else {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def _await(self, condition: Callable[[], object], what: str) -> None:
        def is_ready() -> object:
            if any(process.poll() is not None for process in self._processes):
                raise RuntimeError(f"Spark stopped while starting {what}: see {self.folder}/*.log")
            return condition()

        wait_until(is_ready, what)

    def _get(self, path: str) -> list[dict]:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(
            f"http://{HOST}:{self._ui_port}/api/v1/{path}", timeout=PATIENCE_S
        ) as page:
            return json.load(page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), Cluster(arguments.folder, arguments.workers) as up:
        print(shlex.join(up.flags), flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
