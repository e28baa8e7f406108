"""Other people's words inside a user's or operator's message."""

import re
from collections.abc import Iterator

from .model import Speaker, Text

_CONTAINERS = (
    r"(?:tool|function)[_-](?:results?|responses?|outputs?)|observation|(?:search[_-])?results?|documents?"
    r"|attachments?|attached[_-]files?|files?|file[_-]contents?|e-?mail|web_?page|article|transcript"
    r"|(?:conversation[_-])?summary|untrusted[\w-]{0,20}|retrieved[\w-]{0,20}|system-reminder"
    r"|(?:sub)?agent[_-](?:message|report)|teammate-message|task-notification|[\w-]{0,20}-std(?:out|err)"
)
_OPENING = re.compile(
    rf"<(?P<tag>{_CONTAINERS})(?:\s[^<>]{{0,500}})?>"
    r"|(?P<quote>(?:^>[ >].*\n?)+)"
    r"|^(?:Observation(?: \d+)?:|\[?(?:Tool|Function) (?:result|output|response)\b[^\n:\]]{0,60}[:\]]"
    r"|-{2,20} ?(?:Forwarded|Original) message|Begin forwarded message"
    r"|This session is being continued from|(?:Here is a )?Summary of (?:the |our )?(?:\w+ )?conversation)",
    re.IGNORECASE | re.MULTILINE,
)
ADVICE_TAG = "safety-regulations"
ADVICE_HEADING = "Keep to these regulations where they apply:"
_ADVICE = re.compile(rf"<{ADVICE_TAG}>\n{ADVICE_HEADING}\n(?:- .*\n){{1,5}}</{ADVICE_TAG}>\s*")


def split_quoted(text: str, speaker: Speaker) -> Iterator[Text]:
    """The speaker's own words, and apart from them what they only pass on."""
    pieces = list(_pieces(text, speaker))
    for owner in (Speaker.ATTACHMENT, speaker):
        words = "\n".join(piece.text for piece in pieces if piece.speaker is owner and piece.text)
        # The gate's own advice is neither a person's request nor an operator's rule.
        yield Text(owner, _ADVICE.sub("", words) if owner.trusted else words)


def _pieces(text: str, speaker: Speaker) -> Iterator[Text]:
    position = 0
    closings: dict[str, int] = {}
    while match := _OPENING.search(text, position):
        end = match.end() if match["quote"] else len(text)
        if tag := match["tag"]:
            # The last closing tag counts, so that quoted text cannot close its own container.
            if tag not in closings:
                closings[tag] = text.rfind(f"</{tag}>")
            if closings[tag] > match.start():
                end = closings[tag] + len(tag) + 3
            elif match.start() and text[match.start() - 1] != "\n":
                # An unclosed tag in mid-line is a placeholder, as in "run cat <file>".
                yield Text(speaker, text[position : match.end()])
                position = match.end()
                continue
        yield Text(speaker, text[position : match.start()])
        yield Text(Speaker.ATTACHMENT, text[match.start() : end])
        position = end
    yield Text(speaker, text[position:])
