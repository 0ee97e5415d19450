"""The study's results in sentences."""

from math import isnan

import numpy as np
from scipy.stats import spearmanr

from hackles.analysis.study.ablation import FEWEST_FLAGS
from hackles.analysis.study.results import Study, mean_auc
from hackles.formatting import counted
from hackles.schemas.emotions import ANGER, EMOTIONS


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
        return f"{text}. No comment has a usable controversial flag, so nothing can be compared."
    return (
        f"{text}. Reddit’s flag is known for {total['labelled']:,} of them, and "
        f"{total['share_controversial']:.1%} of those are controversial. A discussion is "
        f"controversial if it has {choices.controversial_from:,} or more such comments, as "
        f"{total['controversial_discussions']:,} do."
    )


def _anger(study: Study, name: str) -> str:
    value, low, high = (float(values[ANGER]) for values in study.pooled.measures[name][:3])
    if isnan(value):
        return "unknown, for lack of data"
    interval = "too little data for an interval" if isnan(low) else f"{low:+.3f} to {high:+.3f}"
    return f"{value:+.3f} ({interval})"


def _spread(study: Study, name: str) -> str:
    estimates = [part.measures[name] for part in study.subreddits.values()]
    values = np.array([e.value[ANGER] for e in estimates if not isnan(e.value[ANGER])])
    if len(values) < 2:
        return ""
    clear = sum(bool(e.low[ANGER] > 0) for e in estimates)
    return (
        f" It is positive in {(values > 0).sum()} of {len(values)} subreddits, with a median of "
        f"{np.median(values):+.3f}; in {clear} its interval lies above zero."
    )


def gap(study: Study) -> str:
    estimate = study.pooled.measures["emotion_gap"]
    text = f"For comments, the anger gap is {_anger(study, 'emotion_gap')}."
    text += _spread(study, "emotion_gap")
    for direction, clear in (("more", estimate.low > 0), ("less", estimate.high < 0)):
        if names := [EMOTIONS[n].replace("_", " ") for n in np.flatnonzero(clear)]:
            text += f" Controversial comments score {direction} on: {', '.join(names)}."
    return f"{text} For discussions, the anger gap is {_anger(study, 'discussion_gap')}."


def impact(study: Study) -> str:
    beyond = study.pooled.measures["impact_beyond_placebo"]
    verdict = "too little data to tell" if isnan(beyond.low[ANGER]) else "no clear effect"
    if beyond.low[ANGER] * beyond.high[ANGER] > 0:
        verdict = f"{'more' if beyond.value[ANGER] > 0 else 'less'} than ordinary drift"
    return (
        f"The impact of a controversial comment on anger is {_anger(study, 'emotional_impact')}."
        f"{_spread(study, 'emotional_impact')} Ordinary comments at the same positions show "
        f"{_anger(study, 'placebo_impact')}, which leaves "
        f"{_anger(study, 'impact_beyond_placebo')}: {verdict}. "
        f"In the comment’s own replies the impact is {_anger(study, 'reply_impact')}, "
        f"or {_anger(study, 'reply_impact_beyond_placebo')} beyond its placebo."
    )


def prediction(study: Study) -> str:
    if not study.ablated:
        return "The ablation was skipped."
    h, i, m, ours = (mean_auc(study, "auc", set_) for set_ in ("h", "i", "m", "hackles"))
    if isnan(m):
        return f"There is too little data: no subreddit has {FEWEST_FLAGS} controversial comments."
    count = sum(("auc", "m") in part.scores for part in study.subreddits.values())
    text = (
        f"Over {counted(count, 'subreddit')}, the mean ROC-AUC is {h:.3f} with what is known at "
        f"posting time, {i:.3f} with all activity and no emotion, and {m:.3f} with everything: "
        f"emotions change it by {100 * (m - i):+.1f} points."
    )
    if not isnan(grouped := mean_auc(study, "auc_by_thread", "m")):
        change = 100 * (grouped - mean_auc(study, "auc_by_thread", "i"))
        text += (
            " The paper’s folds let a model meet a thread in training and again in the test. With "
            f"folds that keep threads whole, everything gives {grouped:.3f}, and emotions change "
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
        f"ROC-AUC with everything is {rho:+.2f} (p = {p:.2f}). A dump keeps a removed comment "
        "mostly where it has replies, so that share is a lower bound."
    )
