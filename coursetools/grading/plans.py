"""The ways to run a rebuilt notebook. A plan lists cells, with the code that each one runs."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from coursetools.model import Assignment
from coursetools.submission.code import continues, defines, statements
from coursetools.submission.rebuild import Rebuilt, RebuiltCell

PlanStep = tuple[RebuiltCell, str]


@dataclass(frozen=True)
class Plan:
    steps: list[PlanStep]
    # Whether `len = 4`, `np = 3`, `np.sum = None` and `os.chdir` are undone before each step.
    mends: bool = False


def as_shown(notebook: Rebuilt) -> Plan:
    """Run the student's cells and the course's, without any hidden test."""
    return Plan([(cell, _code(cell)) for cell in notebook.cells if cell.kind == "code"])


def as_typed(notebook: Rebuilt) -> Plan:
    """Run just what the student's kernel ran. A test that was put back only marks its place."""
    steps = as_shown(notebook).steps
    return Plan([(c, code if c.typed else "") for c, code in steps if c.typed or c.role == "test"])


def as_nbgrader(notebook: Rebuilt) -> Plan:
    """Run what stock nbgrader runs: each cell as its original type, and the whole of each test."""
    return Plan(
        [
            (c, c.origin.stored["source"] if c.origin and c.role == "classic" else _code(c))
            for c in notebook.cells
            if (c.origin.released["cell_type"] if c.origin else c.kind) == "code"
            and not c.is_overwritten
        ]
    )


def forgiving(notebook: Rebuilt, unanswered: Collection[str]) -> Plan:
    """Run the student's code a statement at a time, so that an error ends only its own statement.

    The first cell comes first, split cells are joined, and text that holds a missing answer runs.
    """
    joined: list[PlanStep] = []
    for cell in sorted(notebook.cells, key=lambda cell: cell.role != "setup"):
        code = _code(cell) if cell.kind == "code" else _unfenced(cell.text)
        if cell.kind != "code" and not holds_answer(cell, unanswered):
            continue
        if (
            joined
            and joined[-1][0].is_students
            and cell.is_students
            and continues(joined[-1][1], code)
        ):
            cell, first = joined.pop()
            code = f"{first.rstrip()}\n{code}"
        joined.append((cell, code))
    steps = [
        (cell, part)
        for cell, code in joined
        for part in (statements(code) if cell.is_students else [code])
    ]
    return Plan(steps, mends=True)


def with_tests_last(plan: Plan) -> Plan:
    """Move the `run_tests` cells to the end of a plan, where they meet each last definition."""
    return replace(plan, steps=sorted(plan.steps, key=lambda step: step[0].role == "test"))


def holds_answer(cell: RebuiltCell, subjects: Collection[str]) -> bool:
    """Tell whether a cell of the student's looks as if it defines one of these names."""
    return cell.is_students and any(defines(cell.text, subject) for subject in subjects)


def released_code(assignment: Assignment) -> list[str]:
    """Return what a plan runs for each of the course's code cells, if the student leaves it be."""
    cells = (c for c in assignment.cells if c.released["cell_type"] == "code")
    return [_code(RebuiltCell("code", cell.released["source"], cell)) for cell in cells]


def _code(cell: RebuiltCell) -> str:
    """Return a cell's code. A `run_tests` call is left out, since the grader does that itself."""
    if cell.subject and not cell.is_students:
        return cell.text.rpartition("run_tests(")[0]
    return cell.text


def _unfenced(text: str) -> str:
    return re.sub(r"^\s*```.*", "", text, flags=re.M)
