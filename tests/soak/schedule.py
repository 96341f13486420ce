"""How long a soak is, how fast its simulated days pass, and when the server is killed."""

import random
from dataclasses import dataclass

# As shares of the run. A kill would hide a leak, so there is none in this part.
LONG_LIFE = (0.3, 0.8)
STEP_EVERY_S = 0.2


@dataclass(frozen=True)
class Schedule:
    seed: int
    seconds: float
    kills_s: tuple[float, ...]
    steps_a_day: int
    kept_days: int
    seal_age: str
    agent_options: tuple[str, ...]

    @classmethod
    def of(cls, minutes: float, seed: int) -> "Schedule":
        """About a kill a minute. The store is full after a fifth of the run, and in an hour it
        keeps a day for long enough to give it its last merge."""
        dice, (start, end) = random.Random(seed), LONG_LIFE
        shares = [dice.uniform(0, 1 - (end - start)) for _ in range(round(minutes))]
        shares = [start, end, *(s if s < start else s + end - start for s in shares)]
        kills_s = tuple(sorted(60 * minutes * share for share in shares))
        agent_options = ("--interval", "1s", "--spool-size", "1MB")
        kept_days = max(1, round(0.4 * minutes))
        return cls(seed, 60 * minutes, kills_s, 144, kept_days, "5s", agent_options)

    @classmethod
    def brief(cls, seed: int) -> "Schedule":
        return cls(seed, 5, (1.5, 3), 8, 1, "100ms", ("--interval", "100ms"))
