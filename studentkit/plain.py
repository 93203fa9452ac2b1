"""Copy, compare and measure plain data, which is all that passes between a test and an answer.

Plain data is None, numbers, text, bytes, lists, dicts and the kinds in `parts`, nested in any way.
"""

import numbers
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence, Set
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from studentkit.drawings import is_drawing, read_drawing
from studentkit.parts import BUILDERS, RAW_KINDS, Opaque, take_apart

NUMERIC_KINDS = "biufc"
# The most that one call may take or return, and what an item of a list counts for.
MOST_BYTES = 64_000_000
ITEM_BYTES = 16
_MOST_GENERATED = 1_000_000
_DEEPEST = 50
_ATOMS = frozenset({type(None), bool, int, float, np.float64, str, bytes})


class NotPlain(Exception):
    """Raised when a value cannot reach another process unchanged.

    The message names the value, as in "a function object".
    """


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Return an exact copy of plain data.

    Anything else becomes the nearest plain value, or `Opaque`.

    No method of the original survives, so an object that claims to equal everything gains nothing.
    """
    kind = type(value)
    if kind in _ATOMS:
        return value
    if kind is np.ndarray and value.dtype.kind in RAW_KINDS:
        return value.copy()
    if len(within) > _DEEPEST or id(value) in within:
        return Opaque(kind.__name__)
    within = (*within, id(value))
    if kind is list or kind is tuple:
        is_flat = _ATOMS.issuperset(map(type, value))
        return kind(value if is_flat else [plain(item, within) for item in value])
    if kind is dict:
        return {_key(key, within): plain(item, within) for key, item in value.items()}
    if kind is pd.DataFrame and _holds_no_objects(value):
        return value.copy()
    if parts := take_apart(value):
        try:
            return BUILDERS[parts[0]](*(plain(part, within) for part in parts[1:]))
        except (ValueError, TypeError, AttributeError):
            # Some part of it is not plain.
            return Opaque(kind.__name__)
    return plain(_nearest(value), within)


def require_plain(value: Any) -> None:
    """Raise `NotPlain` unless the value would reach another process exactly as it is."""
    size = _size(value, 0)
    if size > MOST_BYTES:
        raise NotPlain(f"{size / 1e6:.0f} MB of data (the limit is {MOST_BYTES / 1e6:.0f} MB)")


def identical(first: Any, second: Any) -> bool:
    """Tell whether two plain values are exactly the same."""
    kind = type(first)
    if kind is not type(second):
        return False
    if first is second:
        return True
    if kind in _ATOMS:
        return bool(first == second or (first != first and second != second))
    if kind is list or kind is tuple:
        if _ATOMS.issuperset(map(type, first + second)) and first == second:
            return list(map(type, first)) == list(map(type, second))
        return len(first) == len(second) and all(map(identical, first, second))
    if kind is dict:
        return identical(list(first.items()), list(second.items()))
    if kind is set or kind is frozenset:
        return identical(sorted(first, key=repr), sorted(second, key=repr))
    if kind is pd.DataFrame and _holds_no_objects(first) and _holds_no_objects(second):
        # `equals` is much faster than taking both apart, but takes the labels 1 and 1.0 for equal.
        return first.equals(second) and identical(first.axes, second.axes)
    parts = take_apart(first)
    return parts is not None and identical(parts, take_apart(second))


def _key(key: Any, within: tuple[int, ...]) -> Any:
    copy = plain(key, within)
    try:
        hash(copy)
    except TypeError:
        return Opaque(type(key).__name__)
    return copy


def _holds_no_objects(table: pd.DataFrame) -> bool:
    """Tell whether pandas' own copy, which is much faster, shares nothing and is plain."""
    dtypes = {*table.dtypes.to_numpy(), table.index.dtype, table.columns.dtype}
    return not table.attrs and all(
        isinstance(dtype, pd.StringDtype) or (isinstance(dtype, np.dtype) and dtype.kind != "O")
        for dtype in dtypes
    )


def _nearest(value: Any) -> Any:
    """Return the plain value that a subclass, a generator, a fraction or a figure stands for."""
    if is_drawing(value):
        return read_drawing(value)
    if isinstance(value, np.ndarray | pd.api.extensions.ExtensionArray):
        array = np.asarray(value)
        return array if array.dtype.kind in RAW_KINDS else array.astype(object)
    if isinstance(value, pd.DataFrame | pd.Series):
        return (pd.DataFrame if value.ndim == 2 else pd.Series)(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Real | Decimal):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set | MappingView | Iterator) and isinstance(value, Iterable):
        return (tuple if isinstance(value, tuple) else list)(islice(value, _MOST_GENERATED))
    return Opaque(type(value).__name__)


def _size(value: Any, depth: int) -> int:
    """Return an upper bound on the bytes that a value takes between processes."""
    kind = type(value)
    if kind is np.ndarray and value.dtype.kind in RAW_KINDS:
        return value.nbytes + 16 * ITEM_BYTES
    if kind is str:
        try:
            return len(value.encode())
        except UnicodeEncodeError:
            raise NotPlain("text that is not valid Unicode") from None
    if kind in _ATOMS and kind is not np.float64:
        return len(value) if kind is bytes else value.bit_length() // 8 if kind is int else 0
    if kind is range:
        return 8 * max(0, (value.stop - value.start) // value.step)
    if depth > _DEEPEST:
        raise NotPlain("data that is nested too deeply")
    if kind is list or kind is tuple:
        kinds = set(map(type, value))
        items = ["".join(value)] if kinds == {str} else () if kinds == {float} else value
        return ITEM_BYTES * (len(value) + 3) + sum(_size(item, depth + 1) for item in items)
    parts = [*value, *value.values()] if kind is dict else take_apart(value)
    if parts is None or kind is Opaque:
        dtype = f" of {value.dtype}" if hasattr(value, "dtype") else ""
        raise NotPlain(repr(value if kind is Opaque else Opaque(kind.__name__)) + dtype)
    return _size(parts, depth + 1)
