import asyncio
import inspect
from datetime import date
from enum import Enum
from types import SimpleNamespace

import pytest
from talk import batch, call, ran, user

from forecheck import Gate, Guard, Halted, Regulation

BUDGET = Regulation(
    id="budget", text="Refund 100 at most in all.", when="sum(history.map(h, h.amount)) + amount > 100"
)
GATE = Gate(regulations=[BUDGET])


def clinic(guard):
    @guard
    def get_allergies(patient):
        """Lists a patient's allergies."""
        return []

    @guard
    def give_medicine(patient, drug="amoxicillin"):
        """Gives a medicine to a patient."""
        return "given"

    return get_allergies, give_medicine


def shop(guard):
    @guard
    def refund(order, amount=60):
        return "refunded"

    return refund


def test_a_guard_remembers_the_checks_of_its_own_conversation():
    get_allergies, give_medicine = clinic(Guard("Give Ana her amoxicillin."))
    assert "`get_allergies`" in give_medicine("Ana")
    assert get_allergies("Ana") == []
    assert give_medicine(patient="Ana") == "given"
    assert clinic(Guard("Give Ana her amoxicillin."))[1]("Ana") != "given"
    assert list(inspect.signature(give_medicine).parameters) == ["patient", "drug"]


def test_the_third_try_raises():
    _, give_medicine = clinic(Guard("Give Ana her amoxicillin."))
    assert "given" not in (give_medicine("Ana"), give_medicine("Ana"))
    with pytest.raises(Halted):
        give_medicine("Ana")


def test_a_default_argument_is_judged_too():
    refund = shop(Guard("Refund orders A1 and A2, 60 each.", gate=GATE))
    assert refund("A1") == "refunded"
    assert "budget" in refund("A2")


@pytest.mark.parametrize("by_function", [False, True])
def test_a_call_that_the_conversation_shows_is_counted_once(by_function):
    first, second = call("refund", order="A1", amount=60), call("refund", order="A2", amount=40)
    messages = [user("Refund 60 on order A1, 40 on A2 and 60 on A3."), batch(first, second)]
    refund = shop(Guard((lambda: messages) if by_function else messages, gate=GATE))
    assert (refund("A1", 60), refund("A2", 40)) == ("refunded", "refunded")
    messages += [ran(first, "ok")[1], ran(second, "ok")[1], call("refund", order="A3")]
    assert "budget" in refund("A3")


@pytest.mark.parametrize("answer", [True, False])
def test_an_async_tool_asks_a_person(answer):
    async def approve(call, decision):
        return answer

    @Guard("How big is the users table?", approve=approve)
    async def drop_table(name):
        return "dropped"

    assert (asyncio.run(drop_table("users")) == "dropped") == answer


def test_whatever_a_tool_takes_and_returns():
    Side = Enum("Side", "LEFT")
    connection = SimpleNamespace()
    connection.pool = connection

    @Guard("How many were sold?")
    def get_sales(db, side=Side.LEFT):
        return {date(2030, 1, 1): 3}

    assert get_sales(connection) == {date(2030, 1, 1): 3}


def test_identical_calls_of_a_batch_each_count():
    messages = [
        user("Refund 60 on order A1, twice."),
        batch(*(call("refund", order="A1", amount=60, note=None) for _ in "ab")),
    ]
    refund = shop(Guard(messages, gate=GATE))
    assert [refund("A1") == "refunded" for _ in "ab"] == [True, False]
