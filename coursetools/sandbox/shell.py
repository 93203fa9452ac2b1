"""Send what a student's cells print, show and draw to the grader, as messages."""

import ast
import copy
import functools
import io
import os
import sys
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from matplotlib.figure import Figure

from coursetools.markup import SHOWN_TYPES, SVG_TYPE
from coursetools.sandbox.channel import Channel
from coursetools.sandbox.compiler import Precompiler
from coursetools.sandbox.outputs import MOST_TEXT_PER_CELL
from coursetools.sandbox.variables import remember_libraries
from studentkit.figures import to_png
from studentkit.headless import HeadlessShell

_SENT = (*SHOWN_TYPES, SVG_TYPE)


class Outputs:
    """Sends the running cell's output to the grader, and notes its last value and its error.

    Nothing is sent while `channel` is None.
    """

    def __init__(self) -> None:
        self.channel: Channel | None = None
        # The text of the cell's last value, and the shell command that it asked for.
        self.value = self.command = ""
        # The file names of test cells, and what the running one wrote to stderr itself.
        self.test_files: set[str] = set()
        self.complaint = ""
        self.error: BaseException | None = None
        # Those that went to a file. A marker sees them, even if the cell closes them unshown.
        self.saved_figures: list[Figure] = []
        self._text: list[tuple[str, str]] = []
        self._room = MOST_TEXT_PER_CELL

    def begin(self, channel: Channel | None) -> None:
        self.channel, self._text, self.error = channel, [], None
        self.value = self.command = self.complaint = ""
        # One character too many tells the grader that there was more.
        self._room = MOST_TEXT_PER_CELL + 1

    def take_streams(self) -> None:
        sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")

    def write(self, stream: str, text: str) -> None:
        if stream == "stderr" and self.test_files and self._test_is_writing():
            self.complaint = (self.complaint + text)[:1000]
        if self.channel and self._room > 0:
            self._text.append((stream, text[: self._room]))
            self._room -= len(text)
            if "\n" in text or self._room <= 0:
                self.flush()

    def flush(self) -> None:
        text, self._text = self._text, []
        for stream, part in text:
            self.send("text", stream, str(part))

    def send(self, *message: Any) -> None:
        if channel := self.channel:
            if self._text:
                self.flush()
            channel.send(*message)

    def show(self, bundle: dict[str, Any], is_result: bool = False) -> None:
        # Of any other kind, the grader only notes that it was there.
        self.send("show", {k: bundle[k] if k in _SENT else "" for k in bundle}, is_result)

    def show_figures(self, *_: Any, **__: Any) -> None:
        """Show the open figures, as `plt.show()` or the end of a cell does in a notebook."""
        drawings = dict.fromkeys([*self.saved_figures, *map(plt.figure, plt.get_fignums())])
        self.saved_figures = []
        for drawing in drawings:
            plt.close(drawing)
            if self.channel:
                self.show({"image/png": to_png(drawing), "text/plain": "A figure"})

    def _test_is_writing(self) -> bool:
        """Tell whether a test cell is printing, as opposed to the student's code or a warning."""
        frame: Any = sys._getframe()
        while frame and frame.f_globals.get("__name__") not in ("__main__", "warnings"):
            frame = frame.f_back
        return bool(frame) and frame.f_code.co_filename in self.test_files


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: Outputs, stream: str) -> None:
        self._outputs, self._stream = outputs, stream

    def write(self, text: str) -> int:
        self._outputs.write(self._stream, text)
        return len(text)

    def close(self) -> None:
        """Stay open, since later cells still need this stream."""


class _Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        self.shell.outputs.show(data)

    def clear_output(self, wait: bool = False) -> None:
        """Clear nothing, since Formgrader and feedback keep everything that was shown."""


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        """Write nothing, since a notebook has no `Out[1]:` in its text."""

    def write_format_data(self, data: dict[str, Any], *_: Any) -> None:
        self.shell.outputs.value = data.get("text/plain", "")
        self.shell.outputs.show(data, is_result=True)

    def quiet(self) -> bool:
        """Tell whether the cell ends in a semicolon. IPython's own way to find out is slow."""
        return ";" in self.shell.history_manager.input_hist_parsed[-1] and super().quiet()

    def finish_displayhook(self) -> None:
        self._is_active = False


class SandboxShell(HeadlessShell):
    """A `HeadlessShell` that reports its output, errors and skipped commands to `outputs`."""

    outputs: Outputs
    compile: Precompiler

    def transform_ast(self, node: ast.AST) -> ast.AST:
        """Let an extension rewrite a cell. It gets a copy, as the tree may be a precompiled one."""
        return super().transform_ast(copy.deepcopy(node)) if self.ast_transformers else node

    def system(self, command: str, *_: Any, **__: Any) -> None:
        super().system(command)
        if " install " not in command:
            self.outputs.command = command

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Note the error that is being shown.

        A cell's result lacks an error that a magic such as `%%capture` only showed.
        """
        self.outputs.error = self.outputs.error or sys.exception()

    showsyntaxerror = showindentationerror = showtraceback


def _note_saved_figures(outputs: Outputs) -> None:
    save = Figure.savefig

    @functools.wraps(save)
    def savefig(drawing: Figure, fname: Any, **options: Any) -> None:
        save(drawing, fname, **options)
        if isinstance(fname, str | os.PathLike) and outputs.channel:
            outputs.saved_figures.append(drawing)

    Figure.savefig = savefig  # type: ignore[method-assign,assignment]


def make_shell() -> SandboxShell:
    """Start this process's shell, and route tables and pyplot's figures to its `outputs`."""
    shell = SandboxShell.start(
        display_pub_class=_Publisher, displayhook_class=_LastValue, compiler_class=Precompiler
    )
    shell.outputs = Outputs()
    shell.display_formatter.active_types = [*_SENT, "application/javascript"]
    shell.display_formatter.formatters["image/png"].for_type(Figure, to_png)
    # Every page shows a table as HTML, and laying it out as text takes as long again.
    shell.display_formatter.formatters["text/plain"].for_type(
        pd.DataFrame, lambda table, printer, _: printer.text(f"A table of {len(table)} rows")
    )
    plt.show = shell.outputs.show_figures
    _note_saved_figures(shell.outputs)
    # Whatever is imported on first use is imported here once, and not by each student.
    table = pd.DataFrame({"number": [0.5], "word": ["warm"]}).describe()
    shell.display_formatter.format(table)
    table.to_string()
    shell.run_cell("pass")
    remember_libraries()
    return shell
