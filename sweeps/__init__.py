"""Runs over all the real files, in the real engines. Too slow for the test suite."""
