"""Models to other models."""
