"""Random questions, many beyond the oracle: each is refused for a reason, or has one answer."""

import contextlib
import csv
import io
import random
import re

import pytest
from comparison import first_difference

GAUGES = """power cpu_temperature cpu_power rate(flop_count) temperature outside_temperature heat
active_frequency efficiency load_per_core base_frequency queue_wait rate(bytes_written)"""
AMOUNTS = "energy flop_count bytes_read bytes_written cooling_energy cost elapsed core_time cores"
KEYS = "node rack job user application account node_state socket"
TESTS = """node=n1,n2 rack=r1 account=physics node_state=busy power>250.003 cores>16 elapsed>60.1
cpu_temperature>60.001 base_frequency>2.1GHz rate(flop_count)>30.0001 heat>0.001"""
FORMS = [
    (GAUGES, "{} {} max({}) count({}) last({}) sum({}) max(sum({})) coverage({})"),
    (AMOUNTS, "{} {} {} {} {} {} count({}) max({}) coverage({})"),
    (KEYS, "count({}) count({}) last({})"),
]


def random_question(pick):
    words = {
        pick.choice(forms.split()).format(pick.choice(names.split()))
        for names, forms in pick.choices(FORMS, (2, 2, 1), k=pick.randint(1, 2))
    }
    options = [f"--by={key}" for key in pick.sample(KEYS.split(), pick.randint(0, 2))]
    options += [f"--where={test}" for test in pick.sample(TESTS.split(), pick.choice((0, 0, 1, 2)))]
    options += pick.choice([[], [], ["--by=time"], ["--by=time", "--every=45s"]])
    options += pick.choice([[], ["--from=2024-03-01T00:01:35Z", "--to=2024-03-01T00:07:20Z"]])
    return [*sorted(words), *options, *pick.choice([[], ["--unmatched"]])]


def cells(text):
    rows = list(csv.reader(io.StringIO(text)))
    for row in rows:
        for index, cell in enumerate(row):
            with contextlib.suppress(ValueError):
                row[index] = float(cell) if cell else None
    return rows


@pytest.mark.parametrize("seed", range(4))
def test_kernels_and_plain_sql_agree(racklens, centres, seed):
    pick = random.Random(seed)
    answered = 0
    for _, catalog in centres(seed):
        for _ in range(12):
            words = ["query", "--catalog", catalog, "--format=csv", *random_question(pick)]
            kernels = racklens.run(*words)
            assert kernels.returncode in (0, 1), (words, kernels.stderr)
            assert not re.search(r"step s\d", kernels.stderr), (words, kernels.stderr)
            if kernels.returncode == 0:
                plain = racklens.run(*words, "--no-kernels")
                assert first_difference(cells(kernels.stdout), cells(plain.stdout)) is None, words
                assert (plain.returncode, plain.stderr) == (0, kernels.stderr), words
                answered += 1
    assert answered > 0
