"""Errors for misuse. A refusal is a `Decision`, never an exception."""


class ForecheckError(Exception):
    """A configuration or an input file cannot be used. The message names the place and the cause."""


class Unreadable(ForecheckError):
    """Part of a conversation cannot be read. The gate turns this into a decision."""
