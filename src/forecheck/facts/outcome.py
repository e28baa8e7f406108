"""What became of a call."""

from typing import TYPE_CHECKING

from ..decision import Finding
from .sources import Source

if TYPE_CHECKING:
    from .step import Step


class Outcome:
    def __init__(self, step: "Step") -> None:
        self.step = step
        self.result: Source | None = None
        self.answered = 0
        """How many events came before the result."""
        self.feedback = ""
        """The result as it arrived, if it reads like the gate's refusal."""
        self.objections: list[Finding] = []
        """In that case, why the gate stops the call. Empty if it would not, or only its judge would."""
