"""Reference figures, the claims that the lesson's text makes, and fairness where splits tie."""

import numpy as np
import pytest
from lesson_kit import marker, solved
from scipy.interpolate import CubicSpline
from threadpoolctl import threadpool_info, threadpool_limits

from coursetools.quality.trials import mark_function
from helpers import splines, trees
from helpers.splines import gaussian_process, plots
from helpers.trees import diagrams, library_fits
from studentkit.widgets import picture_of

ID = "10-splines-and-trees"


@pytest.fixture(scope="module")
def lesson():
    return solved(ID)


def verdict_on(name, function):
    return mark_function(marker(ID), name, function)[f"test_{name}"]


def test_reference_errors_on_the_carbon_dioxide(lesson):
    t, ppm = splines.co2()
    models = np.vander(t, 2), lesson["trend_columns"], lesson["both_columns"]
    errors = [splines.rmse(ppm, splines.fitted(columns, ppm)) for columns in models]
    assert len(t) == 2225
    assert errors == pytest.approx([2.7586, 2.1290, 0.5640], abs=5e-5)


def test_reference_errors_on_the_bike_hours(lesson):
    X, y = trees.all_hours()
    fits = [lesson["tree_predict"](X, y, X, depth) for depth in (1, 3, 6)]
    fits.append(lesson["boost_predict"](X, y, X, 50, 0.2, 3))
    errors = [splines.rmse(y, fit) for fit in fits]
    assert errors == pytest.approx([150.20, 129.36, 101.37, 68.41], abs=5e-3)


@pytest.mark.parametrize("hours", [trees.all_hours, trees.few_hours])
def test_the_first_split_ends_the_night(lesson, hours):
    X, y = hours()
    splits = dict(zip(trees.INPUTS, (lesson["best_split"](x, y) for x in X.T), strict=True))
    ranked = sorted(splits, key=lambda name: splits[name][1])
    assert (ranked[0], splits["hr"][0], ranked[-1]) == ("hr", 6.5, "workingday")


def test_the_polynomial_of_degree_12_fails_at_the_end_only():
    (t, ppm), known = splines.few_weeks(), plots.samples()[0]
    errors = np.abs(splines.fitted(plots.polynomial_columns(13), ppm, known) - ppm)
    assert errors[-1] > 100 and errors[20:-20].max() < 7
    assert t[-1] - t[known].max() == pytest.approx(3, abs=0.1)


def test_ten_knots_follow_three_waves(lesson):
    curve = picture_of(lesson["show_spline"], 10, 3).args[0]
    assert splines.rmse(splines.last_years()[1], curve) == pytest.approx(0.6, abs=0.05)


def reaches(lesson, weights):
    models = plots.polynomial_columns(weights), *picture_of(lesson["show_refits"], weights).args
    return [plots.reach_of_ends(plots.sample_gaps(features)) for features in models]


def test_natural_splines_stray_least_at_every_stop_of_the_slider(lesson):
    assert [np.argmin(reaches(lesson, weights)) for weights in range(5, 11)] == [2] * 6
    assert reaches(lesson, 8) == pytest.approx([7, 5, 3], abs=0.5)


def test_the_season_peaks_in_may_and_falls_faster_than_it_rises(lesson):
    season = splines.seasons(np.arange(365) / 365) @ lesson["both_weights"][-4:]
    assert 120 <= season.argmax() < 151 and 0 < season.argmin() - season.argmax() < 150
    assert np.ptp(season) == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize(("cut", "off"), [(1990, 5.6), (1995, -5.2)])
def test_forecasts_miss_in_both_directions(lesson, cut, off):
    t, ppm, curve, known = picture_of(lesson["show_forecast"], cut).args
    assert splines.rmse(ppm[known], curve[known]) == pytest.approx(0.5, abs=0.05)
    assert (curve - ppm)[t >= 43].mean() == pytest.approx(off, abs=0.3)


def test_the_gaussian_process_is_vague_or_overconfident():
    def coverage(bandwidth):
        t, ppm, mean, sd = gaussian_process.forecast(bandwidth)
        return np.mean((np.abs(ppm - mean) < 1.96 * sd)[t >= gaussian_process.CUT])

    assert coverage(3) > 0.98 and coverage(20) < 0.2


def test_the_diagram_shows_the_tree_that_its_rows_give(lesson):
    rows = np.array(diagrams.ROWS, dtype=float)
    for mean, (left, right, bottom, top), _ in diagrams.LEAVES:
        corners = np.array([[left + 0.01, bottom + 0.01], [right, top]])
        assert lesson["tree_predict"](rows[:, :2], rows[:, 2], corners, 2) == pytest.approx(mean)


def test_the_two_days_part_at_depth_3_and_never_under_depth_1(lesson):
    X, y = trees.average_day_rows()
    two, three = (lesson["tree_predict"](X, y, X, depth) for depth in (2, 3))
    assert np.array_equal(two[:24], two[24:]) and not np.array_equal(three[:24], three[24:])
    additive = splines.fitted(np.c_[np.tile(np.eye(24), (2, 1)), X[:, 1]], y)
    boosted = lesson["boost_predict"](X, y, X, 20, 0.5, 3)
    errors = [splines.rmse(y, fit) for fit in (three, additive, boosted)]
    assert errors == pytest.approx([84, 72, 12], abs=0.5)


def test_scikit_learn_boosts_as_the_lesson_does(lesson):
    library = lesson["library_model"].predict(lesson["morning"])
    assert lesson["own_morning"] == pytest.approx(library)


def test_a_deep_tree_overfits_and_boosting_beats_the_best_one():
    errors = library_fits.errors_by_depth()
    assert library_fits.DEPTHS[errors[:, 1].argmin()] == 10
    assert errors[-1] == pytest.approx([21, 74], abs=0.6)
    assert list(trees.compare_models().values()) == pytest.approx([140.5, 83.4, 65, 58], abs=0.6)


def test_the_importances_in_the_written_question():
    found = library_fits.importances((*trees.INPUTS, "atemp"))
    alone = library_fits.importances(("yr", "hr", "workingday", "atemp", "hum"))
    assert found["atemp"] == pytest.approx(11, abs=1) and alone["atemp"] > 45
    assert found["workingday"] > 50
    X, y = trees.all_hours(("temp", "atemp", "workingday"))
    assert np.corrcoef(X.T)[0, 1] == pytest.approx(0.99, abs=0.005)
    assert [y[X[:, 2] == kind].mean() for kind in (0, 1)] == pytest.approx([188, 193], abs=0.5)


def test_any_basis_of_the_natural_splines_earns_every_point():
    def interpolating(x, knots):
        curves = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
        inside = x.clip(knots[0], knots[-1])
        return curves(inside) + curves(inside, 1) * (x - inside)[:, None]

    assert verdict_on("natural_spline_features", interpolating).fraction == 1


@pytest.mark.parametrize("name", ["tree_predict", "boost_predict"])
@pytest.mark.parametrize("seed", range(10))
def test_rounding_in_the_sse_decides_no_mark(lesson, monkeypatch, name, seed):
    random, exact = np.random.default_rng(seed), lesson["best_split"]

    def rounded_otherwise(x, y):
        # The tests of ties use whole numbers, and equal columns give equal sums by any method.
        threshold, sse = exact(x, y)
        return threshold, sse + 1e-9 * random.normal() * np.any(x % 1)

    monkeypatch.setitem(lesson, "best_split", rounded_otherwise)
    assert verdict_on(name, lesson[name]).fraction == 1


def test_boosting_uses_one_thread_and_gives_the_others_back():
    def threads():
        return {library["num_threads"] for library in threadpool_info()}

    with threadpool_limits(2):
        with library_fits._booster(1):
            assert threads() == {1}
        assert 2 in threads()
