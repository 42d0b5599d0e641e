import json
from pathlib import Path

import pytest
from processes import ERROR, LOG, assert_fails, cli, trace_id

from compactor.integrations.agents import read_event, wants_original
from compactor.integrations.install import set_installed

TEXT = LOG.decode()
CODE = "import os\n\n\n" + "".join(f"def step_{n}(path):\n    return os.stat(path)\n\n\n" for n in range(400))


def event(response, command="make test", **more):
    payload = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps({**payload, "tool_response": response, **more}).encode()


def streams(stdout=TEXT, **more):
    return {"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False, **more}


def test_claude_gets_the_documented_object():
    result = cli(
        "hook", "claude", data=event(streams(stderr="warning: on stderr")), env={"COMPACTOR_TIER": "summary"}
    )
    answer = json.loads(result.out)
    text = answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
    assert answer == {
        "hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": streams(text)}
    }
    assert ERROR in text and "on stderr" in text and len(text.encode()) <= 10_000
    assert cli("show", trace_id(text)).out == TEXT + "warning: on stderr"


def test_codex_gets_a_replacement_that_rejects_no_call():
    answer = json.loads(
        cli("hook", "codex", data=event(f"Exit code: 2\nWall time: 1 seconds\nOutput:\n{TEXT}")).out
    )
    assert answer.keys() == {"continue", "reason"} and answer["continue"] is False
    assert answer["reason"].startswith("FAILED (make test, exit code 2)")
    assert read_event("codex", event(TEXT)).output == TEXT
    assert read_event("codex", event("Process running with session ID 4\nOutput:\nso far")) is None


@pytest.mark.parametrize(
    "payload",
    [
        event(streams(TEXT[:9000])),
        event(streams(CODE), "./generate"),
        event(streams(), "compactor show last"),
        event(streams(interrupted=True)),
        event(streams(isImage=True)),
        event(streams(), tool_name="Read"),
        event(streams(), hook_event_name="PreToolUse"),
        event(streams(stdout=[1])),
        b"[]",
        b"\xff not JSON",
    ],
    ids=range(10),
)
def test_left_alone(payload):
    result = cli("hook", "claude", data=payload)
    assert (result.status, result.out) == (0, "")


@pytest.mark.parametrize(
    ("options", "env"), [([], {"COMPACTOR_LEVEL": "bad"}), (["--trace-dir", "file"], {}), (["--bogus"], {})]
)
def test_an_error_changes_nothing(project, options, env):
    (project / "file").touch()
    result = cli("hook", "claude", *options, data=event(streams()), env=env)
    assert (result.status, result.out, result.err.count("\n")) == (0, "", 1)


def test_which_commands_want_the_original():
    for command in (
        "make 2>&1 | compactor -b 50k",
        "cd x && A=1 .venv/bin/compactor show last",
        "uv run compactor run -- make",
        "bash -lc 'python -m compactor a.log'",
        "sed -n 100,900p src/view.swift",
        "git show HEAD:lib/a.ex",
        "cat ~/.local/state/compactor/traces/3fa9c2d41b07.log",
    ):
        assert wants_original(command), command
    for command in (
        "cd ~/compactor && pytest tests/a.py | tail -900",
        "grep -rn compactor .",
        "python -m pytest compactor",
        "cat build.log",
    ):
        assert not wants_original(command), command


@pytest.mark.parametrize(
    ("agent", "name"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_install_goes_to_the_top_of_the_project(project, agent, name):
    (project / "below").mkdir()
    assert cli("hook", agent, "--install", cwd="below").status == 0
    hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": f"compactor hook {agent}"}]}
    assert json.loads(Path(name).read_text()) == {"hooks": {"PostToolUse": [hook]}}
    assert cli("hook", agent, "--uninstall").status == 0
    assert json.loads(Path(name).read_text()) == {}


def test_install_and_uninstall_repeat_and_disturb_nothing(project):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint && compactor hook claude"}]}
    before = json.dumps({"z": "é", "hooks": {"PostToolUse": [theirs]}, "a": []}, indent=4, ensure_ascii=False)
    path = project / "settings.json"
    path.write_bytes(before.encode() + b"\n")
    mode = path.stat().st_mode
    assert [set_installed("claude", path, wanted) for wanted in (True, True, False, False)] == [
        True,
        False,
    ] * 2
    assert path.read_bytes() == before.encode() + b"\n" and path.stat().st_mode == mode


@pytest.mark.parametrize("text", ["{ // comment", "[]", '{"hooks": []}'])
def test_a_settings_file_that_is_not_understood_is_left_alone(project, text):
    path = project / ".claude" / "settings.json"
    path.parent.mkdir()
    path.write_text(text)
    assert_fails(cli("hook", "claude", "--install"), 1, "settings.json")
    assert path.read_text() == text
