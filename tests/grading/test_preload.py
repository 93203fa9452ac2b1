"""What is prepared once for a class holds no secret, and changes nothing that a cell does."""

import __future__

import ast
import json

import pytest
from course_kit import (
    SMALL,
    cell_of,
    code_cell,
    edit_source,
    grade,
    make_course,
    solved_notebook,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from coursetools.grading.plans import released_code
from coursetools.sandbox.compiler import Precompiler
from coursetools.source.load import load_assignment
from coursetools.synthetic import submit
from studentkit.headless import _QuickTransformer

LESSON = "def twice(x: unit):\n    return 2 * x\ntwice(21) // divisor"
NAMES = "unit, divisor = int, 1"
REWRITER = """
import ast
class AddOne(ast.NodeTransformer):
    def visit_Constant(self, node):
        node.value = 22 if node.value == 21 else node.value
        return node
get_ipython().ast_transformers.append(AddOne())
"""
# A student's cell above the lesson's, and what the lesson's cell then shows.
ABOVE = {
    "plain": (NAMES, "42"),
    "future-import": ("from __future__ import annotations\ndivisor = 1", "42"),
    "missing-name": ("divisor = 1", "NameError"),
    "error-in-last-line": ("unit, divisor = int, 0", "ZeroDivisionError"),
    "extension": (NAMES + REWRITER, "44"),
    "no-values": (f"{NAMES}\nget_ipython().ast_node_interactivity = 'none'", None),
}
# A cell of one line, and what it shows.
ONE_LINE = {"1 + 1;": None, "';' * 2": "';;'", "who_ls range": "[]", "%who_ls range": "[]"}
PIECES = [*" \xa0\t\n%!?,;/=#()", "x", "x = 1", "if x:", ">>> ", "[ins] ", "In [1]: ", "...: "]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("preload"))
    edit_source(course, SMALL, lambda nb: cell_of(nb, "show_centred").update(source=LESSON))
    return course


@pytest.fixture(scope="module")
def cells(course):
    """Each student's graded cells. A student who writes one line has it in the last cell."""
    for student, (code, _) in ABOVE.items():
        notebook = solved_notebook(course, SMALL)
        position = notebook["cells"].index(cell_of(notebook, "show_centred"))
        notebook["cells"].insert(position, code_cell(code))
        if student == "plain":
            notebook["cells"] += map(code_cell, ONE_LINE)
        submit(course, SMALL, student, notebook)
    grade(course, SMALL)
    return {s: json.loads(course.notebook("autograded", SMALL, s).read_bytes()) for s in ABOVE}


def shown(cell):
    found = [output.get("ename") or output["data"]["text/plain"] for output in cell["outputs"]]
    return "".join(found) or None


@pytest.mark.parametrize("student", ABOVE)
def test_a_precompiled_cell_follows_what_the_student_ran_above_it(cells, student):
    assert shown(cell_of(cells[student], "show_centred")) == ABOVE[student][1]


def test_semicolons_and_magics_work_in_a_cell_of_one_line(cells):
    own = cells["plain"]["cells"][-len(ONE_LINE) :]
    assert {cell["source"]: shown(cell) for cell in own} == ONE_LINE


def test_a_cell_is_compiled_again_only_for_other_options():
    compiler = Precompiler()
    compiler.precompile("x = 1")

    def compiled():
        name = compiler.get_code_name("x = 1", "x = 1", 7)
        with_statement = ast.Module(compiler.ast_parse("x = 1", name).body, [])
        with compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            return compiler(with_statement, name, "exec")

    assert compiled() is compiled()
    compiler.flags |= __future__.annotations.compiler_flag
    assert compiled() is not compiled()


def test_a_future_import_takes_no_effect_before_its_cell_runs():
    compiler = Precompiler()
    compiler.precompile("from __future__ import annotations")
    assert compiler.flags == Precompiler().flags


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_the_quick_way_gives_the_python_that_ipython_gives(cell):
    def as_python(transformer):
        try:
            return ast.dump(ast.parse(transformer.transform_cell(cell)), include_attributes=True)
        except SyntaxError:
            return None

    assert as_python(_QuickTransformer()) == as_python(TransformerManager())


def test_students_processes_are_given_no_solution_and_no_hidden_test(course):
    assignment = load_assignment(course, SMALL)
    preloaded = "".join(released_code(assignment))
    assert LESSON in preloaded
    for secret in ("np.sum(x) / len(x)", "any_length", "@mistake"):
        assert any(secret in cell.source for cell in assignment.cells)
        assert secret not in preloaded
