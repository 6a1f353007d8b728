"""Tells, after a call, whether somebody's work was lost."""
