"""The registry that ships with Fence."""
