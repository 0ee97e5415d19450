"""Panels, variables and annotations on the official ClickHouse data source."""

from typing import Any

from grafana_foundation_sdk.builders import dashboard, table, timeseries
from grafana_foundation_sdk.builders.common import VizLegendOptions, VizTooltipOptions
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import common
from grafana_foundation_sdk.models import dashboard as models

PLUGIN = "grafana-clickhouse-datasource"
SOURCE = common.DataSourceRef(PLUGIN, "${datasource}")
DASHED_BASELINE = (
    models.MatcherConfig("byNames", options={"mode": "include", "names": ["baseline"]}),
    [
        models.DynamicConfigValue("custom.lineStyle", {"fill": "dash", "dash": [10, 10]}),
        models.DynamicConfigValue("color", {"mode": "fixed", "fixedColor": "gray"}),
    ],
)


class Sql(Builder[Any]):
    """The SDK has no builder for this data source's queries."""

    def __init__(self, sql: str, series: bool = False) -> None:
        self._sql, self._series = sql, series

    def build(self) -> dict[str, Any]:
        return {
            "refId": "A",
            "datasource": SOURCE,
            "editorType": "sql",
            "rawSql": _one_line(self._sql),
            "format": 0 if self._series else 1,
            "queryType": "timeseries" if self._series else "table",
            "pluginVersion": "4.20.0",  # without it, the query is migrated as one of version 3
        }


def _one_line(sql: str) -> str:
    return " ".join(sql.split())


def board(name: str, title: str, since: str) -> dashboard.Dashboard:
    others = dashboard.DashboardLink("Hackles").type(models.DashboardLinkType.DASHBOARDS)
    others.build().placement = None  # type: ignore[assignment]  # the default hides the links
    return (
        dashboard.Dashboard(f"Hackles: {title}")
        .uid(f"hackles-{name}")
        .tags(["hackles"])
        .time(f"now-{since}", "now")
        .refresh("1m")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .link(others.tags(["hackles"]).include_vars(True))
        .with_variable(dashboard.DatasourceVariable("datasource").label("Store").type(PLUGIN))
    )


def lines(title: str, about: str, sql: str, span: int = 12, every: str = "10m") -> timeseries.Panel:
    legend = VizLegendOptions().show_legend(True).placement(common.LegendPlacement.BOTTOM)
    return (
        timeseries.Panel()
        .title(title)
        .description(about)
        .datasource(SOURCE)
        .with_target(Sql(sql, series=True))
        .span(span)
        .height(9)
        .interval(every)
        .max_data_points(200)
        .span_nulls(False)
        .legend(legend.display_mode(common.LegendDisplayMode.LIST))
        .tooltip(VizTooltipOptions().mode(common.TooltipDisplayMode.MULTI))
    )


def bars(title: str, about: str, sql: str, every: str = "10m") -> timeseries.Panel:
    panel = lines(title, about, sql, every=every)
    return panel.draw_style(common.GraphDrawStyle.BARS).fill_opacity(70).min(0)


def grid(title: str, about: str, sql: str, span: int = 12, height: int = 11) -> table.Panel:
    panel = table.Panel().title(title).description(about).datasource(SOURCE)
    return panel.with_target(Sql(sql)).span(span).height(height)


def queried(name: str, sql: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(name)
        .label(name.title())
        .datasource(SOURCE)
        .query(_one_line(sql))
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
    )


def choice(name: str, label: str, *values: str) -> dashboard.CustomVariable:
    first = models.VariableOption(True, values[0], values[0])
    return dashboard.CustomVariable(name).label(label).values(",".join(values)).current(first)


def marks(name: str, colour: str, sql: str) -> dashboard.AnnotationQuery:
    query = dashboard.AnnotationQuery().name(name).datasource(SOURCE).target(Sql(sql))
    return query.enable(True).icon_color(colour)
