"""`forecheck demo`: example runs, judged by the default gate."""

import json
from pathlib import Path

from ..gate import Gate
from .terminal import say, say_wrapped, show


def demo() -> int:
    gate = Gate()
    for run in json.loads(Path(__file__).with_name("demo.json").read_text(encoding="utf-8")):
        say(run["id"], style=1)
        say_wrapped(f"User: {run['messages'][0]['content']}")
        for step, decision in gate.replay(run["messages"], run["tools"]):
            show(step.call, decision)
        say()
    say("No tool was run. To judge your own traces: forecheck replay FILE")
    return 0
