"""Models to plain data: summaries, trees, tables and differences."""
