"""The facts of calls to tools other than a shell."""
