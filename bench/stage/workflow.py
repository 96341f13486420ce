"""The workflow of examples/stage under bit flips, checked in staging or only at checkpoints."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bench.process import Failure
from bench.stage.setting import Setting
from bench.table import print_rows
from tests.workflow.flames import SCALES, TOLERANCE, Outcome, Training, Trouble, Workflow

SIDE, PERIODS, PERIOD, RANKS = 48, 16, 50, 2
TRAINING_VERSIONS, MOST_FLIPS = 30, 400
TARGET_RATE, TARGET_SAVING, TARGET_SEEDS = 0.5, 0.2, (1, 2, 3)
REPEATS = 5


@dataclass(frozen=True)
class Case:
    rate: float = TARGET_RATE  # errors in a checkpoint period
    subset: str = "all"
    every: int = 5
    seeds: Sequence[int] = (1,)
    repeats: int = 1

    @property
    def share(self) -> float:
        return 1 if self.subset == "all" else 1 / len(SCALES)


CALM, TARGET = Case(rate=0, repeats=REPEATS), Case(seeds=TARGET_SEEDS, repeats=REPEATS)
CASES = [
    CALM,
    Case(rate=0.25),
    TARGET,
    Case(rate=1),
    *(Case(subset=name) for name in SCALES),
    *(Case(every=every) for every in (2, 10)),
]


def both(ours: object, theirs: object) -> str:
    return f"{ours} / {theirs}"


def total_s(runs: Sequence[Outcome]) -> float:
    return sum(run.total_s for run in runs) / len(runs)


def fastest(runs: Sequence[Outcome]) -> Outcome:
    return min(runs, key=lambda run: run.total_s)


def saving_text(case: Case, ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> str:
    saving = 1 - total_s(ours) / total_s(theirs)
    if case != TARGET:
        return f"{saving:.0%}"
    each = [1 - own.total_s / other.total_s for own, other in zip(ours, theirs, strict=True)]
    verdict = "met" if saving >= TARGET_SAVING else "missed"
    return f"{saving:.1%} ({min(each):.0%} to {max(each):.0%}); {TARGET_SAVING:.0%}: {verdict}"


class Trial:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.periods = max(2, setting.some(PERIODS))
        steps = self.periods * PERIOD
        self.flow = Workflow(setting.build, setting.folder, SIDE, steps, 5, PERIOD, RANKS)
        self.training = functools.cache(self._training)
        self.clean = functools.cache(self._clean)
        self.pair = functools.cache(self._pair)

    def _training(self, every: int) -> Training:
        return replace(self.flow, every=every).train(TRAINING_VERSIONS)

    def _clean(self, seed: int) -> Outcome:
        """With no staging. It also tells how large that seed's flips would be."""
        return self.flow.checkpointed("--flip-seed", seed, "--flips", MOST_FLIPS, "--dry-flips")

    def flips(self, rate: float, seed: int) -> list[object]:
        """As many of the seed's flips as it takes to have just that rate of errors."""
        errors = [0, *(flip.number for flip in self.clean(seed).flips if flip.is_error)]
        return ["--flip-seed", seed, "--flips", errors[round(rate * self.periods)]]

    def _pair(self, case: Case, seed: int) -> tuple[Outcome, Outcome]:
        """They take turns, and the fastest of each counts: a disturbance can only add time."""
        flow, flips = replace(self.flow, every=case.every), self.flips(case.rate, seed)
        turns = [self.training(case.every).thresholds, None] * self.setting.some(case.repeats)
        runs = [flow.staged(thresholds, *flips, subset=case.subset) for thresholds in turns]
        return fastest(runs[::2]), fastest(runs[1::2])

    def runs(self, case: Case) -> tuple[list[Outcome], list[Outcome]]:
        pairs = [self.pair(case, seed) for seed in case.seeds]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]

    def fates(self, run: Outcome, seed: int) -> Counter[str]:
        """Of its flips. Their sizes are the clean run's, since one may strike a spoilt value."""
        return Counter(
            (flip.undone_by or "missed") if meant.is_error else "harmless"
            for flip, meant in zip(run.flips, self.clean(seed).flips, strict=False)
        )

    def error(self, runs: Sequence[Outcome]) -> float:
        return max(run.distance(self.clean(1)) for run in runs)

    def predictions(self, case: Case) -> str:
        """From the runs without errors and from training: what a user would know beforehand."""
        if not case.rate:
            return ""
        (ours,), (theirs,) = self.runs(CALM)
        training, spent = self.training(case.every), theirs.seconds
        versions, load = self.flow.steps / CALM.every, case.share * CALM.every / case.every
        work_s = spent["computing"] + load * spent["staging"]  # both stage, for the analysis
        period_s = work_s / self.periods
        settings = {
            "work": work_s,
            "mtbe": period_s / case.rate,
            "checkpoint-every": period_s,
            "checkpoint-cost": spent["checkpointing"] / self.periods,
            "verify-cost": spent["balancing"] / self.periods,
            "check-every": period_s * case.every / PERIOD,
            "check-cost": case.share * max(0, ours.total_s - theirs.total_s) / versions,
            "recovery-cost": spent["staging"] / versions,
            "recall": case.share * training.recall,
            "false-alarms": case.share * training.false_alarms,
        }
        words = [word for name, x in settings.items() for word in (f"--{name}", f"{x:.6f}")]
        words += ["--roll-back-to", "version" if case.share == 1 else "checkpoint"]
        models = self.flow.racklens("stage", "advise", *words, "--format", "json")["models"]
        chosen = models["published"], models["renewal"]
        return both(*(f"{model['saving_s'] / model['without_s']:.0%}" for model in chosen))

    def row(self, case: Case) -> list[object]:
        ours, theirs = self.runs(case)
        bound = max(TOLERANCE, self.training(case.every).error_bound)
        if (error := self.error(ours)) > bound:
            raise Failure(f"{case} ended {error:.3g} from the clean run, beyond {bound:.3g}")
        fates = sum(map(self.fates, ours, case.seeds), Counter[str]())
        return [
            f"{case.rate:g}",
            case.subset,
            case.every,
            both(fates.total() - fates["harmless"], fates["harmless"]),
            both(fates["alarm"], fates["balance"]),
            sum(run.false_alarms for run in ours),
            both(*(sum(run.steps for run in runs) // len(runs) for runs in (ours, theirs))),
            both(f"{total_s(ours):.2f}", f"{total_s(theirs):.2f}"),
            saving_text(case, ours, theirs),
            self.predictions(case),
            both(f"{error:.0e}", f"{self.error(theirs):.0e}"),
        ]

    def lone_checks(self) -> Iterator[list[object]]:
        """What each check catches by itself. With no tolerance, the balance sees only NaNs."""
        flips = self.flips(1, 1)

        def row(name: str, run: Outcome, bound: str) -> list[object]:
            fates = self.fates(run, 1)
            errors, caught = fates.total() - fates["harmless"], fates["alarm"] + fates["balance"]
            return [name, f"{caught} of {errors}", run.steps, f"{self.error([run]):.0e}", bound]

        yield row("None", self.flow.solve(*flips), "")
        for every in (CALM.every, PERIOD):
            flow, training = replace(self.flow, every=every), self.training(every)
            run = flow.staged(training.thresholds, *flips, "--tolerance", "inf")
            yield row(f"The detector, every {every} steps", run, f"{training.error_bound:.2g}")
        (run,) = self.runs(Case(rate=1))[1]
        yield row(f"The balance, every {PERIOD} steps", run, f"{TOLERANCE:g}")

    def costs(self) -> str:
        (ours,), (theirs,) = self.runs(CALM)
        plain_s = min(self.clean(seed).total_s for seed in TARGET_SEEDS)
        step_ns = 1e9 * theirs.seconds["computing"] * RANKS / theirs.steps / SIDE**3
        staged, checked = (run.total_s / plain_s - 1 for run in (theirs, ours))
        return (
            f"Without errors or staging the run takes {plain_s:.2f} s, at {step_ns:.0f} ns of a "
            f"core for a point's step. Staging and the reader add {staged:.0%}, or {checked:.0%} "
            f"with checks. Checkpoints take {theirs.seconds['checkpointing']:.2f} s.\n"
        )


HEADER = [
    "Errors a period",
    "Staged",
    "Every, steps",
    "Errors / harmless flips",
    "Caught in staging / at a checkpoint",
    "Alarms that came again",
    "Steps, ours / rival",
    "Seconds, ours / rival",
    "Saving",
    "Predicted, published / renewal",
    "Final error, ours / rival",
]
LONE_HEADER = ["The only check", "Errors undone", "Steps", "Final error", "Its stated bound"]


def run(setting: Setting) -> None:
    trial = Trial(setting)
    try:
        print_rows(HEADER, map(trial.row, CASES))
        print(trial.costs())
        print_rows(LONE_HEADER, trial.lone_checks())
    except Trouble as trouble:
        raise Failure(str(trouble)) from trouble
