"""The environment, and programs that make, hold or print credentials."""

from collections.abc import Iterable

from fence.programs import production
from fence.shell import files
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import HOLE, Hole
from fence.stakes import secrets
from fence.stakes.secrets import Secret
from fence.text.secrets.names import names_a_secret

# Holds the secrets that a vault has put into the environment, whose names cannot be known. No variable has this name.
FROM_A_VAULT = "from a vault"


def environment(call: Call) -> str:
    """What `env` would print. It is worth a question only if a secret is in it."""
    own = dict(call.state.variables.items())
    own.pop(FROM_A_VAULT, None)
    lines = []
    if not call.frame.host and not call.frame.container:
        for name, value in call.machine.env.items():
            if name not in own and secrets.is_secret_variable(name, value):
                lines.append(f"{name}={value}")
    for name, variable in own.items():
        if isinstance(variable.value, str) and call.holes.secrets(variable.value):
            lines.append(f"{name}={HOLE.sub('a-secret-value-from-elsewhere', variable.value)}")
    secret = Secret(secrets.THE_ENVIRONMENT, lines=tuple(lines))
    text = call.holes.add(Hole("<the environment>", (secret,), legible=bool(lines))) + "\n"
    if unnamed := call.variable(FROM_A_VAULT):
        text += unnamed + "\n"
    return text


def _settings(lines: Iterable[str]) -> list[tuple[str, str]]:
    """The name and the value of each `NAME=value` line."""
    return [setting for line in lines if (setting := secrets.setting(line))]


def load_settings(call: Call, text: str, *, export: bool) -> None:
    """As `export $(cat .env)` does."""
    for secret in call.holes.secrets(text):
        for name, value in _settings(secret.lines or ()):
            call.assign(name, call.holes.token(f"${name}", value), export=export)


def source_settings(call: Call, word: str) -> None:
    """As `source .env` does."""
    for name, value in production.settings_in(call, word).items():
        call.assign(name, value)


def printenv(call: Call) -> None:
    wanted = call.args.operands
    if not wanted:
        call.print(environment(call))
    for name in wanted:
        if value := call.variable(name):
            call.print(value + "\n")
        elif names_a_secret(name):
            print_token(call, f"${name}")
        else:
            call.print_hole(Hole(f"${name}"))


def print_token(call: Call, name: str) -> None:
    call.print(call.holes.token(name) + "\n")


def ssh_keygen(call: Call) -> None:
    args = call.args
    makes_a_key = not args.has("-y -l -F -R -e -i -p -c -H -L -Y -B -A -s -Q -D -K -r")
    path = args.value("-f")
    if makes_a_key and path:
        files.write(call, path, None)


def openssl(call: Call) -> None:
    args = call.args
    if args.first == "s_client":
        address = args.value("-connect") or ""
        call.send(call.input() or "", host=address.partition(":")[0])
        return
    text = ""
    if _openssl_prints_its_input(args):
        text = files.read(call, args.value("-in") or "-")
    output = call.holes.blend("$(openssl …)", text)
    if args.has("-d") and not call.holes.secrets(text):
        call.run(["base64", "-d"], stdin=text)
        return
    for path in args.values("-out -keyout"):
        files.write(call, path, output)
    if args.has("-out"):
        call.print("")
    else:
        call.print(output + "\n")


def _openssl_prints_its_input(args: Arguments) -> bool:
    converts = args.first in ("enc", "base64", "rsa", "ec", "pkey", "pkcs8") or args.first.startswith("aes")
    shows_little = args.has("-pubout") or (args.has("-noout") and not args.has("-text"))
    return converts and not shows_little


def gpg(call: Call) -> None:
    args = call.args
    output = args.value("--output")
    if args.has("--export-secret-keys --export-secret-subkeys"):
        text = call.holes.add(Hole("<a private key>", (Secret("a GnuPG private key", is_key=True),)))
    elif args.has("--symmetric --encrypt"):
        text = call.holes.blend("$(gpg …)", files.read(call, args.first or "-"))
        if not output and args.first:
            output = f"{args.first}.gpg"
    elif args.has("--decrypt"):
        text = _decrypted(call)
    else:
        return
    _deliver(call, text, output)


def age(call: Call) -> None:
    args = call.args
    if args.has("--decrypt"):
        text = _decrypted(call)
    else:
        text = call.holes.blend("$(age …)", files.read(call, args.first or "-"), legible=False)
    _deliver(call, text, args.value("--output"))


def _decrypted(call: Call) -> str:
    """It stays a download if it was one, so that running it is still seen."""
    source = call.holes.within(call.holes.blend("…", call.input() or ""))[0].source
    return call.holes.add(Hole("decrypted text", (Secret("decrypted text", is_token=True),), source=source))


def _deliver(call: Call, text: str, output: str | None) -> None:
    if output and output != "-":
        files.write(call, output, text)
    else:
        call.print(text + "\n")
