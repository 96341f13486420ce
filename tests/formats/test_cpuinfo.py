"""The `cpuinfo` format."""

import re

import pytest

CPUS = {"path": "*.cpuinfo", "format": "cpuinfo", "filename": "{node}.cpuinfo"}
XEON = "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz"


def x86(model, megahertz):
    return "".join(
        f"processor\t: {cpu}\nmodel name\t: {model}\ncpu MHz\t\t: {now}\n"
        f"physical id\t: {cpu % 2}\ncore id\t\t: 0\npower management:\n\n"
        for cpu, now in enumerate(megahertz)
    )


def test_the_current_frequency_is_not_the_base(racklens, write_catalog):
    files = {
        "a.cpuinfo": x86(XEON, [1000, 3000, 1200, 3400]),
        "b.cpuinfo": x86("AMD EPYC 7702 64-Core Processor", [1500]),
    }
    catalog = write_catalog({"datasets": {"cpus": CPUS}}, files)
    values = "current_frequency:MHz", "base_frequency:MHz", "count(cpu)", "count(core)"
    assert racklens.query(catalog, *values, "--by", "node,socket") == [
        ["a", "0", "1100", "2400", "2", "1"],
        ["a", "1", "3200", "2400", "2", "1"],
        ["b", "0", "1500", "", "1", "1"],
    ]


def test_blocks_about_the_machine_are_not_cpus(racklens, write_catalog):
    block = "processor\t: {}\ncpu\t\t: POWER9, altivec supported\nclock\t\t: 3800.000000MHz\n\n"
    text = block.format(0) + block.format(1) + "timebase\t: 512000000\nclock\t: 1MHz\n"
    catalog = write_catalog({"datasets": {"cpus": CPUS}}, {"p.cpuinfo": text})
    assert racklens.query(catalog, "count(cpu)", "current_frequency:GHz", "--by", "cpu_model") == [
        ["POWER9, altivec supported", "2", "3.8"]
    ]


def test_time_stamps_make_samples(racklens, write_catalog):
    text = f"2024-03-01T12:00:00Z\n{x86(XEON, [1000])}2024-03-01T12:01:00Z\n{x86(XEON, [2000])}"
    catalog = write_catalog({"datasets": {"cpus": CPUS}}, {"a.cpuinfo": text})
    assert racklens.query(catalog, "current_frequency:GHz", "--by", "time") == [
        ["2024-03-01T12:00:00Z", "1"],
        ["2024-03-01T12:01:00Z", "2"],
    ]


def test_it_gives_perfs_counters_their_base_frequency(racklens, write_catalog):
    counts = "2024-03-01T12:00:00Z\n" + "".join(
        f"1.000000000,CPU{cpu},{count},,msr/{event}/,1,100.00,,\n"
        for event, each in {"aperf": [300, 100], "mperf": [200, 200]}.items()
        for cpu, count in enumerate(each)
    )
    perf = {"path": "a.perf", "format": "perf", "filename": "{node}.perf"}
    files = {"a.cpuinfo": x86(XEON, [1, 1]), "a.perf": counts}
    catalog = write_catalog({"datasets": {"cpus": CPUS, "perf": perf}}, files)
    rows = racklens.query(catalog, "active_frequency:MHz", "--by", "cpu")
    assert rows == [["0", "3600"], ["1", "1200"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("processor : 0\nConnection closed\n", "expected 'key : value', not 'Connection closed'"),
        ("MemTotal: 16 kB\nMemFree: 8 kB\n", "no line names a processor"),
    ],
)
def test_other_text_is_refused(racklens, write_catalog, text, cause):
    catalog = write_catalog({"datasets": {"cpus": CPUS}}, {"a.cpuinfo": text})
    message = racklens.refused("query", "count(cpu)", "--catalog", catalog)
    assert cause in message and "a.cpuinfo:2" in message


def test_real_machines(racklens, write_catalog, shared):
    folder = shared / "data/proc"
    dataset = {"path": f"{folder}/*cpuinfo*", "format": "cpuinfo", "filename": "{node}"}
    catalog = write_catalog({"datasets": {"cpus": dataset}})
    rows = racklens.query(catalog, "count(cpu)", "max(current_frequency):MHz", "--by", "node")
    assert len(rows) == 3
    for name, count, highest in rows:
        text = (folder / name).read_text()
        assert int(count) == len(re.findall(r"^processor", text, re.MULTILINE))
        megahertz = map(float, re.findall(r"cpu MHz\s*: (\S+)", text))
        assert float(highest or 0) == pytest.approx(max(megahertz, default=0))
