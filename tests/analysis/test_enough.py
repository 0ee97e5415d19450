import numpy as np
import pytest

from hackles.analysis.backtest import figures
from hackles.analysis.enough import is_enough


@pytest.mark.parametrize(
    ("flagged", "threads", "enough"),
    [(30, 5, True), (29, 29, False), (60, 4, False), (71, 9, False)],
)
def test_both_kinds_need_enough_comments_from_enough_threads(flagged, threads, enough):
    flags, rows = np.arange(100) < flagged, np.arange(100)
    assert is_enough(flags, rows % threads) is enough
    found = figures(flags, np.random.default_rng(0).random(100), rows % threads)
    assert (found.too_little_data, np.isnan(found.roc_auc_interval[0])) == (not enough,) * 2
