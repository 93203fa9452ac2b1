"""Two whole terms of synthetic students, from the download to the upload."""

import json

import nbformat
import openpyxl
import pytest
from course_kit import (
    SMALL,
    cell_of,
    code_cell,
    configure,
    grade,
    mark_by_hand,
    replace_in_source,
    run,
    solved_notebook,
    standings,
)
from lms_kit import (
    NEXT_DAY,
    ON_TIME,
    POLICY,
    TWO_DAYS_ON,
    WRONG_CENTRE,
    bring,
    cells,
    moodle_name,
    notebook_bytes,
    read_rows,
    totals,
    unzipped,
    write_text,
    write_zip,
)

from coursetools.gradebook.deadlines.lateness import accept_drafts
from coursetools.gradebook.release import release
from coursetools.gradebook.runs.summary import sections
from coursetools.lms.grade_table import write_grade_table
from coursetools.lms.upload import fill_sheet
from coursetools.spreadsheet import csv_text

WRITTEN = "written_outlier"
# It earns the visible test's 8 points, and fails the hidden one, which has twelve values.
SHORT_AVERAGE = "def average(x):\n    return np.mean(x[:5])"
OWN_CENTRE = "def centre(x):\n    return x - np.mean(x)"


def damaged(course):
    """Right answers, with a cell doubled, a test deleted, a syntax error and a byte-order mark."""
    notebook = solved_notebook(course, SMALL)
    notebook["cells"].remove(cell_of(notebook, "test_centre"))
    notebook["cells"] += [cell_of(notebook, "average"), code_cell("this is not Python")]
    return b"\xef\xbb\xbf" + json.dumps(notebook).encode()


def fix_the_test(course):
    """The instructor finds that twelve values were more than the exercise promised."""
    replace_in_source(course, SMALL, "test_average", "[1, 12]", "[1, 4]")
    release(course, SMALL)


(MOODLE_TITLES,) = cells(
    "Identifier,Full name,Email address,Status,Allow submissions from,Due date,Cut-off date,Group,"
    "Grade,Maximum grade,Grade can be changed,Last modified (submission),Last modified (grade),"
    "Feedback comments"
)
EXTENDED = f"Submitted for grading - Extension granted until: {TWO_DAYS_ON}"


def worksheet(students, grades=None, group_work=False):
    """Rows of cells. Each student is a participant, a name, a login, a time and other cells."""
    rows = [dict(zip(MOODLE_TITLES, MOODLE_TITLES, strict=True))]
    for number, name, login, time, other in students:
        who = [f"Participant {number}", name, f"{login}@x.org", "Submitted for grading"]
        dates = ["", "Wednesday, 10 June 2026, 11:59 PM", ""]
        grade = [(grades or {}).get(login, ""), "5.0000E+01", "Yes", time, "-", "Seen"]
        rows.append(dict(zip(MOODLE_TITLES, [*who, *dates, "", *grade], strict=True)) | other)
    return [[row[title] for title in row if group_work or title != "Group"] for row in rows]


def test_a_term_through_moodle(course, tmp_path):
    extension = f'c.Deadlines.extensions = {{"{SMALL}": {{"li2@x.org": "2026-06-11 12:00"}}}}'
    course = configure(course.root, POLICY + extension)
    release(course, SMALL)
    inner = write_zip(tmp_path / "inner.zip", {"work/small.ipynb": notebook_bytes(course)})
    unwritten = notebook_bytes(course, **{WRITTEN: "YOUR ANSWER HERE"})
    files = {
        moodle_name("Zoë O'Neil", 11, "small (1).ipynb"): damaged(course),
        moodle_name("Li Wei", 12): notebook_bytes(course, average=SHORT_AVERAGE, centre=OWN_CENTRE),
        moodle_name("Li Wei", 13, "work.zip"): inner.read_bytes(),
        moodle_name("Bo Doe", 14): notebook_bytes(course, centre=WRONG_CENTRE),
        moodle_name("Cy Doe", 15): notebook_bytes(course)[:900],
    }
    students = [
        (11, "Zoë O'Neil", "zoë.o'neil", "quarta, 10 Jun 2026, 15:36", {}),
        (12, "Li Wei", "li1", ON_TIME, {}),
        (13, "Li Wei", "li2", NEXT_DAY, {}),
        (14, "Bo Doe", "bo", ON_TIME, {}),
        (15, "Cy Doe", "cy", ON_TIME, {}),
        (16, "Di Doe", "di", NEXT_DAY, {}),
        (17, "Fay Doe", "fay", NEXT_DAY, {"Status": EXTENDED}),
        (18, "Gus Doe", "gus", TWO_DAYS_ON, {"Due date": "Thursday, 11 June 2026, 11:59 PM"}),
        (19, "Hal Doe", "hal", ON_TIME, {"Status": "Draft (not submitted)"}),
        (20, "Ivy Doe", "ivy", ON_TIME, {"Grade can be changed": "No"}),
        (21, "Ed Doe", "ed", "-", {"Status": "No submission"}),
    ]
    files |= {moodle_name(name, number): unwritten for number, name, *_ in students[5:10]}
    sheet, download = tmp_path / "worksheet.csv", write_zip(tmp_path / "moodle.zip", files)
    sheet.write_bytes(csv_text(worksheet(students)).encode("cp1252"))
    said = run(course.root, "course", "import", SMALL, download, "--sheet", sheet).stdout
    assert "no work\n  ed@x.org" in said and "STUDENT`\n  hal@x.org" in said
    assert grade(course, SMALL).notes == [
        "Due 2026-06-12 09:30 CEST, from Moodle's extension: fay@x.org.",
        "Due 2026-06-11 23:59 CEST, from Moodle's due date: gus@x.org.",
        "Due 2026-06-11 12:00 CEST, from nbgrader_config.py: li2@x.org.",
    ]
    for student, points in (("zoë.o'neil", 20), ("li1", 10), ("li2", 15), ("bo", 5)):
        mark_by_hand(course, SMALL, f"{student}@x.org", WRITTEN, points, f"For {student}")
    first = {"zoë.o'neil": 100, "li1": 58, "li2": 95, "bo": 45, "cy": None, "di": 70}
    first |= {"fay": 80, "gus": 70, "hal": None, "ivy": 80, "ed": None}
    assert totals(course) == {f"{student}@x.org": total for student, total in first.items()}

    fix_the_test(course)
    files[moodle_name("Bo Doe", 14)] = notebook_bytes(course, **{WRITTEN: "The outlier lifts it."})
    students[3] = (14, "Bo Doe", "bo", TWO_DAYS_ON, {})
    report = bring(course, files, csv_text(worksheet(students)))
    assert (list(report.replaced), len(report.unchanged)) == (["bo@x.org"], 9)
    summary = sections(grade(course, SMALL))
    assert summary["Scores that changed"] == [
        "bo@x.org: from 45 to 60 (+15)",
        "li1@x.org: from 58 to 90 (+32)",
    ]
    assert totals(course)["bo@x.org"] is None
    mark_by_hand(course, SMALL, "bo@x.org", WRITTEN, 18)
    assert standings(course, SMALL)["li1@x.org"].comments == {WRITTEN: "For li1"}

    students[1][4]["Last modified (grade)"] = "Montag, 15. Juni 2026, 14:14"
    sheet.write_bytes(csv_text(worksheet(students)).encode("utf-16"))
    said = run(course.root, "course", "export", SMALL, "-o", "upload.csv", "--sheet", sheet).stdout
    students[1][4]["Last modified (grade)"] = "2026-06-15 14:14 +0200"
    grades = {"zoë.o'neil": "50.00", "li1": "45.00", "li2": "47.50", "bo": "39.00"}
    grades |= {"di": "35.00", "fay": "40.00", "gus": "35.00"}
    upload = course.root / "upload.csv"
    assert cells(upload.read_bytes().decode()) == worksheet(students, grades)
    assert "cy@x.org: unreadable: small.ipynb: it is truncated" in said
    assert "hal@x.org: held back" in said and "ivy@x.org: the grade is locked" in said
    assert "ed@x.org: missing" in said and "7 with a grade, 4 without.\n1. " in said
    assert accept_drafts(course, SMALL, "*") == ["hal@x.org"]
    assert fill_sheet(course, SMALL, upload, sheet).grades["hal@x.org"] == 40

    # The second assignment is by groups, whose ids are also those of participants.
    course = configure(course.root, 'c.Deadlines.due["second"] = "2026-06-10 23:59"')
    right = solved_notebook(course, "second")
    wrong = solved_notebook(course, "second", centre=WRONG_CENTRE)
    files = {
        moodle_name("Group A", 2, "second.ipynb"): json.dumps(right),
        moodle_name("Group B", 1, "second.ipynb"): json.dumps(wrong),
    }
    students = [
        (1, "Li Wei", "li1", NEXT_DAY, {"Group": "Group A"}),
        (2, "Bo Doe", "bo", NEXT_DAY, {"Group": "Group B"}),
        (3, "Cy Doe", "cy", NEXT_DAY, {"Group": "Group A", "Status": EXTENDED}),
        (4, "Di Doe", "di", NEXT_DAY, {"Group": "Group B"}),
        (5, "Ed Doe", "ed", "-", {"Group": "Group C"}),
    ]
    write_text(sheet, csv_text(worksheet(students, group_work=True)))
    assert bring(course, files, sheet.read_text(), "second").without_work == ["ed@x.org"]
    assert sorted(grade(course, "second").graded) == ["group-a-2", "group-b-1"]
    mark_by_hand(course, "second", "group-a-2", WRITTEN, 15)
    mark_by_hand(course, "second", "group-b-1", WRITTEN, 5)
    fill_sheet(course, "second", upload, sheet)
    grades = {"li1": "47.50", "cy": "47.50", "bo": "17.50", "di": "17.50"}
    assert cells(upload.read_bytes().decode()) == worksheet(students, grades, group_work=True)
    assert "group-a-2" not in totals(course)
    run(course.root, "course", "feedback", "second", "--zip", "back.zip", "--zip-mb", "0.01")
    assert [list(unzipped(course.root / name)) for name in ("back.zip", "back-2.zip")] == [
        [moodle_name("Group A", 2, "feedback.html")],
        [moodle_name("Group B", 1, "feedback.html")],
    ]


@pytest.mark.exhaustive
def test_a_term_through_canvas(course, tmp_path):
    course = configure(course.root, f"{POLICY}c.Deadlines.grace_minutes = 15")
    release(course, SMALL)
    blank = course.notebook("release", SMALL).read_bytes()
    files = {
        "roezoë_41_901_small.ipynb": blank,
        "roezoë_41_902_small-Copy1.ipynb": damaged(course),
        "王芳_42_903_7002_small.ipynb": notebook_bytes(
            course, average=SHORT_AVERAGE, centre=OWN_CENTRE
        ),
        "doeal_LATE_43_904_small.ipynb": notebook_bytes(course),
        "doebo_44_905_small.ipynb": b"%PDF-1.7",
        "doecy_45_906_small.ipynb": notebook_bytes(course),
        "doedi_46_907_small.ipynb": notebook_bytes(course),
    }
    people = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    names = ["Roe, Zoë", "王, 芳", "Doe, Al", "Doe, Bo", "Doe, Cy", "Doe, Di", "Doe, Ed"]
    rows = {n: [name, f"4{n}", f"700{n}", f"u{n}", "A"] for n, name in enumerate(names, start=1)}

    def gradebook(grades):
        return [
            [*people, "Notes", "Midterm (502)", "Homework 1 (77)", "Second (78)", "Current Score"],
            [*[""] * 7, "Manual Posting", "", ""],
            ["    Points Possible", *[""] * 5, 5, 100, 10, "(read only)"],
            *([*rows[n], "", "", grades.get(n, ""), "", 80] for n in rows),
        ]

    def export(grades, assignment=SMALL, **options):
        """The grades in the upload, which must hold no other column, and who is left out."""
        workbook = openpyxl.Workbook()
        for row in gradebook(grades):
            workbook.active.append(row)
        workbook.save(sheet := tmp_path / "gradebook.xlsx")
        report = fill_sheet(course, assignment, tmp_path / "upload.csv", sheet, **options)
        header, points, *filled = cells((tmp_path / "upload.csv").read_text(encoding="utf-8"))
        title, maximum = (
            ("Homework 1 (77)", "100") if assignment == SMALL else ("Second (78)", "10")
        )
        assert (header, points[1:]) == ([*people, title], ["", "", "", "", maximum])
        assert all(row[:-1] in rows.values() for row in filled)
        reasons = {student: reason.split(":")[0] for student, reason in report.left_out}
        return {row[2]: row[-1] for row in filled}, reasons

    in_canvas = {5: "EX", 7: "N/A"}
    bring(course, files, csv_text(gradebook(in_canvas)))
    grade(course, SMALL)
    for student, points in (("7001", 17.5), ("7002", 10), ("7003", 20), ("7005", 20)):
        mark_by_hand(course, SMALL, student, WRITTEN, points)
    upload, left_out = export(in_canvas, column="Homework 1")
    assert upload == {"7001": "97.50", "7002": "58.00"}
    assert left_out == {
        "7003": "time unknown",
        "7004": "unreadable",
        "7005": "excused; Canvas keeps its EX",
        "7006": "needs marking",
        "7007": "Canvas takes no grade",
    }

    fix_the_test(course)
    del files["doebo_44_905_small.ipynb"]
    files["doebo_LATE_44_910_small-1.ipynb"] = notebook_bytes(course, centre=WRONG_CENTRE)
    assert list(bring(course, files).replaced) == ["7004"]
    run(course.root, "course", "handed-in", SMALL, "7003", "2026-06-11 00:10")
    (course.folder("submitted", SMALL, "7004") / "timestamp.txt").write_text(
        "2026-06-12 9:00 +0200"
    )
    grade(course, SMALL)
    mark_by_hand(course, SMALL, "7004", WRITTEN, 12)

    upload, left_out = export(in_canvas | {1: 97.5, 2: 58})
    assert upload == {"7001": "97.50", "7002": "90.00", "7003": "100.00", "7004": "32.00"}
    assert list(left_out) == ["7005", "7006", "7007"]
    write_grade_table(course, SMALL, tmp_path / "table.csv")
    bo = read_rows(tmp_path / "table.csv", "student")["7004"]
    columns = ("test_average", "test_centre", WRITTEN, "late_penalty", "total")
    assert [bo[name] for name in columns] == ["40", "0", "12", "20", "32"]
    assert bo["handed_in"] == "2026-06-12 07:00:00 UTC"
    run(course.root, "course", "feedback", SMALL, "--zip", "back.zip")
    returned = unzipped(course.root / "back.zip")["doebo_LATE_44_910_feedback.ipynb"].decode()
    nbformat.validate(nbformat.reads(returned, as_version=4))
    assert "Late penalty" in returned

    # The second assignment is by groups. Canvas passes on what one member gets to the others.
    work = json.dumps(solved_notebook(course, "second"))
    assert (
        "Work by groups" in bring(course, {"team1_43_950_x.ipynb": work}, None, "second").notes[0]
    )
    grade(course, "second")
    mark_by_hand(course, "second", "7003", WRITTEN, 15)
    upload, left_out = export({}, "second")
    assert (upload, set(left_out.values())) == ({"7003": "9.50"}, {"group unknown"})
