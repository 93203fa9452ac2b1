import json
import shutil
import time

import nbformat
import pytest
from course_kit import SMALL, cell_of, code_cell, make_course, sampled, solved_notebook, text_cell
from desk import HANDED_IN, LAST_CELL, NOTEBOOK, ZIP, Desk
from student_kit import kernel_in, save, save_with_output, unpack_release

from studentkit.limits import RECORD
from studentkit.saved_notebook import SavedNotebook

UPLOAD, AS_IT_IS = f"✓ Upload `{HANDED_IN}`", f"or upload `{HANDED_IN}` as it is"
NO_FILE = "✗ No file to hand in was made."
SUM = "def average(x):\n    return x.sum()"
# These are loaded before a cell's time starts, so a busy machine cannot use it up.
FEW_IMPORTS = "import numpy as np, pytest, helpers\nfrom helpers import *"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def released(course, tmp_path_factory):
    return unpack_release(course, SMALL, tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def run_cell(released):
    with kernel_in(released) as run_cell:
        yield run_cell


@pytest.fixture
def desk(course, released, run_cell, tmp_path):
    desk = Desk(course, shutil.copytree(released, tmp_path / "Zoë's work [1]"), run_cell)
    desk.open()
    return desk


def test_right_answers_that_were_never_saved_pass_and_are_in_the_file(desk):
    habits = (
        "%matplotlib inline\n!echo > ran.txt\nimport os, sys\nassert not os.path.exists('ran.txt')"
        "\nos.chdir('..'); print('noise', file=sys.stderr)"
    )
    desk.type(written_outlier="Größe → 外れ値", added=[("average", code_cell(habits))])
    desk.open(checked=True)
    desk.run("os.chdir('..')")
    shown = desk.hand_in()

    assert "✓ `average`: 1 of 1 visible tests passed.\n✓ `centre`: 1 of 1" in shown
    assert "✓ Every required written question has an answer." in shown
    assert UPLOAD in shown and "✗" not in shown
    assert desk.text("written_outlier") == "Größe → 外れ値"
    file = (desk.folder / HANDED_IN).read_text()
    assert SavedNotebook.of(json.loads(file)).is_unedited_copy and "<script>" not in file


def test_a_blank_notebook_is_told_what_is_missing_and_still_gets_its_file(desk):
    desk.open(checked=True)
    shown = desk.hand_in()

    assert "✗ `average`: no answer" in shown and "✗ `centre`: no answer" in shown
    assert "✗ Question 1: not answered." in shown
    assert "raised" not in shown and AS_IT_IS in shown and UPLOAD not in shown
    nbformat.validate(nbformat.read(desk.folder / HANDED_IN, 4))


def test_wrong_answers_and_cells_that_raise_are_named(desk):
    added = [
        ("exercise_centre", code_cell("def broken(:\n    pass")),
        ("question_outlier", code_cell("# My plot\nprint(only_in_the_old_kernel)")),
        ("question_outlier", code_cell("input()")),
    ]
    desk.type(average=SUM, centre="def centre(x):\n    x -= x.mean()\n    return x", added=added)
    desk.open(checked=True)
    desk.run("only_in_the_old_kernel = 1")
    shown = desk.hand_in()

    assert "✗ `average`: 0 of 1 visible tests passed.\n    Not passed: The values 1, 2" in shown
    assert "✗ `centre`: 1 of 1 visible tests passed.\n    It changes its argument `x`" in shown
    assert "`def broken(:` (under “Exercise 1: `average` (40 points)”) raised SyntaxError" in shown
    assert "`# My plot` (under “Exercise 2: `centre` (40 points)”) raised NameError" in shown
    assert "The line was `print(only_in_the_old_kernel)`" in shown
    assert "raised EOFError" in shown
    assert AS_IT_IS in shown


def test_one_error_in_the_lesson_stands_for_those_that_follow(desk):
    lesson = cell_of(solved_notebook(desk.course, SMALL), "show_centred")
    later = [("question_outlier", lesson | {"id": f"later-{n}"}) for n in range(2)]
    desk.type(centre="def centre(x):\n    return 1 / 0", added=later)
    desk.open(checked=True)
    shown = desk.hand_in()
    assert shown.count("✗ A cell of the lesson") == 1
    assert "Later cells of the lesson that also raised an error: 2." in shown


@pytest.mark.parametrize(
    ("body", "ending"),
    sampled(
        [
            (
                "while True: pass",
                "was stopped after 3 seconds, which is all that the grader allows for one call.",
            ),
            ("big = np.ones(10**8); import time; time.sleep(2)", "was stopped at 200 MB"),
            ("import os; os._exit(1)", "crashed Python."),
        ],
        every=2,
    ),
)
def test_the_cell_that_hangs_or_crashes_is_named(desk, body, ending):
    desk.type(centre=f"def centre(x):\n    {body}", setup=FEW_IMPORTS)
    desk.open(checked=True)
    state_limits(desk, call_seconds=3, memory_mb=200)
    shown = desk.hand_in()

    assert f"✗ The test cell of `centre` {ending}" in shown
    assert "✓ `average`" in shown and "! `centre`: the check ended before its result." in shown
    assert body in desk.text("centre")


def state_limits(desk, **changed):
    path = desk.folder / RECORD
    path.write_text(json.dumps(json.loads(path.read_text()) | changed))


def test_the_notebook_has_a_time_limit_too(desk):
    desk.type()
    desk.open(checked=True)
    state_limits(desk, submission_seconds=0.01)
    shown = desk.hand_in()
    assert "was running when the notebook's 0.01 seconds ran out." in shown


@pytest.mark.parametrize(
    ("answer", "notes", "line"),
    [
        (" \n", "", "✗ Question 1: not answered.\n"),
        ("YOUR ANSWER HERE", "My answer", "✗ Question 1: not answered in its own cell."),
        ("YOUR ANSWER HERE\n\nThe outlier.", "", "→ Question 1: its cell still says"),
    ],
)
def test_written_answers(desk, answer, notes, line):
    desk.type(written_outlier=answer, added=[("average", text_cell(notes))])
    assert line in desk.hand_in()


def test_an_answer_is_found_where_an_editor_dropped_ids_and_metadata(desk):
    desk.type()
    for cell in desk.screen["cells"]:
        cell.update(id="", metadata={})
    assert "✓ Every required written question has an answer." in desk.hand_in()


def test_without_a_save_no_file_is_made_however_fresh_the_notebook_on_disk(desk):
    desk.type()
    desk.run("handin.screen.SAVE_SECONDS = 0.5")
    # Another window saves another attempt just then.
    shown = desk.run(LAST_CELL, on_save=lambda _: save(desk.folder / "other.ipynb", desk.screen))
    assert NO_FILE in shown and "press Ctrl+S" in shown and HANDED_IN not in desk.notebooks()


def test_one_save_by_hand_is_enough_as_in_vs_code(desk):
    def on_save(bundle):
        if "Ctrl+S" in bundle["text/plain"]:
            save_with_output(desk.folder / NOTEBOOK, desk.screen, bundle)

    desk.type()
    desk.run("handin.screen.SECOND_SAVE_SECONDS = 0.1")
    assert UPLOAD in desk.run(LAST_CELL, on_save=on_save)


def test_in_jupyterlab_a_late_save_frees_the_kernel_and_serves_the_latest_run(desk):
    requests = []
    desk.type()
    desk.run("os.environ['JPY_SESSION_NAME'] = 'small'; handin.screen.BUSY_SECONDS = 0")
    for student in ("earlier", "ab12"):
        shown = desk.run(f"hand_in('small', {student!r})", on_save=requests.append)
        assert shown.startswith("Waiting for the notebook to be saved.")
    desk.run("handin.screen.SECOND_SAVE_SECONDS = 0")
    save_with_output(desk.folder / NOTEBOOK, desk.screen, {"text/plain": str(requests)})
    deadline = time.monotonic() + 60
    while not (desk.folder / HANDED_IN).exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    desk.run("pass")
    assert desk.notebooks() == {NOTEBOOK, HANDED_IN}


def test_typing_during_the_check_is_reported(desk):
    def on_save(bundle):
        save_with_output(desk.folder / NOTEBOOK, desk.screen, bundle)
        desk.type(written_outlier="A better idea.")

    desk.type()
    shown = desk.run(LAST_CELL, on_save=on_save)
    assert "lacks what you typed during the check" in shown and "pload" not in shown


def test_a_module_saved_during_the_check_is_reported(desk):
    versions = iter(("first = 1", "second = 2"))

    def on_save(bundle):
        desk.put({"myutils.py": next(versions)})
        save_with_output(desk.folder / NOTEBOOK, desk.screen, bundle)

    desk.type(added=[("average", code_cell("import myutils"))])
    shown = desk.run(LAST_CELL, on_save=on_save)
    assert "lacks what you typed during the check" in shown and "pload" not in shown


def test_the_running_notebook_is_taken_whatever_its_name_and_neighbours(desk):
    desk.type(average=SUM)
    desk.put({"old.ipynb": json.dumps(desk.screen), "damaged.ipynb": '{"cells": ['})
    for answer in ("First.", "Second."):
        desk.type(written_outlier=answer)
        assert UPLOAD in desk.hand_in("mine (1).IPYNB")
        assert desk.text("written_outlier") == answer


def test_work_in_an_earlier_hand_in_file_is_handed_in_as_it_is(desk):
    desk.type(written_outlier="Newer.")
    assert UPLOAD in desk.hand_in(HANDED_IN)
    assert desk.text("written_outlier") == "Newer."
    assert not (desk.folder / "earlier-hand-ins").exists()


def test_what_the_notebook_names_goes_into_a_zip_and_nothing_else(desk):
    desk.type()
    desk.hand_in()
    named = {
        "myutils.py": "from tools import (\n    sums,\n)",
        "tools/__init__.py": "",
        "tools/sums.py": "open('extra.csv')",
        "extra.csv": "1",
        "figs/my proof.png": "",
    }
    desk.put(named | {"diary.txt": "", "figs/holiday.png": "", "tools/unused.py": ""})
    answer = "My diary says: ![](figs/my%20proof.png)"
    desk.type(written_outlier=answer, added=[("average", code_cell("import os, myutils"))])
    shown = desk.hand_in()
    assert f"✓ Upload `{ZIP}`" in shown and "`myutils.py`" in shown
    assert desk.zipped() == set(named)
    assert HANDED_IN not in desk.notebooks()


def test_what_grading_will_lack_is_named(desk):
    desk.put({"IMG_1.JPG": "", "../far.csv": "", "helpers/__init__.py": "# Mine now."})
    far = str(desk.folder.parent / "far.csv")
    code = f"import sklearn, mpl_toolkits, json\nimport nbgrader.api\nopen({far!r})"
    desk.type(written_outlier="![proof](../proof.png)", added=[("average", code_cell(code))])
    shown = desk.hand_in()
    assert "! Grading may lack what you import: `nbgrader`." in shown
    assert f"! Grading cannot reach these files: `{far}`, `../proof.png`." in shown
    assert "! Not handed in, as the notebook does not name them: `IMG_1.JPG`." in shown
    assert "! You changed files of the course: `helpers/__init__.py`." in shown
    assert AS_IT_IS in shown


@pytest.mark.parametrize(
    ("name", "link"),
    sampled(
        [
            ("IMG 2031 (1).jpg", "![](IMG 2031 (1).jpg) (see above)"),
            ("IMG 2031 (1).jpg", '![a (b)](<./IMG 2031 (1).jpg> "My proof")'),
            ("IMG 2031 (1).jpg", "![](IMG%202031%20(1).jpg 'My proof')"),
            ("my_proof(1).jpg", r"![](my\_proof\(1\).jpg)"),
            ("Ann's Q&A.png", """<IMG width=300 src="Ann's Q&amp;A.png">"""),
            ("Zoe\u0308.png", "![](Zoë.png), as `![](example.png)` says <!-- ![](old.png) -->"),
        ],
        every=3,
    ),
)
def test_a_picture_is_handed_in_without_alarm_however_it_is_linked(desk, name, link):
    desk.put({name: ""})
    desk.type(written_outlier=link)
    assert f"✓ Upload `{ZIP}`" in desk.hand_in()
    assert desk.zipped() == {name}


def test_a_missing_picture_is_named_in_full(desk):
    desk.type(written_outlier="![](IMG 2031 (1).jpg)")
    assert "Grading cannot reach these files: `IMG 2031 (1).jpg`." in desk.hand_in()


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("helpers/mine.py", "from helpers import mine"),
        ("helpers/mine.py", "sys.path.append('helpers')\nimport mine"),
        ("studentkit/mine.csv", "np.loadtxt('studentkit/mine.csv')"),
    ],
)
def test_a_file_saved_in_a_folder_of_the_course_is_told_where_to_go(desk, name, code):
    desk.put({name: ""})
    desk.type(added=[("average", code_cell(code))])
    shown = desk.hand_in()
    assert f"the course's: `{name}`.\n    Move your files beside the notebook." in shown
    assert shown.count("! ") == 1 and AS_IT_IS in shown


def test_a_file_past_the_size_limit_is_left_out_and_named(desk):
    with (desk.folder / "huge.npy").open("wb") as file:
        file.truncate(51_000_000)
    desk.type(added=[("average", code_cell("np.load('huge.npy')"))])
    shown = desk.hand_in()
    assert "would pass 50 MB: `huge.npy`" in shown and AS_IT_IS in shown


@pytest.mark.parametrize(
    ("typed", "used"),
    [
        ("123456", "123456"),
        ('" 007 "', "007"),
        ('"Zoë.O\'Neil@uni.edu"', "Zoë.O'Neil@uni.edu"),
        ('"Zoe\u0308"', "Zoë"),
    ],
)
def test_usable_ids(desk, typed, used):
    desk.type()
    shown = desk.hand_in(code=f'hand_in("small", student_id={typed})')
    assert f"✓ Upload `{used}_small.ipynb`" in shown
    assert desk.notebooks() == {NOTEBOOK, f"{used}_small.ipynb"}


def test_unusable_and_empty_ids_make_no_file(desk):
    for typed in ("../up", "a\\b", "Ada Lovelace", "<b>", "a:b", ".x", "x" * 65, 1.5, -3, True):
        shown = desk.run(f'hand_in("small", student_id={typed!r})')
        assert f"`{typed!r}` cannot be a student id" in shown
    for typed in ("", "  ", None):
        assert desk.run(f'hand_in("small", student_id={typed!r})').startswith("To hand in, type")
    assert desk.notebooks() == {NOTEBOOK}


def test_it_does_nothing_under_nbgrader(desk):
    desk.run("os.environ['NBGRADER_EXECUTION'] = 'autograde'")
    assert desk.run(LAST_CELL) == ""
    assert desk.notebooks() == {NOTEBOOK}


def test_a_replaced_hand_in_file_is_kept(desk):
    def warns(answer):
        desk.type(written_outlier=answer)
        return "may hold work that this notebook lacks" in desk.hand_in()

    desk.type(written_outlier="Typed into the copy.")
    save(desk.folder / HANDED_IN, desk.screen)
    assert warns("First.")
    assert not warns("Second.") and not warns("Second.")
    # As when the zip is unpacked again, over the student's work.
    assert warns("YOUR ANSWER HERE")

    kept = sorted((desk.folder / "earlier-hand-ins").iterdir())
    answers = [desk.text("written_outlier", path) for path in kept]
    assert answers == ["Typed into the copy.", "First.", "Second."]


def test_a_mistyped_assignment_is_refused(desk):
    assert "is not the folder of smal." in desk.run('hand_in("smal", student_id="ab12")')


def test_a_file_that_cannot_be_written_is_explained(desk):
    desk.type()
    (desk.folder / HANDED_IN).mkdir()
    shown = desk.hand_in()
    assert NO_FILE in shown and HANDED_IN in shown


def test_an_earlier_file_that_is_open_on_windows_is_explained_and_kept(desk):
    desk.type(written_outlier="First.")
    desk.hand_in()
    desk.type(written_outlier="Second.")
    refusal = "mock.patch('os.rename', side_effect=PermissionError('In use'))"
    shown = desk.hand_in(code=f"from unittest import mock\nwith {refusal}:\n    {LAST_CELL}")
    assert NO_FILE in shown and "close it and run this cell again" in shown
    assert desk.text("written_outlier") == "First."
