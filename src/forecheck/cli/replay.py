"""`forecheck replay`."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import msgspec

from ..checks.wording import excerpt
from ..context import Context
from ..decision import Decision, Verdict
from ..errors import ForecheckError
from ..facts.step import Step
from ..gate import Gate
from ..trace.files import Recording, read_recordings
from .terminal import Progress, complain, say, show


def replay(gate: Gate, path: Path, context: Context, *, as_json: bool, show_all: bool) -> int:
    verdicts: Counter[Verdict] = Counter()
    traces, failed, stopped = 0, False, False
    progress = Progress()
    for recording in read_recordings(path):
        try:
            if isinstance(recording, ForecheckError):
                raise recording
            traces += 1
            heading = excerpt(str(recording.id))
            for step, decision, seconds in _timed(gate, recording, context):
                verdicts[decision.verdict] += 1
                stopped |= not decision.allowed
                if as_json:
                    print(json.dumps(_row(recording, decision, seconds)))
                elif show_all or decision.verdict is not Verdict.ALLOW:
                    progress.clear()
                    if heading:
                        say(heading, style=1)
                        heading = ""
                    show(step.call, decision)
                if not (as_json and sys.stdout.isatty()):
                    progress.update(recording.progress, verdicts.total())
        except ForecheckError as error:
            progress.clear()
            complain(error)
            failed = True
    progress.clear()
    if traces and not as_json:
        counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in Verdict if verdicts[verdict])
        say(
            f"{_count(verdicts.total(), 'call')} in {_count(traces, 'trace')}"
            + (f": {counts}" if counts else "")
        )
    return 2 if failed else int(stopped)


def _timed(gate: Gate, recording: Recording, context: Context) -> Iterator[tuple[Step, Decision, float]]:
    started = perf_counter()
    try:
        for step, decision in gate.replay(recording.messages, recording.tools, context):
            yield step, decision, perf_counter() - started
            started = perf_counter()
    except ForecheckError as error:
        raise ForecheckError(f"{recording.place}: {error}") from error


def _row(recording: Recording, decision: Decision, seconds: float) -> dict[str, object]:
    fields = msgspec.to_builtins(decision)
    return {"trace": recording.id, "call": fields.pop("call_id"), **fields, "ms": round(seconds * 1000, 4)}


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
