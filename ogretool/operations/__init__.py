"""A model to the same kind of model, a file for each operation."""
