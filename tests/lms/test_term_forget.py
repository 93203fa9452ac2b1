"""`course forget`. The fixture `graded` describes the class."""

import pytest
from course_kit import SMALL, mark_by_hand, run, sampled
from lms_kit import NEXT_DAY, bring, moodle_name, moodle_row, moodle_text, results, snapshot, totals
from term_kit import ADA, BEN, ED, SECOND, files_that_name, refusal, says

from coursetools.files import write_whole
from coursetools.gradebook.backup import back_up
from coursetools.gradebook.connection import open_gradebook

GROUPS = "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade\n" + "".join(
    f"Participant {n},{name} Doe,{name.lower()}@x.org,Submitted,{group},,100\n"
    for n, (name, group) in enumerate([("Ada", "Pair"), ("Ben", "Pair"), ("Cy", "Alone")], start=1)
)


def test_nothing_is_left_and_the_others_keep_theirs(graded):
    mark_by_hand(graded, SMALL, BEN, "written_outlier", 3, "A comment on the heron.")
    says(graded, "adjust", SMALL, BEN, "--by", -1, "--reason", "The heron again.")
    says(graded, "feedback", SMALL, "--zip", "sent.zip")
    says(graded, "report", SMALL)
    says(graded, "report")
    sheet = moodle_text(moodle_row(12, "Ben Doe", BEN, NEXT_DAY))
    bring(graded, {moodle_name("Ben Doe", 12): b"A second heron."}, sheet, force=True)
    bring(graded, {moodle_name("Pair", 7): b"ours"}, GROUPS, SECOND)
    write_whole(graded.notebook("submitted", "long gone", "bdoe99"), b"A third heron.")
    says(graded, "join", BEN, "bdoe99")
    with open_gradebook(graded) as gradebook:
        back_up(graded, gradebook)
    before = totals(graded)

    told = says(graded, "forget", "bdoe99", "--yes")
    assert files_that_name(graded, BEN, "bdoe99", "Ben Doe", "heron") == ["sent.zip"]
    assert "may name them\n  sent.zip\n\n" in told and "others share: second" in told
    assert totals(graded) == {student: before[student] for student in before.keys() - {BEN}}
    assert results(graded, SECOND).students[ADA].holder == "pair-7"
    assert "There is no student" in refusal(graded, "student", BEN)


def test_a_group_goes_with_its_last_member(course):
    bring(course, {moodle_name("Pair", 7): b"ours", moodle_name("Alone", 8): b"the heron"}, GROUPS)
    says(course, "forget", "cy@x.org", "--yes")
    assert files_that_name(course, "cy@x.org", "alone-8", "heron") == []
    assert course.students(SMALL) == ["pair-7"]


def test_work_that_is_anothers_grade_is_not_erased_unasked(graded):
    says(graded, "group", SMALL, ADA, ED)
    assert f"also counts for {ED}" in refusal(graded, "forget", ADA, "--yes")
    says(graded, "adjust", SMALL, ED, "--total", 92.5, "--reason", "Your pair's total")
    says(graded, "forget", ADA, "--yes")
    assert totals(graded)[ED] == 92.5 and files_that_name(graded, ADA) == []


@pytest.mark.parametrize("answer", sampled(["n\n", ""], every=2))
def test_it_asks_first(graded, answer):
    before = snapshot(graded)
    result = run(graded.root, "course", "forget", BEN, check=False, input=answer)
    assert result.returncode == 1 and "(Ben Doe)" in result.stdout
    assert snapshot(graded) == before
