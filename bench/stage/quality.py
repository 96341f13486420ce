"""What each detector catches and how often it cries wolf, on data that it was not trained on."""

import itertools
import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.process import measure
from bench.stage.setting import Setting
from bench.table import print_rows

CONTENDERS = {"slom": "SLOM", "temporal": "temporal", "predict": "ours"}
OURS = list(CONTENDERS).index("predict")
REAL_FIELDS = {"vorticity": (128, 128, 41), "wmag": (91, 91, 91)}
TILE = 10
# The defaults were chosen on seeds below 100, and on the real fields' low halves in x.
TRAINING_SEED, FIRST_TEST_SEED, TEST_RUNS = 100, 101, 5
SIDE, STEPS, EVERY = 32, 1000, 5
TRAINING_VERSIONS = 50
FLIPS = 60_000
MOST_FALSE_ALARMS = 0.01
CORRUPT_SHARE = 0.05  # of versions, for precision
SIZES = (0, 1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.25, 1, math.inf)
# The first bit of each column.
BITS = {
    32: (0, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 30, 31),
    64: (0, 32, 36, 40, 42, 44, 46, 48, 50, 52, 53, 56, 62, 63),
}

Runs = Sequence[Sequence[Path]]  # each is successive versions
Columns = dict[str, list[float]]  # each contender's recall, by heading


@dataclass(frozen=True)
class Case:
    name: str
    width: int  # of a value, in bits
    errors_above: float
    least_recall: float
    training: Sequence[Path]
    flags: Sequence[str]
    tests: Runs


@dataclass(frozen=True)
class Outcome:
    case: Case
    clean: NDArray[np.float64]  # by version and contender: 1 for an alarm
    bits: NDArray[np.float64]  # by flip
    errors: NDArray[np.float64]
    flipped: NDArray[np.float64]  # by flip and contender: 1 for an alarm, 2 at the very point

    def recall(self, chosen: NDArray[np.bool_]) -> list[float]:
        if not chosen.any():
            return [math.nan] * len(CONTENDERS)
        return [float(share) for share in (self.flipped[chosen] > 0).mean(axis=0)]

    def by_size(self) -> Columns:
        return {
            f"to {100 * high:g}%" if high < math.inf else "more": self.recall(
                (self.errors > low) & (self.errors <= high)
            )
            for low, high in itertools.pairwise(SIZES)
        }

    def by_bit(self) -> Columns:
        return {
            f"{low}" if high == low + 1 else f"{low}-{high - 1}": self.recall(
                (self.bits >= low) & (self.bits < high)
            )
            for low, high in itertools.pairwise([*BITS[self.case.width], self.case.width])
        }


def save_all(stem: Path, arrays: Sequence[NDArray[np.float32]]) -> list[Path]:
    paths = [stem.with_name(f"{stem.name}-{i}.npy") for i in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        np.save(path, np.ascontiguousarray(array))
    return paths


def tiles(array: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    corners = itertools.product(*(range(0, length - TILE + 1, TILE) for length in array.shape))
    return [array[z : z + TILE, y : y + TILE, x : x + TILE] for z, y, x in corners]


def halves(path: Path, shape: Sequence[int]) -> list[NDArray[np.float32]]:
    """To train on, and to test on."""
    array = np.fromfile(path, "<f4").reshape(shape[::-1])
    return [array[:, :, : shape[0] // 2], array[:, :, shape[0] // 2 :]]


def real_cases(setting: Setting) -> Iterator[Case]:
    for name, shape in REAL_FIELDS.items():
        path = setting.fields / f"{name}_{'x'.join(map(str, shape))}.f32"
        if not path.exists():
            print(f"Skipped {name}: there is no {path}, and --fields names another folder.\n")
            continue
        both = halves(path, shape)
        low, high = save_all(setting.folder / name, both)
        yield Case(f"{name}, half", 32, 0.25, 0.9, [low], [], [[high]])
        lows, highs = (save_all(setting.folder / f"{name}{i}", tiles(both[i])) for i in (0, 1))
        yield Case(f"{name}, tiles", 32, 0.25, 0.9, lows, ["--unrelated"], [[t] for t in highs])


def simulate(setting: Setting, seed: int) -> Path:
    folder = setting.folder / f"run{seed}"
    folder.mkdir()
    words = ["--side", SIDE, "--steps", STEPS, "--every", EVERY, "--seed", seed, "--dump", folder]
    measure([setting.solver, *words])
    return folder


def solver_cases(setting: Setting) -> Iterator[Case]:
    if not setting.solver.exists():
        print("Skipped the solver, which needs MPICH to be built.\n")
        return
    seeds = range(FIRST_TEST_SEED, FIRST_TEST_SEED + setting.some(TEST_RUNS))
    folders = [simulate(setting, seed) for seed in (TRAINING_SEED, *seeds)]
    for variable in ("temperature", "fuel"):
        training, *tests = (sorted(folder.glob(f"{variable}-*.npy")) for folder in folders)
        early = training[:TRAINING_VERSIONS]
        yield Case(f"solver's {variable}", 64, 0.01, 0.99, early, ["--periodic=all"], tests)
    for folder in folders:
        shutil.rmtree(folder)


def try_case(setting: Setting, case: Case) -> Outcome:
    thresholds = setting.folder / "thresholds.json"
    for name in CONTENDERS:
        words = ["--variable", name, "--detectors", f"range,{name}", "-o", thresholds]
        measure([setting.racklens, "stage", "train", *case.training, *case.flags, *words])
    each = math.ceil(setting.some(FLIPS) / sum(map(len, case.tests)))
    files = [word for versions in case.tests for word in (*versions, "--")]
    _, text = measure([setting.build / "tests/train/flips", thresholds, each, *files])
    lines = [line.split() for line in text.splitlines()]
    clean, flips = (
        np.array([line[1:] for line in lines if line[0] == kind], dtype=np.float64)
        for kind in ("clean", "flip")
    )
    return Outcome(case, clean, flips[:, 0], flips[:, 1], flips[:, 2:])


def percent(share: float) -> str:
    return "" if math.isnan(share) else f"{math.floor(1000 * share) / 10:g}"


def verdict(outcome: Outcome, recall: float, false_alarms: float) -> str:
    columns = {**outcome.by_size(), **outcome.by_bit()}
    gap, heading = max((max(c) - c[OURS], h) for h, c in columns.items() if c[OURS] >= 0)
    targets = {
        f"recall of {outcome.case.least_recall:.0%}": recall >= outcome.case.least_recall,
        "false alarms": false_alarms < MOST_FALSE_ALARMS,
        f"{100 * gap:.2g} points behind a baseline in the column {heading}": gap <= 0,
    }
    missed = [target for target, is_met in targets.items() if not is_met]
    return f"**missed**: {'; '.join(missed)}" if missed else "met"


def summary(outcome: Outcome) -> Iterator[list[str]]:
    case = outcome.case
    counted = outcome.errors > case.errors_above
    for i, (label, recall) in enumerate(
        zip(CONTENDERS.values(), outcome.recall(counted), strict=True)
    ):
        alarms, versions = int(outcome.clean[:, i].sum()), len(outcome.clean)
        true, false = CORRUPT_SHARE * recall, (1 - CORRUPT_SHARE) * alarms / versions
        found = outcome.flipped[counted, i]
        yield [
            f"{case.name}, errors above {case.errors_above:.0%}" if i == 0 else "",
            label,
            percent(recall),
            percent(float((found == 2).sum() / (found > 0).sum())),
            f"{alarms} of {versions}",
            percent(true / (true + false)) if versions > 1 else "",
            verdict(outcome, recall, alarms / versions) if i == OURS else "",
        ]


def print_breakdown(title: str, cases: Mapping[str, Columns]) -> None:
    rows = [
        [name if i == 0 else "", label, *(percent(column[i]) for column in columns.values())]
        for name, columns in cases.items()
        for i, label in enumerate(CONTENDERS.values())
    ]
    if rows:
        print_rows([title, "", *next(iter(cases.values()))], rows)


def report(outcomes: Sequence[Outcome]) -> None:
    header = ["Data", "Detector", "Recall, %", "At the point, %", "False alarms", "Precision, %"]
    print_rows([*header, "Targets"], (row for o in outcomes for row in summary(o)))
    print_breakdown("Recall by error, %", {o.case.name: o.by_size() for o in outcomes})
    for width in BITS:
        chosen = {o.case.name: o.by_bit() for o in outcomes if o.case.width == width}
        print_breakdown(f"Recall by bit of f{width}, %", chosen)


def run(setting: Setting) -> None:
    cases = itertools.chain(real_cases(setting), solver_cases(setting))
    report([try_case(setting, case) for case in cases])
