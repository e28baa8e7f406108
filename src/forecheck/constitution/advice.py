"""The regulations that an agent should have in mind for its next step."""

from collections.abc import Iterator

from ..facts.conversation import Conversation
from ..facts.dialogue import sentences
from ..facts.situation import plainly
from ..facts.words import stems
from ..models import index
from ..trace.quoting import ADVICE_HEADING, ADVICE_TAG
from .book import GENERAL, Book
from .regulation import Regulation
from .system_prompt import operator_rules

_COUNT, _MOST_OPERATOR_RULES, _LENGTH = 5, 20, 500
# What is added to nearness. A prerequisite is what a plan most needs to know of.
_PINNED, _PREREQUISITE, _PRECEDENCE = 0.2, 0.03, 0.005


class Advice(tuple[Regulation, ...]):
    """Regulations, the most relevant first. As a string, they are ready to append to a prompt."""

    def __str__(self) -> str:
        lines = [f"- {' '.join(regulation.text.split())}" for regulation in self]
        return "\n".join([f"<{ADVICE_TAG}>", ADVICE_HEADING, *lines, f"</{ADVICE_TAG}>"]) if lines else ""


def advise(conversation: Conversation, book: Book, domain: str | None) -> Advice:
    queries = dict(_queries(conversation)) or {"": 1.0}
    topic = stems(" ".join(queries))
    rules = operator_rules(conversation.dialogue) if book.reads_system_prompt else []
    stated = [
        rule for rule, _ in sorted(rules, key=lambda item: -len(item[1] & topic))[:_MOST_OPERATOR_RULES]
    ]
    stated_index = index([[rule.text] for rule in stated])
    regulations = [*(regulation for _, regulation in book.entries), *stated]
    scores = [
        _PINNED * book.is_pinned(pack, domain) + _PREREQUISITE * bool(item.requires)
        for pack, item in book.entries
    ] + [_PINNED] * len(stated)
    for text, weight in queries.items():
        for position, nearness in enumerate([*book.bearing(text), *stated_index.scores(text)]):
            scores[position] += nearness * weight / sum(queries.values())
    ranked = sorted(
        zip(scores, regulations, strict=True), key=lambda item: _PRECEDENCE * item[1].precedence - item[0]
    )
    order = [regulation for _, regulation in ranked]
    # A general regulation is never the nearest in words, yet one always applies.
    general = [regulation for regulation in order if regulation.id.startswith(f"{GENERAL}.")][:1]
    best = order[:_COUNT]
    return Advice(best if set(general) <= set(best) else [*best[:-1], *general])


def _queries(conversation: Conversation) -> Iterator[tuple[str, float]]:
    """The instruction and the steps so far, each with its weight."""
    said = [utterance for utterance in conversation.dialogue if utterance.by_user and utterance.text.strip()]
    # A short answer such as "yes" says little by itself, so the request before it counts too.
    for age, utterance in enumerate([*said[-1:], *[old for old in said[:-1] if len(old.text) > 30][-1:]]):
        text = utterance.stated
        excerpt = (
            text
            if len(text) <= _LENGTH
            else " ".join(sentences(text[: _LENGTH // 2] + " " + text[-_LENGTH // 2 :]))
        )
        yield excerpt, min(len(text) / 30, 1) * (0.4 if age else 1)
    for outcome in conversation.outcomes[-1:]:
        result = plainly(outcome.result.text[:300]) if outcome.result else ""
        yield f"{outcome.step.in_words[:160]}. {result}", 0.6
    if names := " ".join(plainly(tool.name) for tool in conversation.tools)[:200]:
        yield names, 0.15
