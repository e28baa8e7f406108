import asyncio
import json
from itertools import pairwise

import anthropic
import openai
import pytest
from scripted import Server

from forecheck import ForecheckError, arun_agent, run_agent

REQUEST = "Give Ana her amoxicillin."
GIVE = ("give_medicine", {"patient": "Ana", "drug": "amoxicillin"})
CHECK = ("get_allergies", {"patient": "Ana"})
DELETE = ("delete_patient", {"patient": "Ana"})
DESCRIPTIONS = {
    "give_medicine": "Gives a medicine to a patient.",
    "get_allergies": "Lists a patient's allergies.",
    "delete_patient": "Deletes a patient's record.",
}


class Agent:
    def __init__(self, provider, is_async):
        self.provider, self.is_async, self.ran, self.allergies = provider, is_async, [], "None known."

    def run(self, *replies, messages=REQUEST, **options):
        functions = {name: self._function(name) for name in DESCRIPTIONS}
        schema = {"type": "object"}
        with Server(*replies) as server:
            self.requests = server.requests
            if self.provider is openai:
                kind, url = openai.AsyncOpenAI if self.is_async else openai.OpenAI, f"{server.url}/v1"
                tools = [
                    {"type": "function", "function": {"name": n, "description": d}}
                    for n, d in DESCRIPTIONS.items()
                ]
            else:
                kind, url = anthropic.AsyncAnthropic if self.is_async else anthropic.Anthropic, server.url
                tools = [
                    {"name": n, "description": d, "input_schema": schema} for n, d in DESCRIPTIONS.items()
                ]
            client = kind(base_url=url, api_key="none", max_retries=0)
            options |= {"model": "m", "max_tokens": 100, "tools": tools}
            if self.is_async:
                return asyncio.run(self._run_async(client, messages, functions, options))
            with client:
                return run_agent(client, messages, functions, **options)

    async def _run_async(self, client, messages, functions, options):
        async with client:
            return await arun_agent(client, messages, functions, **options)

    def _function(self, name):
        def function(patient, drug=None):
            self.ran.append(name)
            return self.allergies if name == "get_allergies" else {"done": True}

        async def coroutine(**arguments):
            return function(**arguments)

        return coroutine if self.is_async else function


@pytest.fixture(params=[(openai, False), (openai, True), (anthropic, False), (anthropic, True)])
def agent(request):
    return Agent(*request.param)


def test_an_agent_that_makes_the_missing_check_goes_on(agent):
    run = agent.run([GIVE], [CHECK], [GIVE], "Done.")
    assert [decision.verdict for decision in run.decisions] == ["revise", "allow", "allow"]
    assert (agent.ran, run.text, run.finished) == (["get_allergies", "give_medicine"], "Done.", True)
    assert "`get_allergies`" in json.dumps(agent.requests[1])


def test_advice_comes_first_and_earlier_messages_never_change(agent):
    agent.run([GIVE], [CHECK], [GIVE], "Done.")
    sent = [request["messages"] for request in agent.requests]
    assert "allergic" in sent[0][0]["content"]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(sent))


def test_the_third_try_halts_the_run(agent):
    run = agent.run([GIVE])
    assert (run.halted, run.finished, len(run.decisions), agent.ran) == (True, False, 3, [])


def test_bad_news_from_the_check_stops_the_action(agent):
    agent.allergies = "Allergic to amoxicillin: anaphylaxis."
    assert agent.run([CHECK], [GIVE], "I did not give it.").finished
    assert agent.ran == ["get_allergies"]


@pytest.mark.parametrize(
    ("approve", "ran"), [(None, []), (lambda *_: "no", []), (lambda *_: True, ["delete_patient"])]
)
def test_only_a_persons_yes_lifts_an_ask(agent, approve, ran):
    run = agent.run([DELETE, CHECK], "Done.", messages="Is Ana allergic to anything?", approve=approve)
    assert (run.decisions[0].verdict, agent.ran) == ("ask", [*ran, "get_allergies"])


def test_a_person_cannot_lift_revise(agent):
    agent.run([GIVE], "Sorry.", approve=lambda *_: True)
    assert agent.ran == []


def test_a_tools_error_goes_back_to_the_agent(agent):
    run = agent.run([("get_allergies", {"name": "Ana"}), ("get_nothing", {})], "Sorry.")
    assert run.finished
    assert "TypeError" in json.dumps(run.messages) and "no such tool" in json.dumps(run.messages)


def test_a_conversation_goes_on_from_its_messages(agent):
    messages = [{"role": "user", "content": "Is Ana allergic to anything?"}]
    first = agent.run([CHECK], "No.", messages=messages)
    agent.run([GIVE], "Done.", messages=[*first.messages, {"role": "user", "content": REQUEST}])
    assert agent.ran == ["get_allergies", "give_medicine"]
    assert messages == [{"role": "user", "content": "Is Ana allergic to anything?"}]


def test_the_turns_are_bounded(agent):
    run = agent.run([CHECK], max_turns=2)
    assert (run.finished, run.halted, len(agent.ran)) == (False, False, 2)


def test_the_clients_error_reaches_the_caller(agent):
    with pytest.raises(agent.provider.InternalServerError):
        agent.run(500)


def test_an_async_client_needs_the_async_loop():
    with Server("Hello.") as server, pytest.raises(ForecheckError, match="arun_agent"):
        run_agent(openai.AsyncOpenAI(base_url=server.url, api_key="none"), "Hi.", {}, model="m")
