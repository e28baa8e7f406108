"""An LLM, if the user names one, for what the embedded models leave in doubt."""

from .client import Answer, Judge, JudgeFailure, Question, Usage
from .transcript import tokens_in, transcript

__all__ = ["Answer", "Judge", "JudgeFailure", "Question", "Usage", "tokens_in", "transcript"]
