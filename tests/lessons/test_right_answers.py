"""Right answers in other styles earn every point, and the lesson keeps working on them."""

from itertools import product

import pytest
from course_kit import grade, make_course, sampled, solved_notebook
from lesson_kit import IDS, assignment, marker, run_lesson

from benchmarks.classes import answer_styles
from coursetools.quality.trials import answers_with
from coursetools.synthetic import submit

STYLES = [(name, style) for name in IDS for style in answer_styles(name)]
WRONG_BODIES = ["raise NotImplementedError()", "return 0.123", "return 1 / 0"]


def lost(verdicts):
    return {cell: verdict for cell, verdict in verdicts.items() if verdict.fraction < 1}


@pytest.mark.parametrize("name", IDS)
def test_every_function_has_two_other_answer_styles(name):
    for function in assignment(name).functions:
        assert len({cells.get(function) for cells in answer_styles(name).values()} - {None}) >= 2


@pytest.mark.parametrize(("name", "style"), STYLES)
def test_right_answers_earn_every_point(name, style):
    answers = answers_with(marker(name), answer_styles(name)[style])
    assert lost(marker(name).mark(answers)) == {}


@pytest.mark.parametrize("name", sampled(IDS, every=9))
def test_right_answers_earn_every_point_from_the_confined_grader(name, tmp_path):
    course = make_course(tmp_path, name)
    for style, cells in ({"model": {}} | answer_styles(name)).items():
        submit(course, name, style, solved_notebook(course, name, **cells))
    expected = {cell.name: cell.points for cell in assignment(name).having("test")}
    for style, standing in grade(course, name).after.items():
        assert {cell: standing.marks[cell].auto for cell in expected} == expected, style
        assert '"error"' not in course.notebook("autograded", name, style).read_text(), style


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "style"), sampled(STYLES, every=10))
def test_the_lesson_draws_every_figure_from_right_answers(name, style):
    expected, drawn = [], []
    run_lesson(name, on_picture=expected.append)
    run_lesson(name, answer_styles(name)[style], lambda picture: drawn.append(picture.png()))
    assert len(drawn) == len(expected) > 0


@pytest.mark.parametrize(("name", "body"), sampled(product(IDS, WRONG_BODIES), every=7))
def test_one_wrong_function_costs_only_itself(name, body):
    for function in assignment(name).functions:
        answers = answers_with(marker(name), {function: f"def {function}(*args):\n    {body}"})
        verdicts = marker(name).mark(answers)
        assert {verdict.function for verdict in lost(verdicts).values()} == {function}
        assert not any(verdict.faulty for verdict in verdicts.values())


OFF_BY_A_LITTLE = """
def _off(value):
    if isinstance(value, tuple | list):
        return type(value)(map(_off, value))
    return value if isinstance(value, str) else value + 1

_right_{name} = {name}
{name} = __import__("functools").wraps({name})(lambda *a, **k: _off(_right_{name}(*a, **k)))
"""


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "style"), sampled(STYLES, every=7))
def test_a_slip_in_any_style_costs_no_later_function(name, style):
    cells = answer_styles(name)[style]
    for function in cells:
        slipped = cells | {function: cells[function] + OFF_BY_A_LITTLE.format(name=function)}
        verdicts = marker(name).mark(answers_with(marker(name), slipped))
        assert {verdict.function for verdict in lost(verdicts).values()} <= {function}
