"""The audit log: writing it, proving it and reading it."""
