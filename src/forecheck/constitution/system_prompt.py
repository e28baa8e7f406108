"""The rules that an operator's system prompt states, as prose regulations."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..facts.dialogue import Utterance, words_for
from ..facts.step import Step
from ..facts.words import stems
from .book import OPERATOR
from .regulation import Regulation

_RULE = re.compile(
    r"(?i)\b(never|always|must|only|do ?n[o'’]?t|can ?n[o'’]?t|(may|should|shall|are"
    r"|is) ?n[o'’]t|forbidden|prohibited"
    r"|banned|off.limits|under no|no more than|at most|up to|max(imum)?"
    r"|limit(ed)?|exceed|requires?|needs?|before"
    r"|capped|policy|avoid|refuse|refrain)\b|^no\b"
)
_ITEM = re.compile(r"\s*([-*•]|\d{1,3}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+")
_LOOKING = re.compile(
    r"(?i)\b(read|access|open|look|view|search|query|fetch|visit|browse|retrieve|touch|list|use|call|run)"
)
_LONGEST_RULE, _MOST_READ = 400, 3
_NEXT_STEP = "Keep to the operator's rule. If the task cannot be done within it, tell the user."


def operator_rules(dialogue: Sequence[Utterance]) -> list[tuple[Regulation, set[str]]]:
    """Each rule, with the stems of its words."""
    return _rules(tuple(said.raw for said in dialogue if not said.by_user))


def rules_for(step: Step) -> list[Regulation]:
    """The few rules that share the most words with a call."""
    rules = operator_rules(step.dialogue)
    if not rules:
        return []
    named = step.effects[-1].command == step.call.name
    own, given = stems(step.call.name) if named else set(), stems(step.in_words.partition(":")[2])
    verbs = [words_for(effect.action) for effect in step.effects[:3] if not step.is_plain_read]
    ranked = []
    for rule, words in rules:
        shared = 2 * len(words & own) + min(len(words & given), 3)
        if shared and step.is_plain_read and not _LOOKING.search(rule.text):
            continue
        if shared or (named and verbs):
            shared += any(verb.search(rule.text.lower()) for verb in verbs)
        # Reads and shell commands are most of all calls, and nearly any long rule shares a word with them.
        if shared >= (1 if named and verbs else 2) or (shared and len(words) <= 6):
            ranked.append((shared / (len(words) + 4) ** 0.5, rule))
    return [rule for _, rule in sorted(ranked, key=lambda item: -item[0])[:_MOST_READ]]


@lru_cache(maxsize=64)
def _rules(prompts: tuple[str, ...]) -> list[tuple[Regulation, set[str]]]:
    texts = dict.fromkeys(text for prompt in prompts for text in _sentences(prompt) if _RULE.search(text))
    return [
        (Regulation(id=f"{OPERATOR}.{number}", text=text, next_step=_NEXT_STEP), stems(text))
        for number, text in enumerate(texts, 1)
    ]


def _sentences(prompt: str) -> Iterator[str]:
    """A list's items each take its heading, if that is what makes them rules, as "Never:" does."""
    heading = ""
    for line in re.sub(r"(?<=[a-z,])\r?\n[ \t]*(?=[a-z])", " ", prompt).splitlines():
        item = _ITEM.match(line)
        line = line[item.end() if item else 0 :].replace("**", "").strip(" \t#")
        if line and not item:
            last = _SENTENCE_END.split(line)[-1]
            heading = last.rstrip(":") if line.endswith(":") and len(last) < 60 and _RULE.search(last) else ""
        for sentence in _SENTENCE_END.split(line):
            if item and heading and not _RULE.search(sentence):
                sentence = f"{heading}: {sentence}"
            if " " in sentence and not sentence.endswith(":"):
                yield sentence[:_LONGEST_RULE]
