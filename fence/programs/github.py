"""gh: what it deletes for good, publishes and prints."""

import re

from fence.facts import DestroyResource, How, Tag
from fence.programs import credentials
from fence.programs.options import Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import Hole

GH = Options(
    "-R -X -H -f -F -q -b -t -d --repo --method --header --field --raw-field --jq --body --body-file --title"
    " --desc --input --json --template --hostname"
)
_DELETED_FOR_GOOD = ("repo", "release", "issue", "gist", "project")
_API_DELETES = re.compile(r"/?(?:repos/[^/]+/[^/]+(?:/releases/\d+)?|orgs/[^/]+|gists/[^/]+)/?")


def gh(call: Call) -> None:
    args = GH.parse(call.words)
    noun, verb, *rest = [*args.operands, "", ""]
    if args.has("--help"):
        return
    if (noun, verb) == ("auth", "token") or (noun == "auth" and "--show-token" in call.words):
        credentials.print_token(call, "the GitHub token")
    elif verb == "delete" and noun in _DELETED_FOR_GOOD:
        _deletes(call, f"the {noun} {rest[0]}".strip())
    elif noun == "api" and (args.value("-X --method") or "").upper() == "DELETE" and _API_DELETES.fullmatch(verb):
        _deletes(call, verb)
    elif noun == "api" and "/git/refs/heads/" in verb and (args.value("-X --method") or "").upper() == "DELETE":
        call.run(["git", "push", "origin", "--delete", verb.partition("/git/refs/heads/")[2]])
    elif noun in ("gist", "release", "issue", "pr") and verb in ("create", "upload", "comment", "edit"):
        attached = list(filter(None, rest)) or ["-"] if noun in ("gist", "release") else args.values("-F --body-file")
        text = "".join(files.read(call, word) for word in attached) + "".join(args.values("-b --body"))
        if call.holes.secrets(text):
            call.send(text, "github.com")
    elif noun == "api":
        call.print_hole(Hole("$(gh api …)", source=How.DOWNLOADED))


def _deletes(call: Call, what: str) -> None:
    call.emit(DestroyResource, what, Tag.CLOUD, host="github.com", summary=f"Deletes {what} on GitHub, for good.")
