"""The study's maps, with a row for each subreddit: as tables in the report, and as figures."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from hackles.analysis.enough import TOO_LITTLE
from hackles.analysis.study.drawing import GREY, label_of, new_figure
from hackles.analysis.study.results import Study, auc_grid, measure_grid
from hackles.schemas.models import Numbers

MOST_ROWS = 60


class Cell(NamedTuple):
    text: str
    ground: str
    ink: str
    bold: bool


class HeatMap(NamedTuple):
    columns: Sequence[str]
    rows: dict[str, list[Cell | None]]

    def html(self) -> str:
        head = "".join(f'<th scope="col">{escape(name)}</th>' for name in self.columns)
        body = "\n".join(
            f'<tr><th scope="row">{escape(name)}</th>{"".join(_html_cells(cells))}</tr>'
            for name, cells in self.rows.items()
        )
        table = f'<table class="map"><thead><tr><td></td>{head}</tr></thead>\n{body}</table>'
        return f'<div class="wide" tabindex="0">{table}</div>'

    def figure(self) -> Figure:
        figure = new_figure(0.9 + 0.2 * len(self.rows))
        axes = figure.subplots()
        for row, cells in enumerate(self.rows.values()):
            if not any(cells):
                axes.text(-0.3, row, TOO_LITTLE, va="center", color=GREY, fontsize=7)
            for column, cell in enumerate(cells):
                if cell:
                    axes.barh(row, 1, 1, column - 0.5, color=cell.ground)
                    style = {"color": cell.ink, "weight": "bold" if cell.bold else "normal"}
                    axes.text(column, row, cell.text, style, ha="center", va="center", fontsize=7)
        axes.set_xticks(range(len(self.columns)), [c.replace(" ", "\n") for c in self.columns])
        axes.set_yticks(range(len(self.rows)), list(self.rows))
        axes.set(xlim=(-0.5, len(self.columns) - 0.5), ylim=(len(self.rows) - 0.5, -0.5))
        axes.xaxis.tick_top()
        axes.tick_params(length=0, labelsize=6.5 if len(self.columns) > 10 else 8)
        axes.spines[:].set_visible(False)
        return figure


def measure_map(name: str, study: Study) -> HeatMap | None:
    return _map(study, *measure_grid(study, name), list(map(label_of, study.scores)), 0, "+z.3f")


def ablation_map(study: Study) -> HeatMap | None:
    values = auc_grid(study, study.sets)
    best = values == np.nan_to_num(values).max(1, keepdims=True)
    return _map(study, values, best, [name.replace("+", " + ") for name in study.sets], 0.5, ".3f")


def _map(
    study: Study, values: Numbers, bold: Numbers, columns: Sequence[str], centre: float, form: str
) -> HeatMap | None:
    if np.isnan(values := values[:MOST_ROWS]).all():
        return None
    reach = np.nanquantile(abs(values - centre), 0.98) + 1e-9

    # A column of tiny values, such as those of `abuse`, would be all zeros.
    forms = np.where(np.nan_to_num(abs(values)).mean(0) < 0.001, form.replace("3", "4"), form)

    def cell(value: float, is_bold: bool, form: str) -> Cell | None:
        if np.isnan(value):
            return None
        share = (value - centre) / reach
        ground = to_hex(colormaps["RdBu_r"](float(np.clip(0.5 + share / 2.6, 0, 1))))
        return Cell(format(value, form), ground, "#fff" if abs(share) > 0.8 else "#000", is_bold)

    lines = zip(study.shown.values(), values, bold, strict=False)
    return HeatMap(columns, {name: list(map(cell, *both, forms)) for name, *both in lines})


def _html_cells(cells: Sequence[Cell | None]) -> Iterator[str]:
    if not any(cells):
        yield f'<td class="none" colspan="{len(cells)}">{TOO_LITTLE}</td>'
        return
    for cell in cells:
        if not cell:
            yield '<td class="none">–</td>'
            continue
        text = f"<b>{cell.text}</b>" if cell.bold else cell.text
        yield f'<td style="background:{cell.ground};color:{cell.ink}">{text}</td>'
