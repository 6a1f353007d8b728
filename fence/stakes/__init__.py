"""What is really there: a read-only view of disk and git."""
