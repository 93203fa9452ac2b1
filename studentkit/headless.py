"""The IPython shell that runs a notebook's cells with nobody watching.

The grader, the hand-in check and a release's previews all use it, so a cell behaves alike in each.
It must also work with the IPython 7.34 that Colab has.
"""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from types import CodeType
from typing import Any, Self

from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

# For the shell's process. Without UTF-8, printing a tick would be an error on Windows.
ENVIRONMENT = {"MPLBACKEND": "agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
# These change a live session or the installation, and mean nothing here.
_IGNORED_MAGICS = "matplotlib pip conda mamba uv autoreload aimport pdb debug"
# Whatever IPython might rewrite: magics, shell commands, help, prompts, an indented start.
_MAY_NOT_BE_PYTHON = re.compile(
    r"\A\n*[^\S\n]|^\s*([%!?,;/]|>>>|\.\.\.)|In \[|=\s*[%!]|\?\s*$", re.M
)


class _QuickTransformer(TransformerManager):
    """Turns a cell into Python. A cell that plainly is Python skips IPython's slow rewriting."""

    def transform_cell(self, cell: str) -> str:
        if _MAY_NOT_BE_PYTHON.search(cell):
            return super().transform_cell(cell)
        return cell.lstrip("\n").removesuffix("\n") + "\n"


class HeadlessShell(InteractiveShell):
    """Runs a cell as a kernel does, but skips `!` commands, `exit()` and magics such as `%pip`.

        shell = HeadlessShell.start()
        shell.after_statement = lambda: print(shell.user_ns.get("x"))
        shell.run_cell("x = 1; x = 2")  # prints 1, then 2

    `before_statement` and `after_statement` are called around each top-level statement of a cell.
    """

    before_statement: Callable[[CodeType], None]
    after_statement: Callable[[], None]

    @classmethod
    def start(cls, **options: Any) -> Self:
        """Make the one shell of this process. The options are those of `InteractiveShell`."""
        # Not at the top, since commands that only need ENVIRONMENT would start slowly.
        import matplotlib.pyplot as plt

        shell = cls.instance(config=Config({"HistoryManager": {"enabled": False}}), **options)
        shell.input_transformer_manager = _QuickTransformer()
        shell.before_statement = shell.after_statement = shell._nothing
        for name in _IGNORED_MAGICS.split():
            shell.register_magic_function(shell._nothing, "line", name)
        shell.extension_manager.loaded.add("autoreload")
        # There is no screen, so `matplotlib.use("TkAgg")` is skipped as `%matplotlib` is.
        plt.switch_backend("agg")
        plt.switch_backend = shell._nothing
        return shell

    async def run_code(self, code: CodeType, *args: Any, **kwargs: Any) -> bool:
        self.before_statement(code)
        try:
            return await super().run_code(code, *args, **kwargs)
        finally:
            self.after_statement()

    def should_run_async(self, text: str, **options: Any) -> bool:
        return ("await" in text or "async" in text) and super().should_run_async(text, **options)

    def system(self, command: str, *_: Any, **__: Any) -> None:
        """Skip `!command`, and say so."""
        print(f"Shell commands are not run during grading: {command}")

    def getoutput(self, command: str, *_: Any, **__: Any) -> None:
        """Skip `lines = !command` in the same way."""
        self.system(command)

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        """Keep the backend, so that `%pylab` only imports its names."""
        return None, "agg"

    def _nothing(self, *_: Any, **__: Any) -> None:
        """Do nothing. There is no window or session, and nobody looks up an old error."""

    _format_exception_for_storage = ask_exit = enable_gui = _nothing

    def _tee(self, channel: str) -> AbstractContextManager[None]:
        """Keep no copy of what is printed. IPython 9 would hold all of it in memory."""
        return nullcontext()
