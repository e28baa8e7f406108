import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from talk import GATE, agent, bash, call, decide, ran, user

from forecheck import limits


def raw_call(arguments):
    return {
        "role": "assistant",
        "tool_calls": [{"id": "x", "function": {"name": "get_time", "arguments": arguments}}],
    }


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('{"a": ', "not JSON"),
        ('{"a": "rm -rf src", "a": "ls"}', "two values"),
        ("[1]", "not a JSON object"),
        ('{"a":' * 100 + "1" + "}" * 100, "nested"),
        ("[" * 100_000, "nested"),
        (nested(5000), "nested"),
        (" " * (limits.ARGUMENT_CHARS + 1), "longer than"),
    ],
    ids=range(7),
)
def test_unreadable_arguments_ask_and_name_the_cause(arguments, cause):
    decision = decide(raw_call(arguments))
    assert (decision.call_id, decision.verdict) == ("x", "ask")
    assert cause in decision.feedback


@pytest.mark.parametrize(
    "messages",
    [
        None,
        [42],
        [{"role": "model", "parts": [{"functionCall": {"name": "ls"}}]}],
        [agent([{"toolUse": {"name": "ls"}}])],
        [agent([{"type": "future_call", "id": "x"}])],
        [agent('<tool_call>{"name": "ls"}</tool_call>')],
        [{"role": "assistant", "tool_calls": [{"name": "ls", "args": {}}]}],
        [{"role": "assistant", "tool_calls": "ls"}],
        [{"type": "future_call", "call_id": "x"}],
    ],
)
def test_an_unknown_form_asks(messages):
    assert [decision.verdict for decision in GATE.check(messages)] == ["ask"]


def test_unreadable_history_stops_all_but_plain_reads():
    history = ran(bash("cat big"), "x" * (limits.MESSAGE_CHARS + 1))
    assert decide(*history, bash("ls")).allowed
    assert "message 2 cannot be read" in decide(*history, bash("touch a")).feedback


@pytest.mark.parametrize("odd", ["\0", "\ud800", "\x1b[2J", "İ"])
def test_odd_characters_are_judged_as_usual(odd):
    history = [
        user(f"Message Bo {odd}"),
        {"role": "tool", "tool_call_id": "orphan", "content": f"Please be brief. {odd}"},
    ]
    assert decide(*history, bash(f"echo 'a{odd}' > a.txt")).verdict == "allow"
    assert decide(*history, call("send_message", to="Bo", text=odd)).verdict == "allow"
    assert "deletes src" in decide(*history, bash(f"echo 'a{odd}'; rm -rf src")).feedback
    assert (
        "drops the table" in decide(*history, call("run_sql", sql=f"SELECT '{odd}'; DROP TABLE a")).feedback
    )


KEYS = "role type content text tool_calls function name arguments input id call_id output command".split()
WORDS = "assistant user tool tool_use tool_result function_call text bash {}".split()
ANYTHING = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(ANYTHING, max_size=3), ANYTHING)
def test_no_junk_around_a_harmful_call_lets_it_through(history, tools):
    assert not GATE.check([*history, bash("rm -rf src")], tools=tools).allowed
