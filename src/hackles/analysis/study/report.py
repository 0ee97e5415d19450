"""Writes the study's folder: the report, its figures and its tables."""

from html import escape
from importlib.resources import files
from itertools import count
from pathlib import Path
from string import Template

from hackles.analysis.study import findings
from hackles.analysis.study.figures import MOST_ROWS, draw_all
from hackles.analysis.study.results import Part, Study
from hackles.analysis.study.tables import write_results, write_tables

_CAPTIONS = {
    "discussion-tone": "Discussion tone: the mean score of a discussion’s comments. Lines mark "
    "the means; the highest 1% is left off.",
    "emotion-gap": "The emotion gap.",
    "emotion-gap-map": "The emotion gap of comments, by subreddit. Bold: the interval "
    "leaves out zero.",
    "discussion-gap-map": "The emotion gap of discussions, by subreddit.",
    "impact": "Emotional impact, pooled, with 95% intervals.",
    "impact-map": "Emotional impact by position, by subreddit. Bold: the interval leaves out zero.",
    "ablation": "Each feature set.",
    "ablation-map": "ROC-AUC by subreddit and feature set, with the paper’s folds. Bold: the best.",
    "auc-and-removal": "ROC-AUC against moderation. Each pair of dots is a subreddit.",
}


def write_study(study: Study, out: Path) -> None:
    for name in ("tables", "figures"):
        (out / name).mkdir(parents=True, exist_ok=True)
    write_results(study, out / "results.json")
    write_tables(study, out / "tables")
    fields, numbers = {"dataset_table": _dataset(study)}, count(1)
    for name, svg in draw_all(study).items():
        path, caption = out / "figures" / f"{name}.svg", escape(_CAPTIONS[name])
        path.unlink(missing_ok=True)
        if svg:
            path.write_text(svg, "utf-8")
        if name.endswith("-map") and len(study.subreddits) > MOST_ROWS:
            caption += f" The {MOST_ROWS} largest are drawn; the tables have all."
        why = "Too little data" if study.ablated or name[0] != "a" else "No ablation was run"
        picture = (
            svg[svg.index("<svg") :] if svg else f'<p class="missing">{why} for this figure.</p>'
        )
        fields[name.replace("-", "_") + "_figure"] = (
            f"<figure>{picture}<figcaption><b>Figure {next(numbers)}.</b> {caption}"
            "</figcaption></figure>"
        )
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


def _dataset(study: Study) -> str:
    def row(name: str, part: Part) -> str:
        one, share = part.dataset, part.dataset["share_controversial"]
        cells = (
            *(f"{one['discussions']:,}", f"{one['comments']:,}", f"{one['mean_length']:.1f}"),
            *("no flags" if share is None else f"{share:.1%}", f"{one['share_removed']:.1%}"),
        )
        return f"<tr><th>{escape(name)}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"

    rows = [row(f"r/{name}", part) for name, part in study.subreddits.items()]
    return "\n".join([*rows, row("All", study.pooled)])
