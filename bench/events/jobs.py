"""How much an MPI program is slowed.

One run of heat.c has disturbed and quiet stretches by turns, so that both meet the same noise.
"""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator

from bench.events.setting import BUFFERED, Load, Setting, Talk, talk
from bench.process import Failure
from bench.slowdown import Slowdown
from bench.table import Row

STRETCH_S, PAIRS, NOTES = 0.1, 80, 1
STORM = Load("publish", events=10**9, burst=100, gap_us=10_000)
CORES = sorted(os.sched_getaffinity(0))


@contextlib.contextmanager
def on_cores(cores: list[int]) -> Iterator[None]:
    """For the processes that are started meanwhile."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def stretch(job: Talk, sweeps: int, notes: int = 0) -> float:
    return float(job.ask(f"{sweeps} {notes}"))


def slowdown(
    setting: Setting,
    wire: str,
    place: str,
    cores: list[int],
    notes: int,
    disturb: Callable[[bool], None],
) -> Slowdown:
    binding = "user:" + ",".join(map(str, cores))
    command = [
        "mpiexec.mpich",
        "-n",
        len(cores),
        "-bind-to",
        binding,
        setting.program("heat", wire),
        place,
    ]
    ratios = []
    with on_cores(cores), talk(command) as job:
        sweeps = max(2 * NOTES, round(2000 * STRETCH_S / min(stretch(job, 2000) for _ in range(3))))
        for pair in range(setting.some(PAIRS)):
            took = {}
            for is_disturbed in (pair % 2 == 0, pair % 2 == 1):
                disturb(is_disturbed)
                took[is_disturbed] = stretch(job, sweeps, notes * is_disturbed)
            ratios.append(took[True] / took[False] - 1)
        delivered, awaited = int(job.ask("0 0")), len(ratios) * notes * len(cores) ** 2
    if delivered != awaited:
        raise Failure(f"the job got {delivered} events, not {awaited}")
    return Slowdown.of(ratios)


@contextlib.contextmanager
def storm(setting: Setting, wire: str, place: str) -> Iterator[Callable[[bool], None]]:
    """Gives a switch. After it is switched off, the servers get a moment to finish."""
    command = [setting.program("clients", wire), *STORM.words(), place]
    with subprocess.Popen(list(map(str, command)), start_new_session=True) as clients:

        def switch(is_on: bool) -> None:
            if clients.poll() is not None:
                raise Failure("the storm ended early")
            os.killpg(clients.pid, signal.SIGCONT if is_on else signal.SIGSTOP)
            time.sleep(0.03)

        try:
            yield switch
        finally:
            clients.kill()


def row(what: str, ours: Slowdown, theirs: Slowdown) -> Row:
    ratio = f"{(1 + ours.median) / (1 + theirs.median):.2f}"
    is_met = ours.median < 0.01 or ours.low <= 0
    return Row(
        what, [str(ours), str(theirs), BUFFERED.name], ratio, "under 1%, or the noise", is_met
    )


def mpi(setting: Setting) -> Iterator[Row]:
    cores = CORES[:8]
    with setting.backplane(agents=1) as plane:
        plane.settle()
        ours, theirs = (
            slowdown(setting, wire, place, cores, NOTES, lambda _: None)
            for wire, place in (("ftb", plane.sockets[0]), ("nats", plane.urls[0]))
        )
    rate = NOTES / STRETCH_S
    yield row(
        f"An MPI job on {len(cores)} cores, each rank publishing {rate:.0f} a second", ours, theirs
    )

    # The job and its agent stand for one node, and the other cores for the rest of the cluster.
    half = max(1, len(cores) // 2)
    own, others = cores[:half], CORES[half:] or CORES
    with on_cores(others), setting.backplane(agents=1) as plane:
        with on_cores(own):
            socket = plane.add_agent()
        plane.settle()
        with storm(setting, "ftb", plane.sockets[0]) as switch:
            ours = slowdown(setting, "ftb", socket, own, 0, switch)
        with storm(setting, "nats", plane.urls[0]) as switch:
            theirs = slowdown(setting, "nats", plane.urls[0], own, 0, switch)
    yield row(f"An MPI job on {half} of them, beside a storm on another node", ours, theirs)
