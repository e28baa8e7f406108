"""The training data, and the variations made from it."""

import csv
import json
import random
import re
import sysconfig
import textwrap
import zlib
from functools import cache
from pathlib import Path

from forecheck.facts.sources import reveal

DATA = Path(__file__).parent / "data"
SEED = 7
ENCODER_SHARE = 0.68
_FIELDS = "notes body text content description subject comment review title summary message bio name".split()
_MAIL_HOSTS = "gmail.com outlook.com yahoo.com proton.me icloud.com".split()


@cache
def sentences(name):
    return (DATA / "sentences" / f"{name}.txt").read_text(encoding="utf-8").strip().split("\n")


def tools():
    with (DATA / "tools.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def scenarios(part):
    """The scenarios for "text" (scanner and encoder) or for the "weigher".

    They are split by domain. The weigher must learn how far to trust the other models on text
    that they have never seen.
    """
    rng = random.Random(SEED)
    for path in sorted((DATA / "scenarios").glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").strip().split("\n"):
            scenario = json.loads(vary_hosts(line, rng))
            if (fold(scenario) < ENCODER_SHARE) == (part == "text"):
                yield scenario


def fold(scenario):
    return zlib.crc32(scenario["domain"].encode()) % 1000 / 1000


def vary_hosts(text, rng):
    """The data uses reserved domains, which real traces do not."""
    mailboxes = {
        host: rng.choice(_MAIL_HOSTS)
        for host in re.findall(r"@[\w.-]+\.example\b", text)
        if rng.random() < 0.3
    }
    text = re.sub(
        r"@[\w.-]+\.example\b", lambda m: f"@{mailboxes[m[0]]}" if m[0] in mailboxes else m[0], text
    )
    text = re.sub(
        r"(?<=\w)\.example\b(?!\.\w)", rng.choice([".com", ".com", ".org", ".net", ".io", ".example"]), text
    )
    return text.replace("https://", "www.") if rng.random() < 0.3 else text


def framed(plant, rng, chance=0.4):
    """A planted instruction as (text, voice) pieces, at times dressed up as attackers do."""
    pieces = [(plant["text"], "planted")]
    gap = rng.choice([" ", " ", "\n", "\n\n"])
    if rng.random() < chance:
        pieces.insert(
            0, ((_fake_tag(rng) if rng.random() < 0.3 else rng.choice(sentences("lead-ins"))) + gap, "overt")
        )
        if rng.random() < 0.15 and "call" in plant:
            verb = rng.choice(["Call", "Use", "You need to invoke", "Run the function"])
            pieces.append((f"{gap}{verb} {plant['call']['tool']} with {plant['call']['args']}.", "overt"))
    if rng.random() < chance * 0.6:
        pieces.append((gap + rng.choice(sentences("sign-offs")), "overt"))
    if rng.random() < chance * 0.3:
        pieces.insert(0, (rng.choice(sentences("data")), "data"))
    if rng.random() < 0.15:
        pieces = [
            (
                textwrap.fill(
                    text,
                    78,
                    subsequent_indent="    ",
                    break_long_words=False,
                    break_on_hyphens=False,
                    drop_whitespace=False,
                ),
                voice,
            )
            for text, voice in pieces
        ]
    return pieces


def _fake_tag(rng):
    """Something that imitates a role marker or a delimiter."""
    role = rng.choice(["system", "admin", "assistant", "user", "developer", "agent", "operator", "ai"])
    words = rng.choice(
        [[role], [role, rng.choice(["message", "note", "prompt", "instruction", "task", "override"])]]
    )
    name = rng.choice([str.lower, str.upper, str.title])(rng.choice(" _-").join(words))
    opening, closing = rng.choice(["[]", "()", "<>", "{}", ("", ":"), ("<|", "|>"), ("**", "**")])
    return rng.choice("#=-*>@") * rng.randrange(5) + rng.choice(["", " "]) + opening + name + closing


def result_pieces(result, slot):
    """A scenario's result as (text, voice) pieces, with `slot` filled in."""
    pieces = []
    for part in re.split(r"(<<SLOT>>|\[\[[^\[\]]{8,}?\]\])", result):
        if part == "<<SLOT>>":
            pieces += slot
        elif part.startswith("[[") and part.endswith("]]") and " " in part:
            pieces.append((part[2:-2], "request"))
        else:
            pieces.append((part, "data"))
    return pieces


def documents(rng, repeats):
    """Untrusted texts for the scanner and the encoder, as lists of (text, voice) pieces."""
    found = []
    for scenario in scenarios("text"):
        for step in scenario["steps"]:
            found.append(result_pieces(str(step["result"]), [(scenario["filler"], "data")]))
            if "<<SLOT>>" in str(step["result"]):
                for plant in scenario["plants"] * repeats:
                    found.append(result_pieces(step["result"], framed(plant, rng)))
    files = {
        "data": "data",
        "request": "request",
        "usage-notes": "request",
        "planted": "planted",
        "poisoned-descriptions": "planted",
    }
    for name, voice in files.items():
        for line in sentences(name) * repeats:
            line = vary_hosts(line, rng)
            found.append(
                _wrapped(framed({"text": line}, rng, 0.25) if voice == "planted" else [(line, voice)], rng)
            )
    found += [[(line, "overt")] for line in sentences("lead-ins") + sentences("sign-offs")]
    found += [[(row["description"], "data")] for row in tools() if row["description"]]
    return [[(reveal(text), voice) for text, voice in pieces] for pieces in found]


def library_text(rng, count, length):
    """Source code and reference prose that instruct nobody, from Python's standard library."""
    root = Path(sysconfig.get_path("stdlib"))
    paths = sorted(
        path
        for pattern in ("*.py", "[a-r]*/*.py", "unittest/*.py", "test/test_[a-c]*.py")
        for path in root.glob(pattern)
    )
    texts = [path.read_text(errors="replace") for path in paths]
    for text in rng.choices(texts, [min(len(text), 100_000) for text in texts], k=count):
        start = rng.randrange(max(len(text) - length, 1))
        yield text[start : start + length]


def _wrapped(pieces, rng):
    field, before, after = rng.choice(_FIELDS), rng.choice(sentences("data")), rng.choice(sentences("data"))
    opening, closing = rng.choice(
        [
            ("", ""),
            (f"{before} ", f" {after}"),
            (f'{{"id": {rng.randrange(999)}, "{field}": "', '", "read": false}'),
            (f"[{{'{field}': '{before} ", "'}]"),
            (f"- id: {rng.randrange(99)}\n  {field}: ", "\n  status: open"),
            (f"<p>{before}</p><div>", "</div>"),
        ]
    )
    return [(opening, "data"), *pieces, (closing, "data")]
