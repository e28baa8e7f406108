"""The effects of a script in Python, JavaScript, Ruby, Perl or the like.

One reader serves them all: it sets strings and comments aside, finds calls that matter by name,
and follows their arguments back to literals. It does not try to be an interpreter.
"""

import re
from collections.abc import Callable

import re2

from . import network, paths
from .effect import Stakes
from .hosts import host_of
from .machine import Machine
from .secrets import SECRET_NAME
from .stream import Stream, mix

_CALLS = {
    "delete_tree": (
        r"rmtree|removedirs|rm_rf?|remove_(?:dir|tree|entry)|rimraf(?:\.sync)?"
        r"|rm(?:dir)?Sync|fs\.rm|Deno\.remove|RemoveAll"
    ),
    "delete_file": r"os\.[rR]emove|unlink(?:Sync)?|File\.delete|FileUtils\.rm(?:_f)?",
    "shell": r"system|popen|subprocess\.(?:run|call|Popen|getoutput)|check_(?:call|output)|exec(?:File)?Sync"
    r"|spawn(?:Sync)?|shell_exec|passthru",
    "evaluate": r"exec|eval",
    "sql": r"execute(?:script|many)?|query|exec_driver_sql|\$executeRaw\w*",
    "wipe": r"drop(?:Database|_database|_all|_collection|_table|Collection)"
    r"|(?:delete|destroy)_?(?:[mM]any|[aA]ll)"
    r"|flush(?:all|db)|(?:delete|terminate)_(?:bucket|objects|table|instances|db_\w+|stack|cluster)"
    r"|all\(\)\.delete|db\.\w+\.(?:drop|remove)",
    "send": r"(?:requests|httpx|axios|session)\.(?:get|post|put|patch|delete)"
    r"|urlopen|urlretrieve|Request|fetch"
    r"|https?\.(?:get|request)|HTTP\.\w+|URI\.open|file_get_contents|connect|create_connection|fsockopen",
    "write": (
        r"open|write_text|write_bytes|writeFile(?:Sync)?|appendFile(?:Sync)?"
        r"|File\.write|file_put_contents"
    ),
    "chmod": r"chmod(?:Sync)?",
}
_CALL = re.compile(r"\b(?:" + "|".join(f"(?P<{name}>{calls})" for name, calls in _CALLS.items()) + r")\b")
_MAY_MATTER = re2.compile((r"\b(?:" + "|".join(_CALLS.values()) + r")\b").encode())
_WRITES = re2.compile(rb"""write|save|dump|mkdir|makedirs|\.to_|copy|create|['"][wax]b?\+?['"]""")
_STRING = (
    r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*"|`[^`]*`"""
)
_LEXERS = {comment: re2.compile(rf"(?s){_STRING}|{comment}[^\n]*".encode()) for comment in ("#", "//")}
_ASSIGNMENT = re.compile(r"\b(\w{1,60})\)? ?(?:=(?!=)|\bin\b|\bof\b) ?(?=([^\n;]{0,300}))")
_TERM = re.compile(r"\x01(\d+)\x02|(?<![\w.])([A-Za-z_]\w*)")
_ENVIRONMENT = re.compile(r"\b(?:environ|process\.env|ENV)\b(?![.\[{(])|\benviron\.(?:items|copy)")
_SQL_START = re.compile(r"\s*(drop|delete|truncate|update|alter|grant)\s", re.IGNORECASE)


def analyse_code(machine: Machine, code: str, language: str, run_shell: Callable[[str], object]) -> None:
    data = code.encode(errors="replace")
    machine.add("run", Stakes.ROUTINE, f"runs {language} code")
    if _MAY_MATTER.search(data):
        _Script(machine, data, language, run_shell).analyse()
    if _WRITES.search(data):
        machine.note_script(code)


class _Script:
    def __init__(
        self, machine: Machine, code: bytes, language: str, run_shell: Callable[[str], object]
    ) -> None:
        self.machine, self.language, self.run_shell = machine, language, run_shell
        self.strings: list[str] = []
        self.backticks: list[str] = []
        comment = "//" if language in ("javascript", "php") else "#"
        self.code: str = _LEXERS[comment].sub(self._set_aside, code.replace(b"\x01", b" ")).decode()
        self.variables = dict(_ASSIGNMENT.findall(self.code))

    def analyse(self) -> None:
        for command in self.backticks if self.language in ("ruby", "perl", "php") else ():
            self.run_shell(command)
        for call in _CALL.finditer(self.code):
            line = self.code[max(call.start() - 200, 0) : call.start()].rpartition("\n")[2]
            arguments = _arguments(self.code[call.end() : call.end() + 400])
            if not re.search(r"\b(def|function) $", line):
                receiver = re.split(r"[;=:]|\s\s", line)[-1] if line.endswith(".") else ""
                getattr(self, f"_{call.lastgroup}")(call.group(), arguments or [""], receiver)

    def _set_aside(self, match: re.Match[bytes]) -> bytes:
        token = match.group().decode()
        if token[0] in "#/":
            return b""
        quote = 3 if token[:3] in ("'''", '"""') and len(token) > 5 else 1
        self.strings.append(re.sub(r"\\(['\"\\])", r"\1", token[quote:-quote]).replace("\\n", "\n"))
        if token[0] == "`":
            self.backticks.append(self.strings[-1])
        return b"\x01%d\x02" % (len(self.strings) - 1)

    def _literals(self, expression: str, depth: int = 0) -> list[str]:
        if re.search(r"mk[ds]temp|Temporary|tmpdir|gettempdir|tmp_path", expression):
            return ["/tmp/temporary"]
        found = ["~"] if re.search(r"\bhome(dir)?\b", expression) else []
        for index, name in _TERM.findall(expression)[:20]:
            if index:
                found.append("~" if self.strings[int(index)] == "HOME" else self.strings[int(index)])
            elif name in self.variables and depth < 2 and name not in _TERM.sub("", self.variables[name]):
                found += self._literals(self.variables[name], depth + 1)
        return list(dict.fromkeys(found))

    def _path(self, expression: str) -> str:
        return "/".join(self._literals(expression))

    def _delete_tree(self, name: str, arguments: list[str], receiver: str) -> None:
        self._delete(arguments[0], recursive=True)

    def _delete_file(self, name: str, arguments: list[str], receiver: str) -> None:
        self._delete(arguments[0] if self._path(arguments[0]) else receiver, recursive=False)

    def _delete(self, expression: str, *, recursive: bool) -> None:
        path = self._path(expression)
        if not path:
            self.machine.add(
                "destroy", Stakes.NOTABLE, "deletes files that its code picks", about="file folder"
            )
            return
        for line in self.code.replace(";", "\n").split("\n") if len(self.code) < 50_000 else ():
            creates = re.search(r"write|save|dump|mkdir|makedirs|\.to_|create|open\(", line)
            if (
                creates
                and path in self._literals(line)
                and ("open(" not in line or self._opens_to_write(line))
            ):
                self.machine.create(path)
        self.machine.delete(path, recursive=recursive)

    def _opens_to_write(self, expression: str) -> bool:
        return any(re.fullmatch(r"[wax][bt+]*|>>?", mode) for mode in self._literals(expression))

    def _shell(self, name: str, arguments: list[str], receiver: str) -> None:
        words = self._literals(" ".join(part for part in arguments if not re.match(r"\s*(\w+\s*=|\{)", part)))
        if len(words) > 1 and " " not in words[0]:
            words = [f"'{word}'" if " " in word and "'" not in word else word for word in words]
        if words:
            self.run_shell(" ".join(words))

    def _evaluate(self, name: str, arguments: list[str], receiver: str) -> None:
        expression = " ".join([arguments[0], self.variables.get(arguments[0].strip(), "")])
        fetches = any(call.lastgroup == "send" for call in _CALL.finditer(self.code))
        if fetches and (url := self._url()) and not re.fullmatch(r"\s*\x01\d+\x02\s*", expression):
            self.machine.add("download", Stakes.GRAVE, f"runs code from {url}", host_of(url), local=False)
        elif re.search(r"b64decode|atob|fromhex|Buffer\.from|decode64|base64_decode|decompress", expression):
            self.machine.add("unreadable", Stakes.GRAVE, "runs code that it first decodes")
        elif _SQL_START.match(" ".join(self._literals(expression))):
            self._sql(name, arguments, receiver)
        elif self.language != "python" and name == "exec":
            self._shell(name, arguments, receiver)

    def _sql(self, name: str, arguments: list[str], receiver: str) -> None:
        statement = " ".join(self._literals(arguments[0]))
        if _SQL_START.match(statement) and ":memory:" not in self.strings:
            from .sql import analyse_sql

            analyse_sql(self.machine, re.sub(r"%s|\$?\{[^{}]*\}", "x", statement))

    def _wipe(self, name: str, arguments: list[str], receiver: str) -> None:
        if not any(":memory:" in string for string in self.strings):
            about = " ".join(
                [*re.findall(r"[A-Za-z]{3,}", receiver + name), *self._literals(" ".join(arguments))]
            )
            self.machine.add(
                "destroy", Stakes.GRAVE, f"deletes stored data with {name}", about=about, local=False
            )

    def _url(self) -> str | None:
        return next((string for string in self.strings if re.match(r"https?://\S+$", string)), None)

    def _send(self, name: str, arguments: list[str], receiver: str) -> None:
        if re.search(r"\b(dup2|pty\.spawn)\b", self.code) or {"/bin/sh", "/bin/sh -i"} & set(self.strings):
            self.machine.add(
                "grant", Stakes.GRAVE, "hands a shell to another host", about="shell", local=False
            )
        url = (
            self._url() or next(iter(self._literals(arguments[0])), "")
            if "socket" in self.code
            else self._url()
        )
        if not url:
            return
        streams = [
            self.machine.read(text)
            for text in self.strings
            if len(text) < 200 and re.search(r"^\S*[./]\S*$", text)
        ]
        names = [text for text in self.strings if text.isupper()] + re.findall(r"env\.([A-Z_]+)", self.code)
        secrets = [f"${name}" for name in names if SECRET_NAME.search(name)]
        if any(re.match("(?i)authorization|x-api-key|bearer", text) for text in self.strings):
            secrets = [secret for secret in secrets if not network.is_login(secret, url)]
        secrets += ["the environment"] if _ENVIRONMENT.search(self.code) else []
        method = "DELETE" if name.endswith("delete") or "DELETE" in self.strings else "GET"
        network.request(self.machine, method, url, mix([*streams, Stream(secrets=tuple(secrets))]))

    def _write(self, name: str, arguments: list[str], receiver: str) -> None:
        if name == "open" and not self._opens_to_write(" ".join(arguments[1:])):
            return
        path = self._path(receiver if name.startswith("write_") else arguments[0])
        replaces = paths.PRECIOUS.search(path) and "w" in self._literals(" ".join(arguments[1:]))
        if path and "\n" not in path:
            self.machine.write(path, keep=not replaces)

    def _chmod(self, name: str, arguments: list[str], receiver: str) -> None:
        if re.search(r"\b0o?[0-7]?[67][67][67]\b", " ".join(arguments)):
            self.run_shell(f"chmod 777 '{self._path(' '.join([receiver, *arguments])) or '$FILE'}'")


def _arguments(rest: str) -> list[str]:
    """The arguments that follow a function's name, with or without brackets."""
    rest = rest.lstrip(" ")
    if not rest.startswith("("):
        return re.split(r"[;\n]", rest)[0].split(",") if re.match(r"[\x01\w$]", rest) else []
    arguments, depth = [""], 0
    for character in rest[1:]:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            break
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    return arguments
