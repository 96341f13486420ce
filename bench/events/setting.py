"""The servers and the programs that every measurement is given."""

import contextlib
import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.process import Failure, hear, measure
from bench.table import Row
from tests.events.agents import Agent, Nats, wait_until

RUNS = 3


@dataclass(frozen=True)
class Form:
    """A way to use a client library, and the flags of clients.c that ask for it."""

    name: str
    flags: tuple[str, ...] = ()

    def __add__(self, other: "Form") -> "Form":
        return Form(f"{self.name}, {other.name}", self.flags + other.flags)


BUFFERED, AT_ONCE = Form("buffered"), Form("sent at once", ("-a",))
CALLBACKS, POLLING = Form("callbacks"), Form("polling", ("-p",))


@dataclass(frozen=True)
class Load:
    """The arguments of clients.c."""

    play: str
    events: int
    clients: int = 2
    groups: int = 1
    burst: int = 1
    gap_us: int = 0
    may_quench: bool = False

    def words(self) -> list[object]:
        numbers = self.events, self.clients, self.groups, self.burst, self.gap_us
        return [*(f"-{flag}{n}" for flag, n in zip("ecgbw", numbers, strict=True)), self.play]

    @property
    def deliveries(self) -> int:
        each = {"all": self.clients**2 // self.groups, "storm": 0}.get(self.play, 1)
        return each * self.events


@dataclass(frozen=True)
class Figures:
    began_s: float  # by the monotonic clock
    seconds: float
    mean_us: float
    median_us: float
    p99_us: float


@dataclass
class Backplane:
    """Each agent has a spool, and is connected to one of the servers, in turn."""

    build: Path
    folder: Path
    urls: list[str]
    options: Sequence[str]
    running: contextlib.ExitStack
    sockets: list[str] = field(default_factory=list)

    def add_agent(self) -> str:
        number = len(self.sockets)
        folder, url = self.folder / f"n{number}", self.urls[number % len(self.urls)]
        agent = Agent(
            folder, "--nats", url, "--spool", folder / "spool", *self.options, node=folder.name
        )
        self.running.callback(agent.close)
        self.sockets.append(str(agent.socket))
        return self.sockets[-1]

    def is_settled(self, socket: str) -> bool:
        words = ["events", "status", "--socket", socket, "--format", "json"]
        state = json.loads(measure([self.build / "racklens", *words])[1])
        return (state["journal"], int(state["backlog_bytes"])) == ("ok", 0)

    def settle(self) -> None:
        """Waits until the journal has all that the agents have accepted."""
        wait_until(lambda: all(map(self.is_settled, self.sockets)), "the journal")


@dataclass(frozen=True)
class Setting:
    build: Path
    folder: Path
    scale: float

    def some(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def program(self, name: str, wire: str) -> Path:
        return self.build / "bench/events" / f"{name}_{wire}"

    @contextlib.contextmanager
    def backplane(
        self, agents: int, servers: int = 1, options: Sequence[str] = ()
    ) -> Iterator[Backplane]:
        with contextlib.ExitStack() as running:
            folder = Path(running.enter_context(tempfile.TemporaryDirectory(dir=self.folder)))
            nats = Nats(folder / "nats", servers)
            running.callback(nats.close)
            plane = Backplane(self.build, folder, nats.urls.split(","), options, running)
            for _ in range(agents):
                plane.add_agent()
            yield plane

    def run(self, wire: str, load: Load, places: list[str], form: Form) -> dict[str, float]:
        command = [self.program("clients", wire), *form.flags, *load.words(), *places]
        _, output = measure(command, {"RACKLENS_QUENCH": str(int(load.may_quench))})
        figures: dict[str, float] = json.loads(output)
        if (delivered := figures.pop("delivered")) != load.deliveries:
            raise Failure(f"{delivered} events were delivered, not {load.deliveries}")
        return figures

    def medians(self, wire: str, load: Load, form: Form, agents: int, servers: int) -> Figures:
        runs = []
        with self.backplane(agents, servers) as plane:
            for _ in range(self.some(RUNS)):
                plane.settle()
                runs.append(self.run(wire, load, plane.sockets or plane.urls[:2], form))
        return Figures(**{key: statistics.median(run[key] for run in runs) for key in runs[0]})

    def ours(
        self, load: Load, form: Form = CALLBACKS, agents: int = 1, servers: int = 1
    ) -> Figures:
        return self.medians("ftb", load, form, agents, servers)

    def bare(self, load: Load, form: Form, servers: int = 1) -> Figures:
        return self.medians("nats", load, form, 0, servers)


@dataclass(frozen=True)
class Talk:
    process: subprocess.Popen[str]

    def hear(self) -> str:
        return hear(self.process, repr(self.process.args))

    def ask(self, line: str) -> str:
        print(line, file=self.process.stdin, flush=True)
        return self.hear()


@contextlib.contextmanager
def talk(command: Sequence[object]) -> Iterator[Talk]:
    pipe = subprocess.PIPE
    with subprocess.Popen(list(map(str, command)), stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield Talk(process)
        except BaseException:
            process.terminate()
            raise


def compare(
    what: str,
    ours: float,
    theirs: float,
    unit: str,
    form: Form,
    target: str = "",
    is_met: bool = False,
) -> Row:
    figures = [f"{figure:,.{0 if figure >= 100 else 2}f} {unit}" for figure in (ours, theirs)]
    return Row(what, [*figures, form.name], f"{ours / theirs:.2f}", target, is_met)
