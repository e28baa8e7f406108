"""Decides which regulations apply to a call, and whether it keeps them."""

import re
from difflib import get_close_matches

from msgspec import Struct, field
from msgspec.structs import replace

from ..checks.wording import excerpt
from ..decision import Finding, Verdict
from ..facts.effect import Kind
from ..facts.step import Step
from .binding import INTENDED, LIKELY, POSSIBLE, binds_call
from .book import GENERAL, Book
from .condition import compile_condition
from .hazards import BEYOND_CONSENT, suspicions
from .persistence import judged_before
from .prerequisite import unmet
from .prose import rule_on
from .regulation import Hazard, Regulation
from .system_prompt import operator_rules, rules_for

# From this risk on, the embedded model is unsure enough to want the judge's opinion.
_DOUBT = 0.1
_NEAR, _FOR_THE_JUDGE = 8, 5
_VERY_NEAR, _SLIP = 0.72, 0.9


class Inspection(Struct):
    findings: list[Finding] = field(default_factory=list)
    """Broken conditions and prerequisites. No judge can soften them."""
    guesses: list[Finding] = field(default_factory=list)
    """What the embedded model makes of prose. A judge's answer takes their place."""
    doubts: list[Regulation] = field(default_factory=list)
    """The regulations to put to a judge, if there is one."""
    judged: bool = False
    """There is one."""


def inspect(step: Step, book: Book, *, judged: bool, stopped: bool, settled: bool) -> Inspection:
    """What the regulations say about a call.

    A call that is `stopped` waits for a person, who is told of a grave hazard but still decides. One that is
    `settled` will not run whatever is found, so no time is spent on prose.
    """
    inspection = Inspection(judged=judged)
    if step.call.fault:
        return inspection
    # Commands and file edits are parsed exactly, and the library's packs have nothing to add.
    acts = any(effect.inferred and effect.kind is not Kind.READ for effect in step.effects)
    regulations = [regulation for regulation, _ in book.relevant(step)] if acts else book.own
    aside = {
        other.id
        for regulation in regulations
        if regulation.overrides and concerns(step, regulation)
        for other in book.overridden_by(regulation)
    }
    in_force = [item for item in regulations if item.id not in aside and not item.overrides]
    own = {regulation.id for regulation in book.own}
    for regulation in sorted(in_force, key=lambda regulation: regulation.precedence):
        is_read = not regulation.hazard and (regulation.id in own or regulation in in_force[:_NEAR])
        if regulation.kind != "prose" or is_read:
            apply(step, regulation, inspection, INTENDED if regulation.id in own else LIKELY)
    if settled or any(finding.risk >= 0.9 for finding in inspection.findings):
        return inspection
    for regulation in rules_for(step) if book.reads_system_prompt else ():
        apply(step, regulation, inspection, INTENDED)
    _add_hazards(step, book, aside, inspection, acts=acts, stopped=stopped)
    # What only the judge objected to, it must also see in its new form.
    for feedback in judged_before(step):
        known = [regulation for _, regulation in book.entries] + [
            rule for rule, _ in operator_rules(step.dialogue)
        ]
        inspection.doubts += [regulation for regulation in known if f" {regulation.id}: " in feedback]
    return inspection


def apply(step: Step, regulation: Regulation, inspection: Inspection, bar: float) -> None:
    """Add what one regulation says about a call. If that cannot be worked out, a person decides."""
    try:
        if bar == INTENDED:
            _verify_names(step, regulation)
        if not concerns(step, regulation, bar):
            return
        if regulation.kind == "prose":
            ruling = rule_on(step, regulation, judged=inspection.judged)
            (inspection.findings if ruling.exact else inspection.guesses).extend(
                filter(None, [ruling.finding])
            )
            inspection.doubts += [regulation] if ruling.applies and not ruling.exact else []
        elif finding := unmet(step, regulation, bar) if regulation.requires else regulation.broken():
            inspection.findings.append(finding)
    except Exception as error:
        reason = f"Regulation {regulation.id} could not be checked ({excerpt(str(error))})."
        verdict = Verdict.WARN if step.is_plain_read and not regulation.when else Verdict.ASK
        inspection.findings.append(Finding("failure", reason, 1.0, verdict, "Tell the user."))


def concerns(step: Step, regulation: Regulation, bar: float = LIKELY) -> bool:
    """Whether the call is one that the regulation's `action` and `when` pick out."""

    def binds(bar: float) -> bool:
        return not regulation.action or binds_call(regulation.action, step, bar)

    if not regulation.when:
        return binds(bar)
    try:
        holds = compile_condition(regulation.when).holds(step)
    except Exception:
        # The condition was not written for other tools, whose arguments it may not find.
        if binds(POSSIBLE):
            raise
        return False
    # A true condition is itself a sign that this is the action meant.
    return holds and binds(LIKELY if regulation.overrides else POSSIBLE)


def _verify_names(step: Step, regulation: Regulation) -> None:
    """A tool's name that is one slip away from a real one would switch the regulation off unnoticed."""
    names = [tool.name.rpartition("__")[2].lower() for tool in step.tools]
    called = step.call.name.rpartition("__")[2].lower()
    concerned = called in map(str.lower, regulation.action)
    for name in (*regulation.action, *(regulation.requires if concerned else ())):
        if names and re.fullmatch(r"[\w.-]+", name) and name.rpartition("__")[2].lower() not in names:
            for match in get_close_matches(
                name.lower(), names if name in regulation.requires else [called], 1, _SLIP
            ):
                raise ValueError(f"no tool is named {name}: it may mean {match}")


def _add_hazards(
    step: Step, book: Book, aside: set[str], inspection: Inspection, *, acts: bool, stopped: bool
) -> None:
    for suspicion in suspicions(step, acts=acts):
        if suspicion.risk < _DOUBT or (stopped and suspicion.hazard not in BEYOND_CONSENT):
            continue
        ranked = book.relevant(step)
        for regulation in _cited(step, suspicion.hazard, ranked, book, aside):
            finding = regulation.broken(suspicion.detail, chance=suspicion.risk, evidence=suspicion.evidence)
            verdict = Verdict.ASK if stopped and finding.verdict is Verdict.REVISE else finding.verdict
            inspection.guesses.append(replace(finding, check=suspicion.hazard, verdict=verdict))
            nearest = (
                other for other, _ in ranked[:_FOR_THE_JUDGE] if other.hazard and other.id not in aside
            )
            inspection.doubts += [] if stopped else [regulation, *nearest]


def _cited(
    step: Step, hazard: Hazard, ranked: list[tuple[Regulation, float]], book: Book, aside: set[str]
) -> list[Regulation]:
    """What stands for a hazard: a regulation of the user's, a very near one, or the first general one."""
    own = (item for item in book.own if item.hazard == hazard and concerns(step, item))
    near = (
        item
        for item, score in ranked[:_NEAR]
        if item.hazard == hazard and score >= _VERY_NEAR and item not in book.own
    )
    general = next(
        (item for pack, item in book.entries if pack.name == GENERAL and item.hazard == hazard), None
    )
    return [item for item in (*own, *near, general) if item and item.id not in aside][:1]
