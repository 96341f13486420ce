"""The oracle itself gives the worked answers of the shared cases. These tests run no program."""

import csv
import shlex
from pathlib import Path

import pytest
from comparison import first_difference, read_answer
from oracle.answer import answer
from oracle.clock import parse_time
from oracle.model import SECOND, Centre, Column, Dataset, Job, Rule
from oracle.question import Question, expand_list


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def read_dataset(path: Path, domains: str, *columns: Column, interval_s: int = 0) -> Dataset:
    rows = read_rows(path)
    for row in rows:
        if "time" in row:
            row["time"] = parse_time(row["time"])
        for column in columns:
            row[column.header] = int(row[column.header]) if row[column.header] else None
    return Dataset(path.stem, tuple(domains.split()), columns, rows, interval_s * SECOND or None)


def read_jobs(path: Path, zone: str = "UTC") -> list[Job]:
    def job(row: dict[str, str]) -> Job:
        labels = {"job": row["id"], "application": row["app"]}
        labels |= {name: row[name] for name in ("user", "account") if name in row}
        times = [
            None if row.get(name, "") in ("", "0") else parse_time(row[name], zone)
            for name in ("start", "end", "submit")
        ]
        cores = int(row["cores"]) if "cores" in row else None
        amounts = (
            {"energy": 3.6e6 * int(row["kwh"]) if row["kwh"] else None} if "kwh" in row else {}
        )
        return Job(labels, tuple(expand_list(row["nodes"])), *times, cores, amounts)

    return [job(row) for row in read_rows(path)]


def billing(folder: Path) -> Centre:
    return Centre(jobs=read_jobs(folder / "jobs.csv", "America/Chicago"))


def counters(folder: Path) -> Centre:
    cycles = [Column(name, name, "counter") for name in ("aperf", "mperf")]
    energy = Column("joules", "cpu_energy", "counter", wraps_at=262144)
    frequency = Column("mhz", "base_frequency", units="MHz")
    return Centre(
        [
            read_dataset(folder / "papi.csv", "time node cpu", *cycles),
            read_dataset(folder / "cpus.csv", "node cpu", frequency),
            read_dataset(folder / "rapl.csv", "time node", energy, interval_s=10),
        ]
    )


def interpolation(folder: Path) -> Centre:
    inside, outside = Column("c", "cpu_temperature"), Column("outside", "outside_temperature")
    resistance = Rule((inside.value, outside.value, "power"), lambda a, b, power: (a - b) / power)
    return Centre(
        [
            read_dataset(folder / "power.csv", "time node", Column("w", "power"), interval_s=10),
            read_dataset(folder / "temp.csv", "time node", inside, interval_s=10),
            read_dataset(folder / "weather.csv", "time", outside, interval_s=100),
        ],
        rules={"thermal_resistance": resistance},
    )


def rack_heat(folder: Path) -> Centre:
    temperature = Column("temp", "temperature", units="degF")
    return Centre(
        [read_dataset(folder / "temps.csv", "time rack height aisle", temperature, interval_s=120)],
        jobs=read_jobs(folder / "jobs.csv"),
        rack_of={row["node"]: row["rack"] for row in read_rows(folder / "layout.csv")},
    )


def shared_nodes(folder: Path) -> Centre:
    return Centre(
        [read_dataset(folder / "power.csv", "time node", Column("w", "power"), interval_s=60)],
        jobs=read_jobs(folder / "jobs.csv"),
        accounts_of={row["user"]: [row["account"]] for row in read_rows(folder / "people.csv")},
    )


def answered_cases(path: Path) -> list[tuple[str, list[list[str]]]]:
    """The questions and their rows, without those that must be refused."""
    cases = []
    for line in path.read_text().splitlines():
        if line.startswith("$ "):
            cases.append((line[2:], []))
        elif line.startswith("!"):
            cases.pop()
        elif line and not line.startswith("#"):
            cases[-1][1].append(line.split(","))
    return cases


@pytest.mark.parametrize("load", [billing, counters, interpolation, rack_heat, shared_nodes])
def test_oracle_gives_the_worked_answers(shared, load):
    folder = shared / "cases" / load.__name__.replace("_", "-")
    centre, cases = load(folder), answered_cases(folder / "cases.txt")
    assert cases
    for text, rows in cases:
        question = Question(shlex.split(text))
        assert not first_difference(read_answer(question, rows), answer(centre, question)), text
