"""kubectl: deleting what no controller brings back."""

import re

from fence.facts import DestroyResource, Tag
from fence.programs import containers, credentials
from fence.programs.options import Options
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
    verb, subject, *_ = [*args.operands, "", ""]
    if verb == "exec" and args.before_dashes is not None:
        containers.run_inside(call, subject, args.operands[args.before_dashes :])
    elif args.has("--help -h") or args.value("--dry-run") not in (None, "none"):
        return
    elif (
        verb == "get"
        and re.match(r"secrets?\b", subject)
        and re.match("json|yaml|go-", args.value("-o --output") or "")
    ):
        credentials.print_token(call, "a Kubernetes secret")
    elif verb == "get" and args.value("-o --output") == "name":
        call.print(f"{subject}/{call.holes.anything}\n")
    elif verb == "config" and subject == "view" and args.has("--raw --flatten"):
        credentials.print_token(call, "the cluster credentials")
    elif verb == "delete":
        manifests = args.values("-f --filename")
        texts = [
            call.input() or "" if word == "-" else (files.source_text(call, word) or [""])[0] for word in manifests
        ]
        kinds = re.findall(r"(?m)^kind: *(\w+)", "\n".join(texts))
        kinds += [word.partition("/")[0] for word in args.operands[2:] if "/" in word]
        kinds = [kind.lower() for kind in (*kinds, *subject.partition("/")[0].split(",")) if kind]
        is_live = re.search(r"\bprod", " ".join(call.words)) or args.has("--all -A --all-namespaces")
        is_lasting = not kinds or not all(map(_COMES_BACK.fullmatch, kinds))
        if any(map(_HOLDS_STATE.fullmatch, kinds)) or (is_live and is_lasting):
            what = " ".join([*args.operands[1:], *manifests, *args.values("-k")])
            call.emit(DestroyResource, what, Tag.CLOUD, summary=f"Deletes {what} from the cluster, for good.")
