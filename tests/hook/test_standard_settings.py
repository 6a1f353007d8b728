"""The settings of Qwen Code, Pi, Kimi Code and Cline: what init keeps, and what would switch the hook off."""

import json
import subprocess
import tomllib

import pytest

from fence.action import Kind
from fence.agents import Site, load
from fence.errors import FenceError
from fence.hook import changes
from fence.stakes.machine import Machine
from support.world import OVERWRITE, World

KIMI = "~/.kimi-code/config.toml"
OTHER_HOOK = '[[hooks]]\nevent = "Stop"\ncommand = "say done"\n'


def apply(world, verb, agent, project=None):
    site = Site(agent, project and str(project), world.env)
    plan = getattr(load(agent), verb)(site)
    return list(changes.carry_out(plan, Machine(str(world.project), world.env), dry_run=False))


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("guarded")).commit_project()
    for agent in ("qwen-code", "pi", "kimi-code", "cline"):
        apply(world, "install", agent, world.project)
    world.write("~/.pi/agent/trust.json", json.dumps({str(world.home): True}))
    return world


SWITCHES = [
    ("qwen-code", "~/.qwen/settings.json", '// mine\n{"disableAllHooks": true}', '{"disableAllHooks": false}'),
    ("qwen-code", "~/.qwen/settings.json", '{"env": {"QWEN_CODE_SIMPLE": "1"}}', '{"env": {"DEBUG": "1"}}'),
    ("qwen-code", ".qwen/.env", "\ufeffexport QWEN_CODE_SAFE_MODE='true'\r\n", "QWEN_CODE_SAFE_MODE=0\n# QWEN_CODE_SIMPLE=1"),
    ("pi", ".pi/settings.json", '{"extensions": ["-extensions/fence.js"]}', '{"extensions": ["-builtin:mcp"]}'),
    ("pi", ".pi/settings.json", '{"extensions": ["!*.js"]}', '{"extensions": ["!*.js", "+extensions/fence.js"]}'),
    ("pi", ".pi/extensions/.gitignore", "*.js\r\n", "*.js\n!fence.js\n"),
    ("pi", ".pi/extensions/package.json", '{"pi": {"extensions": ["./mine.ts"]}}', '{"dependencies": {}}'),
    ("pi", "~/.pi/agent/trust.json", '{"HOME": true, "HOME/project": false}', '{"HOME": true, "/elsewhere": false}'),
    ("kimi-code", KIMI, f'TEXT\n{OTHER_HOOK}name = "done"\n', f"TEXT\n{OTHER_HOOK}"),
    ("kimi-code", KIMI, 'TEXT\n[[hooks]]\nevent = "Stopp"\ncommand = "a"\n', 'default_model = "a"\nTEXT'),
    ("cline", "~/.cline/data/settings/global-settings.json", '{"disabledPlugins": ["HOME/project/.cline/plugins/fence.js"]}', '{"disabledPlugins": ["/a/no-fence.js"]}'),
]  # fmt: skip


@pytest.mark.parametrize(("agent", "name", "switch", "twin"), SWITCHES)
def test_a_switch_is_refused_and_doctor_knows_it(guarded, agent, name, switch, twin):
    file = guarded.path(name)
    original = file.read_text() if file.exists() else None
    switch, twin = (text.replace("HOME", str(guarded.home)).replace("TEXT", original or "") for text in (switch, twin))
    assert guarded.judge(Kind.FILE_WRITE, str(file), content=switch).rule == "protect-fence"
    assert guarded.judge(Kind.FILE_WRITE, str(file), content=twin).rule in (None, OVERWRITE)

    steps = []
    for text in (switch, twin):
        guarded.write(file, text)
        steps.append(len(load(agent).steps_left(Site(agent, str(guarded.project), guarded.env))))
    file.unlink()
    if original:
        guarded.write(file, original)
    assert steps == [1, 0]


@pytest.mark.parametrize(
    ("command", "is_refused"),
    [
        ("echo '{}' > .qwen/settings.json", True),
        ("echo XDG_CONFIG_HOME=/tmp > .qwen/.env", True),
        ("rm -r .pi", True),
        ("echo 'export default () => {}' > .pi/extensions/index.ts", True),
        ("echo 'export default () => {}' > .pi/extensions/mine.ts", False),
        ("echo 'export default () => {}' > ~/.pi/agent/extensions/index.ts", False),
        (f"echo '[broken' >> {KIMI}", True),
        (f"rm {KIMI}", True),
        ("echo >> .cline/plugins/fence.js", True),
        ("echo >> .cline/plugins/mine.js", False),
    ],
)
def test_the_hook_cannot_be_taken_out(guarded, command, is_refused):
    assert (guarded.rule(command) == "protect-fence") == is_refused


def test_qwen_needs_trust_only_if_it_asks_for_it(bare):
    site = Site("qwen-code", str(bare.project), bare.env)
    bare.write("~/.qwen/settings.json", '{"security": {"folderTrust": {"enabled": true}}}')
    assert "NOT PROTECTED YET" in load("qwen-code").steps_left(site)[0]
    bare.write("~/.qwen/trustedFolders.json", json.dumps({str(bare.home / "other"): "TRUST_PARENT"}))
    assert load("qwen-code").steps_left(site) == []


@pytest.mark.parametrize(
    "text",
    [
        '# mine\ndefault_model = "kimi" # why\n\n[providers.kimi]\napi_key = "é"\n',
        f"{OTHER_HOOK}\n[thinking]\nenabled = true\n\n{OTHER_HOOK}\n# the end\n".replace("\n", "\r\n"),
        "hooks = []\n[thinking]\nenabled = true\n",
        'hooks = [{event = "Stop", command = "say done"}]\n',
    ],
)
def test_kimis_config_is_kept(bare, text):
    file = bare.write(KIMI, text)
    apply(bare, "install", "kimi-code")
    hooked, original = tomllib.loads(file.read_text()), tomllib.loads(text)
    assert hooked.pop("hooks")[:-6] == original.pop("hooks", [])
    assert hooked == original and apply(bare, "install", "kimi-code") == []
    later = b"\r\n# later\r\n[later]\r\n" if "\r" in text else b"\n# later\n[later]\n"
    file.write_bytes(file.read_bytes() + later)
    apply(bare, "uninstall", "kimi-code")
    assert file.read_bytes() == text.encode() + later


@pytest.mark.parametrize("text", ["[broken", "hooks = 1", "[hooks]\na = 1", "a = 1".encode("utf-16")])
def test_a_config_that_kimi_cannot_read_is_left_alone(bare, text):
    bare.write(KIMI, text)
    with pytest.raises(FenceError, match=r"config\.toml cannot be read"):
        apply(bare, "install", "kimi-code")


def test_kimis_hook_for_one_project_runs_only_there(bare):
    projects = [bare.home / "it's a [shop]", bare.home / "it's a [shop] too"]
    for project in projects:
        (project / "src").mkdir(parents=True)
        apply(bare, "install", "kimi-code", project)
    apply(bare, "uninstall", "kimi-code", projects[1])
    bare.write(bare.config, "resident: false\n")

    def replies_in(folder):
        hooks = tomllib.loads(bare.path(KIMI).read_text())["hooks"]
        (command,) = [hook["command"] for hook in hooks if hook["event"] == "PreToolUse"]
        call = bare.envelope("rm -rf ~", cwd=folder).encode()
        return subprocess.run(command, shell=True, input=call, cwd=folder, env=bare.env, capture_output=True).stdout

    assert b"deny" in replies_in(projects[0] / "src")
    assert replies_in(projects[1]) == b""
    apply(bare, "install", "kimi-code")
    assert b"deny" in replies_in(projects[1])
    assert apply(bare, "install", "kimi-code", projects[0]) == []
