"""The guard in front of MCP servers."""
