"""A whole term from the command line: plain work, group work, and work that stock nbgrader grades.

Five synthetic students each have one slip day, and a late day costs 10 points (2 in ps1).
"""

import json
import shutil

import pytest
from course_kit import SMALL, configure, edit_source, grade, mark_by_hand, run
from lms_kit import (
    ON_TIME,
    WRONG_CENTRE,
    bring,
    moodle_name,
    moodle_row,
    moodle_text,
    notebook_bytes,
    read_rows,
    unzipped,
)
from nbformat import v4
from term_kit import (
    ADA,
    BEN,
    CY,
    DI,
    ED,
    SECOND,
    column,
    feedback_text,
    files_that_name,
    grades,
    page_text,
    refusal,
    says,
)

from coursetools.files import write_whole
from coursetools.source.load import load_assignment
from coursetools.synthetic import notebook_with, right_answers

POLICIES = """
c.Deadlines.timezone = "Europe/Berlin"
c.Deadlines.due = {"small": "2026-06-10 23:59", "second": "2026-06-17 23:59", "ps1": "2026-06-24 23:59"}
c.Deadlines.points_per_day = {"small": 10, "second": 10, "ps1": 2}
c.Deadlines.slip_days = 1
c.Term.weights = {"second": 2}
c.Steps.left_to_nbgrader = ["ps1"]
"""  # noqa: E501
NAMES = ["Ada Doe", "Ben Roe", "Cy Poe", "Di Quillfeather", "Ed Low"]
EMAILS = [ADA, BEN, CY, DI, ED]
WRITTEN = "written_outlier"
KEY = """### BEGIN HIDDEN TESTS
@answer_key(wrong={"B": "It is not B.", "C": "It is not C."})
def key_pick():
    return "A"
### END HIDDEN TESTS
run_tests("pick", points=10, returns=one_of("ABC"))"""


def nbgrader_cell(name, source, points=None):
    is_test = points is not None
    marks = {"grade": is_test, "grade_id": name, "locked": is_test, "solution": not is_test}
    marks |= {"schema_version": 3, "task": False} | ({"points": points} if is_test else {})
    return v4.new_code_cell(source, id=name, metadata={"nbgrader": marks})


def add_concept_question(notebook):
    asked = "**Question 2: pick one (10 points).**\n\n- **A.** One\n- **B.** Two\n- **C.** Three"
    notebook["cells"][-2:-2] = [
        v4.new_markdown_cell(asked, id="question_pick"),
        nbgrader_cell("pick", '### BEGIN SOLUTION\npick = "A"\n### END SOLUTION'),
        nbgrader_cell("test_pick", KEY, 10),
    ]


def stock_notebook(x, y):
    cells = [
        nbgrader_cell("answer", f"### BEGIN SOLUTION\nx, y = {x}, {y}\n### END SOLUTION"),
        nbgrader_cell("first", "assert x == 1", 12),
        nbgrader_cell("other", "assert y == 2", 8),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})).encode()


def hand_in_small(course, work):
    """Import Moodle's download. `work` holds a time and a notebook by the student's position."""
    times = [work[n][0] if n in work else "-" for n in range(5)]
    rows = (moodle_row(11 + n, NAMES[n], EMAILS[n], times[n]) for n in range(5))
    files = {moodle_name(NAMES[n], 11 + n): content for n, (_, content) in work.items()}
    bring(course, files, moodle_text(*rows))


def plain_work(course):
    """Out of 110. Ben hands in again, later and worse. Cy is sick, and Ed hands in nothing."""
    says(course, "release", SMALL)
    work = {
        0: (ON_TIME, notebook_bytes(course)),
        1: (ON_TIME, notebook_bytes(course, pick='pick = "C"')),
        3: ("Saturday, 13 June 2026, 9:30 AM", notebook_bytes(course, pick='pick = "B"')),
    }
    hand_in_small(course, work)
    grade(course, SMALL)
    assert "needs marking" in refusal(course, "close", SMALL)
    for student, points in ((ADA, 20), (BEN, 15), (DI, 10)):
        mark_by_hand(course, SMALL, student, WRITTEN, points, "As marked at first.")
    says(course, "excuse", SMALL, CY, "--reason", "Sick note")
    # Di is three days late, and one of them is a slip day.
    assert column(course, SMALL) == {ADA: "110", BEN: "95", CY: "excused", DI: "70", ED: "missing"}
    assert "from 70 to 90" in says(course, "extend", SMALL, DI, "2026-06-12 23:59")

    worse = notebook_bytes(course, centre=WRONG_CENTRE, written_outlier="A new thought.")
    hand_in_small(course, work | {1: ("Friday, 12 June 2026, 9:30 AM", worse)})
    assert f"course restore small {BEN} 1" in grade(course, SMALL).worth_less[0]
    assert "to 95." in says(course, "restore", SMALL, BEN, 1)
    hand_in_small(course, work | {1: ("Friday, 12 June 2026, 9:30 AM", worse)})
    assert column(course, SMALL)[BEN] == "95"

    outside = course.root.parent
    says(course, "feedback", SMALL, "--zip", outside / "all.zip")
    assert "Slip days: 1 used here, 0 left" in feedback_text(course, DI)
    assert "As marked at first." in feedback_text(course, BEN)
    assert f"{BEN} from 95 to 105" in says(course, "accept-answer", SMALL, "Question 2", "c")
    says(course, "feedback", SMALL, "--zip", outside / "changed.zip", "--changed")
    assert list(unzipped(outside / "changed.zip")) == [moodle_name("Ben Roe", 12, "feedback.html")]
    assert "It is not C." not in feedback_text(course, BEN)
    assert f"now 0: {ED}" in says(course, "close", SMALL)
    assert "is closed" in refusal(course, "autograde", SMALL, "--jobs", 1)
    assert column(course, SMALL) == {ADA: "110", BEN: "105", CY: "excused", DI: "90", ED: "0"}


def group_work(course):
    """Out of 100. Ada and Di are a day late, and only Ada has a slip day left."""
    says(course, "extend", "*", CY, "--days", 3, "--reason", "Accommodation")
    assignment = load_assignment(course, SECOND)
    right = json.dumps(notebook_with(assignment, right_answers(assignment))).encode()
    groups = ["Group A", "Group B", "Group B", "Group A", "Group C"]
    days = {
        "Group A": "Thursday, 18 June 2026, 9:30 AM",
        "Group B": "Saturday, 20 June 2026, 9:30 AM",
    }
    sheet = "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,"
    sheet += "Last modified (submission)\n" + "".join(
        f'Participant {n + 21},{NAMES[n]},{EMAILS[n]},Submitted,{g},,100,"{days.get(g, "-")}"\n'
        for n, g in enumerate(groups)
    )
    files = {moodle_name(g, n, "second.ipynb"): right for n, g in enumerate(days, start=1)}
    bring(course, files, sheet, SECOND)
    grade(course, SECOND)
    says(course, "give-points", SECOND, WRITTEN, "--reason", "Not yet taught")
    says(course, "adjust", SECOND, BEN, "--by", -25, "--reason", "You took little part.")
    assert column(course, SECOND) == {ADA: "100", BEN: "75", CY: "100", DI: "90", ED: "missing"}
    says(course, "feedback", SECOND)
    assert "You took little part." in feedback_text(course, BEN, SECOND)
    assert "You took little part." not in feedback_text(course, "group-b-2", SECOND)
    assert "due 2026-06-17 23:59 CEST; 10 points for" in feedback_text(course, "group-a-1", SECOND)

    says(course, "report")
    assert f"Ed Low {ED} Missing: small, second" in page_text(course.root / "reports/term.html")
    says(course, "close", SECOND)


def stock_work(course):
    """Out of 20. Cy hands in under another id, and Ben is two days late."""
    says(course, "adjust", "ps1", ED, "--total", 15, "--reason", "Oral examination")
    run(course.root, "nbgrader", "generate_assignment", "ps1")
    for student, y, day in ((BEN, 2, 26), ("cpoe", 0, 27)):
        write_whole(course.notebook("submitted", "ps1", student), stock_notebook(1, y))
        stamp = course.folder("submitted", "ps1", student) / "timestamp.txt"
        stamp.write_text(f"2026-06-{day} 08:00:00.000001 UTC")
    run(course.root, "nbgrader", "autograde", "ps1")
    assert "cpoe" in grades(course)
    says(course, "join", CY, "cpoe")
    says(course, "group", "ps1", BEN, ADA)
    # Ada's slip day is gone, and Ben still has his. Cy's three more days follow the other id.
    assert column(course, "ps1") == {ADA: "16", BEN: "18", CY: "12", DI: "missing", ED: "15"}
    row = grades(course)[DI]
    assert (row["course_grade"], row["status"], row["grade_so_far"]) == ("", "not final", "87.27")
    says(course, "close", "ps1")


@pytest.mark.exhaustive
def test_a_term_of_three_assignments(course):
    edit_source(course, SMALL, add_concept_question)
    write_whole(course.notebook("source", "ps1"), stock_notebook(1, 2))
    course = configure(course.root, POLICIES)
    plain_work(course)
    group_work(course)
    stock_work(course)

    final = {ADA: "95", BEN: "83.86", CY: "86.67", DI: "65.45", ED: "18.75"}
    assert column(course, "course_grade") == final
    told = says(course, "student", BEN)
    assert "Course grade: 83.86" in told and "attempt 1: handed in 2026-06-10 14:14" in told
    assert "You took little part." in told

    shutil.rmtree(course.root / "source")
    course = configure(course.root, "c.Deadlines.slip_days = 0\nc.Deadlines.points_per_day = 50")
    assert column(course, "course_grade") == final
    says(course, "export", SMALL, "-o", course.root.parent / "small.csv")
    assert read_rows(course.root.parent / "small.csv", "student")[BEN]["test_pick"] == "10"
    course = configure(course.root, "c.Term.drop_lowest = 1")
    final = {ADA: "100", BEN: "92.73", CY: "100", DI: "87.27", ED: "37.5"}
    assert column(course, "course_grade") == final

    says(course, "reopen", SECOND)
    assert column(course, SECOND)[ADA] == "not graded"
    assert files_that_name(course, DI, "Quillfeather")
    says(course, "forget", DI, "--yes")
    assert files_that_name(course, DI, "Quillfeather") == []
    assert column(course, "ps1") == {ADA: "16", BEN: "18", CY: "12", ED: "15"}
