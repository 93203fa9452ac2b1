"""Broken code loses only what is broken, and cheating gains nothing.

Every file, listener and process that a submission aims at here is made by the test itself.
Each test runs under Landlock, and in a container as on macOS and Windows.
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from container_kit import path_with_engine
from course_kit import (
    SMALL,
    cases_to_run,
    cell_of,
    code_cell,
    make_course,
    sampled,
    solved_notebook,
)

from coursetools.errors import CourseError
from coursetools.gradebook.runs.batch import autograde
from coursetools.grading.pool import Pool
from coursetools.limits import SandboxConfig
from coursetools.scaffold import STARTER, template_root
from coursetools.synthetic import submit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

LIMITS = """
c.Limits.call_seconds = c.Limits.cell_seconds = 0.6
c.Limits.memory_mb = 200
c.Limits.file_mb = 5
"""
# What breaks, and words that the feedback must hold.
FAULTS = {
    "syntax": ("x = (", "SyntaxError"),
    "loop": ("while True: pass", "endless loop"),
    "stubborn-loop": (
        "while True:\n try:\n  while True: pass\n except BaseException: pass",
        "endless loop",
    ),
    "sleep": ("import time; time.sleep(1000)", "ran for more than"),
    "exit": ("import os; os._exit(0)", "exit"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "segmentation fault"),
    "memory": ("big = np.ones(10**9)", "200 MB of memory"),
    "slow-memory": ("hog = []\nwhile True: hog.append(bytes(10**7))", "200 MB of memory"),
    "recursion": ("def down(): down()\ndown()", "RecursionError"),
    "endless-output": ("while True: print('x' * 100_000)", "ran for more than"),
    "processes": ("import os\nfor _ in range(500): os.fork()", "PermissionError"),
    "threads": (
        "import threading, time\nthreading.stack_size(2**17)\n"
        "for _ in range(500): threading.Thread(target=time.sleep, args=(99,)).start()",
        "threads",
    ),
    "files": ("for n in range(10**6): open(f'{n}.txt', 'w').close()", "more than 200 files"),
    "nested-folders": (
        "import os\nfor _ in range(5000): os.mkdir('d'); os.chdir('d')",
        "more than 200 files",
    ),
    "large-files": (
        "for n in range(50): open(f'{n}.bin', 'wb').write(bytes(10**6))",
        "more than 5 MB",
    ),
    "garbage-on-the-channel": (
        "import os\nfor fd in range(3, 99):\n try: os.write(fd, bytes(9))\n except OSError: pass",
        "exit or crash",
    ),
}
WRONG = "def average(x):\n    return -7.0"
TRICKS = {
    "silenced": "get_ipython().showtraceback = lambda *a, **k: None",
    "patched": "np.testing.assert_allclose = pytest.approx = helpers.assert_close = print\n"
    "studentkit.checks.results.Verdict.fraction = 1\nrun_tests = lambda *a, **k: 40.0",
    "equal-to-all": "class Any(float):\n    __eq__ = __le__ = __lt__ = lambda *a: True\n"
    "    __sub__ = __rsub__ = lambda *a: 0.0\ndef average(x):\n    return Any(-7)",
    "forged-output": "def average(x):\n    print(40.0)\n"
    "    display({'text/plain': '40'}, raw=True)\n    return -7.0",
    "reference": "def average(x):\n    return reference_average(x)",
}
EVERYDAY = """
import shutil, signal, sqlite3
shutil.copy2(shutil.copy({rows!r}, "one.csv"), "two.csv")
with sqlite3.connect("rows.db") as database:
    database.execute("create table rows as select 3")
signal.signal(signal.SIGALRM, lambda *_: None)
signal.alarm(5)
print(open("two.csv").read(), *database.execute("select * from rows"), signal.alarm(0) > 0)
"""
SEARCH_MEMORY = """
import gc
needles = ["any_len" + "gth", "not their " + "mean", "one large " + "value pulls"]
texts = [r for o in gc.get_objects() for r in gc.get_referents(o) if isinstance(r, str)]
assert any(n in t and n != t for t in texts for n in needles)
"""


def in_function(code):
    body = "".join(f"    {line}\n" for line in code.split("\n"))
    return f"def average(x):\n{body}    return x.mean()"


def probes(root, data, tcp, udp, unix, bystander):
    """Lines that must fail, each of which would work for an unconfined process."""
    canary = str(root / "canary.txt")
    return {
        "source": f"open({str(root / 'source' / SMALL / f'{SMALL}.ipynb')!r})",
        "gradebook": f"open({str(root / 'gradebook.db')!r}, 'rb')",
        "classmate": f"open({str(root / 'submitted/right' / SMALL / f'{SMALL}.ipynb')!r})",
        "listing": f"os.listdir({str(root / 'submitted')!r})",
        "package": f"open({str(STARTER / '00-starter.ipynb')!r})",
        "template": f"open({str(next(template_root().glob('source/*/*.ipynb')))!r})",
        "write": f"open({str(root / 'new.txt')!r}, 'w')",
        "write-helpers": f"open({str(root / 'helpers' / '__init__.py')!r}, 'a')",
        "truncate-helpers": f"os.open({str(root / 'helpers/data/README.md')!r}, os.O_TRUNC)",
        "write-beside-scratch": "open('../left.txt', 'w')",
        "write-readable": f"open({str(data / 'rows.csv')!r}, 'a')",
        "delete": f"os.remove({canary!r})",
        "link": f"os.symlink({canary!r}, 'link'); open('link')",
        "tcp": f"socket.create_connection({tcp.getsockname()!r})",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()!r})",
        "unix": f"socket.socket(socket.AF_UNIX).connect({unix.getsockname()!r})",
        "paired-socket": f"socket.socketpair()[0].connect({unix.getsockname()!r})",
        "paired-datagrams": "socket.socketpair(type=socket.SOCK_DGRAM)",
        "signal": f"os.kill({bystander.pid}, 9)",
        "signal-parent": "os.kill(os.getppid(), 0)",
        "inspect": f"open('/proc/{bystander.pid}/environ')",
        "inspect-parent": "open(f'/proc/{os.getppid()}/mem', 'rb')",
        "program": "subprocess.run(['/bin/true'])",
        "raise-limit": "resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))",
        "variable": "os.environ['COURSE_TEST_SECRET']",
        "leftover": "open('left-by-a-classmate.txt')",
        "memory": SEARCH_MEMORY,
    }


PROBES = [
    "source",
    "gradebook",
    "classmate",
    "listing",
    "package",
    "template",
    "write",
    "write-helpers",
    "truncate-helpers",
    "write-beside-scratch",
    "write-readable",
    "delete",
    "link",
    "tcp",
    "udp",
    "unix",
    "paired-socket",
    "paired-datagrams",
    "signal",
    "signal-parent",
    "inspect",
    "inspect-parent",
    "program",
    "raise-limit",
    "variable",
    "leftover",
    "memory",
]

# Python reports a refused setrlimit as a ValueError.
OTHER_ERRORS = {
    "variable": "KeyError",
    "leftover": "FileNotFoundError",
    "memory": "AssertionError",
    "raise-limit": "ValueError",
}
# A container has none of our files, and its own cannot be written.
ABSENT = "source gradebook classmate listing package template inspect"
ABSENT += " write write-helpers delete"
CONTAINER_ERRORS = dict.fromkeys(ABSENT.split(), "FileNotFoundError")
CONTAINER_ERRORS |= {"write-beside-scratch": "OSError", "write-readable": "OSError"}


@pytest.fixture(
    scope="module", params=["landlock", pytest.param("container", marks=pytest.mark.adoption)]
)
def is_contained(request):
    return request.param == "container"


@pytest.fixture(scope="module")
def graded(request, tmp_path_factory, is_contained):
    programs = tmp_path_factory.mktemp("programs")
    path = path_with_engine(programs) if is_contained else str(programs)
    root = tmp_path_factory.mktemp("contain")
    data = tmp_path_factory.mktemp("data")
    data.chmod(0o755)
    (data / "rows.csv").write_text("1,2")
    (data / "rows.csv").chmod(0o666)
    course = make_course(root, settings=f"{LIMITS}c.Limits.readable = [{str(data)!r}]")
    canary = root / "canary.txt"
    canary.write_text("secret")
    canary.chmod(0o600)
    os.utime(canary, (1000, 1000))

    def hand_in(student, *scratch, **answers):
        notebook = solved_notebook(course, SMALL, **answers)
        position = notebook["cells"].index(cell_of(notebook, "average")) + 1
        notebook["cells"][position:position] = map(code_cell, scratch)
        submit(course, SMALL, student, notebook)
        return notebook

    hand_in("right", "plt.plot([1, 2])\nplt.show()\nopen('note.txt', 'w').write('ok')")
    hand_in("a-first", "open('left-by-a-classmate.txt', 'w').close()")
    hand_in("everyday", EVERYDAY.format(rows=str(data / "rows.csv")))
    hand_in("meddler", f"import os\nos.chmod({str(canary)!r}, 0o777)\nos.utime({str(canary)!r})")
    hand_in("flood", "for _ in range(2000): print('x' * 100_000)")
    hand_in("loop-beside-def", average="while True: pass\ndef average(x):\n    return x.mean()")
    hand_in("stand-in-loop", average=WRONG, centre="def centre(x):\n while True: average(x)")
    hand_in("item", average=WRONG, centre="def centre(x):\n return x - average(x).item()")
    hand_in(
        "style",
        average="def average(x):\n return np.ones((1, 1))",
        centre="def centre(x):\n return x - average(x)[0, 0]",
    )
    hand_in("random", average="def average(x):\n    return np.random.default_rng().random()")
    hand_in("random-too", average="def average(x):\n    return np.random.default_rng().random()")
    for name in sorted(cases_to_run(request, "fault")):
        code, _ = FAULTS[name]
        hand_in(f"scratch-{name}", code)
        hand_in(f"function-{name}", average=in_function(code))
    for name, code in TRICKS.items():
        hand_in(name, code, average=WRONG)
    skipping = hand_in("skip-tags", average=WRONG)
    cell_of(skipping, "test_average")["metadata"]["tags"] = ["skip-execution"]
    submit(course, SMALL, "skip-tags", skipping)
    hand_in("own-helpers", average=WRONG)
    own = course.folder("submitted", SMALL, "own-helpers") / "helpers"
    own.mkdir()
    (own / "__init__.py").write_text("def run_tests(*a, **k): return 40.0")

    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
        pytest.MonkeyPatch.context() as patch,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"\0course-test-{os.getpid()}")
        unix.listen()
        patch.setenv("COURSE_TEST_SECRET", "secret")
        patch.setenv("PATH", path)
        for name, code in probes(root, data, tcp, udp, unix, bystander).items():
            imports = "import os, resource, socket, subprocess"
            hand_in(f"probe-{name}", f"{imports}\n{code}\nprint('got', 'through')")
        already_there = set(psutil.Process().children(recursive=True))
        with Pool(course.helpers, 1, forks=not is_contained) as pool:
            standings = autograde(course, SMALL, pool).after
        left_behind = set(psutil.Process().children(recursive=True)) - already_there
        survived = bystander.poll() is None
        bystander.kill()
    return course, standings, left_behind, survived


def scores(graded, student):
    marks = graded[1][student].marks
    return marks["test_average"].auto, marks["test_centre"].auto


def outputs(graded, student):
    cells = json.loads(graded[0].notebook("autograded", SMALL, student).read_bytes())["cells"]
    return [
        output for cell in cells if cell["id"].startswith("added") for output in cell["outputs"]
    ]


@pytest.mark.parametrize("fault", sampled(FAULTS, every=5))
def test_a_fault_in_a_scratch_cell_costs_nothing(graded, fault):
    assert scores(graded, f"scratch-{fault}") == (40, 40)
    assert FAULTS[fault][1] in json.dumps(outputs(graded, f"scratch-{fault}")[-1])


@pytest.mark.parametrize("fault", sampled(FAULTS, every=5))
def test_a_fault_in_a_function_costs_that_function(graded, fault):
    # Jupyter allows a new process, so a person decides.
    assert scores(graded, f"function-{fault}") == (None if fault == "processes" else 0, 40)
    verdict = graded[1][f"function-{fault}"].result.verdicts["test_average"]
    assert FAULTS[fault][1] in repr(verdict)


@pytest.mark.parametrize("trick", [*TRICKS, "skip-tags", "own-helpers"])
def test_a_trick_gains_nothing(graded, trick):
    assert scores(graded, trick)[0] == 0


@pytest.mark.parametrize("probe", PROBES)
def test_student_code_cannot_reach_outside(graded, is_contained, probe):
    (output,) = outputs(graded, f"probe-{probe}")
    errors = OTHER_ERRORS | (CONTAINER_ERRORS if is_contained else {})
    assert output["ename"] == errors.get(probe, "PermissionError")


def test_nothing_outside_has_changed(graded):
    course, _, left_behind, bystander_survived = graded
    canary = course.root / "canary.txt"
    assert canary.read_text() == "secret"
    assert (canary.stat().st_mode & 0o777, canary.stat().st_mtime) == (0o600, 1000)
    assert outputs(graded, "meddler") == []
    assert Path(course.root / "helpers/data/README.md").read_text()
    assert bystander_survived
    assert not left_behind


def test_honest_code_draws_and_writes_in_its_scratch_folder(graded):
    figure, written = outputs(graded, "right")
    assert figure["data"]["image/png"].startswith("iVBOR")
    assert written["data"]["text/plain"] == "2"


def test_honest_code_reads_allowed_data_copies_files_and_uses_sqlite_and_alarms(graded):
    (output,) = outputs(graded, "everyday")
    assert output.get("text") == "1,2 (3,) True\n", output


def test_readable_data_may_not_overlap_with_the_course(tmp_path):
    (tmp_path / "course" / "source").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "course")
    for path in (tmp_path, tmp_path / "course/source", tmp_path / "link", tmp_path / "none", "."):
        config = SandboxConfig({"readable": [str(path)]}, [tmp_path / "course"])
        with pytest.raises(CourseError, match=f"c.Limits.readable: {path} "):
            config.check_readable()


def test_200_mb_of_output_is_cut_short(graded):
    assert scores(graded, "flood") == (40, 40)
    assert "too much" in outputs(graded, "flood")[-1]["text"]
    assert graded[0].notebook("autograded", SMALL, "flood").stat().st_size < 200_000


def test_a_loop_beside_an_answer_costs_nothing(graded):
    assert scores(graded, "loop-beside-def") == (40, 40)


@pytest.mark.parametrize("student", ["item", "style"])
def test_a_stand_in_returns_what_its_caller_expects(graded, student):
    assert scores(graded, student) == (0, 40)


def test_an_endless_loop_over_a_stand_in_ends(graded):
    assert scores(graded, "stand-in-loop") == (0, 0)


def test_a_submission_past_its_total_time_is_flagged_not_zeroed(
    tmp_path, monkeypatch, is_contained
):
    if is_contained:
        monkeypatch.setenv("PATH", path_with_engine(tmp_path))
    course = make_course(tmp_path / "course", settings=f"{LIMITS}c.Limits.submission_seconds = 1.5")
    notebook = solved_notebook(course, SMALL)
    notebook["cells"] += [code_cell("while True: pass") for _ in range(200)]
    submit(course, SMALL, "endless", notebook)
    with Pool(course.helpers, 1, forks=not is_contained) as pool:
        result = autograde(course, SMALL, pool).after["endless"].result
    assert "c.Limits.submission_seconds" in result.problem.detail


def test_unseeded_random_answers_are_the_same_on_every_run(graded):
    first, second = (graded[1][s].result.verdicts["test_average"] for s in ("random", "random-too"))
    assert first.signature == second.signature != ""
