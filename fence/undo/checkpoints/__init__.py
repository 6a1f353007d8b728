"""Checkpoints: what a workspace holds before and after each call, whatever program runs."""
