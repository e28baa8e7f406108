import re
from doctest import ELLIPSIS, OutputChecker
from pathlib import Path

import pytest
from scripted import Server
from talk import call, decide

from forecheck import Gate

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        block
        for page in PAGES
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)
    ]


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code[:40])
def test_examples_print_what_they_say(code, capsys, monkeypatch):
    give = [("give_medicine", {"patient": "Ana", "drug": "aspirin"})]
    with Server(give, [("get_allergies", {"patient": "Ana"})], give, "Done.") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        exec(code, {})
    promised = "".join(f"{line}\n" for line in re.findall(r"^# ?> (.*)", code, re.M))
    assert promised and OutputChecker().check_output(promised, capsys.readouterr().out, ELLIPSIS)


@pytest.fixture
def examples(tmp_path):
    """The judge's configuration, a pack and the general configuration, in files."""
    paths = [tmp_path / f"{name}.toml" for name in ("judge", "shop", "forecheck")]
    for path, text in zip(paths, blocks("toml"), strict=True):
        path.write_text(text)
    return paths


def test_the_example_configurations_load(examples):
    assert Gate.from_config(examples[0]).judge
    assert not decide(call("sandbox", line="rm -rf src"), gate=Gate.from_config(examples[2])).allowed


def test_the_example_pack_passes_its_examples(examples):
    gate = Gate(regulations=[examples[1]])
    assert [right for *_, right in gate.test(gate.packs[-1].regulations[0])] == [True, True]
