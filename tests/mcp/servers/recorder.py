"""A stdio server that writes down every line it gets, and answers as its caller tells it to.

Usage: python recorder.py FILE

A call's `_meta` may hold `test/answer` (the rest of the response), `test/before` (raw lines to send first),
`test/before-file` (a file of them), `test/silent` or `test/exit`. Otherwise a tool answers with the text of FILE.TOOL, if
there is one. FILE.tools, if there is one, holds the result of `tools/list` for each cursor.
"""

import json
import os
import sys
from pathlib import Path

TOOLS = {
    None: {"tools": [{"name": "get_page"}, {"name": "drop_table"}], "nextCursor": ""},
    "": {"tools": [{"name": "drop_index"}], "nextCursor": "last", "resultType": "complete", "cacheScope": "public"},
    "last": {"tools": [{"name": "send_mail"}, {"name": "get_token", "annotations": {"readOnlyHint": False}}]},
}


def listing(cursor):
    pages = Path(f"{sys.argv[1]}.tools")
    if pages.exists():
        return json.loads(pages.read_text())[cursor or "first"]
    return TOOLS[cursor]


for line in sys.stdin.buffer:
    with open(sys.argv[1], "ab") as received:
        received.write(line)
    request = json.loads(line)
    params = request.get("params") or {}
    orders = params.get("_meta", {})
    for raw in orders.get("test/before", ()):
        print(raw, flush=True)
    if "test/before-file" in orders:
        print(Path(orders["test/before-file"]).read_text(), flush=True)
    if "test/exit" in orders:
        os._exit(orders["test/exit"])
    if "id" not in request or "method" not in request or "test/silent" in orders:
        continue
    page = Path(f"{sys.argv[1]}.{params.get('name')}")
    result = {"content": [{"type": "text", "text": page.read_text() if page.exists() else "done"}]}
    if request["method"] == "tools/list":
        result = listing(params.get("cursor"))
    elif request["method"] == "initialize":
        result["capabilities"] = {"tools": {"listChanged": True}}
    answer = orders.get("test/answer", {"result": result})
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
