"""Rulings, closing and course grades at their edges. The fixture `graded` describes the class."""

import pytest
from course_kit import (
    SMALL,
    cell_of,
    configure,
    edit_source,
    grade,
    mark_by_hand,
    replace_in_source,
    sampled,
)
from lms_kit import (
    NEXT_DAY,
    POLICY,
    TWO_DAYS_ON,
    bring,
    moodle_name,
    moodle_row,
    moodle_text,
    notebook_bytes,
    read_rows,
    results,
    snapshot,
    submitted,
    totals,
    unzipped,
    write_text,
)
from sqlalchemy import delete
from term_kit import ADA, BEN, CY, DI, ED, SECOND, feedback_text, grades, page_text, refusal, says

from coursetools.errors import CourseError
from coursetools.files import write_whole
from coursetools.gradebook.connection import open_gradebook, transaction
from coursetools.gradebook.tables import ATTEMPTS
from coursetools.gradebook.term import deciding, questions
from coursetools.gradebook.term.attempts import worth_less
from coursetools.gradebook.term.closing import close, reopen
from coursetools.gradebook.term.course_grade import read_term
from coursetools.gradebook.term.desk import at_desk
from coursetools.gradebook.term.rulings import Credit
from coursetools.lms.upload import fill_sheet
from coursetools.pages.feedback import write_feedback
from coursetools.pages.term_report import write_term_report


def rule(course, function, *arguments):
    with at_desk(course) as desk:
        return "\n".join(function(desk, *arguments))


def set_total(course, student, total, assignment=SMALL):
    return rule(course, deciding.adjust, assignment, student, total, None, "As agreed")


def settle_and_close(course):
    mark_by_hand(course, SMALL, CY, "written_outlier", 20)
    rule(course, deciding.excuse, SMALL, DI, "Sick")
    rule(course, close, SMALL)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (deciding.extend, ("smal", ADA, None, 1, ""), "Did you mean small"),
        (deciding.extend, (SMALL, "adda@x.org", None, 1, ""), "Did you mean ada@x.org"),
        (deciding.excuse, (SMALL, "Ben Doe", "Sick"), "Did you mean ben@x.org"),
        (deciding.excuse, (SMALL, BEN, " "), "--reason"),
        (deciding.extend, (SMALL, ADA, None, None, ""), "either a time"),
        (deciding.extend, (SMALL, ADA, None, float("nan"), ""), "above 0"),
        (deciding.extend, (SMALL, ADA, "2026-06-14", None, ""), "not a date and time"),
        (deciding.extend, (SMALL, ADA, "2025-06-14 12:00", None, ""), "must end after"),
        (deciding.extend, ("*", ADA, "2026-06-14 12:00", None, ""), "Give --days"),
        (deciding.adjust, (SMALL, ADA, 150, None, "Typo"), "from 0 to 100"),
        (deciding.adjust, (SMALL, ADA, 5, 5, "Both"), "either --total or --by"),
        (deciding.adjust, (SMALL, ADA, None, float("inf"), "All"), "number of points"),
        (deciding.restore, (SMALL, ADA, 1, ""), "no other attempt"),
        (deciding.join, (ADA, BEN, ""), "Both have work in small"),
        (deciding.join, (ADA, "Ada@X.org", ""), "one student already"),
        (deciding.group, (SMALL, ADA, [ED, BEN]), "work of their own"),
        (deciding.undo, (1,), "no ruling 1"),
        (questions.give_points, (SMALL, "center", ""), "Did you mean centre"),
        (questions.accept_answer, (SMALL, "centre", "A", None, ""), "Only a concept question"),
        (close, (SMALL,), f"(?s)needs marking.*{CY}.*unreadable.*{DI}"),
        (close, (SECOND,), "Nothing has been submitted"),
        (reopen, (SMALL,), "not closed"),
    ],
)
def test_a_refusal_changes_nothing(graded, function, arguments, message):
    course = configure(graded.root, POLICY)
    before = snapshot(course)
    with pytest.raises(CourseError, match=message):
        rule(course, function, *arguments)
    assert snapshot(course) == before


def test_commands_say_when_another_score_counts(graded):
    course = configure(graded.root, POLICY)
    said = says(course, "handed-in", SMALL, ADA, "2026-06-11 00:30")
    assert "at 2026-06-11 00:30 CEST. The late penalty is 10." in said
    rule(course, questions.give_points, SMALL, "centre", "")
    said = says(course, "explain", SMALL, BEN, "Exercise 2")
    assert "0 of 40" in said and "The score that counts is 40, from a ruling." in said
    (course.root / "marks.csv").write_text(f"student,question,points\n{BEN},test_centre,5\n")
    said = says(course, "mark", SMALL, "--from", "marks.csv")
    assert f"{BEN}, test_centre: from 0 to 5." in said and "Without effect" in said


def test_each_ruling_is_listed_and_can_be_undone(graded):
    course = configure(graded.root, POLICY)
    before = totals(course)
    rule(course, deciding.extend, SMALL, BEN, None, 1, "Train strike")
    rule(course, deciding.adjust, SMALL, ADA, None, -10, "Copied")
    rule(course, deciding.adjust, SMALL, ADA, None, 2.5, "Appeal")
    rule(course, deciding.excuse, SMALL, CY, "Sick")
    set_total(course, DI, 15)
    rule(course, deciding.group, SMALL, ADA, [ED])
    assert totals(course) == {ADA: 85, BEN: 40, CY: None, DI: 15, ED: 92.5}
    rule(course, questions.give_points, SMALL, "centre", "")
    assert totals(course) == {ADA: 85, BEN: 80, CY: None, DI: 15, ED: 92.5}
    for number in range(1, 8):
        rule(course, deciding.undo, number)
    assert totals(course) == before
    assert results(course).students[CY].outcome == "needs marking"
    listed = says(course, "rulings").splitlines()
    assert len(listed) == 7 and "“Train strike” (by " in listed[0] and "; undone by " in listed[0]


def test_more_days_end_at_the_same_hour_when_the_clocks_change(graded):
    course = configure(graded.root, POLICY + 'c.Deadlines.due = {"small": "2026-10-24 23:59"}')
    assert "now 2026-10-26 23:59 CET" in rule(course, deciding.extend, SMALL, ED, None, 2, "")
    told = rule(course, deciding.extend, SMALL, ED, None, 1, "")
    assert "replaces ruling 1" in told and "now 2026-10-25 23:59 CET" in told


def test_a_ruling_follows_an_id_that_an_import_changes(course):
    files = {moodle_name("Ada Doe", 11): b"work"}
    (passing,) = bring(course, files).new
    set_total(course, passing, 12)
    bring(course, files, moodle_text(moodle_row(11, "Ada Doe", ADA)))
    assert totals(course) == {ADA: 12}


def test_one_person_is_one_row_whichever_way_their_work_came(graded):
    write_whole(graded.notebook("submitted", SECOND, "Ada@X.org"), b"work")
    write_whole(graded.notebook("submitted", SECOND, "bdoe"), b"work")
    assert "bdoe now has work in small." in rule(graded, deciding.join, "bdoe", BEN, "")
    rows = grades(graded)
    assert list(rows) == [ADA, "bdoe", CY, DI, ED]
    assert [(r["first_name"], r[SMALL], r[SECOND]) for r in list(rows.values())[:2]] == [
        ("Ada", "92.5", "not graded"),
        ("Ben", "40", "not graded"),
    ]
    sheet = write_text(graded.root / "in.csv", moodle_text(moodle_row(12, "Ben Doe", BEN)))
    assert fill_sheet(graded, SMALL, graded.root / "out.csv", sheet).grades == {"bdoe": 40}
    assert "bdoe no longer has work in small." in rule(graded, deciding.undo, 1)
    assert {BEN, "bdoe"} < grades(graded).keys()


def test_slip_days_are_not_guessed_while_an_earlier_time_is_unknown(graded):
    dues = '{"second": "2026-06-01 23:59", "small": "2026-06-10 23:59"}'
    course = configure(graded.root, f"{POLICY}c.Deadlines.slip_days = 1\nc.Deadlines.due = {dues}")
    assert totals(course)[BEN] == 40
    for student in (ADA, BEN):
        write_whole(course.folder("submitted", SECOND, student) / "timestamp.txt", b"in June")
    assert (totals(course)[ADA], results(course).students[BEN].status) == (92.5, "time unknown")
    says(course, "handed-in", SECOND, BEN, "2026-06-02 10:00")
    assert totals(course)[BEN] == 30
    assert "small: ben@x.org from 30 to 40" in rule(course, deciding.excuse, SECOND, BEN, "Sick")


def test_a_closed_total_outlasts_edits_and_takes_only_a_forced_ruling(graded):
    course = configure(graded.root, POLICY)
    settle_and_close(course)
    closed = {ADA: 92.5, BEN: 30, CY: 100, DI: None, ED: 0}
    replace_in_source(course, SMALL, "test_centre", "run_tests(", "x = 1\nrun_tests(")
    mark_by_hand(course, SMALL, ADA, "written_outlier", 0)
    course = configure(course.root, "c.Deadlines.points_per_day = 40")
    assert totals(course) == closed
    assert results(course).notes == [
        f"Work or marks that came after closing count only after `course reopen small`: {ADA}."
    ]
    with pytest.raises(CourseError, match="is closed"):
        bring(course, {moodle_name("Ed Doe", 15): b"late"})
    assert "is closed" in refusal(course, "extend", SMALL, BEN, "--days", 1)
    assert "--force" in refusal(course, "excuse", SMALL, ED, "--reason", "Joined late")
    says(course, "excuse", SMALL, ED, "--reason", "Joined late", "--force")
    assert totals(course) == closed | {ED: None}

    edit_source(course, SMALL, lambda notebook: notebook["cells"].pop(-3))
    with pytest.raises(CourseError, match="changed since it was closed"):
        write_feedback(course, SMALL)
    assert f"{ADA} from 92.5 to not graded" in rule(course, reopen, SMALL)


def test_closing_waits_for_an_extension_that_is_running(graded):
    course = configure(graded.root, POLICY)
    rule(course, deciding.extend, SMALL, ED, "2099-01-01 12:00", None, "")
    with pytest.raises(CourseError, match=f"extension until 2099-01-01 12:00 CET: {ED}"):
        settle_and_close(course)


def hand_in_again(course, time):
    work = notebook_bytes(course, written_outlier="Second thoughts.")
    bring(
        course,
        {moodle_name("Ada Doe", 11): work},
        moodle_text(moodle_row(11, "Ada Doe", ADA, time)),
    )
    grade(course, SMALL)
    mark_by_hand(course, SMALL, ADA, "written_outlier", 20)


@pytest.mark.parametrize("was_kept", sampled([True, False], every=2))
def test_an_attempt_comes_back_with_its_time_and_marks_and_goes_again(graded, was_kept):
    course = configure(graded.root, f'{POLICY}c.Deadlines.timezone = "UTC"')
    first = submitted(course)[ADA]
    hand_in_again(course, TWO_DAYS_ON)
    if not was_kept:
        # As in a gradebook of version 2.
        with open_gradebook(course) as gradebook, transaction(gradebook) as session:
            session.execute(delete(ATTEMPTS))
    (line,) = worth_less(results(course))
    assert ("is worth 92.5, and this one 80" if was_kept else "loses 20 for lateness") in line
    assert "from 80 to 92.5" in says(course, "restore", SMALL, ADA, 1)
    assert submitted(course)[ADA] == first and worth_less(results(course)) == []
    if was_kept:
        assert "from 92.5 to 80" in says(course, "undo", 1)


def test_a_later_attempt_that_gains_more_than_its_penalty_is_not_listed(graded):
    course = configure(graded.root, f"{POLICY}c.Deadlines.points_per_day = 5")
    hand_in_again(course, NEXT_DAY)
    assert (totals(course)[ADA], worth_less(results(course))) == (95, [])


def test_exports_and_feedback_follow_rulings(graded):
    markup = "<b>Oral</b> =1+1"
    rule(graded, deciding.adjust, SMALL, ED, 15, None, markup)
    rule(graded, deciding.excuse, SMALL, ADA, "A private illness")
    write_feedback(graded, SMALL)
    assert "15 of 100 points" in feedback_text(graded, ED) and markup in feedback_text(graded, ED)
    assert "Excused" in feedback_text(graded, ADA) and "illness" not in feedback_text(graded, ADA)
    says(graded, "export", SMALL, "-o", "ours.csv")
    rows = read_rows(graded.root / "ours.csv", "student")
    assert [(rows[s]["status"], rows[s]["total"]) for s in (ADA, ED)] == [
        ("excused", ""),
        ("graded", "15"),
    ]
    sheet = "Student,ID,SIS Login ID,Section,small (7)\nPoints Possible,,,,100\n"
    sheet += f'"Doe, Ada",1,{ADA},A,\n"Doe, Ed",5,{ED},A,\n'
    fill_sheet(graded, SMALL, graded.root / "up.csv", write_text(graded.root / "in.csv", sheet))
    filled = read_rows(graded.root / "up.csv", "ID")
    assert (filled["1"]["small (7)"], filled["5"]["small (7)"]) == ("EX", "15.00")
    rule(graded, deciding.undo, 1)
    assert ED not in write_feedback(graded, SMALL).pages


def test_a_zip_of_no_changes_leaves_the_last_one(graded):
    says(graded, "feedback", SMALL, "--zip", "back.zip")
    before = (graded.root / "back.zip").read_bytes()
    assert "is not written" in says(graded, "feedback", SMALL, "--zip", "back.zip", "--changed")
    assert (graded.root / "back.zip").read_bytes() == before


def test_the_term_is_what_was_released_or_given_a_weight(graded):
    settle_and_close(graded)
    rows = grades(graded)
    assert SECOND not in rows[ADA] and rows[ADA]["course_grade"] == "92.5"
    assert (rows[DI]["course_grade"], rows[DI]["status"]) == ("", "no grade")
    row = grades(configure(graded.root, 'c.Term.weights = {"second": 3}'))[ADA]
    assert (row["course_grade"], row["grade_so_far"], row["note"]) == (
        "",
        "92.5",
        "second: missing",
    )


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('c.Term.weights = {"smal": 2}', "Did you mean small"),
        ('c.Term.weights = {"small": -1}', "weights"),
        ('c.Term.weights = {"small": 0}', "No assignment counts"),
        ("c.Term.drop_lowes = 1", "Did you mean drop_lowest"),
        ("c.Deadlines.slip_days = 1.5", "slip_days"),
        ('c.Deadlines.points_per_day = {"smal": 1}', "Did you mean small"),
    ],
)
def test_bad_settings(graded, setting, message):
    course = configure(graded.root, setting)
    with pytest.raises(CourseError, match=message), open_gradebook(course) as gradebook:
        read_term(course, gradebook)


@pytest.mark.parametrize(("others", "is_listed"), [(85, True), (55, False)])
def test_a_sharp_drop_is_one_that_the_class_does_not_share(graded, others, is_listed):
    course = configure(graded.root, 'c.Deadlines.due = {"small": "2026-06-10 23:59 UTC"}')
    for student in (ADA, CY, DI):
        set_total(course, student, 90)
        set_total(course, student, 50 if student == ADA else others, SECOND)
    text = page_text(write_term_report(course))
    assert (f"{ADA} 50% in second, after a mean of 90%" in text) == is_listed
    assert f"{ED} Missing: small" in text


def test_a_canvas_group_counts_for_the_members_once_they_are_named(course):
    sheet = "Student,ID,SIS Login ID,Section,small (7)\nPoints Possible,,,,100\n"
    sheet += f'"Doe, Ada",1,{ADA},A,\n"Roe, Ben",2,{BEN},A,\n'
    bring(course, {"teamred_1_900_small.ipynb": notebook_bytes(course)}, sheet)
    grade(course, SMALL)
    mark_by_hand(course, SMALL, ADA, "written_outlier", 20)
    assert "course group small STUDENT MEMBER" in refusal(course, "close", SMALL)
    rule(course, deciding.group, SMALL, ADA, [BEN])
    rule(course, deciding.adjust, SMALL, ADA, None, -10, "For Ada's eyes only")
    rule(course, close, SMALL)
    assert totals(course) == {ADA: 90, BEN: 100}
    assert "to their whole group" in says(course, "feedback", SMALL, "--zip", "back.zip")
    assert unzipped(course.root / "back.zip") == {}
    assert "eyes only" not in feedback_text(course, BEN)


@pytest.mark.parametrize(
    ("typed", "right", "wrong"),
    [
        ("0.35", 0.354, 0.356),
        ("-1,5", -1.55, 1.5),
        ("12", 12.0, 12.4),
        ("c and a", ["A", "C"], ["A"]),
        ("(b)", "B", None),
    ],
)
def test_an_accepted_answer_is_read_as_typed(typed, right, wrong):
    credit = Credit("q", ["test_q"], *questions.read_answer(typed, like=right))
    assert credit.covers(right) and not credit.covers(wrong)


def test_a_student_can_be_looked_up_before_anything_is_released(course):
    with open_gradebook(course) as gradebook:
        gradebook.add_student(ADA)
    says(course, "extend", "*", ADA, "--days", 3)
    assert "3 more days for every assignment" in says(course, "student", ADA)


def test_one_students_grade_is_that_of_the_table_where_there_is_extra_credit(graded):
    def make_extra(notebook):
        cell_of(notebook, "test_centre")["metadata"]["tags"] = ["extra-credit"]

    edit_source(graded, SMALL, make_extra)
    set_total(graded, ED, 30)
    assert grades(graded)[ED]["course_grade"] == "50"
    assert "Course grade: 50" in says(graded, "student", ED)
