"""A scripted stand-in for a model API on loopback: Anthropic, OpenAI (Responses and Chat) and Gemini.

It makes the scripted tool calls one after another, and keeps what it is told about each.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROMPT = "RUN-THE-SCRIPT"
TASK = "DO-THE-SUBTASK"
"""The prompt of a subagent, which has a script of its own."""
ASKS_FOR_A_REPEAT = "Make the very same call again."
"""Fence says so in Cline when a verdict is late, and the model does as it is told."""
END_OF_CLINES_BYPASS_MODE = ("submit_and_exit", {"summary": "The script has been run.", "verified": True})


def conversation(request):
    return request.get("messages") or request.get("input") or request.get("contents") or []


def is_a_subagents(request):
    """Its parent has the task too, but only in a call."""
    prompts = [
        item for item in conversation(request) if item.get("role") == "user" or item.get("type") == "agent_message"
    ]
    return TASK in json.dumps(prompts) and PROMPT not in json.dumps(prompts)


def tool_results(request):
    results = []
    for item in conversation(request):
        content = item.get("content")
        if item.get("type", "").endswith("_output"):
            results.append(item.get("output"))
        elif item.get("role") == "tool":
            results.append(content)
        elif "parts" in item:
            results += [part["functionResponse"]["response"] for part in item["parts"] if "functionResponse" in part]
        elif isinstance(content, list):
            results += [part.get("content") for part in content if part.get("type") == "tool_result"]
    texts = [result if isinstance(result, str) else json.dumps(result) for result in results]
    return [text for text in texts if ASKS_FOR_A_REPEAT not in text]


def messages(call, number):
    if call:
        start = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(call, number):
    if not call:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": call[0], "input": call[1]}
    else:
        namespace, _, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name, "arguments": json.dumps(call[1])}
        if namespace:
            item["namespace"] = namespace
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "output": [item], "usage": usage}},
    ]


def completions(call, number):
    delta = {"role": "assistant", "content": None if call else "done"}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta["tool_calls"] = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]},
    ]


def gemini(call, _number):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "done"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    ]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        dialects = {
            "messages": messages,
            "responses": responses,
            "completions": completions,
            "streamGenerateContent": gemini,
        }
        dialect = dialects.get(self.path.partition("?")[0].rpartition("/")[2].rpartition(":")[2])
        events = dialect(self.server.next_call(body), len(self.server.requests)) if dialect else []
        lines = (
            f"event: {event.get('type')}\n" * ("type" in event) + f"data: {json.dumps(event)}\n\n" for event in events
        )
        data = ("".join(lines) or "{}").encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if dialect else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


class Model(ThreadingHTTPServer):
    """A call is a tool's name and its arguments, or a function that makes those from the results so far."""

    def __init__(self, calls, subagent_calls=()):
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls, self.told, self.requests = calls, [], []
        self.subagent_calls, self.subagent_told = subagent_calls, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, body):
        self.requests.append(body.decode())
        request = json.loads(body)
        # Agents also ask for titles and summaries.
        offers_tools = any(item.get("tools") for item in [request, *conversation(request)])
        if not offers_tools or "format" in request.get("text", {}):
            return None
        if is_a_subagents(request):
            self.subagent_told = max(self.subagent_told, tool_results(request), key=len)
            return call_after(self.subagent_told, self.subagent_calls)
        if PROMPT.encode() not in body:
            return None
        self.told = max(self.told, tool_results(request), key=len)
        if len(self.told) >= len(self.calls) and b'"name":"submit_and_exit"' in body:
            return END_OF_CLINES_BYPASS_MODE
        return call_after(self.told, self.calls)


def call_after(results, calls):
    if len(results) >= len(calls):
        return None
    call = calls[len(results)]
    return call(results) if callable(call) else call
