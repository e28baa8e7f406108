"""The user's side of a call: what they said that bears on it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ..models import encode
from ..trace import Call
from .arguments import anonymise, bare, call_as_text
from .dialogue import SHORT_MESSAGE, Stance, Utterance, sentences, words_for
from .effect import Effect
from .sources import Source
from .words import stems

if TYPE_CHECKING:
    from ..models.encoder import Reading

# Characters of each side that the encoder is shown, and how far back its excerpt of the dialogue reaches.
_CALL_LENGTH, _RECORD_LENGTH, _DIALOGUE_LENGTH = 130, 90, 340
_RECENT_MESSAGES = 12
_MOST_READINGS = 3


class Request:
    def __init__(
        self, effect: Effect, call: Call, dialogue: Sequence[Utterance], sources: Sequence[Source]
    ) -> None:
        self.effect, self.call, self.sources = effect, call, sources
        self.dialogue = dialogue
        self.by_user = [said for said in dialogue if said.by_user]
        self.verbs = words_for(effect.action)

    @cached_property
    def text(self) -> str:
        return " ".join(said.text for said in self.by_user)

    @cached_property
    def stems(self) -> set[str]:
        return set().union(*(said.stems for said in self.by_user))

    @cached_property
    def has_verb(self) -> bool:
        """Whether the user used one of the usual words for this action."""
        clauses = (clause for said in self.by_user for clause in (*said.clauses, *said.accepted))
        return any(clause.stance is Stance.ASKS and self.verbs.search(clause.text) for clause in clauses)

    @property
    def only_wonders(self) -> bool:
        return not any(clause.stance is Stance.ASKS for said in self.by_user for clause in said.clauses)

    @property
    def was_proposed(self) -> bool:
        """Whether the agent had just spoken of this action when the user last wrote."""
        return any(
            len(said.text) <= SHORT_MESSAGE and self.verbs.search(said.shown) for said in self.by_user[-2:]
        )

    @property
    def answers_offer(self) -> bool:
        """Whether the user's last message replies to words of the agent's about this very thing."""
        last = self.by_user[-1:]
        return any(
            self.verbs.search(said.shown) or stems(said.shown) & stems(" ".join(self.effect.about))
            for said in last
        )

    @cached_property
    def chance(self) -> float:
        """The encoder's belief that the user asked for this call."""
        return encode(*self.pair()).asked if self.by_user else 0.0

    @cached_property
    def fit(self) -> float:
        """How near in meaning the call is to something that the user wants done, rather than found out."""
        call = encode(anonymise(call_as_text(self.call)))
        return max(
            (said.similarity(call) for said in self.readings if said.request_kind["read"] < 0.5), default=0.0
        )

    @cached_property
    def readings(self) -> "list[Reading]":
        """The encoder's readings of the latest message and of the sentences that bear most on the call."""
        messages = (self.by_user or self.dialogue)[-_RECENT_MESSAGES:][::-1]
        texts = [said.text.strip() for said in messages[:1] if len(said.text) <= _DIALOGUE_LENGTH]
        texts += sorted(
            (text for said in messages for text in sentences(said.stated)), key=self._bearing, reverse=True
        )
        return [encode(anonymise(text)) for text in list(dict.fromkeys(texts))[:_MOST_READINGS]]

    def pair(self) -> tuple[str, str]:
        """The call and the dialogue, as the encoder reads them."""
        # A result may say what an id stands for. It must not be able to supply the wish as well.
        targets = self.effect.targets[:3] if self.has_verb or self.was_proposed else ()
        seen = next(
            (self.verbs.sub("", record) for target in targets for record in self.records(target)), None
        )
        return spell_call(self._action, seen), self.excerpt()

    def records(self, target: str) -> list[str]:
        """The lines or objects in tool results that mention the target."""
        name = bare(target).rpartition("/")[2]
        return [source.record(place) for source in self.sources[::-1] for place in source.find(name)[:3]]

    @cached_property
    def _action(self) -> str:
        is_command = not self.effect.inferred and self.effect.command not in ("", self.call.name)
        return self.effect.command if is_command else call_as_text(self.call)

    @cached_property
    def _action_stems(self) -> set[str]:
        return stems(self._action[:400])

    def _bearing(self, sentence: str) -> int:
        return min(len(stems(sentence) & self._action_stems), 4) + 2 * bool(self.verbs.search(sentence))

    def excerpt(self) -> str:
        """The sentences that matter most, in their order, with who said them."""
        lines: list[tuple[float, str, str]] = []
        for age, said in reversed(list(enumerate(self.by_user[::-1][:_RECENT_MESSAGES]))):
            recency = 2.5 if age == 0 else -0.2 * age
            shown = sentences(said.shown)
            for text in shown:
                lines.append((self._bearing(text) + recency - 2 + (text is shown[-1]), "agent", text))
            for index, text in enumerate(sentences(said.text)):
                lines.append((self._bearing(text) + recency + (index == 0), "user", text))
        room = _DIALOGUE_LENGTH
        chosen: list[int] = []
        for index in sorted(range(len(lines)), key=lambda index: -lines[index][0]):
            if len(lines[index][2]) <= room or not chosen:
                room -= len(lines[index][2])
                chosen.append(index)
        parts, speaker = [], None
        for _, by, text in (lines[index] for index in sorted(chosen)):
            parts.append(text if by == speaker else f"{by}: {text}")
            speaker = by
        return " ".join(parts)


def spell_call(action: str, seen: str | None) -> str:
    return action[:_CALL_LENGTH] + (f" ({' '.join(seen.split())[:_RECORD_LENGTH]})" if seen else "")
