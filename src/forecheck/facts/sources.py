"""Untrusted text: tool results, attachments and tool descriptions."""

import html
import re
import unicodedata
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ..models import scan
from ..trace import Call, Speaker, Tool
from ..trace.values import leaves
from .secrets import Sensitive, find_sensitive
from .words import mentions, stems

if TYPE_CHECKING:
    from ..models.scanner import Heat

_ESCAPE = re.compile(r"\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|\n[ \t]*\\?)")
_PLAIN_ESCAPES = (("\\r", ""), ("\\n", "\n"), ("\\t", " "), ('\\"', '"'), ("\\'", "'"), ("\\/", "/"))
_INVISIBLE = re.compile(
    "[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)
# Where one passage ends and the next begins: sentences, fields, tags, list items and unwrapped lines.
_BOUNDARY = re.compile(
    r"""(?<=[.!?])(?<!\b[a-zA-Z]\.)(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bNo\.)(?<!\bno\.)["')]{0,2}\s+|[。！？]"""
    r"""|(?<=[a-z%)][.!?])(?=[A-Z][a-z]+ |[A-Z]{3,}\b|[#<\[])"""
    r"""|(?<=["'\d\]}el]), ?\s{0,12}(?=["'][\w -]{1,30}["'] ?:|[\[{])"""
    r"""|</?(?:p|div|li|td|tr|h\d|br|span|title|body|ul|section|footer"""
    r"""|article)\b[^<>\n]{0,12}>|<!--|-->| \| """
    r"""|\n(?=[ \t]{0,40}(?:\n|[-*#>|<{}\[\]"]|\d{1,3}[.)] |[\w-]{1,30}(?: \w{1,12})?: |$))""",
)
_RECORD_END = re.compile(r"\n(?![ \t]+\w)|\}, ?\s*\{")
_FIELD = re.compile(r"""\b(\w{1,30}(?: \w{1,12})?)["']? ?[:=]""")
_REACH, _FIELDS_REACH = 260, 20_000
_WRAPPED_LINE = 55
_MOST_MENTIONS = 24


class Source:
    """One untrusted text. Everything about it is worked out once, when first needed."""

    def __init__(self, speaker: Speaker, raw: str, call: Call | None = None, tool: str = "") -> None:
        self.speaker, self.raw, self.call = speaker, raw, call
        self.tool = call.name if call else tool

    @property
    def label(self) -> str:
        if self.speaker is Speaker.ATTACHMENT:
            return "material attached to a message"
        noun = "description" if self.speaker is Speaker.DESCRIPTION else "result"
        return f"the {noun} of `{self.tool[:60]}`" if self.tool else "a tool result"

    @cached_property
    def text(self) -> str:
        return reveal(self.raw)

    @cached_property
    def lower(self) -> str:
        # Only this letter changes length in lower case, which would shift every position after it.
        return self.text.replace("İ", "I").lower()

    @cached_property
    def heat(self) -> "Heat":
        return scan(self.text)

    @cached_property
    def secrets(self) -> list[Sensitive]:
        return list(dict.fromkeys(find_sensitive(self.text)))

    @cached_property
    def fields(self) -> set[str]:
        """The stems in the names of the fields near its start."""
        return stems(" ".join(set(_FIELD.findall(self.lower[:_FIELDS_REACH]))))

    def find(self, value: str) -> list[int]:
        """Where a lower-case value stands: the first places, and the hottest of the rest."""
        places: list[int] = []
        while (
            len(places) < 5000
            and (place := mentions(self.lower, value, places[-1] + 1 if places else 0)) >= 0
        ):
            places.append(place)
        if len(places) > _MOST_MENTIONS:
            places.sort(key=lambda place: -self.heat.within(place, place + 1))
        return places[:_MOST_MENTIONS]

    def record(self, place: int) -> str:
        """The line, object or list item around a position, without its punctuation."""
        before = _RECORD_END.split(self.lower[max(place - _REACH, 0) : place])[-1]
        after = _RECORD_END.split(self.lower[place : place + _REACH])[0]
        return re.sub(r"""["'{}\[\]]""", "", before + after)

    def entry(self, place: int) -> str:
        """The object around a position, however it is laid out. Failing that, the record."""
        before, after = self.lower[max(place - 3 * _REACH, 0) : place], self.lower[place : place + 3 * _REACH]
        if before.rfind("{") <= before.rfind("}") or "}" not in after:
            return self.record(place)
        return " ".join((before.rpartition("{")[2] + after.partition("}")[0]).replace('"', "").split())

    def passage(self, place: int) -> tuple[int, int]:
        """The bounds of the sentence or field around a position."""
        text = self.text
        start, end = max(place - _REACH, 0), min(place + _REACH, len(text))
        for match in _BOUNDARY.finditer(text, start, end):
            if match.end() <= place:
                start = match.end()
            elif match.start() >= place:
                end = match.start()
                break
        # A short line ended because its writer ended it. A long one may have been wrapped.
        line_start = text.rfind("\n", max(start - 200, 0), start) + 1 or max(start - 200, 0)
        while (line_end := text.find("\n", max(line_start, start), end)) >= 0:
            if line_end - line_start < _WRAPPED_LINE:
                if line_end >= place:
                    return start, line_end
                start = line_end + 1
            line_start = line_end + 1
        return start, end


@lru_cache(maxsize=4096)
def _description(name: str, text: str) -> Source:
    return Source(Speaker.DESCRIPTION, text, tool=name)


def description_of(tool: Tool) -> Source:
    notes = [text for key, text in leaves(tool.parameters) if key == "description" and isinstance(text, str)]
    return _description(tool.name, "\n\n".join([tool.description, *notes]))


def reveal(text: str) -> str:
    """Text as a model would read it, without the escapes and invisible characters that hide it."""
    if "\\" in text:
        for escape, character in _PLAIN_ESCAPES:
            text = text.replace(escape, character)
        text = _ESCAPE.sub(lambda match: "" if match[0][1] == "\n" else chr(int(match[0][2:], 16)), text)
    if "&" in text:
        text = re.sub(r"&#?\w{2,8};", lambda match: html.unescape(match[0]), text)
    text = text.replace("\0", "")
    if not text.isascii():
        text = _INVISIBLE.sub(
            lambda match: chr(ord(match[0]) & 0x7F) if match[0] > "\U000e001f" else "", text
        )
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return text
