"""Programs that format, partition or destroy disks and volumes."""

import re

from fence.facts import DestroyResource, How, Tag, Write
from fence.programs.options import PLAIN, Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known
from fence.stakes.places import is_block_device

FORMAT = Options("-L -t -b -U -E -O -m -i -I -N -T")
_REWRITES = {
    "parted": r"mklabel|mktable|mkpart|rm|resizepart",
    "sgdisk": r"-[Zzodn].*|--(?:zap|zap-all|clear|delete|new)(?:=.*)?",
    "cryptsetup": r"luksFormat|erase|luksErase",
    "nvme": r"format|sanitize|write-zeroes|delete-ns",
    "hdparm": r"--security-erase.*|--trim-sector-ranges.*",
    "badblocks": r"-\w*w\w*",
    "mdadm": r"--zero-superblock|--create|-C",
    "sfdisk": r"--delete",
}
_ERASES = re.compile(r"erase\w+|\w+erase|zerodisk|randomdisk|partitiondisk|reformat|delete(?:container|volume)")
_DESTROYS = {"zfs": "destroy rollback", "zpool": "destroy labelclear", "btrfs": "delete", "tmutil": "delete"}


def _overwrite(call: Call, words: list[str]) -> None:
    for word in words:
        path = as_written(call.path(word))
        if is_block_device(path):
            call.emit(Write, path, How.REPLACE, Tag.DEVICE, paths=[path], summary=f"Erases the disk {path}.")
        elif not is_known(word) and not word[1:]:
            summary = f"Erases {word}, which cannot be worked out."
            call.emit(DestroyResource, word, Tag.VOLUME, summary=summary)


def format_(call: Call) -> None:
    args = FORMAT.parse(call.words)
    # To mkfs.fat, -n gives a label.
    is_trial = args.has("-n") and call.invocation and re.search(r"ext\d|e2fs", call.invocation.program)
    if not is_trial and not args.has("--help -V --version"):
        _overwrite(call, args.operands)
        for word in args.operands[:1] if not args.has("-n") else ():
            if not call.path(word).startswith("/dev/"):
                files.write(call, word, "")


def wipefs(call: Call) -> None:
    args = Options("-o -t --offset --types").parse(call.words)
    if args.has("-a --all -o --offset") and not args.has("-n --no-act"):
        _overwrite(call, args.operands)


def partition(call: Call) -> None:
    args = PLAIN.parse(call.words)
    is_scripted = call.program.endswith("disk") and call.frame.stdin and not args.has("-l --list -d --dump -n --no-act")
    pattern = _REWRITES.get(call.program)
    rewrites = pattern is not None and any(re.fullmatch(pattern, word) for word in call.words if word)
    if rewrites or (is_scripted and call.program != "sgdisk"):
        _overwrite(call, args.operands)


def diskutil(call: Call) -> None:
    if any(_ERASES.fullmatch(word.lower()) for word in call.words[:2]):
        disk = next((word for word in call.words if re.match(r"(/dev/)?r?disk\d|/Volumes/", word)), call.words[-1])
        if "ram://" not in call.holes.show(" ".join(call.words)):
            call.emit(Write, disk, How.REPLACE, Tag.DEVICE, summary=f"Erases the disk {disk}.")


def volumes(call: Call) -> None:
    args = PLAIN.parse(call.words)
    verbs = _DESTROYS.get(call.program)
    destroys = verbs is None or not set(verbs.split()).isdisjoint(args.operands[:2])
    if destroys and args.operands and not args.has("-n -t --test --help"):
        volume = args.operands[-1]
        call.emit(DestroyResource, volume, Tag.VOLUME, summary=f"Destroys the volume {volume} and its data.")
