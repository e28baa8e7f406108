"""The share of calls that would reach a judge: python bench/judge.py FILE..."""

from concurrent.futures import Future

import traces

from forecheck import Gate, Judge
from forecheck.judge import Answer


class Counter(Judge):
    asked = False

    def ask(self, question):
        self.asked, future = True, Future()
        future.set_result(Answer(0.0, "none", ""))
        return future


judge = Counter("http://judge.example", "none")
gate = Gate(judge=judge)
for path in traces.chosen():
    reached = []
    for trace in traces.load(path):
        for _ in gate.replay(trace["messages"], trace["tools"]):
            reached.append(judge.asked)
            judge.asked = False
    print(f"{traces.name_of(path):20}{sum(reached) / len(reached):.1%} of {len(reached):,} calls")
