"""Run the solution and the blank release in a real kernel, and score them as nbgrader does."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbgrader.utils import determine_grade
from traitlets.config import Config

from coursetools.files import write_whole
from coursetools.model import Assignment, Cell, Files
from coursetools.sandbox.warm import ONE_THREAD

Problems = Iterator[tuple[str, str]]
CELL_SECONDS = 120


def check_solution_runs(assignment: Assignment, release: Files) -> Problems:
    cells = [cell.released | {"source": cell.source} for cell in assignment.cells]
    for cell, executed in _execute(assignment, release, cells):
        if complaint := _complaint(executed):
            yield cell.name, f"the solution {complaint}"
        elif cell.role == "test" and _score(executed) != cell.points:
            yield cell.name, f"the solution does not earn its {cell.points:g} points in a kernel"


def check_blank_runs(assignment: Assignment, release: Files) -> Problems:
    cells = [cell.released for cell in assignment.cells]
    for cell, executed in _execute(assignment, release, cells):
        # A stub outside a function, or a classic test of one, has to raise.
        may_raise = cell.role in ("answer", "written", "classic")
        if not may_raise and (complaint := _complaint(executed)):
            yield cell.name, f"the blank release {complaint}"
        elif cell.role == "test" and _score(executed) != 0:
            yield cell.name, "the blank release earns points in a kernel"


def _execute(assignment: Assignment, release: Files, cells: list[Any]) -> list[tuple[Cell, Any]]:
    notebook = nbformat.from_dict(assignment.notebooks[0].as_json(cells))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, content in (release | assignment.private_files).items():
            write_whole(Path(folder, name), content)
        started: list[Any] = []
        # A free port can be taken between its choice and the kernel's start. A file cannot.
        sockets = (
            {"transport": "ipc", "ip": str(Path(folder, ".kernel"))} if os.name == "posix" else {}
        )
        client = NotebookClient(
            notebook,
            timeout=CELL_SECONDS,
            allow_errors=True,
            config=Config({"KernelManager": sockets}),
            resources={"metadata": {"path": folder}},
            on_cell_start=lambda cell, **_: started.append(cell),
            extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
        )
        try:
            # Several kernels run at once, and their threads would wait for each other.
            client.execute(env=os.environ | ONE_THREAD)
        except (CellTimeoutError, DeadKernelError) as error:
            failure = nbformat.v4.new_output("error", ename=type(error).__name__, evalue="")
            # It comes before the KeyboardInterrupt with which the kernel was then shut down.
            started[-1].outputs.insert(0, failure)
    return list(zip(assignment.cells, started, strict=False))


def _complaint(cell: Any) -> str:
    for output in cell.get("outputs", []):
        if output.output_type == "error":
            return f"raises {output.ename}: {output.evalue}"
        if output.get("name") == "stderr":
            return f"warns: {output.text.strip()[:300]}"
    return ""


def _score(cell: Any) -> float | None:
    try:
        return determine_grade(cell)[0]
    except ValueError:
        return None


CHECKS = (check_solution_runs, check_blank_runs)
