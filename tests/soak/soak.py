"""One soak: the crowd at work, the kills, the audits and the readings. See docs/performance.md."""

import random
import threading
import time
import traceback
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from clients import Publisher, Subscriber, numbers
from crowd import SPACE, Crowd
from flatness import Comparison, folder_gauges, process_gauges
from ledger import DAY_S, FIRST_S, NODES, Ledger, check_events, check_samples
from page_browser import chromium, visiting
from schedule import LONG_LIFE, STEP_EVERY_S, Schedule
from soak_site import PATIENCE_S, Interrupted, Site, wait_long

EVENT_EVERY_US = 50_000
VIEWS = [
    "events?from=-2m",
    "ask?value=cpu_utilization&by=time&from=-2m&live=5s",
    "nodes?from=-2m",
    "tasks?recording=job.jsonl",
]


class Soak:
    """`run` raises at the first fault. `tally` says what was done, and `readings` what was held."""

    def __init__(self, racklens, folder: Path, schedule: Schedule) -> None:
        self.racklens, self.folder, self.schedule = racklens, folder, schedule
        self.ledger = Ledger(schedule.steps_a_day)
        self.tally, self.tally_lock = Counter(), threading.Lock()
        self.readings: list[dict] = []
        self.outages: list[tuple[float, float]] = []
        self.recorded: set[int] = set()
        self.faults: list[str] = []
        self.is_closing, self.is_over = False, threading.Event()
        self.calm = threading.Lock()  # keeps the crowd from starting anything
        self.alive = threading.Lock()  # keeps the server up while Chromium loads a view

    def count(self, what: str, amount: float = 1) -> None:
        with self.tally_lock:
            self.tally[what] += round(amount)

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self.crowd.began

    def run(self, is_watched: bool = False) -> None:
        """Only one that is watched has readings, and Chromium on the page."""
        longest_s = 2 * self.schedule.seconds + PATIENCE_S
        days = 1 + int(longest_s / STEP_EVERY_S / self.schedule.steps_a_day)
        with Site(self.racklens, self.folder, self.schedule, days) as site, ExitStack() as stack:
            self.site, self.server = site, site.server
            subscriber = stack.enter_context(
                closing(Subscriber(site.agent, f"event_space={SPACE}"))
            )
            publisher = stack.enter_context(
                closing(Publisher(site.agent, SPACE, 0, EVENT_EVERY_US))
            )
            self.wait_for_tables()
            with Crowd(site, self.ledger, self.schedule) as self.crowd:
                self.work(is_watched)
            published = publisher.finish()
            assert numbers(subscriber.wait_for(published)) == list(range(1, published + 1))
            self.conclude(published)

    def wait_for_tables(self) -> None:
        """A question about what nobody has written yet is refused."""
        self.ledger.acknowledged[0] += self.server.write(self.ledger.batch(0, 0)).status == 204
        for value in ("power", "cpu_utilization", "memory_used", "load_average", "events"):
            wait_long(lambda value=value: self.server.ask(value).status == 200)

    # The crowd

    def work(self, is_watched: bool) -> None:
        roles = self.crowd.roles()
        jobs = [(self.play, name, *role) for name, role in roles.items()]
        if is_watched:
            jobs += [(self.watch_page,), (self.play, "readings", self.take_reading, 5)]
        threads = [threading.Thread(target=self.keep_fault, args=job) for job in jobs]
        for thread in threads:
            thread.start()
        try:
            dice = random.Random(self.schedule.seed)
            for kill_s in self.schedule.kills_s:
                self.wait_until(kill_s)
                self.kill(dice)
            self.wait_until(self.schedule.seconds)
            self.wait_for_turns(roles)
        finally:
            self.is_over.set()
            for thread in threads:
                thread.join()
        self.wait_until(0)

    def wait_for_turns(self, names) -> None:
        """However slow the machine, everyone has had one."""
        self.is_closing = True
        for name in names:
            wait_long(lambda name=name: self.faults or self.tally[name])

    def wait_until(self, elapsed_s: float) -> None:
        self.is_over.wait(elapsed_s - self.elapsed_s)
        assert not self.faults, "\n".join([*self.faults, self.server.log[-4000:]])

    def keep_fault(self, job, *arguments) -> None:
        try:
            job(*arguments)
        except BaseException:
            self.faults.append(f"after {self.elapsed_s:.0f} s: {traceback.format_exc()}")
            self.is_over.set()

    def play(self, name: str, take_turn, pause_s: float) -> None:
        dice = random.Random(f"{self.schedule.seed} {name}")
        while not self.is_over.is_set():
            try:
                with self.calm:
                    pass
                take_turn(dice)
            except Interrupted as interruption:
                for cause in interruption.args:
                    self.count(f"{'other requests' if pause_s else 'writes'} {cause}")
                self.is_over.wait(0.05)
            else:
                self.count(name)
                if self.is_closing and pause_s:  # the others may need more days to be written
                    return
                self.is_over.wait(pause_s * dice.uniform(0.5, 1.5))

    def watch_page(self) -> None:
        with chromium() as browser, visiting(browser) as visitor:
            visitor.page.set_default_timeout(1000 * PATIENCE_S)
            while not visitor.finished or not self.is_over.is_set():
                view = VIEWS[self.tally["views in Chromium"] % len(VIEWS)]
                with self.alive:
                    visitor.open(self.server, view)
                self.count("views in Chromium")
                visitor.page.wait_for_timeout(15_000)
            self.count("requests of Chromium", len(visitor.finished))

    def take_reading(self, _dice: random.Random) -> None:
        """Once the server has caught up, since what queues on a busy machine is no leak."""

        def has_caught_up() -> bool:
            is_idle = not self.server.metrics()["racklens_pending_questions"]
            return is_idle and self.site.has_done_upkeep(self.ledger.first_kept_day)

        with self.calm:
            wait_long(lambda: self.is_over.is_set() or has_caught_up())
            self.readings.append(
                {"seconds": self.elapsed_s, "life": self.server.life}
                | self.server.unless_killed(process_gauges, "server", self.server.process.pid)
                | process_gauges("agent", self.site.agent.process.pid)
                | folder_gauges("store", self.site.store.path)
                | folder_gauges("spool", self.site.spool)
                | folder_gauges("temporary", self.server.scratch)
            )

    # Kills and audits

    def count_upkeep(self) -> None:
        """Of one life of the server."""
        metrics = self.server.metrics()
        self.count("seals", metrics["racklens_seals_total"])
        self.count("compactions", metrics["racklens_compactions_total"])
        assert not metrics["racklens_upkeep_failures_total"], self.server.log
        assert 'racklens_replies_total{code="500"}' not in metrics, self.server.log

    def kill(self, dice: random.Random) -> None:
        """Amid a rush of writes. The audit comes before any retry could make up for a loss."""
        with self.alive:
            self.count_upkeep()
            self.crowd.is_rushing = True
            time.sleep(dice.uniform(0.06, 0.2))
            self.server.kill()
            self.crowd.is_rushing = False
            self.count("kills")
            self.outages.append(self.site.wait_for_spooled_samples())
            self.audit()
            self.server.start()

    def audit(self) -> None:
        self.ledger.check(self.site.ask_store, "node")
        self.recorded = check_events(self.ask_events(self.site.ask_store), self.recorded)

    @staticmethod
    def ask_events(ask) -> list[list]:
        return ask("events", "--by", "event_payload", "--where", f"event_space={SPACE}")

    @staticmethod
    def ask_samples(ask) -> list[list]:
        return ask("count(memory_used)", "count(load_average)", "--by", "time")

    def conclude(self, published: int) -> None:
        """All that is owed arrives, upkeep catches up, and the store is left sound and tidy."""
        store, now = self.site.store, time.time()
        first_day = FIRST_S // DAY_S + self.ledger.first_kept_day
        with suppress(AssertionError):  # the audit will say what is missing
            wait_long(lambda: len(self.ask_events(self.server.rows)) >= published)
            wait_long(lambda: check_samples(self.ask_samples(self.server.rows), [])[-1] > now)
        wait_long(lambda: not store.select(f"SELECT 1 FROM segments WHERE day < {first_day}"))
        wait_long(lambda: store.select("SELECT 1 FROM segments WHERE level > 0"))
        self.count_upkeep()
        self.site.agent.stop()
        self.server.stop()
        assert not list(self.server.scratch.iterdir()), "temporary files were left"

        self.recorded = set(range(1, published + 1))
        self.audit()
        store.ok("store", "compact")
        store.assert_tidy()
        self.audit()
        assert len(self.recorded) == published, "events that nobody published"
        samples = check_samples(self.ask_samples(self.site.ask_store), self.outages)
        self.count("rows acknowledged", NODES * sum(self.ledger.acknowledged))
        self.count("simulated days removed", self.ledger.first_kept_day)
        self.count("events", published)
        self.count("samples of the agent", len(samples))

    # The verdict on the readings

    def comparisons(self) -> list[tuple[str, Comparison]]:
        def between(start: float, end: float) -> list[dict]:
            shares = ((each["seconds"] / self.schedule.seconds, each) for each in self.readings)
            return [each for share, each in shares if start <= share < end]

        start, end = LONG_LIFE
        quarter = (end - start) / 4
        periods = {
            "one life": (between(start + quarter, end - 2 * quarter), between(end - quarter, end)),
            "restarts": (between(start - (1 - end) / 2, start), between(end, 1)),
            "the run": (between(0.25, 0.5), between(0.75, 1)),
        }
        gauges = [gauge for gauge in self.readings[0] if " " in gauge]
        return [
            (name, Comparison.of(gauge, *readings))
            for name, readings in periods.items()
            for gauge in gauges
            if gauge.startswith("server") != (name == "the run")
        ]
