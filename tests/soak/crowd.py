"""Everyone who uses the site at once. Each role is a function that takes one turn and checks it."""

import contextlib
import math
import random
import signal
import socket
import struct
import time
from contextlib import ExitStack, closing
from urllib.parse import urlencode

from clients import Subscriber
from ledger import DAY_S, FIRST_S, NODES, WRITERS, Ledger, date_of
from schedule import STEP_EVERY_S, Schedule
from serving import Viewer
from simulated_trace import T0_MS
from soak_site import RECORDING, Interrupted, Site, job_of

SPACE = "test.soak.events"
RESET = struct.pack("ii", 1, 0)
PAGE_ROUTES = [
    "/",
    "/assets/page.js",
    "/api/v1/whoami",
    "/api/v1/catalog",
    "/api/v1/analyses",
    "/api/v1/choices?value=power",
    "/api/v1/plan?value=power&by=user",
    "/api/v1/query?value=cpu_utilization&by=time&from=-2m",
    "/api/v1/query?value=events&by=time&by=severity&every=10s&from=-2m",
]


class Crowd(ExitStack):
    def __init__(self, site: Site, ledger: Ledger, schedule: Schedule) -> None:
        super().__init__()
        self.site, self.server, self.ledger, self.schedule = site, site.server, ledger, schedule
        self.began = time.monotonic()
        self.is_rushing = False
        self.replay = Viewer(self.server, "hadoop/replay", recording=RECORDING)
        self.moments = {}
        self.stalled = self.enter_context(ExitStack())
        self.stalled_life = 0

    def roles(self) -> dict[str, tuple]:
        """By name: what takes a turn, and the mean of the seconds between turns."""
        return {
            **{
                f"writes of rack {writer}": (lambda dice, w=writer: self.write(dice, w), 0)
                for writer in range(WRITERS)
            },
            "repeated writes": (self.write_again, 1),
            "changes of retention": (self.move_retention, 1),
            "questions by node": (lambda dice: self.ask(dice, "node"), 0.5),
            "questions by rack": (lambda dice: self.ask(dice, "rack"), 1.5),
            "analyses": (self.analyse, 3),
            "page routes": (self.browse, 1),
            "lists of events": (self.list_events, 2),
            "polls of a replay": (self.follow_replay, 0.5),
            "viewers that vanished": (self.vanish, 1),
            "viewers that stalled": (self.stall, 20),
            "subscribers that froze": (self.freeze_subscriber, 3),
        }

    # Writers

    def send(self, writer: int, step: int) -> None:
        reply = self.server.write(self.ledger.batch(writer, step))
        assert reply.status == 204, reply.text

    def write(self, _dice: random.Random, writer: int) -> None:
        """On time, or flat out before a kill, but at most a day ahead of the others."""
        step, ledger = self.ledger.acknowledged[writer], self.ledger
        is_due = time.monotonic() - self.began > step * STEP_EVERY_S or self.is_rushing
        if not is_due or step > min(ledger.acknowledged) + ledger.steps_a_day:
            raise Interrupted
        self.send(writer, step)
        ledger.acknowledged[writer] += 1

    def write_again(self, dice: random.Random) -> None:
        """As one would whose acknowledgement was lost, but late enough to meet other layers."""
        writer = dice.randrange(WRITERS)
        step = self.ledger.acknowledged[writer] - dice.randint(1, self.ledger.steps_a_day)
        if step < 0:
            raise Interrupted
        self.send(writer, step)

    def move_retention(self, _dice: random.Random) -> None:
        """Retention goes by the real clock, so it is shortened as simulated days pass."""
        day = self.ledger.whole_days - self.schedule.kept_days
        if day <= self.ledger.first_kept_day:
            raise Interrupted
        self.ledger.first_kept_day = day
        half_a_step_s = DAY_S // self.ledger.steps_a_day // 2
        keep_s = round(time.time()) - (FIRST_S + day * DAY_S - half_a_step_s)
        self.site.store.ok("store", "keep", f"{keep_s}s", "pdu")

    # Questions

    def ask(self, dice: random.Random, by: str) -> None:
        """The kernels answer by node alone, and a rack needs DuckDB. Most are of the last days."""
        days_back = self.schedule.kept_days if dice.random() < 0.05 else 1
        self.ledger.check(self.server.rows, by, self.ledger.whole_days - days_back)

    def get(self, route: str, **query) -> dict:
        reply = self.server.get(f"/api/v1/{route}?{urlencode(query)}")
        assert reply.status == 200, reply.text
        return reply.json

    def analyse(self, dice: random.Random) -> None:
        """The racks on the last whole day, and then one of its jobs or the agent's node."""
        writer, day = dice.randrange(WRITERS), self.ledger.whole_days - 1
        if day < 0:
            raise Interrupted
        job, dates = job_of(writer, day), {"from": date_of(day), "to": date_of(day + 1)}
        room = self.get("report/machine-room", metric="power", **dates)
        others = [
            ("report/job-metric", {"job": job, "metric": "power"}),
            ("report/system-memory", {"from": "-2m"}),
            ("why", {"job": job}),
        ]
        route, query = dice.choice(others)
        self.get(route, **query)
        if day >= self.ledger.first_kept_day:
            draws = self.ledger.draws(writer, day)
            due = sum(draws) / len(draws) + (NODES - 1) / 2
            rack, mean, *_ = room["panels"][0]["answer"]["rows"][writer]
            assert rack == f"r{writer}" and math.isclose(mean, due), (room["panels"][0], due)

    # Viewers

    def browse(self, dice: random.Random) -> None:
        route = dice.choice(PAGE_ROUTES)
        reply = self.server.get(route)
        assert reply.status == 200 and reply.text, (route, reply.text)

    def list_events(self, _dice: random.Random) -> None:
        events = self.get("events", where=f"event_space={SPACE}", **{"from": "-2m"})["events"]
        numbers = [int(event["payload"]) for event in events]
        assert len(set(numbers)) == len(numbers), f"doubled events: {numbers}"

    def follow_replay(self, dice: random.Random) -> None:
        """By whatever changes it comes to a moment, the board there is the same."""
        at = T0_MS + 5000 * dice.randrange(20)
        records = self.replay.poll(at=at)
        assert records and records == self.moments.setdefault(at, records), at

    def half_a_request(self, dice: random.Random) -> socket.socket:
        """Cut in its head or its body, or whole but with its answer unread."""
        day = max(self.ledger.whole_days - 1, 0)
        head = f"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.server.token}\r\n"
        every_sample = f"/api/v1/query?value=power&by=node&by=time&from={date_of(day)}"
        never_sent = self.ledger.batch(WRITERS, day * self.ledger.steps_a_day)
        text = dice.choice(
            [
                f"GET /api/v1/catalog {head}",
                f"POST /write?precision=s {head}Content-Length: 9999\r\n\r\n{never_sent}",
                f"GET {every_sample} {head}\r\n",
                f"GET {every_sample}&by=user {head}\r\n",
                f"GET /api/v1/report/machine-room?metric=power&from={date_of(day)} {head}\r\n",
                f"GET /api/v1/hadoop/replay?recording={RECORDING} {head}\r\n",
                f"GET /assets/page.js {head}\r\n",
            ]
        )
        return self.server.unless_killed(self.server.open_socket, text)

    def vanish(self, dice: random.Random) -> None:
        """While the question runs or amid its answer, with a reset or without."""
        with self.half_a_request(dice) as connection:
            connection.settimeout(dice.uniform(0.001, 0.2))
            with contextlib.suppress(OSError):
                connection.recv(1000)
            if dice.random() < 0.5:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET)

    def stall(self, dice: random.Random) -> None:
        """It never hangs up on a living server, so the server must."""
        if self.stalled_life != self.server.life:
            self.stalled_life = self.server.life
            self.stalled.close()
        self.stalled.enter_context(self.half_a_request(dice))

    def freeze_subscriber(self, dice: random.Random) -> None:
        with closing(Subscriber(self.site.agent, f"event_space={SPACE}")) as subscriber:
            subscriber.process.send_signal(signal.SIGSTOP)
            time.sleep(dice.uniform(0, 1))
