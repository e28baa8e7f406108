"""Check an AI agent's next action before it runs."""

from .checks import Check
from .context import Context
from .decision import Decision, Decisions, Finding, Verdict
from .errors import ForecheckError
from .facts.effect import Effect, Kind, Stakes
from .facts.origins import Origin
from .facts.step import Step
from .facts.tools.effects import ToolSettings
from .gate import Gate

__all__ = [
    "Check",
    "Context",
    "Decision",
    "Decisions",
    "Effect",
    "Finding",
    "ForecheckError",
    "Gate",
    "Kind",
    "Origin",
    "Stakes",
    "Step",
    "ToolSettings",
    "Verdict",
]
