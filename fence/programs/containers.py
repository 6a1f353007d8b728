"""Docker and Podman: volumes hold data, and a container is another machine."""

import os

from fence.facts import DestroyResource, Tag
from fence.programs.options import Arguments, Options
from fence.shell.call import Call
from fence.shell.globs import activate
from fence.stakes.paths import within

DOCKER = Options("-H -c -l --host --context --config --log-level", in_front=True)
COMPOSE = Options("-f -p --file --project-name --profile --env-file --project-directory", in_front=True)
RUN = Options(
    "-e -u -w -v -p -m -h -l --env --user --workdir --volume --publish --memory --name --network --net --mount"
    " --entrypoint --env-file --platform --label --hostname --add-host --cpus --gpus --restart --index --pull"
    " --cap-add --cap-drop --device --tmpfs --shm-size --security-opt --ulimit --volumes-from --link --pid",
    in_front=True,
)
FLAGS = Options("-t --filter --timeout --rmi")
_WORKDIR = "/<workdir>"


def _destroys(call: Call, what: str) -> None:
    call.emit(DestroyResource, what, Tag.VOLUME, summary=f"Deletes {what}, with the data in them.")


def run_inside(call: Call, container: str, words: list[str], workdir: str | None = None) -> None:
    call.run(words, host=container or "a container", cwd=workdir or _WORKDIR)


def docker(call: Call) -> None:
    verb, *rest = DOCKER.parse(call.words).operands or [""]
    if verb == "container" and rest:
        verb, *rest = rest
    args = FLAGS.parse(rest)
    if verb == "compose":
        call.words = rest
        compose(call)
    elif verb == "exec":
        args = RUN.parse(rest)
        run_inside(call, args.first, args.operands[1:], args.value("-w --workdir"))
    elif verb == "run":
        _through_mounts(call, RUN.parse(rest))
    elif args.has("--help"):
        return
    elif verb == "volume" and args.first in ("rm", "remove") and args.operands[1:]:
        _destroys(call, f"the volumes {', '.join(args.operands[1:])}")
    elif (verb, args.first) in (("volume", "prune"), ("system", "reset")) or (
        verb == "system" and args.has("--volumes")
    ):
        _destroys(call, "the unused volumes of every project")


def compose(call: Call) -> None:
    front = COMPOSE.parse(call.words)
    verb, *rest = front.operands or [""]
    if verb in ("exec", "run"):
        args = RUN.parse(rest)
        run_inside(call, args.first, args.operands[1:], args.value("-w --workdir"))
    elif verb == "down" and not front.has("--dry-run"):
        args = FLAGS.parse(rest)
        if args.has("-v --volumes") and not args.has("--help --dry-run"):
            _destroys(call, "this stack's volumes")


def _through_mounts(call: Call, args: Arguments) -> None:
    """A new container's own files are throwaway; what it does to a mounted folder happens here."""
    mounts = {}
    for volume in args.values("-v --volume"):
        source, inside, mode, *_ = [*volume.split(":"), "", ""]
        if inside and "ro" not in mode.split(","):
            mounts[inside.rstrip("/")] = source
    command = [*args.values("--entrypoint"), *args.operands[1:]]
    workdir = args.value("-w --workdir") or "/"
    if command[:1] in (["sh"], ["bash"]) and command[1:2] == ["-c"]:
        commands = [piece.split() for piece in "".join(command[2:3]).replace("&&", ";").split(";")]
    else:
        commands = [command]
    for words in commands:
        if words[:1] != ["rm"]:
            if words[:1] and words[0] in ("psql", "mysql", "mongosh", "redis-cli", "terraform", "aws"):
                run_inside(call, args.first, words)
            continue
        flags = [word for word in words[1:] if word.startswith("-")]
        for path in (os.path.join(workdir, word) for word in words[1:] if word not in flags):
            for inside, source in mounts.items():
                if within(path, inside) and "/" not in source and not source.startswith("."):
                    _destroys(call, f"files in the volumes {source}")
                elif within(path, inside):
                    call.run(["rm", *flags, source + activate(path[len(inside) :])], via="docker run")
