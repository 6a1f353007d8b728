"""A server on the official SDK, which speaks both revisions.

Usage: python notes.py [PORT]
"""

import sys
from pathlib import Path

from mcp.server import MCPServer

server = MCPServer("notes", log_level="ERROR")


@server.tool()
def read_file(path: str) -> str:
    return Path(path).read_text()


@server.tool()
def write_file(path: str, content: str) -> str:
    Path(path).write_text(content)
    return "written"


if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
