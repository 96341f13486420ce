"""What racklens-agent costs a node while it sends a sample every 10 seconds to a mock server."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.harness import Harness
from bench.process import Usage, cpu_seconds, peak_bytes
from bench.results import Result
from tests.agent.mock_server import MockServer, wait_until
from tests.collect.simulated_node import node_files, write_tree

INTERVAL_S = 10
SAMPLES = 12
CPUS = 128
CASES = {
    "live": "This machine",
    "secure": "This machine, with HTTPS and `--spool`",
    "large": f"A simulated node of {CPUS} CPUs, with HTTPS and `--spool`",
    "outage": f"A simulated node of {CPUS} CPUs, after an outage that filled its memory spool",
}


@contextmanager
def running(program: Path, server: MockServer, *words: object) -> Iterator[tuple[int, Path]]:
    """Gives the agent's process id, and the file that holds what it says."""
    with tempfile.NamedTemporaryFile() as said:
        command = [program, "--server", server.url, *words]
        environment = {**os.environ, "RACKLENS_TOKEN": "bench"}
        child = subprocess.Popen(list(map(str, command)), env=environment, stderr=said)
        try:
            yield child.pid, Path(said.name)
        finally:
            child.kill()
            child.wait()


def steady_use(pids: Mapping[str, int]) -> dict[str, Usage]:
    """For each sample, after the first. The agents are so nearly idle that they can run at once."""
    time.sleep(2 * INTERVAL_S - time.time() % INTERVAL_S - 0.1)
    before = {case: cpu_seconds(pid) for case, pid in pids.items()}
    time.sleep(SAMPLES * INTERVAL_S)
    return {
        case: Usage((cpu_seconds(pid) - before[case]) / SAMPLES, peak_bytes(pid), 0)
        for case, pid in pids.items()
    }


def outage_use(program: Path, server: MockServer, *words: object) -> Usage:
    """Samples quickly, to fill the spool. That lies outside the resident set, so it is added."""
    server.answer = lambda _: 503
    with running(program, server, "--interval", "20ms", *words) as (pid, said):
        wait_until(lambda: "the spool is full" in said.read_text())
        server.answer = lambda _: 204
        recovered_ns = time.time_ns()
        wait_until(lambda: int(server.requests[-1].lines[-1].split()[-1]) > recovered_ns)
        return Usage(0, peak_bytes(pid) + 4 * 2**20, 0)


def measure(harness: Harness) -> None:
    program = harness.program.with_name("racklens-agent")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=harness.data)))
        root = write_tree(folder / "root", node_files(0, CPUS))
        servers = {case: MockServer() for case in CASES}
        words: dict[str, list[object]] = {case: [] for case in CASES}
        for case, server in servers.items():
            stack.callback(server.stop)
            if case != "live":
                words[case] += ["--ca-file", server.use_tls(folder / f"{case}.pem")]
            if case in ("secure", "large"):
                words[case] += ["--spool", folder / case]
            if case in ("large", "outage"):
                words[case] += ["--root", root]
            server.start()
        outage = outage_use(program, servers.pop("outage"), *words["outage"])
        agents = {
            case: stack.enter_context(running(program, server, *words[case]))[0]
            for case, server in servers.items()
        }
        usages = steady_use(agents)
    for case, server in servers.items():
        if len(server.requests) < SAMPLES:
            harness.failures.append(f"agent, {case}: only {len(server.requests)} samples came")
            del usages[case]
    for case in CASES:
        usage = outage if case == "outage" else usages.get(case)
        harness.results.save(Result("agent", case, "agent", harness.build, usage))
