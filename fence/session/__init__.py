"""Putting a held call to the person: the words, the terminal, and `fence exec`."""
