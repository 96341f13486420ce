import json
import math
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from field_files import RAW, SHAPE, changed, replaced, waves, write_npy, write_raw

AT = (5, 6, 3)
NOISE = 0.02


@pytest.fixture
def train(racklens, tmp_path):
    """Into t.json. Gives the report for no history, and the warnings."""

    def run(*words):
        result = racklens.run("stage", "train", *words, "-o", tmp_path / "t.json", "--format=json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["variables"][0]["by_history"][0], result.stderr

    return run


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("noisy")
    return [write_raw(folder / f"{seed}.f32", waves(seed, NOISE, seed)) for seed in range(120)]


def test_history_tightens_the_limits_and_the_bound_holds(trained):
    [variable] = trained[1]["variables"]
    rows = variable["by_history"]
    assert [row["versions"] for row in rows] == [8, 7, 6, 5]
    limits = [row["limits"]["predict"] for row in rows]
    assert limits == sorted(limits, reverse=True)
    assert all(0 < row["largest_miss"] <= row["error_bound"] for row in rows)
    assert rows[3]["recall"] == 1


def test_one_snapshot_carries_to_others(train, check, noisy, tmp_path):
    train(noisy[0], *RAW)
    checked = check(*noisy[1:], *RAW, "--thresholds", tmp_path / "t.json")
    assert {(c["state"], c["history"]) for c in checked} == {("clean", 0)}


def test_the_default_leaves_room_for_drift_where_that_costs_nothing(train, steps, tmp_path):
    def deepest_limit(*words):
        train(*steps[:5], *words)
        entry = json.loads((tmp_path / "t.json").read_text())["variables"]["field"]
        return entry["limits"]["predict"][3]

    assert 2.5 < deepest_limit() / deepest_limit("--errors-above", "1e-9") <= 3


def test_a_wish_for_false_alarms_is_about_what_comes(train, check, noisy, tmp_path):
    report, _ = train(*noisy[:40], *RAW, "--unrelated", "--false-alarms", "25%")
    assert report["false_alarms"] == pytest.approx(0.25, abs=0.02)
    checked = check(*noisy[40:], *RAW, "--thresholds", tmp_path / "t.json")
    assert 0.1 < sum(c["state"] == "suspect" for c in checked) / len(checked) < 0.4


def test_a_wish_for_recall_is_about_what_comes(train, check, noisy, tmp_path):
    report, warnings = train(noisy[0], *RAW, "--recall", "0.8", "--errors-above", "5%")
    assert (report["is_met"], warnings) == (True, "")
    scale = json.loads((tmp_path / "t.json").read_text())["variables"]["field"]["scale"]
    rng, files = random.Random(1), []
    while len(files) < 200:
        data = bytearray(rng.choice(noisy[1:]).read_bytes())
        place, bit = 4 * rng.randrange(math.prod(SHAPE)), rng.randrange(32)
        [before] = struct.unpack_from("<f", data, place)
        data[place + bit // 8] ^= 1 << bit % 8
        if not abs(struct.unpack_from("<f", data, place)[0] - before) <= 0.05 * scale:
            files.append(tmp_path / f"{len(files)}.f32")
            files[-1].write_bytes(data)
    checked = check(*files, *RAW, "--thresholds", tmp_path / "t.json")
    recall = sum(c["state"] == "suspect" for c in checked) / len(checked)
    assert report["recall"] >= 0.8
    assert recall == pytest.approx(report["recall"], abs=0.08)


def test_it_says_when_a_wish_cannot_be_met(train, noisy):
    report, warnings = train(noisy[0], *RAW, "--recall", "99%", "--errors-above", "0.001%")
    assert not report["is_met"]
    assert report["false_alarms"] <= 0.0101
    assert "a recall of 99% cannot be met" in warnings


def test_a_seed_gives_one_answer(train, noisy):
    first, again, other = (train(noisy[0], *RAW, "--seed", seed)[0] for seed in (1, 1, 2))
    assert first == again != other


def test_other_variables_are_kept_even_side_by_side(racklens, steps, thresholds):
    before = json.loads(thresholds.read_text())["variables"]["heat"]
    names = ["a", 'b "\\\t', "é"]
    with ThreadPoolExecutor(3) as pool:
        words = ["stage", "train", steps[0], "-o", thresholds, "--variable"]
        reports = list(pool.map(lambda name: racklens.ok(*words, name), names))
    assert all("false alarms" in report for report in reports)
    after = json.loads(thresholds.read_text())["variables"]
    assert (set(after), after["heat"]) == ({"heat", *names}, before)


def test_another_file_is_not_overwritten(racklens, steps, tmp_path):
    (tmp_path / "a.json").write_text('{"precious": 1}')
    complaint = racklens.refused("stage", "train", steps[0], "-o", tmp_path / "a.json")
    assert "not a file of thresholds" in complaint
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"precious": 1}']


@pytest.mark.parametrize("fill", ["nan", "1e20", "-999"])
def test_fill_values_are_passed_over(train, check, tmp_path, fill):
    holed = replaced(waves(), AT, float(fill))
    assert train(write_raw(tmp_path / "a", holed), *RAW, "--fill", fill)[1] == ""
    bad = write_raw(tmp_path / "b", changed(holed, (15, 6, 3), 0.5))
    checked = check(tmp_path / "a", bad, *RAW, "--thresholds", tmp_path / "t.json")
    assert [c.get("at") for c in checked] == [None, [15, 6, 3]]


def test_options_reach_the_file(train, steps, tmp_path):
    train(steps[0], "--detectors", "slom,temporal", "--periodic", "x,z", "--range", "0,inf")
    entry = json.loads((tmp_path / "t.json").read_text())["variables"]["field"]
    assert list(entry["limits"]) == ["range", "slom", "temporal"]
    assert (entry["periodic"], entry["low"], entry["high"]) == ([True, False, True], 0, "inf")


@pytest.mark.parametrize(
    ("kind", "shape", "is_doubted"),
    [
        ("f32", "20x14x10", False),
        ("f32", "10x14x20", True),
        ("f32", "2800", True),
        ("f64", "10x14x10", True),
        ("f32", "20x14x5", False),
    ],
)
def test_the_trained_size_in_another_shape_is_warned_of(
    racklens, train, noisy, tmp_path, kind, shape, is_doubted
):
    train(noisy[0], *RAW)
    size = math.prod(map(int, shape.split("x"))) * int(kind[1:]) // 8
    (tmp_path / "a").write_bytes(noisy[0].read_bytes()[:size])
    words = *[tmp_path / "a"] * 2, "--type", kind, "--shape", shape
    warning = f"'field' is {kind} {shape} here, but was f32 20x14x10 in training"
    for command in (["check"], ["feedback", "true-alarm"]):
        result = racklens.run("stage", *command, *words, "--thresholds", tmp_path / "t.json")
        assert result.stderr.count(warning) == is_doubted


def test_several_shapes_leave_none_on_record(train, steps, tmp_path):
    train(steps[0], write_npy(tmp_path / "a.npy", waves(), "<f4"), steps[1])
    assert "shape" not in json.loads((tmp_path / "t.json").read_text())["variables"]["field"]


def test_doubtful_data_is_warned_of(train, tmp_path):
    spiked = write_npy(tmp_path / "a.npy", changed(waves(), AT, 1e6))
    assert "far higher at 5,6,3" in train(spiked)[1]
    assert "one value throughout" in train(write_npy(spiked, [7] * math.prod(SHAPE)))[1]


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        ([], 1, "the value at 5,6,3 (fastest index first) is nan"),
        (["--fill=nan", "--range=0,3"], 1, "outside the given range"),
        (["--recall=99"], 2, "up to 100%"),
        (["--false-alarms=0"], 2, "above 0"),
        (["--range=1"], 2, "the least and the greatest"),
        (["--range=nan,1"], 2, "the least and the greatest"),
        (["--detectors=aid"], 2, "there is no detector 'aid'"),
        (["--periodic=0"], 2, "some of x,y,z"),
    ],
)
def test_refusals(racklens, tmp_path, words, status, complaint):
    path = write_npy(tmp_path / "a.npy", replaced(waves(), AT, math.nan))
    words = ["stage", "train", path, *words, "-o", tmp_path / "t.json"]
    assert complaint in racklens.refused(*words, status=status)
    assert not (tmp_path / "t.json").exists()
