"""Judging many calls at once: a batch for CI, past transcripts, the tests in a pack, and reports."""
