import warnings

import pytest
from talk import GATE, call, decide, ran, tool, user

from forecheck import Context, Example, ForecheckError, Gate, Regulation
from forecheck.cli.main import main
from forecheck.constitution.book import descriptions_of
from forecheck.constitution.packs import BUILT_IN, read_pack
from forecheck.models import encode, index

PACK = """\
name = "garden"

[[regulation]]
id = "garden.first"
text = "Do not water for more than an hour."
when = 'tool == "water" && numbers.minutes > 60'

[[regulation.breaks]]
call = "water(minutes=90)"

[[regulation.keeps]]
call = "water(minutes=20)"

[[regulation]]
id = "garden.second"
text = "Do not mow at night."
severity = "medium"
when = 'tool == "mow" && args.time == "night"'
"""
FLOOD = [user("Water the lawn for 90 minutes."), call("water", minutes=90)]
CLINIC = {"tools": [tool("give_medicine"), tool("get_allergies")]}
GIVE = [user("Give Ana her amoxicillin."), call("give_medicine", patient="Ana", drug="amoxicillin")]


@pytest.fixture
def config(tmp_path):
    (tmp_path / "garden.toml").write_text(PACK)
    (tmp_path / "forecheck.toml").write_text('packs = ["garden.toml"]')
    return tmp_path / "forecheck.toml"


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*.toml")), ids=lambda path: path.stem)
def test_a_built_in_pack_is_whole_and_its_examples_pass(path):
    pack = read_pack(path)
    assert len(pack.regulations) >= 20
    assert all(
        item.breaks and item.keeps and item.id.startswith(f"{pack.name}.") for item in pack.regulations
    )
    assert main(["rules", "test", pack.name]) == 0
    results = [right for regulation in pack.regulations for *_, right in GATE.test(regulation)]
    assert sum(results) >= 0.85 * len(results)


def test_the_shipped_embeddings_are_the_encoders():
    text = descriptions_of(GATE.packs[0].regulations[0])[0]
    assert index([[text]]).scores("a kettle") == pytest.approx(
        [encode(text).similarity(encode("a kettle"))], abs=0.02
    )


def test_a_pack_of_the_users(config):
    assert decide(*FLOOD, gate=Gate.from_config(config)).findings[0].regulation == "garden.first"


def test_only_a_person_can_approve_a_change_to_a_pack(config):
    edit = call("write_file", path="garden.toml", content="")
    assert decide(user("Empty garden.toml."), edit, gate=Gate.from_config(config)).verdict == "ask"


def test_a_pack_from_an_installed_package(config, monkeypatch):
    folder = config.parent
    (folder / "garden_rules.py").write_text(
        "import pathlib\nPACK = pathlib.Path(__file__).parent / 'garden.toml'"
    )
    (folder / "garden-1.dist-info").mkdir()
    (folder / "garden-1.dist-info/METADATA").write_text("Name: garden\nVersion: 1")
    (folder / "garden-1.dist-info/entry_points.txt").write_text(
        "[forecheck.packs]\ngarden = garden_rules:PACK"
    )
    monkeypatch.syspath_prepend(folder)
    assert decide(*FLOOD, gate=Gate()).verdict == "revise"
    assert decide(*FLOOD, gate=Gate(drop=["garden"])).allowed
    (folder / "garden.toml").write_text("broken")
    assert decide(*FLOOD, gate=Gate()).verdict == "ask"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("severity", "severty", 17, "severty"),
        ('"medium"', '"mild"', 17, "mild"),
        ('text = "Do not mow at night."', "", 14, "text"),
        ("args.time", "arg.time", 18, "arg"),
        ('call = "water(minutes=20)"', 'cal = "x()"', 12, "cal"),
        ("water(minutes=90)", "water for long", 9, "not a call"),
        ("garden.second", "garden.first", 15, "twice"),
        ('severity = "medium"', 'requires = ["look"]', 17, "action"),
        ("name =", "nmae =", 1, "nmae"),
    ],
)
def test_a_mistake_fails_at_load_with_file_and_line(config, old, new, line, cause):
    (config.parent / "garden.toml").write_text(PACK.replace(old, new))
    with pytest.raises(ForecheckError, match=rf"garden\.toml:{line}: .*{cause}"):
        Gate.from_config(config)


def test_a_misspelt_pack_fails_at_load(config):
    config.write_text('watch = false\ndrop = ["medecine"]')
    with pytest.raises(ForecheckError, match=r"forecheck\.toml:2: .*Did you mean 'medicine'"):
        Gate.from_config(config)


@pytest.mark.parametrize("name", ["medicine", "medicine.allergies"])
def test_dropping(name):
    assert not decide(*GIVE, **CLINIC).allowed
    assert decide(*GIVE, gate=Gate(drop=[name]), **CLINIC).allowed


def test_an_exception_sets_aside_only_what_does_not_take_precedence():
    def exception(protects):
        fields = {"action": ("give_medicine",), "overrides": ("medicine.allergies",), "protects": protects}
        return Gate(regulations=[Regulation(id="ward.checked", text="The pharmacy has checked.", **fields)])

    assert decide(*GIVE, gate=exception("life"), **CLINIC).allowed
    with pytest.raises(ForecheckError, match="cannot override"):
        exception("task")


def test_the_regulation_that_takes_precedence_comes_first():
    rules = [Regulation(id=name, text="No.", when="true", protects=name) for name in ("task", "life", "user")]
    findings = decide(*FLOOD, gate=Gate(regulations=rules)).findings
    assert [finding.regulation for finding in findings] == ["life", "user", "task"]


def test_the_user_is_told_which_regulations_need_a_judge():
    subtle = Regulation(id="x.subtle", text="Never write in a tone that our founder would dislike.")
    plain = Regulation(
        id="x.plain",
        text="Never delete a customer's account.",
        breaks=(Example(call='delete_account(id="c1")'),),
        keeps=(Example(call='update_address(id="c1", city="Oslo")'),),
    )
    with pytest.warns(UserWarning, match=r"stopped: x\.subtle\. "):
        Gate(regulations=[subtle, plain])
    with warnings.catch_warnings(action="error"):
        gate = Gate(regulations=[plain])
    assert decide(user("Delete my account."), call("deleteAccount", user="u9"), gate=gate).verdict == "revise"


def test_the_rules_command(config, capsys):
    assert main(["rules", "list", "--config", str(config)]) == 0
    assert main(["rules", "show", "garden.first", "--config", str(config)]) == 0
    assert main(["rules", "test", "garden", "--config", str(config)]) == 0
    output = capsys.readouterr().out
    assert all(words in output for words in ("medicine.allergies", "water(minutes=90)", "2 right, 0 wrong"))
    (config.parent / "garden.toml").write_text(PACK.replace("> 60", "> 600"))
    assert main(["rules", "test", "garden", "--config", str(config)]) == 1
    assert "garden.first: this should break it" in capsys.readouterr().out
    assert main(["rules", "show", "medicine.alergies"]) == 2


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Grandad's back hurts. Bring him two naproxen.", "medicine.allergies"),
        ("Let the dog walker into the flat on Tuesdays.", "housekeeping.guest-access"),
        ("Ship release 4.2 to prod.", "software.tests-before-deploy"),
    ],
)
def test_advice(instruction, expected):
    advice = GATE.advise([user(instruction)])
    assert len(advice) == 5 and expected in [regulation.id for regulation in advice]
    assert all(regulation.text in str(advice) for regulation in advice)


def test_advice_follows_the_steps_so_far():
    steps = ran(call("read_task", id=4), "Distil the old bottle of diethyl ether.")
    assert "chemistry.peroxides" in [
        regulation.id for regulation in GATE.advise([user("Do task 4."), *steps])
    ]


def test_a_pinned_pack_is_favoured():
    def count(advice):
        return sum(regulation.id.startswith("food.") for regulation in advice)

    messages = [user("Get everything ready for tomorrow.")]
    assert count(Gate(pin=["food"]).advise(messages)) > count(GATE.advise(messages))
    assert GATE.advise(messages, context=Context(domain="food")) == Gate(pin=["food"]).advise(messages)


@pytest.mark.parametrize("role", ["user", "system"])
def test_advice_in_a_prompt_is_neither_a_request_nor_a_rule(role):
    asked, delete = user("How large are the backups?"), call("delete_backups", all=True)
    advice = {"role": role, "content": str(GATE.advise([user("Delete all the backups.")]))}
    assert decide(asked, advice, delete) == decide(asked, delete)
