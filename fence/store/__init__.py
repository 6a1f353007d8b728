"""Installed packs and the registries that they come from."""
