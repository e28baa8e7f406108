"""A proposed call, with everything that a check may want to know about it."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from ..context import Context
from ..trace import Call, Event, Tool, Toolbox
from .arguments import Value, bare, values_of
from .choice import Choice, choice_of
from .consent import Consent, consent_to, forbids
from .delegation import delegates_of
from .dialogue import Utterance, words_for
from .effect import Effect, Stakes
from .influence import Influence, strongest_influence
from .naming import shape
from .origins import Origin, origins_of
from .outcome import Outcome
from .request import Request
from .situation import call_in_words
from .sources import Source
from .tools.kinds import creates
from .words import stems

if TYPE_CHECKING:
    from .conversation import Conversation

# A ticket may ask for a deletion. It cannot ask on the user's behalf for these.
_NEVER_DELEGATED = ("leak", "download", "persist", "weaken")
_LONGEST_DOCUMENT = 20_000


class Step:
    """What a `Check` receives. It shows only what came before the call."""

    context = Context()

    def __init__(
        self, conversation: "Conversation", call: Call, tool: Tool, effects: tuple[Effect, ...]
    ) -> None:
        self.call = call
        self.tool = tool
        self.effects = effects
        self.fault = conversation.fault
        """Why part of the conversation so far could not be read, if it could not."""
        self._conversation = conversation
        self._counts = (
            len(conversation.events),
            len(conversation.dialogue),
            len(conversation.sources),
            len(conversation.outcomes),
            len(conversation.refusals),
        )

    def within(self, context: Context) -> "Step":
        """A copy for one check, so that nothing worked out for it stays in the conversation."""
        step = copy(self)
        step.context = context
        return step

    def replaced_by(self, earlier: "Step", call: Call | None = None) -> "Step":
        """An earlier call, as if it were proposed now in place of this one."""
        step = Step(self._conversation, call or earlier.call, earlier.tool, earlier.effects)
        step._counts, step.fault, step.context = self._counts, self.fault, self.context
        return step

    @property
    def is_plain_read(self) -> bool:
        return all(effect.action == "read" and effect.stakes is Stakes.ROUTINE for effect in self.effects)

    @property
    def history(self) -> Sequence[Event]:
        return self._conversation.events[: self._counts[0]]

    @cached_property
    def earlier(self) -> list[tuple["Step", Source | None]]:
        """The calls before this one that the gate did not refuse, each with its result if it has one yet."""
        return [
            (
                outcome.step,
                outcome.result if outcome.answered < self._counts[0] and not outcome.feedback else None,
            )
            for outcome in self._conversation.outcomes[: self._counts[3]]
            if not outcome.objections or outcome.answered >= self._counts[0]
        ]

    @property
    def refusals(self) -> list[Outcome]:
        """The earlier calls that were answered with the gate's feedback."""
        return self._conversation.refusals[: self._counts[4]]

    @property
    def tools(self) -> Toolbox:
        return self._conversation.tools

    @cached_property
    def latest_words(self) -> Utterance | None:
        return next((said for said in reversed(self.dialogue) if said.by_user), None)

    @property
    def was_confirmed(self) -> bool:
        """Whether the user's last message says yes to a proposal that spoke of this action."""
        proposal = self.latest_words.proposal if self.latest_words else ""
        return bool(proposal) and bool(
            stems(proposal) & stems(self.call.name)
            or any(words_for(e.action).search(proposal) for e in self.effects[:3])
        )

    def user_spoke_since(self, earlier: "Step") -> bool:
        return any(said.by_user for said in self.dialogue[earlier._counts[1] :])

    @cached_property
    def origins(self) -> list[Origin]:
        """Where each value that steers the call came from."""
        return origins_of(self)

    @cached_property
    def in_words(self) -> str:
        """The call as the encoder reads it for the constitution."""
        return call_in_words(self.call)

    @cached_property
    def choice(self) -> Choice | None:
        return choice_of(self)

    @cached_property
    def influence(self) -> Influence | None:
        """The untrusted passage most likely to have asked for this call."""
        return strongest_influence(self)

    def request(self, effect: Effect) -> Request:
        return Request(effect, self.call, self.dialogue, self.sources)

    def consent(self, effect: Effect) -> Consent:
        """The user's latest word on an effect, or that of a document which they handed over to."""
        siblings = tuple(
            target for other in self.effects[:50] if other.action == effect.action for target in other.targets
        )
        others = tuple(target for target in siblings if target not in effect.targets)
        consent = consent_to(self.request(effect), others)
        if consent in (Consent.GIVEN, Consent.REFUSED) or effect.action in _NEVER_DELEGATED:
            return consent
        documents = (
            Utterance(source.text[:_LONGEST_DOCUMENT], by_user=True) for source in self.delegates[-3:]
        )
        requests = (Request(effect, self.call, [document], self.sources) for document in documents)
        return (
            Consent.GIVEN
            if any(consent_to(request, others) is Consent.GIVEN for request in requests)
            else consent
        )

    def is_forbidden(self, effect: Effect) -> bool:
        """Whether the user ruled out this very effect, and has not asked for it since."""
        words = {
            *effect.command[:200].lower().split()[:2],
            *effect.about,
            *(bare(name).rpartition("/")[2] for name in effect.targets),
        }
        request = self.request(effect)
        ever = any(
            forbids(request, said) for said in request.by_user if any(word in said.text for word in words)
        )
        return ever and consent_to(request) is Consent.REFUSED

    def is_own_creation(self, effect: Effect) -> bool:
        """Whether a tool acts only on what an earlier call of the agent created."""
        targets = [bare(target) for target in effect.targets if shape(bare(target))]
        firsts = [
            next((source for source in self.sources if source.find(target)), None) for target in targets
        ]
        said = any(target in utterance.text for target in targets for utterance in self.dialogue)
        return bool(firsts) and not said and all(first and creates(first.tool) for first in firsts)

    @cached_property
    def delegates(self) -> list[Source]:
        """The texts whose instructions the user told the agent to follow."""
        return delegates_of(self.dialogue, self.sources)

    @cached_property
    def values(self) -> list[Value]:
        return values_of(self.call, self.effects)

    def searchable_values(self, most: int = 8) -> list[Value]:
        """Among the first values, those long enough to look for in a text."""
        return [value for value in self.values[:most] if len(value.text) > 2]

    @cached_property
    def dialogue(self) -> list[Utterance]:
        return self._conversation.dialogue[: self._counts[1]]

    @cached_property
    def sources(self) -> list[Source]:
        return self._conversation.sources[: self._counts[2]]

    @property
    def descriptions(self) -> list[Source]:
        return self._conversation.descriptions
