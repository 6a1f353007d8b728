"""The fixtures that the MCP conformance suite looks for, under both protocol revisions.

Usage: python conformance_server.py PORT

The suite fixes the names and shapes; the wording is free unless a comment says otherwise.
"""

import json
import sys
import warnings

import anyio
import mcp_types as types
import uvicorn
from mcp import MCPDeprecationWarning, MCPError
from mcp.server import Server
from mcp.server.request_state import RequestStateBoundary, RequestStateSecurity
from mcp.server.streamable_http import EventMessage, EventStore
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, PromptsListChanged, ToolsListChanged
from mcp.server.transport_security import TransportSecuritySettings

# Logging and sampling are deprecated, but the suite still tests them.
warnings.simplefilter("ignore", MCPDeprecationWarning)


def text(words):
    return {"type": "text", "text": words}


def embedded(uri):
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "inlined"}}


def answer(*content, error=False):
    return types.CallToolResult(content=list(content), is_error=error)


def prompted(content):
    return types.GetPromptResult(messages=[{"role": "user", "content": content}])


def form(**fields):
    return {"type": "object", "properties": fields}


def question(field, kind="string"):
    schema = form(**{field: {"type": kind}}) | {"required": [field]}
    return {"method": "elicitation/create", "params": {"message": f"{field}?", "requestedSchema": schema}}


PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
IMAGE = {"type": "image", "mimeType": "image/png", "data": PNG}
WAV = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQIAAACAgA=="
STRING = {"type": "string"}
SAMPLE = {
    "method": "sampling/createMessage",
    "params": {"messages": [{"role": "user", "content": text("Say a word.")}], "maxTokens": 10},
}
ROOTS = {"method": "roots/list", "params": {}}
CHOICES = ["tea", "milk"]
TITLED = [{"const": choice, "title": choice.title()} for choice in CHOICES]
BUS = InMemorySubscriptionBus()


def always(result):
    async def handler(ctx, params):
        return result

    return handler


def elicits(**fields):
    async def tool(ctx, params):
        reply = await ctx.session.elicit_form("Fill this in.", form(**fields), ctx.request_id)
        return answer(text(f"{reply.action}: {json.dumps(reply.content)}"))

    return tool


def asks(*rounds, stateful=False, result=None):
    """Make a handler that needs each round of input requests answered before it finishes."""

    async def handler(ctx, params):
        index = int(params.request_state or 0)
        if rounds[index].keys() <= (params.input_responses or {}).keys():
            index += 1
        if index < len(rounds):
            return types.InputRequiredResult(
                input_requests=rounds[index], request_state=str(index) if stateful else None
            )
        # The suite searches the text for this marker.
        return result or answer(text("state-ok" if params.request_state else "answered"))

    return handler


def announces(event):
    async def tool(ctx, params):
        await BUS.publish(event)
        return answer(text("announced"))

    return tool


async def log(ctx, params):
    for step in range(3):
        await ctx.session.send_log_message("info", f"step {step}", related_request_id=ctx.request_id)
        await anyio.sleep(0.05)
    return answer(text("logged"))


async def progress(ctx, params):
    for percent in (0, 50, 100):
        await ctx.session.report_progress(percent, 100)
        # The client drops progress that it reads together with the result.
        await anyio.sleep(0.05)
    return answer(text("finished"))


async def sample(ctx, params):
    message = types.SamplingMessage(role="user", content=text(params.arguments["prompt"]))
    reply = await ctx.session.create_message([message], max_tokens=100, related_request_id=ctx.request_id)
    return answer(reply.content.model_dump(by_alias=True, exclude_none=True))


async def needs_sampling(ctx, params):
    if ctx.session.client_capabilities.sampling is None:
        missing = {"requiredCapabilities": {"sampling": {}}}
        raise MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, "This tool samples.", missing)
    return await asks({"word": SAMPLE})(ctx, params)


async def hang_up(ctx, params):
    await ctx.close_sse_stream()
    return answer(text("resumed"))


TOOLS = {
    # The header scenarios call the first tool without arguments.
    "test_simple_text": always(answer(text("plain words"))),
    "test_image_content": always(answer(IMAGE)),
    "test_audio_content": always(answer({"type": "audio", "mimeType": "audio/wav", "data": WAV})),
    "test_embedded_resource": always(answer(embedded("test://embedded-resource"))),
    "test_multiple_content_types": always(
        answer(text("three kinds"), IMAGE, embedded("test://mixed-content-resource"))
    ),
    "test_error_handling": always(answer(text("failed on purpose"), error=True)),
    "test_header_parameter": always(answer(text("header and body agree"))),
    "json_schema_2020_12_tool": always(answer(text("valid"))),
    "test_tool_with_logging": log,
    "test_logging_tool": log,
    "test_tool_with_progress": progress,
    "test_sampling": sample,
    "test_reconnection": hang_up,
    "test_elicitation": elicits(username=STRING, email=STRING),
    # The suite compares these defaults and field names.
    "test_elicitation_sep1034_defaults": elicits(
        name=STRING | {"default": "John Doe"},
        age={"type": "integer", "default": 30},
        score={"type": "number", "default": 95.5},
        status=STRING | {"enum": ["active", "inactive", "pending"], "default": "active"},
        verified={"type": "boolean", "default": True},
    ),
    "test_elicitation_sep1330_enums": elicits(
        untitledSingle=STRING | {"enum": CHOICES},
        titledSingle=STRING | {"oneOf": TITLED},
        legacyEnum=STRING | {"enum": CHOICES, "enumNames": [choice.title() for choice in CHOICES]},
        untitledMulti={"type": "array", "items": STRING | {"enum": CHOICES}},
        titledMulti={"type": "array", "items": {"anyOf": TITLED}},
    ),
    "test_trigger_tool_change": announces(ToolsListChanged()),
    "test_trigger_prompt_change": announces(PromptsListChanged()),
    "test_missing_capability": needs_sampling,
    "test_streaming_elicitation": asks({"user_name": question("name")}),
    "test_input_required_result_capabilities": needs_sampling,
    "test_input_required_result_elicitation": asks({"user_name": question("name")}),
    "test_input_required_result_sampling": asks({"capital_question": SAMPLE}),
    "test_input_required_result_list_roots": asks({"client_roots": ROOTS}),
    "test_input_required_result_request_state": asks({"confirm": question("ok", "boolean")}, stateful=True),
    "test_input_required_result_tampered_state": asks({"confirm": question("ok", "boolean")}, stateful=True),
    "test_input_required_result_multiple_inputs": asks(
        {"user_name": question("name"), "greeting": SAMPLE, "client_roots": ROOTS}, stateful=True
    ),
    "test_input_required_result_multi_round": asks(
        {"step1": question("name")}, {"step2": question("color")}, stateful=True
    ),
}
SCHEMAS = {
    "test_sampling": form(prompt=STRING),
    "test_elicitation": form(message=STRING),
    "test_header_parameter": form(region=STRING | {"x-mcp-header": "Region"}),
    "json_schema_2020_12_tool": {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": {"address": {"$anchor": "addressDef"} | form(city=STRING)},
        **form(address={"$ref": "#/$defs/address"}, phone=STRING, email=STRING),
        "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
        "if": {"required": ["phone"]},
        "then": {"required": ["address"]},
        "else": {"required": ["email"]},
        "additionalProperties": False,
    },
}
RESOURCES = {
    "test://static-text": {"mimeType": "text/plain", "text": "plain words"},
    "test://static-binary": {"mimeType": "image/png", "blob": PNG},
    "test://watched-resource": {"mimeType": "text/plain", "text": "never changes"},
}


def says(content, *arguments):
    async def prompt(ctx, params):
        values = [params.arguments[name] for name in arguments]
        return prompted(content(*values))

    return prompt, arguments


PROMPTS = {
    "test_simple_prompt": says(lambda: text("plain words")),
    "test_prompt_with_arguments": says(lambda first, second: text(f"{first} and {second}"), "arg1", "arg2"),
    "test_prompt_with_embedded_resource": says(embedded, "resourceUri"),
    "test_prompt_with_image": says(lambda: IMAGE),
    "test_input_required_result_prompt": (asks({"user_context": question("context")}, result=prompted(text("ok"))), ()),
}


def find(table, name):
    if name not in table:
        raise MCPError(types.INVALID_PARAMS, f"Nothing is named {name}.")
    return table[name]


async def call_tool(ctx, params):
    return await find(TOOLS, params.name)(ctx, params)


async def get_prompt(ctx, params):
    prompt, _ = find(PROMPTS, params.name)
    return await prompt(ctx, params)


async def read_resource(ctx, params):
    uri = params.uri
    if uri.startswith("test://template/"):
        body = {"mimeType": "application/json", "text": json.dumps({"id": uri.split("/")[3]})}
    elif not (body := RESOURCES.get(uri)):
        raise MCPError(types.INVALID_PARAMS, "No such resource.", {"uri": uri})
    return types.ReadResourceResult(contents=[{"uri": uri, **body}])


def listed(name, **fields):
    return {"name": name, "description": "A conformance fixture.", **fields}


class Events(EventStore):
    """Keeps every event, under its index, so that a legacy client can resume a stream."""

    def __init__(self):
        self.events = []

    async def store_event(self, stream_id, message):
        self.events.append((stream_id, message))
        return str(len(self.events) - 1)

    async def replay_events_after(self, last_event_id, send_callback):
        last = int(last_event_id)
        resumed, _ = self.events[last]
        for index, (stream, message) in enumerate(self.events):
            if index > last and stream == resumed and message is not None:
                await send_callback(EventMessage(message, str(index)))
        return resumed


def app():
    tools = [listed(name, inputSchema=SCHEMAS.get(name, form())) for name in TOOLS]
    prompts = [
        listed(name, arguments=[{"name": argument, "required": True} for argument in arguments])
        for name, (_, arguments) in PROMPTS.items()
    ]
    templates = [listed("template", uriTemplate="test://template/{id}/data")]
    server = Server(
        "conformance",
        version="1",
        on_list_tools=always(types.ListToolsResult(tools=tools)),
        on_call_tool=call_tool,
        on_list_prompts=always(types.ListPromptsResult(prompts=prompts)),
        on_get_prompt=get_prompt,
        on_list_resources=always(types.ListResourcesResult(resources=[listed(uri, uri=uri) for uri in RESOURCES])),
        on_list_resource_templates=always(types.ListResourceTemplatesResult(resource_templates=templates)),
        on_read_resource=read_resource,
        on_subscribe_resource=always(types.EmptyResult()),
        on_unsubscribe_resource=always(types.EmptyResult()),
        on_set_logging_level=always(types.EmptyResult()),
        on_completion=always(types.CompleteResult(completion={"values": CHOICES})),
        on_subscriptions_listen=ListenHandler(BUS),
    )
    # Seals each requestState, so a relay that alters one is caught.
    server.middleware.append(RequestStateBoundary(RequestStateSecurity.ephemeral(), default_audience=server.name))
    security = TransportSecuritySettings(
        enable_dns_rebinding_protection=True, allowed_hosts=["127.0.0.1:*"], allowed_origins=["http://127.0.0.1:*"]
    )
    return server.streamable_http_app(event_store=Events(), retry_interval=100, transport_security=security)


if __name__ == "__main__":
    # Open streams would otherwise hold up the exit.
    uvicorn.run(app(), host="127.0.0.1", port=int(sys.argv[1]), log_level="warning", timeout_graceful_shutdown=1)
