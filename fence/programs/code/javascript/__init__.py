"""JavaScript and TypeScript: their syntax, their modules and their libraries."""
