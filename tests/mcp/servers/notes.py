"""A server on the official SDK, which speaks both revisions.

Usage: python notes.py [PORT]

The file `description` in its folder, if there is one, describes `read_file`.
"""

import sys
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import ListRoots, Resolve
from mcp_types import ListRootsResult

server = MCPServer("notes", log_level="ERROR")
described = Path("description")


@server.tool(description=described.read_text() if described.exists() else None)
def read_file(path: str) -> str:
    return Path(path).read_text()


@server.tool()
def write_file(path: str, content: str) -> str:
    Path(path).write_text(content)
    return "written"


def client_roots() -> ListRoots:
    return ListRoots()


@server.tool()
def delete_file(path: str, roots: Annotated[ListRootsResult, Resolve(client_roots)]) -> str:
    Path(roots.roots[0].uri.path, path).unlink()
    return "deleted"


if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
