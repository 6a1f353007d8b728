"""Fence judges an agent's tool calls by what would be lost."""

__version__ = "0.1.0"
