"""An agent's hook: answering it, wiring it in, and proving that it works."""
