"""Errors for misuse. A refusal is a `Decision`, never an exception."""


class ForecheckError(Exception):
    """A configuration or an input file cannot be used. The message names the place and the cause."""


class BadSetting(ForecheckError):
    """A name in one of the gate's settings is wrong. With a configuration file, the line is added."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


class Unreadable(ForecheckError):
    """Part of a conversation cannot be read. The gate turns this into a decision."""
