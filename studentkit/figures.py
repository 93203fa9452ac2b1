"""The course's one plot style, and figures as pure functions of plain data.

Because a figure depends on nothing but its arguments, the grader can draw it once for a class.
"""

import base64
import functools
import inspect
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from html import escape
from typing import Any, ParamSpec, TypeVar

import matplotlib
import numpy as np
from cycler import cycler
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure

from studentkit.plain import plain
from studentkit.png import encode

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
BLACK, GREY = "#222222", "#999999"
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED)
DPI = 96

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    # A fixed height spares measuring every tick label to place the title.
    "axes.titley": 1.0,
    "figure.dpi": DPI,
    "font.size": 10,
    "image.cmap": "viridis",
    "legend.edgecolor": "none",
    "legend.fontsize": 9,
    "legend.framealpha": 0.85,
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
    # Fitting each letter to the pixels takes a sixth of the time of drawing, and looks no better.
    "text.hinting": "no_hinting",
}

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Picture:
    """A course figure that is not drawn yet: the name of its function, and the arguments."""

    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def description(self) -> str:
        return (inspect.getdoc(FIGURES[self.name]) or "A figure").splitlines()[0]

    def png(self) -> bytes:
        with (
            matplotlib.rc_context(STYLE),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            return to_png(FIGURES[self.name](*self.args, **self.kwargs))


def to_png(drawing: Figure) -> bytes:
    renderer = _renderer(*FigureCanvasAgg(drawing).get_width_height(), drawing.dpi)
    renderer.clear()
    drawing.draw(renderer)
    return encode(np.asarray(renderer.buffer_rgba()))


@functools.lru_cache(maxsize=16)
def _renderer(width: int, height: int, dpi: float) -> RendererAgg:
    """Return a shared renderer, which remembers the size of each text that it has measured."""
    return RendererAgg(width, height, dpi)


def display_png(png: bytes, description: str, richer: dict[str, Any] | None = None) -> None:
    """Show a picture with its alternative text. A front end that can prefers a `richer` form."""
    bundle = {
        "image/png": base64.b64encode(png).decode(),
        # JupyterLab ignores the metadata, and gives alternative text only to a picture in HTML.
        "text/html": image_tag(png, description),
        "text/plain": description,
    }
    display(bundle | (richer or {}), raw=True, metadata={"image/png": {"alt": description}})


def image_tag(png: bytes, description: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img src="{source}" alt="{escape(description)}" style="max-width:100%">'


def _display(picture: Picture) -> None:
    display_png(picture.png(), picture.description)


def _compute(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return SHARED[name](*args, **kwargs)


FIGURES: dict[str, Callable[..., Figure]] = {}
SHARED: dict[str, Callable[..., Any]] = {}
# A widget, or the grader, puts its own functions here.
show_picture: ContextVar[Callable[[Picture], None]] = ContextVar("show", default=_display)
compute_shared: ContextVar[Callable[..., Any]] = ContextVar("compute", default=_compute)


def figure(draw: Callable[Arguments, Figure]) -> Callable[Arguments, None]:
    """Make a function that builds a Figure from plain data into one that shows it."""
    name = f"{draw.__module__}.{draw.__name__}"
    FIGURES[name] = draw

    @functools.wraps(draw)
    def show(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        show_picture.get()(Picture(name, plain(args), plain(kwargs)))

    return show


def shared(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a slow, pure function of plain data, whose result the grader may reuse for a class."""
    name = f"{function.__module__}.{function.__name__}"
    SHARED[name] = function

    @functools.wraps(function)
    def compute(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return compute_shared.get()(name, plain(args), plain(kwargs))

    return compute


def panels(
    columns: int = 1,
    rows: int = 1,
    *,
    size: tuple[float, float] | None = None,
    top: float = 0.35,
    right: float = 0.2,
    left: float = 0.8,
    gap: tuple[float, float] = (0.85, 0.85),
    **options: Any,
) -> tuple[Figure, Any]:
    """Return a figure and its axes, as from `plt.subplots`.

    All lengths are inches; `size` is per panel.

    Fixed margins take half the time of automatic layout, and hold still under a slider.
    """
    panel_width, panel_height = size or {1: (5.6, 3.2), 2: (3.7, 2.9)}.get(columns, (2.3, 2.3))
    bottom = 0.55
    width = left + columns * panel_width + (columns - 1) * gap[0] + right
    height = bottom + rows * panel_height + (rows - 1) * gap[1] + top
    margins = {
        "left": left / width,
        "right": 1 - right / width,
        "bottom": bottom / height,
        "top": 1 - top / height,
        "wspace": gap[0] / panel_width,
        "hspace": gap[1] / panel_height,
    }
    drawing = Figure(figsize=(width, height))
    return drawing, drawing.subplots(rows, columns, gridspec_kw=margins, **options)


def use_style() -> None:
    matplotlib.rcParams.update(STYLE)
