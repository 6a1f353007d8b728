"""A person on Windows, with a profile, a project and an installed Fence. All of it lies in a scratch folder."""

import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

_KEPT_VARIABLES = ("PATH", "PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "WINDIR")


class Person:
    FENCE = str(Path(sys.executable).with_name("fence.exe"))

    def __init__(self, root):
        self.home = root / "Users" / "Zoë Test"
        self.project = self.home / "code" / "Shop"
        self.local = self.home / "AppData" / "Local"
        for folder in (self.project, self.local / "Temp"):
            folder.mkdir(parents=True)
        self.env = {name: os.environ[name] for name in _KEPT_VARIABLES} | {
            "USERPROFILE": str(self.home),
            "APPDATA": str(self.home / "AppData" / "Roaming"),
            "LOCALAPPDATA": str(self.local),
            "TEMP": str(self.local / "Temp"),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.session = str(uuid.uuid4())

    def run(self, words, stdin="", **options):
        options = {"cwd": self.project, "env": self.env, "timeout": 120} | options
        return subprocess.run(words, input=stdin, capture_output=True, encoding="utf-8", **options)

    def git(self, *words):
        done = self.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words])
        assert done.returncode == 0, done.stderr
        return done.stdout

    def fence(self, *words, status=0, **options):
        done = self.run([self.FENCE, *map(str, words)], **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def start_fence(self, *words):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([self.FENCE, *map(str, words)], cwd=self.project, env=self.env, **pipes)

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def configure(self, text):
        (self.local / "fence").mkdir(exist_ok=True)
        (self.local / "fence" / "config.yaml").write_text(f"schema: 2\n{text}\n")

    def hook(self, event, **fields):
        """Runs the line that `fence init claude-code` has registered, through cmd."""
        settings = json.loads((self.project / ".claude" / "settings.local.json").read_bytes())
        line = settings["hooks"][event][0]["hooks"][0]["command"]
        envelope = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.project), **fields}
        env = self.env | {"CLAUDE_PROJECT_DIR": str(self.project)}
        done = self.run(line, json.dumps(envelope), shell=True, env=env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "{}")

    def decision(self, tool, **arguments):
        reply = self.hook("PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id=uuid.uuid4().hex)
        assert "fail" not in reply.get("systemMessage", ""), reply
        return reply.get("hookSpecificOutput", {}).get("permissionDecision", "allow")

    def as_the_agent(self, command, work):
        """Does `work` between the two hooks of a call, and returns what the second tells the person."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
        assert "permissionDecision" not in self.hook("PreToolUse", **call).get("hookSpecificOutput", {})
        work()
        return self.hook("PostToolUse", **call, tool_response={"stdout": "", "stderr": ""}).get("systemMessage", "")

    def wait_for_the_resident(self):
        deadline = time.monotonic() + 60
        while not (status := json.loads(self.fence("resident", "status", "--output", "json")))["running"]:
            assert time.monotonic() < deadline
        return status


@pytest.fixture
def person(tmp_path_factory):
    """The project has a commit, an edit to `src/Button.tsx`, and notes that git does not hold."""
    person = Person(tmp_path_factory.mktemp("p"))
    person.configure("resident: false")
    person.git("init", "-q")
    person.write("src/Button.tsx", "first\r\n")
    person.write("src/clean.py", "clean = True\n")
    person.write(".gitignore", "build/\n.env\n")
    person.git("add", ".")
    person.git("commit", "-qm", "First")
    person.write("src/Button.tsx", "first\r\nsecond\r\n")
    person.write("notes/idée.txt", "one\r\ntwo\n\x1a")
    person.write("build/out.js", "built")
    yield person
    person.fence("resident", "stop")


@pytest.fixture
def hooked(person):
    person.fence("init", "claude-code")
    return person
