"""A student is marked on the question that they saw."""

import nbformat
import pytest
from classic_cells import answer_cell, checking_cell, write_notebook
from course_kit import (
    SMALL,
    cell_of,
    edit_source,
    grade,
    make_course,
    replace_in_source,
    sampled,
    solved_notebook,
)
from notebook_edits import append_to, delete, strip
from question_kit import ASKED, add_exercise

from coursetools.gradebook.release import release
from coursetools.gradebook.runs.briefing import settle
from coursetools.gradebook.runs.summary import sections
from coursetools.model import RELEASE_KEY, Cause
from coursetools.source.load import load_assignment
from coursetools.synthetic import notebook_with, submit

UNKNOWN = "Notebooks of a release that this course has no record of, such as last year's"


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path)
    add_exercise(course)
    release(course, SMALL)
    return course


def hand_in(course, student, edit=lambda nb: None, **answers):
    edit(notebook := solved_notebook(course, SMALL, **answers))
    submit(course, SMALL, student, notebook)


def scores(run, cell="test_q"):
    return {student: standing.marks[cell].score for student, standing in run.after.items()}


def test_answers_to_a_changed_question_are_held(course):
    hand_in(course, "old-key")
    hand_in(course, "new-key-by-chance", q='q = "B"')
    hand_in(course, "blank", q="q = ...")
    hand_in(course, "no-metadata", lambda nb: strip(nb, ids=False))
    hand_in(course, "with-a-note", lambda nb: append_to(nb, "ask_q", "Tricky."))
    hand_in(course, "question-deleted", lambda nb: delete(nb, "ask_q"))
    replace_in_source(course, SMALL, "ask_q", "larger", "smaller")
    for cell in ("q", "test_q"):
        replace_in_source(course, SMALL, cell, '"A"', '"B"')
    release(course, SMALL)
    hand_in(course, "today")
    hand_in(course, "today-with-a-note", lambda nb: append_to(nb, "ask_q", "Tricky."))

    run = grade(course, SMALL)
    held = dict.fromkeys(
        ["old-key", "new-key-by-chance", "no-metadata", "with-a-note", "question-deleted"]
    )
    assert scores(run) == held | {"blank": 0, "today": 10, "today-with-a-note": 10}
    found = run.after["old-key"].result.cells["test_q"]
    assert (found.hold.cause, found.asked) == (Cause.QUESTION_CHANGED, ASKED)
    assert UNKNOWN not in sections(run)


def test_a_typo_is_settled_for_all_at_once_and_for_latecomers(course):
    hand_in(course, "right")
    hand_in(course, "wrong", q='q = "C"')
    late = solved_notebook(course, SMALL)
    replace_in_source(course, SMALL, "ask_q", "Which is", "Which one is")
    run = grade(course, SMALL)
    assert scores(run) == {"right": None, "wrong": None}

    settle(course, run.assignment, [])
    submit(course, SMALL, "late", late)
    assert scores(grade(course, SMALL)) == {"late": 10, "right": 10, "wrong": 0}
    replace_in_source(course, SMALL, "ask_q", "larger", "smaller")
    assert set(scores(grade(course, SMALL, force=True)).values()) == {None}


def test_other_kinds_of_question(course):
    hand_in(course, "right")
    hand_in(course, "wrong", average="average = np.sum")
    replace_in_source(course, SMALL, "exercise_average", "Return the mean", "Return the average")
    replace_in_source(course, SMALL, "question_outlier", "negative", "below zero")
    # A cell that is typed anew has another id.
    edit_source(
        course,
        SMALL,
        lambda nb: cell_of(nb, "ask_q").update(
            id="new", source="**Question 2: x (10 points).** Pick."
        ),
    )
    add_exercise(
        course,
        "r",
        question="**Question 3: new (10 points).** How many outliers are there?",
        answer="r = ...\n### BEGIN SOLUTION\nr = 1\n### END SOLUTION",
        test="### BEGIN HIDDEN TESTS\n@answer_key()\ndef key_r():\n    return 1\n"
        '### END HIDDEN TESTS\nrun_tests("r", points=10, returns=a_number)',
    )
    run = grade(course, SMALL)
    assert scores(run, "test_average") == {"right": 40, "wrong": None}
    assert scores(run, "test_centre") == {"right": 40, "wrong": 40}
    assert scores(run) == scores(run, "test_r") == {"right": None, "wrong": None}
    cells = run.after["right"].result.cells
    settle(course, run.assignment, [])
    settled = grade(course, SMALL)
    assert scores(settled) == {"right": 10, "wrong": 10}
    assert settled.after["right"].result.cells["test_r"].hold.cause == Cause.NEVER_ASKED
    assert cells["written_outlier"].asked.endswith("centred values negative?")
    assert (cells["test_q"].asked, cells["test_centre"].asked) == (ASKED, "")


def test_a_release_that_the_course_never_made_is_listed(course):
    hand_in(course, "ours")
    hand_in(course, "last-year", lambda nb: nb["metadata"].update({RELEASE_KEY: "0123456789ab"}))
    assert sections(grade(course, SMALL))[UNKNOWN] == [f"last-year: {SMALL}.ipynb"]


@pytest.mark.parametrize("changed", sampled(["ask", "options", "data", "stub", None], every=2))
def test_any_part_of_a_classic_question_counts(tmp_path, changed):
    course = make_course(tmp_path)

    def write(*edited):
        parts = {
            n: f"# {n}: {'new' if n in edited else 'old'}"
            for n in ("ask", "options", "data", "stub")
        }
        cells = [nbformat.v4.new_markdown_cell(parts[name], id=name) for name in ("ask", "options")]
        cells.append(nbformat.v4.new_code_cell(parts["data"], id="data"))
        # One text asks for two answers, and the second has a new key.
        for name, key in (("a", 1), ("b", 1 + len(edited))):
            solution = f"{parts['stub']}\n### BEGIN SOLUTION\n{name} = {key}\n### END SOLUTION"
            cells += [
                answer_cell(name, solution),
                checking_cell(f"test_{name}", f"assert {name} == {key}", 1),
            ]
        write_notebook(course.notebook("source", "hw"), *cells)

    write()
    submit(
        course,
        "hw",
        "old",
        notebook_with(load_assignment(course, "hw"), {"a": "a = 1", "b": "b = 1"}),
    )
    write(changed)
    marks = grade(course, "hw").after["old"].marks
    assert (marks["test_a"].auto, marks["test_b"].auto) == (1, None if changed else 0)
