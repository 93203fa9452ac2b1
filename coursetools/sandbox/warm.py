"""Load the libraries once, in the process from which all others are forked."""

import gc
import importlib
import pkgutil
from pathlib import Path

# These variables keep the numerical libraries from starting threads of their own.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# What such a process must be started with.
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # Landlock misses threads that already run, and each core has a worker anyway.
    **ONE_THREAD,
    # Each thread's own heap would take 64 MB of the memory limit.
    "MALLOC_ARENA_MAX": "1",
    "MPLBACKEND": "agg",
}
# What each assignment's first cell imports.
LIBRARIES = (
    "matplotlib.pyplot",
    "scipy.integrate",
    "scipy.linalg",
    "scipy.spatial.distance",
    "scipy.special",
    "scipy.stats",
)


def warm_up(*more_modules: str) -> Path:
    """Import and exercise the libraries. Returns the folder of `helpers`."""
    gc.disable()
    import helpers
    from studentkit import figures

    for name in (*LIBRARIES, *more_modules):
        importlib.import_module(name)
    for module in pkgutil.walk_packages(helpers.__path__, "helpers."):
        importlib.import_module(module.name)
    drawing, axes = figures.panels()
    axes.plot([0, 1], label="warm")
    axes.legend()
    figures.to_png(drawing)
    gc.freeze()
    gc.enable()
    return Path(helpers.__path__[0])
