"""The `perf` format: `perf stat -x -I`."""

import pytest

START = "# started on Fri Mar  1 12:00:00 2024\n\n"


@pytest.fixture
def perf(write_catalog):
    """A catalog of the files NODE.perf."""

    def write(files, **more):
        dataset = {"path": "*.perf", "format": "perf", "filename": "{node}.perf", **more}
        return write_catalog({"datasets": {"perf": dataset}}, files)

    return write


def line(second, count, event="instructions", unit="", place=(), percent="100.00", separator=","):
    cells = [f"{second:16.9f}", *place, count, unit, event, 1000, percent, "", ""]
    return separator.join(map(str, cells)) + "\n"


def test_each_count_lies_in_its_interval(racklens, perf):
    text = START + line(2, 100) + line(4, 300) + line(4.5, 25)
    text += "         summary,425,,instructions,1000,100.00,,\n"
    catalog = perf({"n1.perf": text}, timezone="America/Chicago")
    assert racklens.query(catalog, "instructions", "rate(instructions)", "--by", "time") == [
        ["2024-03-01T18:00:02Z", "100", "50"],
        ["2024-03-01T18:00:04Z", "300", "150"],
        ["2024-03-01T18:00:04.5Z", "25", "50"],
    ]


def test_a_run_goes_straight_through_a_clock_change(racklens, perf):
    text = "# started on Sun Oct 27 01:30:00 2024\n" + line(3600, 1) + line(7200, 2)
    catalog = perf({"n1.perf": text}, timezone="Europe/Berlin")
    assert racklens.query(catalog, "instructions", "--by", "time") == [
        ["2024-10-27T00:30:00Z", "1"],
        ["2024-10-27T01:30:00Z", "2"],
    ]


def test_any_separator(racklens, perf):
    files = {}
    for number, separator in enumerate([",", ";", "\t", " ", "|", "::", ", ", "☃"]):
        text = START + line(1, 7, "cpu/event=0x3c,umask=0/", separator=separator)
        text += line(1, "<not supported>", "cycles", separator=separator)
        joules = "12,50" if separator == ";" else "12.50"
        text += line(1, joules, "power/energy-pkg/", "Joules", separator=separator)
        if separator != " ":
            text += separator.join(["1.000000000", "", "", "", "", "0.5", "stalls per insn\n"])
        files[f"n{number}.perf"] = text
    raw = {"cpu/event=0x3c,umask=0/": {"value": "flop_count", "as": "counter"}}
    rows = racklens.query(perf(files, columns=raw), "cpu_power", "flop_count", "--by", "node")
    assert rows == [[f"n{number}", "12.5", "7"] for number in range(8)]


@pytest.mark.parametrize(
    ("places", "by", "members"),
    [
        ([["CPU0"], ["CPU11"]], "cpu", ["0", "11"]),
        ([["S0", 24], ["S1", 24]], "socket", ["0", "1"]),
        ([["S0-D0-C3", 2], ["S1-C3", 2], ["S1-D1-C3"]], "socket,core", ["0 3", "1 3", "1 D1-C3"]),
        ([["N1", 8], ["S0-D0-CLS4", 4], ["S0-D1", 8]], "device", ["N1", "S0-D0-CLS4", "S0-D1"]),
    ],
)
def test_places(racklens, perf, places, by, members):
    text = START
    for second in 1, 2:
        for i, place in enumerate(places, 1):
            text += line(second, i * second, place=place)
            text += ",".join([f"{second}.000000000", *map(str, place), ",,,,0.5,stalls\n"])
        for place in places:
            text += line(second, "0.25", "power/energy-ram/", "Joules", place)
    rows = racklens.query(perf({"n1.perf": text}), "instructions", "memory_energy", "--by", by)
    assert [" ".join(row) for row in rows] == [
        f"{member} {3 * i} 0.5" for i, member in enumerate(members, 1)
    ]


def test_runs_that_overlap_add_up(racklens, perf):
    run = line(1, 10) + line(2, 20) + line(3, 30)
    text = START + run + START.replace(":00 ", ":02 ") + run
    assert racklens.query(perf({"n1.perf": text}), "instructions") == [["120"]]


def test_a_sleeping_task_counts_0_and_a_lost_count_is_unknown(racklens, perf):
    text = START + line(1, 10) + line(2, "<not counted>") + line(3, "<not counted>", percent="0.00")
    text += line(4, 40, percent="50.00") + line(4, 41)
    catalog = perf({"n1.perf": text})
    result = racklens.run(
        "query", "instructions", "--by=time", "--format=csv", "--catalog", catalog
    )
    assert [row[17:] for row in result.stdout.splitlines()[1:]] == ["01Z,10", "02Z,0", "04Z,40"]
    for note in "1 count that perf had no counter", "1 count that perf scaled", "1 repeated count":
        assert note in result.stderr


def test_user_mode_stands_for_an_event_only_when_alone(racklens, perf):
    files = {
        "alias.perf": START + line(1, 5, "cycles:u") + line(1, 9, "cpu-cycles"),
        "halves.perf": START + line(1, 5, "cycles:u") + line(1, 4, "cycles:k"),
        "user.perf": START + line(1, 5, "cycles:u"),
    }
    result = racklens.run("query", "cycles", "--by=node", "--format=csv", "--catalog", perf(files))
    assert result.stdout.splitlines()[1:] == ["alias,9", "user,5"]
    assert "1 event counted in user mode only" in result.stderr


def test_the_start_may_be_in_the_name(racklens, perf):
    catalog = perf({"n1-1709294400.perf": line(1.5, 6)}, filename="{node}-{time}.perf")
    rows = racklens.query(catalog, "instructions", "--by", "time")
    assert rows == [["2024-03-01T12:00:01.5Z", "6"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n" + line(1, 5), "no '# started on' line"),
        ("1709294400\n" + line(2, 5) + line(1, 5), "no '# started on' line"),
        (START + "5,,instructions,1000,100.00,,\n", "as with -I and -x"),
        (START + "     1.000000000      5,000      instructions\n", "as with -I and -x"),
        (START + line(1, 5, place=["bash-17"]), "--per-thread"),
        (START + line(1, 5, "cycles,slurm"), "--cgroup"),
        (START + line(1, "1,50", "task-clock", "msec"), "decimal comma"),
    ],
)
def test_what_cannot_be_read_says_how_to_export(racklens, perf, text, cause):
    message = racklens.refused("query", "instructions", "--catalog", perf({"n1.perf": text}))
    assert cause in message and "n1.perf:3" in message and "perf stat -x, -I" in message


def test_too_many_events_are_refused(racklens, perf):
    text = START + "".join(line(1, 1, f"r{number}") for number in range(1001))
    assert "1,000 events" in racklens.refused("check", "--catalog", perf({"n1.perf": text}))
