"""Whole jobs, from paths to paths: load, save, convert, batch, bundle and render."""
