"""Regulations: advice before the agent plans, and inspection of what it proposes."""

from .advice import Advice, advise
from .book import Book
from .inspector import Inspection, inspect
from .regulation import Example, Pack, Regulation

__all__ = ["Advice", "Book", "Example", "Inspection", "Pack", "Regulation", "advise", "inspect"]
