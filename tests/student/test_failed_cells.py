"""What a student is told after a cell has raised an error."""

import pytest
from course_kit import SMALL, cell_of, edit_source, make_course, sampled, solved_notebook
from desk import Desk
from student_kit import kernel_in, unpack_release

from coursetools.source.load import load_assignment

QUESTIONS = {"pick": 'helpers.one_of("ABCD")', "picks": 'helpers.some_of("ABCD")'}
BLAME = "`average` does not pass its tests yet"
WRONG = "def average(x):\n    return x[3:]"


def add_questions(notebook):
    answer, test = cell_of(notebook, "average"), cell_of(notebook, "test_average")
    for name, form in QUESTIONS.items():
        key = f"@helpers.answer_key()\ndef key_{name}():\n    return 'B'"
        sources = {
            name: f"{name} = ...\n### BEGIN SOLUTION\n{name} = 'B'\n### END SOLUTION",
            f"test_{name}": f"### BEGIN HIDDEN TESTS\n{key}\n### END HIDDEN TESTS\n"
            f'run_tests("{name}", points=40, returns={form})',
        }
        for model, (cell_id, source) in zip((answer, test), sources.items(), strict=True):
            metadata = {"nbgrader": model["metadata"]["nbgrader"] | {"grade_id": cell_id}}
            cell = model | {"id": cell_id, "source": source, "metadata": metadata}
            notebook["cells"].insert(-1, cell)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    edit_source(course, SMALL, add_questions)
    folder = unpack_release(course, SMALL, tmp_path_factory.mktemp("student"))
    with kernel_in(folder) as run_cell:
        yield Desk(course, folder, run_cell)


@pytest.fixture(scope="module")
def run(desk):
    """Runs a cell of the release by its id, or some code."""
    cells = {c.name: c.released["source"] for c in load_assignment(desk.course, SMALL).cells}
    desk.run(cells["setup"])
    return lambda name, raises=None: desk.run(cells.get(name, name), raises=raises)


@pytest.mark.parametrize(
    ("typed", "error", "advice"),
    sampled(
        [
            ("pick = B  # Put one letter here.", "NameError", 'pick = "B"'),
            ("pick=(b)", "NameError", 'pick = "B"'),
            ("pick = “B”", "SyntaxError", 'pick = "B"'),
            ('pick = "B', "SyntaxError", 'pick = "B"'),
            ("picks = A and C", "NameError", 'picks = ["A", "C"]'),
            ('picks = [\n    "A",\n    C,\n]', "NameError", 'picks = ["A", "C"]'),
        ],
        every=3,
    ),
)
def test_bare_letters_are_told_to_add_quotes_and_the_older_answer_has_no_tick(
    run, typed, error, advice
):
    name = advice.split()[0]
    run(f"{name} = 'D'")
    assert f"straight quotes: `{advice}`" in run(typed, error)
    tested = run(f"test_{name}")
    assert "✓" not in tested and f"`{name}` is not tested" in tested and advice in tested
    run(f"{name} = 'D'")
    assert "✓" in run(f"test_{name}")


@pytest.mark.parametrize("code", ["weights = B", "pick = best_model"])
def test_other_undefined_names_get_no_advice_on_quotes(run, code):
    assert "quotes" not in run(code, "NameError")


def test_an_error_below_an_answer_leaves_its_tick(run):
    run("pick = 'B'")
    run("pick = 'B'\n1 / 0", "ZeroDivisionError")
    assert "✓" in run("test_pick")


@pytest.mark.parametrize(
    ("code", "error"),
    [(f"{WRONG} +", "SyntaxError"), (f"import unheard\n{WRONG}", "ModuleNotFoundError")],
)
def test_an_older_function_has_no_tick(desk, run, code, error):
    run(cell_of(solved_notebook(desk.course, SMALL), "average")["source"])
    assert "✓" in run("test_average")
    run(code, error)
    tested = run("test_average")
    assert "✓" not in tested and "`average` is not tested" in tested


@pytest.mark.parametrize(
    ("code", "error", "is_blamed"),
    [
        ("average(3)", "TypeError", True),
        ("twice[0]", "IndexError", True),
        ("first_mean()", "IndexError", True),
        ("1 / 0", "ZeroDivisionError", False),
        ("average([1]); 1 / 0", "ZeroDivisionError", False),
        ("print(twice, mistyped)", "NameError", False),
        ("np.average([], weights=[])", "ZeroDivisionError", False),
        ("(lambda mean: mean[0])([])", "IndexError", False),
        ("twice = []\ntwice[0]", "IndexError", False),
    ],
)
def test_a_failing_function_is_blamed_only_where_it_was_used(run, code, error, is_blamed):
    run(WRONG)
    run("test_average")
    run("mean = average([1])\ntwice = 2 * mean\ndef first_mean():\n    return average([1])[0]")
    assert (BLAME in run(code, error)) == is_blamed


def test_the_hand_in_check_gives_the_advice_on_quotes_too(desk):
    desk.type(pick="pick = B")
    desk.open(checked=True)
    assert 'straight quotes: `pick = "B"`' in desk.hand_in()
