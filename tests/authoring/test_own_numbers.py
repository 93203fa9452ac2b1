"""Questions with numbers of each student's own: the draw, its grading, and `course verify`."""

import json

import pytest
from course_kit import (
    SMALL,
    cell_of,
    code_cell,
    edit_source,
    grade,
    make_course,
    replace_in_source,
    run,
    sampled,
    solved_notebook,
)
from notebook_edits import delete, insert, strip
from numbers_kit import DRAW, QUESTIONS, add_own_numbers, answers_in, shown_to, sides_in, worked_by

from coursetools.errors import CourseError
from coursetools.gradebook.runs.briefing import settle
from coursetools.grading.possible_draws import MOST_DRAWS, possible_numbers
from coursetools.grading.runner import TestRunner
from coursetools.model import Cause
from coursetools.quality.draw_checks import check_draws
from coursetools.scaffold import renew_seeds
from coursetools.source.load import load_assignment
from coursetools.synthetic import mistaken_answers, submit
from studentkit.checks.draws import ID_HAS_CHANGED, Draw, own_numbers
from studentkit.handin.report import other_id_lines
from studentkit.saved_notebook import SavedNotebook
from studentkit.student_id import plain_id

OTHER, CHANGED = Cause.OTHER_NUMBERS, Cause.QUESTION_CHANGED


@pytest.fixture
def course(tmp_path):
    return add_own_numbers(make_course(tmp_path))


def outcomes(course, notebooks=None):
    """Grade the notebooks. Return each student's score for `area`, or why it is held."""
    for student, notebook in (notebooks or {}).items():
        submit(course, SMALL, student, notebook)
    cells = {s: each.result.cells["test_area"] for s, each in grade(course, SMALL).after.items()}
    return {s: cell.hold.cause if cell.hold else cell.score for s, cell in cells.items()}


def unsaved(notebook):
    for cell in notebook["cells"]:
        cell.get("outputs", []).clear()
    return notebook


def test_the_numbers_of_an_id_never_change():
    """Students hold notebooks that show these. The values are from `sha256sum`."""
    draw = Draw("area", "", "first", lambda pick: [pick(range(1000)), pick(range(1000))])
    assert draw.numbers_for("ab12") == [526, 989]


@pytest.mark.parametrize(
    "spellings",
    [
        ("ab12", " AB12\n", "Ab 12", "ａｂ１２", "ab\u00a012"),
        ("123", 123, "000123"),
        ("", None, ..., "a/b"),
    ],
)
def test_spellings_of_one_id(spellings):
    assert set(map(plain_id, spellings)) == {spellings[0]}


def test_each_student_is_graded_on_the_id_in_their_notebook(course):
    def second_id(notebook, below):
        insert(notebook, below, code_cell('student_id = "other"'))
        return notebook

    theirs, no_draw, bare = (worked_by(course, "ab12") for _ in range(3))
    delete(no_draw, "numbers_area")
    strip(bare)
    no_id_cell = worked_by(course, "ab12")
    delete(no_id_cell, "student_id")
    changed_id = worked_by(course, "ab12", 'student_id = "ab13"')
    warned = worked_by(course, "ab13", **answers_in(theirs))
    warning = {"output_type": "stream", "name": "stdout", "text": ID_HAS_CHANGED}
    cell_of(warned, "numbers_area")["outputs"].insert(0, warning)
    cases = {
        "right": (theirs, 10),
        "respelt": (worked_by(course, "ab12", 'student_id = " AB 12"'), 10),
        "a-number": (worked_by(course, "123", "student_id = 123"), 10),
        "formula": (solved_notebook(course, SMALL), 10),
        "no-draw": (no_draw, 10),
        "no-metadata": (bare, 10),
        "name-reused-below": (second_id(worked_by(course, "ab12"), "numbers_floor"), 10),
        "second-id-above": (
            second_id(worked_by(course, "other", 'student_id = "x"'), "centre"),
            10,
        ),
        "second-id-not-run": (second_id(worked_by(course, "ab12"), "centre"), OTHER),
        "copied": (worked_by(course, "cd34", **answers_in(theirs)), 0),
        "copied-unsaved": (unsaved(worked_by(course, "cd34", **answers_in(theirs))), 0),
        "blank": (worked_by(course, "cd34", area="area = ..."), 0),
        "blank-without-id": (
            unsaved(worked_by(course, "x", "student_id = ''", area="area = ...")),
            0,
        ),
        "changed-id": (changed_id, OTHER),
        "changed-id-and-ran-all": (warned, OTHER),
        "id-erased": (worked_by(course, "ab12", 'student_id = ""'), OTHER),
        "id-unquoted": (unsaved(worked_by(course, "ab12", "student_id = ab12")), OTHER),
        "no-id-cell": (no_id_cell, OTHER),
    }
    found = outcomes(course, {student: notebook for student, (notebook, _) in cases.items()})
    assert found == {student: expected for student, (_, expected) in cases.items()}


def test_the_student_is_told_to_type_an_id_and_warned_of_a_change(course, capsys):
    namespace = {"own_numbers": own_numbers}
    shown = []
    for typed in ("", "ab12", "AB12", "ab13"):
        namespace["student_id"] = typed
        exec(DRAW.replace("NAME", "area"), namespace)
        shown.append(namespace["your_area"]._repr_markdown_())
        assert (ID_HAS_CHANGED in capsys.readouterr().out) == (typed == "ab13")
    assert "Type your student id" in shown[0]
    assert shown[1] == shown[2] == shown_to(course, "ab12")["area"] != shown[3]

    saved = SavedNotebook.of(worked_by(course, "ab12"))
    assert other_id_lines(saved, "AB12") == []
    assert "the id `ab12`" in other_id_lines(saved, "ab13")[0][1]


def test_a_slip_is_explained_with_the_students_numbers(course):
    (slip,) = mistaken_answers(load_assignment(course, SMALL))["area"]
    submit(course, SMALL, "ada", worked_by(course, "ab12", area=slip))
    verdict = grade(course, SMALL).after["ada"].result.verdicts["test_area"]
    assert verdict.numbers == shown_to(course, "ab12")["area"]
    assert verdict.chosen == sum(sides_in(verdict.numbers))
    assert verdict.checks[-1].message == "You added the sides."


@pytest.mark.parametrize(
    ("old", "new"), sampled([("first", "second"), ("range(3, 30)", "range(60, 90)")], every=2)
)
def test_a_new_seed_or_draw_holds_earlier_answers_until_it_is_put_back(course, old, new):
    work = {"saved": worked_by(course, "ab12"), "unsaved": unsaved(worked_by(course, "cd34"))}
    replace_in_source(course, SMALL, "numbers_area", old, new)
    work["new"] = worked_by(course, "ef56")
    assert outcomes(course, work) == {"saved": OTHER, "unsaved": CHANGED, "new": 10}
    replace_in_source(course, SMALL, "numbers_area", new, old)
    assert outcomes(course) == {"saved": 10, "unsaved": 10, "new": OTHER}


def test_a_new_wording_of_the_numbers_can_be_settled(course):
    work = {"right": worked_by(course, "ab12"), "wrong": worked_by(course, "c", area="area = 1")}
    replace_in_source(course, SMALL, "numbers_area", "The sides", "Its sides")
    assert set(outcomes(course, work).values()) == {CHANGED}
    settle(course, load_assignment(course, SMALL), [])
    assert outcomes(course) == {"right": 10, "wrong": 0}


def test_courses_differ_and_releases_do_not(tmp_path):
    name = "01-complexity"
    first, second = (make_course(tmp_path / each, name) for each in "ab")

    def draw_in(course):
        return cell_of(solved_notebook(course, name), "numbers_averaged_error")["source"]

    assert draw_in(first) == draw_in(first) != draw_in(second)
    before = draw_in(first), draw_in(second)
    submit(second, name, "ada", solved_notebook(second, name))
    assert f"{name} has new numbers" in run(first.root, "course", "new-numbers").stdout
    assert f"{name} keeps its numbers" in run(second.root, "course", "new-numbers").stdout
    assert (draw_in(first) == before[0], draw_in(second) == before[1]) == (False, True)
    assert not renew_seeds(first.folder("source", SMALL))


def test_the_release_holds_no_id_and_no_key(course):
    released = load_assignment(course, SMALL).notebooks[0].as_json()
    assert cell_of(released, "student_id")["source"] == 'student_id = ""'
    assert not any(part in json.dumps(released) for part in ("key_area", "added", "your_area.a"))


@pytest.mark.exhaustive
def test_stock_nbgrader_grades_on_the_typed_id(course):
    work = {"right": worked_by(course, "ab12", floor="floor = 1")}
    work["no-id"] = worked_by(course, "ab12", 'student_id = ""')
    for student, notebook in work.items():
        submit(course, SMALL, student, notebook)
    (course.root / "nbgrader_config.py").write_text("")
    (course.root / "nbgrader_config.json").unlink()
    run(course.root, "nbgrader", "generate_assignment", SMALL)
    run(course.root, "nbgrader", "autograde", SMALL)
    for student, expected in (("right", ["10.0", "0.0"]), ("no-id", ["0.0", "0.0"])):
        ran = json.loads(course.notebook("autograded", SMALL, student).read_bytes())
        results = [cell_of(ran, f"test_{name}")["outputs"][-1]["data"] for name in QUESTIONS]
        assert ["".join(each["text/plain"]) for each in results] == expected


def test_every_outcome_of_a_draw_is_listed():
    def uneven(pick):
        return (first := pick(range(1, 4)), pick(range(first)))

    def endless(pick):
        while pick([0, 1]):
            pass

    assert sorted(possible_numbers(Draw("q", "", "", uneven))) == [
        (first, second) for first in range(1, 4) for second in range(first)
    ]
    assert len(possible_numbers(Draw("q", "", "", endless))) == MOST_DRAWS


@pytest.mark.parametrize(
    ("cell", "old", "new", "words"),
    [
        ("area", "area", "area", ""),
        ("test_area", "sum([a] * b)", "a * b if a != 17 else np.inf", "must be finite"),
        ("test_area", "a + b:", "17 * b:", "cannot be told from the key"),
        ("area", "your_area.a *", "min(your_area.a, 28) *", "and the solution"),
        ("test_area", "0.1, wrong=lambda a, b: {a + b:", "200, wrong={-999:", "wider ranges"),
        ("numbers_area", "pick(range(31, 60))", "9 // pick(range(99))", "ZeroDivisionError"),
    ],
)
def test_verify_tries_every_draw(course, cell, old, new, words):
    replace_in_source(course, SMALL, cell, old, new)
    runner = TestRunner(load_assignment(course, SMALL).notebooks[0], course.root)
    problems = [words in problem for _, problem in check_draws(runner)]
    assert problems == ([True] if words else [])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda nb: delete(nb, "student_id"), "needs an answer cell student_id"),
        (lambda nb: cell_of(nb, "numbers_area")["metadata"].clear(), "must be read-only"),
        (lambda nb: nb["cells"].append(nb["cells"].pop(-9)), "stand between"),
    ],
)
def test_a_draw_that_could_not_be_graded_is_refused(course, change, words):
    edit_source(course, SMALL, change)
    with pytest.raises(CourseError, match=words):
        load_assignment(course, SMALL)
