"""Joining in time: spans, interpolation, rates, integrals, rules and buckets."""

import pytest
from random_centre import FIVE_MONTHS, STILL_RUNNING

RANGE = "--from 2024-03-01T00:01:35Z --to 2024-03-01T00:07:20Z"


@pytest.mark.parametrize(
    "question",
    [
        "power count(power) load_average --by job,node",
        "power --by job,time",
        "outside_temperature count(outside_temperature) --by application",
        "power count(power) --by node,node_state --unmatched",
        "power count(power) --by node_state,job --max-gap 12s",
    ],
)
def test_samples_meet_spans_and_labels(agree, question):
    agree(question, STILL_RUNNING)


@pytest.mark.parametrize(
    "question",
    [
        "power load_average cpu_temperature cpu_power --by node,time",
        f"load_average power max(cpu_temperature) --by node,time {RANGE}",
        "load_average power --by node,time --max-gap 10.5s",
        "load_average power --by node,time --max-gap 75s",
        "power load_average --by job,node,time",
        "inlet_temperature power temperature --by rack,time",
        "outside_temperature power --by time",
        "load_average cpu_energy --by node,time",
        "load_average energy --by node,time",
        "bytes_read --by node,time",
    ],
)
def test_time_without_every(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "rate(flop_count) rate(aperf) --by node,cpu,time",
        "cpu_power --by node,time",
        "flop_count aperf mperf max(rate(aperf)) count(rate(flop_count)) --by node,cpu",
        "cpu_energy:kJ cpu_power p95(cpu_power) last(cpu_power) flop_count --by job",
        "energy cpu_energy cpu_power --by node --max-gap 12s",
        "energy cpu_energy cpu_power --by node --max-gap 90s",
        "energy:Wh cooling_energy:kWh --by rack",
    ],
)
def test_rates_increases_and_integrals(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "heat --by rack,height,time",
        "heat max(heat):degF count(heat) --by application,rack",
        "active_frequency:GHz --by node,cpu,time",
        "efficiency --by node,time",
        "flops_per_joule --by node,time",
        "flops_per_humidity --by node,cpu,time",
        "load_per_core --by node,time",
        "temperature_rise --by node,socket,time",
        f"thermal_resistance --by node,socket,time {RANGE}",
        "efficiency count(efficiency) load_per_core active_frequency --by application",
        "temperature_rise efficiency count(efficiency) --by rack --max-gap 15s",
        "cost energy:kWh --by account --unmatched",
    ],
)
def test_rules(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "question",
    [
        "power count(power) energy cpu_energy bytes_read --by time --every 1m",
        f"energy flop_count cpu_power --by node,time --every 7s {RANGE}",
        "power energy cooling_energy --by application,time --every 90s",
        "elapsed node_time core_time bytes_written --by job,time --every 45s",
    ],
)
def test_fixed_buckets(agree, question):
    agree(question)


@pytest.mark.parametrize(
    "buckets",
    [
        "--every day --timezone America/Chicago --from 2024-03-01 --to 2024-03-20T12:00",
        "--every week --timezone Europe/Berlin",
        "--every month --timezone Australia/Lord_Howe",
        "--every year --timezone Asia/Kathmandu",
        "--every 5d --timezone America/Chicago",
    ],
)
def test_calendar_buckets(agree, buckets):
    agree(f"power cores core_time:h count(job) energy:kWh --by time {buckets}", FIVE_MONTHS)
