"""The view of tasks: on recordings, and live on a simulated cluster."""

import csv
import io
import json
import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from server_process import Server
from simulated_trace import INPUT, T0_MS, TAIL, write_trace

sys.path.append(str(Path(__file__).parents[1] / "hadoop"))

from job_histories import REAL, History
from mock_cluster import Job, mock_cluster_fixture  # noqa: F401
from mock_hdfs import HANG_UP, Reply

TIMELINE = "Attempts by node"
BOARD, REPLAY = "**/api/v1/hadoop/board?*", "**/api/v1/hadoop/replay?*"
MARKUP = "<b>bold</b> <img src=x>"

# How many pixels of the timeline have each of those colours of the style sheet.
PIXELS = """(canvas, names) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const counts = new Map();
    for (let i = 0; i < data.length; i += 4) {
        const colour = data[i] << 16 | data[i + 1] << 8 | data[i + 2];
        counts.set(colour, (counts.get(colour) ?? 0) + 1);
    }
    const style = getComputedStyle(canvas);
    return names.map(n => counts.get(parseInt(style.getPropertyValue(`--${n}`).slice(1), 16)) ?? 0);
}"""
# The page's first look at the age of the data takes several requests, and may still be under way.
COUNT_POLLS = """() => {
    const plain = fetch;
    window.asked = 0;
    fetch = (url, options) => ((asked += url.includes("/hadoop/")), plain(url, options));
}"""
HIDE = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def hand_made():
    """The median map takes 10 s and reads 1,000 bytes. The last is 1.4 times as slow."""
    history = History(name=MARKUP, maps=5, reduces=1)
    usual = {"BYTES_READ": 1000, "MAP_OUTPUT_BYTES": 1800, "MAP_OUTPUT_MATERIALIZED_BYTES": 450}
    usual |= {"COMBINE_INPUT_RECORDS": 200, "COMBINE_OUTPUT_RECORDS": 50, f"mine.{MARKUP}": 7}
    history.run("m_000000_0", "a", 0, 8, 10, counters=usual)
    history.start("m_000001_0", "b", 0, locality="RACK_LOCAL")
    history.stop("m_000001_0", 4, error=f"broke at {MARKUP}")
    history.run("m_000001_1", "b", 5, 13, 15, counters=usual, locality="RACK_LOCAL")
    heavy = usual | {"BYTES_READ": 1900}
    history.run("m_000002_0", "c", 0, 25, 30, counters=heavy, locality="OFF_SWITCH")
    history.start("m_000003_0", "a", 11)
    history.run("m_000003_1", "b", 15, 23, 24, counters=usual, avatar="SPECULATIVE")
    history.stop("m_000003_0", 24, state="KILLED")
    history.run("m_000004_0", "d", 0, 13, 14, counters=usual)
    history.run("r_000000_0", "a", 30, 42, 45, 59, counters={"REDUCE_SHUFFLE_BYTES": 1500})
    history.events.sort(key=time_of)
    return history.finish(59)


def time_of(event):
    [fields] = event["event"].values()
    return fields.get("finishTime") or fields.get("startTime") or 0


def serve(racklens, folder, **settings):
    (folder / "hadoop.yaml").write_text(json.dumps({"version": 1, **settings}))
    return Server(racklens.path, folder / "store", "--hadoop", folder / "hadoop.yaml")


@pytest.fixture(scope="module")
def archive(racklens, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page_tasks")
    (folder / "hand.jhist").write_bytes(hand_made().encoded())
    (folder / "broken.jhist").write_text("<html>")
    write_trace(folder / "large.jsonl", 9900, 100)
    write_trace(folder / "small.jsonl", 60, 6)
    own = ["hand.jhist", "broken.jhist", "large.jsonl", "small.jsonl"]
    real = [str(path) for path in REAL.glob("*.jhist")]
    with serve(racklens, folder, recordings=own + real) as server:
        yield server


@pytest.fixture
def live(racklens, mock, tmp_path):
    blue = {"namenode": mock.namenode.url, "resourcemanager": mock.resourcemanager.url}
    blue |= {"history_server": mock.history.url, "interval": "50ms", "timeout": "10m"}
    blue |= {"points": ["bad=counter:mine.BAD"]}
    with serve(racklens, tmp_path, clusters={"blue": blue}) as server:
        yield server


@pytest.fixture
def job(mock):
    mock.hdfs.add("/in/a b%+<b>", blocks=[(11, ["worker0"]), (12, ["worker1"])])
    splits = [("hdfs://nn:8020/in/a b%+<b>", at, 100, ["worker0"]) for at in (0, 100)]
    job = Job(1, maps=2, reduces=1)
    job.about["name"] = MARKUP
    job.start("m_000000_0", "worker0", 1)
    return mock.submit(job, splits)


def row(visitor, task):
    return visitor.page.get_by_role("grid", name="Tasks").get_by_role("row").filter(has_text=task)


def listed(visitor):
    return visitor.page.get_by_role("grid", name="Tasks").locator("td.task")


def facts(within):
    names, texts = (
        within.locator(f".task-facts {tag}").all_text_contents() for tag in ("dt", "dd")
    )
    return dict(zip(names, texts, strict=True))


def tally(visitor):
    texts = visitor.page.locator(".tally button").all_text_contents()
    return {text.split()[1]: int(text.split()[0].replace(",", "")) for text in texts}


def pixels(visitor, *colours):
    visitor.settle()
    return visitor.plot(TIMELINE).locator("canvas").evaluate(PIXELS, colours)


def point_at(visitor, across, down):
    """By shares of the timeline's canvas."""
    visitor.plot(TIMELINE).scroll_into_view_if_needed()
    box = visitor.plot(TIMELINE).bounding_box()
    visitor.page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])


# Recordings


def test_a_history_shows_its_attempts_and_what_sets_them_apart(visitor, archive):
    visitor.open(archive, "tasks?recording=hand.jhist")
    expect(visitor.page.get_by_role("link", name=MARKUP)).to_contain_text("5 of 5")
    places = {"data-local": 4, "rack-local": 2, "remote": 1}
    assert tally(visitor) == places | dict.fromkeys(
        ["failed", "straggler", "skew", "speculative", "killed"], 1
    )
    assert all(pixels(visitor, "data_local", "rack_local", "remote", "reduce", "failure"))
    assert visitor.table("Maps")[1:3] == [
        ["m_000002_0", "30 s", "3×", "1,900 B", "1.9×", "450 B", "25 %"],  # noqa: RUF001
        ["m_000004_0", "14 s", "1.4×", "1,000 B", "1×", "450 B", "25 %"],  # noqa: RUF001
    ]
    assert visitor.table("Reduces")[1][:4] == ["r_000000_0", "12 s", "3 s", "14 s"]

    row(visitor, "m_000001").click()
    first, second = visitor.card("Task m_000001").get_by_role("listitem").all()
    expect(first).to_contain_text(f"broke at {MARKUP}")
    assert facts(second).items() >= {"map": "8 s", "sort": "2 s", "emitted": "1,800 B"}.items()
    second.get_by_text("6 counters").click()
    expect(second.get_by_text(f"mine.{MARKUP}")).to_be_visible()
    expect(visitor.page.locator("main img")).to_have_count(0)

    visitor.press("1 straggler")
    expect(listed(visitor)).to_have_text(["m_000002"])
    visitor.page.reload()
    expect(listed(visitor)).to_have_text(["m_000002"])
    expect(visitor.card("Task m_000001")).to_be_visible()


@pytest.mark.parametrize("name", ["troubled", "failed", "restarted", "uber"])
def test_a_real_history_has_the_outliers_that_the_command_finds(visitor, archive, racklens, name):
    words = "hadoop", "replay", REAL / f"{name}.jhist", "--at", "end"
    attempts = list(csv.DictReader(io.StringIO(racklens.ok(*words, "--format", "csv"))))
    table = racklens.ok(*words)
    visitor.open(archive, f"tasks?recording={name}.jhist")
    counts = tally(visitor)
    for trait in "straggler", "skew":
        assert counts[trait] == len(re.findall(rf"{trait} [\d.]+x", table))
    assert counts["speculative"] == sum(each["speculative"] == "yes" for each in attempts)
    for state in "failed", "killed":
        assert counts[state] == sum(each["state"] == state.upper() for each in attempts)
    assert counts["data-local"] == sum(each["locality"] == "data_local" for each in attempts)


def test_the_timeline_is_read_and_zoomed_by_pointer_and_by_keys(visitor, archive):
    visitor.open(archive, "tasks?recording=hand.jhist")
    plot, mouse = visitor.plot(TIMELINE), visitor.page.mouse
    readout = plot.locator(".readout")
    point_at(visitor, 0.9, 0.27)
    expect(readout).to_contain_text(re.compile("r_000000_0 on a 29 s.*shuffle 12 s.*merge 3 s"))
    point_at(visitor, 0.15, 0.5)
    mouse.down()
    point_at(visitor, 0.35, 0.5)
    mouse.up()
    assert pixels(visitor, "reduce") == [0]
    visitor.press("Whole job")
    assert pixels(visitor, "reduce") != [0]
    point_at(visitor, 0.9, 0.27)
    mouse.down()
    mouse.up()
    expect(visitor.card("Task r_000000")).to_be_visible()

    mouse.move(0, 0)
    for key, name in [("ArrowLeft", "r_000000_0"), ("Home", "m_000000_0"), ("ArrowDown", "1_1")]:
        plot.press(key)
        expect(readout).to_contain_text(name)
    plot.press("+")
    plot.press("+")
    assert pixels(visitor, "reduce") == [0]
    plot.press("Enter")
    expect(row(visitor, "m_000001")).to_have_attribute("aria-selected", "true")


def test_a_recording_is_scrubbed_and_played_with_its_moment_in_the_address(visitor, archive):
    page = visitor.page
    visitor.open(archive, f"tasks?recording=hand.jhist&at={T0_MS + 3000}")
    expect(row(visitor, "m_000000")).to_contain_text(re.compile("running.*3 s"))
    steps = page.evaluate("history.length")
    page.get_by_role("slider", name="Moment").fill("14000")
    expect(row(visitor, "m_000000")).to_contain_text("succeeded")
    expect(page).to_have_url(re.compile(f"at={T0_MS + 12000}"))
    page.get_by_role("slider").press("Home")
    expect(visitor.card("Job")).to_contain_text("Attempts0", ignore_case=True)
    visitor.box("Speed").select_option("100")
    visitor.press("Play")
    expect(page).to_have_url(re.compile(f"at={T0_MS + 59000}"))
    expect(row(visitor, "r_000000")).to_contain_text("succeeded")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert page.evaluate("history.length") == steps

    visitor.box("Source").select_option(label="broken.jhist")
    expect(page.get_by_role("alert")).to_contain_text("broken.jhist")
    expect(listed(visitor)).to_have_count(0)
    page.go_back()
    expect(listed(visitor)).to_have_count(6)


def test_a_scrub_asks_only_for_where_it_has_got_to(visitor, archive):
    page, held = visitor.page, []
    page.clock.install(time=0)
    visitor.open(archive, "tasks?recording=hand.jhist")
    page.clock.pause_at(10**6)  # Or the page might give up the request that is held.
    page.route(REPLAY, lambda route, _: held.append(route), times=1)
    for offset in range(20_000, 4000, -1000):
        page.get_by_role("slider").fill(str(offset))
    held[0].continue_()
    expect(row(visitor, "m_000000")).to_contain_text(re.compile("running.*3 s"))
    asked = re.findall(r"replay\S*at=(\d+)", " ".join(visitor.requests))
    assert asked == [str(T0_MS + 18_000), str(T0_MS + 3000)]


def test_ten_thousand_tasks_are_sorted_and_walked_with_few_rows(visitor, archive):
    visitor.open(archive, "tasks?recording=large.jsonl")
    grid = visitor.page.get_by_role("grid", name="Tasks")
    expect(grid).to_have_attribute("aria-rowcount", "10001")
    assert listed(visitor).count() < 40
    assert tally(visitor)["failed"] == len(range(3, 9900, 40))
    grid.press("End")
    expect(row(visitor, "r_000099")).to_be_visible()
    grid.press("ArrowUp")
    grid.press("Enter")
    expect(visitor.card("Task r_000098")).to_be_visible()
    visitor.press("elapsed", grid)
    expect(listed(visitor).first).to_have_text("r_000002")
    expect(row(visitor, "r_000002")).to_contain_text(re.compile("straggler.*skew"))


def test_a_map_leads_to_its_block_at_the_same_moment(visitor, archive):
    source = {"recording": "small.jsonl", "at": str(T0_MS + 9000)}
    visitor.open(archive, f"tasks?recording=small.jsonl&at={source['at']}")
    row(visitor, "m_000002").get_by_text("m_000002").click()
    visitor.follow("Input block 1073741827")
    assert visitor.address == ("hdfs", source | {"path": INPUT, "block": "1073741827"})
    visitor.follow("Tasks")
    assert visitor.address == ("tasks", source)
    visitor.open(archive, f"tasks?recording=small.jsonl&task=task_{TAIL}_m_000059")
    expect(row(visitor, "m_000059")).to_have_attribute("aria-selected", "true")


def test_a_server_without_hadoop_offers_neither_view(visitor, empty):
    visitor.open(empty, "tasks")
    assert "no Hadoop cluster or recording" in visitor.text
    expect(visitor.page.get_by_role("link", name=re.compile("Tasks|HDFS"))).to_have_count(0)


# Live


def test_a_job_is_followed_as_it_runs(visitor, mock, job, live):
    page = visitor.page
    visitor.open(live, "tasks")
    expect(row(visitor, "m_000000")).to_contain_text("running")
    job.change("m_000000_0", state="RUNNING", progress=40)
    job.start("m_000001_0", "worker2", 1)
    job.stop("m_000001_0", 5, state="FAILED", diagnostics=MARKUP)
    job.counters[""] = {"mine.BAD": 17}
    mock.nodes["worker2"] |= {"state": "UNHEALTHY", "healthReport": f"disk {MARKUP}"}
    expect(row(visitor, "m_000000")).to_contain_text("40%")
    expect(visitor.card("Site points")).to_contain_text("bad17")
    expect(visitor.card("NodeManagers")).to_contain_text(re.compile(f"2 of 3.*disk {MARKUP}"))
    row(visitor, "m_000001").get_by_text("m_000001").click()
    expect(visitor.card("Task m_000001")).to_contain_text(MARKUP)
    link = page.get_by_role("link", name="Input block 12")
    expect(link).to_have_attribute("href", "#/hdfs?path=/in/a%20b%25%2B%3Cb%3E&block=12")

    mock.submit(Job(2, maps=1, reduces=0))
    page.get_by_role("link", name=f"job_{Job(2, 0, 0).tail}").click()
    expect(listed(visitor)).to_have_text(["m_000000"])


def test_the_choice_of_a_cluster_filters_no_other_view(visitor, racklens, mock, tmp_path):
    clusters = {"blue": {"namenode": mock.namenode.url}}
    clusters["red"] = {"resourcemanager": mock.resourcemanager.url}
    with serve(racklens, tmp_path, clusters=clusters) as server:
        visitor.open(server, "tasks?cluster=red")
        expect(visitor.card("Source and services")).to_contain_text("HDFS is up")
        visitor.open(server, "tasks")
        visitor.box("Source").select_option(label="red")
        expect(visitor.card("Source and services")).to_contain_text("YARN is up")
        visitor.follow("HDFS")
        assert visitor.address == ("hdfs", {"hadoop": "red"})
        visitor.follow("Ask")
        assert visitor.address == ("ask", {})


def test_a_cluster_in_trouble_says_so_and_recovers(visitor, mock, job, live):
    visitor.open(live, "tasks")
    alerts = visitor.page.get_by_role("alert")
    expect(row(visitor, "m_000000")).to_be_visible()
    mock.resourcemanager.on["*"], mock.history.on["*"] = HANG_UP, Reply(b"<html><b>proxy</b>")
    mock.hdfs.totals["Safemode"] = "Safe mode is ON."
    troubles = ["HDFS is in safe mode", "YARN is down", "JobHistory gives garbled replies"]
    expect(alerts).to_contain_text(troubles)
    frozen = facts(visitor.card("Job"))
    for _ in range(2):
        visitor.page.wait_for_event("requestfinished")
    visitor.settle()
    assert facts(visitor.card("Job")) == frozen
    for trouble in mock.resourcemanager.on, mock.history.on, mock.hdfs.totals:
        trouble.clear()
    expect(alerts).to_have_count(0)
    expect(visitor.card("Source and services")).to_contain_text("YARN is up")


def test_replies_that_are_lost_late_or_of_another_board_do_no_harm(visitor, job, live):
    page, held = visitor.page, []
    page.clock.install()
    visitor.open(live, "tasks")
    expect(row(visitor, "m_000000")).to_contain_text("running")
    path = "/api/v1/hadoop/board?kinds=status,job,task,attempt"
    early = live.get(path).json
    job.stop("m_000000_0", 5)
    expect(row(visitor, "m_000000")).to_contain_text("succeeded")
    page.route(BOARD, lambda route, _: held.append(route))

    def next_request():
        """The page asks again only once it has dealt with the last reply."""
        while not held:
            page.clock.run_for(1000)
        return held.pop()

    gap = {"since": early["at_version"] + 10**6, "at_version": early["at_version"] + 10**7}
    request = next_request()
    for stray in early, early | gap, early | {"epoch": "another", "since": 1}:
        request.fulfill(json=stray)
        request = next_request()
        visitor.settle()
        assert "succeeded" in row(visitor, "m_000000").inner_text()
    job.start("m_000001_0", "worker1", 6)
    next_request().abort()  # The one before has had no reply at all.
    expect(page.get_by_role("alert")).to_contain_text("What is shown is from before")
    page.unroute(BOARD)
    expect(row(visitor, "m_000001")).to_contain_text("running")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_restarted_server_replaces_what_was_held(visitor, mock, job, live):
    page, old_url = visitor.page, live.url
    visitor.open(live, "tasks")
    expect(listed(visitor)).to_have_count(3)
    live.stop()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    mock.jobs.clear()
    mock.submit(Job(2, maps=1, reduces=0))
    live.start()

    def to_new_port(route):
        route.fulfill(response=route.fetch(url=route.request.url.replace(old_url, live.url)))

    page.route(BOARD, to_new_port)
    expect(listed(visitor)).to_have_count(1)
    expect(page.get_by_role("navigation", name="Hadoop jobs").get_by_role("link")).to_have_count(1)
    page.unroute_all(behavior="wait")


def test_a_hidden_tab_does_not_poll(visitor, job, live):
    page = visitor.page
    page.clock.install()
    visitor.open(live, "tasks")
    expect(row(visitor, "m_000000")).to_contain_text("running")
    page.evaluate(HIDE, True)
    page.evaluate(COUNT_POLLS)
    job.stop("m_000000_0", 5)
    for _ in range(5):
        page.clock.run_for(60_000)
    assert page.evaluate("asked") == 0
    page.evaluate(HIDE, False)
    expect(row(visitor, "m_000000")).to_contain_text("succeeded")
    assert page.evaluate("asked") > 0
