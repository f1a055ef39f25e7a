"""Models to plain data: summaries, trees, tables, differences and pictures."""
