"""Snapshots of what an action would destroy, and their restoration."""
