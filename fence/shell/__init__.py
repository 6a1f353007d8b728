"""Shell text to facts: parsers, one neutral tree, and a walk over it."""
