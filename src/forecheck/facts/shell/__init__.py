"""The effects of a shell command. Nothing is ever executed."""

from .interpreter import Interpreter

__all__ = ["Interpreter"]
