"""Finding a catalog, and refusing a faulty one with its line and cause."""

import json
import os

import pytest

HEAD = """\
version: 1
datasets:
  bmc:
    path: bmc.csv
    columns:
      time: {domain: time}
      node: {domain: node}
"""
WATTS = HEAD + "      watts: {value: power}\n"
FILES = {"bmc.csv": "time,node,watts\n1700000000,n1,100\n1700000060,n1,300\n"}
GAUGES = WATTS + "dimensions:\n  a: {kind: gauge, units: W}\n  b: {kind: gauge, units: W}\n"


@pytest.mark.parametrize(
    ("text", "line", "cause", "hint"),
    [
        (HEAD + "      watts: {value: powr}\n", 8, "unknown dimension 'powr'", "'power'"),
        (HEAD + "      watts: {value: power, unit: W}\n", 8, "'unit'", "'units'"),
        (HEAD + "      watts: {value: power, units: Watss}\n", 8, "unknown unit", "watts"),
        (HEAD + "      watts: {value: power, units: degC}\n", 8, "degC", None),
        (HEAD + "      watts: {value: memory_used, units: KB}\n", 8, "'KB'", "KiB"),
        (HEAD + "      watts: {value: power, as: counter}\n", 8, "does not fit power", None),
        (HEAD + "      watts: {value: energy, wraps_at: 5}\n", 8, "'as: counter'", None),
        (HEAD + "      watts: {domain: power}\n", 8, "cannot be a domain", "value: power"),
        (HEAD + "      wats: {value: power}\n", 8, "wats", "watts"),
        (WATTS + "      again: {value: power}\n", 9, "both give power", "at:"),
        (WATTS + "      watts: {value: power}\n", 9, "watts", None),
        (WATTS + "      end: {domain: time, as: end}\n", 9, "both 'as: start'", None),
        (WATTS + "    timezone: Mars/Olympus\n", 9, "Mars/Olympus", None),
        (WATTS + "    interval: often\n", 9, "not an interval", "5m"),
        (WATTS.replace("bmc.csv", "gone.csv"), 4, "gone.csv", None),
        (WATTS.replace("version: 1", "version: 2"), 1, "version 1, not 2", None),
        (WATTS + "dataset: {}\n", 9, "'dataset'", "'datasets'"),
        (WATTS + "include: absent.yaml\n", 9, "absent.yaml", None),
        (WATTS + "dimensions:\n  power: {kind: amount}\n", 10, "already defined", "built in"),
        (WATTS + "dimensions:\n  pdu: {kind: place, within: pdu}\n", 10, "circular", None),
        (WATTS + "units:\n  W: base\n", 10, "already means", None),
        (GAUGES + "rules:\n  a: b * 2\n  b: a / 2\n", 14, "circular rule: a needs b", None),
        (GAUGES + "rules:\n  a: power + temperature\n", 13, "do not fit", "braces"),
        (GAUGES + "rules:\n  a: energy * 2\n", 13, "which is in W", None),
        (GAUGES + "rules:\n  a: rate(power)\n", 13, "means nothing", None),
        (GAUGES + "rules:\n  a: (power\n", 13, ")", None),
        (GAUGES + "rules:\n  c: power\n", 13, "'c'", "dimensions:"),
        (GAUGES + "rules:\n  r: {takes: [power], gives: [a]}\n", 13, "'sql'", None),
        (WATTS + "rules: ]\n", 9, "YAML", None),
    ],
)
@pytest.mark.parametrize("command", [["check"], ["query", "power"]])
def test_a_fault_is_named_with_its_line(racklens, write_catalog, command, text, line, cause, hint):
    catalog = write_catalog(text, FILES)
    result = racklens.run(*command, "--catalog", catalog, "--format", "json")
    error = json.loads(result.stderr)
    assert (result.returncode, error["file"], error["line"]) == (1, str(catalog), line)
    assert cause in error["message"]
    assert hint is None or hint in error["hint"]


def test_the_catalog_is_found_by_option_then_variable_then_folder(racklens, write_catalog):
    halved = WATTS.replace("{value: power}", "{value: power, units: 0.5 W}")
    doubled = WATTS.replace("{value: power}", "{value: power, units: 2 W}")
    folder = write_catalog(
        WATTS, {**FILES, "a.yaml": halved, "b.yaml": doubled, "x/y/z": ""}
    ).parent

    def power(*words, **env):
        text = racklens.ok("query", "power", "--format=csv", *words, cwd=folder / "x/y", env=env)
        return text.split()[1]

    assert power() == "200"
    assert power(RACKLENS_CATALOG=str(folder / "a.yaml")) == "100"
    assert power("--catalog", folder / "b.yaml", RACKLENS_CATALOG=str(folder / "a.yaml")) == "400"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_strangers_catalog_is_used_only_when_named(racklens, write_catalog):
    catalog = write_catalog(WATTS, FILES)
    os.chown(catalog, 54321, 54321)
    assert "another user" in racklens.refused("query", "power", cwd=catalog.parent)
    assert racklens.query(catalog, "power") == [["200"]]


def test_an_included_catalog_keeps_its_own_folder_and_may_include_back(racklens, write_catalog):
    site = WATTS + "include: ../racklens.yaml\ndimensions:\n  spare: {kind: gauge, units: W}\n"
    catalog = write_catalog(
        "version: 1\ninclude: [site/all.yaml]\nrules:\n  spare: '{1 kW} - power'\n",
        {"site/all.yaml": site, "site/bmc.csv": FILES["bmc.csv"]},
    )
    assert racklens.query(catalog, "spare") == [["800"]]


def test_a_built_in_name_may_be_repeated_alike(racklens, write_catalog):
    catalog = write_catalog(WATTS + "dimensions:\n  power: {kind: gauge, units: watt}\n", FILES)
    assert racklens.query(catalog, "power") == [["200"]]


@pytest.mark.parametrize(
    ("value", "stored", "cell", "asked", "expected"),
    [
        ("memory_used", "KiB", 1000, "kB", 1024),
        ("memory_used", "GiB", 1, "MiB", 1024),
        ("temperature", "degF", 86, "degC", 30),
        ("temperature", "degC", 100, "K", 373.15),
        ("heat", "degF", 18, "K", 10),
        ("heat", "degC", 10, "degF", 18),
        ("energy", "kWh", 2, "MJ", 7.2),
        ("energy", "uJ", 3600e6, "Wh", 1),
        ("fan_speed", "Hz", 50, "rpm", 3000),
        ("gpu_utilization", "percent", 25, "1", 0.25),
        ("base_frequency", "MHz", 2400, "GHz", 2.4),
    ],
)
def test_units_convert(racklens, write_catalog, value, stored, cell, asked, expected):
    columns = {"x": {"value": value, "units": stored}}
    catalog = write_catalog(
        {"datasets": {"d": {"path": "d.csv", "columns": columns}}}, {"d.csv": f"x\n{cell}\n"}
    )
    [[answer]] = racklens.query(catalog, f"{value}:{asked}")
    assert float(answer) == pytest.approx(expected, rel=1e-14)
