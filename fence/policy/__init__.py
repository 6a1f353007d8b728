"""Rule packs: their format, layering, trust and matching."""
