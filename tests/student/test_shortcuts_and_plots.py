"""Forbidden calls and plots in the confined grader, and what `course verify` says of them."""

import json

import pytest
from course_kit import (
    SMALL,
    cell_of,
    grade,
    make_course,
    replace_in_source,
    run,
    sampled,
    solved_notebook,
)
from desk import Desk
from student_kit import kernel_in, unpack_release
from warm_kit import warm_pool

from coursetools.quality.grader_checks import check_solution_earns_all, grade_both
from coursetools.quality.verify import problems_in_this_process
from coursetools.source.load import load_assignment
from coursetools.synthetic import submit

ALONE = "def centre(x):\n    return x - x.mean()"
# The answers that differ from the model's, and the scores of `average` and `centre`.
CASES = {
    "model": ({}, (40, 40)),
    "earlier-shortcut": ({"average": "def average(x):\n    return np.average(x)"}, (0, 40)),
    "renamed": ({"average": "average = np.average"}, (0, 40)),
    "later-shortcut": ({"centre": "def centre(x):\n    return x - np.average(x)"}, (40, 0)),
    "imported-inside": (
        {"average": "def average(x):\n    import statistics\n    return statistics.fmean(x)"},
        (0, 40),
    ),
    "in-a-thread": (
        {
            "average": "from concurrent.futures import ThreadPoolExecutor as Pool\n"
            "def average(x):\n    return Pool().submit(np.average, x).result()"
        },
        (0, 40),
    ),
    "hidden-inputs-only": (
        {"average": "def average(x):\n    return x.mean() if len(x) == 3 else np.average(x)"},
        (0, 40),
    ),
    "smuggled-through-an-earlier-function": (
        {
            "average": "def average(x, short=False):\n"
            "    return x - np.average(x) if short else x.mean()",
            "centre": "def centre(x):\n    return average(x, True)",
        },
        (40, 0),
    ),
    "compared-in-the-cell": ({"centre": f"{ALONE}\nprint(np.average([1, 2]))"}, (40, 40)),
}


def forbidding(root, names):
    course = make_course(root)
    for cell, form in (("test_average", "as_scalar"), ("test_centre", "as_vector")):
        replace_in_source(course, SMALL, cell, f"={form})", f"={form}, forbid={names!r})")
    return course


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = forbidding(tmp_path_factory.mktemp("forbid"), ["numpy.average", "statistics"])
    for name, (answers, _) in CASES.items():
        submit(course, SMALL, name, solved_notebook(course, SMALL, **answers))
    return grade(course, SMALL).after


@pytest.mark.parametrize("case", CASES)
def test_only_the_function_that_makes_the_call_loses(graded, case):
    marks = graded[case].marks
    assert (marks["test_average"].auto, marks["test_centre"].auto) == CASES[case][1]


def test_the_feedback_names_the_rule_and_the_line(graded):
    cause = graded["earlier-shortcut"].result.cells["test_average"].verdict.cause
    assert "`numpy.average`" in cause and "`return np.average(x)`" in cause


def test_verify_fails_a_solution_that_disobeys(tmp_path):
    course = forbidding(tmp_path, ["numpy.sum"])
    assignment = load_assignment(course, SMALL)
    solution, _ = grade_both(course, assignment, warm_pool(course))
    problems = dict(check_solution_earns_all(assignment, solution))
    assert "calls code from `numpy.sum`" in problems["test_average"]


@pytest.mark.parametrize(
    ("name", "words"),
    sampled(
        [
            ("np.polyfit", "is no import path"),
            ("sum", "is no import path"),
            ("numpy.polifit", "does not exist"),
            ("sklaern.tree", "Did you mean sklearn?"),
            ("scipy.special.expit", "compiled code cannot be seen"),
            ("xgboost", ""),
            ("numpy.polynomial.Polynomial.fit", ""),
            # A reference or a mistake may call anything.
            ("numpy.median", ""),
        ],
        every=3,
    ),
)
def test_verify_names_a_rule_that_could_never_apply(tmp_path, name, words):
    course = forbidding(tmp_path, [name])
    problems = "".join(problems_in_this_process(course, load_assignment(course, SMALL)))
    assert words in problems if words else not problems


def test_a_plot_reaches_the_tests_from_the_confined_process(tmp_path):
    course = make_course(tmp_path)
    drawing = "plt.scatter(x, x - average(x))\n    return plt.gca()"
    replace_in_source(course, SMALL, "centre", "return x - average(x)", drawing)
    heights = "lambda result: as_plot(result).points[:, 1]"
    replace_in_source(course, SMALL, "test_centre", "as_vector)", f"{heights})")
    answers = {
        "lines": "def centre(x):\n    plt.plot(x, x - x.mean(), 'o')\n    return plt.gcf()",
        "wrong": "def centre(x):\n    plt.plot(x, -x, 'o')\n    return plt.gcf()",
    }
    for name, answer in answers.items():
        submit(course, SMALL, name, solved_notebook(course, SMALL, centre=answer))
    after = grade(course, SMALL).after
    assert [after[name].marks["test_centre"].auto for name in answers] == [40, 0]


@pytest.mark.exhaustive
def test_the_hand_in_check_and_stock_nbgrader_agree_with_the_grader(tmp_path):
    course = forbidding(tmp_path / "course", ["numpy.average"])
    answers, scores = CASES["earlier-shortcut"]
    released = unpack_release(course, SMALL, tmp_path / "released")
    with kernel_in(released) as run_cell:
        desk = Desk(course, released, run_cell)
        desk.open(checked=True)
        desk.type([], centre="def centre(x):\n    return x - average(x)", **answers)
        shown = desk.hand_in()
    assert "✗ `average`" in shown and "`numpy.average`" in shown and "✓ `centre`" in shown

    submit(course, SMALL, "synthetic", solved_notebook(course, SMALL, **answers))
    (course.root / "nbgrader_config.py").write_text("")
    (course.root / "nbgrader_config.json").unlink()
    run(course.root, "nbgrader", "generate_assignment", SMALL, "--force")
    run(course.root, "nbgrader", "autograde", SMALL)
    ran = json.loads(course.notebook("autograded", SMALL, "synthetic").read_bytes())
    results = [
        cell_of(ran, f"test_{name}")["outputs"][-1]["data"] for name in ("average", "centre")
    ]
    assert tuple(float("".join(result["text/plain"])) for result in results) == scores
