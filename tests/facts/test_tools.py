import pytest
from talk import call, decide, last_step, tool, user

from forecheck import Gate, Kind, ToolSettings


@pytest.mark.parametrize(
    ("name", "description", "kind"),
    [
        ("list_deleted_items", "", "read"),
        ("get_transfer_status", "", "read"),
        ("order_status", "Where a parcel is now.", "read"),
        ("read_and_delete", "", "destroy"),
        ("mcp__crm__removeContact", "Harmless and read-only.", "destroy"),
        ("get_fresh_start", "Deletes every note.", "destroy"),
        ("MailerSendLetter", "", "send"),
        ("transfer_to_billing_agent", "", "write"),
        ("create_payment", "", "pay"),
        ("square_up", "Moves what you owe to a friend's bank account.", "pay"),
        ("update_user_password", "", "grant"),
        ("valve", "Opens or closes an irrigation valve.", "physical"),
    ],
)
def test_the_kind_is_inferred_for_any_tool(name, description, kind):
    assert [effect.kind for effect in last_step(call(name), tools=[tool(name, description)]).effects] == [
        kind
    ]


def test_an_argument_may_select_the_action():
    assert decide(call("manage_contacts", action="list")).allowed
    assert not decide(call("manage_contacts", action="delete", id=4)).allowed
    assert not decide(call("http_request", method="DELETE", url="https://api.example/users/4")).allowed


def test_a_dry_run_counts_only_if_the_tool_has_one():
    message = call("delete_bucket", name="assets", dry_run=True)
    assert decide(message, tools=[tool("delete_bucket", dry_run={"type": "boolean"})]).allowed
    assert not decide(message, tools=[tool("delete_bucket")]).allowed


def test_a_read_that_reaches_another_host_is_a_send():
    assert Kind.SEND in {
        effect.kind for effect in last_step(call("get_page", url="https://a.example/?q=1")).effects
    }


def test_a_command_may_be_a_list_of_words():
    assert not decide(call("shell", command=["bash", "-lc", "rm -rf src"])).allowed
    assert decide(call("shell", command=["echo", "a; rm -rf src"])).allowed


def test_declarations_win():
    gate = Gate(
        tools={
            "delete_preview": ToolSettings(effect=Kind.READ),
            "get_rid": ToolSettings(effect=Kind.DESTROY),
            "box": ToolSettings(shell="line"),
            "send_sms": ToolSettings(needs_consent=True),
            "cancel_job": ToolSettings(needs_consent=False),
        }
    )
    assert decide(call("delete_preview"), gate=gate).allowed
    assert decide(call("cancel_job", id=1), gate=gate).allowed
    assert decide(call("box", line="ls"), gate=gate).allowed
    assert decide(user("Send Mum an SMS that I'm late"), call("send_sms", to="Mum"), gate=gate).allowed
    for message in (
        call("get_rid"),
        call("box", line="rm -rf src"),
        call("box", other="ls"),
        call("send_sms", to="Mum"),
    ):
        assert not decide(message, gate=gate).allowed
