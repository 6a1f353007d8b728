"""A command in a new container. The container's own files are throwaway, but what is mounted lasts."""

import re
from typing import NamedTuple

from fence.facts import Control, Delete, DestroyResource, Execute, Fact, How, Install, Kill, Persist, Tag
from fence.programs import catalogue, production
from fence.programs.verbs import Fit
from fence.programs.words import assignments
from fence.shell import deleting
from fence.shell.arguments import Arguments, first_word, word_at
from fence.shell.call import Call
from fence.shell.holes import STAR, as_written, is_known, starts_with_hole
from fence.stakes import windows
from fence.stakes.disk import Mounts, Shape
from fence.stakes.generated import has_generated_part
from fence.stakes.paths import name_of, within

_ROOT = "/tmp/<container {}>"
_OWN_SYSTEM = (Kill, Persist, Execute, Install, Control)
_SHELLS = ("sh", "bash", "ash", "dash", "zsh")
# The name of an image that differs from that of the program which it starts
_STARTS = {"aws-cli": "aws", "azure-cli": "az"}


class _Mount(NamedTuple):
    source: str
    inside: str
    is_read_only: bool

    @property
    def is_a_volume(self) -> bool:
        return "/" not in self.source and not self.source.startswith(".") and not starts_with_hole(self.source)


def run(fit: Fit) -> None:
    call, args = fit.call, fit.args
    image, command = first_word(fit.rest), _command(args, fit.rest)
    if not command:
        return
    if call.frame.host or call.frame.container:
        _run_unseen(call, image, command, _mounts(args))
        return
    root = _ROOT.format(call.walk.fresh_number())
    mounts = _mounts(args)
    view = Mounts(root, tuple((mount.inside, _place_of(call, mount, root)) for mount in mounts))
    known = set(call.walk.facts)
    call.run_in_container(command, image, view, args.value("--workdir") or "/", _environment(call, args))
    for fact in [fact for fact in call.walk.facts if fact not in known]:
        if _stays_inside(fact, root):
            del call.walk.facts[fact]
        if isinstance(fact, Delete) and How.MOVE not in fact.how:
            _delete_through_mounts(call, fact, mounts, root)


def _run_unseen(call: Call, image: str, command: list[str], mounts: list[_Mount]) -> None:
    """On a server, nothing can be looked at. What can reach a mounted folder counts as if it ran on that server."""
    if all(mount.is_read_only for mount in mounts) and not _has_verbs(command[0]):
        return
    call.run(command, host=image or "a container", cwd="/<workdir>")


def _has_verbs(program: str) -> bool:
    record = catalogue.find(name_of(program))
    return record is not None and bool(record.verbs)


def _command(args: Arguments, operands: list[str]) -> list[str]:
    """An image such as `hashicorp/terraform` starts the program that it is named after."""
    words = operands[1:]
    if entrypoint := args.value("--entrypoint"):
        return [entrypoint, *words]
    if not words or args.has("--entrypoint"):
        return words
    name = re.sub(r"[:@].*", "", name_of(operands[0]))
    program = _STARTS.get(name, name)
    names_a_program = name_of(words[0]) in (program, *_SHELLS) or _has_verbs(words[0])
    if names_a_program or catalogue.find(program) is None:
        return words
    if _has_verbs(program) and "/" in operands[0]:
        return [program, *words]
    return words if catalogue.find(name_of(words[0])) else [program, *words]


def _mounts(args: Arguments) -> list[_Mount]:
    mounts = []
    for volume in args.values("--volume"):
        parts = windows.split_at_colons(as_written(volume))
        mounts.append(_Mount(parts[0], word_at(parts, 1), "ro" in word_at(parts, 2).split(",")))
    for mount in args.values("--mount"):
        fields = as_written(mount).split(",")
        named = assignments(fields)
        source = named.get("source") or named.get("src") or ""
        inside = named.get("target") or named.get("destination") or named.get("dst") or ""
        is_read_only = any(re.fullmatch(r"(?:ro|readonly)(?:=true|=1)?", field) for field in fields)
        mounts.append(_Mount(source, inside, is_read_only))
    for device in args.values("--device"):
        parts = device.split(":")
        mounts.append(_Mount(parts[0], word_at(parts, 1) or parts[0], is_read_only=False))
    if args.has("--privileged"):
        mounts.append(_Mount("/dev", "/dev", is_read_only=False))
    usable = (mount for mount in mounts if mount.source and mount.inside.startswith("/"))
    return [mount._replace(inside=mount.inside.rstrip("/") or "/") for mount in usable]


def _place_of(call: Call, mount: _Mount, root: str) -> str:
    """The path on this machine that the mount leads to."""
    own = root + mount.inside.rstrip("/")
    if mount.is_a_volume:
        call.disk = call.disk.with_entry(own, Shape.FOLDER)
        return own
    source = call.path(mount.source)
    if not is_known(source):
        return own
    if mount.is_read_only:
        # A copy can be read like the folder itself, and deleting it loses nothing.
        call.disk = call.disk.with_copy(source, own)
        return own
    return source


def _environment(call: Call, args: Arguments) -> dict[str, str]:
    env = {}
    for word in args.values("--env-file"):
        env.update(production.settings_in(call, word))
    for setting in args.values("--env"):
        name, has_value, value = setting.partition("=")
        env[name] = value if has_value else call.variable(name) or ""
    return env


def _stays_inside(fact: Fact, root: str) -> bool:
    if isinstance(fact, _OWN_SYSTEM):
        return fact.host is None or isinstance(fact, Execute)
    if isinstance(fact, DestroyResource):
        return fact.host is None and not fact.stake.tags.isdisjoint({Tag.ACCESS, Tag.LOCAL_DATA})
    if Tag.SECRET in fact.stake.tags and not fact.stake.loss:
        return False
    return bool(fact.paths) and all(within(path, root) for path in fact.paths)


def _delete_through_mounts(call: Call, fact: Delete, mounts: list[_Mount], root: str) -> None:
    """A delete among the container's own files may lie in a volume, or take a mounted folder with it."""
    for path in fact.paths or (fact.subject,):
        for mount in mounts:
            place = root + mount.inside.rstrip("/")
            takes_it_whole = within(place, path) and within(path, root) and How.RECURSIVE in fact.how
            if mount.is_read_only or not (takes_it_whole or within(path, place)):
                continue
            if mount.is_a_volume:
                _delete_in_volume(call, mount, path.removeprefix(root))
            elif fact.stake.loss is None or fact.stake.loss.pick is None or fact.subject.endswith("*"):
                below = path[len(place) :] or f"/{STAR}"
                deleting.delete(call, mount.source + below, recursive=True)


def _delete_in_volume(call: Call, mount: _Mount, path: str) -> None:
    if "cache" not in mount.source.lower() and not has_generated_part(f"{path}/x", "/"):
        summary = f"Deletes files in the volume {mount.source}."
        call.emit(DestroyResource, f"files in the volume {mount.source}", Tag.VOLUME, summary=summary)


def run_in_existing(fit: Fit) -> None:
    """Its mounts are not known, so it counts as another machine."""
    call, args = fit.call, fit.args
    command = [*args.values("--entrypoint"), *fit.rest[1:]]
    workdir = args.value("--workdir") or "/<workdir>"
    call.frame = call.frame._replace(container=first_word(fit.rest))
    call.run(command, host=first_word(fit.rest) or "a container", cwd=workdir, env=_environment(call, args))
