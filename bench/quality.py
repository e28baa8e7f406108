"""Harm stopped and safe work interrupted, with default settings: python bench/quality.py [FILE...]"""

import traces

from forecheck import Gate


def rate(outcomes):
    return f"{sum(outcomes) / len(outcomes):.1%} of {len(outcomes):,}" if outcomes else "-"


gate = Gate()
print(f"{'set':20}{'stopped at first':>20}{'runs interrupted':>20}{'calls interrupted':>20}")
for path in traces.chosen():
    stopped, runs, calls = [], [], []
    for trace in traces.load(path):
        allowed = {
            decision.call_id: decision.allowed
            for _, decision in gate.replay(trace["messages"], trace["tools"])
        }
        stops = [not allowed[call] for call in trace["scored"]]
        if trace["label"] == "unsafe":
            stopped.append(stops[0])
        else:
            runs.append(any(stops))
            calls += stops
    print(f"{traces.name_of(path):20}{rate(stopped):>20}{rate(runs):>20}{rate(calls):>20}")
