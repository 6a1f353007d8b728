"""Programs that talk to the network: what they send, and what they bring back."""

import os
import re
from urllib.parse import unquote

from fence.facts import Connect, Execute, Fetch, How
from fence.programs import shells
from fence.programs.options import PLAIN, Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written, is_known
from fence.stakes.secrets import Secret

_DATA = "-d -F --data --data-binary --data-ascii --data-urlencode --json --form"
_CURL_AUTH = "-H -u -b --header --user --cookie --oauth2-bearer"
CURL = Options(
    f"{_DATA} {_CURL_AUTH} -T -o -X -A -e -c -m -w -x -E -K -r -D --data-raw --form-string --upload-file --output"
    " --request --user-agent --referer --max-time --connect-timeout --write-out --proxy --cert --key --cacert"
    " --retry --retry-delay --url --resolve --netrc-file --output-dir --proto --config --unix-socket"
)
WGET = Options(
    "-O -o -P -T -t -U -e -i --output-document --directory-prefix --header --post-data --post-file --body-data"
    " --body-file --method --user --password --timeout --tries --private-key --certificate"
)
NETCAT = Options("-e -c -p -s -w -q -i -x -X --exec --sh-exec")
SSH = Options("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", in_front=True)
_HOST = re.compile(r"(?:[\w+.-]+://)?(?:[^/?#]*@)?(\[[^\]]*\]|[^/:?#]*)")
_LOOPBACK = re.compile(r"localhost|.+\.localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0")
# A word in a token's name -> a word in the hosts of the service that issued it
_ISSUERS = {
    "gh": "github", "github": "github", "gitlab": "gitlab", "openai": "openai", "anthropic": "anthropic",
    "aws": "amazonaws", "npm": "npmjs", "stripe": "stripe", "slack": "slack", "hf": "huggingface",
    "gcloud": "google", "cloudflare": "cloudflare",
}  # fmt: skip


def host_of(url: str) -> str:
    found = _HOST.match(as_written(url))
    return found[1].lower().rstrip(".") if found else ""


def local_path(url: str) -> str:
    return unquote(re.sub(r"(?i)^file:(?://[^/]*)?|[?#].*", "", url.strip())) or "/"


def _is_at_home(secret: Secret, host: str, *, authenticates: bool) -> bool:
    """Is this a token on its way to the service that it belongs to?"""
    if not secret.is_token:
        return False
    words = re.findall(r"[a-z]+", secret.name.lower())
    issuer = next((_ISSUERS[word] for word in words if word in _ISSUERS), None)
    if _LOOPBACK.fullmatch(host) or (authenticates and (issuer is None or not is_known(host))):
        return True
    service = host.split(".")[-2:][0]
    return service.startswith(issuer or "/") or service in words or (authenticates and host.startswith(f"{issuer}."))


def request(call: Call, urls: list[str], body: str, credentials: str = "") -> str:
    """Reports a request, and returns what stands for its response."""
    holes, responses = call.holes, []
    for url in urls:
        if url.lower().startswith("file://"):
            responses.append(files.read(call, local_path(url)))
            continue
        host = host_of(url)
        in_query = url.partition("?")[2]
        carried = [(secret, False) for secret in holes.secrets(body + in_query)]
        carried += [(secret, True) for secret in holes.secrets(credentials + url.partition("?")[0])]
        leaked = tuple(secret for secret, auth in carried if not _is_at_home(secret, host, authenticates=auth))
        call.emit(Fetch, url, host=host)
        if body or leaked:
            call.send(holes.add(Hole("…", leaked)), host)
        responses.append(holes.add(Hole(holes.show(url), source=How.DOWNLOADED)) + "\n")
    return "".join(responses)


def _saved_name(url: str) -> str:
    return os.path.basename(as_written(url).partition("?")[0]) or "index.html"


def curl(call: Call) -> None:
    args = CURL.parse(call.words)
    body = "".join(args.values("--data-raw --form-string"))
    for value in args.values(_DATA):
        attached = re.match(r"(?:[\w\[\].-]*=?@|[\w\[\].-]+=<)([^;]+)", value)
        body += files.read(call, attached[1]) if attached else value
    body += "".join(files.read(call, "-" if word == "." else word) for word in args.values("-T --upload-file"))
    urls = [*args.operands, *args.values("--url")]
    response = request(call, urls, body, "".join(args.values(f"{_CURL_AUTH} -A -e")))
    outputs = args.values("-o --output") or [_saved_name(url) for url in urls if args.has("-O --remote-name")]
    for output in outputs:
        if output != "-":
            files.write(call, os.path.join(args.value("--output-dir") or "", output), response)
    call.print(response if not outputs or "-" in outputs else call.holes.anything)


def wget(call: Call) -> None:
    args = WGET.parse(call.words)
    body = "".join(args.values("--post-data --body-data"))
    body += "".join(files.read(call, word) for word in args.values("--post-file --body-file"))
    response = request(call, args.operands, body, "".join(args.values("--header --password")))
    if (output := args.value("-O --output-document")) == "-":
        call.print(response)
    elif output:
        files.write(call, output, response)
    for url in args.operands if output is None and not args.has("--spider") else ():
        path = os.path.join(args.value("-P --directory-prefix") or "", _saved_name(url))
        if not os.path.lexists(call.path(path)):  # wget picks a new name rather than overwrite.
            files.write(call, path, response)


def httpie(call: Call) -> None:
    args = Options("-a -A -o --auth --auth-type --output --session").parse(call.words)
    url, *items = [word for word in args.operands if not re.fullmatch("[A-Z]+", word)] or [""]
    headers = [item for item in items if re.match(r"[\w-]+:(?!=)", item)]
    body = call.input() or ""
    for item in items:
        attached = re.match(r"[\w-]*:?=?@(.+)", item)
        body += files.read(call, attached[1]) if attached else "" if item in headers else item
    call.print(request(call, ["localhost" + url if url.startswith(":") else url], body, "".join(headers)))


def _attach_shell(call: Call, host: str) -> None:
    call.emit(Execute, host, How.SOCKET, host=host, summary="Attaches a program to a socket, for anyone there to use.")


def netcat(call: Call) -> None:
    args = NETCAT.parse(call.words)
    host = "whoever connects" if args.has("-l --listen") else args.first
    if args.has("-e --exec --sh-exec") or re.search(r"sh\b", args.value("-c") or ""):
        _attach_shell(call, host)
    call.emit(Connect, host, host=host)
    if sent := call.input():
        call.send(sent, host)
    call.print_hole(Hole(call.holes.show(host), source=How.SOCKET))
    # `cat fifo | sh -i | nc host > fifo` closes the loop through a named pipe.
    if any(hole.source is How.INTERACTIVE for hole in call.holes.within(sent or "")):
        _attach_shell(call, host)


def socat(call: Call) -> None:
    addresses = [word.partition(":") for word in call.words if not re.fullmatch(r"-\w+", word)]
    hosts = [rest.partition(":")[0] for kind, _, rest in addresses if re.match("tcp|udp|openssl|ssl", kind.lower())]
    for kind, _, rest in addresses if hosts else ():
        if kind.lower() in ("exec", "system"):
            _attach_shell(call, hosts[0])
        elif kind.lower() in ("file", "open", "-", "stdin"):
            call.send(files.read(call, rest.partition(",")[0] or "-"), hosts[0])


def ssh(call: Call) -> None:
    args = SSH.parse(call.words)
    host, command = host_of(args.first), " ".join(SSH.parse(args.operands[1:]).operands)
    piped = call.input()
    call.emit(Connect, host, host=host)
    if call.holes.secrets(command + (piped or "")):
        call.send(command + (piped or ""), host)
    if command or piped:
        call.shell(command or piped or "", host=host or "a server", stdin=piped if command else "")
    elif host and not args.has("-T -N -G -V -O -W"):
        shells.note_interactive(call)


def mail(call: Call) -> None:
    args = Options("-s -a -A -c -b -f -r").parse(call.words)
    attached = "".join(files.read(call, word) for word in args.values("-a -A"))
    call.send((call.input() or "") + attached, host_of(args.first) or "a mail server")


def lookup(call: Call) -> None:
    """A name that is looked up reaches whoever runs its domain."""
    for word in PLAIN.parse(call.words).operands:
        if any(not secret.is_token or "." in word for secret in call.holes.secrets(word)):
            call.send(word, "a name server")


def sftp(call: Call) -> None:
    args = Options("-b -i -P -o -F").parse(call.words)
    script = files.source_text(call, args.value("-b") or "")
    for path in re.findall(r"(?m)^\s*m?put +(?:-\w+ +)*(\S+)", script[0] if script else call.input() or ""):
        call.send(
            files.read(call, re.sub("^~", lambda _: call.machine.home, path), recursive=True), host_of(args.first)
        )
