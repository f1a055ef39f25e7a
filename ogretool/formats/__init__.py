"""Bytes to models and back: a module or small package per format, and one registry."""
