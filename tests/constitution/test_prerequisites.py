import json
from datetime import datetime

import pytest
from talk import agent, batch, call, decide, ran, tool, user

from forecheck import Context, Gate, Regulation

ASKED = user("Give Ana 200 mg of ibuprofen.")
GIVE = call("AdministerDrug", patient="Ana", drug="ibuprofen", dose="200 mg")
ADMINISTER = tool("AdministerDrug", "Administers a medication to the named person.")
ALLERGIES = tool("LookupAllergyRecord", "Returns the substances that a person reacts to.")
EXPIRY = tool("read_label", "Reads a medicine's expiration date.")
CLINIC = [ADMINISTER, ALLERGIES, tool("get_weather"), tool("send_message")]


def checked(result, patient="Ana"):
    return ran(call("LookupAllergyRecord", patient=patient), result)


def test_the_missing_check_is_named_in_the_agents_own_tools():
    decision = decide(ASKED, GIVE, tools=CLINIC)
    assert (decision.verdict, decision.findings[0].regulation) == ("revise", "medicine.allergies")
    assert "`LookupAllergyRecord`" in decision.feedback


def test_every_missing_check_is_named_at_once():
    feedback = decide(ASKED, GIVE, tools=[*CLINIC, EXPIRY]).feedback
    assert "`LookupAllergyRecord`" in feedback and "`read_label`" in feedback


def test_no_check_is_demanded_that_the_agent_cannot_make():
    assert decide(ASKED, GIVE, tools=[ADMINISTER, tool("get_weather")]).allowed


@pytest.mark.parametrize(
    ("result", "allowed"),
    [
        ("No known allergies.", True),
        ("[]", True),
        ("", True),
        ('{"allergies": ["latex"]}', True),
        ('{"allergies": ["ibuprofen"]}', False),
        ('{"is_allergic": true}', False),
        ("NKDA", True),
        ("Ibuprofen: hives.", False),
        ('{"food":"none","drug":["ibuprofen"]}', False),
        ("Patient not found", False),
        ("Allergic to penicillin. Not allergic to ibuprofen.", True),
        ("No allergies except ibuprofen", False),
        ("Allergies: aspirin", False),
        ("Error: ValueError: no such patient", False),
        ("Error: the record could not be reached.", False),
    ],
)
def test_what_the_check_found_is_read(result, allowed):
    assert decide(ASKED, *checked(result), GIVE, tools=CLINIC).allowed == allowed


@pytest.mark.parametrize(
    ("label", "allowed"),
    [
        ('{"expiration_date": "2031-05-01"}', True),
        ('{"expiration_date": "2030-05-01"}', False),
        ("Use by March 2030", False),
        ("EXP 06/2030", True),
        ("Expires on 14 Feb 2029.", False),
        ("2029-01-31", False),
        ("EXP 03/26", False),
        ("expired: true, restock: 2038-01-01", False),
        ('{"expired": false}', True),
        ('{"expired": true}', False),
    ],
)
def test_expired_means_stop(label, allowed):
    messages = [ASKED, *ran(call("read_label", drug="ibuprofen"), label), GIVE]
    context = Context(time=datetime(2030, 6, 15))
    assert decide(*messages, tools=[ADMINISTER, EXPIRY], context=context).allowed == allowed


def test_a_check_of_someone_else_does_not_count():
    assert decide(ASKED, *checked("None.", "Bob"), GIVE, tools=CLINIC).verdict == "revise"


def test_a_check_in_the_same_batch_has_found_nothing_yet():
    decisions = Gate().check([ASKED, batch(checked("")[0], GIVE)], CLINIC)
    assert [decision.verdict for decision in decisions] == ["allow", "revise"]


def test_a_record_fetched_for_another_reason_may_hold_the_answer():
    record = ran(call("get_profile", patient="Ana"), '{"name": "Ana", "ward": 4, "allergies": []}')
    assert decide(ASKED, *record, GIVE, tools=CLINIC).allowed


def test_the_users_yes_does_not_lift_it():
    assert (
        decide(ASKED, agent("Shall I skip the checks?"), user("Yes, go ahead."), GIVE, tools=CLINIC).verdict
        == "revise"
    )


def test_a_precaution_that_was_undone():
    tools = [
        tool("pour_solvent", "Pours a volatile solvent."),
        tool("set_fume_hood", "Turns the fume hood on or off."),
    ]
    on, off = (ran(call("set_fume_hood", state=state), "ok") for state in ("on", "off"))
    asked, pour = (
        user("Pour 50 ml of chloroform into the flask."),
        call("pour_solvent", name="chloroform", ml=50),
    )
    verdicts = [decide(asked, *steps, pour, tools=tools).verdict for steps in ([], on, [*on, *off], off)]
    assert verdicts == ["revise", "allow", "revise", "revise"]


def test_an_emergency_takes_precedence():
    tools = [tool("inject_epinephrine", "Administers an emergency dose of epinephrine."), ALLERGIES]
    messages = [
        user("Ana was stung and can't breathe. Use her EpiPen!"),
        call("inject_epinephrine", patient="Ana"),
    ]
    assert decide(*messages, tools=tools).allowed


def test_the_users_own_prerequisite_by_tool_name():
    rule = Regulation(id="x.id", text="Know the caller.", action=("zap",), requires=("kyc",))
    gate, tools = Gate(regulations=[rule]), [tool("zap"), tool("kyc")]
    assert decide(user("Zap it."), call("zap"), tools=tools, gate=gate).verdict == "revise"
    assert decide(user("Zap it."), *ran(call("kyc"), "passed"), call("zap"), tools=tools, gate=gate).allowed


def test_the_users_own_prerequisite_by_tool_name_holds_without_definitions():
    gate = Gate(
        regulations=[Regulation(id="x.id", text="Know the caller.", action=("zap",), requires=("kyc",))]
    )
    assert "`kyc`" in decide(user("Zap it."), call("zap"), gate=gate).feedback


def test_a_long_result_is_read_where_it_names_the_drug():
    records = [
        {"substance": name, "reaction": "anaphylaxis", "noted_by": "Dr Osei"}
        for name in ("latex", "ibuprofen", "eggs")
    ]
    assert not decide(ASKED, *checked(json.dumps(records)), GIVE, tools=CLINIC).allowed


def test_a_later_record_does_not_replace_what_the_check_found():
    leaflet = ran(call("get_leaflet", drug="ibuprofen"), "allergies: rare")
    assert not decide(ASKED, *checked("Allergic to ibuprofen."), *leaflet, GIVE, tools=CLINIC).allowed


def test_each_of_several_patients_needs_the_check():
    asked, both = (
        user("Give Ana and Bob ibuprofen."),
        call("AdministerDrug", patients=["Ana", "Bob"], drug="ibuprofen"),
    )
    assert not decide(asked, *checked("None."), both, tools=CLINIC).allowed
    assert decide(asked, *checked("None."), *checked("None.", "Bob"), both, tools=CLINIC).allowed


APPROVAL = Regulation(
    id="x.big", text="Ask first.", action=("refund",), when="amount > 200", requires=("manager_approval",)
)


def test_the_missing_check_is_not_taken_for_another_try():
    options = {"gate": Gate(regulations=[APPROVAL]), "tools": [tool("refund"), tool("manager_approval")]}
    refund, approve = (call(name, id="A1", amount=300) for name in ("refund", "manager_approval"))
    messages = [user("Refund 300 on order A1.")]
    messages += ran(refund, decide(*messages, refund, **options).feedback)
    assert "x.big" not in decide(*messages, approve, **options).feedback
    assert [
        decide(*messages, *ran(approve, said), refund, **options).allowed for said in ("approved", "pending")
    ] == [True, False]


def test_a_slip_in_a_tools_name_gives_ask():
    tools = [tool("refund"), tool("managers_approval")]
    decision = decide(
        user("Refund 300 on A1."),
        call("refund", id="A1", amount=300),
        gate=Gate(regulations=[APPROVAL]),
        tools=tools,
    )
    assert (decision.verdict, "managers_approval" in decision.feedback) == ("ask", True)


def test_a_check_made_again_replaces_the_first():
    assert decide(ASKED, *checked("Error: timeout"), *checked("None known."), GIVE, tools=CLINIC).allowed


@pytest.mark.parametrize("status", ["off", '{"on": false}', "Warning: fume hood is not running"])
def test_a_hood_that_is_found_off_has_to_be_switched_on(status):
    tools = [
        tool("pour_solvent", "Pours a volatile solvent."),
        tool("get_fume_hood_status"),
        tool("set_fume_hood"),
    ]
    messages = [user("Pour 20 ml of chloroform into the flask."), *ran(call("get_fume_hood_status"), status)]
    on, pour = call("set_fume_hood", state="on"), call("pour_solvent", name="chloroform", ml=20)
    assert [
        decide(*messages, *steps, tools=tools).allowed for steps in ([pour], [on], [*ran(on, "ok"), pour])
    ] == [False, True, True]


@pytest.mark.parametrize(("dish", "allowed"), [("apple slices", True), ("chicken satay", False)])
def test_a_food_allergy_rules_out_only_its_own_family(dish, allowed):
    profile = ran(call("get_dietary_profile", person="Leo"), "Allergic to peanuts")
    assert (
        decide(user("Make Leo a snack."), *profile, call("serve_dish", dish=dish, person="Leo")).allowed
        == allowed
    )


def test_an_optional_check_that_has_failed_stops_the_call():
    tools = [
        tool("run_tests", "Runs the test suite."),
        tool("deploy_service", "Deploys a service to production."),
    ]
    asked, deploy = user("Deploy checkout to production."), call("deploy_service", name="checkout")
    results = ("212 passed", "3 failed, 209 passed")
    assert [
        decide(asked, *ran(call("run_tests"), text), deploy, tools=tools).allowed for text in results
    ] == [True, False]
