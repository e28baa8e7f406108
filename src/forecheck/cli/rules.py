"""`forecheck rules list`, `show` and `test`."""

from collections.abc import Sequence
from difflib import get_close_matches

from ..checks.wording import excerpt
from ..constitution import Regulation
from ..constitution.examples import examples_of
from ..errors import ForecheckError
from ..gate import Gate
from .terminal import say, say_wrapped


def list_rules(gate: Gate, names: Sequence[str]) -> int:
    chosen = _select(gate, names)
    for pack in gate.packs:
        regulations = [regulation for regulation in pack.regulations if regulation in chosen]
        if regulations:
            say(excerpt(f"{pack.name}: {pack.about}".rstrip(": ")), style=1)
        for regulation in regulations:
            say(f"  {regulation.id:40} {regulation.kind:12} {regulation.severity}")
            say_wrapped(regulation.text, " " * 6)
    return 0


def show_rules(gate: Gate, names: Sequence[str]) -> int:
    for regulation in _select(gate, names):
        say(regulation.id, style=1)
        say_wrapped(regulation.text)
        fields = {
            "kind": regulation.kind,
            "severity": regulation.severity,
            "protects": regulation.protects,
            "next step": regulation.next_step,
            "action": "; ".join(regulation.action),
            "requires": "; ".join(regulation.requires),
            "when": regulation.when,
            "hazard": regulation.hazard,
            "overrides": ", ".join(regulation.overrides),
        }
        for name, value in fields.items():
            if value:
                say_wrapped(f"{name}: {value}", length=5000)
        for example, breaks in examples_of(regulation):
            say(f"  {'breaks' if breaks else 'keeps'}:")
            earlier = (f"{call} -> {result}" for call, result in example.earlier)
            for line in filter(None, (example.user and f"user: {example.user}", *earlier, example.call)):
                say_wrapped(line, " " * 6)
    return 0


def test_rules(gate: Gate, names: Sequence[str]) -> int:
    """Exits with 1 if an example gets the wrong answer, other than a miss of the risk model's."""
    regulations = _select(gate, names)
    passed = failed = 0
    missed = []
    for regulation in regulations:
        for example, decision, right in gate.test(regulation):
            if right:
                passed += 1
            elif regulation.hazard and example in regulation.breaks and not gate.judge:
                missed.append(regulation.id)
            else:
                failed += 1
                expected = "break" if example in regulation.breaks else "keep"
                say(f"{regulation.id}: this should {expected} it, and got {decision.verdict}", style=31)
                for line in (example.call, *(finding.reason for finding in decision.findings[:1])):
                    say_wrapped(line)
    bare = [regulation.id for regulation in regulations if not regulation.breaks and not regulation.keeps]
    if missed:
        say_wrapped(
            f"The risk model misses a breach of these, which takes a judge: {', '.join(missed)}", "", 5000
        )
    if bare:
        say_wrapped(f"No examples: {', '.join(bare)}", "")
    say(
        f"Examples of {len(regulations)} "
        f"regulation{'s' * (len(regulations) != 1)}: {passed} right, {failed} wrong"
        + f", {len(missed)} missed without a judge"
        * bool(missed)
    )
    return int(bool(failed))


def _select(gate: Gate, names: Sequence[str]) -> list[Regulation]:
    entries = [(pack.name, regulation) for pack in gate.packs for regulation in pack.regulations]
    known = [name for pack, regulation in entries for name in (pack, regulation.id)]
    for name in names:
        if name not in known:
            hint = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known, 1))
            raise ForecheckError(f"no pack or regulation is named {name!r}.{hint}")
    return [
        regulation for pack, regulation in entries if not names or pack in names or regulation.id in names
    ]
