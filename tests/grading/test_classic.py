"""Assignments written for stock nbgrader get its scores, except where it is known to be wrong."""

import json
import shutil
from pathlib import Path

import nbformat
import nbgrader
import pytest
from course_kit import grade, make_course, make_stock_gradebook, run, sampled
from nbgrader.api import Gradebook

from coursetools.errors import CourseError
from coursetools.files import write_whole
from coursetools.gradebook.release import release
from coursetools.model import Cause
from coursetools.source.load import load_assignment

EXAMPLES = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
HOMEWORK = "Homework 1"
SOLUTION = """
import helpers

class Stack(list):
    def push(self, item):
        self.append(item)

def scaled(values, by=2, then=None):
    if by == 0:
        raise ZeroDivisionError("by is 0")
    return [(then or helpers.same)(value * by) for value in values]

def greet(name):
    print("Hello", name)

def draw():
    import matplotlib.pyplot as plt
    plt.plot([1, 2])

def save():
    with open("out.txt", "w") as file:
        file.write(open("given.txt").read().upper())

total = sum(scaled([1, 2]))
"""
WRONG = (
    SOLUTION.replace("value * by", "value + by").replace("Hello", "Bye").replace('"out.txt"', '"o"')
)
SECRET = "assert scaled([41], 3) == [123], 'the secret line'"
# Test cells on which stock nbgrader is right, each worth 4 points.
TESTS = {
    "variable": "assert total == 6",
    "keywords": "assert scaled([1], by=5) == [5]",
    "class": "s = Stack(); s.push(1); assert isinstance(s, list) and s == [1]",
    "callback": "kept = scaled([3], then=str); assert kept == ['6']",
    "earlier": "assert kept[0] == '6'",
    "figure": "import matplotlib.pyplot as plt\nplt.figure(); draw()\n"
    "assert len(plt.gca().lines) == 1",
    "figure-closed": "assert not plt.get_fignums()",
    "file": "save(); assert open('out.txt').read() == 'GIVEN'",
    "mock": "from unittest.mock import patch\nwith patch('builtins.print') as p:\n"
    "    greet('A')\np.assert_called_once_with('Hello', 'A')",
    "capture": "%%capture caught\ngreet('B')",
    "stdout": "assert caught.stdout == 'Hello B\\n'",
    "magic": "%time assert scaled([2], 3) == [6]",
    "raises": "try:\n    scaled([1], 0)\n"
    "except ZeroDivisionError:\n    pass\nelse:\n    assert False",
    "del": "old = scaled\ndel scaled\ntry:\n    scaled\nexcept NameError:\n    scaled = old",
    "source": "import inspect\nassert 'value * by' in inspect.getsource(scaled)",
    "partial": "2 * (scaled([2], 2) == [4]) + 1.5 * (scaled([3], 2) == [6])",
    "quiet": "1;",
    "text": "'0'",
    "complaint": "import sys\nif total != 6:\n    print('wrong', file=sys.stderr)",
    "environment": "import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'",
    "hidden": f"assert scaled([]) == []\n### BEGIN HIDDEN TESTS\n{SECRET}\n### END HIDDEN TESTS",
}
# Where it is wrong, and the right score.
CORRECTED = {
    "false": ("total < 0", 0),
    "numpy-false": ("import numpy as np\nnp.array(total) < 0", 0),
    "nan": ("float('nan')", 0),
    "negative": ("-1", 0),
    "numpy-zero": ("np.float64(0)", 0),
    "numpy-part": ("np.float64(1.5)", 1.5),
    "rounding": ("4.000000000000001", 4),
    "warning": ("import warnings\nwarnings.warn('old')", 4),
    "too-much": ("5", None),
}
SPY = SOLUTION.replace(
    "    if by == 0:", "    print(In[-1]); display(In[-1]); assert by != 3, In[-1]\n    if by == 0:"
)


def cell(source, name="", points=None, kind="code", **marks):
    made = getattr(nbformat.v4, f"new_{kind}_cell")(source)
    del made["id"]
    if name:
        flags = {"grade": False, "solution": False, "locked": False, "task": False} | marks
        made.metadata.nbgrader = flags | {"grade_id": name, "schema_version": 3}
        made.metadata.nbgrader |= {} if points is None else {"points": points}
    return made


def write_source(root, name, cells, language="python"):
    kernel = {"name": "python3", "display_name": "Any", "language": language}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 2,
        "metadata": {"kernelspec": kernel},
        "cells": cells,
    }
    write_whole(root / "source" / HOMEWORK / f"{name}.ipynb", json.dumps(notebook).encode())


def write_homework(root, tests):
    checks = [cell(code, name, 4, grade=True, locked=True) for name, code in tests.items()]
    write_source(root, "part one", [cell(SOLUTION, "cell-1a2b", solution=True), *checks])
    essay = cell("Because.", "variable", 2.5, "markdown", grade=True, solution=True)
    write_source(
        root, "essay", [essay, cell("Be tidy.", "tidy", 1, "markdown", task=True, locked=True)]
    )
    write_whole(root / "source" / HOMEWORK / "given.txt", b"given")
    write_whole(root / "source" / HOMEWORK / "helpers.py", b"def same(x):\n    return x")


def drop_solution(root):
    path = root / "source" / HOMEWORK / "part one.ipynb"
    notebook = json.loads(path.read_bytes())
    notebook["cells"][0]["source"] = "# YOUR CODE HERE\nraise NotImplementedError()"
    path.write_text(json.dumps(notebook))


def hand_in(root, student, answer):
    folder = root / "submitted" / student / HOMEWORK
    shutil.copytree(root / "release" / HOMEWORK, folder, copy_function=shutil.copyfile)
    notebook = json.loads((folder / "part one.ipynb").read_bytes())
    notebook["cells"][0]["source"] = answer or notebook["cells"][0]["source"]
    (folder / "part one.ipynb").write_text(json.dumps(notebook))
    (folder / "given.txt").write_text("changed")
    return folder


def stock_course(root):
    write_whole(root / "nbgrader_config.py", b"")
    make_stock_gradebook(f"sqlite:///{root}/gradebook.db")
    return root


def scores(root, name):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        return {
            (submission.student_id, notebook.name, mark.name): mark.auto_score
            for submission in gradebook.assignment_submissions(name)
            for notebook in submission.notebooks
            for mark in notebook.grades
        }


@pytest.mark.parametrize(
    ("answer", "partial"), sampled([(WRONG, 2), (SOLUTION, 3.5), ("", 0)], every=3), ids=range(3)
)
def test_every_kind_of_test_cell_scores_as_under_stock(tmp_path, answer, partial):
    ours, stock = make_course(tmp_path / "ours"), stock_course(tmp_path / "stock")
    for root in (ours.root, stock):
        write_homework(root, TESTS)
    run(stock, "nbgrader", "generate_assignment", HOMEWORK)
    # Students of a course that switches over hold stock's release.
    shutil.copytree(stock / "release" / HOMEWORK, ours.folder("release", HOMEWORK))
    for root in (ours.root, stock):
        (hand_in(root, "student", answer) / "given.txt").write_text("given")
    run(stock, "nbgrader", "autograde", HOMEWORK)
    standings = grade(ours, HOMEWORK).after
    found = scores(ours.root, HOMEWORK)
    assert found == scores(stock, HOMEWORK)
    assert found["student", "part one", "partial"] == partial
    assert standings["student"].result.repairs == []


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("classic"), settings="c.Execute.timeout = 1")
    tests = {name: TESTS[name] for name in ("variable", "file", "hidden")}
    write_homework(course.root, tests | {name: code for name, (code, _) in CORRECTED.items()})
    release(course, HOMEWORK)
    # Without a solution in the source, no model answer stands between a test and its zero.
    drop_solution(course.root)
    for student, answer in {
        "right": SOLUTION,
        "spy": SPY,
        "endless": f"{SOLUTION}while True: pass",
    }.items():
        hand_in(course.root, student, answer)
    renamed = hand_in(course.root, "renamed", SOLUTION)
    (renamed / "part one.ipynb").rename(renamed / "essay (1).ipynb")
    (hand_in(course.root, "no-code", "") / "part one.ipynb").unlink()
    (course.folder("submitted", HOMEWORK, "no-code") / "given.txt").unlink()
    pdf = hand_in(course.root, "pdf", "")
    (pdf / "part one.ipynb").write_bytes(b"%PDF-1.7")
    (pdf / "essay.ipynb").write_text((pdf / "essay.ipynb").read_text().replace("YOUR ANSWER", "So"))
    return course, grade(course, HOMEWORK).after


@pytest.mark.parametrize("case", CORRECTED)
def test_stocks_known_faults_are_corrected(graded, case):
    assert graded[1]["right"].marks[f"part one/{case}"].auto == CORRECTED[case][1]


@pytest.mark.parametrize("student", ["right", "renamed", "endless"])
def test_the_courses_files_and_the_variables_before_a_timeout_count(graded, student):
    marks = graded[1][student].marks
    assert [marks[f"part one/{name}"].auto for name in ("variable", "file", "hidden")] == [4, 4, 4]


def test_a_missing_notebook_is_zero_unless_another_file_may_hold_it(graded):
    assert graded[1]["no-code"].marks["part one/variable"].auto == 0
    assert graded[1]["pdf"].result.cells["part one/variable"].hold.cause == Cause.PERHAPS_ELSEWHERE


def test_hidden_lines_reach_no_student_but_do_reach_staff(graded):
    course, standings = graded
    assert standings["spy"].marks["part one/hidden"].auto == 0
    run(course.root, "course", "feedback", HOMEWORK)
    shown = [
        *course.folder("autograded", HOMEWORK, "spy").iterdir(),
        *course.folder("feedback", HOMEWORK, "spy").iterdir(),
    ]
    text = "".join(path.read_text() for path in shown)
    assert "The tests in this cell do not all pass." in text
    assert "A hidden test ended in AssertionError" in text
    assert "secret line" not in text
    assert "secret line" in run(course.root, "course", "explain", HOMEWORK, "spy", "hidden").stdout


def test_another_kernel_is_refused_by_name(tmp_path):
    course = make_course(tmp_path)
    write_source(tmp_path, "in-r", [cell("x <- 1")], language="R")
    with pytest.raises(CourseError, match=r"in-r.ipynb, it is for the kernel python3 \(R\)"):
        load_assignment(course, HOMEWORK)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["ps1_autotest", "ps1"])
def test_nbgraders_own_examples_go_from_release_to_export(tmp_path, name):
    for root in (stock_course(tmp_path / "stock"), make_course(tmp_path / "ours").root):
        shutil.copytree(EXAMPLES / "source" / name, root / "source" / name)
        shutil.copy(EXAMPLES / "source" / "header.ipynb", root / "source")
        shutil.copy(EXAMPLES / "autotests.yml", root)
        with (root / "nbgrader_config.py").open("a") as config:
            config.write("c.IncludeHeaderFooter.header = 'source/header.ipynb'\n")
        run(root, "nbgrader", "generate_assignment", name)
        for student in ("bitdiddle", "hacker"):
            shutil.copytree(
                EXAMPLES / "submitted" / student / "ps1", root / "submitted" / student / name
            )
        if name == "ps1_autotest":
            # It comes with no submissions of its own, so one student hands in the solution.
            shutil.copytree(
                EXAMPLES / "source" / name, root / "submitted" / "hacker" / name, dirs_exist_ok=True
            )
            shutil.copytree(
                root / "release" / name, root / "submitted" / "bitdiddle" / name, dirs_exist_ok=True
            )
        run(root, "nbgrader", "autograde", name)

    def released(root):
        notebooks = sorted((root / "release" / name).glob("*.ipynb"))
        return [
            "".join(c["source"]) for n in notebooks for c in json.loads(n.read_bytes())["cells"]
        ]

    assert released(root) == released(tmp_path / "stock")
    found = scores(root, name)
    # Stock gives this blank 0. We ask a person, since the student has written words elsewhere.
    swept = {("bitdiddle", "problem1", "sum_of_squares_application"): None} if name == "ps1" else {}
    assert found == scores(tmp_path / "stock", name) | swept
    assert any(found.values())
    assert "all checks pass" in run(root, "course", "verify", name).stdout
    for command in (["feedback", name], ["report", name], ["export", name, "-o", "out.csv"]):
        run(root, "course", *command)
    assert len((root / "out.csv").read_text().splitlines()) == 3
