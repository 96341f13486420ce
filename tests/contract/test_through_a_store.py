"""Random questions of an imported centre give what its files give, however they are run.

A store is asked for only the nodes and jobs that matter, and the simpler questions are answered
without SQL. No answer may tell.
"""

import os
import random

import pytest
from centre_files import centre_files
from comparison import first_difference
from random_centre import STILL_RUNNING, TEN_MINUTES, random_centre
from test_any_question import cells, random_question
from test_skipped_rows import with_silences

ROUNDS = int(os.environ.get("RACKLENS_ROUNDS", "1"))
VALUES = "power cpu_temperature cpu_power rate(flop_count) active_frequency temperature"
FORMS = "{} {} min({}) max({}) count({})"
RANGE = ["--from=2024-03-01T00:01:35Z", "--to=2024-03-01T00:07:20Z"]


def simple_question(pick):
    """Of the kind that needs no SQL."""
    values = {
        pick.choice(FORMS.split()).format(pick.choice(VALUES.split()))
        for _ in range(pick.randint(1, 3))
    }
    words = [*sorted(values), *pick.choice([[], ["x=max(cpu_temperature):degF"]])]
    words += pick.choice([[], ["--by=node"], ["--by=node", "--sort=-node", "--limit=7"]])
    words += pick.choice([[], ["--by=time", "--every=45s"], ["--by=time", "--every=1s"]])
    return words + pick.choice([[], RANGE])


def some_tests(pick):
    jobs = ",".join(str(pick.randint(4, 16)) for _ in range(pick.randint(1, 3)))
    tests = [f"job={jobs}", f"job={jobs}", "user=cy", "node=n1,n3", "application=qcd"]
    return [f"--where={test}" for test in pick.sample(tests, pick.choice((0, 1, 1, 1, 2)))]


def without_repeats(files):
    """A store counts a repeated row once."""
    return {name: "".join(dict.fromkeys(text.splitlines(True))) for name, text in files.items()}


@pytest.mark.parametrize("seed", range(3))
def test_a_store_answers_as_its_files_do(racklens, write_catalog, tmp_path, seed):
    pick = random.Random(seed)
    compared = 0
    for number in range(ROUNDS):
        shape = STILL_RUNNING if seed == 2 else TEN_MINUTES
        catalog, files = centre_files(with_silences(random_centre(pick.random(), shape), pick))
        path, store = write_catalog(catalog, without_repeats(files)), tmp_path / f"store{number}"
        racklens.ok("import", "--catalog", path, "--store", store)
        for turn in range(9):
            question = simple_question(pick) if turn % 3 else random_question(pick)
            words = ["query", "--format=csv", *question, *some_tests(pick)]
            if shape is STILL_RUNNING and RANGE[1] not in words:
                words.append(RANGE[1])
            loose = racklens.run(*words, "--catalog", path)
            stored = racklens.run(*words, "--store", store)
            assert stored.returncode == loose.returncode, (words, stored.stderr)
            if loose.returncode == 0:
                plain = racklens.run(*words, "--store", store, "--no-kernels")
                assert first_difference(cells(stored.stdout), cells(loose.stdout)) is None, words
                assert first_difference(cells(plain.stdout), cells(loose.stdout)) is None, words
                assert sorted(stored.stderr.splitlines()) == sorted(plain.stderr.splitlines()), (
                    words
                )
                compared += len(cells(loose.stdout)) > 1
    assert compared > 0
