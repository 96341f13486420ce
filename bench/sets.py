"""Writes the simulated centre as sets of files with their catalogs, and keeps them between runs.

python -m bench.sets FOLDER SET [SAMPLED DATASET]...
"""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from bench import centre
from bench.workloads import MONTH, Set

JOBS = 50_000
BLOCK_ROWS = 1_000_000
MONTH_DAYS = 30

DATASETS = {
    "layout": """
      node: {domain: node}
      rack: {domain: rack}""",
    "jobs": """
      job: {domain: job}
      user: {value: user}
      application: {value: application}
      nodes: {domain: node, as: list}
      cores: {value: cores}
      start: {domain: time, as: start}
      end: {domain: time, as: end}""",
    "bmc": """
      time: {domain: time}
      node: {domain: node}
      watts: {value: power}""",
    "system": """
      time: {domain: time}
      node: {domain: node}
      cpu_watts: {value: cpu_power}
      read_bytes: {value: bytes_read, as: counter}""",
    "air": """
      time: {domain: time}
      rack: {domain: rack}
      aisle: {domain: aisle}
      height: {domain: height}
      celsius: {value: temperature}""",
}
RULES = """\
dimensions:
  cpu_share: {kind: gauge, units: "1"}
rules:
  cpu_share: cpu_power / power
"""


def entry(dataset: str, path: str, sampler: centre.Sampler | None = None) -> str:
    interval = f"    interval: {sampler.interval_s}s\n" if sampler else ""
    return f"  {dataset}:\n    path: {path}\n{interval}    columns:{DATASETS[dataset]}\n"


def write(path: Path, blocks: Iterable[pl.DataFrame]) -> None:
    """Parquet has the defaults of PyArrow, and so of pandas: it is neither peer's own."""
    print(f"Writing {path}", file=sys.stderr)
    partial = path.with_name(f".{path.name}")
    with partial.open("wb") as file:
        if path.suffix == ".csv":
            for number, block in enumerate(blocks):
                block.write_csv(
                    file, include_header=number == 0, datetime_format="%Y-%m-%dT%H:%M:%S%.3fZ"
                )
        else:
            tables = (block.to_arrow() for block in blocks)
            first = next(tables)
            with pq.ParquetWriter(file, first.schema) as writer:
                for table in chain([first], tables):
                    writer.write_table(table)
        file.flush()
        os.fsync(file.fileno())  # now, and not while something is being timed
    partial.rename(path)


def first_rows(blocks: Iterator[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    while rows > 0:
        block = next(blocks).head(rows)
        rows -= len(block)
        yield block


def shuffled(blocks: Iterable[pl.DataFrame], rows: int, folder: Path) -> Iterator[pl.DataFrame]:
    """Deals the rows to piles on disk and shuffles each pile, which shuffles the whole."""
    random = np.random.default_rng(centre.SEED)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        piles = [f"{scratch}/{pile}" for pile in range(-(-rows // BLOCK_ROWS))]
        with ExitStack() as stack:
            writers: list[pa.RecordBatchStreamWriter] = []
            for block in blocks:
                dealt = block.with_columns(pile=random.integers(len(piles), size=len(block)))
                for (pile,), part in dealt.partition_by("pile", as_dict=True).items():
                    table = part.drop("pile").to_arrow()
                    writers = writers or [
                        stack.enter_context(pa.ipc.new_stream(p, table.schema)) for p in piles
                    ]
                    writers[pile].write_table(table)
        for path in piles:
            block = pl.read_ipc_stream(path)
            yield block[random.permutation(len(block))]


def current_folder(folder: Path) -> Path:
    """Empties a set that another version of the generator wrote."""
    sources = Path(__file__).read_bytes() + Path(centre.__file__).read_bytes()
    version, stamp = hashlib.sha256(sources).hexdigest(), folder / ".version"
    if stamp.exists() and stamp.read_text() != version:
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    stamp.write_text(version)
    return folder


def prepare(data: Path, wanted: Set, sampled: Iterable[str]) -> None:
    """Writes what the set's folder lacks of the jobs, the layout and those sampled datasets."""
    folder = current_folder(data / wanted.name)
    hot = wanted.order == "hot"
    rows_per_second = centre.ROWS_PER_SECOND * (3 if hot else 2) // 2
    duration_s = wanted.rows // rows_per_second
    block_s = (min(BLOCK_ROWS // rows_per_second, duration_s) // 30 + 1) * 30

    def blocks(dataset: str) -> Iterable[pl.DataFrame]:
        if dataset == "layout":
            return [centre.layout()]
        if dataset == "jobs":
            return [centre.jobs(min(JOBS, wanted.rows // 40), duration_s)]
        rows = first_rows(centre.samples(centre.SAMPLERS[dataset], block_s, hot), wanted.rows)
        return shuffled(rows, wanted.rows, folder) if wanted.order == "shuffled" else rows

    for dataset in ("layout", "jobs", *sampled):
        if not (path := folder / f"{dataset}.{wanted.format}").exists():
            write(path, blocks(dataset))
    entries = [
        entry(dataset, path.name, centre.SAMPLERS.get(dataset))
        for dataset in DATASETS
        if (path := folder / f"{dataset}.{wanted.format}").exists()
    ]
    (folder / "racklens.yaml").write_text(f"version: 1\ndatasets:\n{''.join(entries)}{RULES}")


def describe_job(folder: Path, jobs: pl.DataFrame) -> dict[str, int]:
    """The first job on 16 nodes after the middle of the log, and the bytes that bear on it."""
    job = jobs[len(jobs) // 2 :].filter(pl.col("cores") == 16 * 64).row(0, named=True)
    needed = (folder / "jobs.parquet").stat().st_size
    for path in folder.glob("bmc/*.parquet"):
        metadata = pq.read_metadata(path)
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            times = group.column(0).statistics
            if times.max >= job["start"] and times.min < job["end"]:
                needed += sum(
                    group.column(i).total_compressed_size for i in range(group.num_columns)
                )
    total = sum(path.stat().st_size for path in folder.glob("**/*.parquet"))
    return {"job": job["job"], "needed_bytes": needed, "total_bytes": total}


def prepare_month(data: Path) -> None:
    """A month of power, sampled each minute, in a file a day and a row group for four hours."""
    folder = current_folder(data / MONTH)
    if (folder / "racklens.yaml").exists():
        return
    sampler = replace(centre.SAMPLERS["bmc"], interval_s=60)
    blocks = centre.samples(sampler, block_s=4 * 3600)
    (folder / "bmc").mkdir(exist_ok=True)
    for day in range(MONTH_DAYS):
        write(folder / f"bmc/2024-03-{day + 1:02}.parquet", islice(blocks, 6))
    jobs = centre.jobs(JOBS, MONTH_DAYS * 86_400)
    write(folder / "jobs.parquet", [jobs])
    (folder / "job.json").write_text(json.dumps(describe_job(folder, jobs)))
    entries = entry("jobs", "jobs.parquet") + entry("bmc", "bmc/*.parquet", sampler)
    (folder / "racklens.yaml").write_text(f"version: 1\ndatasets:\n{entries}")


if __name__ == "__main__":
    if sys.argv[2] == MONTH:
        prepare_month(Path(sys.argv[1]))
    else:
        prepare(Path(sys.argv[1]), Set.named(sys.argv[2]), sys.argv[3:])
