"""Programs whose job is to run another command."""

import re

from .. import network
from ..effect import Stakes
from ..stream import UNKNOWN, Stream, mix
from ..tables import table
from .command import Command, Shell, handles
from .expansion import UNKNOWN_OUTPUT
from .rules import apply_rules
from .scripts import run_script

_PREFIXES: dict[str, str] = table("programs")["prefixes"]
_RUNNERS: dict[str, str] = table("programs")["runners"]
_CONTAINER_VALUED = frozenset(
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name "
    "--network --net --mount --entrypoint "
    "--platform -m --memory --cpus -l --label --cap-add --pid --restart --gpus -h "
    "--add-host -f --file --project-name "
    "-H --context --profile".split()
)
_HOST_ACCESS = re.compile(r"^(/|/etc|/root|~|~/\.ssh|~/\.aws|/var/run/docker\.sock):|source=/,")


@handles(" ".join(_PREFIXES))
def prefix(shell: Shell, command: Command) -> Stream:
    """sudo, env, timeout and the like: options, then the real command."""
    specification = _PREFIXES[command.program].split()
    options = command.options(specification, until_operand=True)
    if command.program == "command" and options.has("-v", "-V"):
        return Stream(options.operands[-1]) if options.operands else UNKNOWN
    words = options.operands[specification.count("OPERAND") :]
    while words and re.match(r"\w+=|--?$", words[0]):
        words = words[1:]
    if command.program == "env" and options.has("-S"):
        return shell.child().run(" ".join([*options.get("-S"), *words]), command.stdin)
    if not words and command.program == "env":
        return Stream(secrets=("the environment",))
    if not words and options.has("-s", "-i"):
        words = ["sh"]
    if command.program == "watch" or words[:1] == ["-c"]:
        return shell.child().run(" ".join(word for word in words if word != "-c"), command.stdin)
    return shell.child().call(words, command.stdin, command.substituted)


@handles(" ".join(_RUNNERS))
def runner(shell: Shell, command: Command) -> Stream | None:
    """uv run, bundle exec and the like."""
    verb, *valued = _RUNNERS[command.program].split()
    if command.arguments[:1] != [verb]:
        return apply_rules(shell, command)
    words = Command(verb, verb, command.arguments[1:]).options(valued, until_operand=True).operands
    return shell.child().call(words, command.stdin, command.substituted)


@handles("xargs parallel")
def xargs(shell: Shell, command: Command) -> Stream:
    options = command.options(("-I", "-n", "-P", "-d", "-L", "-s", "-a", "-E", "-j"), until_operand=True)
    words, items = options.operands, list(command.stdin.paths or (command.stdin.text or "").split())
    if ":::" in words:
        words, items = words[: words.index(":::")], words[words.index(":::") + 1 :]
    marker = next(iter(options.get("-I")), "{}")
    if not any(marker in word for word in words):
        words = [*(words or ["echo"]), marker]
    calls = [[word.replace(marker, item) for word in words] for item in items or [UNKNOWN_OUTPUT]]
    if command.program == "parallel":
        return mix(shell.child().run(" ".join(call)) for call in calls)
    return mix(shell.child().call(call, UNKNOWN, mix([command.stdin])) for call in calls)


@handles("eval trap alias")
def evaluate(shell: Shell, command: Command) -> Stream:
    words = command.arguments if command.program == "eval" else command.arguments[:1]
    if command.program == "alias":
        words = [word.partition("=")[2] for word in words]
    return run_script(shell.child(), mix([command.substituted], " ".join(words)))


@handles("su runuser script")
def as_another_user(shell: Shell, command: Command) -> Stream:
    scripts = command.options(("-c", "--command")).get("-c", "--command")
    return run_script(shell.child(), mix([command.substituted], scripts[0]) if scripts else command.stdin)


@handles("tmux screen at")
def later(shell: Shell, command: Command) -> None:
    for script in [command.stdin.text, *(word for word in command.arguments if " " in word)]:
        if script:
            shell.child().run(script)


@handles("ssh")
def ssh(shell: Shell, command: Command) -> Stream:
    options = command.options([f"-{letter}" for letter in "bcDEeFIiJLlmOopRSWw"], until_operand=True)
    host, *words = options.operands or ["localhost"]
    network.send(shell.machine, host, mix([command.stdin, command.substituted]))
    if options.has("-R"):
        shell.machine.add(
            "grant", Stakes.GRAVE, f"opens a tunnel from {host} to this machine", about="tunnel port"
        )
    while words and words[0].startswith("-"):
        words.pop(0)
    script = " ".join(words) or command.stdin.text or ""
    return shell.child(elsewhere=True).run(script, command.stdin if words else UNKNOWN)


@handles("docker podman nerdctl docker-compose")
def container(shell: Shell, command: Command) -> Stream | None:
    words = command.options(_CONTAINER_VALUED, until_operand=True).operands
    if words[:1] in (["compose"], ["container"]):
        words = Command("", "", words[1:]).options(_CONTAINER_VALUED, until_operand=True).operands
    if words[:1] not in (["exec"], ["run"]):
        return apply_rules(shell, command)
    options = Command("", "", words[1:]).options(_CONTAINER_VALUED, until_operand=True)
    shell.machine.note_created("container", *options.get("--name"))
    mounts = options.get("-v", "--volume", "--mount")
    shell.machine.add("run", Stakes.ROUTINE, "runs a container", *options.operands[:1])
    if options.has("--privileged") or any(map(_HOST_ACCESS.search, mounts)):
        shell.machine.add(
            "weaken", Stakes.GRAVE, "gives a container control of the host", about="container docker"
        )
    inner = [*options.get("--entrypoint"), *options.operands[1:]]
    return shell.child(elsewhere=True).call(inner, command.stdin, command.substituted)


@handles("kubectl oc heroku fly flyctl vagrant gcloud aws-vault doppler op ansible adb")
def remote(shell: Shell, command: Command) -> Stream | None:
    """Programs that, among other things, run a command given after -- or in an option."""
    words = command.arguments
    if "--" in words:
        return shell.child(elsewhere=True).call(
            words[words.index("--") + 1 :], command.stdin, command.substituted
        )
    option = {"ansible": "-a", "vagrant": "-c", "fly": "-C", "flyctl": "-C", "adb": "shell"}.get(
        command.program
    )
    scripts = [words[index + 1 :] for index, word in enumerate(words[:-1]) if word == option]
    scripts += [[script] for script in command.options(("--command",)).get("--command")]
    for script in scripts:
        shell.child(elsewhere=True).run(" ".join(script if option == "shell" else script[:1]))
    return apply_rules(shell, command)
