"""Reference figures, the claims that the lesson's text makes, and the playground."""

import numpy as np
import pytest
import scipy.optimize
import scipy.special
from course_kit import sampled
from lesson_kit import marker, solved

from coursetools.quality.trials import mark_function
from helpers import networks
from helpers.networks import trainer
from helpers.networks.panel import Panel, as_code
from studentkit.checks.shapes import Mismatch
from studentkit.widgets import picture_of

ID = "06-neural-networks"
PLAIN = ["x1", "x2"]
SINES = [*PLAIN, "sin(x1)", "sin(x2)"]


@pytest.fixture(scope="module")
def lesson():
    return solved(ID)


def pasted(run, hidden):
    names = {"np": np}
    exec(as_code(run, hidden), names)
    return names


def copied_out(task, units):
    return pasted(networks.train(task, PLAIN, [units], "sigmoid"), [units])["quadrant_network"]()


@pytest.mark.parametrize("points", [networks.sample, networks.fresh_points])
def test_the_tasks_are_as_the_text_describes_them(points):
    X, y = points("quadrants")
    assert 0.3 <= np.abs(X).min() < 0.32 and 4.98 < np.abs(X).max() <= 5
    assert np.array_equal(y == 1, np.sign(X[:, 0]) == np.sign(X[:, 1]))
    X, y = points("spiral")
    radius = np.hypot(*X.T)
    angle = radius / 5 * 1.75 * 2 * np.pi
    on_first_arm = (radius * [np.sin(angle), np.cos(angle)]).T
    assert X * (2 * y - 1)[:, None] == pytest.approx(on_first_arm)
    assert (y.mean(), radius.max()) == pytest.approx((0.5, 5), abs=1e-3)


def test_quadrants_need_three_units(lesson):
    assert networks.quadrant_error(copied_out("quadrants", 2)) == pytest.approx(0.18, abs=0.005)
    assert networks.quadrant_error(copied_out("quadrants", 3)) < 0.03
    diagonals = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]]) / 2
    assert networks.quadrant_error((diagonals, [-2] * 4, [100, 100, -100, -100], 0)) < 0.0006


def test_the_model_network_has_not_learned_the_rule(lesson):
    far = np.array([[100, 1], [100, -1]])
    outputs = lesson["mlp_forward"](far, *networks.as_network(lesson["quadrant_network"]()))
    assert scipy.special.logit(outputs) == pytest.approx([-7.3, 7.3], abs=0.05)


def test_copied_code_runs_as_pasted():
    assert pasted(networks.train("spiral", SINES, [6]), [6])["spiral_design"]() == (SINES, [6])
    assert pasted(networks.train("halves", PLAIN, [3, 2]), [3, 2])["W2"].shape == (2, 3)


def test_the_key_on_helpful_features(lesson):
    x1, x2 = np.array([[0, 1, -1, 0, 0], [0, 0, 0, 1, -1]])
    options = {"A": x1 * x2, "B": x1**2 + x2**2, "C": x1**2, "D": (x1 - x2) ** 2, "E": x1 + x2}

    def separates(feature):
        signed = np.c_[np.ones(5), x1, x2, feature] * np.c_[[1, -1, -1, -1, -1]]
        return scipy.optimize.linprog(
            np.zeros(4), -signed, -np.ones(5), bounds=(None, None)
        ).success

    assert [name for name in options if separates(options[name])] == lesson["helpful_features"]


def test_equal_units_move_but_stay_equal(lesson):
    X, y = networks.sample("ring")
    network = np.full((8, 2), 0.5), np.full(8, 0.5), np.full(8, 0.5), 0.5
    for _ in range(300):
        network = lesson["moved_network"](network, lesson["mlp_gradients"](X, y, *network), -1)
    assert np.ptp(network[0], axis=0).max() < 1e-9 < np.abs(network[0] - 0.5).min()


def test_two_units_stay_far_from_the_goal_when_e_itself_is_minimised(lesson):
    X, y = networks.fresh_points("quadrants")

    def misses(weights):
        return lesson["mlp_forward"](X[::7], *networks.two_unit_network(weights)) - y[::7]

    with np.errstate(over="ignore"):
        starts = np.random.default_rng(0).normal(size=(10, 9))
        fits = [scipy.optimize.least_squares(misses, start, max_nfev=60).x for start in starts]
    best = min(networks.quadrant_error(networks.two_unit_network(fit)) for fit in fits)
    assert 0.14 < best < 0.19


def test_copied_weights_give_the_accuracy_shown(lesson):
    X, y = networks.fresh_points("quadrants")
    accuracy = np.mean((lesson["mlp_forward"](X, *copied_out("quadrants", 3)) > 0.5) == y)
    shown = networks.train("quadrants", PLAIN, [3], "sigmoid")["accuracy"]
    assert accuracy == pytest.approx(shown, abs=1e-3)


@pytest.mark.parametrize(("k", "right"), [(0.5, 250), (2, 500), (10, 500)])
def test_the_island_vanishes_for_small_weights(lesson, k, right):
    X, y = networks.sample("ring")
    assert np.sum((lesson["mlp_forward"](X, *lesson["island_network"](k)) > 0.5) == y) == right


def test_descent_stalls_with_two_units_but_not_with_four(lesson):
    def final_losses(units):
        return [picture_of(lesson["show_descent"], units, s).args[2][-1] for s in range(10)]

    two = final_losses(2)
    assert (two[0], two[3]) == pytest.approx((0.38, 0.03), abs=0.005)
    assert sum(loss > 0.3 for loss in two) == 6
    assert max(final_losses(4)) < 0.05
    assert lesson["predicted_rate"] == pytest.approx(
        np.diff(lesson["nudged_losses"])[0] / 2e-5, abs=1e-8
    )


@pytest.mark.parametrize(
    ("features", "hidden", "low", "high"),
    sampled(
        [
            (PLAIN, [4], 0.6, 0.8),
            (PLAIN, [3, 2], 0.5, 0.95),
            (PLAIN, [7], 0.8, 0.95),
            (PLAIN, [8], 0.95, 1),
            (SINES, [2], 0.6, 0.95),
            (SINES, [3], 0.95, 1),
            (["x1^2", "x2^2", "x1*x2"], [4], 0.49, 0.51),
        ],
        every=4,
    ),
)
def test_what_the_spiral_needs(features, hidden, low, high):
    assert low <= networks.train("spiral", features, hidden)["accuracy"] <= high


@pytest.mark.parametrize(("features", "units"), sampled([(SINES, 6), (PLAIN, 12)], every=2))
def test_luck_does_not_decide(monkeypatch, features, units):
    settings = "spiral", tuple(features), (units,), "tanh", 0.03, 0.9
    accuracies = set()
    for seed in range(10):
        monkeypatch.setattr(trainer, "SEED", seed)
        accuracies.add(trainer._run.__wrapped__(*settings)["accuracy"])
    assert len(accuracies) > 1 and min(accuracies) > 0.98


def test_few_points_are_overfitted():
    run = networks.train("spiral", SINES, [6], share=0.1)
    assert run["training_loss"][-1] < 0.03 and run["test_loss"][-1] > 0.5


def test_a_small_rate_creeps_and_a_large_one_jumps():
    slow = networks.train("spiral", SINES, [6], rate=0.001)["training_loss"]
    wild = networks.train("spiral", PLAIN, [8, 8], rate=1)["training_loss"]
    assert np.diff(slow).max() < 0 and slow[-1] > 0.05
    assert np.diff(wild).max() > 0.05


def test_a_design_is_trained_once_however_it_is_spelt():
    networks.train("spiral", SINES, [6])["layers"][0][:] = 0
    trained = trainer._run.cache_info().misses
    again = networks.train("spiral", tuple(SINES[::-1]), np.array([6.0]))
    assert trainer._run.cache_info().misses == trained
    assert again["layers"][0].all()


@pytest.mark.parametrize(
    ("features", "hidden", "cause"),
    [
        (PLAIN, [50], "201 parameters"),
        (PLAIN, [10**12], "the limit is 200"),
        (PLAIN, [1] * 11, "at most 10 hidden layers"),
        (PLAIN, [0], "whole numbers"),
        (PLAIN, [2.5], "whole numbers"),
        (PLAIN, [np.nan], "whole numbers"),
        (["x1", "x3"], [4], "'x3' is not a feature"),
        (["x1", "x1"], [4], "only once"),
        ("x1", [4], "a list of names"),
        ([], [4], "at least one feature"),
    ],
)
def test_bad_designs_are_refused_before_training(features, hidden, cause):
    before = trainer._run.cache_info()
    with pytest.raises(Mismatch, match=cause):
        networks.train("spiral", features, hidden)
    assert trainer._run.cache_info() == before


@pytest.mark.parametrize(("hidden", "count", "share"), [([9, 6, 14], 200, 1), ([50], 201, 0.3)])
def test_the_budget_is_exact(hidden, count, share):
    (verdict,) = mark_function(marker(ID), "spiral_design", lambda: (PLAIN, hidden)).values()
    assert (networks.count_parameters(PLAIN, hidden), verdict.fraction) == (count, share)


@pytest.mark.parametrize(("spare", "shares"), [(0, [1, 1]), (1, [1, 0]), (2, [0.5, 0])])
def test_three_units_earn_extra_credit_and_five_earn_half(lesson, spare, shares):
    W1, b1, w2, b2 = lesson["quadrant_network"]()
    idle = np.zeros(spare)
    network = np.vstack([W1, np.c_[idle, idle]]), np.r_[b1, idle], np.r_[w2, idle], b2
    verdicts = mark_function(marker(ID), "quadrant_network", lambda: network)
    assert [verdict.fraction for verdict in verdicts.values()] == pytest.approx(shares)


def test_the_playground_shows_nothing_stale_after_a_refusal():
    panel = Panel("spiral", PLAIN, 12, "tanh")
    first = panel.image.value
    panel.depth.value = 2
    assert "205 parameters" in panel.status.value
    assert (panel.image.layout.visibility, panel.code.value) == ("hidden", "")
    panel.units[1].value = 6
    assert panel.status.value.startswith("121 parameters")
    assert panel.image.layout.visibility == "visible" and panel.image.value != first
    assert "[12, 6]" in panel.code.value
