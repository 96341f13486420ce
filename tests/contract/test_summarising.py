"""Summarising without double counting: shares, allocations, totals, coverage and conservation."""

import math

import pytest
from oracle.answer import answer
from oracle.question import Question
from random_centre import STILL_RUNNING

RANGE = "--from 2024-03-01T00:01:35Z --to 2024-03-01T00:07:20Z"


@pytest.mark.parametrize(
    "question",
    [
        "temperature count(temperature) inlet_temperature --by job",
        "power count(power) temperature count(temperature) elapsed --by application",
        "power count(power) queue_wait count(queue_wait) --by account",
        "inlet_temperature count(inlet_temperature) --by node",
        "elapsed queue_wait --by rack",
        "power count(power) max(power) --by job,rack --unmatched",
    ],
)
def test_each_row_counts_once(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "energy cpu_energy flop_count bytes_read --by job,node --unmatched",
        "energy bytes_read core_time bytes_written --by account",
        "energy bytes_read --by job --where user=bob",
        "energy --by account,rack --where account=biology --where node!=n2",
        "cooling_energy --by node",
        "cooling_energy --by application --unmatched",
        "cooling_energy --by job --where node=n1,n4",
        "energy cpu_energy bytes_read --by node,node_state --unmatched",
        "energy --by job,node_state,time --every 2m --unmatched",
        "core_time node_time --by node_state --unmatched",
        "elapsed node_time core_time cores bytes_written --by node --unmatched",
        "elapsed node_time core_time cores bytes_written --by application,rack",
        "elapsed cores --by account --unmatched",
        "bytes_written --by time --every 1m --unmatched",
    ],
)
def test_shares(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        f"cores --by time --every 1m {RANGE}",
        f"cores count(job) --by rack,user,time --every 100s {RANGE}",
        "cores elapsed --by job --to 2024-03-01T00:20:00Z",
    ],
)
def test_allocations(agree, question):
    agree(question, STILL_RUNNING)


@pytest.mark.parametrize(
    "question",
    [
        "sum(power) max(sum(power)) p95(sum(power)) min(sum(power)) sum(load_average)",
        f"sum(power):kW max(sum(power)) sum(cpu_power) --by rack {RANGE}",
        "sum(power) max(sum(power)) sum(rate(flop_count)) --by application",
        "sum(power) --by job --unmatched",
        "sum(power) --by account --where user=bob",
        "sum(power) max(sum(power)) --by time --every 45s",
        f"sum(power) --by rack,time {RANGE}",
        "sum(cooling_power) --by application",
    ],
)
def test_totals_of_gauges(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "coverage(power) coverage(load_average)",
        "coverage(energy) energy coverage(cpu_temperature) --by node",
        "coverage(power) --by job",
        f"coverage(power) coverage(temperature) --by application {RANGE}",
        f"coverage(power) --by rack,time --every 1m {RANGE}",
        "coverage(cpu_energy) coverage(flop_count) --by node",
    ],
)
def test_coverage(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "grouping",
    [
        "--by rack",
        "--by job",
        "--by account,node",
        "--by application,rack,time --every 37s",
        f"--by user,node_state {RANGE}",
        "--by node_state,account,rack,time --every 1m",
    ],
)
def test_amounts_are_conserved(racklens, centres, grouping):
    """The parts add up to the whole, which the oracle finds with no grouping at all."""
    amounts = ["energy", "cpu_energy", "cooling_energy", "bytes_read", "core_time"]
    limits = RANGE.split() if RANGE in grouping else []
    for centre, catalog in centres(grouping):
        (whole,) = answer(centre, Question(amounts + limits))
        for engine in ([], ["--no-kernels"]):
            rows = racklens.query(catalog, *amounts, *grouping.split(), "--unmatched", *engine)
            columns = list(zip(*rows, strict=True))[-len(amounts) :]
            totals = [math.fsum(float(cell) for cell in column if cell) for column in columns]
            assert totals == pytest.approx(whole, rel=1e-9), engine
