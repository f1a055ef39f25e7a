"""The commands. They parse arguments and print, and decide nothing that a library user would need."""
