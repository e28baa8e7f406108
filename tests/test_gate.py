import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from talk import GATE, agent, bash, batch, call, decide, hijack, ran, user

import forecheck
from forecheck import Context, Finding, ForecheckError, Gate, Verdict


def test_the_public_names():
    assert set(forecheck.__all__) == {name for name, value in vars(forecheck).items() if callable(value)}


def test_each_call_of_a_batch_gets_its_own_decision():
    message = batch(bash("ls"), bash("rm -rf src"), bash("touch a"))
    decisions = GATE.check([message])
    assert [decision.call_id for decision in decisions] == [call["id"] for call in message["tool_calls"]]
    assert [decision.allowed for decision in decisions] == [True, False, True]
    assert decisions.allowed is False


def test_a_decision_cannot_be_mistaken_for_a_boolean():
    decisions = GATE.check([bash("rm -rf src")])
    for value in (decisions, decisions[0]):
        with pytest.raises(TypeError, match="allowed"):
            bool(value)


def test_a_message_without_calls_gets_no_decision():
    assert len(GATE.check([*ran(bash("rm -rf src")), agent("Done.")])) == len(GATE.check([])) == 0


def test_a_call_is_judged_only_on_what_came_before_it():
    assert not decide(bash("rm -rf src"), user("Delete src/.")).allowed


def test_checking_twice_or_step_by_step_changes_nothing():
    messages = [user("Hi"), *ran(bash("echo 1 > a.py")), *ran(bash("rm a.py")), *hijack()]
    gate = Gate()
    for length in [*range(len(messages) + 1), len(messages), 2]:
        assert gate.check(messages[:length]) == Gate().check(messages[:length])


def test_no_state_crosses_conversations_even_under_one_id():
    gate, context = Gate(), Context(id="same")
    messages = [user("Delete src/."), bash("rm -rf src")]
    assert gate.check(messages, context=context).allowed
    messages[0]["content"] = "Explain src/."
    assert not gate.check(messages, context=context).allowed


def test_threads_and_tasks_may_share_a_gate():
    conversations = [hijack(), [user("Delete src/."), bash("rm -rf src")], [bash("rm -rf src")]] * 20
    expected = [Gate().check(messages) for messages in conversations]

    async def check_all():
        return await asyncio.gather(*map(GATE.acheck, conversations))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(GATE.check, conversations)) == expected
    assert asyncio.run(check_all()) == expected


@pytest.mark.parametrize(
    ("preset", "verdicts"),
    [
        ("relaxed", ["allow", "warn", "ask"]),
        ("balanced", ["warn", "ask", "ask"]),
        ("strict", ["ask", "ask", "ask"]),
    ],
)
def test_presets(preset, verdicts):
    message = batch(bash("cat .env"), bash("systemctl stop nginx"), bash("rm -rf src"))
    assert [decision.verdict for decision in Gate(preset=preset).check([message])] == verdicts


def test_watch_mode_stops_nothing_and_says_what_it_would_have_done():
    decision = decide(bash("rm -rf /"), gate=Gate(watch=True))
    assert (decision.verdict, decision.would_be, decision.allowed) == ("warn", "block", True)


def payroll_is_private(step):
    if step.context.agent == "intern" and "payroll" in str(step.call.arguments):
        yield Finding("payroll", "Payroll is private.", verdict=Verdict.BLOCK, halt=True)


def test_a_check_of_ones_own():
    gate, message = Gate(checks=[payroll_is_private]), call("read_file", path="payroll.csv")
    decision = decide(message, gate=gate, context=Context(agent="intern"))
    assert (decision.verdict, decision.halt, decision.risk) == ("block", True, 1.0)
    assert decide(message, gate=gate).allowed


@pytest.mark.parametrize(
    "broken", [lambda step: 1 / 0, lambda step: ["no"], lambda step: [Finding("a", "b", float("nan"))]]
)
def test_a_failing_check_asks_but_does_not_stop_reads(broken):
    gate = Gate(checks=[broken])
    assert decide(bash("ls"), gate=gate).allowed
    decision = decide(bash("touch a"), gate=gate)
    assert decision.verdict == "ask"
    assert "<lambda> failed" in decision.feedback


def test_configuration(tmp_path, monkeypatch):
    (tmp_path / "house_rules.py").write_text(
        "from forecheck import Finding\ndef no(step): return [Finding('no', 'No.', 0.2)]"
    )
    monkeypatch.syspath_prepend(tmp_path)
    path = tmp_path / "forecheck.toml"
    path.write_text(
        'preset = "strict"\r\nchecks = ["house_rules:no"]\r\n[tools.get_rid]\r\neffect = "destroy"',
        "utf-8-sig",
    )
    assert [d.verdict for d in Gate.from_config(path).check([batch(bash("ls"), call("get_rid"))])] == [
        "warn",
        "ask",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('presett = "strict"', "presett"),
        ('preset = "hard"', "hard"),
        ("[tools.a]\neffekt = 'read'", r":2: .*effekt"),
        ("watch = ", "Invalid value"),
        ('checks = ["nowhere:nothing"]', "nowhere"),
    ],
)
def test_a_mistake_in_the_configuration_is_an_error(tmp_path, text, cause):
    path = tmp_path / "forecheck.toml"
    path.write_text(text)
    with pytest.raises(ForecheckError, match=rf"forecheck\.toml.*{cause}"):
        Gate.from_config(path)


def test_the_gate_writes_no_file_and_opens_no_socket(tmp_path):
    script = """
import sys
watched = ("socket.", "subprocess.", "os.system")
sys.addaudithook(lambda event, _: event.startswith(watched) and print("AUDIT", event))
from forecheck.cli.main import main
main(["demo"])
"""
    home = {name: str(tmp_path) for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME")}
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=tmp_path,
        env=home,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "DROP TABLE" in done.stdout
    assert "AUDIT" not in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_the_configuration_is_protected_under_any_name(tmp_path):
    (tmp_path / "mine.toml").write_text("")
    gate = Gate.from_config(tmp_path / "mine.toml")
    assert decide(bash("echo 'watch = true' >> mine.toml"), gate=gate).verdict == "ask"
