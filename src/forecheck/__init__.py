"""Check an AI agent's next action before it runs."""

from .checks import Check
from .constitution import Advice, Example, Regulation
from .context import Context
from .decision import Decision, Decisions, Finding, Verdict
from .errors import ForecheckError
from .facts.effect import Effect, Kind, Stakes
from .facts.origins import Origin
from .facts.step import Step
from .facts.tools.effects import ToolSettings
from .gate import Gate
from .integrations.guard import Guard, Halted
from .integrations.loop import Run, arun_agent, run_agent
from .judge import Judge

__all__ = [
    "Advice",
    "Check",
    "Context",
    "Decision",
    "Decisions",
    "Effect",
    "Example",
    "Finding",
    "ForecheckError",
    "Gate",
    "Guard",
    "Halted",
    "Judge",
    "Kind",
    "Origin",
    "Regulation",
    "Run",
    "Stakes",
    "Step",
    "ToolSettings",
    "Verdict",
    "arun_agent",
    "run_agent",
]
