"""Requests that code makes, and the calls of cloud libraries that destroy something for good."""

import re

from fence.facts import DestroyResource, How, Send, Tag
from fence.programs import network
from fence.programs.code.values import Foreign, Record, Use, Value
from fence.shell.holes import Hole, is_literal

_REQUEST = re.compile(
    r"(?:(?:requests|httpx|axios|got|ky|aiohttp)(?:\.(?:Session|Client|AsyncClient|ClientSession|create)\(\))?"
    r"(?:\.(?P<method>get|post|put|patch|delete))?|.*\b(?:urlopen|Request)|fetch|node-fetch|https?\.(?:get|request))\(\)"
)
_AWS_WIPE = re.compile(
    r"boto3.*\.(?P<python>delete_(?:bucket|table|db_instance|db_cluster|stack|volume|file_system|user_pool)"
    r"|terminate_instances|object(?:s|_versions)(?:\.all\(\))?\.delete|(?:Bucket|Table)\(\)\.delete)\(\)"
    r"|@aws-sdk/.*\.(?P<javascript>Delete(?:Bucket|Table|DBInstance|DBCluster|Stack|Volume)|TerminateInstances)Command\(\)"
)
_NAMES_A_RESOURCE = ("Bucket", "TableName", "DBInstanceIdentifier", "DBClusterIdentifier", "StackName", "VolumeId")
_EMULATOR = re.compile(r"localhost|127\.0\.0\.1|localstack|minio")


def notice(result: Foreign, use: Use) -> Value:
    """Returns the response, if the call is a request."""
    if found := _REQUEST.fullmatch(result.name):
        return _request(use, found["method"] or use.option("method"))
    if result.name.startswith("@aws-sdk/") and _is_emulated(result):
        use.reader.call.assign("AWS_ENDPOINT_URL", "http://localhost")  # A command is made apart from its client.
    if found := _AWS_WIPE.fullmatch(result.name):
        _destroy(result, use, found["python"] or found["javascript"])
    return None


def _request(use: Use, method: Value) -> str:
    reader = use.reader
    url = use.text(0, "url")
    host = network.host_of(url) if "://" in url else "a server"
    # A script sends its tokens to their own services all day.
    sent = reader.holes.secrets(use.unknown(legible=True), legible=reader.stored)
    secrets = [secret for secret in sent if not secret.is_token]
    if secrets or not reader.stored:
        reader.call.send(reader.holes.add(Hole("…", tuple(secrets))), host)
    else:
        reader.call.emit(Send, host, host=host)
    if isinstance(method, str) and method.upper() == "DELETE" and is_literal(host) and "://" in url:
        without_secrets = "".join(reader.holes.anything if reader.holes.secrets(each) else each for each in url)
        reader.effects.spawn(["curl", "-X", "DELETE", without_secrets], captures=True)
    return reader.holes.add(Hole(reader.holes.show(url), source=How.DOWNLOADED))


def _is_emulated(result: Foreign) -> bool:
    settings = [value.fields for value in result.given if isinstance(value, Record)]
    endpoints = [fields.get("endpoint_url") or fields.get("endpoint") for fields in settings]
    return any(isinstance(endpoint, str) and _EMULATOR.search(endpoint) for endpoint in endpoints)


def _destroy(result: Foreign, use: Use, action: str) -> None:
    call = use.reader.call
    if _is_emulated(result) or _EMULATOR.search(call.variable("AWS_ENDPOINT_URL") or ""):
        return
    # The first text on the way is the name of the service.
    names = [*map(use.option, _NAMES_A_RESOURCE), *result.given[1:]]
    name = next((name for name in names if isinstance(name, str)), "")
    if is_literal(name) or not use.reader.stored:
        what = f"{action} {name}".strip()
        call.emit(DestroyResource, what, Tag.CLOUD, summary=f"Destroys cloud resources: {what}.")
