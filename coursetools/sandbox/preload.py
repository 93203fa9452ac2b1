"""Do once, in the process from which students' processes are forked, what each of them would do."""

import importlib
import sys
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from coursetools.sandbox.shell import SandboxShell
from studentkit.checks.tripwires import Tripwires


class Preload(NamedTuple):
    """What every run of an assignment needs. Students can read it, so it holds nothing secret."""

    # The libraries that the notebooks import.
    modules: list[str]
    # The code of the released cells. It is compiled, and not run.
    cells: list[str]
    # Each `forbid=` list of the tests.
    forbidden: list[tuple[str, ...]]

    def apply(self, shell: SandboxShell) -> None:
        """Prepare all of it. What fails here is left for the notebook, which will report why."""
        for module in self.modules:
            with suppress(Exception):
                importlib.import_module(module)
        if "sklearn" in sys.modules:
            with suppress(Exception):
                _use_scikit_learn()
        for cell in self.cells:
            with suppress(Exception):
                shell.compile.precompile(shell.transform_cell(cell))
        # This comes last, since the forbidden functions are looked for again after any import.
        for names in self.forbidden:
            with Tripwires(names):
                pass


def _use_scikit_learn() -> None:
    """Give scikit-learn its first table, on which it searches all packages for plug-ins."""
    from sklearn.base import BaseEstimator
    from sklearn.utils.validation import validate_data

    validate_data(BaseEstimator(), pd.DataFrame({"x": [0.5]}), pd.Series([0.5]))
