"""Read and write the marks of a class, one graded cell at a time.

A `MarkColumn` is one cell's column of the gradebook. It has a `ColumnEntry` for each student, which
joins their `Mark` to the answer that it is for and to the rows that store it.
"""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from nbgrader import api
from sqlalchemy import Row, Table, bindparam, delete, insert, select, update
from sqlalchemy.orm import Session

from coursetools.gradebook.marks.mark import GRADE_COLUMNS, Mark, Ticks
from coursetools.gradebook.tables import MARK_DETAILS
from coursetools.model import Assignment, Cause, Cell, CellResult, Exercise, Notebook, Result

_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__
_SUBMISSIONS, _NOTEBOOKS = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
_NOT_GRADED = CellResult()


class ColumnEntry(msgspec.Struct, frozen=True):
    """One student's answer in a `MarkColumn`, with its mark and its rows in the gradebook."""

    student: str
    # nbgrader's id for the submission, which does not tell whose it is.
    submission: str
    grade_row: str
    # None for a test that has no answer cell, where nbgrader keeps no comment.
    comment_row: str | None
    found: CellResult
    mark: Mark
    comment: str

    @property
    def is_blank(self) -> bool:
        """Whether the answer's own cell is empty, and held as the answer may stand elsewhere."""
        return bool(self.found.hold and self.found.hold.cause is Cause.PERHAPS_ELSEWHERE)

    @property
    def is_lowered_in_silence(self) -> bool:
        """Whether a marker gave less than the tests did, and left the comment box empty."""
        return self.mark.is_lowered and bool(self.comment_row) and not self.comment

    @property
    def revision(self) -> str:
        """A text that changes when the answer does, or when a person changes the mark.

        Rescoring leaves it the same, so that a marker can go on with a mark that they have open.
        """
        mark, given = self.mark, self.mark.given_before_rescoring
        state = (
            mark.auto,
            given,
            mark.extra,
            self.comment,
            mark.time,
            mark.flagged,
            mark.found_under,
        )
        return f"{self.found.answer}:{hashlib.sha256(msgspec.json.encode(state)).hexdigest()[:16]}"


@dataclass(frozen=True)
class MarkColumn:
    """Reads and writes the marks of a whole class in one graded cell."""

    session: Session
    assignment: Assignment
    cell: Cell

    @property
    def exercise(self) -> Exercise:
        """The exercise that the cell belongs to."""
        return next(e for e in self.assignment.exercises if self.cell in e.graded)

    def read(
        self, results: Mapping[str, Result], students: Collection[str] | None = None
    ) -> list[ColumnEntry]:
        """Return the entries of these students, or of all. `results` is what grading found."""
        # nbgrader keeps the comment on a test with the answer that it tests.
        comments = {
            row.student_id: (row.id, row.manual_comment or "")
            for row in self._rows(_COMMENTS, self.exercise.cell, students)
        }
        query = select(*MARK_DETAILS.c["student", "answer", "details"]).filter_by(**self._key)
        if students is not None:
            query = query.where(MARK_DETAILS.c.student.in_(students))
        stored = {(student, answer): text for student, answer, text in self.session.execute(query)}
        entries = []
        for row in self._rows(_GRADES, self.cell, students):
            student = row.student_id
            found = _found(results.get(student), self.cell.key)
            mark = Mark(self.cell.points, *(getattr(row, column) for column in GRADE_COLUMNS))
            mark = mark.with_details(stored.get((student, found.answer)))
            comment_row, comment = comments.get(student, (None, ""))
            entries.append(
                ColumnEntry(student, row.submission, row.id, comment_row, found, mark, comment)
            )
        return entries

    def write(self, entries: list[ColumnEntry]) -> None:
        """Store changed entries. Call this in the transaction that read them."""
        if not entries:
            return
        for table, rows in (
            (_GRADES, [_grade(entry) for entry in entries]),
            (_COMMENTS, [_comment(entry) for entry in entries if entry.comment_row]),
        ):
            if rows:
                self.session.execute(update(table).where(table.c.id == bindparam("row")), rows)
        keys = [{"student": entry.student, "answer": entry.found.answer} for entry in entries]
        each: dict[str, Any] = {name: bindparam(name) for name in keys[0]}
        self.session.execute(delete(MARK_DETAILS).filter_by(**self._key, **each), keys)
        rows = [
            self._key | key | {"details": entry.mark.details_json()}
            for key, entry in zip(keys, entries, strict=True)
        ]
        self.session.execute(insert(MARK_DETAILS), rows)

    @property
    def _key(self) -> dict[str, str]:
        return {"assignment": self.assignment.id, "cell": self.cell.key}

    def _rows(
        self, table: Table, cell: Cell, students: Collection[str] | None
    ) -> Sequence[Row[Any]]:
        cells, notebooks, assignments = (
            kind.__table__ for kind in (api.BaseCell, api.Notebook, api.Assignment)
        )
        cell_rows = (
            select(cells.c.id)
            .select_from(cells.join(notebooks).join(assignments))
            .where(cells.c.name == cell.name, notebooks.c.name == cell.notebook)
            .where(assignments.c.name == self.assignment.id)
        )
        query = (
            select(table, _SUBMISSIONS.c.student_id, _SUBMISSIONS.c.id.label("submission"))
            .select_from(table.join(_NOTEBOOKS).join(_SUBMISSIONS))
            .where(table.c.cell_id.in_(cell_rows))
        )
        if students is not None:
            query = query.where(_SUBMISSIONS.c.student_id.in_(students))
        return self.session.execute(query).all()


def _grade(entry: ColumnEntry) -> dict[str, Any]:
    columns = entry.mark.grade_columns()
    # Only a grading run writes the tests' score.
    del columns["auto_score"]
    return columns | {"row": entry.grade_row}


def _comment(entry: ColumnEntry) -> dict[str, Any]:
    return {"row": entry.comment_row, "manual_comment": entry.comment or None}


def read_details(
    session: Session, assignment_id: str, results: Mapping[str, Result], only: str | None = None
) -> dict[tuple[str, str], str]:
    """Return the stored details of the marks on the answers in `results`, by student and cell."""
    query = select(*MARK_DETAILS.c["student", "cell", "answer", "details"])
    query = query.filter_by(assignment=assignment_id)
    rows = session.execute(query if only is None else query.filter_by(student=only))
    return {
        (student, cell): details
        for student, cell, answer, details in rows
        if answer == _found(results.get(student), cell).answer
    }


def _found(result: Result | None, cell: str) -> CellResult:
    return result.cells.get(cell, _NOT_GRADED) if result else _NOT_GRADED


def cells_with_details(session: Session, assignment: Assignment) -> list[Cell]:
    """Return the graded cells in which at least one mark has stored details."""
    query = select(MARK_DETAILS.c.cell).filter_by(assignment=assignment.id).distinct()
    keys = set(session.scalars(query))
    return [cell for cell in assignment.cells if cell.graded and cell.key in keys]


def read_ticks(
    session: Session, assignment: Assignment, results: Mapping[str, Result]
) -> dict[str, dict[str, Ticks]]:
    """Return the ticks of each mark that counts and has any, by student and the cell's key."""
    found: dict[str, dict[str, Ticks]] = {}
    for cell in assignment.having("written", "task"):
        for entry in MarkColumn(session, assignment, cell).read(results):
            if ticks := entry.mark.ticks:
                found.setdefault(entry.student, {})[cell.key] = ticks
    return found


def follow_answer(
    session: Session, assignment_id: str, student: str, cell: str, old: str, new: str
) -> None:
    """Move a mark's details from the `old` digest of its answer to the `new` digest."""
    if old == new:
        return
    key = {"assignment": assignment_id, "student": student, "cell": cell}
    if not (stored := session.scalar(select(MARK_DETAILS.c.details).filter_by(**key, answer=old))):
        return
    details = msgspec.json.decode(stored)
    # The caller may want a person to look, which taking back a change of scheme must not undo.
    details["waits_anyway"] = details.get("outdated", False)
    moved = {"answer": new, "details": msgspec.json.encode(details).decode()}
    session.execute(delete(MARK_DETAILS).filter_by(**key, answer=new))
    session.execute(update(MARK_DETAILS).filter_by(**key, answer=old).values(moved))


def follow_notebook(
    session: Session, assignment_id: str, old_name: str, notebook: Notebook
) -> None:
    """Move the details of a renamed notebook's marks to the new keys of its cells."""
    prefix = "" if old_name == assignment_id else f"{old_name}/"
    for cell in notebook.cells:
        of_assignment = update(MARK_DETAILS).filter_by(assignment=assignment_id)
        session.execute(of_assignment.filter_by(cell=prefix + cell.name).values(cell=cell.key))
