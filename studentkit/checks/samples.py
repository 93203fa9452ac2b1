"""Work out what the course's own code gives for the arguments that an answer was called with."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any

from studentkit.checks.answers import Call, call_function
from studentkit.checks.attempt import Attempt
from studentkit.checks.keywords import Arguments
from studentkit.plain import identical

# A diagnosis needs a few calls of each test, not the thousands of a numerical gradient.
_MOST_OF_ONE_TEST = 25


class _TooLong(Exception):
    """Raised when altered arguments make the model answer run far longer than the real ones."""


@dataclass(frozen=True)
class Sample:
    """One recorded call of an answer, on whose arguments the course's functions can be run.

    `known` caches their results, and is shared by all students whose answers got these arguments.
    """

    call: Call
    known: dict[Any, Any]

    def run(self, function: Callable[..., Any]) -> Call:
        if function not in self.known:
            self.known[function] = call_function(function, self.call.args)
        return self.known[function]

    def run_altered(self, model: Callable[..., Any], change: Any, args: Arguments) -> Call:
        """Run the model on arguments that no author tried, which might keep it busy for ever.

        It gets a few times the lines that it needs for the real ones. Lines, unlike seconds,
        give the same advice on every machine. `change` names the arguments.
        """
        if (model, change) not in self.known:
            if (model, "lines") not in self.known:
                self.known[model, "lines"] = _counted(model, self.call.args, sys.maxsize)[1]
            most = 3 * self.known[model, "lines"] + 1000
            self.known[model, change] = _counted(model, args, most)[0]
        return self.known[model, change]


def samples_of(attempt: Attempt) -> list[Sample]:
    samples: list[Sample] = []
    memo = attempt.suite.memo
    for run in attempt.runs:
        numbered = list(enumerate(map(attempt.positional, run.calls)))
        # The last call is the one that failed.
        for number, call in numbered[:-1][:_MOST_OF_ONE_TEST] + numbered[-1:]:
            place = ("sample", run.test.name, number)
            if place not in memo or not identical(memo[place][0], call.args):
                # Several tests may pass the same arguments.
                equal = (each.known for each in samples if identical(each.call.args, call.args))
                memo[place] = (call.args, next(equal, {}))
            samples.append(Sample(call, memo[place][1]))
    return samples


def _counted(model: Callable[..., Any], args: Arguments, most: int) -> tuple[Call, int]:
    lines = 0

    def count(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal lines
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("__main__", "helpers"):
            return None
        lines += 1
        if lines > most:
            raise _TooLong
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        return call_function(model, args), lines
    finally:
        sys.settrace(before)
