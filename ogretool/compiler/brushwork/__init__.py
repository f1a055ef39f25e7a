"""Exact brushes and patches, as a `.map` has them, made into the level data that the `carried` stage takes in."""
