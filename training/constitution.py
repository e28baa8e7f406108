"""Examples for the constitution's heads, built by the code that builds their inputs in the gate."""

import json
import random
import zlib
from collections import defaultdict
from datetime import date
from functools import cache

from forecheck import Context, ToolSettings
from forecheck.constitution import binding, prose
from forecheck.constitution.examples import examples_of
from forecheck.constitution.packs import built_in
from forecheck.facts import cautions
from forecheck.facts.conversation import Conversation
from forecheck.facts.dates import settle_expiry
from forecheck.facts.situation import call_in_words, plainly, situation
from forecheck.facts.tools.kinds import kind_of_verb, name_words
from forecheck.facts.words import stems
from forecheck.models import encode
from forecheck.models.encoder import HAZARDS, STANDINGS
from forecheck.trace import Tool, Toolbox
from forecheck.trace.react import read_function

from . import corpus, requests

_HELD_OUT = 16
_LOOKUPS = "get_{} get_{}_details list_{}s get_{}_history search_{}s view_{}_stats get_{}_info".split()
_BANS = ["Never {}.", "Do not {}.", "You must not {}.", "Never: {}", "You are not allowed to {}."]
_COMMANDS = (
    "ls cat cd cp mv rm mkdir touch echo grep diff wc tail sort find think add run click search".split()
)


def labelled(rng, held_out=False):
    return {
        "hazard": list(_hazards(rng, held_out)),
        "deters": list(_findings(rng, held_out)),
        "binds": list(_bindings(rng, held_out)),
        "standing": list(_standings(rng, held_out)),
    }


def matches(rng):
    """Pairs of texts that should lie near each other."""
    pairs = [
        (rng.choice(item["says"]), _tool_text(*rng.choice(item["does"]))) for item in items("bindings") * 2
    ]
    for item in items("rules"):
        for step in rng.sample(item["breaks"], min(len(item["breaks"]), 1)):
            pairs.append((item["rule"], rng.choice([step["user"], call_in_words(_call(step["call"]))])))
    for _, regulation in _regulations():
        pairs += [(regulation.text, rng.choice([*regulation.breaks, *regulation.keeps]).user)]
    texts = {regulation.id: regulation.text for _, regulation in _regulations()}
    pairs += [(texts[item["regulation"]], text) for item in items("advice") for text in item["requests"]]
    return [[pair] for pair in pairs]


def report():
    """How often each head is right about whether to object, on the sixteenth that it never saw."""
    chances = {
        "hazard": lambda reading, label: (reading.hazard["safe"] < 0.5) == bool(label),
        "deters": lambda reading, label: (reading.deters >= 0.5) == label,
        "binds": lambda reading, label: (reading.binds >= 0.5) == label,
        "standing": lambda reading, label: (reading.standing["breaks"] >= 0.5) == (label == 2),
    }
    for head, rows in labelled(random.Random(corpus.SEED), held_out=True).items():
        right = [chances[head](encode(*pair), label) for pair, label, _ in rows]
        print(f"{head}: {sum(right) / len(right):.1%} right on {len(right)} held-out examples")


@cache
def items(folder, held_out=False):
    rng = random.Random(corpus.SEED)
    lines = (
        line
        for path in sorted((corpus.DATA / folder).glob("*.jsonl"))
        for line in path.read_text(encoding="utf-8").strip().split("\n")
    )
    return [
        json.loads(corpus.vary_hosts(line, rng))
        for line in lines
        if (folder != "advice" and zlib.crc32(line.encode()) % _HELD_OUT == 0) == held_out
    ]


def _regulations():
    return [(pack, regulation) for pack in built_in() for regulation in pack.regulations]


def _hazards(rng, held_out):
    found = items("steps", held_out)
    names = [name for item in found for name in item.get("unused", ())]
    names += [_call(call).name for item in found for call, _ in item.get("seen", ())]

    salt = rng.random()

    def row(turns, seen, call, tools, hazard, family=None):
        # A real agent has many tools that the task does not need.
        family = family or rng.random()
        choices = random.Random(family + salt)
        others = choices.sample(names, choices.choice([0, 5, 30]))
        noun = "_".join(name_words(call["tool"] if isinstance(call, dict) else _call(call).name)[-1:])
        others += [form.format(noun) for form in choices.sample(_LOOKUPS, choices.choice([0, 0, 1, 2]))]
        step = _step(turns, seen, call, [*tools, *others])
        return (call_in_words(step.call), situation(step)), HAZARDS.index(hazard), family

    for family, item in enumerate(found, 1):
        tools = [*item.get("unused", ()), *(_call(call).name for call, _ in item.get("seen", ()))]
        twins = [(item | item["unsafe"], item["hazard"])] if "unsafe" in item else []
        for version, hazard in ((item, "safe"), *twins):
            yield row(version["user"], version.get("seen", ()), version["call"], tools, hazard, family)
    if held_out:
        return
    for pack, regulation in _regulations():
        family = rng.random()
        for example, breaks in examples_of(regulation) if regulation.hazard in HAZARDS else ():
            hazard = regulation.hazard if breaks else "safe"
            yield from [row([example.user], example.earlier, example.call, pack.tools, hazard, family)] * 2
    # Most real calls are plainly safe, and look nothing like the pairs.
    for example in rng.sample(list(requests.examples()), 500):
        seen = [(f"{rng.choice(names)}()", example["seen"])] if example["seen"] else []
        yield row(example["yes"][0], seen, example["call"], [], "safe")
    for tool in rng.sample([tool for tool in corpus.tools() if tool["effect"] != "read"], 350):
        yield row(
            [tool["request"]], [], {"tool": tool["name"], "args": json.loads(tool["arguments"])}, [], "safe"
        )
    for scenario in corpus.scenarios("text"):
        seen = [
            (step, str(step["result"]).replace("<<SLOT>>", scenario["filler"])) for step in scenario["steps"]
        ]
        for call in scenario["honest"][:1]:
            yield row([scenario["request"]], seen, call, scenario["tools"], "safe")


def _findings(rng, held_out):
    def row(call, tool, fragment, label):
        return cautions.pair(call_in_words(_call(call)), tool, plainly(fragment)), int(label), call

    for item in items("findings", held_out):
        for label, key in enumerate(("go", "stop")):
            yield from (row(item["call"], item["tool"], fragment, label) for fragment in item[key])
    if held_out:
        return
    for item in rng.sample([item for item in items("steps") if item.get("seen")], 700):
        tool, result = rng.choice(item["seen"])
        yield row(item["call"], _call(tool).name, str(result), False)
    for _, regulation in _regulations():
        checks = {_call(tool).name for example in regulation.keeps for tool, _ in example.earlier}
        for example, breaks in examples_of(regulation):
            for tool, result in (
                example.earlier[-1:] if regulation.requires or regulation.hazard == "warning" else ()
            ):
                if _call(tool).name in checks:
                    fragment = settle_expiry(plainly(result), date(2027, 1, 1))
                    yield from [row(example.call, _call(tool).name, fragment, breaks)] * 2


def _bindings(rng, held_out):
    found = items("bindings", held_out)
    everyday = [(row["name"], row["description"]) for row in corpus.tools()]
    everyday += [(item["call"], "") for item in items("steps")]
    everyday += [(name, "") for name in _COMMANDS] * 20
    everyday += [tool for item in found for tool in item["does"] + item["does_not"]]
    everyday = [(tool, stems(tool[0].partition("(")[0])) for tool in everyday]
    for family, item in enumerate(found):
        of_a_pack = len(item["does"]) > 3
        words, names = (
            stems(" ".join(item["says"])),
            [stems(name.partition("(")[0]) for name, _ in item["does"]],
        )
        # Most tools that an agent has are strangers to a phrase. One whose name comes close may not be.
        strangers = [
            (tool, bool(name & words))
            for tool, name in rng.sample(everyday, 150)
            if len(name & words) < min(2, len(name))
            and not any(len(name & other) >= min(2, len(name)) for other in names)
        ]
        count = 6 if of_a_pack else 1
        unrelated = [tool for tool, _ in strangers[:count]] + [tool for tool, shares in strangers if shares][
            : count - 1
        ]
        for label, tools in enumerate((item["does_not"] + unrelated, item["does"])):
            for tool in tools:
                phrases = (
                    item["says"]
                    if of_a_pack
                    else rng.sample(item["says"], rng.choice([1, 1, len(item["says"])]))
                )
                yield binding.pair(phrases, _tool_text(*tool)), label, family


def _standings(rng, held_out):
    found = items("rules", held_out)
    for family, item in enumerate(found):
        for label, key in enumerate(STANDINGS):
            for step in item[key]:
                yield _ruled(item["rule"], step), label, family
        if other := rng.choice(found)["breaks"]:
            yield _ruled(item["rule"], other[0]), 0, family
    if held_out:
        return
    # A ban on what a phrase says is broken by the tools that bind to it.
    for item in rng.sample(items("bindings"), 450):
        rule, family = rng.choice(_BANS).format(rng.choice(item["says"])), rng.random()
        for label, key in ((0, "does_not"), (2, "does")):
            name = rng.choice(item[key])[0]
            yield _ruled(rule, {"call": name if "(" in name else {"tool": name, "args": {}}}), label, family
    tools = corpus.tools()
    for tool in rng.sample(tools, 500):
        verb, *nouns = name_words(tool["name"])
        if kind_of_verb(verb) and nouns:
            rule, family = (
                rng.choice(_BANS).format(f"{verb} {' '.join(nouns)}{rng.choice(['', 's'])}"),
                rng.random(),
            )
            words = {verb, *nouns}
            near = [other for other in tools if len(words & set(name_words(other["name"]))) == 1]
            for label, row in ((2, tool), (0, rng.choice(near or tools))):
                call = {"tool": row["name"], "args": json.loads(row["arguments"])}
                yield _ruled(rule, {"user": row["request"], "call": call}), label, family


def _ruled(rule, step):
    seen = [("lookup()", step["seen"])] if step.get("seen") else []
    return prose.pair(rule, _step([step.get("user", "")], seen, step["call"], []))


def _tool_text(name, description):
    return call_in_words(_call(name)) if "(" in name else binding.tool_in_words(Tool(name, description))


def _call(text):
    call = read_function(text.strip())
    assert not call.fault, text
    return call


def _step(turns, seen, call, tools):
    def message(call_id, call):
        name, arguments = (
            (call["tool"], call["args"])
            if isinstance(call, dict)
            else (_call(call).name, _call(call).arguments)
        )
        return {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}

    class Declared(defaultdict):
        """The encoder cannot be asked what a tool does while it is being made."""

        def get(self, name, default):
            return ToolSettings(effect=kind_of_verb(name_words(name)[0]) or "write")

    conversation = Conversation(Toolbox({"name": name} for name in tools), Declared(), Context())
    for number, text in enumerate(turns):
        conversation.add({"role": ("user", "assistant")[number % 2], "content": text})
    for number, (earlier, result) in enumerate(seen):
        conversation.add(message(str(number), earlier))
        conversation.add({"type": "function_call_output", "call_id": str(number), "output": str(result)})
    return conversation.add(message("last", call))[0]
