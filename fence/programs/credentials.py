"""The environment, and programs that make, hold or print credentials."""

import re

from fence.programs.options import PLAIN, Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import HOLE, Hole
from fence.stakes import secrets
from fence.stakes.secrets import Secret
from fence.text.secret_names import names_a_secret

SSH_KEYGEN = Options("-t -b -C -f -N -P -m -a -F -R -E -s -I -n -V -Y -O")
_PRINTS_A_SECRET = {
    "security": r"dump-keychain (?:.* )?-d\b|export\b|find-\S+ (?:.* )?-[wg]\b",
    "op": r"read\b|.* --reveal\b",
    "pass": r"show (?!-c)",
    "vault": r"read |kv get ",
    "secret-tool": r"lookup ",
}


def environment(call: Call) -> str:
    """What `env` would print. It is worth a question only if a secret is in it."""
    own = dict(call.state.variables.items())
    lines = [
        f"{name}={value}"
        for name, value in ({} if call.frame.host else call.machine.env).items()
        if name not in own and secrets.is_secret_setting(name, value) and names_a_secret(name)
    ]
    for name, variable in own.items():
        if isinstance(variable.value, str) and call.holes.secrets(variable.value):
            lines.append(f"{name}={HOLE.sub('a-secret-value-from-elsewhere', variable.value)}")
    secret = Secret("the environment", lines=tuple(lines))
    return call.holes.add(Hole("<the environment>", (secret,), legible=bool(lines))) + "\n"


def load_settings(call: Call, text: str, *, export: bool) -> None:
    """As `export $(cat .env)` does."""
    for secret in call.holes.secrets(text):
        for name, _ in filter(None, map(secrets.setting, secret.lines or ())):
            call.assign(name, call.holes.token(f"${name}"), export=export)


def source_settings(call: Call, word: str) -> None:
    text = "" if call.frame.host else call.disk.read(call.path(word)) or ""
    for name, value in filter(None, map(secrets.setting, text.splitlines()[:1000])):
        if secrets.is_secret_setting(name, value):
            call.assign(name, call.holes.token(f"${name}"))
        else:
            call.assign(name, call.holes.add(Hole(f"${name}")) if "$" in value else call.holes.admit(value))


def printenv(call: Call) -> None:
    wanted = PLAIN.parse(call.words).operands
    if not wanted:
        call.print(environment(call))
    for name in wanted:
        unknown = call.holes.token(f"${name}") if names_a_secret(name) else call.holes.add(Hole(f"${name}"))
        call.print((call.variable(name) or unknown) + "\n")


def print_token(call: Call, name: str) -> None:
    call.print(call.holes.token(name) + "\n")


def vault(call: Call) -> None:
    words = call.words
    if call.program == "op" and words[:1] == ["run"] and "--" in words:
        call.run(words[words.index("--") + 1 :])
    elif re.match(_PRINTS_A_SECRET[call.program], " ".join(words)):
        print_token(call, f"a secret from {call.program}")


def ssh_keygen(call: Call) -> None:
    args = SSH_KEYGEN.parse(call.words)
    if not args.has("-y -l -F -R -e -i -p -c -H -L -Y -B -A -s -Q") and (path := args.value("-f")):
        files.write(call, path, None)


def openssl(call: Call) -> None:
    args = Options("-in -out -keyout -connect -k -pass -subj -days -newkey", bundles=False).parse(call.words)
    if args.first == "s_client":
        call.send(call.input() or "", (args.value("-connect") or "").partition(":")[0])
        return
    prints_input = args.first in ("enc", "base64", "rsa", "ec", "pkey", "pkcs8") or args.first.startswith("aes")
    shows_little = args.has("-pubout") or (args.has("-noout") and not args.has("-text"))
    text = files.read(call, args.value("-in") or "-") if prints_input and not shows_little else ""
    output = call.holes.blend("$(openssl …)", text)
    if args.has("-d") and not call.holes.secrets(text):
        call.run(["base64", "-d"], stdin=text)
        return
    for path in args.values("-out -keyout"):
        files.write(call, path, output)
    call.print("" if args.has("-out") else output + "\n")


def gpg(call: Call) -> None:
    args = Options("-o -r -u --output --recipient --passphrase").parse(call.words)
    text = ""
    if args.has("--export-secret-keys --export-secret-key --export-secret-subkeys"):
        text = call.holes.add(Hole("<a private key>", (Secret("a GnuPG private key", is_key=True),)))
    elif args.has("-c -e --symmetric --encrypt"):
        text = call.holes.blend("$(gpg …)", files.read(call, args.first or "-"))
    output = args.value("-o --output") or (f"{args.first}.gpg" if args.has("-c -e") and args.first else "-")
    if text and output != "-":
        files.write(call, output, text)
    elif text:
        call.print(text + "\n")
