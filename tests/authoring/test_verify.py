"""Each check of `course verify` fails on a notebook that is broken in that way."""

import signal
import zipfile

import pytest
from course_kit import (
    SMALL,
    cell_of,
    code_cell,
    configure,
    edit_source,
    make_course,
    replace_in_source,
    run,
    sampled,
)
from warm_kit import warm_pool

from coursetools.errors import CourseError
from coursetools.gradebook.release import release
from coursetools.grading.runner import TestRunner
from coursetools.quality import kernel_checks
from coursetools.quality.grader_checks import (
    check_blank_earns_nothing,
    check_solution_earns_all,
    grade_both,
)
from coursetools.quality.mutants import Mutant
from coursetools.quality.mutate import try_mutant
from coursetools.quality.verify import problems_in_this_process, verify
from coursetools.source.contents import release_contents
from coursetools.source.load import load_assignment

SOLUTION_LINE = "return np.sum(x) / len(x)"
LONG_SOLUTION = "total_of_the_values = np.sum(x)\n    return total_of_the_values / len(x)"


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path)


@pytest.fixture
def pool(course):
    return warm_pool(course)


def problems(course):
    try:
        return "\n".join(problems_in_this_process(course, load_assignment(course, SMALL)))
    except CourseError as error:
        return str(error)


def graded_problems(course, pool):
    assignment = load_assignment(course, SMALL)
    solution, blank = grade_both(course, assignment, pool)
    found = [
        *check_solution_earns_all(assignment, solution),
        *check_blank_earns_nothing(assignment, blank),
    ]
    return "\n".join(f"{cell}: {problem}" for cell, problem in found)


def with_test(body):
    return f"def test_more():\n    {body}\n### END"


GRADED_BREAKS = [
    ("average", "/ len(x)", "/ 3", "test_average: the solution does not earn every point"),
    (
        "average",
        "    ### BEGIN",
        "    return x.mean()\n    ### BEGIN",
        "test_average: the blank release earns",
    ),
    ("test_average", "normal(1, 2, n)", "normal(1, 2, n) + incomes[0]", "NameError"),
    ("test_average", "### END", with_test("average(lambda: 1)"), "classic"),
    (
        "average",
        "return np",
        "import subprocess; subprocess.run(['true'])\n    return np",
        "forbidden call",
    ),
]
# Each crosses to the student's process unchanged, or the solution would not pass.
VALUES = {
    "dates": "pd.DataFrame({'day': pd.date_range('2026-01-01', periods=3)})",
    "number keys": "{1: 2}",
    "17 MB": "np.ones(2_200_000)",
}


@pytest.mark.parametrize(
    ("cell", "old", "new", "expected"),
    sampled(GRADED_BREAKS, every=3),
    ids=range(len(GRADED_BREAKS)),
)
def test_what_the_grader_gives_the_solution_and_the_blank_is_checked(
    course, pool, cell, old, new, expected
):
    replace_in_source(course, SMALL, cell, old, new)
    assert expected in graded_problems(course, pool)


def test_a_value_reaches_the_function_unchanged(course, pool):
    echo = "if not isinstance(x, np.ndarray) or x.size > 99:\n"
    echo += "        return len(repr(x) + repr(getattr(x, 'dtypes', 0)))\n    return np"
    replace_in_source(course, SMALL, "average", "return np", echo)
    checks = (
        f"x = {value}; assert average(x) == len(repr(x) + repr(getattr(x, 'dtypes', 0)))"
        for value in VALUES.values()
    )
    replace_in_source(course, SMALL, "test_average", "### END", with_test("\n    ".join(checks)))
    assert graded_problems(course, pool) == ""


BREAKS = [
    (
        "test_average",
        "return x.sum()",
        "return x.mean()",
        "test_average: the mistake summed loses no points",
    ),
    (
        "test_average",
        "### END",
        "@mistake('Other.')\ndef twin(x):\n    return sum(x)\n### END",
        "the mistake summed gets the advice",
    ),
    (
        "test_centre",
        "def test_shifted",
        "def shifted",
        "cell centre: the function has no hidden tests",
    ),
    (
        "test_average",
        "reference_average",
        "oracle",
        "test_centre: it loses points when average is missing",
    ),
    (
        "test_centre",
        "x - reference_average(x)",
        "x",
        "reference_centre fails",
    ),
    (
        "test_average",
        "assert_close(average(x), reference_average(x))",
        "assert average(x) < 99",
        "average: hard-coding",
    ),
    ("test_average", "points=40", "points=30", "test_average: its run_tests call says 30"),
    ("test_average", "run_tests(", "print(", "test_average: it must end in run_tests"),
    (
        "test_average",
        'run_tests("average"',
        'run_tests("centre"',
        "cell centre: the text says 40 points, and the metadata 80",
    ),
    ("hand_in", SMALL, "old-name", f'it hands in "old-name", and the assignment is "{SMALL}"'),
    ("question_outlier", "(20 points)", "(8 points)", "says 8 points, and the metadata 20"),
    ("show_centred", "incomes = ", "import nh3\nincomes = ", "it imports nh3, which the students'"),
    (
        "test_average",
        "HIDDEN TESTS",
        "HIDDEN TEST",
        "test_average: `### BEGIN HIDDEN TEST` is not a marker",
    ),
    (
        "test_average",
        "BEGIN HIDDEN TESTS",
        "begin hidden tests",
        "Did you mean BEGIN HIDDEN TESTS?",
    ),
    ("test_average", "BEGIN HIDDEN TESTS", "BEGN HIDEN TESTS", "Did you mean BEGIN HIDDEN TESTS?"),
    ("test_average", "### BEGIN HIDDEN TESTS\n", "", "END HIDDEN TESTS has no BEGIN"),
    (
        "test_average",
        " HIDDEN TESTS",
        " of the part that students must never get to see",
        "stands outside",
    ),
    ("average", "SOLUTION", "SOLUTOIN", "cell average: `### BEGIN SOLUTOIN` is not a marker"),
    ("average", "def average", "def mean", "no answer cell above it defines"),
    (
        "written_outlier",
        "BEGIN MARK SCHEME",
        "BEGIN MARKSCHEME",
        "cell written_outlier: `=== BEGIN MARKSCHEME",
    ),
    (
        "question_outlier",
        "negative?",
        "negative?\n=== BEGIN SOLUTION ===\nNo.\n=== END SOLUTION ===",
        "cell question_outlier",
    ),
    (
        "question_outlier",
        "negative?",
        "? The one large value pulls the mean up to 50, "
        "which lies above all four of the other values.",
        "written_outlier: its model answer",
    ),
]


@pytest.mark.parametrize(
    ("cell", "old", "new", "expected"), sampled(BREAKS, every=3), ids=range(len(BREAKS))
)
def test_a_broken_notebook_is_caught(course, cell, old, new, expected):
    replace_in_source(course, SMALL, cell, old, new)
    assert expected in problems(course)


def test_points_must_add_up(course):
    edit_source(
        course,
        SMALL,
        lambda nb: cell_of(nb, "written_outlier")["metadata"]["nbgrader"].update(points=25),
    )
    assert "add up to 105, not 100" in problems(course)
    assert "add up to 105" not in problems(
        configure(course.root, "c.HouseRules.total_points = 105")
    )


def test_a_stale_release_is_caught(course):
    release(course, SMALL)
    assert problems(course) == ""
    replace_in_source(course, SMALL, "question_outlier", "Why", "Explain why")
    assert "cell question_outlier: the release is out of date" in problems(course)


def test_a_secret_in_the_zip_or_in_helpers_is_caught(course):
    replace_in_source(course, SMALL, "average", SOLUTION_LINE, LONG_SOLUTION)
    with zipfile.ZipFile(release(course, SMALL).archive, "a") as archive:
        archive.write(course.notebook("source", SMALL), "old.ipynb")
    (course.helpers / "extra.py").write_text(f"def mean(x):\n    {LONG_SOLUTION}")
    replace_in_source(course, SMALL, "setup", "import helpers\n", "import helpers  # See extra.\n")
    found = problems(course)
    assert "cell average: its solution can be read in helpers/extra.py" in found
    assert f"cell test_average: its hidden test can be read in {SMALL}.zip: old.ipynb" in found


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_errors_warnings_and_lost_points_in_a_real_kernel_are_caught(course, pool):
    replace_in_source(course, SMALL, "setup", "helpers.start()", "helpers.start()\nnp.log(0);")
    replace_in_source(course, SMALL, "show_centred", "incomes = ", "1 / 0\nincomes = ")
    replace_in_source(course, SMALL, "centre", "average(x)", "np.median(x)")
    found = "\n".join(verify(course, SMALL, pool).problems)
    assert "cell setup: the solution warns" in found
    assert "cell show_centred: the solution raises ZeroDivisionError" in found
    assert "cell show_centred: the blank release raises ZeroDivisionError" in found
    assert "cell test_centre: the solution does not earn its 40 points in a kernel" in found


@pytest.mark.exhaustive
def test_a_cell_that_hangs_in_a_real_kernel_is_said_to_time_out(course, monkeypatch):
    monkeypatch.setattr(kernel_checks, "CELL_SECONDS", 2)
    edit_source(course, SMALL, lambda nb: nb["cells"].insert(0, code_cell("while True: pass")))
    assignment = load_assignment(course, SMALL)
    ((_, problem),) = kernel_checks.check_solution_runs(
        assignment, release_contents(course, assignment)
    )
    assert "CellTimeoutError" in problem


def test_the_commands_exit_with_an_error(course):
    assert "All" in run(course.root, "course", "mutate").stdout
    replace_in_source(course, SMALL, "average", SOLUTION_LINE, "return np.mean(x) + 0 * len(x)")
    result = run(course.root, "course", "mutate", check=False)
    assert (result.returncode, "NOT EXPLAINED" in result.stdout) == (1, True)
    replace_in_source(course, SMALL, "test_average", "END HIDDEN TESTS", "END HIDDEN")
    result = run(course.root, "course", "verify", check=False)
    assert (result.returncode, "cell test_average" in result.stdout) == (1, True)


def test_an_endless_mutant_is_stopped_also_in_a_background_job(course):
    endless = Mutant("average", "", "def average(x):\n    while True: pass", "")
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        assert try_mutant(
            TestRunner(load_assignment(course, SMALL).notebooks[0], course.root), endless, 0.1
        ).endless
    finally:
        signal.signal(signal.SIGINT, handler)
