"""What programs do. A family's module is imported only when one of its programs is seen."""

import functools
import importlib
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fence.shell.call import Call

# module -> function -> the programs that it describes
FAMILIES = {
    "builtins": {
        "cd": "cd chdir", "pushd": "pushd", "popd": "popd", "declare": "export declare typeset local readonly",
        "unset": "unset", "set_": "set", "shift": "shift", "read": "read", "mapfile": "mapfile readarray",
        "leave": "exit return", "leave_round": "break continue", "succeed": "true : shopt alias umask hash",
        "fail": "false", "trap": "trap", "command": "command builtin",
    },
    "conditions": {"test": "test [ [[", "arithmetic": "(( let"},
    "printing": {
        "echo": "echo", "printf": "printf", "pwd": "pwd", "dirname": "dirname", "basename": "basename",
        "realpath": "realpath readlink", "mktemp": "mktemp", "which": "which", "whoami": "whoami",
        "plain": "date seq uuidgen nproc uname hostname id", "silent": "sleep wait rmdir sync",
    },
    "filters": {
        "cat": "cat", "tee": "tee", "sponge": "sponge", "select": "head tail sort uniq tac shuf",
        "reformat": "less more most bat batcat nl od hexdump hd strings rev fold fmt column paste pr iconv diff"
        " sdiff comm join expand envsubst zcat view vim vi nano",
        "digest": "wc md5sum md5 sha1sum sha256sum sha512sum shasum cksum cmp pbcopy xclip wl-copy",
        "encode": "base64 base32 xxd", "tr": "tr", "cut": "cut", "awk": "awk gawk mawk", "jq": "jq yq",
    },
    "grep": {"grep": "grep egrep fgrep rg ag ggrep"},
    "sed": {"sed": "sed gsed"},
    "files": {
        "rm": "rm unlink grm srm", "rimraf": "rimraf del-cli", "shred": "shred", "truncate": "truncate",
        "dd": "dd", "touch": "touch", "mkdir": "mkdir", "chmod": "chmod", "chown": "chown chgrp",
        "trash": "trash trash-put",
    },
    "copying": {"cp": "cp install", "mv": "mv", "ln": "ln", "rsync": "rsync", "scp": "scp"},
    "archives": {"tar": "tar gtar bsdtar", "zip_": "zip", "unzip": "unzip", "compress": "gzip gunzip bzip2 xz zstd"},
    "search": {"ls": "ls", "find": "find gfind", "fd": "fd fdfind"},
    "disks": {
        "format_": "mkfs mke2fs mkswap newfs blkdiscard pvcreate pvremove", "wipefs": "wipefs",
        "partition": "parted sgdisk sfdisk fdisk gdisk cryptsetup nvme hdparm badblocks mdadm",
        "diskutil": "diskutil", "volumes": "lvremove vgremove lvreduce zfs zpool btrfs tmutil",
    },
    "wrappers": {
        "plain": "sudo doas pkexec exec nohup nice ionice timeout gtimeout time stdbuf setsid caffeinate busybox"
        " toybox chronic unbuffer strace taskset xvfb-run noglob nocorrect shx cross-env dotenv xcrun sshpass",
        "env": "env", "rtk": "rtk", "watch": "watch", "su": "su runuser flock script nix-shell",
        "xargs": "xargs gxargs", "parallel": "parallel", "runner": "poetry pipenv pdm bundle conda direnv rye",
        "npx": "npx bunx pnpx uvx", "tmux": "tmux",
        "after_marker": "aws-vault doppler infisical chamber nix", "concurrently": "concurrently",
    },
    "shells": {"shell": "sh bash zsh dash ksh ash fish", "source": "source .", "eval_": "eval"},
    "tasks": {"make": "make gmake", "just": "just", "mise": "mise"},
    "packages": {
        "npm": "npm pnpm yarn bun", "run_all": "npm-run-all run-s run-p", "pip": "pip pipx", "uv": "uv",
        "cargo": "cargo", "system": "dpkg rpm apt apt-get dnf yum installer",
    },
    "python": {"python": "python pypy"},
    "scripting": {"interpret": "node nodejs deno tsx ruby perl php"},
    "windows": {"cmd": "cmd", "powershell": "powershell pwsh", "wsl": "wsl", "taskkill": "taskkill"},
    "patches": {"apply_patch": "apply_patch applypatch", "patch_": "patch"},
    "git": {"git": "git"},
    "network": {
        "curl": "curl", "wget": "wget", "httpie": "http https xh", "netcat": "nc ncat netcat telnet",
        "socat": "socat", "ssh": "ssh", "sftp": "sftp",
        "mail": "mail mailx sendmail mutt", "lookup": "dig nslookup host ping",
    },
    "credentials": {
        "printenv": "printenv", "ssh_keygen": "ssh-keygen", "openssl": "openssl", "gpg": "gpg gpg2",
        "vault": "security op pass vault secret-tool",
    },
    "processes": {
        "kill": "kill", "pkill": "pkill killall", "pgrep": "pgrep pidof", "ps": "ps",
        "shutdown": "shutdown reboot halt poweroff init telinit",
    },
    "persistence": {"crontab": "crontab", "systemctl": "systemctl", "launchctl": "launchctl", "at": "at"},
    "databases": {
        "client": "psql mysql mariadb sqlcmd clickhouse-client cqlsh", "sqlite": "sqlite3 duckdb",
        "mongo": "mongosh mongo", "redis": "redis-cli valkey-cli", "dropdb": "dropdb", "createdb": "createdb",
    },
    "containers": {"docker": "docker podman nerdctl", "compose": "docker-compose podman-compose"},
    "kubernetes": {"kubectl": "kubectl oc k"},
    "github": {"gh": "gh"},
    "resources": {
        "destroy": "prisma drizzle-kit rails rake django-admin manage.py artisan sail supabase alembic sequelize"
        " sequelize-cli typeorm knex mix flyway liquibase dbmate dotnet mysqladmin pg_restore mongorestore"
        " terraform tofu terragrunt pulumi cdk sam serverless sls helm eksctl aws gcloud gsutil bq az"
        " heroku fly flyctl railway vercel wrangler firebase doctl rclone turso",
    },
    "itself": {"fence": "fence", "agent": "claude codex opencode"},
}  # fmt: skip

DESTRUCTIVE = re.compile(
    r"(?<![\w-])(?:rm|shred|dd|mkfs[.\w]*|wipefs|truncate|chmod|chown|rsync|dropdb|-delete"
    r"|git +(?:reset|clean|checkout|restore|push|stash|branch))(?![\w-])"
)
_TABLE = {
    name: (module, function)
    for module, functions in FAMILIES.items()
    for function, names in functions.items()
    for name in names.split()
}
_VARIANT = re.compile(r"(python|pypy|pip|ruby|perl|php)[\d.]+|(mkfs|newfs)[._].+")


def describe(call: "Call", name: str) -> None:
    """Works out what the call does. An unknown program has no known effects."""
    program = call.program = _plain_name(name)
    if hole := call.holes.sole(name):
        if call.executes_unseen(name) and hole.payload:
            call.shell(hole.payload, via="decoded text")
    else:
        is_described = "/" in name and _describer("shells", "run_file")(call, name, known=program in _TABLE)
        if not is_described and program in _TABLE:
            module, function = _TABLE[program]
            _describer(module, function)(call)
    if not call.has_printed and call.is_captured:
        call.print_unknown(call.input() or "", legible=False)


def _plain_name(name: str) -> str:
    """Without the folder, and without the ending of `python3.12`, `mkfs.ext4` or `git.exe`."""
    program = name.rpartition("/")[2].lower()  # macOS finds programs whatever their case.
    program = program.removesuffix(".exe")
    if variant := _VARIANT.fullmatch(program):
        interpreter, formatter = variant.groups()
        return interpreter or formatter
    return program


@functools.cache
def _describer(module: str, function: str) -> Callable[..., bool | None]:
    describer: Callable[..., bool | None] = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    return describer
