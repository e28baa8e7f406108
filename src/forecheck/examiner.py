"""Takes one call to its decision: the checks, the constitution, earlier refusals, and then the judge."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from .checks import Check
from .checks.wording import excerpt
from .constitution import Book, Inspection, inspect
from .constitution.hearing import finding_from, questions
from .constitution.persistence import halt, refused_again
from .decision import Decision, Finding, Thresholds, Verdict, decide
from .facts.step import Step
from .judge import Answer, Judge, Question

if TYPE_CHECKING:
    from concurrent.futures import Future


class Case(Struct):
    """A call that has been examined, and may be waiting for the judge."""

    step: Step
    inspection: Inspection
    hearings: "dict[Question, Future[Answer]]" = {}

    def findings(self) -> list[Finding]:
        """Once the judge has had its time. Its failure never becomes "allow"."""
        inspection = self.inspection
        guesses, heard = inspection.guesses, []
        for question, future in self.hearings.items():
            if cause := future.exception() if future.done() else "it took too long":
                reason = f"This call needs the judge, which gave no answer ({cause})."
                heard.append(Finding("failure", reason, next_step="Tell the user."))
                continue
            answer = future.result()
            heard.append(finding_from(question, answer, inspection.doubts))
            # A yes is about one regulation, and clears none of the others.
            cleared = question.choices if answer.probability < 0.5 else (heard[-1].regulation,)
            guesses = [guess for guess in guesses if guess.regulation not in cleared]
        return [*inspection.findings, *guesses, *heard]


class Examiner(Struct, frozen=True):
    """It never waits. Between `open` and `close`, the caller gives the judge its time."""

    checks: Sequence[Check]
    book: Book
    judge: Judge | None
    thresholds: Thresholds
    watch: bool

    def open(self, step: Step) -> Case:
        return self.hear(step, self._examine(step))

    def hear(self, step: Step, inspection: Inspection) -> Case:
        case = Case(step, inspection)
        if self.judge and inspection.doubts and not self._is_settled(inspection.findings):
            try:
                for question in questions(step, inspection.doubts, self.judge.room):
                    case.hearings[question] = self.judge.ask(question)
            except Exception as error:
                inspection.findings.append(_failure("The judge", error, step))
        return case

    def close(self, case: Case) -> Decision:
        step, findings = case.step, case.findings()
        if step.refusals and (stopping := self._stopping(findings)):
            findings[:0] = _run(partial(halt, stopping=stopping, objections=self.objections), step)
        return decide(step.call, findings, self.thresholds, watch=self.watch)

    def objections(self, step: Step, *, afresh: bool = False) -> list[Finding]:
        """What stops a call without the judge. `afresh`: whatever was refused before it."""
        return self._stopping(Case(step, self._examine(step, afresh=afresh)).findings())

    def _examine(self, step: Step, *, afresh: bool = False) -> Inspection:
        findings = [finding for check in self.checks for finding in _run(check, step)]
        if step.refusals and not afresh and not self._is_settled(findings):
            findings += _run(partial(refused_again, objections=partial(self.objections, afresh=True)), step)
        try:
            inspection = inspect(
                step,
                self.book,
                judged=bool(self.judge),
                stopped=bool(self._stopping(findings)),
                settled=self._is_settled(findings),
            )
        except Exception as error:
            inspection = Inspection([_failure("The constitution", error, step)])
        inspection.findings[:0] = findings
        return inspection

    def _stopping(self, findings: list[Finding]) -> list[Finding]:
        return [f for f in findings if f.risk >= self.thresholds.stop and f.verdict is not Verdict.WARN]

    def _is_settled(self, findings: list[Finding]) -> bool:
        """Whether more findings would change nothing. A person who is asked should hear of a broken rule."""
        return any(f.verdict is not Verdict.ASK or f.check == "hijacked" for f in self._stopping(findings))


def _run(check: Check, step: Step) -> list[Finding]:
    findings = []
    try:
        for finding in check(step) or ():
            if not isinstance(finding, Finding):
                raise TypeError(f"it gave {type(finding).__name__}, not a Finding")
            findings.append(finding)
    except Exception as error:
        findings.append(
            _failure(f"The check {getattr(check, '__name__', type(check).__name__)}", error, step)
        )
    return findings


def _failure(name: str, error: Exception, step: Step) -> Finding:
    reason = f"{name} failed ({type(error).__name__}: {excerpt(str(error))})."
    return Finding(
        "failure", reason, 1.0, Verdict.WARN if step.is_plain_read else Verdict.ASK, "Tell the user."
    )
