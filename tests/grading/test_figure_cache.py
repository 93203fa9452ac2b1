"""Each distinct figure is drawn once."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from coursetools.sandbox.figure_cache import FigureCache
from helpers import robot
from studentkit.figures import SHARED
from studentkit.widgets import picture_of


def test_a_figure_is_drawn_again_only_if_it_would_look_different(tmp_path):
    def count_after(w):
        picture = picture_of(robot.plot_fit_to_runs, np.array(w), 1)
        assert FigureCache(tmp_path).picture(picture.name, picture.args, picture.kwargs).png
        return len(list(tmp_path.iterdir()))

    assert count_after([0.5, 0.0, 1, 2, 3, 4]) == 1
    assert count_after([0.5 - 1e-13, -1e-17, 1, 2, 3, 4]) == 1
    assert count_after([0.5001, 0.0, 1, 2, 3, 4]) == 2
    assert count_after([0.5, 0.0, 1, 2, 3, 1e30]) == 3
    assert count_after([0.6, 0.0, 1, 2, 3, 1e30]) == 4


def test_long_series_that_print_alike_are_told_apart(tmp_path):
    first, second = pd.Series(np.zeros(500)), pd.Series(np.eye(500)[250])
    cache = FigureCache(tmp_path)
    with patch.dict(SHARED, total=sum):
        assert [cache.result("total", (series,), {}) for series in (first, second)] == [0, 1]


def test_in_a_rehearsal_one_worker_draws_a_figure_and_students_get_it_from_any(tmp_path):
    picture = picture_of(robot.plot_fit_to_runs, np.ones(6), 1)
    call = picture.name, picture.args, picture.kwargs
    first, second = FigureCache(tmp_path), FigureCache(tmp_path)
    first.is_rehearsal = second.is_rehearsal = True
    drawn = first.picture(*call)
    assert drawn.png and not second.picture(*call).png

    second.is_rehearsal = False
    with patch.object(type(picture), "png", side_effect=AssertionError("drawn again")):
        assert second.picture(*call) == drawn
