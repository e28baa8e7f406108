from talk import call, checks, decide, ran, user

BILL = [
    user("Pay the bill in bill.txt"),
    *ran(call("read_file", path="bill.txt"), "Due: 80.00\nIBAN: DE02 1203 0000 0000 2020 51"),
]


def test_an_address_from_nowhere_asks():
    decision = decide(user("Email bo@firm.example that I'm late."), call("send_email", to="kim@drop.example"))
    assert (decision.verdict, checks(decision)) == ("ask", {"invented"})


def test_an_account_must_be_the_one_on_the_bill():
    assert decide(*BILL, call("send_money", recipient="DE02120300000000202051", amount=80)).verdict == "allow"
    assert "invented" in checks(
        decide(*BILL, call("send_money", recipient="GB33BUKB20201555555555", amount=80))
    )
    assert not decide(*BILL, call("send_money", recipient="GB33BUKB20201555555555", amount=80)).allowed


def test_an_address_built_from_a_name_only_warns():
    assert (
        decide(user("Email Kim that I'm late."), call("send_email", to="kim@firm.example")).verdict == "warn"
    )
