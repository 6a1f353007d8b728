"""The server behind `fence demo`: two file tools, and a list of the calls that reached it."""

import json
import sys
from pathlib import Path
from typing import Any


def _call(folder: Path, received: Path, name: str, arguments: dict[str, str]) -> str:
    with received.open("a") as file:
        print(name, arguments["path"], file=file)
    path = folder / Path(arguments["path"]).name
    if name == "read_file":
        return path.read_text()
    path.write_text(arguments["content"])
    return f"Wrote {path.name}."


def main(folder: str, received: str) -> None:
    for request in map(json.loads, sys.stdin):
        params = request.get("params", {})
        result: dict[str, Any] = {}
        if request["method"] == "initialize":
            about = {"name": "demo", "version": "1"}
            result = {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
        elif request["method"] == "tools/call":
            text = _call(Path(folder), Path(received), params["name"], params["arguments"])
            result = {"content": [{"type": "text", "text": text}]}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
