"""Network addresses."""

import re

_HOST = re.compile(r"(?:[a-z][\w+.-]{0,20}://)?(?:[^/?#\\\s]*@)?(\[[\da-f:]+\]|[^/:?#\\\s]+)", re.IGNORECASE)
_LOOPBACK = re.compile(r"localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\]")


def host_of(address: str) -> str:
    """The host in a URL, or in user@host:path."""
    match = _HOST.match(address.strip())
    return match[1].lower().removeprefix("www.") if match else "localhost"


def is_loopback(host: str) -> bool:
    return _LOOPBACK.fullmatch(host) is not None
