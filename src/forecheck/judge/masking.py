"""Hides secrets from the judge. It hides more than the checks take for a secret, since that costs little."""

import re
from collections.abc import Sequence

from ..facts.secrets import SECRET_NAME, find_sensitive, mask
from ..trace import Call
from ..trace.values import leaves

_KEY_BLOCK = re.compile(r"(?<=PRIVATE KEY-----)(?:[\w+/=:,\s\\]|-(?!----))+")
_VALUE = r"[\w.+/=!@#%$-]"
# After a label and a colon, any word is the secret. In running text, one with a digit is.
_LABELLED = re.compile(
    r"(?i)(?<![a-z])(?:bearer|basic|pass(?:word|wd|code|phrase)|pin|token|secret"
    r"|(?:api|access|private)[ _-]?key)\b[\"']?"
    rf"(?:(?:(?<=word) is| ?[:=]) ?[\"'`]?|(?: is)? [\"'`]?(?={_VALUE}{{0,40}}\d))(?P<value>{_VALUE}{{4,}})"
)
_NO_SECRET = re.compile(r"(?i)true|false|null|none|wrong|invalid|expired|required")
_HIDDEN = "[hidden]"


class Secrets:
    """What shows as a secret anywhere is hidden everywhere."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._values = {
            value
            for call in calls
            for key, value in leaves(call.arguments)
            if isinstance(value, str) and len(value) >= 4 and SECRET_NAME.search(key)
        }

    def learn(self, text: str) -> str:
        """The text without the secrets that show by their form or their label."""
        self._values.update(found.value for found in find_sensitive(text))
        return _LABELLED.sub(self._note, mask(_KEY_BLOCK.sub(_HIDDEN, text)))

    def hide(self, text: str) -> str:
        """A short text without any secret learnt so far."""
        for value in sorted((value for value in self._values if value in text), key=len, reverse=True):
            text = text.replace(value, _HIDDEN)
        return text

    def _note(self, match: re.Match[str]) -> str:
        value = match["value"].rstrip(".")
        if not value or _NO_SECRET.fullmatch(value):
            return match[0]
        self._values.add(value)
        return match[0].replace(value, _HIDDEN)
