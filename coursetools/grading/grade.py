"""Grade one submission: read it, run each notebook, and judge each exercise."""

import tempfile
from pathlib import Path

from coursetools.files import write_whole
from coursetools.grading import plans
from coursetools.grading.cell_results import Evidence, not_handed_in
from coursetools.grading.classic_tests import score_classic_tests
from coursetools.grading.execute import Execution, Surroundings
from coursetools.grading.helpers_state import state_of_helpers
from coursetools.grading.notebook_file import notebook_file
from coursetools.grading.our_tests import Examination
from coursetools.grading.runner import TestRunner
from coursetools.grading.ungraded_result import ungraded_result
from coursetools.model import Assignment, Briefing, Cause, CellResult, Files, Notebook, Result
from coursetools.sandbox.child import seed_generators
from coursetools.sandbox.own_modules import preferring_modules_in, unload_modules
from coursetools.sandbox.preload import Preload
from coursetools.sandbox.session import OutOfTime, Sandbox
from coursetools.sandbox.watchdog import Budget, Overrun
from coursetools.submission.choose import Submission, files_beside, open_submission
from coursetools.submission.code import imported_modules
from coursetools.submission.own_material import OwnMaterial
from coursetools.submission.read import Unreadable
from coursetools.submission.rebuild import Rebuilt
from coursetools.submission.unpack import submitted_files
from coursetools.submission.written import gather_strays

# The largest notebook that the size limit lets in takes about a second.
READING_SECONDS = 20
# Formgrader serves autograded/, so that gets no file of a student's that a browser would run.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


class Grader:
    """Grades submissions of one assignment. `folder` is for the tests, and closed to students."""

    def __init__(self, sandbox: Sandbox, assignment: Assignment, folder: Path) -> None:
        self.sandbox, self.assignment = sandbox, assignment
        home = Path(tempfile.mkdtemp(dir=folder))
        if assignment.having("test"):
            for name, content in (assignment.files | assignment.private_files).items():
                write_whole(home / name, content)
        self._home = home
        with preferring_modules_in(home):
            self._runners = {each: TestRunner(each, home) for each in assignment.notebooks}
            before = state_of_helpers()
            for runner in self._runners.values():
                seed_generators()
                runner.try_solutions()
        # Such as a generator at the top of a module, from which the tests draw.
        self._tests_change_helpers = before != state_of_helpers()
        sandbox.launcher.preload(self._preload())

    @property
    def faults(self) -> dict[str, str]:
        """Return the test cells that cannot be run, and why."""
        return {key: why for runner in self._runners.values() for key, why in runner.faults.items()}

    def grade(self, files: Files | Path, briefing: Briefing, *, detailed: bool = False) -> Result:
        """Grade a student's files, or their folder. `detailed` adds what only staff may see."""
        try:
            with self.sandbox.watchdog.limiting(READING_SECONDS):
                files = files if isinstance(files, dict) else self._read(files)
                submission = open_submission(files, self.assignment)
                notebooks = [attempt.notebook for attempt in submission.chosen.values()]
                strays = {s: cell for each in notebooks for s, cell in gather_strays(each).items()}
        except Unreadable as error:
            return ungraded_result(self.assignment, Cause.UNREADABLE, str(error))
        except Overrun:
            reason = f"its files take more than {READING_SECONDS} s to read"
            return ungraded_result(self.assignment, Cause.UNREADABLE, reason)
        seconds = self.sandbox.limits.submission_seconds
        self.sandbox.watchdog.total = Budget(seconds)
        self.sandbox.figures.is_rehearsal = briefing.is_rehearsal
        material = OwnMaterial(notebooks, strays, submission.own_files)
        try:
            with preferring_modules_in(self._home):
                return self._result(files, submission, material, briefing, detailed)
        except OutOfTime:
            reason = f"it ran for more than {seconds:g} s in all (c.Limits.submission_seconds)"
            return ungraded_result(self.assignment, Cause.OUT_OF_TIME, reason)

    def _preload(self) -> Preload:
        code = [c.source for c in self.assignment.cells if c.released["cell_type"] == "code"]
        suites = [suite for runner in self._runners.values() for suite in runner.suites.values()]
        forbidden = sorted({suite.forbid for suite in suites if suite.forbid})
        return Preload(imported_modules(code), plans.released_code(self.assignment), forbidden)

    def _read(self, folder: Path) -> Files:
        try:
            return submitted_files(folder, self.sandbox.limits.submission_mb)
        except PermissionError as error:
            raise Unreadable(f"{error.filename}: you may not read it") from error

    def _result(
        self,
        files: Files,
        submission: Submission,
        material: OwnMaterial,
        briefing: Briefing,
        detailed: bool,
    ) -> Result:
        assignment, chosen = self.assignment, submission.chosen
        cells: dict[str, CellResult] = {}
        outputs = _pictures(assignment.files)
        if len(chosen) < len(assignment.notebooks):
            notice = "This notebook was not handed in."
            outputs |= ungraded_result(assignment, Cause.UNREADABLE, notice).outputs
        for source in assignment.notebooks:
            if not (attempt := chosen.get(source.name)):
                cells |= not_handed_in(source, material)
                continue
            notebook, beside = attempt.notebook, files_beside(attempt.file, files)
            evidence = self._run_and_test(notebook, beside, material, briefing, detailed)
            for exercise in source.exercises:
                cells |= evidence.results(exercise)
            outputs |= _pictures(beside)
            outputs[source.file] = notebook_file(notebook, evidence.shown, cells)
        notes = dict.fromkeys(cell.note for cell in cells.values() if cell.note)
        return Result(
            cells=cells,
            graded_files={name: attempt.file for name, attempt in chosen.items()},
            releases={n: a.notebook.release[:64] for n, a in chosen.items() if a.notebook.release},
            other_files=list(material.files),
            strays=list(material.strays),
            repairs=[*submission.repairs, *notes],
            outputs=outputs,
        )

    def _run_and_test(
        self,
        notebook: Rebuilt,
        beside: Files,
        material: OwnMaterial,
        briefing: Briefing,
        detailed: bool,
    ) -> Evidence:
        source: Notebook = notebook.source
        files, runner = _working_files(self.assignment, beside), self._runners[source]
        place = Surroundings(self.sandbox, self.assignment, source, files)
        with Execution(place, plans.as_shown(notebook), keeps_outputs=True) as shown:
            shown.run()
            # Nothing that the tests did for an earlier student may reach this one.
            if self._tests_change_helpers:
                unload_modules({"helpers"})
            seed_generators()
            runner.start_over(briefing.trusted_tests)
            findings = Examination(notebook, shown, runner, detailed).run()
        classic = score_classic_tests(notebook, shown, detailed) if source.having("classic") else {}
        return Evidence(notebook, shown, findings, classic, material, briefing)


def _pictures(files: Files) -> Files:
    return {name: content for name, content in files.items() if name.lower().endswith(_PICTURES)}


def _working_files(assignment: Assignment, beside: Files) -> Files:
    """Return the files that lie beside the notebook while it runs.

    As under nbgrader, the course's files replace the student's, unless it says otherwise.
    """
    theirs = {name: beside[name] for name in assignment.students_files if name in beside}
    if assignment.uses_kit:
        beside = {n: c for n, c in beside.items() if not n.startswith(("helpers/", "studentkit/"))}
    return beside | assignment.files | theirs
