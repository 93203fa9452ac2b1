"""nbgrader's own commands, with the course's configuration and with an empty one."""

import json

import pytest
from course_kit import (
    ROBOT,
    SMALL,
    cell_of,
    grade,
    make_course,
    make_stock_gradebook,
    replace_in_source,
    run,
    solved_notebook,
    standings,
)
from nbgrader.api import Gradebook

from coursetools.source.load import load_assignment
from coursetools.synthetic import mistaken_answers, notebook_with, submit


def automatic_scores(root, name):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        return {
            (submission.student_id, mark.name): mark.auto_score
            for submission in gradebook.assignment_submissions(name)
            for mark in submission.notebooks[0].grades
        }


def images(course, student):
    cells = json.loads(course.notebook("autograded", ROBOT, student).read_bytes())["cells"]
    outputs = [(cell["id"], out) for cell in cells for out in cell.get("outputs", [])]
    return [name for name, output in outputs if "image/png" in output.get("data", {})]


def test_nbgrader_runs_the_same_steps(tmp_path):
    course = make_course(tmp_path)
    run(tmp_path, "nbgrader", "generate_assignment", SMALL)
    assert (course.folder("release", SMALL) / "helpers" / "__init__.py").exists()

    notebook = solved_notebook(course, SMALL, average="import os\nos._exit(0)")
    notebook["cells"].append(cell_of(notebook, "centre"))
    submit(course, SMALL, "damaged", notebook)
    submit(course, SMALL, "renamed", solved_notebook(course, SMALL))
    path = course.notebook("submitted", SMALL, "renamed")
    path.rename(path.with_name("Work.IPYNB"))
    said = run(tmp_path, "nbgrader", "autograde", SMALL).stdout
    assert "Graded 2 submissions" in said and "not recognized" not in said
    found = standings(course, SMALL)
    assert (found["damaged"].points_so_far, found["renamed"].points_so_far) == (40, 80)
    assert "Graded 0 submissions" in run(tmp_path, "nbgrader", "autograde", SMALL).stdout

    released = course.notebook("release", SMALL).read_bytes()
    replace_in_source(course, SMALL, "test_centre", "BEGIN HIDDEN TESTS", "BEGIN HIDDEN TEST")
    result = run(tmp_path, "nbgrader", "generate_assignment", SMALL, "--force", check=False)
    assert result.returncode == 1
    assert "cell test_centre" in result.stdout
    assert course.notebook("release", SMALL).read_bytes() == released


# `make test` has the comparison with stock nbgrader in test_classic.py.
@pytest.mark.exhaustive
def test_scores_and_figures_equal_those_of_stock_nbgrader(tmp_path):
    ours, stock = make_course(tmp_path / "ours", ROBOT), make_course(tmp_path / "stock", ROBOT)
    (stock.root / "nbgrader_config.py").write_text("")
    assignment = load_assignment(ours, ROBOT)
    wrong = {name: variants[0] for name, variants in mistaken_answers(assignment).items()}
    work = {
        "right": solved_notebook(ours, ROBOT),
        "blank": notebook_with(assignment, {}),
        "wrong": solved_notebook(
            ours,
            ROBOT,
            feature_map=wrong["feature_map"],
            ridge_regression=wrong["ridge_regression"],
        ),
    }
    for course in (ours, stock):
        for student, notebook in work.items():
            submit(course, ROBOT, student, notebook)
    grade(ours, ROBOT)
    make_stock_gradebook(stock.folders.db_url)
    run(stock.root, "nbgrader", "generate_assignment", ROBOT)
    run(stock.root, "nbgrader", "autograde", ROBOT)

    scores = automatic_scores(ours.root, ROBOT)
    assert scores == automatic_scores(stock.root, ROBOT)
    assert scores["wrong", "test_feature_map"] < scores["right", "test_feature_map"]
    assert scores["wrong", "test_f"] == scores["right", "test_f"] == 5
    for student in work:
        assert images(ours, student) == images(stock, student)
    assert len(images(ours, "right")) == 12
