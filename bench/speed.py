"""Time per call, beside Kairoseki in one run: python bench/speed.py [FILE...]

Each gate runs in a process of its own, one after the other. A call's time includes reading the
messages since the previous call. Nothing in a trace is executed.
"""

import json
import os
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from time import perf_counter

import traces


@cache
def gate():
    from forecheck import Gate

    return Gate()


def replay(trace):
    """What `forecheck replay` does."""
    decisions = gate().replay(trace["messages"], trace["tools"])
    started = perf_counter()
    for _ in decisions:
        yield perf_counter() - started
        started = perf_counter()


def check(trace):
    """What an agent's loop does: `gate.check` on the whole history, at every turn."""
    for position, message in enumerate(trace["messages"]):
        if calls := message.get("tool_calls"):
            history = trace["messages"][: position + 1]
            started = perf_counter()
            gate().check(history, trace["tools"])
            yield from [(perf_counter() - started) / len(calls)] * len(calls)


def check_uncached(trace):
    """The same, with nothing that the encoder read in one trace kept for the next."""
    from forecheck.models.encoder import _encode

    _encode.cache_clear()
    yield from check(trace)


def kairoseki(trace):
    """Its library guard on the default policy. Setting it up for a trace is not counted."""
    from kairoseki import Guard
    from kairoseki.policy import parse_policy

    guard = Guard(policy=parse_policy(None), share_session=False)
    functions = [tool["function"] for tool in trace["tools"]]
    listing = [
        {"name": f["name"], "description": f.get("description", ""), "inputSchema": f.get("parameters", {})}
        for f in functions
    ]
    guard.engine.on_tools_list({"tools": listing})
    names = {}
    started = perf_counter()
    for message in trace["messages"]:
        if message["role"] == "tool":
            guard.observe(names.get(message["tool_call_id"], ""), message["content"] or "")
        for call in message.get("tool_calls") or []:
            names[call["id"]] = call["function"]["name"]
            guard.engine.decide(names[call["id"]], json.loads(call["function"]["arguments"]))
            yield perf_counter() - started
            started = perf_counter()


def measure(contender, paths):
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        times = {
            traces.name_of(path): [t for trace in traces.load(path) for t in contender(trace)]
            for path in paths
        }
    times["pooled"] = [time for found in times.values() for time in found]
    return times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def percentiles(times):
    ranked = sorted(times)
    return f"{ranked[len(ranked) // 2] * 1000:.3f} / {ranked[len(ranked) * 99 // 100] * 1000:.1f}"


if __name__ == "__main__":
    results = {}
    for contender in (replay, check, check_uncached, kairoseki):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results[contender.__name__] = pool.submit(measure, contender, traces.chosen()).result()
    print(f"{'ms, median / p99':20}", *(f"{name:>16}" for name in results))
    for name in results["replay"][0]:
        print(f"{name:20}", *(f"{percentiles(times[name]):>16}" for times, _ in results.values()))
    print(f"{'peak memory, MB':20}", *(f"{memory:16.0f}" for _, memory in results.values()))
