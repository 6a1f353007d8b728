"""One module for each agent: its envelopes, its replies and its settings."""
