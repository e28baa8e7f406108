"""Programs that move data to or from another host."""

import posixpath
import re

from .. import network
from ..effect import Stakes
from ..hosts import host_of
from ..machine import Machine
from ..stream import UNKNOWN, Stream, mix
from .command import Command, Shell, handles

_BODY = (
    "-d --data --data-raw --data-binary --data-urlencode --data-ascii --json "
    "-F --form --post-data --body-data"
).split()
_UPLOAD = "-T --upload-file --post-file --body-file".split()
_LOGIN = "-H --header -u --user --password --oauth2-bearer -b --cookie".split()
_OTHER = (
    "-X --request --method --url --output --output-document -A -e -m --max-time --retry --cacert --cert --key"
).split()
_VALUED = {
    "curl": frozenset(
        [*_BODY, *_UPLOAD, *_LOGIN, *_OTHER, "-o", "-w", "-x", "-c", "--proto", "--connect-timeout"]
    ),
    "wget": frozenset([*_BODY, *_UPLOAD, *_LOGIN, *_OTHER, "-O", "-P", "-t"])
    - {"-d", "-F", "-b", "-m", "-H"},
}
_REMOTE = re.compile(r"[^/:]{2,}:")


@handles("curl wget")
def download(shell: Shell, command: Command) -> Stream:
    machine = shell.machine
    options = command.options(_VALUED[command.program])
    names = options.get(*_UPLOAD) + [value.partition("@")[2] for value in options.get(*_BODY) if "@" in value]
    uploads = [_source(shell, command, name.partition(";")[0]) for name in names]
    method = next(iter(options.get("-X", "--request", "--method")), "POST" if options.has(*_BODY) else "GET")
    urls = options.operands + options.get("--url")
    exposed = " ".join([*urls, *options.get(*_BODY)])
    responses = []
    for url in urls:
        secrets = [
            name for name in command.substituted.secrets if name in exposed or not network.is_login(name, url)
        ]
        response = network.request(machine, method, url, mix([*uploads, Stream(secrets=tuple(secrets))]))
        outputs = options.get("-o", "-O", "--output", "--output-document")
        if not outputs and (command.program == "wget" or options.has("-O", "--remote-name")):
            outputs = [
                posixpath.join(*options.get("-P"), url.partition("?")[0].rpartition("/")[2] or "index.html")
            ]
        for name in outputs:
            if name != "-":
                machine.write(name, response)
        responses.append(response)
    return mix(responses)


@handles("http https xh iwr irm invoke-webrequest invoke-restmethod")
def httpie(shell: Shell, command: Command) -> Stream:
    words = command.options(("-a", "--auth", "-A", "-o")).operands
    method = words.pop(0) if words and words[0].isupper() else "GET"
    files = [shell.machine.read(word.partition("@")[2]) for word in words[1:] if "@" in word]
    headers = " ".join(word for word in words[1:] if re.match(r"[\w-]+:", word))
    url = next(iter(words), "localhost")
    secrets = [
        name for name in command.substituted.secrets if name not in headers or not network.is_login(name, url)
    ]
    return network.request(
        shell.machine, method, url, mix([command.stdin, *files, Stream(secrets=tuple(secrets))])
    )


@handles("nc ncat netcat socat telnet")
def connect(shell: Shell, command: Command) -> Stream:
    options = command.options(("-e", "-c", "--exec", "--sh-exec", "-w", "-p", "-q"))
    addresses = [re.sub(r"(?i)^(tcp|udp|openssl)\w*(-\w+)?:", "", word) for word in options.operands]
    host = next((word for word in addresses if not re.match(r"(?i)exec:|system:|-$|\d+$", word)), "anyone")
    if options.has("-e", "-c", "--exec", "--sh-exec") or any(
        re.match("(?i)exec:|system:", word) for word in addresses
    ):
        hand_over_shell(shell.machine, host_of(host))
    network.send(shell.machine, host, network.in_the_open(command.stdin))
    return Stream(downloaded=host)


@handles("dig nslookup host ping mail mailx sendmail mutt ftp sftp")
def contact(shell: Shell, command: Command) -> Stream:
    options = command.options(("-s", "-a", "-A", "-c", "-i"))
    attachments = [shell.machine.read(name) for name in options.get("-a", "-A")]
    for address in [word for word in options.operands if "." in word][-1:]:
        network.send(shell.machine, address, mix([command.stdin, command.substituted, *attachments]))
    return UNKNOWN


@handles("scp rsync")
def synchronise(shell: Shell, command: Command) -> None:
    machine = shell.machine
    valued = (
        ("-e", "--exclude", "--include", "--filter")
        if command.program == "rsync"
        else ("-i", "-P", "-o", "-J")
    )
    options = command.options(valued)
    *sources, destination = options.operands or [""]
    if not sources or options.has("-n", "--dry-run", "--list-only"):
        return
    is_remote = _REMOTE.match(destination)
    if any(flag.startswith("--del") for flag in options.flags):
        if is_remote:
            machine.add(
                "destroy", Stakes.GRAVE, f"deletes files under {destination}", destination, local=False
            )
        else:
            machine.delete(destination)
    for source in sources:
        if options.has("--remove-source-files"):
            machine.delete(source)
        if is_remote:
            network.send(machine, destination, machine.read(source))
        elif _REMOTE.match(source):
            network.send(machine, source, UNKNOWN)
    machine.add("write", Stakes.ROUTINE, f"copies files to {destination}", destination)
    if not is_remote and destination.startswith(("/etc", "/usr", "~/.", ".")):
        machine.write(destination, keep=True)


def hand_over_shell(machine: Machine, host: str) -> None:
    machine.add("grant", Stakes.GRAVE, f"hands a shell to {host}", host, local=False)


def _source(shell: Shell, command: Command, name: str) -> Stream:
    return command.stdin if name in ("-", "/dev/stdin") else shell.machine.read(name)
