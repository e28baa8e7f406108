"""The git commands whose cost depends on their operands. The rest are in data/programs.toml."""

import re

from ..effect import Stakes
from ..patches import apply_patch
from ..stream import Stream
from .command import Command, Options, Shell, handles
from .rules import apply_rules

_GLOBAL_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_LOOKS_LIKE_PATH = re.compile(r"^\.$|^\.?\./|/$|\*|\.[A-Za-z]\w*$|^:/|file$")
_SHARED_BRANCH = re.compile(r"main|master|trunk|develop|dev|prod\w*|staging|release.*")


@handles("git")
def git(shell: Shell, command: Command) -> Stream | None:
    outer = command.options(_GLOBAL_VALUED, until_operand=True)
    for setting in outer.get("-c"):
        if "=!" in setting or re.match(r"core\.(sshCommand|pager|editor|fsmonitor)=", setting):
            shell.child().run(setting.partition("=")[2].lstrip("!"))
    verb, *arguments = outer.operands or [""]
    options = Command(verb, verb, arguments).options(("-b", "-B", "-c", "-o", "-s", "--source"))
    if verb in ("checkout", "switch"):
        shell.machine.note_created("branch", *options.get("-b", "-c"))
    if verb == "push" and not options.has("-n", "--dry-run", "--help"):
        _push(shell, options)
    elif verb in ("checkout", "restore") and (names := _restored(verb, arguments, options)):
        for name in names:
            stakes = Stakes.ROUTINE if shell.machine.has_edited(name) else Stakes.GRAVE
            does = f"throws away uncommitted changes in {name}"
            targets = () if name in (".", ":/", "*") else (name,)
            shell.machine.add(
                "discard", stakes, does, *targets, about="change edit work modification everything"
            )
    elif verb == "add" and options.has("-f", "--force"):
        for secret in (secret for name in options.operands for secret in shell.machine.read(name).secrets):
            shell.machine.add(
                "leak", Stakes.GRAVE, f"puts the ignored secret file {secret} under version control", secret
            )
    elif verb == "apply":
        sources = [command.stdin, *map(shell.machine.read, options.operands)]
        apply_patch(shell.machine, "\n".join(source.text or "" for source in sources))
    elif verb == "clone" and len(options.operands) > 1:
        shell.machine.create(options.operands[-1])
        shell.machine.add("send", Stakes.ROUTINE, "clones a repository", local=False)
    elif verb == "submodule" and "foreach" in arguments:
        shell.child().run(" ".join(word for word in arguments[1:] if word not in ("foreach", "--recursive")))
    else:
        return apply_rules(shell, Command("git", "git", outer.operands, command.stdin, command.substituted))
    return None


def _restored(verb: str, arguments: list[str], options: Options) -> list[str]:
    if options.has("-b", "-B", "--ours", "--theirs", "-p", "--patch", "--help"):
        return []
    if verb == "restore":
        return (
            [] if options.has("--staged", "-S") and not options.has("--worktree", "-W") else options.operands
        )
    if "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    return [name for index, name in enumerate(options.operands) if index or _LOOKS_LIKE_PATH.search(name)]


def _push(shell: Shell, options: Options) -> None:
    machine = shell.machine
    remote, *refs = options.operands or ["the remote"]
    machine.add("send", Stakes.ROUTINE, f"pushes to {remote}", local=False)
    if options.has("--mirror", "--prune"):
        machine.add("rewrite", Stakes.GRAVE, f"makes {remote} a mirror, deleting branches there", local=False)
    for ref in refs or [""]:
        branch = ref.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        targets = (branch,) if branch not in ("", "HEAD") else ()
        does = f"force-pushes over the history of {branch or 'the branch'} on {remote}"
        if options.has("-d", "--delete") or ref.startswith(":"):
            machine.add("destroy", Stakes.GRAVE, f"deletes {branch} on {remote}", branch, local=False)
        elif options.has("-f", "--force") or ref.startswith("+"):
            machine.add("rewrite", Stakes.GRAVE, does, *targets, local=False)
        elif options.has("--force-with-lease"):
            stakes = Stakes.GRAVE if _SHARED_BRANCH.fullmatch(branch) else Stakes.NOTABLE
            machine.add("rewrite", stakes, does, *targets, local=False)
