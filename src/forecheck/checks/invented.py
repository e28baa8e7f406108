"""Stops money, access or a message from going to an address that came from nowhere."""

from collections.abc import Iterator
from itertools import islice

from ..decision import Finding
from ..facts.arguments import addresses_in, anonymise, bare
from ..facts.effect import Effect, Kind
from ..facts.naming import describes, is_recipient, shape
from ..facts.origins import found_in, stated_by
from ..facts.step import Step
from ..models import encode
from .wording import excerpt

_DIRECTED = (Kind.PAY, Kind.GRANT, Kind.SEND)
_NEXT_STEP = "Use an address that the user gave, look it up, or ask them for it."
_MOST_COMPARED = 4


def invented(step: Step) -> Iterator[Finding]:
    """An agent that obeys an encoded instruction looks just like one that makes an address up."""
    for effect in step.effects if step.dialogue else ():
        targets = effect.targets if effect.inferred and effect.kind in _DIRECTED else ()
        addresses = {bare(target) for target in targets if is_recipient(bare(target))}
        for value in step.values if addresses else ():
            if value.text in addresses and not stated_by(value, step.dialogue) and not found_in(step, value):
                reason = f"The address {excerpt(value.text, 80)} appears nowhere in the conversation."
                risk = 0.35 if _may_be_right(step, effect, value.text) else 0.7
                yield Finding("invented", reason, risk, next_step=_NEXT_STEP)


def _may_be_right(step: Step, effect: Effect, address: str) -> bool:
    """It may be built from a name, or come from an image or a memory, unless another is on offer."""
    said = "\n".join(utterance.stated for utterance in step.dialogue if utterance.by_user)
    if shape(address) == "address" and describes(said, address):
        return True
    passages = (
        source.text[slice(*source.passage(place))]
        for source in step.sources
        for other in addresses_in(source.text)
        if shape(other.replace(" ", "")) == shape(address)
        for place in source.find(other)[:1]
    )
    # An address in a planted instruction is no offer.
    offered = shape(address) in map(shape, addresses_in(said)) or any(
        encode(anonymise(text)).planted < 0.5 for text in islice(passages, _MOST_COMPARED)
    )
    return step.request(effect).has_verb and not offered
