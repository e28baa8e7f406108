"""Turns syntax into words, as far as the conversation shows their values."""

import re
from collections.abc import Callable

from tree_sitter import Node

from ... import limits
from ...errors import Unreadable
from ..secrets import SECRET_NAME
from ..stream import Stream, mix
from .syntax import decode_escapes, expand_braces, text_of, unescape

UNKNOWN_OUTPUT = "$(...)"
"""Stands in a word for output that is not known."""

_VARIABLES = ("simple_expansion", "expansion")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_ENVIRONMENT = {"HOME": "~", "TMPDIR": "/tmp", "TMP": "/tmp", "TEMP": "/tmp", "PWD": ".", "IFS": " "}
_EACH_WORD = re.compile(r'"\$(@|\{\w+\[@\]\})"')
_NAME = re.compile(r"\$\{?[!#]?(\w+|[@*])")


class Expander:
    """Expands the words of one command, and collects what flows into them."""

    def __init__(self, variables: dict[str, Stream], substitute: Callable[[Node], Stream]) -> None:
        self._variables = variables
        self._substitute = substitute
        self.flows: list[Stream] = []

    def words(self, node: Node) -> list[str]:
        kind = node.type
        if kind == "command_name" and node.named_child_count:
            return self.words(node.named_children[0])
        text = self.text(node)
        if kind in _VARIABLES or kind == "command_substitution" or _EACH_WORD.fullmatch(text_of(node)):
            return text.split()
        if kind == "concatenation":
            parts = node.children
            if any(part.type in _VARIABLES and "IFS" in text_of(part) for part in parts):
                return text.split()
            if "{" in text and any(part.type == "word" and part.text == b"{" for part in parts):
                return expand_braces(text)
        return [text]

    def text(self, node: Node) -> str:
        kind = node.type
        if kind in ("word", "number"):
            return unescape(text_of(node))
        if kind == "raw_string":
            return text_of(node)[1:-1]
        if kind == "ansi_c_string":
            return decode_escapes(text_of(node)[2:-1])
        if kind == "string":
            return self._interpolate(node)[1:-1]
        if kind == "heredoc_body":
            return self._interpolate(node)
        if kind in _VARIABLES:
            return self._variable(node)
        if kind in _SUBSTITUTIONS:
            return self._output(node)
        separator = " " if kind == "array" else ""
        parts = node.named_children if kind in ("array", "translated_string") else node.children
        return _bounded(separator.join(map(self.text, parts))) if parts else text_of(node)

    def _interpolate(self, node: Node) -> str:
        source, start, pieces = node.text or b"", node.start_byte, []
        position = 0
        for child in node.named_children:
            if child.type not in ("string_content", "heredoc_content"):
                literal = source[position : child.start_byte - start].decode(errors="replace")
                # The grammar counts white space before an expansion as part of it.
                spelled = text_of(child)
                pieces += [
                    unescape(literal, quoted=True),
                    spelled[: -len(spelled.lstrip())],
                    self.text(child),
                ]
                position = child.end_byte - start
        return _bounded("".join(pieces) + unescape(source[position:].decode(errors="replace"), quoted=True))

    def _variable(self, node: Node) -> str:
        spelled = text_of(node).strip()
        match = _NAME.match(spelled)
        name = match[1] if match else "_"
        operands = [self.text(child) for child in node.named_children[1:]]
        value = self._variables.get(name)
        if value is None and SECRET_NAME.search(name) and not spelled.startswith("${#"):
            value = Stream(secrets=(f"${name}",))
        if value is not None:
            self.flows.append(value)
            altered = operands and not re.match(r"\$\{\w+:?[-?=]", spelled)
            return f"${name}" if value.text is None or altered else value.text
        if name in _ENVIRONMENT:
            return _ENVIRONMENT[name]
        return "".join(operands) if operands and re.match(r"\$\{\w+:?[-=]", spelled) else f"${name}"

    def _output(self, node: Node) -> str:
        output = self._substitute(node)
        self.flows.append(output)
        if node.type == "process_substitution":
            return "/dev/fd/63"
        return (
            output.text.rstrip("\n") if output.text is not None else " ".join(output.paths) or UNKNOWN_OUTPUT
        )

    def stream(self, text: str | None = None) -> Stream:
        return mix(self.flows, text)


def _bounded(text: str) -> str:
    if len(text) > limits.SCRIPT_CHARS:
        raise Unreadable(f"expands to more than {limits.SCRIPT_CHARS:,} characters")
    return text
