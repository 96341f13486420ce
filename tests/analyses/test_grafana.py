"""What Grafana's plugins would send, replayed against a server."""

import json
import re
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from small_centre import START_S

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "share/grafana/dashboards"
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))}
GRAFANA = "/api/v1/grafana/"
RANGE = {"from": "2024-03-31T23:00:00.000Z", "to": "2024-04-01T01:00:00.000Z", "raw": {}}


def variables_of(dashboard):
    return {each["name"]: each["current"]["value"] for each in dashboard["templating"]["list"]}


def test_the_dashboards_are_those_of_todays_analyses(racklens, tmp_path):
    python = ROOT / ".deps/bench-venv/bin/python"
    if not python.exists():
        pytest.skip("./run lint installs Grafana's builders")
    command = [python, "-m", "scripts.grafana_dashboards", racklens.path, tmp_path]
    subprocess.run(command, check=True, cwd=ROOT)
    assert {path.stem: json.loads(path.read_text()) for path in tmp_path.iterdir()} == DASHBOARDS


@pytest.mark.parametrize("name", DASHBOARDS)
def test_each_panel_gets_the_columns_that_it_selects(server, name):
    values = variables_of(DASHBOARDS[name])
    values |= {"__timeFrom": START_S * 1000, "__timeTo": (START_S + 7200) * 1000}
    values |= {"job": "1"} if name.startswith("job") or name == "lustre-breakdown" else {}
    for panel in DASHBOARDS[name]["panels"]:
        (target,) = panel["targets"]
        arguments = {
            each["key"]: re.sub(r"\$\{(\w+)\}", lambda match: str(values[match[1]]), each["value"])
            for each in target["url_options"]["params"]
        }
        records = server.get(f"{target['url']}?{urlencode(arguments)}").json
        assert list(records[0]) == [column["selector"] for column in target["columns"]]
        if target["format"] == "timeseries":
            times = [record["time"] for record in records]
            assert times == sorted(times)


def test_each_link_leads_to_a_dashboard_with_that_variable():
    urls = set(re.findall(r'"url": "(/d/[^"]+)"', json.dumps(DASHBOARDS)))
    assert len(urls) == 7
    for url in map(urlsplit, urls):
        (variable,) = parse_qs(url.query)
        target = DASHBOARDS[url.path.removeprefix("/d/racklens-")]
        assert variable.removeprefix("var-") in variables_of(target)


def test_the_manuals_request_for_infinity(server):
    route = re.search(r"/api/v1/query\S+", (ROOT / "docs/grafana.md").read_text())[0]
    route = route.replace("${__timeFrom}", f"{START_S}000").replace("${__timeTo}", RANGE["to"])
    first = {"time": "2024-03-31T23:00:00Z", "rack": "r1", "sum(power)": 600}
    assert server.get(route).json[0] == first


def query(server, *targets, token=None, **more):
    body = {"panelId": 1, "range": RANGE, "intervalMs": 1000, "targets": targets, **more}
    return server.request("POST", GRAFANA + "query", body, token=token)


def test_the_connection_is_tested_with_its_token(server):
    for path in (GRAFANA, GRAFANA.rstrip("/")):
        assert (server.get(path).status, server.get(path, token="").status) == (200, 401)


def test_every_panel_is_a_metric(server):
    metrics = {each["value"]: each for each in server.request("POST", GRAFANA + "metrics", {}).json}
    assert {name.split("/")[0] for name in metrics} == set(DASHBOARDS)
    payloads = metrics["waste/cores_by_job"]["payloads"]
    assert {"name": "top", "type": "input", "placeholder": "10"} in payloads


def test_series_and_tables(server):
    lines = {"job": 1, "every": "1h", "metric": "power"}
    reply = query(
        server,
        {"target": "job-metric/nodes", "refId": "A", "payload": lines},
        {"target": "waste/cores_by_user", "refId": "B", "payload": {"user": ["ann", "bob"]}},
        {"target": "nothing", "hide": True},
        {"refId": "D"},
    )
    hours = [START_S * 1000, (START_S + 3600) * 1000]
    first, second, table = reply.json
    assert first == {
        "target": "n01 value (W)",
        "refId": "A",
        "datapoints": [[200, t] for t in hours],
    }
    assert second["datapoints"] == [[400, t] for t in hours]
    assert table["columns"][:2] == [
        {"text": "user", "type": "string"},
        {"text": "idle (h)", "type": "number"},
    ]
    assert (table["type"], table["rows"]) == ("table", [["ann", 6, 8, 75], ["bob", 0, 12, 0]])


def test_filters_the_range_and_the_tokens_scope_apply(server, bob):
    def jobs(**options):
        (table,) = query(server, {"target": "system-memory/fullest_jobs"}, **options).json
        return [row[0] for row in table["rows"]]

    assert jobs(filters=[{"key": "user", "operator": "=", "value": "ann"}]) == ["1"]
    assert jobs(range={**RANGE, "from": "2024-04-01T00:40:00.000Z"}) == ["2", "3"]
    assert jobs(token=bob) == ["2"]


def test_a_variable_lists_members(server, bob):
    def members(**options):
        body = {"payload": {"target": "user"}, "range": RANGE}
        return server.request("POST", GRAFANA + "variable", body, **options).json

    assert [each["__value"] for each in members()] == ["=cat", "ann", "bob"]
    assert members(token=bob) == [{"__text": "bob", "__value": "bob"}]


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("query", "[", 400),
        ("query", {}, 400),
        ("query", {"targets": [{}] * 27}, 400),
        ("query", {"targets": [{"target": "waste"}]}, 400),
        ("query", {"targets": [{"target": "../x"}]}, 404),
        ("query", {"targets": [{"target": "job/facts", "payload": {"job": {}}}]}, 400),
        ("query", {"targets": [{"target": "job/facts", "payload": {"job": "99"}}]}, 422),
        ("query", {"targets": [{"target": "job/facts"}], "filters": [{"operator": "<"}]}, 400),
        (
            "query",
            {"targets": [{"target": "job/facts"}], "filters": [{"operator": "=", "value": "1"}]},
            400,
        ),
        ("variable", {}, 400),
        ("variable", {"payload": {"target": "--sql=SELECT 1"}}, 400),
    ],
)
def test_refusals(server, route, body, status):
    assert server.request("POST", GRAFANA + route, body).status == status


def test_an_answer_too_large_to_draw_is_refused(server, folder):
    file = folder / "large.yaml"
    file.write_text("panels: {p: {ask: power, sql: SELECT * FROM range(250001)}}")
    try:
        reply = query(server, {"target": "large"})
    finally:
        file.unlink()
    assert (reply.status, reply.json["message"]) == (422, "the answer has more than 250000 cells")
