"""The study's results in sentences."""

from math import isnan

import numpy as np
from scipy.stats import spearmanr

from hackles.analysis.enough import RULE
from hackles.analysis.study.results import Study, hostility_gain, mean_auc, measure_grid
from hackles.formatting import counted, listed
from hackles.schemas.emotions import ANGER, EMOTIONS

_MOST_NAMED = 8


def data(study: Study) -> str:
    total, choices = study.pooled.dataset, study.choices
    text = (
        f"We study {counted(total['comments'], 'comment')} in "
        f"{counted(total['discussions'], 'discussion')} from "
        f"{counted(len(study.subreddits), 'subreddit')}, after dropping discussions with fewer "
        f"than {counted(choices.min_comments, 'comment')}"
    )
    if choices.max_discussions:
        text += f" and sampling at most {choices.max_discussions:,} from each subreddit"
    if not total["labelled"]:
        return f"{text}. {shortage(study)}"
    return (
        f"{text}. Reddit’s flag is known for {total['labelled']:,} of them, and "
        f"{total['share_controversial']:.1%} of those are controversial. A discussion is "
        f"controversial if it has {choices.controversial_from:,} or more such comments, as "
        f"{total['controversial_discussions']:,} do. {shortage(study)}"
    ).strip()


def shortage(study: Study) -> str:
    """What is missing from the results, for lack of data. Empty if nothing is."""
    if not study.pooled.dataset["labelled"]:
        return (
            "No comment has a usable controversial flag, so nothing could be compared. That takes "
            "Reddit’s field `controversiality`, read a day or more after posting."
        )
    parts = study.subreddits.items()
    few = [study.shown[n] for n, part in parts if isnan(part.measures["emotion_gap"].low[ANGER])]
    if not few:
        return ""
    named = listed(few) if len(few) <= _MOST_NAMED else counted(len(few), "subreddit")
    return f"There is too little data for {named}. {RULE}"


def _pooled(study: Study, name: str, column: int = ANGER) -> str:
    value, low, high = (float(values[column]) for values in study.pooled.measures[name][:3])
    if isnan(low):
        return "unknown, for lack of data"
    form = _form(column)
    return f"{value:{form}} ({low:{form}} to {high:{form}})"


def _form(column: int) -> str:
    """Hostility is rarer than any emotion, so its means are smaller."""
    return "+.3f" if column < len(EMOTIONS) else "+.4f"


def _spread(study: Study, name: str, column: int = ANGER) -> str:
    values, clear = (grid[:, column] for grid in measure_grid(study, name))
    known = values[~np.isnan(values)]
    if len(known) < 2:
        return ""
    above = (clear * (values > 0)).sum()
    which = "subreddits" + " that have enough data" * (len(known) < len(values))
    return (
        f" It is positive in {(known > 0).sum()} of the {len(known)} {which}, with a median of "
        f"{np.median(known):{_form(column)}}; its interval lies above zero in {above or 'none'}."
    )


def gap(study: Study) -> str:
    if isnan((estimate := study.pooled.measures["emotion_gap"]).low[ANGER]):
        return "There is too little data to measure the gap."
    text = f"For comments, the anger gap is {_pooled(study, 'emotion_gap')}."
    text += _spread(study, "emotion_gap")
    for direction, clear in (("more", estimate.low > 0), ("less", estimate.high < 0)):
        if names := [study.scores[n].replace("_", " ") for n in np.flatnonzero(clear)]:
            text += f" Controversial comments score {direction} on: {', '.join(names)}."
    return f"{text} For discussions, the anger gap is {_pooled(study, 'discussion_gap')}."


def _verdict(low: float, high: float, more: str, less: str) -> str:
    if isnan(low):
        return "too little data to tell"
    return more if low > 0 else less if high < 0 else "no clear effect"


def _beyond_placebo(study: Study, column: int) -> str:
    _, low, high, _ = study.pooled.measures["impact_beyond_placebo"]
    said = _verdict(
        low[column], high[column], "more than ordinary drift", "less than ordinary drift"
    )
    return f"{_pooled(study, 'impact_beyond_placebo', column)}: {said}"


def impact(study: Study) -> str:
    if isnan(study.pooled.measures["emotional_impact"].low[ANGER]):
        return "There is too little data to measure the impact."
    return (
        f"The impact of a controversial comment on anger is {_pooled(study, 'emotional_impact')}."
        f"{_spread(study, 'emotional_impact')} Ordinary comments at the same positions show "
        f"{_pooled(study, 'placebo_impact')}, which leaves {_beyond_placebo(study, ANGER)}. "
        f"In the comment’s own replies the impact is {_pooled(study, 'reply_impact')}, "
        f"or {_pooled(study, 'reply_impact_beyond_placebo')} beyond its placebo."
    )


def hostility(study: Study) -> list[str]:
    """A paragraph for each score that is not an emotion, and one on what they add to set m."""
    if len(study.scores) == len(EMOTIONS):
        return [
            "These comments have no scores of hostility. Replay them into a new store for those."
        ]
    if isnan(study.pooled.measures["emotion_gap"].low[-1]):
        return ["There is too little data to measure hostility."]
    said = [
        f"The {name} gap is {_pooled(study, 'emotion_gap', n)}.{_spread(study, 'emotion_gap', n)} "
        f"Beyond its placebo, the impact on later comments is {_beyond_placebo(study, n)}. On the "
        f"comment’s own replies it is {_pooled(study, 'reply_impact_beyond_placebo', n)}."
        for n, name in enumerate(study.scores)
        if n >= len(EMOTIONS)
    ]
    gains = []
    for folding, folds in (("auc", "the paper’s folds"), ("auc_by_thread", "whole threads")):
        value, low, high = (100 * n for n in hostility_gain(study, folding)[:3])
        if not isnan(value):
            verdict = "a gain" if low > 0 else "no clear gain"
            gains.append(f"{value:+.1f} points ({low:+.1f} to {high:+.1f}) with {folds}: {verdict}")
    added = f"Added to set m, hostility changes the mean ROC-AUC by {'; and by '.join(gains)}."
    return said + [added] * bool(gains)


def prediction(study: Study) -> str:
    if not study.ablated:
        return "The ablation was skipped."
    h, i, m, ours = (mean_auc(study, "auc", set_) for set_ in ("h", "i", "m", "hackles"))
    if isnan(m):
        return "No subreddit has enough data."
    count = sum(("auc", "m") in part.scores for part in study.subreddits.values())
    text = (
        f"Over {counted(count, 'subreddit')}, the mean ROC-AUC is {h:.3f} with what is known at "
        f"posting time, {i:.3f} with all activity and no emotion, and {m:.3f} with both: "
        f"emotions change it by {100 * (m - i):+.1f} points."
    )
    if not isnan(grouped := mean_auc(study, "auc_by_thread", "m")):
        change = 100 * (grouped - mean_auc(study, "auc_by_thread", "i"))
        text += (
            " The paper’s folds let a model meet a thread in training and again in the test. With "
            f"folds that keep threads whole, both give {grouped:.3f}, and emotions change "
            f"it by {change:+.1f} points."
        )
    if not isnan(ours):
        whole = mean_auc(study, "auc_by_thread", "hackles")
        text += f" Hackles’s own features, which see only the first hour, give {ours:.3f}"
        text += "." if isnan(whole) else f", and {whole:.3f} with whole threads."
    return text


def moderation(study: Study) -> str:
    pairs = [
        (part.dataset["share_removed"], part.scores["auc", "m"].value)
        for part in study.subreddits.values()
        if ("auc", "m") in part.scores
    ]
    if len({removed for removed, _ in pairs}) < 5:
        return "Too few subreddits have both removals and a ROC-AUC for a correlation."
    rho, p = spearmanr(pairs)
    return (
        f"Across {len(pairs)} subreddits, the rank correlation between the share removed and "
        f"ROC-AUC with set m is {rho:+.2f} (p = {p:.2f}). A dump keeps a removed comment "
        "mostly where it has replies, so that share is a lower bound."
    )
