"""Whatever happens to a run, the next one ends with the same gradebook as an undisturbed one."""

import itertools
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
from course_kit import (
    SCRIPTS,
    SMALL,
    code_cell,
    grade,
    make_course,
    run,
    solved_notebook,
    standings,
)

from coursetools.course import Course
from coursetools.gradebook.connection import open_gradebook
from coursetools.gradebook.release import release
from coursetools.gradebook.runs.commit import ResultWriter
from coursetools.synthetic import submit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and mounts")
STUDENTS = 24
EXPECTED = {f"s{n:02}": [40.0 if n % 3 else 0.0, 40.0, None] for n in range(STUDENTS)}


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path / "course")
    release(course, SMALL)
    right = solved_notebook(course, SMALL)
    wrong = solved_notebook(course, SMALL, average="def average(x):\n    return x.sum()")
    for notebook in (right, wrong):
        notebook["cells"].append(code_cell("import time; time.sleep(0.05)"))
    for student, (score, *_) in EXPECTED.items():
        submit(course, SMALL, student, right if score else wrong)
    return course


def automatic_scores(course):
    found = standings(course, SMALL)
    assert {standing.status for standing in found.values()} == {"needs marking"}
    return {name: [mark.auto for mark in s.marks.values()] for name, s in found.items()}


@contextmanager
def start(course, *arguments):
    command = [SCRIPTS / "course", "autograde", SMALL, *arguments]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def until_deadline(pause=0.005, seconds=300):
    """Count the rounds of a poll, and fail the test if it has not been left in time."""
    deadline = time.monotonic() + seconds
    for number in itertools.count():
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s"
        yield number
        time.sleep(pause)


def wait_for_graded(course, process, count):
    for _ in until_deadline():
        if len(list(course.root.glob("autograded/s*"))) >= count:
            return
        assert process.poll() is None


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_killed_grader_leaves_no_process_and_no_half_graded_student(course):
    for count in (2, 11):
        with start(course) as process:
            wait_for_graded(course, process, count)
            family = psutil.Process(process.pid).children(recursive=True)
            process.kill()
        for _ in until_deadline():
            if not any(map(is_alive, family)):
                break
        with closing(sqlite3.connect(course.root / "gradebook.db")) as gradebook:
            per_student = "SELECT DISTINCT count(auto_score) FROM grade GROUP BY notebook_id"
            assert gradebook.execute(per_student).fetchall() == [(2,)]
    grade(course, SMALL, jobs=2)
    assert automatic_scores(course) == EXPECTED


@pytest.mark.exhaustive
def test_a_killed_worker_is_replaced(course):
    with start(course, "--jobs", "1") as process:
        wait_for_graded(course, process, 3)
        (worker,) = psutil.Process(process.pid).children()
        worker.kill()
        process.communicate(timeout=300)
    assert process.returncode == 0
    assert automatic_scores(course) == EXPECTED


def test_a_failure_between_files_and_scores_keeps_neither(course, monkeypatch):
    commit = ResultWriter.commit

    def fail_on_the_third(writer, session, student, *rest):
        written = commit(writer, session, student, *rest)
        if student == "s02":
            raise OSError("No space left on device")
        return written

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(ResultWriter, "commit", fail_on_the_third)
        grade(course, SMALL)
    assert not course.folder("autograded", SMALL, "s02").exists()
    assert standings(course, SMALL)["s02"].marks == {}

    # As a kill would leave it: the scores are in, and the files are not.
    shutil.rmtree(course.folder("autograded", SMALL, "s01"))
    assert len(grade(course, SMALL, jobs=2).graded) == STUDENTS - 1
    assert automatic_scores(course) == EXPECTED


@pytest.mark.exhaustive
def test_a_full_disk_stops_the_run_and_loses_nothing(course, tmp_path):
    if subprocess.run(["unshare", "-Urm", "true"]).returncode:
        pytest.skip("this system does not let a test mount a small disk")
    (tmp_path / "disk").mkdir()
    # The command also compiles the course's helpers, which would take the room that is left.
    run(course.root, "course", "autograde", SMALL, "--student", "s00")
    script = f"""
        mount -t tmpfs -o size=16m none disk && cp -a course disk/ && cd disk/course || exit 9
        cat /dev/zero > ../filler; truncate -s -300K ../filler
        {SCRIPTS}/course autograde {SMALL}; status=$?
        cp -a . ../../after; exit $status
    """
    result = subprocess.run(
        ["unshare", "-Urm", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    message = result.stderr.splitlines()[-1]
    assert result.returncode == 1
    assert message.startswith("Error:") and ("No space left" in message or "is full" in message)
    after = Course.find(tmp_path / "after")
    assert 0 < len(grade(after, SMALL, jobs=2).graded) < STUDENTS - 1
    assert automatic_scores(after) == EXPECTED


@pytest.mark.exhaustive
def test_two_graders_and_a_marker_at_once(course):
    with start(course) as first, start(course) as second, open_gradebook(course) as gradebook:
        for _ in until_deadline():
            if gradebook.assignment_submissions(SMALL):
                break
        student = gradebook.assignment_submissions(SMALL)[0].student_id
        for marks in until_deadline(pause=0.05):
            gradebook.find_grade("written_outlier", SMALL, SMALL, student).manual_score = marks % 20
            gradebook.db.commit()
            if None not in (first.poll(), second.poll()):
                break
        lines = (first.stdout.read() + second.stdout.read()).splitlines()
    assert (first.returncode, second.returncode) == (0, 0)
    assert sorted(int(line.split()[-1]) for line in lines if "in this run" in line) == [0, STUDENTS]
    assert automatic_scores(course) == EXPECTED
    assert standings(course, SMALL)[student].marks["written_outlier"].manual == marks % 20


@pytest.mark.exhaustive
def test_a_busy_machine_does_not_turn_a_right_answer_into_a_timeout(tmp_path):
    course = make_course(tmp_path, settings="c.Limits.call_seconds = 0.5")
    slow = (
        "import time\ndef centre(x):\n    end = time.process_time() + 0.25\n"
        "    while time.process_time() < end: pass\n    return x - x.mean()"
    )
    submit(course, SMALL, "slow", solved_notebook(course, SMALL, centre=slow))
    core = {min(os.sched_getaffinity(0))}

    def pin():
        os.sched_setaffinity(0, core)

    # Each in its own session, as the grader's workers are, so that the scheduler treats them alike.
    hogs = [
        subprocess.Popen(
            ["sh", "-c", "while :; do :; done"], preexec_fn=pin, start_new_session=True
        )
        for _ in range(2)
    ]
    try:
        run(course.root, "course", "autograde", SMALL, preexec_fn=pin)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert standings(course, SMALL)["slow"].marks["test_centre"].auto == 40
