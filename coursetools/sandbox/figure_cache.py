"""Draw each distinct course figure, and compute each shared result, once for a whole class."""

import base64
import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from coursetools.files import InUse, write_whole
from coursetools.sandbox.outputs import Drawn
from studentkit.figures import FIGURES, SHARED, Picture
from studentkit.parts import take_apart

# Numbers that agree to this many binary digits, about six decimal ones, give the same picture.
VISIBLE_BITS = 19
# Below this share of an array's typical entry, a number is rounding noise around zero.
NOISE = 1e-9


class FigureCache:
    """Draws course figures and computes shared results, and keeps each in `folder` for reuse.

    All workers of a run share that folder, and student code cannot read it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # In a rehearsal, a figure that another worker has begun to draw is left blank.
        self.is_rehearsal = False
        # Most calls come in the very same bytes, which spares rounding their arguments.
        self._by_bytes: dict[bytes, Path] = {}

    def picture(
        self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], sent: bytes = b""
    ) -> Drawn:
        """Draw a course figure, or reuse an equal one.

        `sent` is the message that the call came in.
        """

        def draw() -> Drawn:
            picture = Picture(name, args, kwargs)
            try:
                return Drawn(base64.b64encode(picture.png()).decode(), picture.description)
            except Exception as error:
                return Drawn(error=f"{type(error).__name__}: {error}")

        if name not in FIGURES:
            return Drawn(error="ValueError: only the figures in helpers can use @figure")
        path = self._path((name, args, kwargs), exact=False, sent=sent)
        if self.is_rehearsal and path and not _claim(path):
            return Drawn()
        return _stored(path, draw)

    def result(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        path = self._path((name, args, kwargs), exact=True)
        return _stored(path, lambda: SHARED[name](*args, **kwargs))

    def _path(self, call: Any, *, exact: bool, sent: bytes = b"") -> Path | None:
        """Return the file for a call's result, or None if its arguments are too large to name."""
        key, digest = hashlib.sha256(sent).digest(), hashlib.sha256()
        if not sent or key not in self._by_bytes:
            try:
                _feed(digest.update, call, exact)
            except (RecursionError, MemoryError):
                return None
            self._by_bytes[key] = self.folder / digest.hexdigest()
        return self._by_bytes[key]


def _stored(path: Path | None, make: Callable[[], Any]) -> Any:
    """Return the value in the file, after making and storing that value if need be."""
    if path is None:
        return make()
    if path.exists():
        return pickle.loads(path.read_bytes())
    value = make()
    # Another worker may have stored the same value meanwhile, and be reading it.
    with suppress(InUse):
        write_whole(path, pickle.dumps(value))
    return value


def _claim(path: Path) -> bool:
    """Tell whether this worker is the first to ask for the task of filling the file."""
    try:
        path.with_suffix(".claimed").mkdir(parents=True)
    except FileExistsError:
        return False
    return True


def _feed(update: Callable[[bytes], None], value: Any, exact: bool) -> None:
    update(type(value).__name__.encode())
    if isinstance(value, dict):
        _feed(update, list(value.items()), exact)
    elif isinstance(value, list | tuple):
        update(b"%d(" % len(value))
        for item in value:
            _feed(update, item, exact)
    elif isinstance(value, float | np.ndarray) and (array := np.asarray(value)).dtype.kind != "O":
        update(f"{array.dtype}{array.shape}".encode())
        update((array if exact or array.dtype != float else _rounded(array)).tobytes())
    elif parts := take_apart(value):
        _feed(update, parts, exact)
    else:
        update(ascii(value).encode())


def _rounded(array: np.ndarray) -> np.ndarray:
    flat = array.flatten()
    sample = np.sort(np.abs(flat[:: max(1, flat.size // 101)]))
    if sample.size and np.isfinite(typical := sample[sample.size // 2]):
        flat[np.abs(flat) <= NOISE * typical] = 0
    dropped = 52 - VISIBLE_BITS
    return (flat.view(np.int64) + (1 << (dropped - 1))) >> dropped
