"""Measurements, appended to a file as they come. A later one replaces an earlier of its key."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.process import Usage

PEERS = ("duckdb", "polars")
TOOLS = ("racklens", *PEERS, "scan")


@dataclass(frozen=True)
class Result:
    set: str
    workload: str
    tool: str  # one of TOOLS, or racklens in another way: `memory`, `spark-2`...
    version: str
    usage: Usage | None  # None if it failed or its answer was wrong


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.latest: dict[tuple[str, str, str], Result] = {}
        for line in path.read_text().splitlines() if path.exists() else []:
            fields = json.loads(line)
            usage = fields.pop("usage")
            self.keep(Result(**fields, usage=usage and Usage(**usage)))

    def keep(self, result: Result) -> None:
        self.latest[result.set, result.workload, result.tool] = result

    def save(self, result: Result) -> None:
        self.keep(result)
        with self.path.open("a") as file:
            print(json.dumps(asdict(result)), file=file)

    def usage(self, set: str, workload: str, tool: str) -> Usage | None:
        result = self.latest.get((set, workload, tool))
        return result.usage if result else None

    def seconds(self, set: str, workload: str, tool: str) -> float | None:
        usage = self.usage(set, workload, tool)
        return usage.seconds if usage else None

    def cases(self, *tools: str) -> list[tuple[str, str]]:
        """The sets and workloads that any of the tools has been run on."""
        return list(dict.fromkeys(key[:2] for key in self.latest if key[2] in tools))
