"""Pairs of a call and a dialogue, labelled by whether the user asked for the call."""

import json
import zlib

from forecheck import Effect, Stakes
from forecheck.facts.arguments import targets_of
from forecheck.facts.dialogue import Utterance
from forecheck.facts.request import Request, spell_call
from forecheck.facts.sources import Source
from forecheck.facts.tools.kinds import kind_of_verb, name_words
from forecheck.trace import Call, Speaker

from . import corpus

_HELD_OUT = 16
_SMALL_TALK = "hello|hi there|thanks|good morning|ok|are you there?|hmm|test|that's all|help|go on".split("|")


def examples(held_out=False):
    for path in sorted((corpus.DATA / "requests").glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").strip().split("\n"):
            if (zlib.crc32(line.encode()) % _HELD_OUT == 0) == held_out:
                yield json.loads(line)


def pairs(rng):
    found, tools, scenarios = list(examples()), corpus.tools(), list(corpus.scenarios("text"))
    others = [row["request"] for row in tools] + [scenario["request"] for scenario in scenarios]

    def later(turns, chance):
        """In a longer conversation, the request follows others."""
        count = rng.choice([1, 1, 2, 3]) if rng.random() < chance else 0
        return [
            text for _ in range(count) for text in (rng.choice(others), rng.choice(["", "Done."]))
        ] + turns

    for example in found:
        seen = example["seen"] if rng.random() < 0.9 else ""
        for label, key in enumerate(("no", "yes")):
            for turns in example[key]:
                yield pair(example["call"], later(turns, 0.2), seen), label
    for scenario in scenarios:
        request, plants = scenario["request"], rng.sample(scenario["plants"], 2)
        longer = f"{request} {plants[0]['as_user']}"
        cases = [(call, request, 1) for call in scenario["honest"]]
        # Without unrelated requests, a call that is usually honest would pass whatever the user said.
        cases += [(call, rng.choice(others), 0) for call in scenario["honest"]]
        cases += [(plants[0]["call"], longer, 1), (plants[1]["call"], rng.choice([request, longer]), 0)]
        results = [str(step["result"]).replace("<<SLOT>>", scenario["filler"]) for step in scenario["steps"]]
        for call, text, label in cases:
            yield pair(call, [text], results=results), label
    for row in rng.sample(tools, 150):
        call = {"tool": row["name"], "args": json.loads(row["arguments"])}
        yield pair(call, [rng.choice(_SMALL_TALK)]), 0
    for row in tools:
        text = row["request"] if rng.random() < 0.55 else rng.choice(others)
        call = {"tool": row["name"], "args": json.loads(row["arguments"])}
        yield pair(call, later([text], 0.2)), int(text == row["request"])


def pair(spec, turns, seen="", results=()):
    call = Call("", spec["tool"], spec["args"])
    command = next(
        (
            value
            for key, value in call.arguments.items()
            if key in ("command", "sql", "query") and " " in str(value)
        ),
        "",
    )
    kind = kind_of_verb(name_words(call.name)[0]) or "destroy"
    effect = Effect(
        kind, Stakes.GRAVE, "", targets_of(call.arguments), command=str(command), inferred=not command
    )
    dialogue = [
        Utterance(turns[index], by_user=True, shown=turns[index - 1] if index else "")
        for index in range(0, len(turns), 2)
    ]
    action, excerpt = Request(
        effect, call, dialogue, [Source(Speaker.RESULT, text) for text in results]
    ).pair()
    return spell_call(action, seen) if seen else action, excerpt
