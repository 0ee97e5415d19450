"""Expands a dashboard's queries as Grafana and its ClickHouse data source would."""

import re

from hackles.app.grafana.boards import dashboards


def queries(dashboard):
    """The kind, title and SQL of each variable, annotation and panel."""
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            yield "variable", variable["name"], variable["query"]
    for annotation in dashboard["annotations"]["list"]:
        yield "annotation", annotation["name"], annotation["target"]["rawSql"]
    for panel in dashboard["panels"]:
        (target,) = panel["targets"]
        assert target["format"] == {"timeseries": 0, "table": 1}[panel["type"]]
        yield panel["type"], panel["title"], target["rawSql"]


def expand(dashboard, sql, start, end, interval=600, **chosen):
    variables = {
        v["name"]: v.get("current", {}).get("value") for v in dashboard["templating"]["list"]
    }
    variables |= {name: value for name, value in chosen.items() if name in variables}
    sql = re.sub(r"\$\{(\w+):singlequote\}", lambda name: f"'{variables[name[1]]}'", sql)
    macros = {"fromTime": f"toDateTime({start})", "toTime": f"toDateTime({end})"}
    macros["interval_s"] = str(interval)
    sql = re.sub(r"\$__(\w+)", lambda name: macros[name[1]], sql)
    assert "$" not in sql
    return sql


BOARDS = dashboards()
