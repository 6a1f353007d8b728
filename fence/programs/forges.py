"""gh, glab and tea: the text that they publish, and what a raw request to their API destroys."""

import re

from fence.facts import How, Tag
from fence.programs.api_requests import destroying_mutations
from fence.programs.effects import report_loss
from fence.programs.verbs import Fit
from fence.shell import files
from fence.shell.arguments import first_word
from fence.shell.holes import Hole, as_written

_LONGEST_ENDPOINT = 500
_ROOT = re.compile(r"(?:https?://[^/]+)?/?(?:api/v\d/)?")
# One variable may hold both the owner and the name.
_REPOSITORY = r"(?:repos/[^/]+(?:/[^/]+)?|repositories/[^/]+|projects/[^/]+)"
_OWNER = r"(?:(?:orgs|groups|users)/[^/]+|user)"
_EITHER = rf"(?:{_REPOSITORY}|{_OWNER})"
# What a DELETE loses. The rest, such as comments, labels and caches, is cheap to make again.
_LASTING = {
    Tag.CLOUD: [
        _EITHER,
        r"(?:admin/users|gists|snippets|user/codespaces)/[^/]+",
        rf"{_REPOSITORY}/(?:releases|issues|merge_requests|environments|wikis|snippets|terraform/state)/[^/]+",
        rf"{_REPOSITORY}/(?:packages|registry/repositories)/[^/]+",
        rf"{_OWNER}/packages/[^/]+/[^/]+(?:/versions/[^/]+)?",
    ],
    Tag.CREDENTIAL: [
        rf"{_EITHER}/(?:actions|dependabot|codespaces|environments/[^/]+)/secrets/[^/]+",
        r"(?:projects|groups)/[^/]+/(?:variables|secure_files)/[^/]+",
    ],
    Tag.ACCESS: [rf"{_EITHER}/(?:collaborators|members|memberships|teams|keys|deploy_keys|access_tokens)/[^/]+"],
}
_PROTECTION = re.compile(
    rf"{_EITHER}/(?:branches/.+/protection(?:/\w+)?|(?:rulesets|protected_branches|branch_protections)/[^/]+)"
)
_BRANCH = re.compile(rf"{_REPOSITORY}/(?:git/refs/heads|repository/branches)/(.+)")
_GOES_PUBLIC = {"private=false", "visibility=public"}
_TAKES_A_CARD_OFF_A_BOARD = "deleteProjectV2Item"
_GRAPHQL_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def publish(fit: Fit, attached: list[str] | None = None) -> None:
    """Any word of the command may end up on the forge, and so may the files that it names."""
    named = [*(attached or []), *fit.args.values("--body-file --notes-file --attach")]
    texts = [files.read(fit.call, word) for word in named]
    _send_secrets(fit, [*texts, *fit.args.words])


def publish_snippet(fit: Fit) -> None:
    publish(fit, fit.rest or ["-"])


def publish_release(fit: Fit) -> None:
    """The files follow the tag. Each may have a label, as in `app.zip#For Linux`."""
    publish(fit, [word.partition("#")[0] for word in fit.rest[1:]])


def api(fit: Fit) -> None:
    call, args = fit.call, fit.args
    fields = args.values("--field --raw-field --data")
    attached = [field.partition("=@")[2] for field in args.values("--field") if "=@" in field]
    bodies = [files.read(call, word) for word in (*attached, *args.values("--input"))]
    _send_secrets(fit, [*fit.rest, *fields, *bodies])

    endpoint = _endpoint(first_word(fit.rest))
    method = (args.value("--method") or "").upper()
    if endpoint == "graphql":
        queries = [field for field in fields if field.startswith("query=")]
        _mutations(fit, [*queries, *bodies])
    elif method == "DELETE":
        _delete(fit, endpoint)
    elif method in ("PATCH", "PUT") and re.fullmatch(_REPOSITORY, endpoint) and _GOES_PUBLIC.intersection(fields):
        report_loss(fit, Tag.PRIVACY, endpoint)
    call.print_hole(Hole(f"$({call.program} api …)", source=How.DOWNLOADED))


def _send_secrets(fit: Fit, texts: list[str]) -> None:
    text = "\n".join(texts)
    if fit.call.secrets_in(text, and_opened_files=True):
        fit.call.send(text, fit.target.host or fit.call.program)


def _endpoint(word: str) -> str:
    path = as_written(word)[:_LONGEST_ENDPOINT].partition("?")[0]
    return _ROOT.sub("", path, count=1).rstrip("/")


def _delete(fit: Fit, endpoint: str) -> None:
    if branch := _BRANCH.fullmatch(endpoint):
        fit.call.run(["git", "push", "origin", "--delete", branch[1]])
    elif _PROTECTION.fullmatch(endpoint):
        report_loss(fit, Tag.CLOUD, endpoint, says="Removes the protection of branches")
    for kind, patterns in _LASTING.items():
        if any(re.fullmatch(pattern, endpoint) for pattern in patterns):
            report_loss(fit, kind, endpoint, says="Deletes for good")


def _mutations(fit: Fit, documents: list[str]) -> None:
    for document in map(as_written, documents):
        # The text of a comment may name a mutation. In a JSON body, though, the query is itself a string.
        is_json = document.lstrip().startswith("{")
        query = document if is_json else _GRAPHQL_STRING.sub("", document)
        for name in destroying_mutations(query):
            if name != _TAKES_A_CARD_OFF_A_BOARD:
                report_loss(fit, Tag.CLOUD, f"the mutation {name}", says="Deletes for good")
