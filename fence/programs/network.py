"""Programs that talk to the network: what they send, and what they bring back."""

import re
from urllib.parse import unquote

from fence.facts import Connect, Execute, Fetch, How, Send
from fence.programs import api_requests, shells
from fence.shell import files
from fence.shell.arguments import Arguments, first_word
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written, is_known
from fence.stakes.secrets import Secret
from fence.system.portable import os

_DATA = "--data --form --data-binary --data-ascii --data-urlencode --json"
_CURL_CREDENTIALS = "--header --user --cookie --oauth2-bearer --user-agent --referer"
_HOST = re.compile(r"(?:[\w+.-]+://)?(?:[^/?#]*@)?(\[[^\]]*\]|[^/:?#]*)")
_LOGIN = re.compile(r"(?:[\w+.-]+://)?[^/?#]*@")
_LOOPBACK = re.compile(r"localhost|.+\.localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0")
# A word in a token's name -> a word in the hosts of the service that issued it
_ISSUERS = {
    "gh": "github", "github": "github", "gitlab": "gitlab", "openai": "openai", "anthropic": "anthropic",
    "aws": "amazonaws", "npm": "npmjs", "stripe": "stripe", "slack": "slack", "hf": "huggingface",
    "gcloud": "google", "cloudflare": "cloudflare", "huggingface": "huggingface", "groq": "groq",
    "openrouter": "openrouter", "sendgrid": "sendgrid", "linear": "linear", "notion": "notion",
}  # fmt: skip
_ALSO_SERVED_BY = {"github": "ghcr", "huggingface": "hf"}
_UNKNOWN_ISSUER = "/"  # No real host's name starts with it.


def host_of(url: str) -> str:
    found = _HOST.match(as_written(url))
    return found[1].lower().rstrip(".") if found else ""


def local_path(url: str) -> str:
    return unquote(re.sub(r"(?i)^file:(?://[^/]*)?|[?#].*", "", url.strip())) or "/"


def _is_at_home(secret: Secret, host: str, *, authenticates: bool) -> bool:
    """Is this a token on its way to the service that it belongs to?"""
    if not secret.is_token:
        return False
    if _LOOPBACK.fullmatch(host):
        return True
    name_parts = re.findall(r"[a-z]+", secret.name.lower())
    issuer = _issuer(name_parts)
    cannot_be_told = issuer == _UNKNOWN_ISSUER or not is_known(host)
    if authenticates and (cannot_be_told or host.startswith(f"{issuer}.")):
        return True
    service = _service(host)
    return service.startswith((issuer, _ALSO_SERVED_BY.get(issuer, issuer))) or service in name_parts


def _issuer(name_parts: list[str]) -> str:
    for part in name_parts:
        if part in _ISSUERS:
            return _ISSUERS[part]
    return _UNKNOWN_ISSUER


def _service(host: str) -> str:
    """The `github` of `api.github.com`."""
    if "." not in host:
        return host
    return host.split(".")[-2]


def _leaked(call: Call, url: str, body: str, credentials: str) -> list[Secret]:
    host = host_of(url)
    login = _LOGIN.match(url)
    address = url[login.end() :] if login else url
    authenticating = call.secrets_in(credentials + (login[0] if login else ""))
    leaked = [secret for secret in authenticating if not _is_at_home(secret, host, authenticates=True)]
    leaked += [secret for secret in call.secrets_in(address) if not _is_at_home(secret, host, authenticates=False)]
    for secret in call.secrets_in(body, and_opened_files=bool(body)):
        # In the body of a request to its own provider, a token is being published.
        is_published = secret.is_a_providers and not _LOOPBACK.fullmatch(host)
        if is_published or not _is_at_home(secret, host, authenticates=False):
            leaked.append(secret)
    return list(dict.fromkeys(leaked))


def report_leaks(call: Call, url: str, body: str = "", credentials: str = "") -> None:
    host = host_of(url)
    leaked = _leaked(call, url, body, credentials)
    for secret in leaked:
        call.expose(Send, secret, to=host)
    if body and not leaked:
        call.emit(Send, host, host=host)


def request(call: Call, urls: list[str], body: str, credentials: str = "", method: str = "") -> str:
    """Reports a request, and returns what stands for its response."""
    holes = call.holes
    responses = []
    for url in urls:
        if url.lower().startswith("file://"):
            responses.append(files.read(call, local_path(url)))
            continue
        call.emit(Fetch, url, host=host_of(url))
        report_leaks(call, url, body, credentials)
        api_requests.report(call, method, url, body)
        responses.append(holes.add(Hole(holes.show(url), source=How.DOWNLOADED)) + "\n")
    return "".join(responses)


def _saved_name(url: str) -> str:
    return os.path.basename(as_written(url).partition("?")[0]) or "index.html"


def curl(call: Call) -> None:
    args = call.args
    urls = [*args.operands, *args.values("--url")]
    credentials = "".join(args.values(_CURL_CREDENTIALS))
    response = request(call, urls, _curl_body(call, args), credentials, args.value("--request") or "")
    outputs = args.values("-o --output")
    if not outputs and args.has("-O --remote-name"):
        outputs = [_saved_name(url) for url in urls]
    for output in outputs:
        if output != "-":
            files.write(call, os.path.join(args.value("--output-dir") or "", output), response)
    if not outputs or "-" in outputs:
        call.print(response)
    else:
        call.print(call.holes.anything)


def _curl_body(call: Call, args: Arguments) -> str:
    pieces = args.values("--data-raw --form-string")
    for value in args.values(_DATA):
        if attached := re.match(r"(?:[\w\[\].-]*=?@|[\w\[\].-]+=<)([^;]+)", value):
            pieces.append(files.read(call, attached[1]))
        else:
            pieces.append(value)
    for word in args.values("-T --upload-file"):
        if word == ".":  # To curl, another name for standard input
            word = "-"
        pieces.append(files.read(call, word))
    return "".join(pieces)


def wget(call: Call) -> None:
    args = call.args
    body = "".join(args.values("--post-data --body-data"))
    body += "".join(files.read(call, word) for word in args.values("--post-file --body-file"))
    credentials = "".join(args.values("--header --password"))
    response = request(call, args.operands, body, credentials, args.value("--method") or "")
    output = args.value("-O --output-document")
    if output == "-":
        call.print(response)
    elif output:
        files.write(call, output, response)
    elif output is None and not args.has("--spider"):
        for url in args.operands:
            path = os.path.join(args.value("-P --directory-prefix") or "", _saved_name(url))
            if not os.path.lexists(call.path(path)):  # wget picks a new name rather than overwrite.
                files.write(call, path, response)


def httpie(call: Call) -> None:
    operands = call.args.operands
    method = ""
    if len(operands) > 1 and operands[0].isalpha() and operands[0] != "localhost":
        method, *operands = operands
    url, items = first_word(operands), operands[1:]
    if url.startswith(":"):
        url = "localhost" + url
    headers = [item for item in items if re.match(r"[\w-]+:(?!=)", item)]
    body = call.args.value("--raw") or call.input() or ""
    for item in items:
        if attached := re.match(r"[\w-]*:?=?@(.+)", item):
            body += files.read(call, attached[1])
        elif item not in headers:
            body += item
    call.print(request(call, [url], body, "".join(headers), method))


def _attach_shell(call: Call, host: str) -> None:
    call.emit(Execute, host, How.SOCKET, host=host, summary="Attaches a program to a socket, for anyone there to use.")


def netcat(call: Call) -> None:
    args = call.args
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
    if not hosts:
        return
    for kind, _, rest in addresses:
        if kind.lower() in ("exec", "system"):
            _attach_shell(call, hosts[0])
        elif kind.lower() in ("file", "open", "-", "stdin"):
            call.send(files.read(call, rest.partition(",")[0] or "-"), hosts[0])


def ssh(call: Call) -> None:
    args = call.args
    host = host_of(args.first)
    # More of ssh's own flags may follow the host.
    command = " ".join(args.options.parse(args.rest).operands)
    piped = call.input()
    call.emit(Connect, host, host=host)
    sent = command + (piped or "")
    if call.secrets_in(sent):
        call.send(sent, host)
    if command and args.first.startswith("dokku@"):
        call.shell(f"dokku {command}", host=host, stdin=piped)  # That is this user's login shell.
    elif command:
        call.shell(command, host=host or "a server", stdin=piped)
    elif piped:
        call.shell(piped, host=host or "a server", stdin="")
    elif host and not args.has("-T -N -G -V -O -W"):
        shells.note_interactive(call)


def mail(call: Call) -> None:
    args = call.args
    attached = "".join(files.read(call, word) for word in args.values("-a -A"))
    call.send((call.input() or "") + attached, host_of(args.first) or "a mail server")


def lookup(call: Call) -> None:
    """A name that is looked up reaches whoever runs its domain."""
    for word in call.args.operands:
        if any(not secret.is_token or "." in word for secret in call.holes.secrets(word)):
            call.send(word, "a name server")


def sftp(call: Call) -> None:
    args = call.args
    if batch_file := files.source_text(call, args.value("-b") or ""):
        script, _stored = batch_file
    else:
        script = call.input() or ""
    for path in re.findall(r"(?m)^\s*m?put +(?:-\w+ +)*(\S+)", script):
        if path.startswith("~"):
            path = call.machine.home + path.removeprefix("~")
        call.send(files.read(call, path, recursive=True), host_of(args.first))
