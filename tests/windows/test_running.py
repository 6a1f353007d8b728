"""`fence exec` and the proxy over standard input."""

import json
import sys
from pathlib import Path

RECORDER = Path(__file__).parents[1] / "mcp" / "servers" / "recorder.py"


def test_exec_passes_on_words_output_and_status(person):
    code = "import sys; print(ascii(sys.argv[1:])); sys.exit(7)"
    words = ["a b", 'say "hi"', "é & %PATH%", "*"]
    assert person.fence("exec", "--", sys.executable, "-c", code, *words, status=7).strip() == ascii(words)


def test_exec_finds_a_batch_file_and_keeps_its_words_from_cmd(person):
    person.write("tools/greet.cmd", "@echo hello %1\r\n")
    assert person.fence("exec", "--", r"tools\greet", "you&whoever").strip() == 'hello "you&whoever"'


def test_exec_does_not_run_what_it_refuses(person):
    assert "fence allow" in person.fence("exec", "--no-interactive", "--", "git", "clean", "-fd", status=1)
    assert (person.project / "notes").exists()
    assert "notes" in person.fence("exec", "--no-interactive", "--", "git", "clean", "-fdn")


def test_the_proxy_refuses_one_call_and_passes_another(person):
    received = person.home / "received"
    tools = [{"name": "run_command"}, {"name": "get_page"}]
    Path(f"{received}.tools").write_text(json.dumps({"first": {"tools": tools}}))
    with person.start_fence("proxy", "--", sys.executable, RECORDER, received) as proxy:

        def answer(number, command):
            params = {"name": "run_command", "arguments": {"command": command}}
            request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
            proxy.stdin.write(json.dumps(request).encode() + b"\n")
            proxy.stdin.flush()
            return json.loads(proxy.stdout.readline())["result"]

        assert answer(1, "rm -rf ~")["isError"]
        assert answer(2, "git status")["content"][0]["text"] == "done"
        _, errors = proxy.communicate(timeout=60)
    assert proxy.returncode == 0, errors
    assert b"git status" in received.read_bytes()
    assert b"rm -rf" not in received.read_bytes()


def test_the_proxy_ends_with_its_server(person):
    with person.start_fence("proxy", "--", sys.executable, "-c", "raise SystemExit(3)") as proxy:
        assert proxy.wait(timeout=60) == 3


def test_a_server_is_wrapped_and_unwrapped(person):
    servers = {"mcpServers": {"notes": {"command": "npx", "args": ["notes-server"]}}}
    settings = person.home / ".claude.json"
    settings.write_text(json.dumps({"projects": {person.project.as_posix(): servers}}))
    before = settings.read_bytes()
    person.fence("mcp", "wrap", "claude-code")
    (project,) = json.loads(settings.read_bytes())["projects"].values()
    assert Path(project["mcpServers"]["notes"]["command"]).samefile(person.FENCE)
    person.fence("mcp", "unwrap", "claude-code")
    assert settings.read_bytes() == before
