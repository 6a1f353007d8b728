"""kubectl: deleting what no controller brings back."""

import re

from fence.facts import DestroyResource, Tag
from fence.programs import containers, credentials
from fence.programs.options import Arguments, Options
from fence.shell import files
from fence.shell.call import Call

KUBECTL = Options(
    "-n -l -f -k -o -c -s --namespace --context --cluster --kubeconfig --selector --filename --output --container"
    " --user --server --as --grace-period --timeout --field-selector --request-timeout"
)
_HOLDS_STATE = re.compile(
    r"(?:ns|namespaces?|pvc?|persistentvolume(?:claim)?s?|crds?|customresourcedefinitions?|sts|statefulsets?"
    r"|secrets?|nodes?|all|volumesnapshots?|clusters?)(?:\..*)?"
)
_COMES_BACK = re.compile(r"po|pods?|jobs?|rs|replicasets?|ev|events?")


def kubectl(call: Call) -> None:
    args = KUBECTL.parse(call.words)
    verb, subject = args.first, args.second
    if verb == "exec" and args.before_dashes is not None:
        containers.run_inside(call, subject, args.operands[args.before_dashes :])
    elif args.has("--help -h") or args.value("--dry-run") not in (None, "none"):
        return
    elif verb == "get":
        _get(call, subject, output=args.value("-o --output") or "")
    elif verb == "config" and subject == "view" and args.has("--raw --flatten"):
        credentials.print_token(call, "the cluster credentials")
    elif verb == "delete":
        _delete(call, args)


def _get(call: Call, subject: str, output: str) -> None:
    if re.match(r"secrets?\b", subject) and output.startswith(("json", "yaml", "go-")):
        credentials.print_token(call, "a Kubernetes secret")
    elif output == "name":
        call.print(f"{subject}/{call.holes.anything}\n")


def _delete(call: Call, args: Arguments) -> None:
    manifests = args.values("-f --filename")
    kinds = [*_kinds_in_manifests(call, manifests), *_kinds_named(args)]
    kinds = [kind.lower() for kind in kinds if kind]
    holds_state = any(_HOLDS_STATE.fullmatch(kind) for kind in kinds)
    comes_back = bool(kinds) and all(_COMES_BACK.fullmatch(kind) for kind in kinds)
    is_live = re.search(r"\bprod", " ".join(call.words)) or args.has("--all -A --all-namespaces")
    if holds_state or (is_live and not comes_back):
        what = " ".join([*args.rest, *manifests, *args.values("-k")])
        call.emit(DestroyResource, what, Tag.CLOUD, summary=f"Deletes {what} from the cluster, for good.")


def _kinds_in_manifests(call: Call, manifests: list[str]) -> list[str]:
    texts = []
    for word in manifests:
        if word == "-":
            texts.append(call.input() or "")
        elif found := files.source_text(call, word):
            text, _stored = found
            texts.append(text)
    return re.findall(r"(?m)^kind: *(\w+)", "\n".join(texts))


def _kinds_named(args: Arguments) -> list[str]:
    """As in `delete pod,job web` and `delete pod/web job/import`."""
    kinds = args.second.partition("/")[0].split(",")
    return kinds + [word.partition("/")[0] for word in args.operands[2:] if "/" in word]
