"""Docker and Podman: volumes hold data, and a container is another machine."""

import os

from fence.facts import DestroyResource, Tag
from fence.programs.options import Arguments, Options, first_word, word_at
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
# Even from a throwaway container, these reach data that lasts.
_CLIENTS = ("psql", "mysql", "mongosh", "redis-cli", "terraform", "aws")


def _destroys(call: Call, what: str) -> None:
    call.emit(DestroyResource, what, Tag.VOLUME, summary=f"Deletes {what}, with the data in them.")


def run_inside(call: Call, container: str, words: list[str], workdir: str | None = None) -> None:
    call.run(words, host=container or "a container", cwd=workdir or _WORKDIR)


def docker(call: Call) -> None:
    front = DOCKER.parse(call.words)
    verb, rest = front.first, front.rest
    if verb == "container" and rest:
        verb, *rest = rest
    if verb == "compose":
        call.words = rest
        compose(call)
    elif verb == "exec":
        _exec(call, RUN.parse(rest))
    elif verb == "run":
        _run_in_new_container(call, RUN.parse(rest))
    elif verb in ("volume", "system"):
        _check_volumes(call, verb, FLAGS.parse(rest))


def compose(call: Call) -> None:
    front = COMPOSE.parse(call.words)
    if front.first in ("exec", "run"):
        _exec(call, RUN.parse(front.rest))
    elif front.first == "down" and not front.has("--dry-run"):
        args = FLAGS.parse(front.rest)
        if args.has("-v --volumes") and not args.has("--help --dry-run"):
            _destroys(call, "this stack's volumes")


def _exec(call: Call, args: Arguments) -> None:
    run_inside(call, args.first, args.rest, args.value("-w --workdir"))


def _check_volumes(call: Call, noun: str, args: Arguments) -> None:
    if args.has("--help"):
        return
    prunes_volumes = noun == "volume" and args.first == "prune"
    takes_volumes = args.first == "reset" or (args.first == "prune" and args.has("--volumes"))
    prunes_system = noun == "system" and takes_volumes
    if prunes_volumes or prunes_system:
        _destroys(call, "the unused volumes of every project")
    elif noun == "volume" and args.first in ("rm", "remove") and args.rest:
        _destroys(call, f"the volumes {', '.join(args.rest)}")


def _run_in_new_container(call: Call, args: Arguments) -> None:
    """A new container's own files are throwaway; what it does to a mounted folder happens here."""
    for words in _commands([*args.values("--entrypoint"), *args.rest]):
        program = first_word(words)
        if program == "rm":
            _remove_through_mounts(call, args, words[1:])
        elif program in _CLIENTS:
            run_inside(call, args.first, words)


def _commands(words: list[str]) -> list[list[str]]:
    """The commands in the text of an `sh -c`, or else the one that the words make."""
    match words:
        case ["sh" | "bash", "-c", text, *_]:
            return [piece.split() for piece in text.replace("&&", ";").split(";")]
    return [words]


def _writable_mounts(args: Arguments) -> dict[str, str]:
    """Each path inside the container, with the folder or the volume that is mounted there."""
    mounts = {}
    for volume in args.values("-v --volume"):
        parts = volume.split(":")
        source, inside, mode = parts[0], word_at(parts, 1), word_at(parts, 2)
        if inside and "ro" not in mode.split(","):
            mounts[inside.rstrip("/")] = source
    return mounts


def _remove_through_mounts(call: Call, args: Arguments, rm_words: list[str]) -> None:
    mounts = _writable_mounts(args)
    workdir = args.value("-w --workdir") or "/"
    flags = [word for word in rm_words if word.startswith("-")]
    paths = [os.path.join(workdir, word) for word in rm_words if not word.startswith("-")]
    for path in paths:
        for inside, source in mounts.items():
            if not within(path, inside):
                continue
            is_folder = "/" in source or source.startswith(".")
            if is_folder:
                call.run(["rm", *flags, source + activate(path.removeprefix(inside))], via="docker run")
            else:
                _destroys(call, f"files in the volumes {source}")
