"""The second witness to a zero: do the course's own answers pass that test in this grader?"""

from dataclasses import replace

from coursetools.grading.pool import Pool
from coursetools.limits import SandboxConfig
from coursetools.model import Assignment, Briefing, CellResult, Files
from coursetools.submission.code import does_nothing


def model_files(assignment: Assignment) -> Files:
    """Return the notebooks of a student who hands in the model answers."""
    solutions = {
        cell.key: cell.source for cell in assignment.having("answer", "written", "hand_in")
    }
    return assignment.filled_in(solutions)


def with_model_results(
    settled: Briefing, assignment: Assignment, pool: Pool, config: SandboxConfig
) -> Briefing:
    """Grade the model answers, and add the tests on which they lose points to the briefing."""
    tests = [cell for cell in assignment.cells if cell.automatic and cell.points]
    tests = [cell for cell in tests if cell.key not in settled.trusted_tests]
    if not (tests and has_solutions(assignment)):
        return settled
    # The other workers would only wait. This way they share the drawing of the class's figures.
    files = model_files(assignment)
    work = {f"the model answers ({number + 1})": files for number in range(pool.size)}
    (_, result), *_ = pool.grade(
        assignment, work, config, Briefing(is_rehearsal=True), detailed=True
    )
    if result.problem:
        return replace(settled, failed_by_model={c.key: result.problem.detail for c in tests})
    failed: dict[str, str] = {}
    partly_passed: dict[str, str] = {}
    for cell in tests:
        outcome = result.cells[cell.key]
        if _has_failed(outcome):
            is_partial = cell.role == "classic" and outcome.score
            (partly_passed if is_partial else failed)[cell.key] = _error(outcome)
    return replace(settled, failed_by_model=failed, partly_passed_by_model=partly_passed)


def has_solutions(assignment: Assignment) -> bool:
    return not all(does_nothing(cell.source) for cell in assignment.having("answer"))


def _has_failed(outcome: CellResult) -> bool:
    """Tell whether the model loses points. One that is still a stub there says nothing."""
    verdict = outcome.verdict
    return bool(verdict and verdict.attempted and (verdict.faulty or verdict.fraction < 1))


def _error(outcome: CellResult) -> str:
    assert outcome.verdict
    failed = [check for check in outcome.verdict.checks if check.status != "passed"]
    reasons = [outcome.verdict.cause, *outcome.verdict.errors]
    reasons += [f"“{check.label}” {check.message}" for check in failed]
    return " ".join(next(filter(None, reasons), "it changes an argument").split())[:300]
