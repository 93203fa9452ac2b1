"""nbgrader's own example, graded and marked under stock nbgrader, then switched over."""

import csv
import json
import shutil
from pathlib import Path

import nbformat
import nbgrader
import pytest
from classic_cells import answer_cell, checking_cell
from course_kit import configure, grade, make_stock_gradebook, run, standings

from coursetools.course import Course
from coursetools.errors import CourseError
from coursetools.gradebook.connection import open_gradebook
from coursetools.gradebook.release import release
from coursetools.gradebook.runs.autograded import write_autograded
from coursetools.gradebook.runs.fingerprint import scoring_digest
from coursetools.gradebook.runs.summary import sections
from coursetools.model import Cause
from coursetools.pages.feedback import write_feedback
from coursetools.source.load import load_assignment

GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
THE_CALL = "from coursetools.steps import set_up_steps\nset_up_steps(c)"
WRITTEN = "problem1/sum_of_squares_equation"


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    root = tmp_path_factory.mktemp("stock")
    shutil.copytree(GUIDE / "source/ps1", root / "source/ps1")
    shutil.copytree(GUIDE / "submitted", root / "submitted")
    (root / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'example'\n")
    course = Course.find(root)
    make_stock_gradebook(course.folders.db_url, "example")
    for command in ("generate_assignment", "autograde"):
        run(root, "nbgrader", command, "ps1")
    with nbgrader.api.Gradebook(course.folders.db_url, "example") as gradebook:
        for mark in gradebook.db.query(nbgrader.api.Grade).filter_by(needs_manual_grade=True):
            mark.manual_score, mark.needs_manual_grade = mark.max_score / 2, False
        comment = gradebook.find_comment("sum_of_squares_equation", "problem1", "ps1", "hacker")
        comment.manual_comment = "Half."
        gradebook.db.commit()
        return root, {s.student_id: s.score for s in gradebook.assignment_submissions("ps1")}


@pytest.fixture
def course(stock, tmp_path):
    return Course.find(shutil.copytree(stock[0], tmp_path / "course"))


def rewrite(course, student, name, text):
    path = course.notebook("submitted", "ps1", student, "problem1")
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == name:
            cell["source"] = text
    path.write_text(json.dumps(notebook))


def test_totals_are_there_without_any_configuration(stock, course):
    (course.root / "nbgrader_config.py").unlink()
    run(course.root, "course", "export", "ps1", "-o", "grades.csv")
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        assert {row["student"]: float(row["total"]) for row in csv.DictReader(file)} == stock[1]


def test_the_first_regrade_keeps_scores_and_marks(stock, course):
    course = configure(course.root, THE_CALL)
    page = course.folder("feedback", "ps1", "hacker") / "ps1.html"
    page.parent.mkdir(parents=True)
    page.write_text("An earlier page.")
    run(course.root, "nbgrader", "autograde", "ps1", "--student", "bitdiddle")
    assert list(write_feedback(course, "ps1").pages) == ["bitdiddle"]
    assert page.read_text() == "An earlier page."

    result = grade(course, "ps1")
    assert result.graded == {"hacker": []}
    assert {student: s.points_so_far for student, s in result.after.items()} == stock[1]
    # nbgrader gave 0 for blank questions. This student wrote other words, so a person looks.
    blank = result.after["bitdiddle"]
    assert {blank.result.cells[key].hold.cause for key in blank.unmarked} == {
        Cause.PERHAPS_ELSEWHERE
    }
    assert result.after["hacker"].total == stock[1]["hacker"]
    assert result.after["hacker"].comments == {WRITTEN: "Half."}
    assert "backed up" in sections(result)["Notes"][-1]


def test_a_killed_first_regrade_does_not_revive_the_marks_of_an_earlier_attempt(course):
    course = configure(course.root, THE_CALL)
    (course.folder("submitted", "ps1", "hacker") / "timestamp.txt").write_text(
        "2026-01-05 10:00 UTC"
    )
    assert standings(course, "ps1")["hacker"].total is None
    # As a kill would leave it: our folder is in place, and the scores are still stock's.
    folder = course.folder("autograded", "ps1", "hacker")
    shutil.rmtree(folder)
    write_autograded(folder, {"problem1.ipynb": b"{}", "problem2.ipynb": b"{}"}, "a fingerprint")
    assert standings(course, "ps1")["hacker"].total is None


def test_a_mark_on_another_answer_is_set_aside(course):
    before = standings(course, "ps1")["hacker"].marks
    rewrite(course, "hacker", "sum_of_squares_equation", "Something else.")
    result = grade(course, "ps1", students="hacker")
    standing = result.after["hacker"]
    assert WRITTEN in result.graded["hacker"] and WRITTEN in standing.unmarked
    assert (standing.record.earlier_marks[0].comment, standing.comments) == ("Half.", {})
    other = "problem1/sum_of_squares_application"
    assert standing.marks[other].score == before[other].manual > 0


def test_notebooks_are_removed_renamed_and_added_after_grading(stock, course):
    before, source = grade(course, "ps1").after["hacker"], course.folder("source", "ps1")
    kept = sum(mark.score for key, mark in before.marks.items() if key.startswith("problem1/"))
    second = (source / "problem2.ipynb").rename(course.root / "problem2.ipynb")
    (source / "problem1.ipynb").rename(source / "sums.ipynb")
    notes = release(course, "ps1").notes
    assert "notebook problem1: renamed to sums, with its marks." in notes
    assert "notebook problem2: removed, with its marks." in notes
    assert standings(course, "ps1")["hacker"].total is None
    assert grade(course, "ps1").after["hacker"].total == kept

    second.rename(source / second.name)
    assert "notebook problem2: added." in release(course, "ps1").notes
    standing = grade(course, "ps1").after["hacker"]
    assert (standing.status, standing.points_so_far) == ("needs marking", kept)
    assert all(key.startswith("problem2/") for key in standing.unmarked)


def test_an_assignment_for_another_kernel_is_left_to_nbgrader(course):
    # Python's kernel stands in for R's, which only has to be named here.
    kernel = {"name": "python3", "language": "R", "display_name": "R"}
    cells = [answer_cell("x", "x = 1"), checking_cell("t", "assert x == 1", 3)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    for path in (course.notebook("source", "r"), course.notebook("submitted", "r", "hacker")):
        path.parent.mkdir()
        nbformat.write(notebook, path)
    course = configure(course.root, THE_CALL)

    said = run(course.root, "course", "release").stdout
    assert "r is left to nbgrader's own steps" in said and "ps1: hand out" in said
    for command in ("generate_assignment", "autograde", "generate_feedback"):
        run(course.root, "nbgrader", command, "r")
    with open_gradebook(course) as gradebook:
        assert gradebook.find_submission("r", "hacker").score == 3
    page = (course.folder("feedback", "r", "hacker") / "r.html").read_text()
    assert "(Score: 3.0 / 3.0)" in page and "formgrade" not in page


def test_an_assignment_can_be_handed_back_to_nbgrader(stock, course):
    grade(course, "ps1", students="hacker")
    course = configure(course.root, f"{THE_CALL}\nc.Steps.left_to_nbgrader = ['ps1']")
    with pytest.raises(CourseError, match="c.Steps.left_to_nbgrader names it"):
        grade(course, "ps1")
    run(course.root, "nbgrader", "autograde", "ps1", "--student", "hacker", "--force")
    # nbgrader asks for every manual mark to be looked at again.
    assert standings(course, "ps1")["hacker"].status == "needs marking"


def test_a_classic_solution_can_be_improved_without_a_regrade(course):
    before = scoring_digest(course, load_assignment(course, "ps1"))
    path = course.notebook("source", "ps1", name="problem1")
    path.write_text(path.read_text().replace("return [i ** 2 for", "return [i * i for"))
    assert "i * i" in path.read_text()
    assert scoring_digest(course, load_assignment(course, "ps1")) == before
