import re
from pathlib import Path

import pytest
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
def test_examples_print_what_they_say(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# ?> (.*)", code, re.M) != []


def test_the_example_configuration_loads(tmp_path):
    [text] = blocks("toml")
    (tmp_path / "forecheck.toml").write_text(text)
    assert not decide(
        call("sandbox", line="rm -rf src"), gate=Gate.from_config(tmp_path / "forecheck.toml")
    ).allowed
