"""gh: what it deletes for good, publishes and prints."""

import re

from fence.facts import DestroyResource, How, Tag
from fence.programs import credentials
from fence.programs.options import Arguments, Options, word_at
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import Hole

GH = Options(
    "-R -X -H -f -F -q -b -t -d --repo --method --header --field --raw-field --jq --body --body-file --title"
    " --desc --input --json --template --hostname --notes --notes-file --comment --subject"
)
_PUBLISHING = ("create", "upload", "comment", "edit", "review", "close", "reopen", "merge")
_TEXTS = "-b -t -d --body --title --desc --notes --comment --subject"
_DELETED_FOR_GOOD = ("repo", "release", "issue", "gist", "project")
_API_DELETES = re.compile(r"/?(?:repos/[^/]+/[^/]+(?:/releases/\d+)?|orgs/[^/]+|gists/[^/]+)/?")


def gh(call: Call) -> None:
    args = GH.parse(call.words)
    noun, verb = args.first, args.second
    if args.has("--help"):
        return
    if noun == "auth" and (verb == "token" or "--show-token" in call.words):
        credentials.print_token(call, "the GitHub token")
    elif verb == "delete" and noun in _DELETED_FOR_GOOD:
        name = word_at(args.operands, 2)
        _deletes(call, f"the {noun} {name}".strip())
    elif noun in ("gist", "release", "issue", "pr") and verb in _PUBLISHING:
        _publish(call, args, noun)
    elif noun == "search":
        _send_secrets(call, " ".join(call.words))
    elif noun == "api":
        _api(call, args, endpoint=args.second)


def _publish(call: Call, args: Arguments, noun: str) -> None:
    if noun in ("gist", "release"):
        named = [word for word in args.operands[2:] if word]
        attached = named or ["-"]
    else:
        attached = []
    attached += args.values("-F --body-file --notes-file")
    text = "".join(files.read(call, word) for word in attached)
    _send_secrets(call, "\n".join([text, *args.values(_TEXTS)]))


def _send_secrets(call: Call, text: str) -> None:
    if call.secrets_in(text, and_opened_files=True):
        call.send(text, "github.com")


def _api(call: Call, args: Arguments, endpoint: str) -> None:
    method = (args.value("-X --method") or "").upper()
    _, names_a_branch, branch = endpoint.partition("/git/refs/heads/")
    if method == "DELETE" and _API_DELETES.fullmatch(endpoint):
        _deletes(call, endpoint)
    elif method == "DELETE" and names_a_branch:
        call.run(["git", "push", "origin", "--delete", branch])
    else:
        fields = args.values("-f -F --field --raw-field")
        attached = [field.partition("=@")[2] for field in args.values("-F --field") if "=@" in field]
        texts = [files.read(call, word) for word in (*attached, *args.values("--input"))]
        _send_secrets(call, "\n".join([endpoint, *fields, *texts]))
        call.print_hole(Hole("$(gh api …)", source=How.DOWNLOADED))


def _deletes(call: Call, what: str) -> None:
    call.emit(DestroyResource, what, Tag.CLOUD, host="github.com", summary=f"Deletes {what} on GitHub, for good.")
