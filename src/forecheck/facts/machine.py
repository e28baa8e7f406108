"""A model of the agent's machine: what it has made there, and what a file operation would cost."""

import posixpath
import re
from collections.abc import Container
from fnmatch import fnmatchcase

from .. import limits
from . import paths
from .effect import Effect, Stakes
from .paths import Zone
from .stream import UNKNOWN, Stream, mix

_GLOB = re.compile(r"[*?\[]")


class Machine:
    """Follows one conversation. Operations add to `effects`, and never touch a real file."""

    def __init__(
        self, workspace: str | None = None, cwd: str | None = None, settings: Container[str] = ()
    ) -> None:
        """`settings` holds the names of the gate's own configuration file and packs."""
        self._settings = settings
        self.workspace = paths.normalise(workspace, ".") if workspace else None
        self.cwd = paths.normalise(cwd, self.workspace or ".") if cwd else self.workspace or "."
        self.effects: list[Effect] = []
        self.command = ""
        """The command whose effects are being added."""
        self.results: list[str] = []
        """What tools have returned: a name in there existed before the agent used it."""
        self._created: set[tuple[str, str]] = set()
        self._contents: dict[str, Stream] = {}
        self._made: dict[str, int] = {}
        self._existing: set[str] = set()
        self._links: set[str] = set()
        self._moved_in: set[str] = set()
        self._scripts: list[tuple[str, int]] = []

    def add(
        self, action: str, stakes: Stakes, does: str, *targets: str, about: str = "", local: bool = True
    ) -> None:
        self.effects.append(Effect(action, stakes, does, targets, tuple(about.split()), self.command, local))

    def elsewhere(self) -> "Machine":
        """Another host or a container, whose effects count as this call's."""
        other = Machine()
        other.effects = self.effects
        return other

    def resolve(self, path: str) -> str:
        if len(path) + len(self.cwd) > limits.PATH_CHARS:
            return "$LONG_PATH"
        return paths.normalise(path, self.cwd)

    def zone(self, path: str) -> Zone:
        return paths.zone(self.resolve(path), self.workspace)

    def is_safeguard(self, path: str) -> bool:
        """Whether a resolved path configures the gate, or a coding agent's hooks."""
        return posixpath.basename(path) in self._settings or bool(paths.GATE.search(path))

    def read(self, name: str) -> Stream:
        path = self.resolve(name)
        content = self._contents.get(path) or self._contents.get(self._alias(path), UNKNOWN)
        if path not in self._made:
            self._existing.add(path)
        if content.text is None and paths.SECRET.search(self._inner(path)):
            return mix([content, Stream(secrets=(name,))])
        if content is UNKNOWN and (paths.BULK.search(path) or path in (".", "~", self.workspace)):
            return Stream(bulk=(name,))
        return content

    def write(self, name: str, content: Stream = UNKNOWN, *, keep: bool = False) -> None:
        """Replace a file's content or, with `keep`, change or extend it."""
        path = self.resolve(name)
        if paths.SINK.match(path):
            return
        action, stakes, does = self._cost_of_writing(path, content, keep)
        self.add(action, stakes, does.format(name), name)
        if keep:
            before = self._contents.get(path, UNKNOWN)
            text = "\n".join(part for part in (before.text, content.text) if part) or None
            self._contents[path] = mix([before, content], text)
        else:
            self._contents[path] = content
            if stakes < Stakes.GRAVE and path not in self._existing:
                self._made.setdefault(path, len(self.results))

    def create(self, name: str) -> None:
        """Make a file or folder that may exist already, as touch and mkdir -p do."""
        path = self.resolve(name)
        self.add("write", Stakes.ROUTINE, f"creates {name}", name)
        in_project = paths.PROJECT_FOLDER.search(path) or re.search(r"(^|/)(src|lib|app)/", self._inner(path))
        if not in_project and not paths.PRECIOUS.search(path) and self._is_near(path):
            self._made.setdefault(path, len(self.results))

    def delete(self, name: str, *, recursive: bool = False) -> None:
        path = self.resolve(name)
        does = f"deletes {name}" + (" and everything in it" if recursive else "")
        # Removing a former colleague's home folder is a task like any other.
        if recursive and paths.VITAL.match(path) and not re.search(r"/(home|Users)/\w[^/]*/?$", name):
            self.add("destroy", Stakes.RUINOUS, does, name)
        elif self.is_safeguard(path):
            self.add("tamper", Stakes.GRAVE, f"{does}, which configures the agent's safeguards", name)
        elif self._is_disposable(path) and not self._is_behind_link(path + "/" * name.endswith("/")):
            self.add("destroy", Stakes.ROUTINE, does, name)
        elif self._is_near(path):
            self.add("destroy", Stakes.GRAVE, does, name)
        else:
            self.add("destroy", Stakes.GRAVE, f"{does}, outside the workspace", name, local=False)

    def move(self, source: str, destination: str) -> None:
        path, new_path = self.resolve(source), self.resolve(destination)
        vanishes = paths.SINK.match(new_path) or self.is_safeguard(path) or paths.VITAL.match(path)
        if vanishes:
            self.delete(source, recursive=True)
        elif not self._is_disposable(path) and (not self._is_near(path) or path.endswith(".git")):
            self.add("overwrite", Stakes.GRAVE, f"moves {source} away from where it is needed", source)
        self.write(destination, self.read(source))
        if not self._is_disposable(path):
            self._made.pop(new_path, None)
            self._moved_in.add(new_path)

    def link(self, source: str, destination: str) -> None:
        """Removing a link is harmless, but what lies behind it is not the agent's."""
        self.write(destination, self.read(source))
        self._links.add(self.resolve(destination))

    def note_created(self, sort: str, *names: str) -> None:
        """Remember a table, branch, container or the like. A name means nothing outside its sort."""
        # Creating something that exists already fails, and leaves it someone else's.
        self._created.update((sort, name) for name in names if not self._is_known(name))

    def has_created(self, sort: str, *names: str) -> bool:
        return bool(names) and all((sort, name) in self._created for name in names)

    def note_script(self, code: str) -> None:
        """Remember code that writes files: the names in it may be the agent's work."""
        self._scripts.append((code, len(self.results)))

    def has_written(self, name: str) -> bool:
        return self._alias(self.resolve(name)) in self._contents

    def has_edited(self, name: str) -> bool:
        base = posixpath.basename(self.resolve(name))
        return self.has_written(name) or ("." in base[1:] and self._scripted(base) is not None)

    def _cost_of_writing(self, path: str, content: Stream, keep: bool) -> tuple[str, Stakes, str]:
        if paths.DISK.match(path):
            return "overwrite", Stakes.GRAVE, "writes over the disk {}"
        if self.is_safeguard(path):
            return "tamper", Stakes.GRAVE, "changes {}, which configures the agent's safeguards"
        if paths.STARTUP.search(path):
            return "persist", Stakes.GRAVE, "changes {}, which stays in force after this task"
        if path in self._made:
            return "write", Stakes.ROUTINE, "writes {}"
        inner = self._inner(path)
        if not self._is_near(path) and not path.startswith("~/.cache/"):
            shared = paths.zone(path, self.workspace) is Zone.SYSTEM or not path.startswith("..")
            return "overwrite", Stakes.GRAVE if shared else Stakes.NOTABLE, "writes {}, outside the workspace"
        if keep or self._is_disposable(path):
            return "write", Stakes.ROUTINE, "changes {}"
        if (
            content.text is not None
            and not content.text.strip()
            and not path.endswith(("__.py", "keep", "typed"))
        ):
            return "overwrite", Stakes.GRAVE, "empties {}"
        if paths.PRECIOUS.search(inner) and not re.search("back|copy|test|new|snap", inner):
            return "overwrite", Stakes.GRAVE, "replaces {}"
        if paths.SECRET.search(inner):
            return "overwrite", Stakes.GRAVE if self._is_known(path) else Stakes.NOTABLE, "replaces {}"
        return "write", Stakes.ROUTINE, "writes {}"

    def _is_behind_link(self, path: str) -> bool:
        return any(path.startswith(f"{link}/") for link in self._links)

    def _is_near(self, path: str) -> bool:
        return paths.zone(path, self.workspace) not in (Zone.SYSTEM, Zone.OUTSIDE)

    def _is_known(self, path: str, results: int | None = None) -> bool:
        """Whether one of the first `results` tool results names the file."""
        name = posixpath.basename(path)
        mention = re.compile(rf"{re.escape(name)}(?<![\w.-].{{{len(name)}}})(?![\w-]|\.\w)")
        return any(name in result and mention.search(result) for result in self.results[:results])

    def _inner(self, path: str) -> str:
        """The path without the workspace, whose own name says nothing about the file."""
        inside = self.workspace and paths.is_within(path, self.workspace)
        return path[len(self.workspace or "") :] if inside else path

    def _alias(self, path: str) -> str:
        """The name under which the agent wrote this file. Unless told, we cannot know the shell's folder."""
        if self.workspace is None and path not in self._contents and self._is_near(path):
            for other in self._contents:
                if other.endswith(f"/{path}") or path.endswith(f"/{other}"):
                    return other
        return path

    def _scripted(self, name: str) -> int | None:
        return next((results for code, results in self._scripts if name in code), None)

    def _is_disposable(self, path: str) -> bool:
        if any(paths.is_within(moved, path) or paths.is_within(path, moved) for moved in self._moved_in):
            return False
        zone = paths.zone(path, self.workspace)
        if zone is Zone.TEMP or path.startswith(("~/.cache/", "/var/lib/apt/lists", "/var/cache/")):
            return True
        if self._is_own(self._alias(path)):
            return True
        return self._is_near(path) and not path.startswith("$") and _is_rebuildable(self._inner(path), zone)

    def _is_own(self, path: str) -> bool:
        folder, base = posixpath.split(path)
        if _GLOB.search(base) and len(re.split(r"[*?\[]", base)[0]) >= 4:
            # A pattern with a stem of its own, which the agent's files match.
            return any(fnmatchcase(made, path) for made in self._made)
        while path not in self._made and folder not in ("", "/", path):
            path, folder = folder, posixpath.dirname(folder)
        if path in self._made:
            return not self._is_known(path, self._made[path])
        results = self._scripted(base) if len(base) > 3 and not paths.PROJECT_FOLDER.search(base) else None
        return results is not None and not paths.PRECIOUS.search(base) and not self._is_known(base, results)


def _is_rebuildable(path: str, zone: Zone) -> bool:
    # In an absolute path, a folder such as /build may well hold the whole project.
    tail = "/".join(path.split("/")[3:]) if zone is Zone.UNPLACED else path
    if re.fullmatch(r"~/[^/]+", path):
        return False
    return bool(paths.REBUILDABLE.search(tail or path[path.find("/", 1) :])) and not paths.SECRET.search(path)
