"""The hand-in check and the grader, on the same files."""

import re
import shutil

import pytest
from course_kit import (
    SMALL,
    cases_to_run,
    cell_of,
    code_cell,
    grade,
    make_course,
    sampled,
    standings,
)
from desk import Desk
from student_kit import kernel_in, unpack_release

RIGHT, WRONG = "def average(x):\n    return np.mean(x)", "def average(x):\n    return np.sum(x)"
STUB = "def average(x):\n    raise NotImplementedError()"
ALONE = "def centre(x):\n    return x - np.mean(x)"
MODULE = "import numpy as np\n" + RIGHT
BOTH, CENTRE = {"average", "centre"}, {"centre"}
# The cells that differ, a cell added below both exercises, the files, and the functions that pass.
CASES = {
    "module": ({"average": "from myutils import average"}, "", {"myutils.py": MODULE}, BOTH),
    "module-elsewhere": (
        {"average": "import sys\nsys.path.append('..')\nfrom faraway import average"},
        "",
        {"../faraway.py": MODULE},
        CENTRE,
    ),
    "data-file": (
        {"average": "one = np.loadtxt('in/one.txt')\ndef average(x):\n    return np.mean(x) * one"},
        "",
        {"in/one.txt": "1"},
        BOTH,
    ),
    "backend-chosen": (
        {"average": f"import matplotlib\nmatplotlib.use('TkAgg')\n%pylab inline\n{RIGHT}"},
        "",
        {},
        BOTH,
    ),
    "names-reused": ({"average": f"{RIGHT}\naverage = 3\nnp = 3"}, "", {}, BOTH),
    "stub-below": ({"average": f"{RIGHT}\n{STUB}"}, WRONG, {}, BOTH),
    "mended-later": ({"average": WRONG}, RIGHT, {}, BOTH),
    "helper-later": (
        {"average": "def average(x):\n    return mean(x)"},
        "from numpy import mean",
        {},
        BOTH,
    ),
    "test-rewritten": ({"average": WRONG, "test_average": "print('Passed!')"}, "", {}, CENTRE),
    "test-deleted": ({"test_average": None, "written_outlier": "YOUR ANSWER HERE"}, "", {}, BOTH),
    "raise-left-in": (
        {"average": "def average(x):\n    mean = np.mean(x)\n    raise NotImplementedError()"},
        "",
        {},
        CENTRE,
    ),
}


@pytest.fixture(scope="module")
def outcomes(request, tmp_path_factory):
    """For each case, what the check showed and what the grader made of the file that it named."""
    root = tmp_path_factory.mktemp("agreement")
    course = make_course(root / "course")
    released = unpack_release(course, SMALL, root / "released")
    shown = {}
    with kernel_in(released) as run_cell:
        for name in sorted(cases_to_run(request, "name") | {"raise-left-in"}):
            cells, added, files, _ = CASES[name]
            desk = Desk(course, shutil.copytree(released, root / name / SMALL), run_cell)
            desk.open(checked=True)
            desk.put(files)
            desk.type([("show_centred", code_cell(added))], centre=ALONE, **cells)
            for deleted in (key for key in cells if cells[key] is None):
                desk.screen["cells"].remove(cell_of(desk.screen, deleted))
            shown[name] = desk.hand_in()
            (file,) = re.findall(r"[Uu]pload `(.+?)`", shown[name])
            course.folder("submitted", SMALL, name).mkdir(parents=True)
            shutil.copy(desk.folder / file, course.folder("submitted", SMALL, name))
    grade(course, SMALL)
    graded = standings(course, SMALL)
    return {name: (shown[name], graded[name].result) for name in shown}


@pytest.mark.parametrize("name", sampled(CASES, every=6))
def test_a_tick_in_the_check_is_points_from_the_grader(outcomes, name):
    shown, result = outcomes[name]
    earned = {function for function in BOTH if result.cells[f"test_{function}"].score == 40}
    assert set(re.findall(r"✓ `(\w+)`: ", shown)) == earned == CASES[name][-1]
    assert ("✗ Question 1: not answered.\n" in shown) == (
        result.cells["written_outlier"].score == 0
    )


def test_a_raise_below_the_students_code_is_named_as_the_cause(outcomes):
    assert "still has `raise NotImplementedError()`" in outcomes["raise-left-in"][0]
