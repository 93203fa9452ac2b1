"""What is known of an assignment before its class is graded, and holds for every student."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Briefing:
    """What the grader is told before a class: which tests are in doubt, and what is settled.

    The default stands for an assignment whose model answers pass, with nothing settled.
    """

    # The test cells that the model answers fail in this grader: by key, their error.
    failed_by_model: dict[str, str] = field(default_factory=dict)
    # The classic test cells that give the model answers only part of their points, which may be
    # all that they ever give. The run names them, and their scores count.
    partly_passed_by_model: dict[str, str] = field(default_factory=dict)
    # The keys of the test cells that the instructor trusts, whatever the model answers do.
    trusted_tests: frozenset[str] = frozenset()
    # The rewordings that the instructor calls harmless. See `grading.changed_questions`.
    harmless_rewordings: frozenset[str] = frozenset()
    # Whether every worker grades this same work, and nobody will see its pictures.
    is_rehearsal: bool = False
