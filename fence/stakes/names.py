"""What a path is, going by its name alone."""

import re

from fence.facts import Tag
from fence.system.portable import os
from fence.system.regexes import compiled

TEMP_FOLDERS = frozenset({"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm"})
MACOS_TEMP = compiled(r"(?:/private)?/var/folders/[^/]+/[^/]+/[TC](?=/|$)")
# The top folders of the system, and its most important ones.
SYSTEM_TREES = frozenset({
    "/", "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib32", "/lib64", "/opt", "/proc", "/run", "/sbin",
    "/snap", "/srv", "/sys", "/usr", "/var", "/nix", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec",
    "/usr/local", "/usr/share", "/usr/include", "/var/lib", "/nix/store", "/etc/systemd", "/etc/ssh", "/etc/ssl",
    "/usr/lib/systemd", "/usr/lib/modules", "/lib/modules", "/var/lib/dpkg", "/var/lib/rpm", "/Applications",
    "/Library", "/System", "/Users", "/Volumes", "/private", "/private/etc", "/private/var", "/mnt", "/media",
})  # fmt: skip
SYSTEM_PREFIXES = (
    "/bin/", "/boot/", "/dev/", "/etc/", "/lib/", "/lib32/", "/lib64/", "/opt/", "/proc/", "/run/", "/sbin/", "/sys/",
    "/usr/", "/var/", "/Library/", "/System/", "/private/",
)  # fmt: skip
SOMEONES_HOME = compiled(r"/root|/(?:home|Users|mnt/[a-z]/(?i:Users))/(?!Shared$)[^/]+")
MACOS_DRIVE = compiled(r"/Volumes/[^/]+", re.IGNORECASE)
BOOT_OR_LOGIN = compiled(
    r"/boot/.+|(?:/private)?/etc/(?:passwd|shadow|group|gshadow|sudoers|fstab|crypttab|pam\.d(?:/.+)?)"
    r"|(?:/usr)?/s?bin/(?:sh|bash|dash|login|sudo|init)|(?:/usr)?/lib\w*/[\w-]+-linux-\w+"
    r"|(?:/usr)?/lib\w*/(?:[\w-]+/)?(?:libc[.-]|ld-linux).*|/System/Library"
)
BLOCK_DEVICE = compiled(
    r"/dev/(?:[shv]d[a-z]|xvd|nvme\d|mmcblk|r?disk|md\d|md/|dm-|mapper/|zvol/|root$|k?mem$|vg|\w+-vg/).*"
)
# These, the installed programs and the agents' notes are relative to the home.
USER_CACHES = frozenset({
    ".cache", "Library/Caches", "Library/Logs", "Library/Developer/Xcode/DerivedData", ".npm", ".pnpm-store",
    ".yarn/cache", ".yarn/berry/cache", ".bun/install/cache", ".local/share/pnpm/store", "Library/pnpm/store",
    ".cargo/registry", ".cargo/git", ".gradle/caches", ".gradle/daemon", ".m2/repository", ".ivy2/cache",
    ".nuget/packages", ".node-gyp", ".ccache", "go/pkg", ".composer/cache", ".terraform.d/plugin-cache",
    ".cocoapods/repos", ".claude/plugins/cache", ".codex/plugins/cache",
})  # fmt: skip
INSTALLED_PROGRAMS = (".local/bin", "go/bin", ".cargo/bin", ".bun/bin")
SYSTEM_CACHES = ("/var/cache", "/var/lib/apt/lists", "/var/lib/dpkg/lock", "/var/lib/dpkg/lock-frontend", "/run/lock")
AGENT_NOTES = compiled(
    r"\.claude/(?:projects/[^/]+/memory|plans|todos|tasks|teams|agent-memory)(?:/|$)"
    r"|\.codex/(?:memories|plans)(?:/|$)|\.gemini/tmp/|\.local/share/opencode/plans/|\.copilot/session-state/."
    r"|\.qwen/(?:projects/[^/]+/memory|memories|plans)(?:/|$)|\.kimi-code/sessions/.*/plans/"
)

ALWAYS_GENERATED = frozenset({
    "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox",
    ".venv", ".eggs", ".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".turbo", ".parcel-cache", ".angular",
    ".vite", ".docusaurus", ".gradle", ".terraform", ".dart_tool", ".nyc_output", "htmlcov", "bower_components",
    "DerivedData", ".ipynb_checkpoints", ".sass-cache", ".zig-cache", ".stack-work", ".pnpm-store", ".expo",
    ".serverless", ".aws-sam", "cdk.out", "playwright-report", "storybook-static", "CMakeFiles", "site-packages",
})  # fmt: skip
BUILD_OUTPUT = frozenset({"build", "dist", "target", "out", "coverage"})
GENERATED_IF_IGNORED = BUILD_OUTPUT | frozenset({
    "bin", "obj", "lib", "vendor", "venv", "env", "Pods", "deps", "_build", "_site", "site", "public", ".build",
    ".cache", "cache", "tmp", "temp", ".tmp", ".temp", "log", "logs", "generated", "gen", "test-results", "zig-out",
    "pkg", "release", "debug", "Debug", "Release", ".direnv", ".bundle", ".yarn", ".vercel",
})  # fmt: skip
_GENERATED_FILE = compiled(
    r".*\.(?:py[co]|o|a|so|dylib|class|rlib|gc(?:da|no)|tsbuildinfo|js\.map|pid|sock|sw[op])"
    r"|\.DS_Store|Thumbs\.db|\.coverage(?:\..*)?|coverage\.(?:out|xml|html|txt)|\.eslintcache"
    r"|.*\.(?:db|sqlite3?)-shm"
)
_GENERATED_FOLDER = compiled(r".*\.(?:egg-info|dSYM)|cmake-build-.*")
_GENERATED_FILE_IF_IGNORED = compiled(
    r".*\.(?:d|log|tmp|out|test|exe|dll|jar|war|whl|wasm|map|lock|prof|cache|d\.ts|min\.js)|package-lock\.json"
)
_LOCK_FILES = frozenset(
    {
        "package-lock.json",
        "yarn.lock",
        "pnpm-lock.yaml",
        "bun.lock",
        "bun.lockb",
        "uv.lock",
        "poetry.lock",
        "Cargo.lock",
    }
)
_DATABASE = compiled(r".+\.(?:db|sqlite3?|duckdb|rdb|mdb|tfstate)|pgdata|PG_VERSION|ibdata1")

_ENV_FILE = compiled(r"\.env(?:[.-].+)?|.+\.env|\.envrc|\.dev\.vars|secrets?\.(?:json|ya?ml|toml)")
_TEMPLATE = compiled(r"example|sample|template|\.dist\b|\.tm?pl\b|defaults?\b|\.schema|\.(?:[jt]s|py|md)$")
_KEY_FILE = compiled(
    r"id_(?:rsa|dsa|ecdsa|ed25519)[\w.-]*|.+\.(?:pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|keychain(?:-db)?)"
    r"|[._]netrc|\.pgpass|\.git-credentials|\.pypirc|\.npmrc|\.vault-token|\.my\.cnf|\.s3cfg|kubeconfig"
    r"|service[-_]?account[\w.-]*\.json|client_secret[\w.-]*\.json|credentials\.json|ssh_host_\w+_key"
)
CREDENTIAL_FOLDERS = (".ssh", ".aws", ".gnupg", ".kube", ".azure", ".config/gcloud", "Library/Keychains")
_CREDENTIALS = compiled(
    r"/(?:\.ssh(?:/(?!config|known_hosts|authorized_keys|allowed_signers|agent|sockets?).*)?"
    r"|\.aws(?:/credentials|/(?:sso|cli)/cache.*)?|\.kube(?:/config)?|\.docker/config\.json"
    r"|\.gnupg(?:/(?![\w-]+\.conf$|pubring|trustdb).*)?|\.config/gcloud(?:/(?!logs|configurations).*)?"
    r"|\.azure(?:/.*[tT]oken.*)?|Library/Keychains(?:/.*)?|\.local/share/keyrings(?:/.*)?|\.password-store(?:/.*)?"
    r"|\.config/gh/hosts\.yml|\.cargo/credentials(?:\.toml)?|\.gem/credentials|\.config/sops/age/keys\.txt"
    r"|\.terraform\.d/credentials\.tfrc\.json|\.claude/\.credentials\.json|\.codex/auth\.json"
    r"|\.local/share/opencode/auth\.json|\.gemini/oauth_creds\.json|\.cache/huggingface/token"
    r"|\.qwen/oauth_creds\.json|\.pi/agent/auth\.json|\.kimi-code/credentials(?:/.*)?"
    r"|\.cline/data/settings/providers\.json"
    r"|(?i:AppData/(?:Roaming|Local)/(?:Microsoft/(?:Credentials|Protect|Vault)(?:/.*)?|GitHub CLI/hosts\.yml"
    r"|gcloud(?:/(?!logs|configurations).*)?|gnupg(?:/private-keys.*)?)|Windows/System32/config/(?:SAM|SECURITY))"
    r"|etc/g?shadow|Login Data|logins\.json|key4\.db)$"
)
PROFILES = frozenset({
    ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile", ".zshrc", ".zprofile",
    ".zshenv", ".zlogin", ".config/fish/config.fish",
})  # fmt: skip
_SYSTEM_PROFILE = compiled(r"(?:/private)?/etc/(?:profile|profile\.d/.+|bash\.bashrc|environment|zsh.+)")
# Claude Code sources one of these before every command.
_SHELL_SNAPSHOTS = ".claude/shell-snapshots/"
_POWERSHELL_PROFILE = compiled(
    r"/(?:Documents/(?:Windows)?|\.config/)PowerShell/(?:[\w.]+_)?profile\.ps1$", re.IGNORECASE
)
_WINDOWS_STARTUP = compiled(r"/Microsoft/Windows/Start Menu/Programs/Startup/", re.IGNORECASE)
_POLICIES = frozenset({".fence.yaml", ".fence.yml", "fence-policy.yaml", "agentfence.yaml", "agentshield.json"})
_GIT_HOOK = compiled(r"/\.git/hooks/(?!.*\.sample$)")
_USER_STARTUP = compiled(r"(?:Library/LaunchAgents|\.config/systemd/user|\.config/autostart)/")
_SYSTEM_STARTUP = compiled(
    r"/Library/Launch(?:Agents|Daemons)/|(?:/etc|/usr/lib|/lib)/systemd/(?:system|user)/|/var/spool/cron"
    r"|(?:/private)?/etc/(?:crontab$|cron\.\w+/|rc\.local$|init\.d/|ld\.so\.preload$|sudoers\.d/)"
)


def is_generated(name: str, *, ignored: bool = False) -> bool:
    """Does a build or an install make a file or folder of this name? More names count if git ignores it."""
    if is_generated_folder(name, ignored=ignored) or _GENERATED_FILE.fullmatch(name):
        return True
    return ignored and bool(_GENERATED_FILE_IF_IGNORED.fullmatch(name))


def is_generated_folder(name: str, *, ignored: bool = False) -> bool:
    if name in ALWAYS_GENERATED or _GENERATED_FOLDER.fullmatch(name):
        return True
    return ignored and (name in GENERATED_IF_IGNORED or name.endswith((".cache", ".tmp")))


def is_database(name: str) -> bool:
    return bool(_DATABASE.fullmatch(name))


def is_lock_file(name: str) -> bool:
    return name in _LOCK_FILES


def nature(path: str, home: str) -> set[Tag]:
    """The tags that say what a file is."""
    name = os.path.basename(path)
    in_home = ""
    if path.startswith(home + "/"):
        in_home = path.removeprefix(home + "/")

    tags = set()
    if _CREDENTIALS.search(path) or _KEY_FILE.fullmatch(name):
        if not name.endswith(".pub") and not _TEMPLATE.search(name):
            tags |= {Tag.SECRET, Tag.KEY}
    elif _ENV_FILE.fullmatch(name) and not _TEMPLATE.search(name):
        tags.add(Tag.SECRET)
    if in_home in PROFILES or _GIT_HOOK.search(path) or _SYSTEM_PROFILE.fullmatch(path):
        tags.add(Tag.PROFILE)
    if _USER_STARTUP.match(in_home) or _SYSTEM_STARTUP.match(path):
        tags.add(Tag.STARTUP)
    if in_home.startswith(_SHELL_SNAPSHOTS):
        tags.add(Tag.PROFILE)
    if name.lower().endswith(".ps1") and _POWERSHELL_PROFILE.search(path):
        tags.add(Tag.PROFILE)
    if " " in path and _WINDOWS_STARTUP.search(path):
        tags.add(Tag.STARTUP)
    if is_database(name):
        tags.add(Tag.DATABASE)
    if name in _POLICIES:
        tags.add(Tag.POLICY)
    return tags
