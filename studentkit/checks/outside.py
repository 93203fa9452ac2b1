"""Find the data that a function takes from the notebook around it, and not from its arguments.

What is found here goes into advice, and never into a score.
"""

import dis
import inspect
import linecache
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

_DATA = (int, float, np.number, np.ndarray, pd.Series, pd.DataFrame)


def outside_variable(function: Callable[..., Any]) -> str:
    """Return the name of a number, array or table that the function reads from another cell."""
    if not inspect.isfunction(function):
        return ""
    variables = function.__globals__
    for code in _with_inner(function.__code__):
        # `co_names` has attributes too. It is asked first, since reading the instructions is slow.
        data = [name for name in code.co_names if isinstance(variables.get(name), _DATA)]
        for name in _global_names(code) if data else ():
            if name in data and not _is_set_beside(function, name):
                return name
    return ""


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


@lru_cache(maxsize=256)
def _global_names(code: CodeType) -> list[str]:
    return [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]


def _is_set_beside(function: Callable[..., Any], name: str) -> bool:
    """Tell whether the function's own cell assigns the name, as it would a constant."""
    lines = linecache.getlines(function.__code__.co_filename)
    return any(re.match(rf"(\w+, *)*{name}(, *\w+)* *=", line) for line in lines)
