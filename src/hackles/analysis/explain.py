"""Why a stored forecast is what it is."""

from collections import Counter
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from hackles.models.forecast import online
from hackles.models.forecast.boosted import Forest, Starter
from hackles.models.forecast.reasons import Facts, reasons
from hackles.schemas import inputs as names
from hackles.schemas.communities import Describe
from hackles.schemas.models import OnlineState
from hackles.schemas.tables import Reader, rows


class Explainer:
    """Works from the stored inputs and the very models that made the forecast."""

    def __init__(self, read: Reader, starter: Starter, describe: Describe) -> None:
        self._read, self._starter, self._describe = read, starter, describe
        self._forest = lru_cache(4)(
            lambda version: Forest(rows(read("trees", version=version))[0]["trees"])
        )

    def reasons(self, forecast: dict[str, Any]) -> list[str]:
        """`forecast` is a row of the report `comment-forecasts`."""
        if forecast["starter"] != self._starter.name:
            return [f"It was made by {forecast['starter']}, which this release no longer has"]
        values = np.array(forecast["inputs"], np.float32).tolist()
        known = dict(zip(names.INPUTS, values, strict=True))
        facts = Facts(known, self._describe(forecast["subreddit"]).display, forecast["usual_anger"])
        if forecast["gone"]:  # its own text features are another comment's
            known |= dict.fromkeys(names.TEXT_FEATURES, 0.0)
        return reasons(facts, self.contributions(forecast))

    def contributions(self, forecast: dict[str, Any]) -> dict[str, float]:
        """By input, with `usual`, `logit` and `level`. They add up to the forecast's logit."""
        inputs, version = np.array([forecast["inputs"]], np.float32), forecast["version"]
        shares = self._starter.forest.contributions(inputs)
        if version:
            shares += self._forest(version).contributions(inputs)
        found = Counter(dict(zip((*names.INPUTS, "usual"), shares[0].tolist(), strict=True)))
        state = OnlineState("")
        if forecast["online_at"]:
            wanted = {key: forecast[key] for key in ("starter", "subreddit", "online_at")}
            stored = rows(self._read("online-state", **wanted))[0]["state"]
            state = msgspec.json.decode(stored, type=OnlineState)
        terms = online.standardised(self._starter, inputs, shares.sum(1))
        added = online.corrections([state], np.array([0]), np.array([version]), terms)[0]
        found.update(dict(zip((*online.TERMS, "level"), added.tolist(), strict=True)))
        return dict(found)
