"""Describe an exercise that lost points to the first witness, for each kind of test cell."""

import ast

from coursetools.grading.classic_tests import ClassicOutcome, score_of
from coursetools.grading.finding import Finding
from coursetools.grading.witness import Loss, TestRuns
from coursetools.model import Exercise
from coursetools.submission.code import defines, does_nothing, parsed
from coursetools.submission.rebuild import Rebuilt, RebuiltCell
from studentkit.checks.concept import shown
from studentkit.checks.results import Verdict


def loss_in_our_tests(notebook: Rebuilt, finding: Finding) -> Loss:
    own_cells = _own_cells(notebook, finding.exercise) + ([finding.home] if finding.home else [])
    tests = [
        _our_test_runs(cell, finding.verdicts[origin.key], own_cells)
        for cell in notebook.cells
        if (origin := cell.origin or cell.copy_of) and origin.key in finding.verdicts
    ]
    passes_visible = all(check.status == "passed" for check in finding.visible_checks)
    limits = [v.cause for v in finding.verdicts.values() if v.stopped and passes_visible]
    return Loss(own_cells, tests, finding.errors, limits[0] if limits and finding.home else "")


def _our_test_runs(cell: RebuiltCell, verdict: Verdict, own_cells: list[RebuiltCell]) -> TestRuns:
    # Ticks are counted, since the instructor may have reworded their lines.
    signs = [line[:2] for line in cell.saved.text.split("\n")]
    visible = [check for check in verdict.checks if not check.hidden]
    failed = [f"✗ {check.label}" for check in visible if check.status == "failed"]
    failure = (verdict.cause or [*verdict.errors, *failed][0]) if failed else ""
    did_better = bool(failed) and signs.count("✓ ") > len(visible) - len(failed)
    # A number that code works out may come out otherwise here. One that was typed cannot.
    if isinstance(verdict.chosen, float) and "✓ " in signs and any(map(_computes, own_cells)):
        failure = f"The answer comes out as {shown(verdict.chosen)}."
        did_better = shown(verdict.chosen) not in cell.saved.text.split()
    return TestRuns(cell, did_better, "✗ " in signs, failure)


def _computes(cell: RebuiltCell) -> bool:
    nodes = ast.walk(parsed(cell.text) or ast.Pass())
    return any(isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) for node in nodes)


def loss_in_classic_tests(
    notebook: Rebuilt, exercise: Exercise, outcomes: list[ClassicOutcome], has_model_answers: bool
) -> Loss:
    """Describe an exercise that lost points in its classic test cells.

    `has_model_answers` tells that the source has solutions. They are then taken to pass these
    tests, since a test on which they earn nothing is held before this is asked.
    """
    own_cells = _own_cells(notebook, exercise)
    if not exercise.answers:
        own_cells = [cell for cell in notebook.cells if cell.is_students]
    if not all(outcome.verdict.attempted for outcome in outcomes):
        own_cells = []
    runs = [outcome.whole for outcome in outcomes if outcome.whole.error]
    # If the model answers pass, a file that a test's own line misses is one that the answer should
    # have made. That error is not the grader's, so it is left out.
    errors = {
        r.error: r.kind for r in runs if not (r.in_test and has_model_answers and "File" in r.kind)
    }
    limits = [o.whole.error for o in outcomes if o.whole.met_a_limit and not o.visible.error]
    return Loss(own_cells, list(map(_classic_test_runs, outcomes)), errors, "".join(limits[:1]))


def _classic_test_runs(outcome: ClassicOutcome) -> TestRuns:
    assert outcome.cell.origin
    points, saved, run = outcome.cell.origin.points, outcome.cell.saved, outcome.visible
    here = 0.0 if run.error else score_of(run.value, points)
    did_better = (
        saved.worked and outcome.verdict.attempted and score_of(saved.last_value, points) > here
    )
    failure = run.error or (f"It ends in {run.value}." if here < points else "")
    return TestRuns(outcome.cell, did_better, bool(saved.errors), failure)


def _own_cells(notebook: Rebuilt, exercise: Exercise) -> list[RebuiltCell]:
    """Return the cells in which the student has attempted this exercise."""
    return [
        cell
        for cell in notebook.cells
        if cell.origin in exercise.answers
        or (exercise.subject and defines(cell.text, exercise.subject))
        if cell.is_students and not does_nothing(cell.text)
    ]
