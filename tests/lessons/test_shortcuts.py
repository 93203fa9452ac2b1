"""Answers that are right, but leave the work to a library or to the course's own code."""

import pytest
from course_kit import grade, make_course, sampled, solved_notebook
from lesson_kit import assignment

from coursetools.synthetic import submit

BOOSTED = """
def boost_predict(X, y, X_new, rounds, rate, depth):
    model = GradientBoostingRegressor(n_estimators=rounds, learning_rate=rate, max_depth=depth)
    return model.fit(X, y).predict(X_new)
"""
SPLINES = """
def natural_spline_features(x, knots):
    from scipy.interpolate import CubicSpline
    curves = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    inside = x.clip(knots[0], knots[-1])
    return curves(inside) + curves(inside, 1) * (x - inside)[:, None]
"""
# For each assignment, the shortcuts of one synthetic student, by function.
SHORTCUTS = {
    "04-kernel-regression": {
        "kernel_regression_fitting": "def kernel_regression_fitting(X, y, h, beta):\n"
        "    return (y - kernels.fits.model(X, y, h, beta)(X)) / beta",
        "kernel_regression_fit_and_predict": "kernel_regression_fit_and_predict = "
        "lambda X, y, X_new, h, beta: kernels.fits.model(X, y, h, beta)(X_new)",
    },
    "02-gradient-descent": {
        "gradient_descent": "def gradient_descent(X, y, lr, steps):\n"
        "    path = [descent.weights_after(i, X, y, lr) for i in range(steps + 1)]\n"
        "    return path[-1], [descent.error_of(w, X, y) for w in path[:-1]]"
    },
    "06-neural-networks": {
        "sigmoid": "def sigmoid(z):\n"
        "    return networks.model.ACTIVATIONS['sigmoid'][0](np.array(z, float))"
    },
    "09-logistic-and-counts": {
        "auc": "from sklearn.metrics import roc_auc_score\n"
        "def auc(scores, y):\n    return roc_auc_score(y, scores)"
    },
    "10-splines-and-trees": {"natural_spline_features": SPLINES, "boost_predict": BOOSTED},
}


@pytest.mark.parametrize("name", sampled(SHORTCUTS, every=len(SHORTCUTS)))
def test_a_shortcut_earns_nothing_and_costs_no_other_exercise(name, tmp_path):
    course, answers = make_course(tmp_path, name), SHORTCUTS[name]
    submit(course, name, "synthetic", solved_notebook(course, name, **answers))
    standing = grade(course, name).after["synthetic"]
    for cell in assignment(name).having("test"):
        is_shortcut = cell.subject in answers
        assert standing.marks[cell.key].auto == (0 if is_shortcut else cell.points), cell.key
        assert bool(standing.result.cells[cell.key].verdict.forbidden) == is_shortcut
