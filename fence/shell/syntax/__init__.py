"""From shell text to a tree."""
