"""Read what a cell showed when the student last ran it, as saved in their notebook.

Anybody can forge saved outputs, so they may send an answer to a person, and never earn a point.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from coursetools.model import Json


@dataclass(frozen=True)
class SavedRun:
    """The outputs that a student's notebook has saved for one cell.

    The default stands for a cell that was never run, or whose outputs were cleared.
    """

    # In notebook format, with nothing checked.
    outputs: list[Json] = field(default_factory=list)
    is_numbered: bool = False

    @classmethod
    def of(cls, cell: Json) -> "SavedRun":
        outputs = cell.get("outputs")
        return cls(
            [as_mapping(output) for output in outputs] if isinstance(outputs, list) else [],
            # Colab may save no number, and notes the run in the metadata.
            bool(
                cell.get("execution_count") or as_mapping(cell.get("metadata")).get("executionInfo")
            ),
        )

    @property
    def worked(self) -> bool:
        """Tell whether the cell ran to its end."""
        return (self.is_numbered or bool(self.outputs)) and not self.errors

    @property
    def errors(self) -> list[str]:
        """Return the class of each error that the cell ended in."""
        return [as_text(o.get("ename")) for o in self.outputs if o.get("output_type") == "error"]

    def shows(self, error: str) -> bool:
        """Tell whether the outputs name the class of an error such as "ValueError: too large"."""
        name = error.partition(":")[0].rpartition(".")[2]
        return name in self.errors or name in self.text

    @cached_property
    def bundles(self) -> list[Json]:
        """Return each output as a MIME bundle of strings. What was printed is plain text."""
        bundles = (
            as_mapping(output.get("data")) or {"text/plain": output.get("text")}
            for output in self.outputs
            if output.get("output_type") != "error"
        )
        return [{kind: as_text(data) for kind, data in bundle.items()} for bundle in bundles]

    @cached_property
    def text(self) -> str:
        parts = (bundle.get("text/plain", "").rstrip("\n") for bundle in self.bundles)
        return "\n".join(filter(None, parts))

    @property
    def last_value(self) -> str:
        results = [o for o in self.outputs if o.get("output_type") == "execute_result"]
        return SavedRun(results[-1:]).text

    @cached_property
    def pictures(self) -> list[Json]:
        shown = (pictures_in(output.get("data")) for output in self.outputs)
        return list(filter(None, shown))


def pictures_in(bundle: Any) -> Json:
    """Return the pictures of a MIME bundle, by their type."""
    return {
        kind: data if isinstance(data, str) else as_text(data)
        for kind, data in as_mapping(bundle).items()
        if kind.startswith("image/")
    }


def as_text(value: Any) -> str:
    """Join a notebook's text, which may be a list of lines, into one storable string."""
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    # A picture is a long text in ASCII, and searching all of it would be slow.
    return text.replace("\0", "") if text.isascii() else re.sub("[\0\ufeff\ud800-\udfff]", "", text)


def as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
