"""Plays Claude Code in this process: it sends the hook each event, and really runs the test's own scripts between them."""

import itertools
import json
import os
import subprocess
import time

from fence.hook import answering
from support.world import Reply

_numbers = itertools.count()


class Actor:
    def __init__(self, world, session="one", *, watches=False, is_old=False):
        """`watches` stands for the resident. An old hook gets only the event before a call."""
        self.world, self.session, self.watches, self.is_old = world, session, watches, is_old

    def send(self, event, **fields):
        envelope = {"session_id": self.session, "hook_event_name": event, "cwd": str(self.world.project), **fields}
        reply = Reply(self.deliver(json.dumps(envelope).encode()))
        assert not (self.world.state / "failures.jsonl").exists(), (self.world.state / "failures.jsonl").read_text()
        return reply

    def deliver(self, envelope):
        request = answering.Request(
            ["claude-code"],
            envelope,
            str(self.world.project),
            self.world.env,
            os.urandom(12).hex(),
            is_resident=self.watches,
        )
        return answering.answer(request, request.judge())

    def prompt(self, text="Go on."):
        return Reply("") if self.is_old else self.send("UserPromptSubmit", prompt=text)

    def stop(self):
        return Reply("") if self.is_old else self.send("Stop")

    def start(self, command="./unreadable", tool="Bash", **arguments):
        """Returns the call, for `end`."""
        if tool == "Bash":
            arguments["command"] = command
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call {next(_numbers)}"}
        self.last_reply = self.send("PreToolUse", **call)
        assert self.last_reply.decision != "deny", self.last_reply.reason
        return call

    def end(self, call, event="PostToolUse", **fields):
        return Reply("") if self.is_old else self.send(event, **call, **fields)

    def run(self, script, command="./unreadable", **arguments):
        """Fence sees only `command`. Returns its reply after the call."""
        call = self.start(command, **arguments)
        # A real agent takes longer to start its shell than the clock that stamps files takes to tick.
        time.sleep(0.005)
        self.world.sh(script)
        return self.end(call)

    def tries(self, command=None, tool="Bash", **arguments):
        """Only judges the call. If Fence asks, the person declines."""
        if command:
            arguments["command"] = command
        return self.send("PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id=f"call {next(_numbers)}")

    def does(self, command):
        """Runs a test's own command, which Fence sees. If Fence asks, the person agrees."""
        return self.run(command, command)

    def write(self, name, content):
        call = self.start(tool="Write", file_path=str(self.world.path(name)), content=content)
        self.world.write(name, content)
        return self.end(call)


def files_in(folder, without=(".git", "node_modules", "dist", "build", "run.log")):
    """Every path with its mode and content, but for git's own files and what can be built again."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if set(without).isdisjoint(name.parts):
            content = os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes()
            found[str(name)] = (oct(path.lstat().st_mode), content)
    return found


def git_picture(world, cwd=None):
    script = "git symbolic-ref -q HEAD; git rev-parse HEAD; git for-each-ref; git stash list; git ls-files --stage"
    done = subprocess.run(["sh", "-c", script], cwd=cwd or world.project, env=world.env, capture_output=True)
    return os.fsdecode(done.stdout + done.stderr)


def changes(world, *words):
    done = world.fence("diff", *words, "--output", "json")
    assert done.returncode == 0, done.stderr
    return {change["path"]: change["change"] for change in json.loads(done.stdout)["changes"]}
