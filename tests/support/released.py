"""Files that earlier releases really wrote, kept in `tests/fixtures`.

To add a release: `PYTHONPATH=tests .venv/bin/python -m support.released COMMIT PATH_OF_ITS_FENCE`.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from support import proxy
from support.shared import CHECKOUT
from support.world import World, code_in

FIXTURES = CHECKOUT / "tests/fixtures"
WRITTEN_IN = "/tmp/fence-fixture"
# Fixed dates give the same commits wherever this runs.
PROJECT = """
export GIT_AUTHOR_DATE='2026-01-01T00:00Z' GIT_COMMITTER_DATE='2026-01-01T00:00Z'
git init -q; mkdir src; echo app > src/app.py; echo readme > README.md
echo 'overrides: {git-force-push: allow}' > .fence.yaml
git add -A; git commit -qm first
"""
WORK = """
git switch -qc idea; echo idea > idea.txt; git add idea.txt; git commit -qm idea; git switch -q main
echo staged > README.md; git add README.md; echo later > README.md; echo notes > src/notes.txt; ln -s app.py src/link
"""
LOSS = "git branch -D idea; git checkout HEAD -- README.md; rm -r src"
CONFIG = "schema: 2\nrules: [{id: few, effect: allow, match: {run: 'true'}, limit: {calls: 2}}]\n"
TOOL_CALL = '{"id": "b", "tool": "send_email", "arguments": {"to": "a"}}\n'
CALLS = '{"id": "a", "command": "rm -rf ~"}\n' + TOOL_CALL
PRINTED = {
    "summary.json": ["check", "--call", "../calls.jsonl", "--summary", "../summary.json"],
    "report.json": ["report", "--policy", ".fence.yaml", "--calls", "../calls.jsonl", "--out", ".."],
    "anchor.json": ["audit", "anchor", "--out", "../anchor.json"],
}


def unpack(commit, world):
    """Fills a scratch home as that release left its own."""
    world.sh(PROJECT + "rm -r src")
    for file in (path for path in (FIXTURES / commit).rglob("*") if path.is_file()):
        content, name = file.read_bytes(), str(file.relative_to(FIXTURES / commit))
        # The hashes of a log and of a signed index cover their paths.
        if file.suffix == ".json" or name == "config/fence/config.yaml":
            content = content.replace(WRITTEN_IN.encode(), bytes(world.root))
        world.write(f"~/{_in_home(name)}", content)


def _in_home(name):
    top, _, rest = name.partition("/")
    return {"config": f".config/{rest}", "data": f".local/share/{rest}", "state": f".local/state/{rest}"}.get(top, name)


def write(commit, program):
    Path(WRITTEN_IN).mkdir()
    world = World(WRITTEN_IN)

    def fence(*words, stdin=""):
        words = [program, *map(str, words)]
        options = {"cwd": world.project, "env": world.env, "capture_output": True, "start_new_session": True}
        return subprocess.run(words, input=stdin, text=True, **options).stdout

    def hook(command):
        return fence("hook", "claude-code", stdin=world.envelope(command))

    world.sh(PROJECT + WORK)
    has_proxies = "proxy" in fence("--help")
    world.write(world.config, "resident: false\n" + (CONFIG if has_proxies else "schema: 2\n"))
    world.write("~/calls.jsonl", CALLS)
    world.write(
        "~/site/team.yaml", "schema: 2\nversion: '1'\nrules: [{id: team, effect: deny, match: {run: deploy}}]\n"
    )
    key = fence("registry", "keygen", world.root / "key").split()[-1]
    fence("registry", "build", "../site")
    fence("registry", "sign", "../site", "--key", world.root / "key")
    fence("registry", "add", "ours", world.home / "site", "--key", key)
    fence("add", "team", "--yes")
    fence("trust", "--yes")
    fence("allow", code_in(hook("terraform destroy")), "--always")
    hook(LOSS)
    fence("hook", "claude-code", stdin="{")
    if has_proxies:
        fence("exec", "true")
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "send_email", "arguments": {}}}
        fence(
            "proxy",
            "--preview",
            "--ledger",
            "../calls.ledger",
            "--",
            *proxy.recorder(world),
            stdin=json.dumps(call) + "\n",
        )
        world.write("~/plan.json", fence("mcp", "plan", "-", "--json", stdin=TOOL_CALL))
    for words in PRINTED.values():
        fence(*words)

    folder = FIXTURES / commit
    for name in ("config", "data", "state"):
        shutil.copytree(world.home / _in_home(f"{name}/fence"), folder / name / "fence")
    shutil.copytree(world.home / "site", folder / "site")
    for file in [*world.home.glob("*.json*"), *world.home.glob("*.ledger")]:
        shutil.copy(file, folder)
    world.close()
    shutil.rmtree(WRITTEN_IN)


if __name__ == "__main__":
    write(*sys.argv[1:])
