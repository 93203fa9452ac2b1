"""`course connect`, `sync` and `publish`, against stand-ins for Moodle and Canvas on loopback."""

import sys
import time
from contextlib import chdir, nullcontext
from types import SimpleNamespace

import keyring
import pytest
from course_kit import SMALL, configure, mark_by_hand, run, sampled
from keyring.errors import NoKeyringError
from lms_kit import (
    WRONG_CENTRE,
    bring,
    moodle_name,
    moodle_row,
    moodle_text,
    notebook_bytes,
    totals,
)
from stand_in import DAY, TOKEN
from stand_in_canvas import CanvasStandIn
from stand_in_moodle import MoodleStandIn
from typer.testing import CliRunner
from warm_kit import warm_pool

from coursetools.cli import app, live
from coursetools.course import Course
from coursetools.errors import CourseError
from coursetools.grading import pool
from coursetools.lms.live import web

PRACTICE, FEEDBACK = "small-practice.html", "small-feedback.html"
ADVICE = "You subtract the median"
MEDIAN = "def centre(x):\n    return x - np.median(x)"
KINDS = [MoodleStandIn, CanvasStandIn]
both = pytest.mark.parametrize("lms", sampled(KINDS, 2), indirect=True)
canvas = pytest.mark.parametrize("lms", [CanvasStandIn], indirect=True)


@pytest.fixture
def command(course, monkeypatch):
    """Run a command in this process, and return all that it said."""
    monkeypatch.setenv("COURSE_LMS_TOKEN", TOKEN)
    monkeypatch.setattr(web, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(pool, "Pool", lambda *_: nullcontext(warm_pool(course, 1)))
    monkeypatch.setattr(Course, "use_helpers", lambda self: None)

    def invoke(*words, typed="", fails=False):
        with chdir(course.root):
            result = CliRunner().invoke(app, words, input=typed)
        if not isinstance(result.exception, CourseError | SystemExit | None):
            raise result.exception
        said = f"{result.output}{result.exception or ''}"
        assert bool(result.exit_code) == fails, said
        assert TOKEN not in said
        return said

    return invoke


@pytest.fixture
def lms(request, command):
    with getattr(request, "param", MoodleStandIn)() as server:
        command("connect", server.course_url)
        yield server


def unwritten(course, **changed):
    """Return work that needs no marking, and earns 80 if its code is right."""
    return notebook_bytes(course, written_outlier="YOUR ANSWER HERE", **changed)


@pytest.mark.parametrize("lms", sampled(KINDS[::-1], 2), indirect=True)
def test_hand_in_practise_mend_and_get_the_grade(course, lms, command):
    lms.maximum = 50
    lms.hand_in("Ada", notebook_bytes(course, centre=MEDIAN))
    assert "1 of those with work can still hand in" in command("sync")
    assert ADVICE in lms.pages("Ada")[PRACTICE]
    lms.hand_in("Ada", notebook_bytes(course))
    command("sync", SMALL)
    assert ADVICE not in lms.pages("Ada")[PRACTICE]
    mark_by_hand(course, SMALL, "ada@x.org", "written_outlier", 15)
    assert "can still hand in (see --final)" in command("publish", SMALL, "--yes")

    lms.due = int(time.time()) - 120
    command("publish", SMALL, typed="n\n", fails=True)
    assert (lms["Ada"].grade, list(lms.pages("Ada"))) == (None, [PRACTICE])
    assert "confirms grades: 1, pages: 1" in command("publish", SMALL, typed="y\n")
    assert (lms["Ada"].grade, lms["Ben"].grade) == (47.5, None)
    assert "<b>95</b> of 100 points" in lms.pages("Ada")[FEEDBACK]

    lms.calls.clear()
    command("sync")
    assert "nothing to send" in command("publish", SMALL)
    assert not {"download", lms.GRADING, lms.UPLOADING} & set(lms.calls)
    assert not any(TOKEN in f"{request.path}{request.query}" for request in lms.requests)
    files = (path for path in course.root.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)


def test_a_sync_does_not_grade_held_work_again(course, lms, command):
    needs_a_module = "def centre(x):\n    import not_installed\n    return not_installed.centre(x)"
    lms.hand_in("Ada", unwritten(course, centre=needs_a_module))
    first = command("sync")
    assert "not_installed" in first
    assert "Graded: 1." in first
    assert "Graded: 0." in command("sync")


def test_a_sync_with_nothing_new_makes_as_many_calls_for_three_as_for_one(course, lms, command):
    counts = []
    for names in (["Ada"], ["Ben", "Cy"]):
        for name in names:
            lms.hand_in(name, unwritten(course))
        command("sync")
        lms.calls.clear()
        command("sync")
        counts.append(len(lms.calls))
    assert counts[0] == counts[1]


def test_moodle_keeps_the_teachers_grade_comment_and_files(course, lms, command):
    ada = lms["Ada"]
    ada.grade, ada.comment, ada.files = 33.125, "See <b>me</b>", {"notes.txt": lms.store(b"Mine")}
    lms.hand_in("Ada", unwritten(course))
    command("sync")
    assert (ada.grade, ada.comment, set(ada.files)) == (
        33.125,
        "See <b>me</b>",
        {"notes.txt", PRACTICE},
    )
    assert "someone entered another grade" in command("publish", SMALL, "--final", "-y")
    assert (ada.grade, FEEDBACK in ada.files) == (33.125, False)
    command("publish", SMALL, "--final", "--overwrite", "-y")
    assert (ada.grade, ada.comment, set(ada.files)) == (
        80,
        "See <b>me</b>",
        {"notes.txt", FEEDBACK},
    )
    assert lms.pages("Ada")["notes.txt"] == "Mine"


def test_moodles_workflow_state_stays_and_so_does_what_it_hides(course, lms, command):
    lms.has_workflow, lms["Ada"].state = True, "released"
    lms["Ben"].state, lms["Ben"].comment = "inmarking", "Unseen"
    for name in ("Ada", "Ben"):
        lms.hand_in(name, unwritten(course))
    assert "workflow hides feedback" in command("sync")
    assert "could not be kept" in command("publish", SMALL, "--final", "-y", fails=True)
    assert (lms["Ada"].grade, lms["Ada"].state, list(lms["Ada"].files)) == (
        80,
        "released",
        [FEEDBACK],
    )
    assert (lms["Ben"].grade, lms["Ben"].state, lms["Ben"].comment) == (None, "inmarking", "Unseen")


def test_nothing_is_written_where_moodle_would_clear_a_rubric(course, lms, command):
    lms.method = "rubric"
    lms.hand_in("Ada", unwritten(course))
    assert "rubric" in command("sync")
    assert "rubric" in command("publish", SMALL, "--final", "-y", fails=True)
    assert lms.GRADING not in lms.calls


@both
def test_a_grade_that_is_ignored_is_reported_and_stops_nobody_else(course, lms, command):
    lms["Ada"].is_locked = True
    for name in ("Ada", "Ben"):
        lms.hand_in(name, unwritten(course))
    command("sync")
    assert "grades: 1, pages: 1" in command("publish", SMALL, "--final", "-y", fails=True)
    assert (lms["Ben"].grade, FEEDBACK in lms["Ada"].files) == (80, False)


@both
def test_the_lmss_dates_decide_lateness_and_who_can_still_hand_in(course, lms, command):
    course = configure(course.root, "c.Deadlines.points_per_day = 10")
    lms.due = int(time.time()) - 3 * DAY
    lms["Ben"].extension = lms.due + 5 * DAY
    for name in ("Ada", "Ben", "Cy"):
        lms.hand_in(name, unwritten(course), at=lms.due + DAY + 600)
    command("sync")
    assert [name for name in ("Ada", "Ben", "Cy") if lms.pages(name)] == ["Ben"]
    lms["Cy"].override = lms.due + 2 * DAY
    command("publish", SMALL, "-y")
    assert [lms[name].grade for name in ("Ada", "Ben", "Cy")] == [60, None, 80]


def test_a_draft_gets_practice_and_counts_from_when_it_is_submitted(course, lms, command):
    course = configure(course.root, "c.Deadlines.points_per_day = 10")
    lms.due = int(time.time()) - 3 * DAY
    lms.hand_in("Ada", unwritten(course), at=lms.due - 600, is_draft=True)
    command("sync")
    command("publish", SMALL, "--final", "-y")
    assert (lms["Ada"].grade, list(lms["Ada"].files)) == (None, [PRACTICE])
    upload, lms["Ada"].upload = lms["Ada"].upload, 0
    assert "No files in Moodle" in command("publish", SMALL, "--final", "-y")
    assert lms["Ada"].grade is None
    lms["Ada"].upload, lms["Ada"].is_draft, lms["Ada"].time = upload, False, lms.due + 600
    assert "has yet to fetch" in command("publish", SMALL, "-y")
    command("sync")
    command("publish", SMALL, "-y")
    assert lms["Ada"].grade == 70


@both
def test_a_group_is_graded_once_and_each_member_hears(course, lms, command):
    lms.by_groups, lms["Ada"].group, lms["Ben"].group, lms["Cy"].group = True, 1, 1, 2
    lms.hand_in("Ada", unwritten(course))
    command("sync")
    lms.hand_in("Cy", unwritten(course, centre=WRONG_CENTRE))
    command("sync")
    assert course.students(SMALL) == ["group-1-1", "group-2-2"]
    assert PRACTICE in lms["Ben"].files
    command("publish", SMALL, "--final", "-y")
    assert [lms[name].grade for name in ("Ada", "Ben", "Cy")] == [80, 80, 40]
    assert FEEDBACK in lms["Ben"].files


@canvas
def test_canvas_is_not_given_one_members_grade_for_a_whole_group(course, lms, command):
    lms.by_groups, lms["Ada"].group, lms["Ben"].group, lms["Ben"].grade = True, 1, 1, 12
    lms.hand_in("Ada", unwritten(course))
    command("sync")
    assert "one grade to their whole group" in command("publish", SMALL, "--final", "-y")
    assert (lms["Ada"].grade, lms["Ben"].grade) == (None, 12)


@both
def test_work_by_file_and_by_sync_is_one_students(course, lms, command):
    is_moodle = isinstance(lms, MoodleStandIn)
    name = moodle_name("Ada Doe", 111) if is_moodle else "doeada_LATE_11_400_small.ipynb"
    bring(course, {name: unwritten(course, centre=MEDIAN)})
    lms.hand_in("Ada", unwritten(course))
    command("sync")
    assert course.students(SMALL) == ["ada@x.org"]
    sheet = moodle_text(moodle_row(111, "Ada Doe", "ada@x.org")) if is_moodle else None
    assert "ada@x.org" in bring(course, {name: unwritten(course, centre=MEDIAN)}, sheet).older
    assert totals(course)["ada@x.org"] == 80


@canvas
def test_a_canvas_groups_work_stays_where_the_download_put_it(course, lms, command):
    lms.by_groups, lms["Ada"].group, lms["Ben"].group = True, 1, 1
    lms.hand_in("Ada", unwritten(course))
    lms.hand_in("Cy", unwritten(course, centre=WRONG_CENTRE))
    names = {"group1_12": "Ben", "doecy_13": "Cy"}
    uploads = {prefix: lms[name].upload for prefix, name in names.items()}
    sheet = 'Student,ID,SIS Login ID\n"Doe, Ben",12,ben@x.org\n"Doe, Cy",13,cy@x.org\n'
    bring(course, {f"{p}_{n}_small.ipynb": lms.files[n] for p, n in uploads.items()}, sheet)
    assert "0 new, 0 handed in again, 2 unchanged" in command("sync")
    command("publish", SMALL, "--final", "-y")
    assert [lms[name].grade for name in ("Ada", "Ben", "Cy")] == [80, 80, 40]
    assert FEEDBACK in lms["Ada"].files


def test_a_closed_assignment_is_published_and_not_synced(course, lms, command):
    lms.due = int(time.time()) - DAY
    lms.hand_in("Ada", unwritten(course), at=lms.due)
    command("sync")
    command("close", SMALL)
    lms.hand_in("Ben", unwritten(course))
    assert "reopen" in command("sync", SMALL, fails=True)
    command("publish", SMALL, "-y")
    assert [lms[name].grade for name in ("Ada", "Ben", "Cy")] == [80, None, 0]


def test_sync_every_goes_on_after_a_failure(course, lms, command, monkeypatch):
    def hand_in():
        lms.hand_in("Ada", unwritten(course))

    def break_down():
        lms.faults[lms.calls[0]] = [(403, b"", {})]

    events = iter([break_down, hand_in, sys.exit])
    clock = SimpleNamespace(strftime=time.strftime, sleep=lambda seconds: next(events)())
    monkeypatch.setattr(live, "time", clock)
    assert "turned off" in command("sync", "--every", "10")
    assert PRACTICE in lms["Ada"].files


def test_blind_marking_stays_blind_until_moodle_shows_the_names(course, lms, command):
    lms.is_blind = True
    lms.hand_in("Ada", unwritten(course))
    command("sync")
    command("publish", SMALL, "--final", "-y")
    assert (course.students(SMALL), lms["Ada"].grade) == (["participant-111"], 80)
    lms.is_blind = False
    command("sync")
    assert (course.students(SMALL), totals(course)["ada@x.org"]) == (["ada@x.org"], 80)


@both
def test_faults_cost_one_student_and_running_again_sends_nothing_twice(course, lms, command):
    for name in ("Ada", "Ben", "Cy"):
        lms.hand_in(name, unwritten(course))
    lms.faults["download"] = [(200, b"cut", {}), (429, b"", {"Retry-After": "0"}), "lost"]
    lms.faults[lms.GRADING] = ["lost"]
    said = command("sync", fails=True)
    assert "ada@x.org: small.ipynb did not arrive whole" in said and "confirms: 1." in said
    assert "confirms: 2." in command("sync")
    assert all(PRACTICE in student.files for student in lms.students.values())
    assert lms.calls.count(lms.GRADING) == 3


def test_downloads_keep_the_imports_limit(course, lms, command):
    configure(course.root, "c.Imports.download_mb = 0.1")
    lms.hand_in("Ada", bytes(200_000))
    lms.hand_in("Ben", unwritten(course))
    assert "c.Imports.download_mb" in command("sync", fails=True)
    assert course.students(SMALL) == ["ben@x.org"]


@both
def test_a_wrong_token_and_a_dead_site_get_clear_messages(lms, command, monkeypatch):
    monkeypatch.setenv("COURSE_LMS_TOKEN", "wrong")
    assert "does not accept the token" in command("sync", fails=True)
    lms.faults[lms.calls[-1]] = [(503, b"", {})] * 5
    assert "is busy (HTTP 503)" in command("sync", fails=True)
    assert len(lms.faults[lms.calls[-1]]) == 1


def test_a_service_that_is_off_and_a_silent_site_get_clear_messages(lms, command, monkeypatch):
    lms.faults[lms.calls[0]] = [(403, b"", {})]
    assert "turned off" in command("sync", fails=True)
    monkeypatch.setattr(web, "TIMEOUT_SECONDS", 0.02)
    monkeypatch.setattr(lms, "respond", lambda request: time.sleep(0.5))
    assert "gave no answer" in command("sync", fails=True)


@both
def test_the_token_follows_no_redirect_to_another_site(course, lms, command):
    lms.hand_in("Ada", unwritten(course))
    with type(lms)() as other:
        lms.faults["download"] = [(307, b"", {"Location": f"{other.url}/download/1"})]
        command("sync", fails=True)
    assert not any(TOKEN in f"{request}{request.headers}" for request in other.requests)


def test_connect_refuses_an_address_without_encryption():
    with pytest.raises(CourseError, match="https://"):
        web.require_safe("http://lms.invalid/courses/2")


def test_connect_asks_for_the_token_and_keeps_it_in_the_keyring(lms, command, monkeypatch):
    kept = {}
    monkeypatch.delenv("COURSE_LMS_TOKEN")
    monkeypatch.setattr(keyring, "get_password", lambda service, site: kept.get(site))
    monkeypatch.setattr(keyring, "set_password", lambda _, site, token: kept.update({site: token}))
    assert "no token" in command("sync", fails=True)
    command("connect", lms.course_url, typed="wrong\n", fails=True)
    assert not kept
    command("connect", lms.course_url, "--pair", "second=small", typed=f"{TOKEN}\n")
    assert kept == {lms.url: TOKEN}
    assert "paired with no assignment" in command("sync", SMALL, fails=True)
    command("sync", "second")

    def refuse(*_):
        raise NoKeyringError

    monkeypatch.setattr(keyring, "get_password", refuse)
    monkeypatch.setattr(keyring, "set_password", refuse)
    assert "no keyring" in command("connect", lms.course_url, typed=f"{TOKEN}\n")


@pytest.mark.exhaustive
def test_student_code_does_not_find_the_token_in_its_environment(course, lms):
    looks = "import os\nprint('seen', dict(os.environ))\ndef centre(x):\n    return x - x.mean()"
    lms.hand_in("Ada", unwritten(course, centre=looks))
    run(course.root, "course", "sync", cold=True)
    graded = course.notebook("autograded", SMALL, "ada@x.org").read_text()
    assert "NBGRADER_EXECUTION" in graded and TOKEN not in graded
