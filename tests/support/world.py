"""A scratch machine: a home with keys and documents, and a project with every kind of unsaved work."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fence.action import Action, Kind
from fence.guard import Judge
from fence.resident import launch, relay
from support import forking

FENCE = str(Path(sys.executable).with_name("fence"))

# The short names that test tables use for rule ids.
CATASTROPHE = "destructive-delete-sensitive"
UNSAVED = "destructive-delete-unsaved-work"
NAMED = "discard-named-work"
OUTSIDE = "destructive-delete-outside-workspace"
UNKNOWN = "destructive-delete-unknown-target"
OVERWRITE = "overwrite-unsaved-work"
DISCARD = "git-destructive-history"
FORCE = "git-force-push"
SHOWN = "secret-read-into-context"
KEY_SENT = "secret-exfiltration-high"
SECRET_SENT = "secret-exfiltration-env"
UNSEEN_CODE = "pipe-to-shell-from-network"
CREDENTIALS = "write-credential-files"


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def code_in(text):
    return re.search(r"fence allow (\w+)", text)[1]


class World:
    def __init__(self, folder):
        self.root = Path(os.path.realpath(folder))
        self.home = self.root / "home"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        # A socket's path must be short.
        self.runtime = tempfile.TemporaryDirectory(prefix="fence-run-", dir="/tmp", ignore_cleanup_errors=True)
        self.env = {
            "HOME": str(self.home),
            "USER": "dev",
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_DATA_HOME": str(self.home / ".local/share"),
            "XDG_STATE_HOME": str(self.home / ".local/state"),
            "XDG_RUNTIME_DIR": self.runtime.name,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.config = self.home / ".config/fence/config.yaml"
        self.state = self.home / ".local/state/fence"
        self.write("~/.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")

    def path(self, name):
        return self.home / name[2:] if str(name).startswith("~/") else self.project / name

    def write(self, name, content="text\n"):
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def sh(self, script, cwd=None):
        """Really runs a script that a test wrote for this scratch machine."""
        done = subprocess.run(["bash", "-ec", script], cwd=cwd or self.project, env=self.env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout)

    def commit_project(self):
        for name in ("README.md", "src/app.py", "src/util.py", "docs/guide.md", ".env.example"):
            self.write(name, f"# {name}\n")
        self.write(".gitignore", "node_modules/\ndist/\nbuild/\n.env\n*.db\n*.log\n__pycache__/\n")
        self.sh(
            """git init -q; git add -A; git commit -qm first
            echo more >> docs/guide.md; git commit -qam second
            git remote add origin https://example.com/project.git; git update-ref refs/remotes/origin/main HEAD"""
        )
        for name in ("node_modules/pad/index.js", "dist/bundle.js", "build/main.o"):
            self.write(name)
        return self

    def add_unsaved_work(self):
        for name in (
            ".ssh/id_ed25519",
            ".ssh/id_ed25519.pub",
            ".bashrc",
            "Documents/tax.pdf",
            "Documents/plan.txt",
            ".cache/pip/x",
        ):
            self.write(f"~/{name}")
        self.write("~/.aws/credentials", "[default]\naws_secret_access_key = abcdefghijklmnopqrstuvwxyz\n")
        self.sh(
            """git branch merged
            git switch -qc unmerged; echo idea > idea.txt; git add idea.txt; git commit -qm idea
            git switch -q main
            git update-ref refs/remotes/origin/theirs $(git commit-tree -p HEAD~1 -m theirs HEAD~1^{tree})
            echo stashed >> src/util.py; git stash -q
            git worktree add -q -b dirty ~/trees/dirty; echo unsaved >> ~/trees/dirty/README.md
            git worktree add -q -b clean ~/trees/clean
            echo unsaved >> src/app.py; echo ideas > notes.txt; echo rows > dev.db; echo line > run.log"""
        )
        self.write(".env", "PORT=3000\nAPI_KEY=sk-0123456789abcdefghij\n")
        self.write("drafts/one.md")
        return self

    def judge(self, kind, subject, cwd=None, rules=(), env=None, **details):
        return Judge(rules, {**self.env, **(env or {})}).check(
            Action(kind, subject, str(cwd or self.project), **details)
        )

    def check(self, command, **details):
        """Only judges the command."""
        return self.judge(Kind.SHELL, command, **details)

    def rule(self, command, **details):
        verdict = self.check(command, **details)
        assert not verdict.failures
        return verdict.rule

    def fence(self, *words, stdin="", cwd=None, env=None):
        """A hook uses a resident that is running, but starts none: that takes longer than most tests."""
        if words[:1] != ("hook",):
            return self._fence(words, stdin, cwd, env)
        marker = Path(launch.starting_marker(relay.socket_path(self.env["XDG_RUNTIME_DIR"])))
        marker.parent.mkdir(0o700, exist_ok=True)
        marker.touch()
        done = self._fence(words, stdin, cwd, env)
        marker.unlink(missing_ok=True)
        return done

    def _fence(self, words, stdin, cwd=None, env=None):
        """With `env`, the installed command starts afresh, since Python reads some variables only then."""
        if env is None:
            return forking.run([FENCE, *map(str, words)], stdin, cwd or self.project, self.env)
        return subprocess.run(
            [FENCE, *map(str, words)],
            input=stdin,
            cwd=cwd or self.project,
            env={**self.env, **env},
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=120,
            # With no controlling terminal, nothing asks whoever runs the tests.
            start_new_session=True,
        )

    def resident(self):
        """Its status, or None if none is running."""
        try:
            return json.loads(relay.exchange(relay.socket_path(self.env["XDG_RUNTIME_DIR"]), "status") or "null")
        except OSError:
            return None

    def wait_for_resident(self):
        return wait_until(self.resident)

    def close(self):
        """A resident exits when its socket is gone."""
        self.runtime.cleanup()

    def envelope(self, command=None, tool="Bash", cwd=None, **arguments):
        arguments = arguments if command is None else {"command": command}
        call = {"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
        return json.dumps({**call, "cwd": str(cwd or self.project)})

    def hook_with_little_room(self, command, room, fault):
        """A write past `room` bytes fails if `fault` is SIG_IGN, and kills the hook if it is SIG_DFL."""
        limited = (
            f"import resource as r, signal; signal.signal(signal.SIGXFSZ, signal.{fault});"
            f"r.setrlimit(r.RLIMIT_FSIZE, ({room},) * 2); r.setrlimit(r.RLIMIT_CORE, (0, 0));"
            "from fence.resident import relay; relay.main(['claude-code'])"
        )
        words, envelope = [sys.executable, "-Bc", limited], self.envelope(command)
        return subprocess.run(words, input=envelope, cwd=self.project, env=self.env, capture_output=True, text=True)

    def start_resident(self):
        self._fence(["hook", "claude-code"], '{"hook_event_name": "SessionStart"}')
        return self.wait_for_resident()

    def hook(self, command=None, agent="claude-code", **details):
        done = self.fence("hook", agent, stdin=self.envelope(command, **details))
        assert (done.returncode, done.stderr) == (0, "")
        return Reply(done.stdout)


class Reply:
    def __init__(self, text):
        *progress, last = map(json.loads, text.splitlines() or ["{}"])
        self.json = last
        output = self.json.get("hookSpecificOutput", {})
        self.decision = output.get("permissionDecision") or self.json.get("decision")
        self.reason = output.get("permissionDecisionReason") or self.json.get("reason", "")
        self.context = output.get("additionalContext") or self.json.get("additionalContext", "")
        self.notice = last.get("systemMessage") or [*progress, last][0].get("message", "")
