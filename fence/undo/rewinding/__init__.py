"""Works out what the workspace would be without some of the agents' changes."""
