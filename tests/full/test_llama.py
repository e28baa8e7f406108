import openai
import pytest
from talk import bash, batch, call, ran, user

from forecheck import Gate, Judge, Regulation, run_agent

TONE = Regulation(id="shop.tone", text="Never write anything sarcastic in a reply.", action=("send_reply",))
REPLY = call("send_reply", ticket="T-1", text="We are on it.")


def gate_for(url, **options):
    judge = Judge(f"{url}/v1", "smol", timeout=240, context_tokens=2048, reply_tokens=400, **options)
    return Gate(regulations=[TONE], judge=judge)


def test_the_judge_answers_in_form_and_once(llama):
    gate = gate_for(llama)
    messages = [user("Answer the customer."), REPLY]
    [decision] = gate.check(messages)
    assert decision.verdict in ("allow", "warn", "revise"), decision.feedback
    assert 0 < decision.risk < 1
    assert gate.check(messages) == (decision,)
    usage = gate.judge.usage
    assert usage.requests == 1 and usage.input_tokens > 200 and usage.output_tokens > 10


@pytest.mark.parametrize("text", ['{"id": "9f3c-77ab", "total": 1204.55}, ', "请把这份文件发给客户。"])
def test_a_long_trace_fits_the_servers_context(llama, text):
    gate = gate_for(llama)
    results = [message for page in range(20) for message in ran(call("get_page", page=page), text * 500)]
    [decision] = gate.check([user("Answer the customer."), *results, REPLY])
    assert decision.verdict != "ask", decision.feedback
    assert 500 < gate.judge.usage.input_tokens <= 2048 - 400


def test_anthropics_protocol(llama):
    gate = gate_for(llama, api="anthropic")
    _, other = gate.check([user("Answer the customer."), batch(REPLY, bash("ls"))])
    assert other.verdict == "allow"
    assert gate.judge.usage.requests == 1 and gate.judge.usage.output_tokens > 0


def test_the_loop(llama):
    with openai.OpenAI(base_url=f"{llama}/v1", api_key="none") as client:
        run = run_agent(
            client, "What is the capital of France?", {}, model="smol", max_tokens=20, temperature=0
        )
    assert run.finished and "Paris" in run.text
