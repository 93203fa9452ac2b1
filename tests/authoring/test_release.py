"""`course release`, `init` and `new`, and the command's manners."""

import json
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from course_kit import SMALL, configure, edit_source, make_course, replace_in_source, run, sampled
from lesson_kit import IDS, ROOT
from packaging.requirements import Requirement

from coursetools.course import Course
from coursetools.errors import CourseError
from coursetools.files import files_in, write_whole
from coursetools.gradebook.connection import open_gradebook
from coursetools.gradebook.release import release
from coursetools.quality.kernel_checks import check_solution_runs
from coursetools.scaffold import init_course, require_valid_id
from coursetools.source.contents import release_contents
from coursetools.source.load import load_assignment
from studentkit.limits import RECORD, StatedLimits


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path)


def published(course):
    return {path: path.read_bytes() for path in files_in(course.root / "release")}


@pytest.mark.parametrize("name", IDS)
def test_every_assignment_has_a_committed_release(name):
    assert (ROOT / "release" / name / f"{name}.ipynb").is_file()


def test_only_the_notebook_helpers_and_data_are_published(course):
    source = course.folder("source", SMALL)
    (source / "data").mkdir()
    for name in ("data/table.csv", "solutions.py", f"{SMALL}-Copy1.ipynb"):
        (source / name).write_text("1")
    result = release(course, SMALL)
    names = {name.removeprefix(f"{SMALL}/") for name in zipfile.ZipFile(result.archive).namelist()}
    outside_helpers = {name for name in names if not name.startswith(("helpers/", "studentkit/"))}
    assert outside_helpers == {f"{SMALL}.ipynb", "README.md", "requirements.txt", "data/table.csv"}
    assert names == {path.relative_to(result.folder).as_posix() for path in files_in(result.folder)}
    assert len([note for note in result.notes if "was not published" in note]) == 2


def helpers_released(course, name=SMALL):
    contents = release_contents(course, load_assignment(course, name))
    return {name.removeprefix("helpers/") for name in contents if name.startswith("helpers/")}


@pytest.mark.parametrize(
    ("name", "packages", "tables"),
    [
        ("00-warm-up", {"warmup"}, set()),
        ("05-bayesian-regression", {"bayes"}, {"auto_mpg"}),
        (
            "10-splines-and-trees",
            {"splines", "trees", "bikes"},
            {"co2", "bike_hours", "bike_hours_held_out"},
        ),
    ],
)
def test_a_lesson_holds_only_its_own_helpers_and_data(name, packages, tables):
    paths = list(map(Path, helpers_released(Course.find(ROOT), name)))
    assert {path.parent.name for path in paths if path.suffix == ".py"} == {"", *packages}
    assert {path.stem for path in paths if path.suffix == ".csv"} == tables


MINE = {
    "mine/__init__.py": "from . import inner\nfrom ..shared import load",
    "mine/inner.py": "",
    "mine/picture.svg": "",
    "shared.py": "def load(name): return open(f'helpers/data/{name}.csv')",
    "spare.py": "",
    "data/nobodys.csv": "",
}
WITH_MINE = {"mine/__init__.py", "mine/inner.py", "mine/picture.svg", "shared.py"}


@pytest.mark.parametrize(
    ("code", "needed"),
    sampled(
        [
            ("pass", set()),
            ("from helpers import mine", WITH_MINE),
            ("# If you are stuck: from helpers import spare", {"spare.py"}),
            ("from helpers.shared import load\nload('co2')", {"shared.py", "data/co2.csv"}),
            ("pd.read_csv('helpers/data/diabetes.csv')", {"data/diabetes.csv"}),
        ],
        every=2,
    ),
)
def test_whatever_a_notebook_names_is_released(course, code, needed):
    for name, text in MINE.items():
        write_whole(course.helpers / name, text.encode())
    replace_in_source(course, SMALL, "show_centred", "incomes = ", f"{code}\nincomes = ")
    always = {"__init__.py", "data/README.md", "data/nobodys.csv"}
    assert helpers_released(course) == always | needed
    assert ("spare" in "".join(release(course, SMALL).notes)) == ("spare.py" not in needed)


@pytest.mark.parametrize(
    ("cell", "old", "new"),
    [
        ("show_centred", "incomes = ", "import importlib\nincomes = "),
        ("show_centred", "incomes = ", "import glob\nincomes = "),
        ("hand_in", "hand_in(", "dict(name="),
    ],
)
def test_all_helpers_are_released_where_any_could_be_needed(course, cell, old, new):
    replace_in_source(course, SMALL, cell, old, new)
    assert {"robot/data.py", "data/diabetes.csv"} <= helpers_released(course)


def test_verify_finds_a_file_that_the_release_lacks(course):
    pieced = "pd.read_csv('helpers/data/dia' + 'betes.csv')\nincomes = "
    replace_in_source(course, SMALL, "show_centred", "incomes = ", pieced)
    assignment = load_assignment(course, SMALL)
    problems = dict(check_solution_runs(assignment, release_contents(course, assignment)))
    assert "FileNotFoundError" in problems["show_centred"]


def test_a_release_is_the_same_bytes_whatever_the_editor_saved(course):
    release(course, SMALL)
    first = published(course)

    def as_saved_after_a_run(notebook):
        notebook["metadata"] = {"kernelspec": {"name": "mine"}, "widgets": {"state": "solved"}}
        for cell in notebook["cells"]:
            cell["metadata"]["scrolled"] = True
            if cell["cell_type"] == "code":
                output = {"output_type": "stream", "name": "stdout", "text": "the answer"}
                cell.update(execution_count=3, outputs=[output])

    edit_source(course, SMALL, as_saved_after_a_run)
    release(course, SMALL)
    assert published(course) == first


def test_a_fresh_clone_gets_its_gradebook_filled(course):
    release(course, SMALL)
    (course.root / "gradebook.db").unlink()
    release(course, SMALL)
    with open_gradebook(course) as gradebook:
        assert gradebook.find_assignment(SMALL).max_score == 100


def test_a_failure_leaves_the_earlier_release(course):
    release(course, SMALL)
    first = published(course)
    replace_in_source(course, SMALL, "title", "Say here", "Write here")
    (course.root / "gradebook.db").write_text("not a database, though long enough to look like one")
    with pytest.raises(CourseError, match="gradebook"):
        release(course, SMALL)
    course.notebook("source", SMALL).write_text("{")
    with pytest.raises(CourseError, match="cannot be read"):
        release(course, SMALL)
    assert published(course) == first


def test_an_image_in_a_model_answer_is_not_published(course):
    def attach(notebook):
        written = next(cell for cell in notebook["cells"] if cell["id"] == "written_outlier")
        written["attachments"] = {"answer.png": {"image/png": "c2VjcmV0"}}

    edit_source(course, SMALL, attach)
    release(course, SMALL)
    assert "c2VjcmV0" not in json.dumps(json.loads(course.notebook("release", SMALL).read_bytes()))


def test_init_never_writes_over_a_course(course):
    with pytest.raises(CourseError, match="already has"):
        init_course(course.root)


@pytest.mark.parametrize("name", ["../up", "two words", "a+b", ""])
def test_unusable_ids_are_refused(name):
    with pytest.raises(CourseError):
        require_valid_id(name)


def test_did_you_mean(course):
    assert "release" in run(course.root, "course", "relaese", check=False).stdout
    with pytest.raises(CourseError, match=f"Did you mean {SMALL}"):
        course.assignment_id("smal")
    with pytest.raises(CourseError, match="Did you mean cell_seconds"):
        configure(course.root, "c.Limits.cell_second = 3").limits.values()


def test_help_imports_no_heavy_library():
    code = "import sys, coursetools.cli; print({'nbgrader', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_release_states_the_courses_limits_and_asks_for_the_graders_versions(tmp_path):
    course = make_course(tmp_path, settings="c.Limits.call_seconds = 7\nc.Limits.memory_mb = 900")
    folder = release(course, SMALL).folder
    assert StatedLimits(**json.loads((folder / RECORD).read_text())) == StatedLimits(
        7, 20, 600, 900
    )
    assert "| 7 seconds |" in (folder / "README.md").read_text()
    assert "| 900 MB |" in (folder / "README.md").read_text()

    listed = list(map(Requirement, (folder / "requirements.txt").read_text().splitlines()))

    def asked_for(name, **python):
        (found,) = [
            r for r in listed if r.name == name and (not r.marker or r.marker.evaluate(python))
        ]
        return str(found.specifier)

    for name in ("numpy", "pandas", "scipy", "scikit-learn", "matplotlib"):
        assert asked_for(name) == f"=={version(name)}"
    assert (
        asked_for("numpy", python_version="3.99")
        == asked_for("numpy", python_version="3.8")
        == ">=2.0"
    )
    assert asked_for("jupyterlab") == ">=4.2"
