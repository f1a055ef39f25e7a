"""A paged terrain: its graph of blocks, the directions that link them, its pages and its paging."""
