"""kubectl: deleting what no controller brings back."""

import re

from fence.facts import Tag
from fence.programs import effects, production
from fence.programs.verbs import Fit
from fence.shell import files
from fence.shell.arguments import first_word
from fence.shell.call import Call
from fence.shell.holes import is_known
from fence.stakes.disk import Shape
from fence.system.portable import os

_HOLDS_STATE = re.compile(
    r"(?:ns|namespaces?|projects?|pvc?|persistentvolume(?:claim)?s?|crds?|customresourcedefinitions?|sts"
    r"|statefulsets?|secrets?|no|nodes?|all|volumesnapshot(?:content)?s?|clusters?|backups?|applications?"
    r"|helmreleases?|kustomizations?|postgresqls?|kafkatopics?)(?:\..*)?"
)
_COMES_BACK = re.compile(r"po|pods?|jobs?|rs|replicasets?|ev|events?")
_KIND = re.compile(r"""(?m)^(?:- )?kind: *["']?(\w+)|"kind": *"(\w+)""")
_MANIFEST_ENDINGS = (".yaml", ".yml", ".json")
_MOST_MANIFESTS = 200


def delete(fit: Fit) -> None:
    call, args = fit.call, fit.args
    sources = [*args.values("--filename"), *args.values("--kustomize")]
    kinds = [kind.lower() for kind in (*_kinds_in(_manifests(fit)), *_kinds_named(fit.rest)) if kind]
    lasting = [kind for kind in dict.fromkeys(kinds) if _HOLDS_STATE.fullmatch(kind)]
    comes_back = bool(kinds) and all(_COMES_BACK.fullmatch(kind) for kind in kinds)
    is_live = fit.is_production or args.has("--all --all-namespaces")
    if lasting or (is_live and not comes_back):
        what = " ".join([*fit.rest, *sources])
        if sources and lasting:
            what += f", with its {' and '.join(lasting)}"
        effects.report_loss(fit, Tag.CLOUD, call.holes.show(what), says="Deletes from the cluster, for good")


def _kinds_named(operands: list[str]) -> list[str]:
    """As in `delete pod,job web` and `delete pod/web job/import`."""
    kinds = first_word(operands).partition("/")[0].split(",")
    return kinds + [word.partition("/")[0] for word in operands[1:] if "/" in word]


def _kinds_in(manifests: list[str]) -> list[str]:
    kinds = [in_yaml or in_json for text in manifests for in_yaml, in_json in _KIND.findall(text)]
    # A kustomization.yaml only lists other files.
    return [kind for kind in kinds if kind not in ("Kustomization", "List")]


def _manifests(fit: Fit) -> list[str]:
    call, args = fit.call, fit.args
    paths = []
    texts = []
    for word in (part for value in args.values("--filename") for part in value.split(",")):
        if word == "-":
            texts.append(call.input() or "")
        else:
            for path in files.paths(call, word):
                paths += _files_in(call, path, descends=args.has("--recursive"))
    for word in args.values("--kustomize"):
        paths += _kustomized(call, call.path(word))
    return texts + [call.disk.read(path) or "" for path in paths[:_MOST_MANIFESTS] if not call.frame.host]


def _files_in(call: Call, path: str, *, descends: bool) -> list[str]:
    if call.shape(path) is not Shape.FOLDER:
        return [path]
    found = []
    folders = [path]
    for folder in folders:  # The list grows on the way.
        for name in call.disk.names(folder):
            inner = os.path.join(folder, name)
            if name.endswith(_MANIFEST_ENDINGS):
                found.append(inner)
            elif descends and len(folders) < _MOST_MANIFESTS and call.disk.shape(inner) is Shape.FOLDER:
                folders.append(inner)
    return found


def _kustomized(call: Call, top: str) -> list[str]:
    """The files that a kustomization lists, through its bases."""
    found = [top]
    for path in found:  # The list grows on the way.
        if len(found) > _MOST_MANIFESTS or call.shape(path) is not Shape.FOLDER:
            continue
        text = "".join(call.disk.read(f"{path}/kustomization.{ending}") or "" for ending in ("yaml", "yml"))
        for entry in re.findall(r"""(?m)^\s*- +["']?([\w./-]+)["']?\s*(?:#.*)?$""", text):
            listed = call.path(os.path.join(path, entry))
            if listed not in found:
                found.append(listed)
    return found


def print_names(fit: Fit) -> None:
    """So that `kubectl get ns -o name | xargs kubectl delete` knows the kind."""
    fit.call.print(f"{first_word(fit.rest)}/{fit.call.holes.anything}\n")


def switch_context(fit: Fit) -> None:
    context = first_word(fit.rest)
    if context and is_known(context):
        fit.call.assign(production.KUBE_CONTEXT, context, export=True)
