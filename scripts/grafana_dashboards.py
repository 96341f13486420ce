"""Writes a Grafana dashboard for each built-in analysis.

    python -m scripts.grafana_dashboards build/racklens share/grafana/dashboards

The columns come from answering each on the tests' centre, which lacks nothing.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.builders import common, dashboard, heatmap, stat, table, timeseries
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.cog.runtime import UnknownDataquery
from grafana_foundation_sdk.models import common as common_models
from grafana_foundation_sdk.models import dashboard as models

from tests.analyses.small_centre import write_centre

Json = dict[str, Any]
PanelBuilder = table.Panel | timeseries.Panel | heatmap.Panel | stat.Panel

SOURCE = models.DataSourceRef("yesoreyeram-infinity-datasource", "racklens")
FILTERS = ["cluster", "job", "user", "node"]
TYPES = {"text": "string", "time": "timestamp", "number": "number", "integer": "number"}
UNITS = {"percent": "percent", "GiB": "gbytes", "MiB": "mbytes", "GB": "decgbytes", "MB/s": "MBs"}
LONG_RANGES = {"billing": "now-90d", "waste": "now-7d"}
# Where a cell of each column leads, and the variable that it sets there.
LINKS = {
    "job": (["job", "job-memory", "job-metric", "lustre-breakdown"], "job"),
    "user": (["waste", "system-memory"], "user"),
    "node": (["system-memory"], "node"),
    "peak_node": (["system-memory"], "node"),
}


class Infinity(Builder[UnknownDataquery]):
    """A query of the Infinity data source, for which Grafana has no builder."""

    def __init__(self, analysis: str, panel: Json, variables: list[str]) -> None:
        arguments = {
            "panel": panel["name"],
            "format": "records",
            "from": "${__timeFrom}",
            "to": "${__timeTo}",
            **{name: f"${{{name}}}" for name in variables},
        }
        is_over_time = panel["charts"][0] in ("lines", "heatmap")
        self.query = {
            "refId": "A",
            "type": "json",
            "source": "url",
            "parser": "backend",
            "format": "timeseries" if is_over_time else "table",
            "url": f"/api/v1/report/{analysis}",
            "url_options": {
                "method": "GET",
                "params": [{"key": key, "value": value} for key, value in arguments.items()],
            },
            "root_selector": "",
            "columns": [
                {"selector": each["name"], "text": each["name"], "type": type_of(each)}
                for each in panel["answer"]["columns"]
            ],
        }

    def build(self) -> UnknownDataquery:
        return UnknownDataquery(self.query)


def type_of(column: Json) -> str:
    """A key labels a series, even if it is a number."""
    return "string" if column.get("key") and column["type"] != "time" else TYPES[column["type"]]


def chart_of(kind: str) -> PanelBuilder:
    if kind == "lines":
        return timeseries.Panel().span(12)
    if kind == "heatmap":
        return heatmap.Panel().span(12).calculate(False)
    if kind == "racks":
        scale = dashboard.FieldColor().mode(models.FieldColorModeId.CONTINUOUS_GR_YL_RD)
        return (
            stat.Panel()
            .span(24)
            .reduce_options(common.ReduceDataOptions().values(True).limit(1000).fields("/^mean$/"))
            .color_mode(common_models.BigValueColorMode.BACKGROUND)
            .color_scheme(scale)
        )
    return table.Panel().span(12)


def links_from(column: str) -> list[Json]:
    targets, variable = LINKS[column]
    value = "${__value.raw:percentencode}"
    ends = f"?${{__url_time_range}}&${{cluster:queryparam}}&var-{variable}={value}"
    return [{"title": name, "url": f"/d/racklens-{name}{ends}"} for name in targets]


def panel_of(analysis: str, panel: Json, kind: str, variables: list[str]) -> PanelBuilder:
    built = chart_of(kind)
    built.title(panel["title"]).description(panel["about"] or "").height(9).datasource(SOURCE)
    built.with_target(Infinity(analysis, panel, variables))
    for column in panel["answer"]["columns"]:
        name, units = column["name"], column["units"]
        if units and "metric" not in variables:  # whose units the user chooses
            unit = models.DynamicConfigValue("unit", UNITS.get(units, f"suffix: {units}"))
            built.override_by_regexp(f"^{name}( .*)?$", [unit])
        if name in LINKS and column["type"] == "text" and isinstance(built, table.Panel):
            built.override_by_name(name, [models.DynamicConfigValue("links", links_from(name))])
    return built


def dashboard_of(report: Json, parameters: str) -> dashboard.Dashboard:
    name = report["name"]
    own = dict(each.split("=") for each in parameters.split())
    variables = {**dict.fromkeys(FILTERS, ""), **own}
    others = dashboard.DashboardLink("Analyses").type(models.DashboardLinkType.DASHBOARDS)
    built = (
        dashboard.Dashboard(report["title"])
        .uid(f"racklens-{name}")
        .description(report["about"] or "")
        .tags(["racklens"])
        .time(LONG_RANGES.get(name, "now-24h" if "job" in own else "now-1h"), "now")
        .link(others.tags(["racklens"]).as_dropdown(True).keep_time(True).include_vars(True))
    )
    for variable, default in variables.items():
        current = models.VariableOption(text=default, value=default)
        built.with_variable(
            dashboard.TextBoxVariable(variable).default_value(default).current(current)
        )
    shown = [(panel, kind) for panel in report["panels"] for kind in panel["charts"]]
    for number, (panel, kind) in enumerate(shown, 1):
        built.with_panel(panel_of(name, panel, kind, list(variables)).id(number))
    return built


def main(program: str, folder: Path) -> None:
    def answer(*words: object) -> Any:
        command = [program, "report", "--format=json", *map(str, words)]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as none:
        catalog = write_centre(Path(scratch))
        for name, _, parameters in answer("--analyses", none)["rows"]:
            report = answer(name, "--job=2", "--catalog", catalog, "--analyses", none)
            text = JSONEncoder(sort_keys=True).encode(dashboard_of(report, parameters).build())
            (folder / f"{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
