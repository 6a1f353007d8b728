"""Tool calls as data: their arguments, patches, and files of calls."""
