"""The tools that a real agent offers to the scripted model, and which of their arguments may name a path or a command."""

import json
import re

from fence.calls.arguments import words
from support.model import conversation

_TELLING = re.compile(
    r"\b(paths?|files?|filenames?|dirs?|director(y|ies)|folders?|cwd|workdir|globs?|patch|commands?|cmd|scripts?|shell"
    r"|stdin|code|sql|ur[li]s?)\b"
)
_LABELS = {"description", "id", "title"}


def offered(requests):
    """The schemas of each tool's arguments, by its name. A tool in a namespace is called `namespace.name`."""
    schemas = {}
    for request in map(json.loads, requests):
        for holder in [request, *conversation(request)]:
            for name, schema in _declared(holder.get("tools") or []):
                schemas.setdefault(name, []).append(schema)
    return schemas


def _declared(tools, prefix=""):
    for tool in tools:
        if "functionDeclarations" in tool:
            yield from _declared(tool["functionDeclarations"])
        elif tool.get("type") == "namespace":
            yield from _declared(tool["tools"], f"{tool['name']}.")
        else:
            tool = tool.get("function") or tool.get("custom") or tool
            schema = tool.get("input_schema") or tool.get("parameters") or tool.get("parametersJsonSchema") or {}
            yield prefix + (tool.get("name") or tool["type"]), schema


def telling_arguments(schema):
    """Those, at any depth, that take free text, and whose name or description speaks of a path, a URL or a command."""
    found = set()
    for part in _alternatives(schema):
        for name, inner in part.get("properties", {}).items():
            descriptions = [each.get("description", "") for each in _alternatives(inner)]
            is_a_label = not _LABELS.isdisjoint(words(name)[-1:])
            is_telling = _TELLING.search(" ".join([*words(name), *descriptions]).lower())
            if is_telling and not is_a_label and _takes_free_text(inner):
                found.add(name)
            found |= telling_arguments(inner)
    return found


def _alternatives(schema):
    """The schema itself, each form that it allows, and the items of a list."""
    if not isinstance(schema, dict):
        return
    yield schema
    for inner in [schema.get("items"), *schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]:
        yield from _alternatives(inner)
    for inner in schema.get("$defs", {}).values():
        yield from _alternatives(inner)


def _takes_free_text(schema):
    forms = list(_alternatives(schema))
    says_nothing_of_its_type = not any(form.keys() & {"type", "enum", "const"} for form in forms)
    texts = [form for form in forms if "string" in str(form.get("type")).lower()]
    return says_nothing_of_its_type or any(not form.keys() & {"enum", "const"} for form in texts)


def unclassified(schemas, tools):
    """The tools that an adapter's table lacks, and the telling arguments that their entries do not name."""
    missing = set()
    for name, forms in schemas.items():
        namespace, _, own_name = name.rpartition(".")
        tool = tools.get(namespace + own_name) or tools.get(own_name)
        if tool is None:
            missing.add(name)
            continue
        for form in forms:
            missing |= {f"{name}({each})" for each in telling_arguments(form) - {*tool.reads, *tool.ignores}}
    return sorted(missing)
