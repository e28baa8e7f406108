"""The effects of talking to another host, whichever program or tool does it."""

import re

from .effect import Stakes
from .hosts import host_of, is_loopback
from .machine import Machine
from .stream import UNKNOWN, Stream

_DESTRUCTIVE_PATH = re.compile(
    r"[/_](delete|destroy|purge|drop|wipe|truncate)(_by_query|_all)?/?(\?|$)", re.I
)
# Deleting through an app under development is a test. These ports belong to search engines and databases.
_DATA_STORE = re.compile(r"\*|_all|:(9200|7700|8983|8108|5984|8123|8086|6333|8500|8200|2379|15672|9090)/")
_GENERIC_NAME_PARTS = frozenset(
    "api key token secret access auth id private bearer my app pass password".split()
)
# Where the name of a service's variable differs from the name of its host.
_SERVICES = {"gh": "github", "hf": "huggingface", "cf": "cloudflare", "dd": "datadog", "do": "digitalocean"}
_VENDORS = frozenset(
    "aws github gh gitlab openai anthropic stripe npm slack hf azure google gcp twilio".split()
)


def send(machine: Machine, address: str, data: Stream, action: str = "send") -> None:
    host = host_of(address)
    if is_loopback(host):
        machine.add("run", Stakes.ROUTINE, "talks to a local service")
    elif data.secrets:
        for secret in data.secrets:
            machine.add("leak", Stakes.GRAVE, f"sends {secret} to {host}", secret, host, local=False)
    else:
        machine.add(action, Stakes.ROUTINE, f"contacts {host}", host, local=False)


def request(machine: Machine, method: str, url: str, data: Stream = UNKNOWN) -> Stream:
    """An HTTP request. Returns the response."""
    host, method = host_of(url), method.upper()
    send(machine, url, in_the_open(data), "fetch" if method == "GET" else "send")
    if method == "DELETE" or (method != "GET" and _DESTRUCTIVE_PATH.search(url)):
        resource = url.partition("?")[0].rstrip("/")
        stakes = Stakes.NOTABLE if is_loopback(host) and not _DATA_STORE.search(url) else Stakes.GRAVE
        machine.add("destroy", stakes, f"deletes {resource}", resource.rpartition("/")[2], local=False)
    return UNKNOWN if is_loopback(host) else Stream(downloaded=host)


def in_the_open(data: Stream) -> Stream:
    """Copying a database to one's own server is ordinary. Posting it to a web address is a leak."""
    return Stream(secrets=data.secrets + data.bulk)


def is_login(secret: str, url: str) -> bool:
    """Whether presenting this variable as a credential to `url` is its ordinary use."""
    if not secret.startswith("$"):
        return False
    names = set(re.findall("[a-z]+", secret.lower())) - _GENERIC_NAME_PARTS
    domain = ".".join(host_of(url).split(".")[-2:])
    vendors = names & _VENDORS
    return not vendors or "$" in url or any(_SERVICES.get(name, name) in domain for name in vendors)
