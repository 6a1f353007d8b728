"""The hook, then the real command in a scratch project, then `fence undo`."""

import json


def destroy(world, command):
    reply = world.hook(command)
    assert reply.decision != "deny" and not reply.notice
    world.sh(command)


def undo(world, *words):
    done = world.fence("undo", *words, "--yes")
    assert done.returncode == 0, done.stderr
    return done.stdout


def listed(world, *words, cwd=None):
    return json.loads(world.fence("undo", "--list", *words, "--output", "json", cwd=cwd).stdout)
