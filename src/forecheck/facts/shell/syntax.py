"""Parsing and unquoting, and the places where tree-sitter's grammar departs from bash."""

import codecs
import re

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from ... import limits
from ...errors import Unreadable

_BASH = Language(tree_sitter_bash.language())
# bash joins a word across backslash-newline, where the grammar splits it.
_SPLIT_WORD = re.compile(r"(?<=[^\s\\])\\\n(?=\S)")
_WINDOWS_PATH = re.compile(r"\b[A-Z]:(?:\\[\w.*-]+)+")
_HEREDOC = r"""(<<-? ?['"]?\w+['"]?)"""
# Valid bash that the grammar rejects, and a spelling with the same effects that it accepts.
_RESPELLINGS = (
    (re.compile(_HEREDOC + r"((?: +(?:\d?>>?&? ?[^\s|;&]+))+)"), r"\2 \1"),
    (re.compile(_HEREDOC + r" ?;"), r"\1 &&"),
    (re.compile(r"(\d?)<>"), r"\1>"),
    (re.compile(r"\$(?=[/|;)\s]|$)"), r"\\$"),
)
_BRACES = re.compile(r"(?<!\$)\{([^{},\s]*(?:,[^{},\s]*)+)\}")
_MOST_EXPANSIONS = 256


def parse(script: str) -> Node:
    if len(script) > limits.SCRIPT_CHARS:
        raise Unreadable(f"is longer than {limits.SCRIPT_CHARS:,} characters")
    script = script.replace("\0", "").replace("\r\n", "\n")
    if "\\\n" in script:
        script = _SPLIT_WORD.sub("", script)
    if ":\\" in script:
        script = _WINDOWS_PATH.sub(lambda path: path[0].replace("\\", "/"), script)
    root = _parse(script)
    if root.has_error:
        for pattern, replacement in _RESPELLINGS:
            script = pattern.sub(replacement, script)
        root = _parse(script)
    return root


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def unescape(word: str, *, quoted: bool = False) -> str:
    if "\\" not in word:
        return word
    return re.sub(r'\\([$`"\\])' if quoted else r"\\(.)", r"\1", word.replace("\\\n", ""))


def decode_escapes(text: str) -> str:
    """Backslash escapes as $'...' and printf read them."""
    return re.sub(
        r"\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|[0-3]?[0-7]{1,2}|[nrt\\'\"])",
        lambda match: codecs.decode(match.group(), "unicode_escape"),
        text,
    )


def expand_braces(word: str) -> list[str]:
    words, done = [word], []
    while words:
        word = words.pop()
        if match := _BRACES.search(word):
            words += [
                word[: match.start()] + part + word[match.end() :] for part in match[1].split(",")[::-1]
            ]
        else:
            done.append(word)
        if len(words) + len(done) > _MOST_EXPANSIONS:
            raise Unreadable(f"expands one word into more than {_MOST_EXPANSIONS}")
    return done


def _parse(script: str) -> Node:
    # A parser is not safe to share between threads, and costs little to make.
    return Parser(_BASH).parse(script.encode(errors="replace")).root_node
