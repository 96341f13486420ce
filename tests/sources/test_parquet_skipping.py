"""What a question does not need of Parquet files is not read: here, it is damaged."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

CHICAGO = ZoneInfo("America/Chicago")
FIRST = datetime(2024, 3, 1, tzinfo=UTC)
DAYS, WANTED = 20, 9  # on the 10th, the clocks in Chicago go forward
RANGE = ["--from", "2024-03-10T07:10:00Z", "--to", "2024-03-10T09:30:00Z"]
QUESTIONS = [
    ["energy", "power", "count(power)", "--by", "node", *RANGE],
    ["power", "energy", "--by", "rack", *RANGE],
    ["power", "energy", "sum(power)", "--by", "rack", "--where", f"job={WANTED}"],
    ["elapsed", "--where", f"job={WANTED}", "--where", "power>90"],
]


def seconds(time):
    return int(time.timestamp())


def on_the_wall(time):
    return time.astimezone(CHICAGO).replace(tzinfo=None)


TIMES = {
    "zoned": (pa.timestamp("ms", "UTC"), lambda time: time, None),
    "zoned ns": (pa.timestamp("ns", "UTC"), lambda time: time, None),
    "local": (pa.timestamp("us"), on_the_wall, None),
    "local ns": (pa.timestamp("ns"), on_the_wall, None),
    "s": (pa.int32(), seconds, None),
    "unsigned s": (pa.uint32(), seconds, "s"),
    "ms": (pa.int64(), lambda time: seconds(time) * 10**3, None),
    "us": (pa.int64(), lambda time: seconds(time) * 10**6, "us"),
    "ns": (pa.int64(), lambda time: seconds(time) * 10**9 + 999, None),
    "real": (pa.float64(), lambda time: seconds(time) + 0.25, None),
    "decimal": (pa.decimal128(14, 3), lambda time: seconds(time) + Decimal("0.25"), "s"),
}


def day_of_samples(day, kind):
    time_type, spell, _ = TIMES[kind]
    times = [FIRST + timedelta(days=day, minutes=20 * (i // 2)) for i in range(144)]
    return pa.table(
        {
            "t": pa.array(map(spell, times), time_type),
            "host": ["n1", "n2"] * 72,
            "w": [float((day + i * i) % 97) for i in range(144)],
        }
    )


def write(path, days, **options):
    """Each day is a row group."""
    with pq.ParquetWriter(path, days[0].schema, **options) as writer:
        for day in days:
            writer.write_table(day)


def damage(path, groups, columns=range(3)):
    metadata = pq.read_metadata(path)
    with path.open("r+b") as file:
        for chunk in (metadata.row_group(i).column(j) for i in groups for j in columns):
            file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
            file.write(b"\xff" * chunk.total_compressed_size)


@pytest.fixture
def catalog_of(write_catalog):
    def catalog(path, kind="zoned", **more):
        units = TIMES[kind][2]
        samples = {
            "t": {"domain": "time", **({"units": units} if units else {})},
            "host": {"domain": "node"},
            "w": {"value": "power"},
        }
        jobs = {"id": {"domain": "job"}, "host": {"domain": "node", "as": "list"}}
        jobs |= {"b": {"domain": "time", "as": "start"}, "e": {"domain": "time", "as": "end"}}
        starts = [seconds(FIRST + timedelta(days=day, hours=7, minutes=10)) for day in range(DAYS)]
        log = [f"{day},n[1-2],{start},{start + 8400}\n" for day, start in enumerate(starts)]
        layout = {"host": {"domain": "node"}, "rack": {"domain": "rack"}}
        bmc = {"path": path, "interval": "20m", "timezone": "America/Chicago", "columns": samples}
        return write_catalog(
            {
                "datasets": {
                    "bmc": {key: value for key, value in (bmc | more).items() if value},
                    "jobs": {"path": "jobs.csv", "columns": jobs},
                    "layout": {"path": "layout.csv", "columns": layout},
                }
            },
            {
                "jobs.csv": "id,host,b,e\n" + "".join(log),
                "layout.csv": "host,rack\nn1,r1\nn2,r1\nn2,r2\n",
            },
        )

    return catalog


@pytest.fixture
def ask(racklens):
    """An answer with its notes."""

    def run(catalog, words):
        text = racklens.ok("query", "--catalog", catalog, "--format=json", *words)
        return json.loads(text, parse_float=lambda number: float(f"{float(number):.12g}"))

    return run


@pytest.mark.parametrize("kind", TIMES)
def test_other_row_groups_are_not_read(racklens, catalog_of, ask, tmp_path, kind):
    days = [day_of_samples(day, kind) for day in range(DAYS)]
    write(tmp_path / "month.parquet", days)
    damage(tmp_path / "month.parquet", set(range(DAYS)) - {WANTED})
    write(tmp_path / "plain.parquet", days, write_statistics=False)
    expected = ask(catalog_of("plain.parquet", kind), QUESTIONS[0])
    assert [row[3] for row in expected["rows"]] == [7, 7]
    catalog = catalog_of("month.parquet", kind)
    assert ask(catalog, QUESTIONS[0]) == expected
    assert "month.parquet" in racklens.refused("query", "--catalog", catalog, "power")


@pytest.mark.parametrize("flags", [[], ["--no-kernels"]])
def test_other_files_are_not_read(racklens, catalog_of, ask, tmp_path, flags):
    for day in range(DAYS):
        write(tmp_path / f"day{day}.parquet", [day_of_samples(day, "ms")])
    rows = pa.concat_tables(day_of_samples(day, "ms") for day in range(DAYS)).to_pylist()
    lines = [f"{row['t']},{row['host']},{row['w']}\n" for row in rows]
    (tmp_path / "all.csv").write_text("t,host,w\n" + "".join(lines))
    expected = [ask(catalog_of("all.csv"), question) for question in QUESTIONS]
    for day in set(range(DAYS)) - {WANTED}:
        damage(tmp_path / f"day{day}.parquet", [0])

    catalog = catalog_of("day*.parquet")
    for question, answer in zip(QUESTIONS, expected, strict=True):
        assert ask(catalog, question + flags) == answer and answer["rows"]
    assert ask(catalog, ["power", "--by=rack", "--where=job=none", *flags])["rows"] == []
    # No filter may change a measured interval.
    catalog = catalog_of("day*.parquet", interval=None)
    assert "day0.parquet" in racklens.refused("query", "--catalog", catalog, *QUESTIONS[0], *flags)


@pytest.mark.parametrize("kind", ["zoned", "zoned ns", "local ns", "ns"])
def test_a_range_wider_than_the_type(catalog_of, ask, tmp_path, kind):
    write(tmp_path / "a.parquet", [day_of_samples(0, kind)])
    words = ["count(power)", "--from=0001-01-02", "--to=9999-01-01"]
    assert ask(catalog_of("a.parquet", kind), words)["rows"] == [[144]]


def test_rows_with_no_time_are_counted_wherever_they_lie(catalog_of, ask, tmp_path):
    write(tmp_path / "a.parquet", [day_of_samples(WANTED, "s")])
    times = pa.array([None, *day_of_samples(0, "s")["t"].to_pylist()[1:]], pa.int32())
    write(tmp_path / "b.parquet", [day_of_samples(0, "s").set_column(0, "t", times)])
    for bounds, count in ((RANGE, 14), ([], 287)):
        answer = ask(catalog_of("*.parquet"), ["count(power)", *bounds])
        assert answer["rows"] == [[count]]
        assert answer["notes"] == ["bmc: 1 row with no time left out"]


def test_a_job_with_no_sample_is_noted(catalog_of, ask, tmp_path):
    write(tmp_path / "a.parquet", [day_of_samples(0, "s")])
    answer = ask(catalog_of("a.parquet"), ["power", "--where=job=5"])
    assert "power: 1 of 1 job has no sample in bmc" in answer["notes"]


@pytest.mark.parametrize("kind", ["zoned", "ms"])
def test_times_are_not_decoded_for_nothing(racklens, catalog_of, ask, tmp_path, kind):
    words = ["power", "max(power)", "count(power)", "--by=rack"]
    for day in range(3):
        write(tmp_path / f"{day}.parquet", [day_of_samples(day, kind)])
    catalog = catalog_of("*.parquet", kind)
    expected = ask(catalog, words)
    for day in range(3):
        damage(tmp_path / f"{day}.parquet", [0], columns=[0])
    assert ask(catalog, words) == expected
    assert [row[3] for row in expected["rows"]] == [432, 216]
    assert "0.parquet" in racklens.refused("query", "--catalog", catalog, "last(power)")


@pytest.mark.parametrize("column", range(3))
def test_a_check_takes_no_statistic_on_trust(racklens, catalog_of, tmp_path, column):
    write(tmp_path / "a.parquet", [day_of_samples(0, "zoned")])
    damage(tmp_path / "a.parquet", [0], columns=[column])
    result = racklens.run("check", "--catalog", catalog_of("a.parquet"))
    assert result.returncode == 1 and "cannot read the Parquet" in result.stdout + result.stderr


def test_cells_that_statistics_do_not_vouch_for(racklens, catalog_of, ask, tmp_path):
    def table(**columns):
        sound = {"t": [1709251200, 1709251201, 1709251202], "host": ["n1", "n2", "n2"]}
        pq.write_table(pa.table(sound | {"w": [1.0, 2.0, 6.0]} | columns), tmp_path / "b.parquet")

    table()
    (tmp_path / "b.parquet").rename(tmp_path / "a.parquet")
    catalog = catalog_of("*.parquet")
    table(host=[" n1", "n2\t", ""], w=[float("nan"), 7.0, 100.0])
    words = ["power", "min(power)", "count(power)", "--by=rack", "--unmatched"]
    assert ask(catalog, words)["rows"] == [["r1", 4, 1, 4], ["r2", 5, 2, 3], [None, 100, 100, 1]]
    table(t=[1709251200, 1709251201000, 1709251202000000])
    assert ask(catalog, ["count(power)", "--to=2024-03-01T00:00:02Z"])["rows"] == [[4]]
    for bad in ({"w": [1.0, float("inf"), 2.0]}, {"t": [1709251200, 20240301, 1709251202]}):
        table(**bad)
        assert "b.parquet" in racklens.refused("query", "--catalog", catalog, *words)


def test_spans_that_reach_into_the_range(write_catalog, ask, tmp_path):
    def spans(*pairs):
        edges = [[day and seconds(FIRST + timedelta(days=day)) for day in pair] for pair in pairs]
        starts, ends = (pa.array(each, pa.int64()) for each in zip(*edges, strict=True))
        return pa.table({"id": [str(pair) for pair in pairs], "b": starts, "e": ends})

    groups = [
        spans((1, 2), (2, 3)),
        spans((1, 15)),
        spans((2, None)),
        spans((3, 0)),
        spans((9, 10)),
    ]
    write(tmp_path / "jobs.parquet", groups)
    edges = {"b": {"domain": "time", "as": "start"}, "e": {"domain": "time", "as": "end"}}
    jobs = {"path": "jobs.parquet", "columns": {"id": {"domain": "job"}} | edges}
    catalog = write_catalog({"datasets": {"jobs": jobs}})
    assert ask(catalog, ["elapsed:min", *RANGE])["rows"] == [[4 * 140]]
