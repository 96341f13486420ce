"""Ask, and the route that tells it what to offer."""

import os
import subprocess
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from server_process import Server


def test_a_question_is_put_together_from_what_has_an_answer(visitor, centre):
    visitor.open(centre, "ask")
    visitor.pick("Add a value", "power")
    visitor.pick("Add a dimension", "node")
    assert visitor.column("Answer", "power (W)") == ["50", "200", "400", "800", "100"]
    assert "node" not in visitor.options("Add a dimension")

    visitor.box("Summary of power").select_option("max(power)")
    visitor.box("Units of max(power)").fill("kW")
    visitor.page.keyboard.press("Enter")
    visitor.pick("Add a test", "user")
    visitor.pick("Which user", "ann")
    assert visitor.table("Answer") == [
        ["node", "max(power) (kW)"],
        ["n01", "0.200"],
        ["n02", "0.400"],
    ]
    assert visitor.address == ("ask", {"value": "max(power):kW", "by": "node", "where": "user=ann"})

    visitor.press("Remove user=ann")
    visitor.settle()
    assert len(visitor.column("Answer", "node")) == 5
    visitor.page.go_back()
    visitor.settle()
    assert visitor.column("Answer", "node") == ["n01", "n02"]


def test_the_notes_and_the_plan_are_the_servers(visitor, centre):
    words = ["energy", "--by", "user"]
    visitor.open(centre, "ask?value=energy&by=user&from=all")
    notes = visitor.card("How far to trust it").get_by_role("listitem").all_inner_texts()
    assert notes and notes == centre.ask(*words).json["notes"]

    steps = centre.ask(*words, route="/api/v1/plan").json["steps"]
    plan = visitor.card("Plan")
    expect(plan.locator("svg rect")).to_have_count(len(steps))
    expect(plan.locator("svg path")).to_have_count(sum(len(set(s.get("in", []))) for s in steps))
    expect(plan.locator("svg text").first).to_contain_text("read ")


@pytest.mark.parametrize("test", ["job_name=<b>", "user!=it's $(echo x) `y` *", "user===cat"])
def test_the_command_gives_the_same_answer_in_a_shell(racklens, visitor, centre, test):
    visitor.open(centre, f"ask?value=count(node)&by=job&where={quote(test)}")
    shown = visitor.table("Answer")
    environment = {"PATH": f"{racklens.path.parent}:{os.defpath}", "RACKLENS_TOKEN": centre.token}
    command = visitor.card("The same as a command").locator("pre").inner_text()
    printed = subprocess.check_output(
        f"{command} --format csv", shell=True, text=True, env=os.environ | environment
    )
    assert ["3", "1"] in shown
    assert [line.split(",") for line in printed.splitlines()] == shown


@pytest.mark.parametrize(
    ("question", "charts"),
    [
        ("value=power&by=time,node", ["Lines", "Heat map"]),
        ("value=power&by=rack", ["Bars", "Racks", "Table"]),
        ("value=power&by=user", ["Bars", "Table"]),
    ],
)
def test_the_charts_fit_the_answer(visitor, centre, question, charts):
    visitor.open(centre, f"ask?{question}")
    switch = visitor.card("Answer").get_by_role("group", name="Show as")
    assert switch.get_by_role("button").all_inner_texts() == charts
    expect(switch.get_by_role("button", pressed=True)).to_have_text(charts[0])


def test_errors_and_empty_answers_say_what_to_do(visitor, centre):
    visitor.open(centre, "ask?value=powr")
    expect(visitor.page.get_by_role("alert")).to_contain_text("Did you mean 'power'?")
    visitor.open(centre, "ask?value=power&by=node&from=-1h")
    assert "Nothing matches in this range of time." in visitor.text
    visitor.follow("Look at all the data")
    assert len(visitor.column("Answer", "node")) == 5


def test_a_slow_reply_never_lands_on_a_newer_one(visitor, centre):
    page, held = visitor.page, []
    # As though the reply were already on its way, and so past cancelling.
    page.add_init_script(
        "const real = fetch; fetch = (url, options) => real(url, {...options, signal: null})"
    )
    visitor.open(centre, "ask?value=power")
    page.route("**/query?value=power&by=node*", lambda route, _: held.append(route))
    with page.expect_request(lambda request: "/query?" in request.url):
        page.evaluate("location.hash = '/ask?value=power&by=node'")
    visitor.open(centre, "ask?value=power&by=rack")
    with page.expect_request_finished(lambda request: "/query?" in request.url):
        held[0].continue_()
    visitor.settle()
    assert visitor.column("Answer", "rack") == ["r1", "r2"]


def test_a_question_by_keyboard_alone(visitor, centre):
    page = visitor.page
    visitor.open(centre, "ask")
    page.keyboard.press("Tab")
    expect(visitor.box("Add a value")).to_be_focused()
    page.keyboard.type("ener")
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_contain_text(
        "energy"
    )
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_have_text("time")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    visitor.settle()
    assert visitor.address == ("ask", {"value": "energy", "by": "account"})
    assert visitor.column("Answer", "account") == ["chemistry", "physics"]


CATALOG = """
datasets:
  jobs:
    path: unread.csv
    columns:
      j: {domain: job}
      u: {value: user}
      n: {domain: node, as: list}
      s: {domain: time, as: start}
      e: {domain: time, as: end}
  bmc:
    path: unread.csv
    columns: {t: {domain: time}, n: {domain: node}, w: {value: power}, f: {value: fan_speed}}
  other_bmc:
    path: unread.csv
    columns: {t: {domain: time}, n: {domain: node}, f: {value: fan_speed}}
  air:
    path: unread.csv
    columns: {r: {domain: rack}, h: {value: humidity}}
"""


@pytest.fixture(scope="module")
def unreadable(racklens, tmp_path_factory):
    """Its racks reach no job, its fans are a tie, and to read a row would fail."""
    folder = tmp_path_factory.mktemp("unreadable")
    (folder / "c.yaml").write_text(CATALOG)
    with Server(racklens.path, folder / "store", "--catalog", folder / "c.yaml") as server:
        yield server


def test_the_page_offers_only_those_choices(visitor, unreadable):
    visitor.open(unreadable, "ask?by=rack&from=all")
    assert visitor.options("Add a value") == ["humidity", "count(rack)"]
    visitor.open(unreadable, "ask?value=power&from=all")
    assert visitor.options("Add a dimension") == ["time", "job", "node", "user"]


def test_choices_are_planned_beneath_the_scope_and_read_no_rows(unreadable):
    def choices(search, **options):
        reply = unreadable.get(f"/api/v1/choices?{search}", **options).json
        return reply | {"values": {value["name"] for value in reply["values"]}}

    assert unreadable.ask("power").status == 500
    everyone = choices("")
    assert {"power", "energy", "rate(energy)", "humidity"} <= everyone["values"]
    assert "fan_speed" not in everyone["values"]
    assert "fan_speed" in choices("using=bmc")["values"]
    assert everyone["by"] == ["time", "job", "node", "rack", "user"]
    assert choices("value=humidity")["by"] == choices("value=humidity")["where"] == ["rack"]
    assert choices("value=e=energy:kWh&by=time")["summaries"] == {
        "energy": ["sum(energy)", "count(energy)", "coverage(energy)"]
    }

    ann = choices("", token=unreadable.add_token("ann", "read:user=ann"))
    assert everyone["values"] - ann["values"] == {"humidity", "count(rack)"}
    assert "rack" not in ann["by"] + ann["where"]
    assert unreadable.get("/api/v1/choices?value=powr").status == 400
    assert unreadable.get("/api/v1/choices?value=power&sql=SELECT+1").status == 400
