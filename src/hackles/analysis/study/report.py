"""Writes the study's folder: the report, its figures and its tables."""

from collections.abc import Callable
from functools import partial
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from matplotlib.figure import Figure

from hackles.analysis.study import figures, findings, maps
from hackles.analysis.study.drawing import svg_of
from hackles.analysis.study.results import Part, Study
from hackles.analysis.study.tables import write_results, write_tables

_CAPTIONS = {
    "discussion-tone": "Discussion tone: the mean score of a discussion’s comments. Lines mark "
    "the means; the highest 1% is left off.",
    "emotion-gap": "The gap, for each score.",
    "emotion-gap-map": "The emotion gap of comments, by subreddit. Bold: the interval "
    "leaves out zero.",
    "discussion-gap-map": "The emotion gap of discussions, by subreddit.",
    "impact": "Emotional impact, pooled, with 95% intervals.",
    "impact-map": "Emotional impact by position, by subreddit. Bold: the interval leaves out zero.",
    "ablation": "Each feature set.",
    "ablation-map": "ROC-AUC by subreddit and feature set, with the paper’s folds. Bold: the best.",
    "auc-and-removal": "ROC-AUC against moderation. Each pair of dots is a subreddit.",
}
_CHARTS: dict[str, Callable[..., Figure | None]] = {
    "discussion-tone": figures.tone_distributions,
    "emotion-gap": figures.gaps,
    "impact": figures.impacts,
    "ablation": figures.ablation_means,
    "auc-and-removal": figures.auc_and_removal,
}
_MAPS: dict[str, Callable[[Study], maps.HeatMap | None]] = {
    "emotion-gap-map": partial(maps.measure_map, "emotion_gap"),
    "discussion-gap-map": partial(maps.measure_map, "discussion_gap"),
    "impact-map": partial(maps.measure_map, "emotional_impact"),
    "ablation-map": maps.ablation_map,
}


def write_study(study: Study, out: Path) -> None:
    for name in ("tables", "figures"):
        (out / name).mkdir(parents=True, exist_ok=True)
    write_results(study, out / "results.json")
    write_tables(study, out / "tables")
    fields = {"dataset_table": _dataset(study)}
    for number, (name, caption) in enumerate(_CAPTIONS.items(), 1):
        path = out / "figures" / f"{name}.svg"
        path.unlink(missing_ok=True)
        if not (picture := _picture(study, name, path)):
            why = "Too little data" if study.ablated or name[0] != "a" else "No ablation was run"
            picture = f'<p class="missing">{why} for this figure.</p>'
        if name in _MAPS and len(study.subreddits) > maps.MOST_ROWS:
            caption += f" The {maps.MOST_ROWS} largest are drawn; the tables have all."
        fields[name.replace("-", "_") + "_figure"] = (
            f"<figure>{picture}<figcaption><b>Figure {number}.</b> {escape(caption)}"
            "</figcaption></figure>"
        )
    fields["hostility"] = "\n".join(f"<p>{escape(said)}</p>" for said in findings.hostility(study))
    for say in (
        findings.data,
        findings.gap,
        findings.impact,
        findings.prediction,
        findings.moderation,
    ):
        fields[say.__name__] = escape(say(study))
    template = Template(files(__package__).joinpath("report.html").read_text("utf-8"))
    (out / "report.html").write_text(template.substitute(fields, seed=study.choices.seed), "utf-8")


def _picture(study: Study, name: str, path: Path) -> str | None:
    """Saves the figure. The report gets a form of it that can be read on a phone too."""
    if name in _MAPS:
        if heat_map := _MAPS[name](study):
            path.write_text(svg_of(heat_map.figure) or "", "utf-8")
        return heat_map.html() if heat_map else None
    wide, narrow = (svg_of(partial(_CHARTS[name], study, narrow=n)) for n in (False, True))
    if not (wide and narrow):
        return None
    path.write_text(wide, "utf-8")
    forms = {"on-desk": wide, "on-phone": narrow}
    return "".join(f'<div class="{k}">{svg[svg.index("<svg") :]}</div>' for k, svg in forms.items())


def _dataset(study: Study) -> str:
    def row(name: str, part: Part) -> str:
        one, share = part.dataset, part.dataset["share_controversial"]
        cells = (
            *(f"{one['discussions']:,}", f"{one['comments']:,}", f"{one['mean_length']:.1f}"),
            *("no flags" if share is None else f"{share:.1%}", f"{one['share_removed']:.1%}"),
        )
        return f"<tr><th>{escape(name)}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"

    rows = [row(study.shown[name], part) for name, part in study.subreddits.items()]
    return "\n".join([*rows, row("All", study.pooled)])
