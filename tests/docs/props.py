"""What a page takes for granted: simulated files by its names, and commands that come first.

Each page starts in a copy of the demo's centre, with a store `metrics` of some of that."""

import itertools
import json
import math
import random
import shutil
import struct
from pathlib import Path

from pages import ROOT

HISTORY = ROOT / "tests/hadoop/histories/wordcount.jhist"
SITE = {
    "sacct.txt": "JobID|JobName|User|State|Start|End|NodeList|AllocCPUS\n"
    "7|lammps|ann|COMPLETED|2024-03-01T12:00:00|2024-03-01T12:02:00|n1|8\n",
    "ldms/meminfo.1709294400": "#Time,Time_usec,ProducerName,component_id,job_id,MemTotal,MemFree,"
    "MemAvailable\n1709294400.0,0,n1,1,0,8000,2000,3000\n1709294460.0,0,n1,1,0,8000,1000,2000\n",
    "topology.conf": "SwitchName=r1 Nodes=n[1-4]\n",
}


def site_files(folder: Path) -> None:
    """In place of the demo's catalog."""
    (folder / "racklens.yaml").unlink()
    (folder / "ldms").mkdir()
    for name, text in SITE.items():
        (folder / name).write_text(text)


def no_catalog(folder: Path) -> None:
    (folder / "racklens.yaml").unlink()


def no_store(folder: Path) -> None:
    shutil.rmtree(folder / "metrics")


def samples(folder: Path) -> None:
    lines = [
        "node_job,host=cn001,job=481001 cpu_us=0i,memory_bytes=9i 1718083000",
        "node_job,host=cn001,job=481001 cpu_us=9i,memory_bytes=9i 1718083010",
        "node_cpu,host=cn001,cpu=0,socket=0 user_ms=1i 1718083010",
    ]
    (folder / "agent.lp").write_text("".join(f"{line}\n" for line in lines))


def first_id(folder: Path) -> None:
    (folder / "id").write_text(json.loads((folder / "past.jsonl").read_text().split("\n")[0])["id"])


def answers(folder: Path) -> None:
    answer = {"space": "site.storage.recovery", "done": "TARGET_BACK"}
    reaction = {"on": "event_name=TARGET_LOST", "log": "lost.log", "answer": answer}
    (folder / "answers.yaml").write_text(json.dumps({"version": 1, "reactions": {"a": reaction}}))


def remount(folder: Path) -> None:
    (folder / "remount").touch(0o755)


def write_step(path: Path, step: int, error: float = 0) -> None:
    """Noisy waves, with the error at 17,4,30."""
    shape, noise = (34, 8, 20), random.Random(step)
    values = [
        math.sin(0.2 * x + 0.01 * step) * math.cos(0.1 * (y + z))
        + noise.gauss(error * ((x, y, z) == (17, 4, 30)), 0.001)
        for z, y, x in itertools.product(*map(range, shape))
    ]
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    layout = f"<H{len(header)}s{len(values)}d"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"\x93NUMPY\1\0" + struct.pack(layout, len(header), header, *values))


def fields(folder: Path) -> None:
    """Clean runs, later steps with a small error and a large one, and an error that is missed."""
    for run, step in itertools.product(("clean", "run"), range(4)):
        write_step(folder / run / f"step-{step}.npy", step)
    for step, error in enumerate([0, 0, 0, 0.2, 50]):
        write_step(folder / f"step-0{406 + step}.npy", step, error)
    write_step(folder / "bad.npy", 0, 0.01)
    (folder / "u.f32").write_bytes(bytes(4 * 128 * 128 * 41))
    limits = {"scale": 1, "low": -1, "high": 1, "limits": {"range": [0]}}
    for name in ("u.json", "T.json"):
        (folder / name).write_text(
            json.dumps({"racklens_thresholds": 1, "variables": {"u": limits}})
        )


def histories(folder: Path) -> None:
    (folder / "done").mkdir()
    for name in ("job.jhist", "done/job.jhist"):
        shutil.copy(HISTORY, folder / name)


def attempts_with_power(folder: Path) -> None:
    histories(folder)
    power = {"time": {"domain": "time"}, "host": {"domain": "node"}, "watts": {"value": "power"}}
    catalog = {"version": 1, "datasets": {"bmc": {"path": "power.csv", "columns": power}}}
    (folder / "racklens.yaml").write_text(json.dumps(catalog, indent=2))
    (folder / "power.csv").write_text("time,host,watts\n1709294400,n1,200\n")
    catalog["datasets"]["hadoop_attempts"] = {"path": "job.jhist", "format": "jhist"}
    (folder / "attempts.yaml").write_text(json.dumps(catalog))


SERVER = [
    "racklens serve --store metrics",
    "export RACKLENS_TOKEN=$(racklens token add reader --scope read --store metrics)",
]
FAULT = "racklens events publish site.storage.scratch TARGET_LOST --node c7 --no-quench"
SAMPLES = [samples, "racklens import agent.lp --store metrics"]
PAST = ["racklens events history --format json > past.jsonl", first_id]
VERDICT = "racklens stage check u.f32 --type f32 --shape 128x128x41 --thresholds u.json"

# By page, or by page and heading. Each is a command, or a function of the folder.
PROPS = {
    "README.md#Your own files": [site_files],
    "README.md#A steady feed": [no_catalog],
    "README.md#Silent corruption": [fields],
    "docs/adding.md": [site_files],
    "docs/agent.md": [no_catalog],
    "docs/agent.md#Beside Slurm": SAMPLES,
    "docs/analyses.md#Formats": SERVER,
    "docs/deployment.md": [site_files, SERVER[0], *SAMPLES],
    "docs/events.md#Responses": [*PAST, "export id=$(cat id)"],
    "docs/events.md#watch and history": [answers, "racklens events react answers.yaml"],
    "docs/faults.md": [FAULT, "racklens events record --store metrics"],
    "docs/faults.md#Listing them over HTTP": SERVER[1:],
    "docs/formats.md#jhist": [attempts_with_power],
    "docs/hadoop.md": [
        attempts_with_power,
        "racklens hadoop replay job.jhist --format json -o today.jsonl",
        "racklens import hadoop_attempts --catalog attempts.yaml --store metrics",
    ],
    "docs/hadoop-page.md": [histories],
    "docs/hadoop-traces.md": [histories],
    "docs/reactions.md": [remount, FAULT, FAULT],
    "docs/reactions.md#Answers": [*PAST, "export RACKLENS_EVENT_ID=$(cat id)"],
    "docs/stage-verdicts.md": [fields, f"{VERDICT} --store metrics"],
    "docs/staging.md": [fields],
    "docs/store.md": [site_files, no_store],
    "docs/store.md#Importing": ["racklens add topology.conf"],
    "docs/thresholds.md": [fields],
    "docs/tutorial.md": [no_catalog],
}
