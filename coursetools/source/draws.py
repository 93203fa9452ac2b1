"""Find the cells that draw numbers for each student, and renew the seeds in those cells."""

import re
import secrets

from coursetools.model import Cell, Exercise, Notebook
from coursetools.source.markers import SOLUTION, region
from studentkit.student_id import EXAMPLE_ID, STUDENT_ID

_DRAW = re.compile(r"""^@own_numbers\(\s*["'](\w+)["']""", re.M)
# In a cell's text, or in a notebook's file, where a double quote has a backslash before it.
# With `\b` at its start, the search would take tens of times as long.
_SEED = re.compile(r"""course_seed=(?<!\wcourse_seed=)(\\?["'])[\w -]*\1""")


def drawn_question(code: str) -> str:
    """Return the question for which this code draws numbers, or "" if it draws none."""
    return found[1] if (found := _DRAW.search(code)) else ""


def draw_cell(exercise: Exercise) -> Cell | None:
    return next((cell for cell in exercise.asked_in if _is_draw(cell)), None)


def id_cell(notebook: Notebook) -> Cell | None:
    return next((cell for cell in notebook.having("hand_in") if cell.name == STUDENT_ID), None)


def drawing_cells(notebook: Notebook) -> list[Cell]:
    """Return the cell of the id and then each draw: solutions and keys need these to have run."""
    of_id = id_cell(notebook)
    return [cell for cell in notebook.cells if cell is of_id or _is_draw(cell)]


def draw_problem(cell: Cell, notebook: Notebook) -> str:
    """Return why a cell's draw could not be graded as it is shown, or "" if all is well."""
    if cell.released["cell_type"] != "code" or not re.search(
        r"^@\S*own_numbers", cell.source, re.M
    ):
        return ""
    if len(_DRAW.findall(cell.source)) != 1 or len(_SEED.findall(cell.source)) != 1:
        return 'it must hold one @own_numbers("<question>", "<text>", course_seed="<any word>").'
    question = drawn_question(cell.source)
    exercise = notebook.subjects.get(question)
    if not exercise or exercise.kind != "concept" or draw_cell(exercise) is not cell:
        return f"it must be read-only, and stand between the text and the answer of {question}."
    first = drawing_cells(notebook)[0]
    if first is not id_cell(notebook) or EXAMPLE_ID not in region(first.source, SOLUTION):
        solution = f'{STUDENT_ID} = "{EXAMPLE_ID}"'
        return f"it needs an answer cell {STUDENT_ID} above it, with the solution {solution}."
    return ""


def with_new_seeds(notebook_file: bytes) -> bytes:
    """Return a notebook's file with a new random `course_seed` in each draw, and all else kept."""
    text = notebook_file.decode()
    return _SEED.sub(
        lambda old: f"course_seed={old[1]}{secrets.token_hex(4)}{old[1]}", text
    ).encode()


def _is_draw(cell: Cell) -> bool:
    return cell.role == "lesson" and bool(drawn_question(cell.source))
