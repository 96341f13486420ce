"""Drives sample_on_demand, and takes its lines apart."""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from simulated_node import write_tree

BUILT = (
    Path(os.environ.get("RACKLENS_BUILD", Path(__file__).parents[2] / "build")) / "tests/collect"
)
START_S = 1_709_294_400  # 2024-03-01T12:00:00Z


def typed(text: str) -> int | float | str:
    return text[1:-1] if text[0] == '"' else int(text[:-1]) if text[-1] == "i" else float(text)


@dataclass
class Sample:
    text: str = ""
    said: list[str] = field(default_factory=list)
    # The fields of each line, by its start without the host: "node_cpu,cpu=0".
    series: dict[str, dict[str, int | float | str]] = field(default_factory=dict)

    def add(self, line: str, seconds: int) -> None:
        if line.startswith("# "):
            self.said.append(line[2:].rstrip())
            return
        self.text += line
        key, fields, time_ns = re.split(r"(?<!\\) ", line)
        key = key.replace(",host=n1", "", 1)
        assert int(time_ns) == seconds * 10**9 and key not in self.series
        pairs = re.findall(r'(\w+)=("[^"]*"|[^,]+)', fields)
        self.series[key] = {name: typed(text) for name, text in pairs}
        assert len(self.series[key]) == len(pairs)


class Node:
    """A tree in `folder`, and a collector that reads it. Programs in `bin` there come first."""

    def __init__(self, folder: Path, *samplers: str) -> None:
        self.root = folder
        self.root.mkdir(exist_ok=True)
        self.process = subprocess.Popen(
            [BUILT / "sample_on_demand", folder, "n1", *samplers],
            env={
                **os.environ,
                "PATH": str(folder / "bin"),
                "LD_LIBRARY_PATH": str(BUILT),
                "MOCK_GPUS": str(folder / "gpus"),
                "RACKLENS_TOKEN": "secret",
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.seconds = START_S

    def sample(self, files: Mapping[str, object] | None = None, step_s: int = 60) -> Sample:
        write_tree(self.root, files or {})
        print(self.seconds, file=self.process.stdin, flush=True)
        sample = Sample()
        while (line := self.process.stdout.readline()) != "\n":
            assert line, "the collector has ended"
            sample.add(line, self.seconds)
        self.seconds += step_s
        return sample

    def install_ipmitool(self, script: str) -> None:
        write_tree(self.root, {"dev/ipmi0": "", "bin/ipmitool": f"#!/bin/sh\n{script}"})
        (self.root / "bin/ipmitool").chmod(0o755)

    def close(self) -> None:
        self.process.communicate()
        assert self.process.returncode == 0
