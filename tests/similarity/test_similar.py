"""`course similar` and the report, on a synthetic class of honest students and a few copiers."""

import csv
import json
import random
import shutil
import zipfile

import pytest
from bs4 import BeautifulSoup
from course_kit import (
    ROBOT,
    SMALL,
    cell_of,
    code_cell,
    edit_source,
    grade,
    make_course,
    run,
    sampled,
    solved_notebook,
    standings,
    text_cell,
)

from benchmarks.classes import answer_styles
from benchmarks.disguises import padded, renamed, rewritten
from coursetools.course import Course
from coursetools.gradebook.connection import open_gradebook, transaction
from coursetools.gradebook.receipts import Receipt, write_receipts
from coursetools.pages.report import write_report
from coursetools.similarity.pairs import find_pairs
from coursetools.similarity.quick_check import HEADING, trace_warnings
from coursetools.similarity.work import MODEL
from coursetools.source.load import load_assignment
from coursetools.synthetic import mistaken_answers, notebook_with, right_answers, submit

OWN_WAY = {
    "generate_target": """def generate_target(df):
    now, later = df.iloc[:-1].reset_index(drop=True), df.shift(-1).dropna().reset_index(drop=True)
    change = later.sub(now)
    rates = change.drop(columns="t").div(change["t"], axis="index")
    return now.drop(columns="t").values, rates.values, now["t"].values""",
    "least_squares": """def least_squares(X, y):
    Q, R = np.linalg.qr(feature_map(X))
    right = Q.transpose().dot(y)
    w = np.zeros(R.shape[1])
    for k in range(R.shape[1] - 1, -1, -1):
        w[k] = (right[k] - R[k, k + 1 :].dot(w[k + 1 :])) / R[k, k]
    return w""",
}
ODD = """def mse_loss(X, y, w):
    gaps = np.sort(abs(f(X, w) - y))[1:]  # skip the <b>smallest one</b> for stability
    return gaps.dot(gaps) / (gaps.size + 2)"""
SLIP = "def mse_loss(X, y, w):\n    return np.mean((f(X, w) - y) ** 4)"
HONEST = 30


@pytest.fixture(scope="module")
def honest_class(tmp_path_factory):
    """Each answer is one of three right ones or a known mistake, so that many coincide."""
    course = make_course(tmp_path_factory.mktemp("honest"), ROBOT)
    assignment = load_assignment(course, ROBOT)
    model, mistakes = right_answers(assignment), mistaken_answers(assignment)
    styles, chance = [model, *answer_styles(ROBOT).values()], random.Random(0)
    for number in range(HONEST):
        answers = {
            name: chance.choice(slips) if chance.random() < 0.1 else chance.choice(styles)[name]
            for name, slips in mistakes.items()
            if name in assignment.functions
        }
        notebook = notebook_with(assignment, answers)
        cell_of(notebook, "hand_in")["metadata"]["saved"] = number
        notebook["cells"].append(code_cell("print(X_train.shape)") | {"id": f"cell-{number % 9}"})
        submit(course, ROBOT, f"s{number:02}", notebook)
    return course


@pytest.fixture
def course(honest_class, tmp_path):
    shutil.copytree(honest_class.root, tmp_path / "course", symlinks=True)
    return Course.find(tmp_path / "course")


def edit(course, student, *added, **texts):
    notebook = json.loads(course.notebook("submitted", ROBOT, student).read_bytes())
    for name, text in texts.items():
        cell_of(notebook, name)["source"] = text
    notebook["cells"] += added
    submit(course, ROBOT, student, notebook)


def pairs(course, against=None):
    found = find_pairs(course, load_assignment(course, ROBOT), standings(course, ROBOT), against)
    return {(pair.student, pair.other): pair.words for pair in found.pairs}


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_class_of_honest_similar_answers_gives_an_empty_list(course):
    for student in ("blank-1", "blank-2"):
        submit(course, ROBOT, student, notebook_with(load_assignment(course, ROBOT), {}))
    submit(course, ROBOT, "pdf", {})
    course.notebook("submitted", ROBOT, "pdf").write_text("%PDF-1.7")
    said = run(course.root, "course", "similar", ROBOT, "-o", "pairs.csv").stdout
    assert rows(course.root / "pairs.csv") == [["student", "other", "evidence"]]
    assert "Submissions compared: 32. Pairs: 0." in said and "pdf: " in said
    assert trace_warnings(course, ROBOT, course.students(ROBOT)) == {}


@pytest.mark.parametrize("disguise", [renamed, padded, rewritten])
def test_disguised_code_is_found(course, disguise):
    edit(course, "s03", **OWN_WAY)
    edit(course, "s17", **disguise(OWN_WAY, random.Random(1)))
    assert list(pairs(course)) == [("s03", "s17")]


def test_code_is_found_in_added_cells_and_python_files_unless_a_hint_gives_it(course):
    edit(course, "s03", *map(code_cell, OWN_WAY.values()))
    (course.folder("submitted", ROBOT, "s17") / "mine.py").write_text("\n".join(OWN_WAY.values()))
    assert pairs(course) == {}
    edit(course, "s17", code_cell("from mine import *"))
    assert list(pairs(course)) == [("s03", "s17")]

    source = course.notebook("source", ROBOT)
    notebook = json.loads(source.read_bytes())
    cell_of(notebook, "summary")["source"] = [f"```python\n{c}\n```\n" for c in OWN_WAY.values()]
    source.write_text(json.dumps(notebook))
    assert pairs(course) == {}


def test_code_from_another_assignment_of_the_course_is_no_lead(course):
    for student in ("s03", "s17"):
        edit(course, student, *map(code_cell, OWN_WAY.values()))
    assert list(pairs(course)) == [("s03", "s17")]
    edit_source(course, SMALL, lambda nb: nb["cells"].extend(map(code_cell, OWN_WAY.values())))
    assert pairs(course) == {}


def test_a_cell_id_that_many_were_given_is_no_trace_where_two_rewrote_that_cell(course):
    lesson = load_assignment(course, ROBOT).having("text")[1].released["source"]
    for number in range(8):
        cell = text_cell(lesson if number > 1 else f"Mine, {number}.")
        edit(course, f"s{number:02}", cell | {"metadata": {"id": "kX3-pQz_a9Lm"}})
    assert pairs(course) == {} == trace_warnings(course, ROBOT, ["s00"])


@pytest.mark.parametrize("start, found", [("", [("s03", "s17")]), ("table = ", [])])
def test_long_comments_are_enough_and_a_string_of_data_is_no_comment(course, start, found):
    lines = "\n".join(f"row {n} has the value {n * n} and nothing else" for n in range(6))
    for student in ("s03", "s17"):
        edit(course, student, code_cell(f'{start}"""\n{lines}\n"""'))
    assert list(pairs(course)) == found


def test_an_odd_wrong_answer_is_listed_and_a_plain_slip_is_not(course):
    bare = renamed({"mse_loss": ODD}, random.Random(1))["mse_loss"]
    wrong = {"s01": ODD, "s02": ODD, "s03": bare, "s04": SLIP, "s05": SLIP}
    wrong |= dict.fromkeys(("s06", "s07"), SLIP.replace("** 4)", "** 3)  # why?"))
    for student, code in wrong.items():
        edit(course, student, mse_loss=code, f="def f(X, w):\n    return feature_map(X) @ w")
        edit(
            course,
            student,
            feature_map=right_answers(load_assignment(course, ROBOT))["feature_map"],
        )
    assert list(pairs(course)) == [("s01", "s02")]

    grade(course, ROBOT, students="s0[1-7]")
    before = standings(course, ROBOT)
    found = pairs(course)
    assert list(found) == [("s01", "s02"), ("s01", "s03"), ("s02", "s03"), ("s06", "s07")]
    assert "same wrong result" in found["s01", "s03"] and "rare comment" in found["s01", "s02"]

    page = BeautifulSoup(write_report(course, ROBOT).read_bytes(), "html.parser")
    assert [title.text for title in page.select("#alike h3")] == [" and ".join(p) for p in found]
    left, right = page.select("#alike .pair")[1].select("pre")
    assert (left.text.strip(), right.text.strip()) == (ODD, bare)
    assert [line.text for line in left.select("mark")] == ODD.split("\n")[1:]
    assert not page.select("#alike b") and "lead for a conversation" in page.text
    assert standings(course, ROBOT) == before


def test_traces_of_one_file_are_said_but_not_within_a_group(course):
    shutil.copy(*(course.notebook("submitted", ROBOT, s) for s in ("s00", "s01")))
    edit(course, "s02", hand_in=f'hand_in("{ROBOT}", student_id="AB12")')
    edit(course, "s03", hand_in=f"hand_in('{ROBOT}', ' ab12')")
    for student in ("s04", "s05"):
        edit(course, student, code_cell("") | {"id": "0f8fad5b-d9cb-469f-a165-70867728950e"})
    for student in ("s06", "s07"):
        edit(course, student, code_cell("1") | {"metadata": {"id": "kX3-pQz_a9Lm"}})
    everyone = course.students(ROBOT)
    assert trace_warnings(course, ROBOT, everyone)[HEADING][:-1] == [
        "s00, s01: They handed in the very same file.",
        "s02, s03: The same id is typed in their notebooks: `ab12`.",
        "s04, s05: A cell that they added has the same id, which an editor draws at random.",
        "s06, s07: A cell that they added has the same id, which an editor draws at random.",
    ]
    assert len(trace_warnings(course, ROBOT, ["s03"])[HEADING]) == 2
    assert sorted(pairs(course)) == [("s00", "s01"), ("s02", "s03"), ("s04", "s05"), ("s06", "s07")]

    groups = dict.fromkeys(("s00", "s01"), Receipt(group="A")) | {"s02": Receipt(members=["s03"])}
    with open_gradebook(course) as gradebook, transaction(gradebook) as session:
        write_receipts(session, ROBOT, groups | {"s04": Receipt(group="B")})
    assert sorted(pairs(course)) == [("s04", "s05"), ("s06", "s07")]
    assert len(trace_warnings(course, ROBOT, everyone)[HEADING]) == 3


def test_the_model_answers_are_found_where_few_come_near_them(course):
    assignment, styles = load_assignment(course, ROBOT), [*answer_styles(ROBOT).values()]
    for number in range(HONEST):
        edit(course, f"s{number:02}", **styles[number % 2])
    model = {name: right_answers(assignment)[name] for name in assignment.functions}
    edit(course, "s09", **renamed(model, random.Random(1)))
    assert list(pairs(course)) == [("s09", MODEL)]


@pytest.mark.parametrize(
    "place", sampled([f"submitted/ann/{ROBOT}/x.ipynb", "ann/x.ipynb", "ann.zip"], every=2)
)
def test_an_earlier_class_is_compared_with_this_one_and_not_with_itself(course, tmp_path, place):
    content = json.dumps(notebook_with(load_assignment(course, ROBOT), OWN_WAY))
    earlier = tmp_path / "=2025"
    for path in (earlier / place, earlier / place.replace("ann", "bob")):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr("x.ipynb", content)
    edit(course, "s03", **renamed(OWN_WAY, random.Random(1)))
    run(course.root, "course", "similar", ROBOT, "-o", "pairs.csv", "--against", earlier)
    found = [(row[0], row[1].removesuffix(".zip")) for row in rows(course.root / "pairs.csv")[1:]]
    assert found == [("s03", "'=2025/ann"), ("s03", "'=2025/bob")]


@pytest.mark.parametrize("folder, why", [("helpers", "holds no work"), (".", "holds this class")])
def test_a_folder_that_is_no_earlier_class_is_refused(course, folder, why):
    refused = run(course.root, "course", "similar", ROBOT, "--against", folder, check=False)
    assert refused.returncode == 1 and why in refused.stdout


def test_import_and_both_autograde_commands_name_the_same_file(tmp_path):
    course, download = make_course(tmp_path / "course"), tmp_path / "download"
    download.mkdir()
    for student in ("ann", "bob"):
        content = json.dumps(solved_notebook(course, SMALL))
        (download / f"{student}_{SMALL}.ipynb").write_text(content)
    for command in (
        ("course", "import", SMALL, download),
        ("course", "autograde", SMALL, "--student", "ann"),
        ("nbgrader", "autograde", SMALL),
    ):
        assert "ann, bob: They handed in the very same file." in run(course.root, *command).stdout
