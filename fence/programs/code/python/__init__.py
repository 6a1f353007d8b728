"""Python: its syntax, its modules and its libraries."""
