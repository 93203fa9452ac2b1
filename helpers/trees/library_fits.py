"""What scikit-learn's trees score on the bike hours, which are too many for students' loops.

scikit-learn is imported inside the functions: the grader imports all of helpers for every lesson.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from helpers.bikes.validation import rmse
from helpers.trees.data import INPUTS, all_hours, validation_rows
from studentkit.figures import shared

DEPTHS = range(1, 21)
ROUNDS, RATE = 100, 0.2


@cache
def errors_by_depth() -> np.ndarray:
    """Return a row for each of `DEPTHS`: one tree's training RMSE and its validation RMSE."""
    from sklearn.tree import DecisionTreeRegressor

    parts = _parts()
    fits = (DecisionTreeRegressor(max_depth=d, random_state=0).fit(*parts[0]) for d in DEPTHS)
    return np.array([[rmse(y, tree.predict(X)) for X, y in parts] for tree in fits])


@cache
def errors_by_round(depth: int) -> np.ndarray:
    """Return the validation RMSE after each round of boosting with trees of this depth."""
    train, (X, y) = _parts()
    with _booster(depth) as model:
        return np.array([rmse(y, predicted) for predicted in model.fit(*train).staged_predict(X)])


@shared
def compare_models() -> dict[str, float]:
    """Return the validation RMSE of two linear models, the best single tree and boosted trees."""
    (X, y), left_out = all_hours(), validation_rows()
    slots = (X[:, INPUTS.index("hr")] + 24 * X[:, INPUTS.index("workingday")]).astype(int)

    def least_squares(extra: np.ndarray) -> float:
        features = np.column_stack([X, extra])
        w = np.linalg.lstsq(features[~left_out], y[~left_out])[0]
        return rmse(y[left_out], features[left_out] @ w)

    return {
        "least squares, raw inputs": least_squares(np.ones(len(y))),
        "least squares, hr × workingday": least_squares(np.eye(48)[slots]),
        "one tree, at its best depth": float(errors_by_depth()[:, 1].min()),
        "100 boosted trees of depth 5": float(errors_by_round(5)[-1]),
    }


def importances(inputs: Sequence[str]) -> dict[str, float]:
    """Return by how much the boosted trees' validation RMSE rises when each input is shuffled."""
    from sklearn.inspection import permutation_importance

    train, validation = _parts(inputs)
    with _booster(5) as model:
        model.fit(*train)
        found = permutation_importance(
            model, *validation, scoring="neg_root_mean_squared_error", n_repeats=3, random_state=0
        )
    return dict(zip(inputs, found.importances_mean.tolist(), strict=True))


def _parts(inputs: Sequence[str] = INPUTS) -> list[tuple[np.ndarray, np.ndarray]]:
    (X, y), left_out = all_hours(inputs), validation_rows()
    return [(X[rows], y[rows]) for rows in (~left_out, left_out)]


@contextmanager
def _booster(depth: int) -> Iterator[Any]:
    """Yield a model of boosted trees, which uses one thread inside the `with` block.

    On a busy machine, such as a class's server, its threads would wait minutes for each other.
    """
    from sklearn.ensemble import HistGradientBoostingRegressor
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        # With its own limits off, this is the lesson's algorithm.
        yield HistGradientBoostingRegressor(
            max_iter=ROUNDS,
            learning_rate=RATE,
            max_depth=depth,
            max_leaf_nodes=None,
            min_samples_leaf=1,
            early_stopping=False,
        )
