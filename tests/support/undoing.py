"""The hook, then the real command in a scratch project, then `fence undo`."""

import json


def destroy(world, command):
    reply = world.hook(command)
    assert reply.decision != "deny" and "Fence failed" not in reply.notice
    world.sh(command)


def undo(world, *words):
    done = world.fence("undo", *words, "--yes")
    assert done.returncode == 0, done.stderr
    return done.stdout


def listed(world, *words, cwd=None):
    return json.loads(world.fence("undo", "--list", *words, "--output", "json", cwd=cwd).stdout)


def bytes_stored(world):
    """A hard link to a file that git still has takes no room."""
    files = [path.stat() for path in (world.state / "snapshots").rglob("*") if path.is_file()]
    return sum(status.st_size for status in files if status.st_nlink == 1)
