"""A background process that keeps parsers and packs warm. It is only a cache."""
