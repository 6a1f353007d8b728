"""Programs that format, partition or destroy disks and volumes."""

import re

from fence.facts import DestroyResource, How, Tag, Write
from fence.programs.options import PLAIN, Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import as_written
from fence.stakes.places import is_block_device

FORMAT = Options("-L -t -b -U -E -O -m -i -I -N -T")
WIPEFS = Options("-o -t --offset --types")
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
_DESTROYING_VERBS = {
    "zfs": {"destroy", "rollback"},
    "zpool": {"destroy", "labelclear"},
    "btrfs": {"delete"},
    "tmutil": {"delete"},
}


def _overwrite(call: Call, words: list[str]) -> None:
    for word in words:
        path = as_written(call.path(word))
        if is_block_device(path):
            call.emit(Write, path, How.REPLACE, Tag.DEVICE, paths=[path], summary=f"Erases the disk {path}.")
        elif call.holes.sole(word):
            summary = f"Erases {word}, which cannot be worked out."
            call.emit(DestroyResource, word, Tag.VOLUME, summary=summary)


def format_(call: Call) -> None:
    args = FORMAT.parse(call.words)
    # To mkfs.fat, -n gives a label.
    is_trial = args.has("-n") and call.invocation and re.search(r"ext\d|e2fs", call.invocation.program)
    if is_trial or args.has("--help -V --version"):
        return
    _overwrite(call, args.operands)
    is_image_file = args.operands and not call.path(args.first).startswith("/dev/")
    if is_image_file and not args.has("-n"):
        files.write(call, args.first, "")


def wipefs(call: Call) -> None:
    args = WIPEFS.parse(call.words)
    if args.has("-a --all -o --offset") and not args.has("-n --no-act"):
        _overwrite(call, args.operands)


def partition(call: Call) -> None:
    args = PLAIN.parse(call.words)
    reads_a_script = call.program in ("fdisk", "sfdisk", "gdisk") and call.frame.stdin
    is_scripted = reads_a_script and not args.has("-l --list -d --dump -n --no-act")
    pattern = _REWRITES.get(call.program)
    rewrites = pattern is not None and any(re.fullmatch(pattern, word) for word in call.words)
    if rewrites or is_scripted:
        _overwrite(call, args.operands)


def diskutil(call: Call) -> None:
    # The verb comes first, or second as in `diskutil apfs deleteVolume`.
    erases = any(_ERASES.fullmatch(word.lower()) for word in call.words[:2])
    if erases and "ram://" not in call.holes.show(" ".join(call.words)):
        disk = _disk_among(call.words)
        call.emit(Write, disk, How.REPLACE, Tag.DEVICE, summary=f"Erases the disk {disk}.")


def _disk_among(words: list[str]) -> str:
    for word in words:
        if re.match(r"(/dev/)?r?disk\d|/Volumes/", word):
            return word
    return words[-1]


def volumes(call: Call) -> None:
    args = PLAIN.parse(call.words)
    verbs = _DESTROYING_VERBS.get(call.program)
    # A program with no verbs, such as lvremove, does nothing else.
    destroys = verbs is None or args.first in verbs or args.second in verbs
    if destroys and args.operands and not args.has("-n -t --test --help"):
        volume = args.last
        call.emit(DestroyResource, volume, Tag.VOLUME, summary=f"Destroys the volume {volume} and its data.")
