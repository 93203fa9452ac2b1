"""Throwaway courses with synthetic students.

`grade` and `run` start with the libraries loaded, so they cost a fraction of a second. A `Pool` of
a test's own costs about a second, and `run(..., cold=True)` several.
"""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from alembic.script import ScriptDirectory
from nbgrader.api import Gradebook
from nbgrader.dbutil import ALEMBIC_DIR
from warm_kit import CAN_FORK, run_forked, warm_pool

from coursetools.course import Course
from coursetools.gradebook.connection import open_gradebook
from coursetools.gradebook.runs.batch import autograde
from coursetools.gradebook.standing import read_class
from coursetools.scaffold import init_course, new_assignment
from coursetools.source.load import load_assignment
from coursetools.synthetic import notebook_with, right_answers

ROBOT = "03-robot-dynamics"
# What `course new` makes: average (40 points), centre (40) and written_outlier (20).
SMALL = "small"
SCRIPTS = Path(sysconfig.get_path("scripts"))
COMMAND_SECONDS = 600


def sampled(cases, every):
    """Return cases for `parametrize`, of which `make test` runs the first and each `every`th.

    The others are marked `exhaustive`. A case of several arguments is a tuple.
    """
    return [
        pytest.param(
            *(case if isinstance(case, tuple) else [case]),
            marks=pytest.mark.exhaustive if number % every else (),
        )
        for number, case in enumerate(cases)
    ]


def cases_to_run(request, parameter):
    """Return the values of a parameter in those tests of this file that are going to run.

    A fixture that grades a whole class can so leave out the cases that `sampled` has set aside.
    """
    tests = [test for test in request.session.items if test.module is request.module]
    chosen = [getattr(test, "callspec", None) for test in tests]
    return {each.params[parameter] for each in chosen if each and parameter in each.params}


def make_course(root, *assignments, settings=""):
    """Make a course with the assignment SMALL, and those of the real ones that are named."""
    for name in set(init_course(root)) - set(assignments):
        shutil.rmtree(root / "source" / name)
    new_assignment(root, root / "source" / SMALL / f"{SMALL}.ipynb")
    (root / "gradebook.db").write_bytes(_empty_gradebook())
    return configure(root, f"c.Previews.enabled = False\n{settings}")


@cache
def _empty_gradebook():
    """Return the bytes of a new gradebook, which are quicker to copy than to make."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'regression'")
        with open_gradebook(Course.find(Path(folder), inherit=False)):
            return Path(folder, "gradebook.db").read_bytes()


def make_stock_gradebook(url, course_id="default_course"):
    """Let nbgrader make its tables, without the seconds for which it would start `alembic`."""
    with patch("nbgrader.api.get_alembic_version", ScriptDirectory(ALEMBIC_DIR).get_current_head):
        Gradebook(url, course_id).close()


def configure(root, settings):
    """Add lines to the configuration, and read the course again."""
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(f"\n{settings}\n")
    return Course.find(root)


def solved_notebook(course, name, **changed):
    assignment = load_assignment(course, name)
    return notebook_with(assignment, right_answers(assignment) | changed)


def cell_of(notebook, name):
    return next(cell for cell in notebook["cells"] if cell.get("id") == name)


def code_cell(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}


def text_cell(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def edit_source(course, name, change):
    """Call `change` on the instructor's notebook, in which each source is one string."""
    path = course.notebook("source", name)
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    change(notebook)
    path.write_text(json.dumps(notebook))


def replace_in_source(course, name, cell_name, old, new):
    def change(notebook):
        cell = cell_of(notebook, cell_name)
        assert old in cell["source"]
        cell["source"] = cell["source"].replace(old, new)

    edit_source(course, name, change)


def grade(course, name, jobs=1, **options):
    """Grade the assignment's submissions into the gradebook, as `course autograde` does."""
    pool = warm_pool(course, jobs)
    try:
        return autograde(course, name, pool, **options)
    except BaseException:
        # The error may have ended a worker. A closed pool starts anew for the next test.
        pool.close()
        raise


def standings(course, name):
    with open_gradebook(course) as gradebook:
        return read_class(course, gradebook, load_assignment(course, name)).submissions


def mark_by_hand(course, name, student, cell, score, comment=None):
    """Do what Formgrader does when a marker types a score and a comment."""
    with open_gradebook(course) as gradebook:
        grade = gradebook.find_grade(cell, name, name, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(cell, name, name, student).manual_comment = comment
        gradebook.db.commit()


def run(root, program, *arguments, check=True, cold=False, **options):
    """Run `course` or `nbgrader` in `root`, as from an environment that is not activated.

    The command gets a process of its own, forked with the libraries loaded. To test how it starts,
    ask for a new Python with `cold=True`. So does any option for `subprocess.run`, such as `env`.
    """
    forks = CAN_FORK and not cold and not options
    environment = os.environ | {"PATH": os.defpath, "COLUMNS": "200"} | options.pop("env", {})
    command = [str(SCRIPTS / program), *map(str, arguments)]
    if forks:
        result = run_forked(command, root, environment, COMMAND_SECONDS)
    else:
        result = subprocess.run(
            command,
            cwd=root,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=COMMAND_SECONDS,
            **options,
        )
    assert not check or result.returncode == 0, result.stdout
    return result
