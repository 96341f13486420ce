"""The question: summaries, members, tests, ranges, units and order."""

import pytest
from random_centre import STILL_RUNNING

RANGE = "--from 2024-03-01T00:01:35Z --to 2024-03-01T00:07:20Z"
SUMMARIES = "power min(power) max(power) count(power) last(power) p50(power) p95(power)"


@pytest.mark.parametrize(
    "question",
    [
        SUMMARIES,
        f"{SUMMARIES} --by node",
        f"{SUMMARIES} --by application,rack {RANGE}",
        "cpu_temperature:degF max(cpu_temperature):K last(cpu_temperature) --by node,socket",
        "count(power) count(load_average) count(cores) count(bytes_written) --by job",
        "bytes_read:kB max(bytes_read) mean(bytes_read) count(bytes_read) --by rack",
        "max(elapsed):min mean(core_time) p50(cores) queue_wait max(queue_wait) --by user",
        "base_frequency:GHz max(base_frequency) --by rack",
    ],
)
def test_summaries(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "count(job) count(node) count(rack) count(user) count(cpu) count(socket)",
        "count(job) count(node) count(rack) count(user) count(account) --by application",
        "count(node) count(job) count(application) --by rack",
        f"count(job) count(user) --by node {RANGE}",
        "count(job) count(application) --by time --every 1m",
        "min(time) max(time) --by node --using states",
        "node --by job",
        "application account --by rack",
        "job --by time --every 100s",
        "application user power --by job",
    ],
)
def test_labels_and_places_as_values(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "power energy cores elapsed --by user --where node=n[1-2,10]",
        "power energy core_time --by node --where application~md* --where user!=ann,guest",
        "power energy bytes_written --by application --where rack!=r1",
        "power energy --by rack --where account=physics",
        "power energy --by node --where node_state=busy,idle",
        "cpu_temperature --by node --where socket=2",
        "power sum(power) energy cpu_power bytes_read --by node --where job=5,6,7",
        "efficiency load_per_core cooling_energy temperature --by job --where job=8,9,10",
        f"energy coverage(power) --by job --where user=ann --unmatched {RANGE}",
    ],
)
def test_where_on_labels(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "power count(power) sum(power) --by node --where power>0.3003kW",
        "power:kW max(power):kW --by application --where power<=0.3003 --where power>=0.2003",
        "power count(power) --by rack --where load_average<15.0007",
        "load_average count(load_average) --by node --where cpu_temperature>160.003degF",
        "power count(power) --by node --where inlet_temperature>=20.0007",
        "power count(power) --by job --where cpu_power>2000.7",
        "core_time count(job) --by user --where cores>16",
    ],
)
def test_where_on_measures(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "energy:kJ power --by job --having energy>10 --sort -energy --limit 4",
        "peak=max(power):kW energy --by job --having peak<0.49503 --sort energy",
        "power max(power) elapsed --by job --having max(power)>0.4003kW --limit 5",
        "elapsed energy --by job --sort -energy",
    ],
)
def test_having_sort_and_limit(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        f"energy cpu_energy cpu_power bytes_read efficiency --by node {RANGE}",
        f"elapsed node_time core_time cores bytes_written energy --by job {RANGE}",
        "power energy count(job) --by user --from 2024-03-01T00:04:00Z",
        "power energy elapsed --by user --to 2024-03-01T00:04:00.250Z",
        "power energy --from 2024-02-29T18:02:00 --to 2024-02-29T18:05 --timezone America/Chicago",
    ],
)
def test_from_and_to(agree, question):
    agree(question, STILL_RUNNING)
