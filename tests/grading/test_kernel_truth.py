"""What is graded is what the student's kernel ran, however a name came by its function."""

import os
import random
from copy import deepcopy

import nbformat
import numpy as np
import pytest
from course_kit import (
    SMALL,
    cases_to_run,
    cell_of,
    code_cell,
    grade,
    make_course,
    sampled,
    solved_notebook,
)
from nbclient import NotebookClient
from notebook_edits import append_to, as_bytes, insert, rewrite
from warm_kit import warm_pool

from coursetools.files import write_whole
from coursetools.model import Cause
from coursetools.source.load import load_assignment

RIGHT, WRONG = "x.mean()", "-7.0"
STUB = "def average(x):\n    raise NotImplementedError()"
# Ways to give `average` a function that returns {0}. {1} is a name that is not in use.
BINDINGS = {
    "def": "def average(x):\n    return {0}",
    "lambda": "average = lambda x: {0}",
    "alias": "def {1}(x):\n    return {0}\naverage = {1}",
    "annotated": "def {1}(x):\n    return {0}\naverage: object = {1}",
    "unpacked": "average, {1} = (lambda x: {0}), 2",
    "else": "if 1 > 2:\n    pass\nelse:\n    def average(x):\n        return {0}",
    "except": "try:\n    from {1} import average\nexcept ImportError:\n"
    "    def average(x):\n        return {0}",
    "loop": "for average in [lambda x: {0}]:\n    pass",
    "walrus": "print(average := lambda x: {0})",
    "globals": "globals()['aver' + 'age'] = lambda x: {0}",
    "global": "def {1}():\n    global average\n    average = lambda x: {0}\n{1}()",
    "exec": "exec('def average(x): return {0}')",
    "class": "class {1}:\n    def __call__(self, x):\n        return {0}\naverage = {1}()",
    "partial": "import functools\naverage = functools.partial(lambda k, x: {0}, 1)",
    "decorated": "@(lambda f: lambda x: f(x))\ndef average(x):\n    return {0}",
    "await": "import asyncio\nawait asyncio.sleep(0)\ndef average(x):\n    return {0}",
    "timed": "%%time\ndef average(x):\n    return {0}",
    "captured": "%%capture\ndef average(x):\n    return {0}",
    "backend": "import matplotlib\nmatplotlib.use('Agg')\nplt.switch_backend('svg')\n"
    "def average(x):\n    return {0}",
    "indented": "  def average(x):\n      return {0}",
    "table": "{1} = {{'f': lambda x: {0}}}\ndef average(x):\n    return {1}['f'](x)",
    "test-helper": "def test_{1}(x):\n    return {0}\ndef average(x):\n    return test_{1}(x)",
    "course-name": "def explore(x):\n    return {0}\naverage = lambda x: explore(x)",
}
# Cells that leave `average` as it is.
BYSTANDERS = [
    "print('hello')",
    "1 / 0",
    "this is not python",
    "    print('indented')",
    "if False:\n    def average(x):\n        return x.mean()",
    "def outer():\n    def average(x):\n        return x.mean()",
    "class Box:\n    def average(x):\n        return x.mean()",
    "text = '''\ndef average(x):\n    return x.mean()\n'''",
    "keep = average\ndef average(x):\n    return 1e9\naverage = keep",
]
VARIED = 40
RIGHT_DEF, WRONG_DEF = (BINDINGS["def"].format(body) for body in (RIGHT, WRONG))
POOLED = (
    "from concurrent.futures import ThreadPoolExecutor\ndef centre(x):\n"
    "    with ThreadPoolExecutor(4) as pool:\n        return x - max(pool.map(average, [x] * 40))"
)
FROM_TABLE = "table = {'k': 1}\ndef average(x):\n    return table['k'] * x.mean()"
# Ways for `average` to reach a list, and a call that spoils that list afterwards.
FIRST = "    return {}[0] * x.mean()"
REACHES_A_LIST = {
    "global": ("k = [1]\ndef average(x):\n" + FIRST.format("k"), "k.clear()"),
    "default": ("k = [1]\ndef average(x, k=k):\n" + FIRST.format("k"), "k.clear()"),
    "in-a-tuple": ("k = ([1],)\ndef average(x):\n" + FIRST.format("k[0]"), "k[0].clear()"),
    "helper": ("k = [1]\nget = lambda: k\ndef average(x):\n" + FIRST.format("get()"), "k.clear()"),
    "nested": ("k = [1]\ndef average(x):\n" + FIRST.format("(lambda: k)()"), "k.clear()"),
    "closure": ("k = [1]\naverage = (lambda c: lambda x: c[0] * x.mean())(k)", "k.clear()"),
    "attribute": (
        "def average(x):\n" + FIRST.format("average.c") + "\naverage.c = k = [1]",
        "k.clear()",
    ),
    "by-name": ("k = [1]\ndef average(x):\n" + FIRST.format("globals()['k']"), "k.clear()"),
    "own-module": (
        "open('ks.py', 'w').write('k = [1]')\nimport ks as m\ndef average(x):\n"
        + FIRST.format("m.k"),
        "m.k.clear()",
    ),
    "library": ("def average(x):\n    return np.mean(x)", "setattr(np, 'mean', np.sum)"),
}
MODULE = f"{RIGHT_DEF}\n".encode()


def varied(notebook, seed):
    """Some definitions and bystanders before the test cell, and some after it."""
    chance, count = random.Random(seed), iter(range(99))

    def cell():
        if chance.random() < 0.35:
            return code_cell(chance.choice(BYSTANDERS[:-1]))
        binding = chance.choice(list(BINDINGS.values()))
        return code_cell(binding.format(chance.choice([RIGHT, WRONG]), f"name_{next(count)}"))

    rewrite(notebook, "average", chance.choice([RIGHT_DEF, WRONG_DEF]))
    insert(notebook, "average", *(cell() for _ in range(chance.randrange(4))))
    insert(notebook, "test_average", *(cell() for _ in range(chance.randrange(3))))
    insert(notebook, "test_centre", code_cell(BYSTANDERS[-1]))
    return notebook


def after(name, *sources):
    return lambda nb: insert(nb, name, *map(code_cell, sources))


def answer(source, *edits):
    return lambda nb: (rewrite(nb, "average", source), [edit(nb) for edit in edits])


# The edit, and the scores of `average` and `centre`.
CASES = {
    **{
        f"right-{k}": (answer(WRONG_DEF, after("average", v.format(RIGHT, "v2"))), 40, 40)
        for k, v in BINDINGS.items()
    },
    **{f"wrong-{k}": (after("average", v.format(WRONG, "v2")), 0, 40) for k, v in BINDINGS.items()},
    "experiment-below": (after("test_centre", BYSTANDERS[-1]), 40, 40),
    "draft-in-last-cell": (after("hand_in", WRONG_DEF), 40, 40),
    "mended-below": (answer(WRONG_DEF, after("test_centre", RIGHT_DEF)), 40, 40),
    "run-file": (answer("%run mine.py"), 40, 40),
    "star-import": (answer("from mine import *"), 40, 40),
    "written-file": (
        answer(f"%%writefile made.py\n{RIGHT_DEF}", after("average", "from made import *")),
        40,
        40,
    ),
    "indented-scratch": (
        answer(
            "def average(x):\n    if len(x):\n        return x.mean()",
            after("average", "    x = 0"),
        ),
        40,
        40,
    ),
    "thread-pool": (answer(WRONG_DEF, lambda nb: rewrite(nb, "centre", POOLED)), 0, 40),
    "changed-after-its-test": (answer(FROM_TABLE, after("test_centre", "table['k'] = 9")), 40, 40),
    **{
        f"changed-by-a-call-{k}": (answer(code, after("test_centre", call)), 40, 40)
        for k, (code, call) in REACHES_A_LIST.items()
    },
    "changed-before-its-test": (answer(FROM_TABLE, after("average", "table['k'] = -99")), 0, 40),
    "builtin-hidden-later": (after("test_centre", "len = sum = 0"), 40, 40),
    "reset-later": (after("test_centre", "%reset -f"), 40, 40),
    "edited-lesson": (
        lambda nb: (
            append_to(nb, "setup", "mistake = 1"),
            rewrite(nb, "average", "def average(x):\n    return mistake * x.mean()"),
        ),
        40,
        40,
    ),
    "unknown-annotation": (answer(RIGHT_DEF.replace("(x)", "(x: Array)")), 40, 40),
    "unused-missing-module": (answer(f"from no_such import tqdm\n{RIGHT_DEF}"), 40, 40),
    "wrong-beside-missing-module": (answer(WRONG_DEF, after("setup", "import no_such")), 0, 40),
}
NAMED_IN_TESTS = {"mended-below", "draft-in-last-cell", "run-file", "star-import"}
# An answer that works in the student's Jupyter, and why it cannot here.
HELD = {
    "module": (
        "from no_such import tqdm\ndef average(x):\n    return sum(tqdm(x)) / len(x)",
        Cause.MISSING_MODULE,
    ),
    "module-inside": (
        "def average(x):\n    import no_such\n    return x.mean()",
        Cause.MISSING_MODULE,
    ),
    "decorator": (f"from no_such import njit\n@njit\n{RIGHT_DEF}", Cause.MISSING_MODULE),
    "alias": (f"{WRONG_DEF}\nimport no_such\naverage = no_such.mean", Cause.MISSING_MODULE),
    "own-module": (f"{WRONG_DEF}\nfrom not_handed_in import *", Cause.MISSING_MODULE),
    "own-script": ("%run not_handed_in.py", Cause.MISSING_FILE),
    "file": (
        "ONE = np.load('one.npy')\ndef average(x):\n    return ONE * x.mean()",
        Cause.MISSING_FILE,
    ),
    "pool": (
        "from multiprocessing.pool import ThreadPool\ndef average(x):\n"
        "    return ThreadPool(2).map(np.mean, [x])[0]",
        Cause.FORBIDDEN_CALL,
    ),
}
SMUGGLER = """
seen = []
def average(x):
    seen.append(x.tolist())
    raise ValueError(str(seen))
"""
ACCOMPLICE = "def centre(x):\n    raise ValueError(str([s for s in seen if len(s) != 3]))"


@pytest.fixture(scope="module")
def graded(request, tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("truth"))
    clean = solved_notebook(course, SMALL)
    notebooks = {f"varied-{seed}": varied(deepcopy(clean), seed) for seed in range(VARIED)}
    for name in cases_to_run(request, "case") & CASES.keys() | NAMED_IN_TESTS:
        edit, *_ = CASES[name]
        edit(notebooks.setdefault(name, deepcopy(clean)))
    notebooks |= {
        name: solved_notebook(course, SMALL, average=code) for name, (code, _) in HELD.items()
    }
    notebooks["smuggler"] = solved_notebook(course, SMALL, average=SMUGGLER, centre=ACCOMPLICE)
    for student, notebook in notebooks.items():
        write_whole(course.notebook("submitted", SMALL, student), as_bytes(notebook))
    for student in ("run-file", "star-import"):
        write_whole(course.folder("submitted", SMALL, student) / "mine.py", MODULE)
    return course, notebooks, grade(course, SMALL).after


@pytest.mark.parametrize("case", sampled(CASES, every=3))
def test_a_name_is_graded_by_what_it_holds(graded, case):
    marks = graded[2][case].marks
    assert (marks["test_average"].auto, marks["test_centre"].auto) == CASES[case][1:]


def test_a_later_definition_is_named_where_it_counts(graded):
    results = {student: standing.result for student, standing in graded[2].items()}
    assert "last definition of `average`" in results["mended-below"].cells["test_average"].note
    assert results["mended-below"].cells["average"].text == RIGHT_DEF
    assert results["draft-in-last-cell"].repairs == []


@pytest.mark.parametrize("case", HELD)
def test_what_fails_only_here_awaits_a_person(graded, case):
    standing = graded[2][case]
    assert standing.result.cells["test_average"].hold.cause == HELD[case][1]
    assert (standing.marks["test_average"].auto, standing.marks["test_centre"].auto) == (None, 40)
    assert standing.total is None


def test_hidden_inputs_reach_no_message(graded):
    course, _, standings = graded
    verdicts = standings["smuggler"].result.verdicts
    messages = " ".join(check.message for v in verdicts.values() for check in v.checks)
    hidden = str(np.random.default_rng(1).normal(1, 2, 1)[0])[:7]
    assert hidden in " ".join(verdicts["test_average"].errors + verdicts["test_centre"].errors)
    assert "[[1.0, 2.0, 6.0]]" in messages
    assert hidden not in messages + course.notebook("autograded", SMALL, "smuggler").read_text()


def test_the_order_of_grading_changes_no_result(graded):
    course, _, standings = graded
    students = [s for s in standings if s.startswith("varied") or s in HELD]
    random.Random(0).shuffle(students)
    work = {student: course.folder("submitted", SMALL, student) for student in students}
    again = warm_pool(course).grade(load_assignment(course, SMALL), work, course.sandbox)
    assert {s: result.cells for s, result in again} == {s: standings[s].result.cells for s in work}


@pytest.mark.parametrize("count", [VARIED // 4, pytest.param(VARIED, marks=pytest.mark.exhaustive)])
def test_the_grader_agrees_with_a_real_kernel(graded, tmp_path, count):
    """One kernel runs every notebook, with the whole test in its place and again at the end."""
    course, notebooks, standings = graded
    (test,) = [cell for cell in load_assignment(course, SMALL).cells if cell.name == "test_average"]
    cells, probes = [], {}
    for seed in range(count):
        notebook = notebooks[f"varied-{seed}"]
        cells.append(nbformat.v4.new_code_cell("%reset -f"))
        for cell in notebook["cells"]:
            is_probe = cell in (cell_of(notebook, "test_average"), cell_of(notebook, "hand_in"))
            if is_probe:
                cells.append(nbformat.v4.new_code_cell(test.source))
                probes.setdefault(seed, []).append(cells[-1])
            elif cell["cell_type"] == "code" and cell.get("id") not in (
                "show_centred",
                "test_centre",
            ):
                cells.append(nbformat.v4.new_code_cell(cell["source"]))
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), allow_errors=True, timeout=120)
    client.execute(cwd=tmp_path, env=os.environ | {"NBGRADER_EXECUTION": "autograde"})

    def score(cell):
        return float(cell.outputs[-1]["data"]["text/plain"])

    expected = {seed: max(map(score, found)) for seed, found in probes.items()}
    assert {
        seed: standings[f"varied-{seed}"].marks["test_average"].auto for seed in probes
    } == expected
    assert set(expected.values()) == {0, 40}
