"""Many conversions in one run: which they are, whether each is needed, and running them on all cores."""
