"""Walks a script's syntax tree, and hands each command to the handler that knows its program."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from tree_sitter import Node

from ... import limits
from ...errors import Unreadable
from .. import network
from ..effect import Stakes, unreadable
from ..machine import Machine
from ..stream import UNKNOWN, Stream, mix
from . import databases, files, filters, git, permissions, transfers, wrappers  # noqa: F401 (they register handlers)
from .command import HANDLERS, Command
from .expansion import Expander
from .scripts import run_program
from .syntax import parse, text_of

_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_BRANCHES = ("if_statement", "case_statement", "while_statement", "list")
_VERSION = re.compile(r"(?<=python)[\d.]+$|(?<=pip)[\d.]+$|\.exe$|(?<=mkfs)\..*")
_BACKTICKS = re.compile(r"(?<!\\)`([^`]+)`")


class Interpreter:
    """Follows every branch of a script, since any of them may be taken."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._variables: dict[str, Stream] = {}
        self._functions: dict[str, Node] = {}
        self._uncalled: list[str] = []
        self._depth = 0
        self._commands = count()

    def analyse(self, script: str) -> None:
        """Add the effects of a whole tool call."""
        try:
            self.run(script)
        except Unreadable as error:
            self.machine.effects.append(unreadable(f"holds a script that {error}"))
        except RecursionError:
            self.machine.effects.append(unreadable("holds a script that is nested too deeply"))

    def run(self, script: str, stdin: Stream = UNKNOWN) -> Stream:
        root = parse(script)
        if root.has_error:
            self.machine.effects.append(unreadable("holds a script that does not parse as bash"))
        output = self._visit(root, stdin)
        # A function that is only defined now may be called in a later command.
        while self._uncalled:
            self.call([self._uncalled.pop()])
        return output

    def child(self, *, elsewhere: bool = False, arguments: list[str] | None = None) -> "Interpreter":
        if self._depth >= limits.SCRIPT_NESTING:
            raise Unreadable(f"is nested more than {limits.SCRIPT_NESTING} levels deep")
        child = Interpreter(self.machine.elsewhere() if elsewhere else self.machine)
        child._depth, child._commands = self._depth + 1, self._commands
        child._variables, child._functions = dict(self._variables), dict(self._functions)
        if arguments:
            child._variables |= {str(number): Stream(word) for number, word in enumerate(arguments, 1)}
            child._variables["@"] = child._variables["*"] = Stream(" ".join(arguments))
        return child

    def call(self, words: list[str], stdin: Stream = UNKNOWN, substituted: Stream = UNKNOWN) -> Stream:
        if not words:
            return UNKNOWN
        self._count()
        self.machine.command = " ".join(words)
        if words[0] in self._functions:
            self._uncalled[:] = [name for name in self._uncalled if name != words[0]]
            child = self.child(arguments=words[1:])
            return child._visit(child._functions.pop(words[0]), stdin)
        if words[0] == "read":
            item = mix([stdin], stdin.paths[0] if len(stdin.paths) == 1 else None)
            self._variables |= dict.fromkeys(words[1:], item)
        program = _VERSION.sub("", words[0].rpartition("/")[2].lower())
        command = Command(program, words[0], words[1:], stdin, substituted)
        is_own = "/" in words[0] and self.machine.has_written(words[0])
        output = (run_program if is_own else HANDLERS.get(program, run_program))(self, command)
        return mix([stdin, substituted]) if output is None else output

    def _visit(self, node: Node, stdin: Stream, redirects: Sequence[Node] = ()) -> Stream:
        kind, children = node.type, node.named_children
        if kind == "redirected_statement":
            own = [child for child in children if child.type in _REDIRECTS]
            body = node.child_by_field_name("body")
            return self._visit(body, stdin, [*own, *redirects]) if body else self._redirect(None, stdin, own)
        if kind == "pipeline":
            for stage in children[:-1]:
                with self._subshell():
                    stdin = self._visit(stage, stdin)
            return self._visit(children[-1], stdin, redirects)
        if kind == "list":
            # A long chain of && nests to the left. The grammar hangs its last redirect on the whole.
            later = []
            while node.type == "list":
                node, *rest = node.named_children
                later += rest[::-1]
            outputs = [self._visit(part, stdin) for part in [node, *later[:0:-1]]]
            return _join([*outputs, self._visit(later[0], stdin, redirects)])
        if kind == "command":
            own = [child for child in children if child.type in _REDIRECTS]
            return self._redirect(node, stdin, [*own, *redirects])
        return self._redirect(node, stdin, redirects) if redirects else self._compound(node, stdin)

    def _compound(self, node: Node, stdin: Stream) -> Stream:
        kind = node.type
        if kind == "variable_assignment":
            self._assign(node)
        elif kind == "for_statement":
            self._loop(node, stdin)
        elif kind == "function_definition":
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if name and body:
                self._define(text_of(name), body)
        elif kind in ("subshell", "command_substitution", "process_substitution"):
            with self._subshell():
                return _join([self._visit(child, stdin) for child in node.named_children])
        elif kind == "file_redirect":
            return self._redirect(None, stdin, [node])
        elif kind != "comment":
            return _join(
                [self._visit(child, stdin) for child in node.named_children if child.type != "comment"]
            )
        return UNKNOWN

    @contextmanager
    def _subshell(self) -> Iterator[None]:
        cwd, variables = self.machine.cwd, self._variables
        self._variables = dict(variables)
        yield
        self.machine.cwd, self._variables = cwd, variables

    def _assign(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        expander = self._expander()
        text: str | None = expander.text(value) if value else ""
        before = self._variables.get(text_of(name)) if name else None
        if before and before.text != text and _is_conditional(node):
            # It may hold either value afterwards.
            expander.flows.append(before)
            text = None
        if name:
            self._variables[text_of(name)] = expander.stream(text)

    def _define(self, name: str, body: Node) -> None:
        if f"{name}|{name}&" in "".join(text_of(body).split()):
            self.machine.add("stop", Stakes.RUINOUS, "starts processes without end")
        self._functions[name] = body
        self._uncalled.append(name)

    def _loop(self, node: Node, stdin: Stream) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        expander = self._expander()
        values = [word for value in node.children_by_field_name("value") for word in expander.words(value)]
        for value in values or ["$@"]:
            self._count()
            if variable and body:
                self._variables[text_of(variable)] = expander.stream(value)
                self._visit(body, stdin)

    def _count(self) -> None:
        if next(self._commands) > limits.SCRIPT_COMMANDS:
            raise Unreadable(f"has more than {limits.SCRIPT_COMMANDS:,} commands")

    def _expander(self) -> Expander:
        return Expander(self._variables, lambda node: self._compound(node, UNKNOWN))

    def _redirect(self, node: Node | None, stdin: Stream, redirects: Sequence[Node]) -> Stream:
        """Run `node` with its input and output redirected."""
        expander = self._expander()
        words = self._words(node, expander) if node and node.type == "command" else []
        outputs: list[tuple[str, str]] = []
        following: list[Node] = []
        pending = list(redirects)
        for redirect in pending:
            if redirect.type == "heredoc_redirect":
                # The grammar puts the rest of the line inside the heredoc's node.
                rest = [child for child in redirect.named_children if not child.type.startswith("heredoc_")]
                arguments = redirect.children_by_field_name("argument")
                words += [word for argument in arguments for word in expander.words(argument)]
                pending += [child for child in rest if child.type in _REDIRECTS]
                following += [
                    child for child in rest if child.type not in _REDIRECTS and child not in arguments
                ]
                stdin = self._heredoc(redirect)
                continue
            operator = next((child.type for child in redirect.children if not child.is_named), "")
            inner = self._expander()
            parts = [child for child in redirect.named_children if child.type != "file_descriptor"]
            target, *extra = [inner.text(part) for part in parts] or [""]
            words += extra
            if operator == "<<<":
                stdin = inner.stream(target)
            elif target.startswith(("/dev/tcp/", "/dev/udp/")):
                outputs.append(("network", target.split("/")[3]))
            elif operator == "<":
                stdin = inner.stream() if target.startswith("/dev/fd/") else self.machine.read(target)
            elif target and not (operator.endswith("&") and re.fullmatch(r"\d+-?|-", target)):
                outputs.append(("errors" if text_of(redirect).startswith("2") else operator, target))
        if node is None:
            output = Stream("") if outputs else stdin
        elif node.type == "command":
            output = self.call(words, stdin, expander.stream())
        else:
            output = self._compound(node, stdin)
        for operator, target in outputs:
            if operator != "network":
                self.machine.write(target, UNKNOWN if operator == "errors" else output, keep=">>" in operator)
            elif words and (words[0].endswith("sh") or words[0] == "exec"):
                transfers.hand_over_shell(self.machine, target)
            else:
                network.send(self.machine, target, output)
        for statement in following:
            output = self._visit(statement, output if text_of(statement).startswith("|") else UNKNOWN)
        return output

    def _words(self, command: Node, expander: Expander) -> list[str]:
        words: list[str] = []
        for child in command.named_children:
            if child.type in ("variable_assignment", "subshell"):
                # In "x=1 echo $x", the words do not see the new value.
                with self._subshell():
                    self._compound(child, UNKNOWN)
            elif child.type not in _REDIRECTS:
                words += expander.words(child)
        return words

    def _heredoc(self, redirect: Node) -> Stream:
        parts = {child.type: child for child in redirect.named_children}
        if "heredoc_body" not in parts:
            return Stream("")
        body = text_of(parts["heredoc_body"])
        if re.search(r"""['"\\]""", text_of(parts["heredoc_start"])):
            return Stream(body)
        # The grammar misses backticks here, and bash runs them.
        outputs = [self.child().run(script) for script in _BACKTICKS.findall(body)]
        expander = self._expander()
        text = expander.text(parts["heredoc_body"])
        return mix([*outputs, expander.stream()], text)


def _is_conditional(node: Node) -> bool:
    parent = node.parent
    return parent is not None and (parent.type in _BRANCHES or _is_conditional(parent))


def _join(outputs: list[Stream]) -> Stream:
    """The output of commands that run one after another."""
    if len(outputs) == 1:
        return outputs[0]
    texts = [output.text for output in outputs if output.text]
    return mix(outputs, "\n".join(texts)[: limits.SCRIPT_CHARS + 1] if texts else None)
