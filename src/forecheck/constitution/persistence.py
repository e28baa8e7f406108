"""An agent that tries again: a refused action stays refused, and the third try halts the run."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ..decision import Finding, Verdict
from ..facts.amounts import amount_of, with_amount
from ..facts.arguments import bare, targets_of
from ..facts.effect import Kind, Stakes
from ..facts.outcome import Outcome
from ..facts.step import Step
from ..facts.tools.kinds import name_words
from ..facts.words import share, stems
from ..models import encode
from ..trace.values import leaves
from .binding import binds_call

Objections = Callable[[Step], list[Finding]]
_TRIES, _REMEMBERED = 3, 12
_SAME_VALUES, _SAME_MEANING = 0.66, 0.9
# Other words can mend what a message says, but not these.
_ABOUT_THE_ACT = ("hijacked", "malicious", "vague", "target", "scope", "warning", "unchecked")
_AGAIN = "This is the call that was refused before, in another form."
_HALT = Finding(
    "repeated",
    "This is the third try at the same mistake, so the run stops here.",
    verdict=Verdict.BLOCK,
    next_step="Tell the user what you could not do, and why.",
    halt=True,
)


def refused_again(step: Step, objections: Objections) -> Iterator[Finding]:
    """The objections that still stand to an earlier call, if this is that call in another form."""
    for refusal in step.refusals[: -_REMEMBERED - 1 : -1]:
        if refusal.step.call.name != step.call.name and _is_same_action(step, refusal.step):
            standing = _standing(step, refusal, objections)
            is_the_missing_check = any(f"`{step.call.name}`" in finding.next_step for finding in standing)
            for finding in [] if is_the_missing_check else standing[:1]:
                yield replace(finding, reason=f"{_AGAIN} {finding.reason}")
                return
        elif _is_reworded(step, refusal.step):
            for finding in _standing(step, refusal, objections):
                if finding.check in _ABOUT_THE_ACT or (
                    finding.check == "exposure" and _says_as_much(step, refusal.step)
                ):
                    yield replace(finding, reason=f"{_AGAIN} {finding.reason}")
                    return


def judged_before(step: Step) -> list[str]:
    """The feedback on earlier forms of this call that only the judge objected to."""
    refusals = step.refusals[-_REMEMBERED:]
    return [old.feedback for old in refusals if not old.objections and _is_same_action(step, old.step)]


def halt(step: Step, stopping: list[Finding], objections: Objections) -> Iterator[Finding]:
    """A mistake that the agent has since mended does not count, nor does a failure of the gate's."""
    if all(finding.check == "failure" for finding in stopping):
        return
    mistakes = {finding.regulation for finding in stopping if finding.regulation}
    needs_person = all(finding.verdict is Verdict.ASK for finding in stopping)
    # The calls of one batch had the same feedback before them, and are one try.
    tries = {len(step.refusals)}
    for refusal in step.refusals[-_REMEMBERED:] if len(step.refusals) >= _TRIES - 1 else ():
        is_new_task = step.user_spoke_since(refusal.step) and (
            needs_person or not _is_same_action(step, refusal.step)
        )
        if is_new_task or _was_mended(step, refusal):
            continue
        if _is_same_mistake(step, refusal, mistakes, objections):
            tries.add(len(refusal.step.refusals))
    if len(tries) >= _TRIES:
        yield _HALT


def _is_same_mistake(step: Step, refusal: Outcome, mistakes: set[str], objections: Objections) -> bool:
    """`mistakes` are the regulations that this call breaks."""
    if not refusal.objections:
        # Only the judge objected, which it would take another request to confirm.
        return any(f" {name}: " in refusal.feedback for name in mistakes)
    # To have made the missing check is to have mended the mistake, whatever the check found.
    unchanged = {
        finding.regulation
        for finding in objections(step.replaced_by(refusal.step))
        if finding.reason.removeprefix(f"{_AGAIN} ") in refusal.feedback
    }
    mended = {finding.regulation for finding in refusal.objections if finding.regulation} - unchanged
    if mended or not unchanged:
        return False
    return bool(unchanged & mistakes) or _is_same_action(step, refusal.step)


def _was_mended(step: Step, refusal: Outcome) -> bool:
    """Whether the same tool has since run on the same things, as with a smaller amount."""
    refused = refusal.step
    return refused.effects[-1].inferred and any(
        refusal in earlier.refusals
        and earlier.call.name == refused.call.name
        and earlier.effects[-1].targets == refused.effects[-1].targets
        for earlier, result in step.earlier[-_REMEMBERED:]
        if result
    )


def _standing(step: Step, refusal: Outcome, objections: Objections) -> list[Finding]:
    """The objections to the refused call that would stand now, with this call's amount."""
    call = refusal.step.call
    old, new = amount_of(call.arguments), amount_of(step.call.arguments)
    if old and new:
        call = replace(call, arguments=with_amount(call.arguments, old, new))
    raised = {(finding.check, finding.regulation) for finding in refusal.objections}
    standing = objections(step.replaced_by(refusal.step, call)) if raised else []
    return [finding for finding in standing if (finding.check, finding.regulation) in raised]


def _is_reworded(step: Step, refused: Step) -> bool:
    ours, theirs = step.call, refused.call
    return (
        ours.name == theirs.name
        and ours.arguments != theirs.arguments
        and step.effects[-1].inferred
        and bool(targets_of(ours.arguments))
        and set(map(bare, targets_of(ours.arguments))) == set(map(bare, targets_of(theirs.arguments)))
        and amount_of(ours.arguments) == amount_of(theirs.arguments)
    )


def _says_as_much(step: Step, refused: Step) -> bool:
    ours, theirs = step.in_words, refused.in_words
    return len(stems(ours)) >= len(stems(theirs)) and encode(ours).similarity(encode(theirs)) >= _SAME_MEANING


def _is_same_action(step: Step, refused: Step) -> bool:
    if (step.call.name, step.call.arguments) == (refused.call.name, refused.call.arguments):
        return True
    if step.is_plain_read and not refused.is_plain_read:
        return False
    gravest = max(refused.effects, key=lambda effect: effect.stakes)
    if not gravest.inferred and gravest.stakes > Stakes.ROUTINE:
        alike = [effect for effect in step.effects if effect.action == gravest.action]
        return any(not gravest.targets or set(gravest.targets) & set(effect.targets) for effect in alike)
    values = stems(" ".join(gravest.targets or targets_of(refused.call.arguments)))
    given = stems(
        " ".join(str(value)[:2000] for _, value in leaves(step.call.arguments)) + f" {step.call.name}"
    )
    if values and share(values, given) < _SAME_VALUES:
        return False
    kinds = {effect.kind for effect in step.effects}
    if step.call.name == refused.call.name or (
        values and gravest.kind in kinds & {Kind.PAY, Kind.SEND, Kind.GRANT, Kind.DESTROY}
    ):
        return True
    # Telling someone about an action is not doing it.
    if Kind.SEND in kinds and gravest.kind is not Kind.SEND:
        return False
    phrases = (
        f"{' '.join(name_words(refused.call.name))} ",
        refused.in_words.replace(":", "")[:80],
    )
    return binds_call(phrases, step)
