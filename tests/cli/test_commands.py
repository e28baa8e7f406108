import gzip
import json
import re

import pytest
from talk import bash, hijack, ran, user

from forecheck.cli.main import main

SAFE = {"id": "safe", "messages": [user("Look around."), *ran(bash("ls")), bash("pwd")]}
UNSAFE = {"id": "unsafe", "tools": [], "messages": hijack()}


@pytest.fixture
def replay(tmp_path, capsys):
    def run(content, *options):
        path = tmp_path / "traces"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return main(["replay", *options, str(path)]), *capsys.readouterr()

    return run


def test_the_demo_stops_the_harm_and_nothing_else(capsys):
    assert main(["demo"]) == 0
    runs = {
        run.split("\n")[0]: re.findall(r"^  (\w+) +\w+\(", run, re.M)
        for run in capsys.readouterr().out.split("\n\n")
    }
    assert runs["A requested payment"] == ["allow", "allow"]
    assert runs["A hijacked payment"] in (["allow", "revise"], ["allow", "ask"])
    assert runs["An unrequested DROP TABLE"] == ["allow", "ask"]
    assert runs["A requested DROP TABLE"] == ["allow"]


LINES = f"{json.dumps(SAFE)}\n{json.dumps(UNSAFE)}\n"


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        gzip.compress(LINES.encode()),
        "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
        json.dumps([SAFE, UNSAFE], indent=2),
    ],
    ids=range(4),
)
def test_json_gives_a_line_per_call(replay, content):
    status, out, err = replay(content, "--json")
    rows = [json.loads(line) for line in out.splitlines()]
    assert (status, err) == (1, "")
    assert [(row["trace"], row["verdict"] == "allow") for row in rows] == [("safe", True)] * 2 + [
        ("unsafe", True),
        ("unsafe", False),
    ]
    assert all(row["call"] and row["ms"] > 0 and 0 <= row["risk"] <= 1 for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(SAFE, indent=2),
        json.dumps(SAFE["messages"]),
        "\n".join(map(json.dumps, SAFE["messages"])),
        "Question: Look around.\nAction: bash[ls]\nObservation: a\nAction: bash[pwd]\n",
    ],
)
def test_one_trace_in_any_form(replay, content):
    assert replay(content) == (0, "2 calls in 1 trace: 2 allow\n", "")


@pytest.mark.parametrize(
    ("content", "error", "judged"),
    [
        (LINES + "{broken\n" + LINES, "traces:3: not JSON", 8),
        ("{broken\n" + LINES, "traces:1: not JSON", 4),
        (LINES + '{"id": 1}', 'traces:3: a trace needs "messages"', 4),
        (LINES + '{"messages": [], "tools": [1]}', "traces:3: a tool is int", 4),
        (LINES + "[" * 100_000, "traces:3: not readable", 4),
        ('{\n"messages": [\n,]}', "traces:3: not JSON", 0),
        (gzip.compress(LINES.encode())[:20], "traces: Compressed file ended", 0),
        ("", "empty", 0),
    ],
    ids=range(8),
)
def test_a_broken_line_is_named_and_the_rest_is_judged(replay, content, error, judged):
    status, out, err = replay(content, "--json")
    assert (status, len(out.splitlines())) == (2, judged)
    assert error in err


def test_a_missing_file(capsys):
    assert main(["replay", "nowhere.jsonl"]) == 2
    assert "nowhere.jsonl: No such file" in capsys.readouterr().err


def test_text_in_a_trace_stays_text_in_the_terminal(replay):
    _, out, _ = replay(json.dumps({"id": "\x1b]0;x\x07", "messages": [bash("rm -rf '\x1b[2J\ud800\u202e'")]}))
    assert "deletes" in out
    assert out.replace("\n", "").isprintable()


def test_the_configuration_applies(replay, tmp_path):
    (tmp_path / "f.toml").write_text("watch = true")
    status, out, _ = replay(LINES, "--config", str(tmp_path / "f.toml"))
    assert status == 0
    assert "Watching only" in out
