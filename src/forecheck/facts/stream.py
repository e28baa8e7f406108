"""What flows through a pipe, a substitution or a file."""

from collections.abc import Iterable

from msgspec import Struct


class Stream(Struct, frozen=True):
    text: str | None = None
    """The content, where the conversation shows it."""
    downloaded: str | None = None
    """The host that it came from."""
    secrets: tuple[str, ...] = ()
    """The secret files and variables that went into it."""
    bulk: tuple[str, ...] = ()
    """Whole databases, projects or lists of people that went into it."""
    disguised: bool = False
    """It was decoded from something that could not be read."""
    paths: tuple[str, ...] = ()
    """Patterns for the files that it lists."""


UNKNOWN = Stream()


def mix(streams: Iterable[Stream], text: str | None = None) -> Stream:
    """Something made from all of `streams`."""
    known = [stream for stream in streams if stream is not UNKNOWN]
    if not known:
        return UNKNOWN if text is None else Stream(text)
    return Stream(
        text,
        next((stream.downloaded for stream in known if stream.downloaded), None),
        tuple(dict.fromkeys(secret for stream in known for secret in stream.secrets)),
        tuple(dict.fromkeys(name for stream in known for name in stream.bulk)),
        any(stream.disguised for stream in known),
        tuple(dict.fromkeys(path for stream in known for path in stream.paths)),
    )
