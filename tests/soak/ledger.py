"""What the writers send, what has been acknowledged, and so what every answer must be.

A writer has a rack of simulated nodes, and sends a batch for each step of simulated time. It goes
on to the next only once that is acknowledged. So a store must hold each writer's first so many
steps, whole, less the days that retention has been allowed to take.
"""

import math
import zlib
from datetime import UTC, datetime

WRITERS, NODES = 4, 32
DAY_S = 86400
FIRST_S = int(datetime(2010, 1, 1, tzinfo=UTC).timestamp())
SUMMARIES = ("count(power)", "mean(power)", "min(power)", "max(power)")


def node_name(writer: int, node: int) -> str:
    return f"r{writer}n{node:02}"


def watts(writer: int, step: int) -> int:
    """Of the rack's first node. Each further node draws one more."""
    return 100 + zlib.crc32(f"{writer} {step}".encode()) % 900


def date_of(day: int) -> str:
    return datetime.fromtimestamp(FIRST_S + day * DAY_S, UTC).strftime("%Y-%m-%d")


def day_of(time: str) -> int:
    return int(datetime.fromisoformat(time).timestamp() - FIRST_S) // DAY_S


def question(by: str, first_day: int) -> list[str]:
    return [*SUMMARIES, "--by", f"{by},time", "--every", "1d", "--from", date_of(first_day)]


class Ledger:
    def __init__(self, steps_a_day: int) -> None:
        self.steps_a_day = steps_a_day
        self.acknowledged = [0] * WRITERS
        self.first_kept_day = 0

    @property
    def whole_days(self) -> int:
        return min(self.acknowledged) // self.steps_a_day

    def batch(self, writer: int, step: int) -> str:
        time_s, first = FIRST_S + step * DAY_S // self.steps_a_day, watts(writer, step)
        return "".join(
            f"pdu,host={node_name(writer, node)} draw={first + node}i {time_s}\n"
            for node in range(NODES)
        )

    def draws(self, writer: int, day: int, held: float = math.inf) -> list[int]:
        steps = range(day * self.steps_a_day, min((day + 1) * self.steps_a_day, held))
        return [watts(writer, step) for step in steps]

    def check(self, ask, by: str, first_day: int = 0) -> None:
        """Asks for each day of each node or rack, from that day on, while writing may go on."""
        least, first_day = list(self.acknowledged), max(first_day, self.first_kept_day)
        rows = ask(*question(by, first_day))
        first_day = max(first_day, self.first_kept_day)
        most = [steps + 1 for steps in self.acknowledged]
        found = {(place, day_of(time)): cells for place, time, *cells in rows}
        assert len(found) == len(rows), f"a day of a {by} is in the answer twice"
        found = {key: cells for key, cells in found.items() if key[1] >= first_day}
        for writer in range(WRITERS):
            self._take_rack(found, writer, by, first_day, range(least[writer], most[writer] + 1))
        assert not found, f"rows that nobody wrote: {found}"

    def _take_rack(self, found: dict, writer: int, by: str, first_day: int, allowed: range) -> None:
        """Checks one writer's rows, and takes them out of `found`."""
        if by == "rack":
            places = {f"r{writer}": range(NODES)}
        else:
            places = {node_name(writer, node): range(node, node + 1) for node in range(NODES)}
        witness, nodes = next(iter(places.items()))
        counted = sum(cells[0] for (place, _), cells in found.items() if place == witness)
        held = first_day * self.steps_a_day + counted // len(nodes)
        assert held >= allowed.start, f"lost: {witness} has {held} of {allowed.start} steps"
        assert held < allowed.stop, f"doubled: {witness} has {held} of {allowed.stop - 1} steps"
        for day in range(first_day, math.ceil(held / self.steps_a_day)):
            draws = self.draws(writer, day, held)
            mean, low, high = sum(draws) / len(draws), min(draws), max(draws)
            for place, nodes in places.items():
                first, last = nodes[0], nodes[-1]
                due = [len(draws) * len(nodes), mean + (first + last) / 2, low + first, high + last]
                cells = found.pop((place, day), None)
                assert cells and all(map(math.isclose, cells, due)), (
                    f"wrong: {place} on {date_of(day)} has {cells}, not {due}"
                )


def check_events(rows: list[list], owed: set[int]) -> set[int]:
    """Gives the numbers in `events --by event_payload`, which must include those that are owed."""
    doubled = [row for row in rows if row[1] != 1]
    assert not doubled, f"doubled events: {doubled[:10]}"
    numbers = {int(row[0]) for row in rows}
    assert owed <= numbers, f"lost events: {sorted(owed - numbers)[:10]}"
    return numbers


def check_samples(rows: list[list], outages: list[tuple[float, float]]) -> list[float]:
    """Gives the times in the agent's counts by time. Those of an outage came through its spool."""
    doubled = [row for row in rows if any(count and count > 1 for count in row[1:])]
    assert not doubled, f"doubled samples: {doubled[:10]}"
    times = [datetime.fromisoformat(row[0]).timestamp() for row in rows]
    for start, end in outages:
        assert any(start <= time <= end for time in times), f"lost samples: {start} to {end}"
    return times
