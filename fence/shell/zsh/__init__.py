"""Words as zsh expands them."""
