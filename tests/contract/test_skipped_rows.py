"""A read skips rows far from the range, or from the jobs that pass. No answer may tell."""

import json
import os
import random
import re

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from centre_files import centre_files
from comparison import first_difference
from random_centre import DURATION, STILL_RUNNING, TEN_MINUTES, random_centre
from test_any_question import cells, random_question

ROUNDS = int(os.environ.get("RACKLENS_ROUNDS", "1"))
LACKS_OPERAND = re.compile(r"has no sample within")


def with_silences(centre, pick):
    """Some series stop early or start late, so that near a job they do not exist."""
    for dataset in centre.datasets:
        if dataset.declared_interval:
            first = min(row["time"] for row in dataset.rows)
            middle = first + pick.randrange(DURATION) * TEN_MINUTES.beat
            domain = dataset.domains[-1]
            silent, late = pick.choice(dataset.rows)[domain], pick.random() < 0.5
            dataset.rows[:] = [
                row
                for row in dataset.rows
                if row[domain] != silent or (row["time"] < middle) != late
            ]
    return centre


def in_parquet(catalog, files):
    """The samples, with their times as numbers and in many row groups."""
    for dataset in catalog["datasets"].values():
        if "time" in dataset["columns"]:
            types = dict.fromkeys(dataset["columns"], pa.string()) | {"time": pa.int64()}
            table = pa.csv.read_csv(
                pa.py_buffer(files.pop(dataset["path"]).encode()),
                convert_options=pa.csv.ConvertOptions(column_types=types),
            )
            stored = pa.BufferOutputStream()
            pq.write_table(table, stored, row_group_size=20)
            dataset["path"] += ".parquet"
            files[dataset["path"]] = stored.getvalue().to_pybytes()
    return catalog, files


def reading_everything(plan):
    for step in plan["steps"]:
        if step["op"] == "read":
            step.pop("near_range", None)
            if step.pop("near_spans", None):
                step["in"].pop()
                if not step["in"]:
                    del step["in"]
    return plan


@pytest.mark.parametrize("seed", range(4))
def test_reading_every_row_gives_the_same_answer(racklens, write_catalog, tmp_path, seed):
    pick = random.Random(seed)
    compared = 0
    for _ in range(ROUNDS):
        centre = random_centre(pick.random(), pick.choice((TEN_MINUTES, STILL_RUNNING)))
        files = centre_files(with_silences(centre, pick))
        catalog = write_catalog(*(in_parquet(*files) if seed % 2 else files))
        for _ in range(12):
            tests = [f"job={pick.randint(4, 16)}"] * 4 + ["user=cy", "application=qcd", "rack=r1"]
            words = [*random_question(pick), f"--where={pick.choice(tests)}"]
            planned = racklens.run("explain", "--catalog", catalog, "--format=json", *words)
            if '"near_range"' not in planned.stdout:
                continue
            runs = []
            for plan in (
                json.loads(planned.stdout),
                reading_everything(json.loads(planned.stdout)),
            ):
                (tmp_path / "plan.json").write_text(json.dumps(plan))
                runs.append(racklens.run("run", tmp_path / "plan.json", "--format=csv"))
                assert runs[-1].returncode == 0, (words, runs[-1].stderr)
            near, whole = runs
            assert first_difference(cells(near.stdout), cells(whole.stdout)) is None, words
            assert LACKS_OPERAND.search(whole.stderr) or not LACKS_OPERAND.search(near.stderr), (
                words
            )
            compared += len(cells(whole.stdout)) > 1
    assert compared > 0
