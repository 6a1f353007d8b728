import json
import os
import re
import signal

import pytest


# One agent for each kind of settings file. The others write theirs in one of these ways.
@pytest.mark.parametrize("agent", ["claude-code", "codex", "opencode", "copilot-cli", "kimi-code"])
def test_each_agents_hook_is_set_up_refuses_and_comes_out_again(person, agent):
    told = person.fence("init", agent, "--global")
    checks = json.loads(person.run([person.FENCE, "doctor", agent, "--output", "json"]).stdout)["checks"]
    # Until Codex's hook is trusted, doctor speaks of its trial only if that fails or is slow.
    causes = {check["cause"] for check in checks if check["subject"] == agent}
    if agent == "codex":
        assert causes - {"slow"} == {"not-trusted"}, checks
    else:
        assert any("refused `rm -rf ~` in" in check["message"] for check in checks), checks
    assert "/mnt/" not in told + json.dumps(checks)
    person.fence("uninstall", agent, "--global")
    assert [path for path in person.home.glob(".*/**/*") if path.is_file() and b"fence-hook" in path.read_bytes()] == []


def test_the_hook_judges_each_tool(hooked):
    assert hooked.decision("Bash", command="rm -rf ~") == "deny"
    assert hooked.decision("Bash", command="rm -rf build") == "allow"
    assert hooked.decision("PowerShell", command="if (Test-Path ~) { Remove-Item ~ -Recurse -Force }") == "deny"
    assert hooked.decision("PowerShell", command="Get-ChildItem ~") == "allow"
    assert (
        hooked.decision("Write", file_path=str(hooked.project / ".CLAUDE" / "Settings.Local.json"), content="{}")
        == "deny"
    )
    assert hooked.decision("Write", file_path=str(hooked.project / "src" / "new.py"), content="") == "allow"


def test_the_resident_answers_and_its_death_lets_nothing_through(hooked):
    hooked.configure("resident: true")
    hooked.hook("UserPromptSubmit", prompt="Hello.")
    before = hooked.wait_for_the_resident()
    assert hooked.decision("Bash", command="rm -rf ~") == "deny"
    assert hooked.decision("Bash", command="ls") == "allow"
    assert hooked.wait_for_the_resident()["calls"] == before["calls"] + 2

    os.kill(before["pid"], signal.SIGTERM)
    assert hooked.decision("Bash", command="rm -rf ~") == "deny"
    assert hooked.wait_for_the_resident()["pid"] != before["pid"]


def test_the_log_verifies_until_it_is_edited(hooked):
    hooked.decision("Bash", command="rm -rf ~")
    hooked.decision("Bash", command="git reset --hard")
    assert "git reset --hard" in hooked.fence("log")
    hooked.fence("audit", "verify")
    log = hooked.local / "fence" / "audit.jsonl"
    log.write_bytes(log.read_bytes().replace(b"rm -rf", b"ls -rf"))
    hooked.fence("audit", "verify", status=1)


def test_the_residents_pipe_is_its_owners_alone(hooked):
    import _winapi
    import ctypes
    from ctypes import byref, wintypes

    from fence.system.windows import api, owners

    hooked.configure("resident: true")
    hooked.hook("UserPromptSubmit", prompt="Hello.")
    hooked.wait_for_the_resident()
    (address,) = (path for path in (hooked.local / "fence" / "resident").iterdir() if not path.suffix)
    pipe = _winapi.CreateFile(rf"\\.\pipe\fence-{address.read_text()}", _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)  # fmt: skip
    kernel_object, access_list = 6, 4
    descriptor, text = wintypes.LPVOID(), wintypes.LPWSTR()
    assert api.GetSecurityInfo(pipe, kernel_object, access_list, None, None, None, None, byref(descriptor)) == 0
    _winapi.CloseHandle(pipe)
    as_text = ctypes.windll.advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert as_text(descriptor, 1, access_list, byref(text), None)
    assert re.findall(r";([^;]+)\)", text.value) == [owners.this_user()]


def test_cursors_spelling_of_the_project_is_understood(person):
    call = {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": "git reset --hard"}}
    call |= {"conversation_id": "c", "cwd": "", "workspace_roots": [f"/{person.project.as_posix()}"]}
    assert "src/Button.tsx" in person.fence("hook", "cursor", stdin=json.dumps(call), cwd=person.home)
