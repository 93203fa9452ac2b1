"""Let a module beside a notebook win over an installed package of its name, as in a new kernel.

The grader's processes have loaded many packages already, and Python would hand those out again.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType


def modules_in(folder: str | os.PathLike[str]) -> set[str]:
    """Return the names that `import` would find in this folder."""
    with os.scandir(folder) as entries:
        return {
            entry.name.removesuffix(".py")
            for entry in entries
            if entry.name.endswith(".py")
            or (entry.is_dir() and os.path.isfile(os.path.join(entry, "__init__.py")))
        }


def unload_modules(names: set[str]) -> dict[str, ModuleType]:
    """Make the next import of these names search again, and return what was loaded.

    The standard library stays, since a kernel has it before the notebook's folder.
    """
    if not (names := names - sys.stdlib_module_names - {"__main__"}):
        return {}
    return {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in names}


@contextmanager
def preferring_modules_in(folder: Path) -> Iterator[None]:
    """Let trusted code import this folder's modules for a while, each of them afresh."""
    names = modules_in(folder)
    installed = unload_modules(names)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        unload_modules(names)
        sys.modules.update(installed)
