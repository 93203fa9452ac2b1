"""Markdown, mathematics and outputs: what is shown, and what is kept from acting."""

import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from course_kit import sampled
from hypothesis import given, settings
from hypothesis import strategies as st
from pages.class_kit import encoded, live_markup, png

from coursetools.course import Course
from coursetools.rendering import pictures
from coursetools.rendering.render import (
    MOST_FORMATTED_PER_AUTHOR,
    MOST_FORMATTED_PER_CELL,
    Renderer,
)
from coursetools.source.load import load_assignment

COURSE = Course.find(Path(__file__).parent)
NO_PICTURES = Path(__file__).parent


def prose(text, folder=NO_PICTURES, attachments=None):
    return BeautifulSoup(Renderer(folder).prose(text, attachments), "html.parser")


def output(**data):
    bundle = {f"text/{kind}": text for kind, text in data.items()}
    return Renderer(NO_PICTURES).output({"output_type": "display_data", "data": bundle})


@pytest.mark.parametrize("name", sampled(COURSE.assignment_ids(), every=4))
def test_all_the_courses_mathematics_renders(name):
    formulas = 0
    for cell in load_assignment(COURSE, name).having("text", "written", "task"):
        page = prose(cell.source)
        assert not page.select("code[title]"), cell.name
        for code in page.select("code, pre"):
            code.decompose()
        assert not re.search(r"\$|\\[a-zA-Z]", page.text), cell.name
        formulas += len(page.select("math"))
    assert formulas > 10


@pytest.mark.parametrize("name", COURSE.assignment_ids())
def test_exercises_go_by_the_names_in_the_notebook(name):
    assignment = load_assignment(COURSE, name)
    exercises = assignment.exercises
    assert sum(exercise.points for exercise in exercises) == assignment.points
    assert len({exercise.title for exercise in exercises}) == len(exercises)
    for exercise in exercises:
        assert re.match("Exercise|Question|Bonus", exercise.title)
        assert exercise.question


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("So\n$$a\n+ b$$", "a+b"),
        ("$a_1 * b_2 * c$", "a1*b2*c"),
        (r"\\(a<b\\)", "a<b"),
        (r"\begin{align*}a&=b\\c&=d\end{align*}", "a=bc=d"),
        (r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$", "a=bc=d"),
        (r"$\mathbb R \mathcal N \boldsymbol\beta$", "ℝ𝒩𝜷"),
        (r"$\text{<b>x</b>}$", "<b>x</b>"),
        ("| h |\n|---|\n| $|x|$ |", "|x|"),
    ],
)
def test_formulas_are_read_as_jupyterlab_reads_them(typed, shown):
    assert [formula.text for formula in prose(typed).select("math")] == [shown]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"From \$5 to \$6", "From $5 to $6"),
        ("$5 here\n\nand $6 there", "$5 here\nand $6 there"),
        ("`$x$`", "$x$"),
        ("```\n$x$\n```", "$x$"),
        ("    $x<y$", "$x<y$"),
        ("if x<y and y>z then", "if x<y and y>z then"),
        ("if a<b and b>c, <b>then</b>", "if a<b and b>c, then"),
        ("<answer> it overfits", "<answer> it overfits"),
        ("a <script>b", "a <script>b"),
    ],
)
def test_no_word_of_an_answer_is_lost(typed, shown):
    assert prose(typed).text.strip() == shown


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{a",
        r"x^",
        r"\left( x",
        r"\def\a{xx}\def\b{\a\a}\b",
        "x+" * 3000,
        "{" * 900 + "x" + "}" * 900,
        r"\sqrt{" * 60 + "x" + "}" * 60,
    ],
    ids=lambda latex: latex[:12],
)
def test_a_broken_or_enormous_formula_is_shown_as_typed(latex):
    page = prose(f"Before ${latex}$ after $y$")
    assert (page.code.text, page.math.text) == (latex, "y")


def test_a_formula_cannot_take_up_endless_room():
    page = prose(r"$a\hspace{99999em}b\hspace{-50em}c\quad d$")
    assert [space.get("width") for space in page.select("mspace")] == [None, None, "1em"]


def test_long_text_is_shown_whole_but_plain():
    long = "$x$ " * MOST_FORMATTED_PER_CELL
    assert prose(long).pre.text == long
    links = f"[a]: http://{'a' * 9000}\n\n{'[a] ' * 100}"
    assert prose(links).pre.text == links
    assert (
        output(html="<b>x</b>" * MOST_FORMATTED_PER_CELL, plain="a table") == "<pre>a table</pre>"
    )
    renderer, cell = Renderer(NO_PICTURES), "a" * MOST_FORMATTED_PER_CELL
    cells = [renderer.prose(cell) for _ in range(MOST_FORMATTED_PER_AUTHOR // len(cell) + 1)]
    assert (cells[0].strip(), cells[-1]) == (f"<p>{cell}</p>", f"<pre>{cell}</pre>")


def test_deep_nesting_is_flattened():
    assert output(html="<div></x>" * 2000 + "words") == "words"


def test_pictures_come_from_the_submission_alone(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "a b.png").write_bytes(png(3))
    (tmp_path / "work" / "notes.txt").write_text("no picture")
    (tmp_path / "other.png").write_bytes(png(4))
    large = encoded(5) + "A" * MOST_FORMATTED_PER_CELL
    sources = {
        "./a%20b.png": f"data:image/png;base64,{encoded(3)}",
        "attachment:p.png": f"data:image/png;base64,{encoded(6)}",
        f"data:image/png;base64,{large}": f"data:image/png;base64,{large}",
    } | dict.fromkeys(
        ["../other.png", str(tmp_path / "other.png"), "notes.txt", "//127.0.0.1/a.png"],
        pictures.NOT_HANDED_IN,
    )
    text = " ".join(f"![]({source})" for source in sources)
    page = prose(text, tmp_path / "work", {"p.png": {"image/png": encoded(6) + "\n"}})
    assert [image["src"] for image in page.select("img")] == list(sources.values())


def test_one_picture_cannot_be_repeated_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PICTURE_MB", 0.001)
    (tmp_path / "a.png").write_bytes(png(3))
    shown = [image["src"] for image in prose("![](a.png)" * 100, tmp_path).select("img")]
    assert 80 < shown.count(pictures.TOO_MANY) < 100


FRAGMENTS = [
    *re.findall("<[^>]*>", live_markup("http://127.0.0.1")),
    *["$", "$$", "`", "```\n", "\n\n", "![", "](", ")", '"', "<", ">", "<!--", "&#xe000;0&#xe001;"],
    *["<math>", "<mtext>", "<table>", "<svg>", "<img alt='", r"\text{", "}", "\ud800", "\ue000"],
]


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
def test_no_mixture_of_markup_comes_out_live(text):
    for html in (output(markdown=text), output(html=text)):
        # The page's own notice of what it left out has a class.
        html = html.removeprefix('<p class="notice">The notebook has ')
        for tag in BeautifulSoup(html, "html.parser").find_all():
            assert tag.name not in ("script", "style", "link", "meta", "iframe", "input", "svg")
            assert not {"id", "class", "style", "onerror"} & tag.attrs.keys()
            assert tag.get("src", "data:image/").startswith("data:image/")
            assert tag.get("href", "http").startswith("http")
