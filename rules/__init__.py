"""The rule engine, its packs, catalogues and pruning."""
