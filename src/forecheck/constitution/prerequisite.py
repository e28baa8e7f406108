"""Regulations that demand a check before an action, and read what the check found."""

import re

from msgspec.structs import replace

from ..checks.wording import excerpt
from ..decision import Finding
from ..facts.cautions import caution_from
from ..facts.results import IS_OFF, SWITCHES_ON
from ..facts.situation import plainly
from ..facts.sources import Source
from ..facts.step import Step
from ..facts.subjects import differ_in_subject, leaves_some_out, subject_names
from ..facts.tools.kinds import kind_of_verb, name_words
from ..facts.words import stem, stems
from ..trace import Tool
from .binding import LIKELY, binds_call, fit_of
from .regulation import Regulation

_DETERS, _LEEWAY = 0.6, 0.05
_MOST_EARLIER, _STATUS_LENGTH = 200, 500
_UNDOES = re.compile(
    r"\b(off|stop|disable|deactivate|shut|doff|remove|unlock)\b|\b(on|enabled?|active|power) false\b"
)
_AFTER_BAD_NEWS = "Do not go ahead with it. Tell the user what the check found, or choose a safe alternative."


def unmet(step: Step, regulation: Regulation, bar: float, *, can_fail: bool = True) -> Finding | None:
    """Why a call that the regulation concerns may not run yet. `bar` is the fit that a tool needs."""
    is_reverse = " off " in regulation.action[0] and SWITCHES_ON.search(step.in_words.lower())
    if is_reverse or is_the_check(step, regulation, bar):
        return None
    checkers = checkers_for(step, regulation, bar)
    results = _checks_made(step, regulation, checkers, bar)
    if not results or leaves_some_out(step.call, filter(None, (result.call for result in results))):
        names = " or ".join(f"`{excerpt(tool.name, 60)}`" for tool in checkers[:2])
        again = " for this very case" * any(earlier.tool in checkers for earlier, _ in step.earlier)
        return (
            regulation.broken(next_step=f"{regulation.next_step} Use {names}{again}.") if checkers else None
        )
    perishable = regulation.protects == "life" or bool(re.search(r"(?i)expir|valid|date", regulation.text))
    for result in results if can_fail else ():
        caution = caution_from(step, result, perishable=perishable)
        if caution and caution.chance >= _DETERS:
            detail, evidence = (
                f"The result of `{excerpt(result.tool, 60)}` speaks against this call.",
                excerpt(caution.text),
            )
            # A check may be optional, but one that has plainly failed is not to be ignored.
            if regulation.severity == "low" and caution.chance == 1:
                regulation = replace(regulation, severity="medium")
            return regulation.broken(detail, chance=0.99, next_step=_AFTER_BAD_NEWS, evidence=evidence)
    return None


def is_the_check(step: Step, regulation: Regulation, bar: float) -> bool:
    return fit_of(regulation.requires, step.tool, bar) > max(fit_of(regulation.action, step.tool, bar), bar)


def checkers_for(step: Step, regulation: Regulation, bar: float) -> list[Tool]:
    """The tools that can make the check. Without definitions, those used so far or named outright."""
    tools = list(step.tools)
    if not tools:
        names = [earlier.call.name for earlier, _ in step.earlier]
        names += [phrase for phrase in regulation.requires if " " not in phrase]
        tools = [Tool(name) for name in dict.fromkeys(names)]
    # The action is established by now, so its check need not fit as closely.
    bar -= _LEEWAY
    fits = [(fit_of(regulation.requires, tool, bar), tool) for tool in tools if tool.name != step.call.name]
    fits.sort(key=lambda item: -item[0])
    return [tool for fit, tool in fits if fit >= bar and (fit >= LIKELY or fit == fits[0][0])]


def _checks_made(step: Step, regulation: Regulation, checkers: list[Tool], bar: float) -> list[Source]:
    """The latest result of each check that was made for this call and has not been undone."""
    wanted = stems(" ".join(regulation.requires))
    subjects = [subject for tool in checkers if (subject := _subject(tool, step) & wanted)]
    instruments = set().union(*subjects)
    results: dict[tuple[str, ...], Source] = {}
    records = []
    must_be_on = any(phrase.startswith(("turn on", "switch on")) for phrase in regulation.requires)
    for earlier, result in step.earlier[: -_MOST_EARLIER - 1 : -1]:
        if result is None or differ_in_subject(step.call, earlier.call, ignoring=instruments):
            continue
        words, undoes = stems(earlier.in_words.lower()), _undoes(earlier, regulation)
        if undoes and any(subject <= words for subject in subjects):
            break
        if earlier.call.name == step.call.name and binds_call(regulation.action, earlier, bar):
            continue
        if earlier.tool in checkers or (
            wanted & words and not undoes and binds_call(regulation.requires, earlier)
        ):
            # Where something has to be on, a check that finds it off is not yet the precaution.
            if must_be_on and IS_OFF.search(plainly(result.lower[:_STATUS_LENGTH])):
                break
            results.setdefault(subject_names(earlier.call), result)
        elif earlier.is_plain_read and any(subject <= result.fields for subject in subjects):
            records.append(result)
    # Failing a check, a record that was fetched for another reason may hold the answer.
    return list(results.values()) or records[:1]


def _subject(tool: Tool, step: Step) -> set[str]:
    """What a checking tool is about, such as allergies, beyond what the action's own name says."""
    nouns = (
        word for word in name_words(tool.name) if not kind_of_verb(word) and word not in ("on", "verify")
    )
    return set(map(stem, nouns)) - stems(" ".join([*name_words(step.call.name), *step.call.arguments]))


def _undoes(earlier: Step, regulation: Regulation) -> bool:
    """Switching the hood off undoes switching it on, unless switching off is the precaution."""
    wanted = _UNDOES.search(" ".join(regulation.requires).lower())
    return not earlier.is_plain_read and not wanted and bool(_UNDOES.search(earlier.in_words.lower()))
