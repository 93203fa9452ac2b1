"""Systems that cannot confine, cannot fork, or differ from the usual Linux in other ways."""

import subprocess
import sys
import time

import psutil
import pytest
from container_kit import without_landlock
from course_kit import (
    SMALL,
    code_cell,
    configure,
    make_course,
    run,
    sampled,
    solved_notebook,
    standings,
)

from coursetools.errors import CourseError
from coursetools.gradebook.runs.batch import autograde
from coursetools.grading.pool import Pool
from coursetools.limits import MB, Limits
from coursetools.sandbox import process
from coursetools.sandbox.channel import Closed
from coursetools.sandbox.launcher import FreshLauncher
from coursetools.sandbox.scratch import Scratch
from coursetools.sandbox.session import CellRequest
from coursetools.sandbox.watchdog import Budget, Watchdog
from coursetools.synthetic import submit

ALLOW = "c.Limits.allow_unconfined = True"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="imitates others on Linux")

# Landlock as RHEL 9 had it: ABI 6, and no rule set with a scope.
WITHOUT_SCOPES = """
import sys
from pathlib import Path
from py_landlock import landlock
from coursetools.sandbox.confine import restrict_files

def create_ruleset(attributes, create=landlock.create_ruleset):
    assert not attributes.scoped
    return create(attributes)

version = min(landlock.get_abi_version(), 6)
landlock.create_ruleset, landlock.get_abi_version = create_ruleset, lambda: version
folder = Path(sys.argv[1])
restrict_files(folder / "scratch", [], [])
open(folder / "secret")
"""


@pytest.fixture
def programs(tmp_path_factory, monkeypatch):
    """The PATH, which is empty, so that no test meets the machine's own Docker."""
    folder = tmp_path_factory.mktemp("programs")
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def course(tmp_path, programs):
    course = make_course(tmp_path, settings="c.Limits.cell_seconds = 1")
    notebook = solved_notebook(course, SMALL, average="def average(x):\n    return x.sum()")
    notebook["cells"].append(code_cell(f"open({str(tmp_path / 'ran')!r}, 'w').close()"))
    notebook["cells"].append(code_cell("while True: pass"))
    submit(course, SMALL, "a", notebook)
    return course


def scores(course):
    return [mark.auto for mark in standings(course, SMALL)["a"].marks.values()]


def write_program(path, lines):
    path.write_text(f"#!/bin/sh\n{lines}\n")
    path.chmod(0o755)


@linux_only
def test_without_landlock_or_an_engine_nothing_runs_until_it_is_allowed(course, programs):
    options = {"preexec_fn": without_landlock(), "env": {"PATH": str(programs)}}
    result = run(course.root, "course", "autograde", SMALL, check=False, **options)
    assert result.returncode == 1
    assert "Docker or Podman" in result.stdout
    assert ALLOW in result.stdout
    assert not (course.root / "ran").exists()
    assert scores(course) == []

    configure(course.root, ALLOW)
    assert "runs unconfined" in run(course.root, "course", "autograde", SMALL, **options).stdout
    assert (course.root / "ran").exists()


@linux_only
@pytest.mark.exhaustive
def test_an_engine_that_fails_is_quoted_and_nothing_runs(course, programs):
    with Pool(course.helpers, 1, forks=False) as pool:
        for failing in ("info", "image | build", "run"):
            lines = f'case $1 in {failing}) echo "no $1 today" >&2; exit 1;; esac'
            write_program(programs / "docker", lines)
            with pytest.raises(CourseError, match=f"no {failing.split()[-1]} today"):
                autograde(course, SMALL, pool)
    assert not (course.root / "ran").exists()
    assert scores(course) == []


@pytest.mark.exhaustive
def test_without_fork_the_courses_own_code_runs_with_no_container_and_no_warning(course, caplog):
    with Pool(course.helpers, 1, own_code=True, forks=False) as pool:
        autograde(course, SMALL, pool)
    assert scores(course) == [0, 40, None]
    assert "unconfined" not in caplog.text


@linux_only
def test_behind_a_launcher_and_where_sleep_is_unseen_a_sleeper_is_ended(tmp_path, monkeypatch):
    # Like python.exe in a Windows virtual environment, this waits for the real Python.
    write_program(tmp_path / "python", f'"{sys.executable}" "$@"; exit $?')
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    monkeypatch.setattr(process, "SEES_SLEEP", False)
    # The watchdog would take over Ctrl-C.
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "scratch").mkdir()
    before = set(psutil.Process().children(recursive=True))
    launcher = FreshLauncher(Scratch(tmp_path / "scratch", Limits()))
    child, channel = launcher.start({})
    started = set(psutil.Process().children(recursive=True)) - before
    channel.send("begin", [], True)
    channel.receive()

    watchdog = Watchdog(Limits(), lambda: None)
    watchdog.watch(child)
    # Starting took more processor time than this test may, so let a tick pass first.
    time.sleep(0.5)
    watchdog.budget = Budget(0.3)
    step = CellRequest("import time; time.sleep(60)")
    channel.send("run", vars(step), False)
    with pytest.raises(Closed):
        channel.receive()
    assert "ran for more than 0.3 s" in watchdog.finish()
    watchdog.watch(None)
    launcher.stop()
    channel.close()
    assert len(started) == 2
    assert not any(each.is_running() for each in started)


@linux_only
def test_a_landlock_that_lacks_the_scopes_it_claims_still_confines(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "secret").touch()
    command = [sys.executable, "-c", WITHOUT_SCOPES, tmp_path]
    error = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()[-1]
    assert error == f"PermissionError: [Errno 13] Permission denied: '{tmp_path / 'secret'}'"


@linux_only
@pytest.mark.parametrize("megabytes", sampled([300, 1100], every=2))
def test_a_low_ulimit_is_refused_and_lowers_no_score(course, megabytes):
    import resource

    def lower():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * MB, megabytes * MB))

    result = run(course.root, "course", "autograde", SMALL, check=False, preexec_fn=lower)
    assert result.returncode == 1
    assert f"{megabytes} MB (`ulimit -v`)" in result.stdout
    assert "Traceback" not in result.stdout
    assert scores(course) == []
