"""Puts `fence proxy` in front of the servers in an agent's config, and takes it away again."""
