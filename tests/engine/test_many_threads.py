"""Samples enough for the readers and the kernels to share out. The answer is that of one thread."""

import duckdb
import pytest

NODES, STEPS, STEP_S, FILES = 40, 1750, 120, 2
JOBS, JOB_S = 17_000, 490
CATALOG = """
version: 1
datasets:
  jobs:
    path: jobs.parquet
    columns:
      job: {domain: job}
      node: {domain: node}
      name: {domain: application}
      start: {domain: time, units: s, as: start}
      end: {domain: time, units: s, as: end}
  bmc:
    path: bmc*.%s
    interval: 120s
    columns:
      time: {domain: time, units: s}
      node: {domain: node}
      watts: {value: power}
      bytes: {value: bytes_read, as: counter}
"""
SAMPLES = f"""
    SELECT 'n' || node AS node, 1e9::BIGINT + {STEP_S} * step AS time,
           (hash(node, step) % 500)::DOUBLE AS watts, step * step * node AS bytes
    FROM range({NODES}) n(node), range({STEPS}) s(step) WHERE step % {FILES} = ?
    ORDER BY hash(step, node)
"""
QUESTIONS = {
    "power --by node": ["--catalog=parquet.yaml", "--catalog=csv.gz.yaml"],
    "p95(power) --by node": ["--catalog=parquet.yaml"],
    "rate(bytes_read) --by time --every 1h": ["--catalog=parquet.yaml"],
    "energy --by application": ["--catalog=parquet.yaml", "--catalog=csv.yaml", "--store=store"],
}


@pytest.fixture(scope="module")
def folder(racklens, tmp_path_factory):
    """Shuffled samples over three days, as Parquet, as compressed CSV and in a store."""
    folder = tmp_path_factory.mktemp("threads")
    for part in range(FILES):
        samples = duckdb.sql(SAMPLES, params=[part])
        samples.write_parquet(str(folder / f"bmc{part}.parquet"), row_group_size=5000)
        samples.write_csv(str(folder / f"bmc{part}.csv"))
        samples.write_csv(str(folder / f"bmc{part}.csv.gz"))
    duckdb.sql(f"""
        SELECT i AS job, 'n' || i % {NODES} AS node, 'a' || i % 7 AS name,
               1e9::BIGINT + i // {NODES} * {JOB_S} AS start, start + {JOB_S} AS "end"
        FROM range({JOBS}) t(i)
    """).write_parquet(str(folder / "jobs.parquet"))
    for suffix in ("parquet", "csv", "csv.gz"):
        (folder / f"{suffix}.yaml").write_text(CATALOG % suffix)
    racklens.ok("import", "--catalog", folder / "parquet.yaml", "--store", folder / "store")
    racklens.ok("store", "compact", "--store", folder / "store")
    return folder


@pytest.mark.parametrize("question", QUESTIONS)
def test_four_threads_answer_as_one_does(racklens, folder, question):
    def ask(*words):
        text = racklens.ok("query", *question.split(), "--format=csv", *words, cwd=folder)
        rows = (row.split(",") for row in text.splitlines()[1:])
        return {key: float(value) for key, value in rows}

    alone = ask("--catalog=parquet.yaml", "--threads=1")
    assert len(alone) > 1
    for source in QUESTIONS[question]:
        assert ask(source, "--threads=4") == pytest.approx(alone), source
